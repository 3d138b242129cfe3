"""What finding extreme rays returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from teachopt.core.labels import jsonable
from teachopt.core.status import Status


@dataclass(frozen=True, eq=False, kw_only=True)
class ExtremeRays:
    """The extreme rays of a cone.

    Attributes
    ----------
    indices
        The first row on each extreme ray, sorted. These rows always generate the cone.
    status
        "optimal", or "feasible" if the search stopped while some of them might be redundant,
        or "unknown" if it stopped before the cone was known to hold no line.
    """

    indices: tuple[int, ...]
    status: Status
    stats: Mapping[str, Any] = field(repr=False)

    def __len__(self) -> int:
        return len(self.indices)

    def to_dict(self) -> dict[str, Any]:
        """The result as strict JSON values."""
        return {
            "indices": jsonable(self.indices),
            "status": jsonable(self.status),
            "stats": jsonable(self.stats),
        }
