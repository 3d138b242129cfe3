"""What explaining a lesson, judging a learner, repairing a policy and testing a ray return."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from teachopt.core.display import Displayed, Table, state_text
from teachopt.core.labels import Label, jsonable, listed
from teachopt.core.matrices import Floats
from teachopt.core.status import Status
from teachopt.core.wording import by_number, cut_short
from teachopt.lessons.feature_names import name_at
from teachopt.lessons.lesson import Dropped, dropped_text
from teachopt.lessons.linear_instance import LinearInstance

_MOST_NAMED = 4
_MOST_WEIGHTS = 6


@dataclass(frozen=True, eq=False)
class Reason(Displayed):
    """What one demonstration, or one episode, does for a lesson.

    Attributes
    ----------
    index, label
        The state; for a lesson of episodes, the episode's index twice.
    weights
        A wrong weight that fits the rest of the lesson, or None if the rest teaches on its own.
        Floats whose sign on every difference is beyond rounding, or else exact Python integers.
    errs_in
        The states where that weight goes wrong, among the lesson's targets that were not dropped.
    necessary
        Whether every cheapest lesson has it.
    replacements
        The states, or episodes, that could each take its place, whatever they cost.
    """

    index: int
    label: Label
    weights: NDArray[Any] | None
    errs_in: tuple[int, ...]
    necessary: bool
    replacements: tuple[int, ...]
    _is_episode: bool = field(default=False, repr=False)
    _state_labels: Sequence[Label] | None = field(default=None, repr=False)
    _feature_names: Sequence[Label] | None = field(default=None, repr=False)

    def to_dict(self) -> dict[str, Any]:
        """The reason as strict JSON values."""
        return {key: jsonable(value) for key, value in vars(self).items() if key[0] != "_"}

    def table(self) -> Table:
        """The details, as they are printed."""
        rows = [("in every best lesson", "yes" if self.necessary else "no")]
        if self.replacements:
            rows.append(("could be replaced by", self._replacements_text()))
        if self.weights is None:
            rows.append(("without it", "the rest still teaches"))
        else:
            rows.append(("without it, a learner errs in", self._states_text(self.errs_in)))
            rows.append(("with the weights", _weights_text(self.weights, self._feature_names)))
        state = state_text(self.label, self.index)
        headline = f"Episode {self.index}" if self._is_episode else state
        return Table(headline, header=("question", "answer"), rows=rows)

    def _replacements_text(self) -> str:
        if not self._is_episode:
            return self._states_text(self.replacements)
        noun = by_number(len(self.replacements), "episode", "episodes")
        return f"{noun} {listed(self.replacements, _MOST_NAMED)}"

    def _states_text(self, states: Sequence[int]) -> str:
        labels = self._state_labels
        names = states if labels is None else [labels[state] for state in states]
        return f"{by_number(len(states), 'state', 'states')} {listed(names, _MOST_NAMED)}"


class Explanation(list[Reason], Displayed):
    """A list of reasons, which prints as they do, and is one table in a notebook."""

    def table(self) -> Table:
        """A row for each reason."""
        tables = [reason.table() for reason in self]
        questions = list(dict.fromkeys(row[0] for table in tables for row in table.rows))
        answers = [{row[0]: row[1] for row in table.rows} for table in tables]
        rows = [
            (table.headline, *(own.get(question, "") for question in questions))
            for table, own in zip(tables, answers, strict=True)
        ]
        return Table("Why each demonstration is in the lesson", ("shown", *questions), rows)

    def __str__(self) -> str:
        return "\n".join(map(str, self))


def _weights_text(weights: NDArray[Any], names: Sequence[Label] | None) -> str:
    """Each feature with its weight; of many, those that are largest in size."""
    columns = np.arange(len(weights)) if len(weights) <= _MOST_WEIGHTS else np.flatnonzero(weights)
    largest = columns[np.argsort(-abs(weights[columns]), kind="stable")[:_MOST_WEIGHTS]]
    terms = [f"{name_at(names, c)} = {_rounded(weights[c])}" for c in sorted(largest.tolist())]
    if len(largest) < len(columns):
        terms.append(f"and {len(columns) - len(largest)} more, none larger")
    elif len(columns) < len(weights):
        terms.append("and 0 elsewhere" if terms else "all 0")
    return ", ".join(terms)


def _rounded(weight: Any) -> str:
    # An exact weight can be too large for a float.
    return f"{Decimal(weight) if isinstance(weight, int) else weight + 0:.6g}"


@dataclass(frozen=True, eq=False, repr=False)
class Trained:
    """A learner after a lesson. Its ties are broken in the worst way.

    Attributes
    ----------
    disagreement
        The share of the states that count where it may play an action that is not a best one.
        Those are the lesson's targets, by default all states, less any that it dropped.
    value_risk
        The target's expected return minus its own, or None without an MDP. In the states that
        do not count, it plays the target.
    fits
        Whether it fits every demonstration: each best action outscores each other one, by more
        than rounding. A trainer can fail at that when the margin is thin.
    model
        For a lesson that names a scikit-learn learner: that learner, fitted. `weights` is then
        empty, as for any learner that is not linear.
    """

    weights: Floats
    disagreement: float
    value_risk: float | None
    fits: bool
    model: Any = None

    def __repr__(self) -> str:
        misfit = "" if self.fits else ", fits=False"
        return f"Trained(disagreement={self.disagreement}, value_risk={self.value_risk}{misfit})"


@dataclass(frozen=True, eq=False)
class WorstCase:
    """(lower, upper) bounds on the worst consistent learner's disagreement and value risk.

    `learner` attains the lower bound on the value risk, or without an MDP on the disagreement.
    If the lesson is so thin that no weight in floats is found to fit it, the lower bounds are 0.
    """

    disagreement: tuple[float, float]
    value_risk: tuple[float, float] | None
    learner: Trained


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
        names = "status", "dropped", "labels", "lower_bound", "stats"
        return {name: jsonable(getattr(self, name)) for name in names}

    def __repr__(self) -> str:
        sizes = f"kept={len(self.kept)}, dropped={len(self.dropped)}"
        return f"RealizablePart({sizes}, status={self.status!r})"

    def __str__(self) -> str:
        return dropped_text(Dropped(self.dropped, self.labels, self.lower_bound))


class Term(NamedTuple):
    """A direction, by its number, in words and as a difference; and how many times it is taken."""

    direction: int
    text: str
    vector: Floats
    coefficient: float


@dataclass(frozen=True, eq=False)
class RayTest(Displayed):
    """Whether one direction is an extreme ray, with the certificate. Vectors are in your units.

    Attributes
    ----------
    direction, text, vector
        The direction's number, its description, and its difference.
    weights
        If it is extreme: a weight that is negative on it, and on no other direction.
    combination
        If it is not: other directions that add up to it, within the features' tolerance.
    """

    direction: int
    text: str
    vector: Floats = field(repr=False)
    extreme: bool
    weights: Floats | None = field(default=None, repr=False)
    combination: tuple[Term, ...] = field(default=(), repr=False)

    def to_dict(self) -> dict[str, Any]:
        """The test as strict JSON values."""
        return dict(
            jsonable({**vars(self), "combination": [t._asdict() for t in self.combination]})
        )

    def summary(self) -> dict[str, object]:
        """One row, for a table or a CSV."""
        return {"direction": self.direction, "text": self.text, "extreme": self.extreme}

    def table(self) -> Table:
        """The details, as they are printed."""
        subject = f"Direction {self.direction} ({self.text})"
        if self.weights is not None:
            numbers = cut_short([f"{value:.6g}" for value in self.weights.tolist()])
            note = f"The weight [{numbers}] is negative on it, and on no other direction."
            return Table(f"{subject} is an extreme ray", notes=[note])
        return Table(
            f"{subject} is not an extreme ray, since it is the sum of",
            header=("times", "direction", "text"),
            rows=[(f"{t.coefficient:.6g}", t.direction, t.text) for t in self.combination],
            line="{0} times direction {1} ({2})",
        )
