"""What setting conflicting states aside returns."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from teachopt.core.labels import Label, jsonable
from teachopt.core.status import Status
from teachopt.problems.linear_instance import LinearInstance
from teachopt.results.lesson import Dropped, dropped_text


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RealizablePart:
    """A realizable instance, and the states that had to go.

    Attributes
    ----------
    instance
        The states that were kept, with their labels. Its state i is the original's `kept[i]`.
    dropped, labels
        The others, as indices and as labels.
    lower_bound
        No fewer states can be dropped. `status` is "optimal" if `dropped` meets it.
    """

    instance: LinearInstance
    kept: tuple[int, ...]
    dropped: tuple[int, ...]
    labels: tuple[Label, ...]
    lower_bound: int
    status: Status
    stats: Mapping[str, Any]

    def to_dict(self) -> dict[str, Any]:
        """What was dropped, as strict JSON values."""
        return {
            "status": jsonable(self.status),
            "dropped": jsonable(self.dropped),
            "labels": jsonable(self.labels),
            "lower_bound": jsonable(self.lower_bound),
            "stats": jsonable(self.stats),
        }

    def __repr__(self) -> str:
        sizes = f"kept={len(self.kept)}, dropped={len(self.dropped)}"
        return f"RealizablePart({sizes}, status={self.status!r})"

    def __str__(self) -> str:
        return dropped_text(Dropped(self.dropped, self.labels, self.lower_bound))
