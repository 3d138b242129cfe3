"""A lesson of examples for one concept, and the goal that it was asked to reach."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from teachopt.core.arguments import non_negative, whole_number
from teachopt.core.arrays import numeric_array
from teachopt.core.display import Abridged, Table, effort
from teachopt.core.errors import InputError
from teachopt.core.labels import Label, as_label, listed
from teachopt.core.status import Status
from teachopt.core.wording import count_of
from teachopt.lessons.lesson import Lesson, showing_order

if TYPE_CHECKING:
    from pandas import DataFrame

ROUNDING = 1e-12
"""An expected error may exceed the goal by this share of it, so that 1/5 meets 0.2."""
LEAST_SHARE = 1e-12
"""Of the goal's error, and of the target's prior. It keeps every belief far from underflow."""


@dataclass(frozen=True)
class Goal:
    """The keywords of `teach_concept`, checked. `prior` is in the order of the concepts."""

    target: Label
    lost: int = 0
    flipped: int = 0
    noise: float | None = None
    error: float | None = None
    prior: tuple[float, ...] | None = None
    changed_model: bool = False

    def __post_init__(self) -> None:
        lost, flipped = whole_number(self.lost, "lost"), whole_number(self.flipped, "flipped")
        vars(self).update(target=as_label(self.target), lost=lost, flipped=flipped)
        if self.noise is None:
            if self.error is not None or self.prior is not None:
                raise InputError("error and prior are for the noisy learner; give its noise too")
            return
        if lost or flipped:
            raise InputError("give noise, or else lost and flipped; they are different learners")
        if self.error is None:
            raise InputError("a noisy learner needs the expected error to reach, such as 0.05")
        noise, error = non_negative(self.noise, "noise"), non_negative(self.error, "error")
        if not 0 < noise < 1:
            raise InputError(f"noise must be above 0 and below 1; got {noise}")
        if not LEAST_SHARE <= error <= 1:
            raise InputError(f"error is a share from {LEAST_SHARE} to 1, such as 0.05; got {error}")
        vars(self).update(noise=noise, error=error)
        if self.prior is not None:
            prior = numeric_array(self.prior, "prior").astype(float)
            if prior.ndim != 1 or not ((prior >= 0) & (prior < 1e300)).all():
                raise InputError("prior needs a finite number, at least 0, for each concept")
            vars(self)["prior"] = tuple(prior.tolist())

    @classmethod
    def stored(cls, question: Mapping[str, Any]) -> "Goal":
        if others := question.keys() - cls.__dataclass_fields__.keys():
            raise InputError(f"{listed(sorted(others))} does not apply to a lesson for one concept")
        return cls(**question)

    @property
    def refutations(self) -> int:
        """How many examples must contradict each rival, unless the learner is noisy."""
        return self.lost + 2 * self.flipped + 1

    def remembered(self) -> dict[str, Any]:
        return {key: value for key, value in asdict(self).items() if value or key == "target"}


class ConceptLesson(Lesson):
    """The `Lesson` of `teach_concept`. Its states are elements, and its actions are their labels.

    `curve` is the learner's expected error after each example of `order`, and `agreement` is 1 less
    the error at the end. If no lesson reaches the goal, this is the one that comes closest, and
    `undetermined` has the rivals that stand in the way.
    """

    def _share_determined(self) -> float | None:
        return self.agreement

    def _own_keys(self) -> dict[str, Any]:
        return {"agreement": self.agreement}

    def summary(self) -> dict[str, object]:
        """One row, for a table or a CSV."""
        return {
            "target": self.question["target"],
            "solver": self.stats.get("solver"),
            "status": self.status,
            "size": self.size,
            "lower_bound": self.lower_bound,
            "error": float(f"{self._error:.6g}"),
            **effort(self.stats),
            "states": " ".join(map(str, self.states)),
        }

    def table(self) -> Table:
        """The `index`, `element` and `label` of each example, and the expected `error` after it."""
        pairs = dict(zip(self.states, self.demonstrations, strict=False))
        steps = zip(showing_order(self), self.curve or (), strict=False)
        return Table(
            f"Lesson of size {self.size}: {self.status}, lower bound {self.lower_bound}",
            header=("index", "element", "label", "error"),
            rows=[
                (i, *pairs[i], Abridged(error, f"{error:.4g}")) for i, error in steps if i in pairs
            ],
            notes=self._notes(),
            line="{1} -> {2}, expected error {3}",
        )

    def to_frame(self, instance: object = None, *, alternatives: bool = False) -> "DataFrame":
        """The rows of `table`, indexed by the elements' places. It needs no arguments."""
        return self.table().to_frame().infer_objects().set_index("index")

    @property
    def _error(self) -> float:
        return self.curve[-1] if self.curve else 1 - (self.agreement or 0)

    def _notes(self) -> list[str]:
        goal, rivals = Goal.stored(self.question), listed(self.undetermined.values())
        if self.status is Status.UNKNOWN:
            return ["The search ended before it found a lesson that reaches the goal."]
        if self.status is not Status.INFEASIBLE:
            note = "The errors are those when no example is lost or flipped."
            return [note] if goal.refutations > 1 else []
        if goal.noise is not None:
            closest = "the least that was found" if self.stats["stopped"] else "the least possible"
            return [
                f"No lesson brings the expected error down to {goal.error:g}.",
                f"This one reaches {self._error:.4g}, {closest}.",
                f"The concept that adds most to that error is {rivals}.",
            ]
        needed = count_of(goal.refutations, "element")
        nearest = count_of(self.stats.get("nearest", 0), "element")
        return [
            f"No lesson reaches the goal: the target must differ from every rival on {needed}.",
            f"These rivals differ from it on fewer, the nearest on {nearest}: {rivals}.",
            "This lesson shows every difference from them, and enough from the other rivals.",
        ]
