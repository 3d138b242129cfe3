"""What solving a Pyomo model returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeAlias

from teachopt.core.display import Abridged, Displayed, Table, effort
from teachopt.core.labels import jsonable, listed
from teachopt.core.status import Status
from teachopt.core.wording import MOST_LISTED

if TYPE_CHECKING:
    from teachopt.classes.dimension import Dimension
    from teachopt.lessons.lesson import Lesson
    from teachopt.policies.assessments import RayTest

Answer: TypeAlias = "Lesson | Dimension | RayTest"


@dataclass(frozen=True, eq=False, kw_only=True)
class Solution(Displayed):
    """A solver's answer to a model, after its point was checked against every constraint.

    Attributes
    ----------
    objective
        The value of the point, or None without one. An unbounded model has no point, and is
        "optimal" at an infinite value.
    bound
        No point is better than this.
    chosen
        The name of each binary variable → the indices where it is 1. For a lesson, see "show".
    answer
        For a model from `build_model`: its point as a checked result, such as a `Lesson`. None if
        the formulation has no such reading, or if there is no point that teaches. If the model was
        changed, its `question` has "changed_model", and it takes no bound from the solver.
    """

    status: Status
    objective: float | None
    bound: float
    chosen: Mapping[str, tuple[Any, ...]] = field(repr=False)
    stats: Mapping[str, Any] = field(repr=False)
    answer: "Answer | None" = field(default=None, repr=False)

    def to_dict(self) -> dict[str, Any]:
        """The solution as strict JSON values. Infinity is null."""
        answer = None if self.answer is None else self.answer.to_dict()
        return {**jsonable({**vars(self), "answer": None}), "answer": answer}

    def summary(self) -> dict[str, object]:
        """One row, for a table or a CSV."""
        return {
            "solver": self.stats.get("solver"),
            "status": self.status,
            "objective": self.objective,
            "bound": self.bound,
            **effort(self.stats),
        }

    def table(self) -> Table:
        """Each binary `variable` with the indices `chosen`, and the answer in the notes."""
        rows = [
            (name, Abridged(indices, listed(indices, MOST_LISTED)))
            for name, indices in self.chosen.items()
            if indices
        ]
        return Table(
            f"Objective {self.objective}: {self.status}, bound {self.bound}",
            header=("variable", "chosen"),
            rows=rows,
            notes=self._answer_lines(),
        )

    def _answer_lines(self) -> list[str]:
        if self.answer is None:
            return []
        first, *rest = str(self.answer).split("\n")
        changed = getattr(self.answer, "question", {}).get("changed_model")
        return [f"Answer{' of the changed model' if changed else ''}: {first}", *rest]
