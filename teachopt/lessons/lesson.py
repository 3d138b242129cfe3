"""What teaching a policy returns: the lesson, what it covers, and how it reads."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from teachopt.core.arguments import state_indices
from teachopt.core.display import Abridged, Displayed, Table, effort, paged_table
from teachopt.core.errors import InputError
from teachopt.core.frozen import ReadOnlyArrays, frozen_mapping, read_only
from teachopt.core.labels import Label, jsonable, listed, printable
from teachopt.core.limits import EXACT_INTEGER_LIMIT, MAX_ARRAY_CELLS, require_within
from teachopt.core.matrices import Floats, Mask, Matrix, dense
from teachopt.core.status import ANSWERED, Status
from teachopt.core.wording import MOST_LISTED, by_number, count_of, cut_short

if TYPE_CHECKING:
    from pandas import DataFrame

LESSON_VERSION = 1
# Sparse rays with more cells than this go into JSON as columns and values.
_MOST_DENSE_RAY_CELLS = 2_000_000
_MOST_TIED_ACTIONS = 8
_LONGEST_LEARNER = 200
_FAMILY_COLUMNS = ("method", "status", "size", "episodes", "lower_bound", "rays", "decided_by")
_NAMED_COLUMNS = ("learner", "status", "size", "lower_bound", "agreement")
_SOLVER_COLUMNS = ("solver_calls", "build", "solve")


@dataclass(frozen=True, eq=False, repr=False)
class Certificate(ReadOnlyArrays):
    """Wrong weights, each with a price. No lesson costs less than the sum of the prices.

    A state rules out a weight w if ψ·w ≤ 0 for one of its differences ψ, and a lesson must rule out
    every one of these. No allowed state costs less than the prices of those that it rules out.

    Attributes
    ----------
    weights
        (k, d), in the features' own units. Each errs in some target, and fits all that is `shown`.
    prices
        (k,), none below 0.
    """

    weights: Floats
    prices: Floats

    def __post_init__(self) -> None:
        read_only(self.weights)
        read_only(self.prices)

    def __repr__(self) -> str:
        return f"Certificate(weights={len(self.weights)}, total_price={self.prices.sum():.12g})"


@dataclass(frozen=True)
class Dropped:
    """The states that were set aside to make a policy realizable, and how few would do."""

    states: tuple[int, ...]
    labels: tuple[Label, ...]
    lower_bound: int


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Lesson(Displayed, ReadOnlyArrays):
    """Demonstrations that teach every consistent linear learner, or the one that was named.

    Attributes
    ----------
    states
        Indices of the states to show, sorted.
    demonstrations
        A (state, action) pair of labels for each. If the policy has ties, each action is the
        tuple of that state's best actions.
    cost
        What the lesson costs: by default one for each state, or for each episode.
    lower_bound
        No valid lesson costs less.
    status
        "optimal" only when `lower_bound` meets `cost`; with a budget, only when no other choice
        determines more. A named learner's lesson that falls short of its goal is the best found:
        "infeasible" if none reaches it, and otherwise "unknown".
    agreement
        The share of targets that the named learner gets right. Without one, the share where every
        consistent learner is right, or None if there is no lesson.
    episodes
        With `episodes`: the indices of those to show. `states` has their states.
    undetermined
        If "infeasible": index → label of each state that no allowed lesson determines.
    order, determined, curve, most_determined
        With a `budget`: the states in the order to show them; a mask of the states where every
        consistent learner is right; the share of targets determined after 1, 2… demonstrations;
        and a number of targets that no choice exceeds. After a stop, the curve may end early. A
        named learner's lesson has no mask. Its `curve` is the agreement along the `order`, with a
        budget or without.
    random_curve
        With a named learner: size → its mean agreement on random picks of that size.
    dropped
        With `on_conflict="drop"`: the `states` and `labels` set aside, and a `lower_bound` on their
        number. The lesson is for the other states.
    certificate
        The `weights` and `prices` that prove a lower bound by arithmetic alone, or None.
    question
        The keywords of `teach` that decide which lessons are valid.
    stats
        `decided_by` ("presolve", or "solver" if one was called), `solver_calls`, `seconds` per
        stage, and `stopped`: why the search ended early, or None.
    """

    name: str
    method: str
    status: Status
    states: tuple[int, ...]
    demonstrations: tuple[tuple[Label, Label], ...]
    cost: float
    lower_bound: float
    question: Mapping[str, Any]
    stats: Mapping[str, Any]
    dropped: Dropped | None = None
    episodes: tuple[int, ...] | None = None
    undetermined: Mapping[int, Label] = field(default_factory=dict)
    order: tuple[int, ...] | None = None
    determined: Mask | None = None
    curve: tuple[float, ...] | None = None
    most_determined: int | None = None
    certificate: Certificate | None = None
    agreement: float | None = None
    random_curve: Mapping[int, float] = field(default_factory=dict)
    _learner: object = field(default=None, repr=False)
    _rays: Matrix = field(default_factory=lambda: np.zeros((0, 0)), repr=False)

    def __post_init__(self) -> None:
        vars(self).update(
            question=frozen_mapping(self.question),
            stats=frozen_mapping(self.stats),
            undetermined=frozen_mapping(self.undetermined),
            random_curve=frozen_mapping(self.random_curve),
        )
        if learner_text(self) is None:
            vars(self)["agreement"] = self._share_determined()
        if self.determined is not None:
            read_only(self.determined)

    def _share_determined(self) -> float | None:
        if self.status not in ANSWERED:
            return None
        if self.determined is None:
            return 1.0
        target_count = int(states_counted(self, len(self.determined)).sum())
        return targets_determined(self) / target_count if target_count else 1.0

    @property
    def size(self) -> int:
        """The number of demonstrations."""
        return len(self.states)

    @property
    def random_agreement(self) -> float | None:
        """What the named learner reaches on random picks of this size, on average."""
        return self.random_curve.get(self.size)

    @cached_property
    def rays(self) -> NDArray[Any]:
        """One difference vector on each extreme ray proved so far, as a (k, d) array."""
        require_within(np.prod(self._rays.shape), MAX_ARRAY_CELLS, "cells in the array of rays")
        return read_only(dense(self._rays))

    def summary(self) -> dict[str, object]:
        """One row, for a table or a CSV. A named learner adds `learner` and `agreement`."""
        learner = learner_text(self)
        # A named learner's lesson that misses its goal still has the best rows found.
        found = self.status in ANSWERED or learner is not None
        return {
            "method": self.method,
            "solver": self.stats.get("solver"),
            "status": self.status,
            "size": self.size if found else None,
            "cost": self.cost if found else None,
            "lower_bound": self.lower_bound,
            "rays": self.stats.get("rays"),
            **effort(self.stats),
            "states": " ".join(map(str, self.states)),
            **({} if learner is None else {"learner": learner, "agreement": self.agreement}),
        }

    def table(self) -> Table:
        """The `index`, `state` and `action` of each demonstration, in the order to show them."""
        dropped = [dropped_text(self.dropped)] if self.dropped else []
        pairs = dict(zip(self.states, self.demonstrations, strict=False))
        return Table(
            f"Lesson of {_size_text(self)}: {self.status}, lower bound {self.lower_bound}",
            header=("index", "state", "action"),
            rows=[
                (index, pairs[index][0], _action_cell(pairs[index][1]))
                for index in showing_order(self)
                if index in pairs
            ],
            notes=[*dropped, *lesson_notes(self)],
            line="{1} -> {2}",
        )

    def to_frame(self, instance: object, *, alternatives: bool = False) -> "DataFrame":
        """A row for each of `states`, which index it: `state`, `action`, and the named features.

        Those are the row's own for a `Pool` or a classifier, and otherwise the action's.

        Parameters
        ----------
        instance
            The one that was taught.
        alternatives
            Where features are an action's: a row for each available action, and a column `chosen`.
        """
        from teachopt.lessons.demonstrations import lesson_frame  # it loads pandas

        width = 0 if learner_text(self) else self._rays.shape[1]
        return lesson_frame(self, instance, width, alternatives)

    def to_dict(self) -> dict[str, Any]:
        """The lesson as strict JSON values."""
        return {
            "kind": "lesson",
            "version": LESSON_VERSION,
            "name": jsonable(self.name),
            "method": jsonable(self.method),
            "status": jsonable(self.status),
            "size": jsonable(self.size),
            "cost": jsonable(self.cost),
            "lower_bound": jsonable(self.lower_bound),
            "states": jsonable(self.states),
            "demonstrations": jsonable(self.demonstrations),
            "episodes": jsonable(self.episodes),
            "order": jsonable(self.order),
            "determined": jsonable(self.determined),
            "curve": jsonable(self.curve),
            "most_determined": jsonable(self.most_determined),
            "undetermined": jsonable(list(self.undetermined.items())),
            "features": self._rays.shape[1],
            "rays": self._listed_rays(),
            "dropped": None if self.dropped is None else jsonable(asdict(self.dropped)),
            "certificate": None
            if self.certificate is None
            else {
                "weights": self.certificate.weights.tolist(),
                "prices": self.certificate.prices.tolist(),
            },
            **self._own_keys(),
            "question": jsonable(self.question),
            "stats": jsonable(self.stats),
        }

    def _own_keys(self) -> dict[str, Any]:
        """Those that only some kinds of lesson have."""
        if learner_text(self) is None:
            return {}
        return {
            "agreement": jsonable(self.agreement),
            "random_curve": jsonable(list(self.random_curve.items())),
        }

    def _listed_rays(self) -> list[object]:
        is_small = np.prod(self._rays.shape) <= _MOST_DENSE_RAY_CELLS
        if is_small or not sparse.issparse(self._rays):
            return list(self.rays.tolist())
        rows = self._rays.tolil()
        return [
            {"columns": jsonable(columns), "values": jsonable(values)}
            for columns, values in zip(rows.rows, rows.data, strict=True)
        ]

    def __repr__(self) -> str:
        return f"Lesson(size={self.size}, lower_bound={self.lower_bound}, status={self.status!r})"


def with_rays(lesson: Lesson, rays: Matrix) -> Lesson:
    """The lesson with these rays. They may be sparse, and are made dense only on request."""
    return replace(lesson, _rays=rays)


def stored_rays(lesson: Lesson) -> Matrix:
    """The rays as they are kept, which may be sparse."""
    return lesson._rays  # noqa: SLF001


def learner_text(lesson: object) -> str | None:
    """The learner that a lesson is for, unless it is for the whole family."""
    return lesson.question.get("learner") if isinstance(lesson, Lesson) else None


def given_learner(lesson: Lesson) -> object:
    """The scikit-learn learner itself, since its text may not rebuild it. No file keeps this."""
    return lesson._learner  # noqa: SLF001


def plain_cost(cost: float) -> float:
    """An int where the cost is whole, and not merely by rounding."""
    if isinstance(cost, int):
        return cost
    is_whole = float(cost).is_integer() and cost < EXACT_INTEGER_LIMIT
    return int(cost) if is_whole else float(cost)


def targets_determined(lesson: Lesson) -> int:
    """For a lesson with a budget."""
    assert lesson.determined is not None
    return int(lesson.determined[states_counted(lesson, len(lesson.determined))].sum())


def states_counted(lesson: object, count: int) -> Mask:
    """The states where a learner is judged: a `Lesson`'s targets, less its dropped states.

    Every state is a target unless the lesson names some. A budget changes nothing.
    """
    targets = lesson.question.get("targets") if isinstance(lesson, Lesson) else None
    counted = np.full(count, targets is None)
    if targets is not None:
        counted[list(state_indices(targets, count, "targets"))] = True
    counted[list(states_dropped(lesson, count))] = False
    return counted


def states_seen(lesson: object, count: int) -> tuple[int, ...]:
    """The states that a learner fits: these indices, or a `Lesson`'s with those shown before it.

    A dropped state is not fitted, even if it was shown.
    """
    dropped = set(states_dropped(lesson, count))
    if isinstance(lesson, Lesson):
        if "target" in lesson.question:
            raise InputError("this lesson is from teach_concept, and has no states of a policy")
        lesson = [*lesson.states, *lesson.question.get("shown", ())]
    seen = state_indices(lesson, count, "the lesson")
    return tuple(state for state in seen if state not in dropped)


def states_dropped(lesson: object, count: int) -> tuple[int, ...]:
    if isinstance(lesson, Lesson) and lesson.dropped:
        return state_indices(lesson.dropped.states, count, "dropped")
    return ()


def tolerance_of(lesson: object) -> float | None:
    return lesson.question.get("tolerance") if isinstance(lesson, Lesson) else None


def _walks(lesson: Lesson) -> dict[int, tuple[int, ...]]:
    """Each episode to show, with its states in the order of their first visit."""
    offered = lesson.question.get("episodes", ())
    return {number: offered[number] for number in lesson.episodes or () if number < len(offered)}


def showing_order(lesson: Lesson) -> list[int]:
    """Each of the lesson's states once: in its own `order`, or as its episodes were walked."""
    walked = [state for walk in _walks(lesson).values() for state in walk]
    own = set(lesson.states)
    planned = dict.fromkeys([*(lesson.order or walked), *lesson.states])
    return [state for state in planned if state in own]


def lessons_text(lessons: Sequence[tuple[str, Lesson]]) -> str:
    """The summaries of lessons for one question, each after its source, less their long columns."""
    rows = [{"source": source, **_short_summary(lesson)} for source, lesson in lessons]
    # Without costs, the lower bound counts the episodes, and the size counts their states.
    own = _NAMED_COLUMNS if "learner" in rows[0] else _FAMILY_COLUMNS
    columns = [name for name in own if name != "episodes" or any(row[name] for row in rows)]
    if len({row["solver"] for row in rows}) == 1:
        return Table.of(rows, ["source", *columns, "seconds"]).columns_text()
    return paged_table(
        Table.of(rows, ["source", "solver", *columns, *_SOLVER_COLUMNS, "seconds"]), 2
    )


def _short_summary(lesson: Lesson) -> dict[str, object]:
    """A learner's settings are left to the notes. Its agreement is never rounded up to 1."""
    row = {**lesson.summary(), "episodes": len(lesson.episodes or ()) or None}
    if (learner := learner_text(lesson)) is not None:
        share = lesson.agreement or 0
        row["learner"] = learner.partition("(")[0]
        row["agreement"] = share if share == 1 else min(round(share, 3), 0.999)
    return row


def label_columns(lesson: Lesson) -> dict[str, object]:
    """Columns to add to a summary, whose `states` are indices.

    Labels are JSON lists, since a label may hold any mark that could stand between two of them.
    """
    dropped = lesson.dropped or Dropped((), (), 0)
    labels = [label for label, _ in lesson.demonstrations]
    return {
        "state_labels": json.dumps(jsonable(labels), ensure_ascii=False),
        "dropped_states": " ".join(map(str, dropped.states)),
        "dropped_labels": json.dumps(jsonable(dropped.labels), ensure_ascii=False),
    }


def dropped_text(dropped: Dropped) -> str:
    if not dropped.states:
        return "No state was set aside."
    proof = "proved fewest"
    if dropped.lower_bound < len(dropped.states):
        proof = f"not proved fewest; at least {dropped.lower_bound} must go"
    labels = _states_text(dropped.labels, dropped.states)
    return f"States set aside: {len(dropped.states)} ({proof}): {labels}"


def lesson_notes(lesson: Lesson) -> list[str]:
    """What the constraints add to a lesson, a line each."""
    if learner_text(lesson) is not None:
        return _named_notes(lesson)
    notes = []
    if "costs" in lesson.question and lesson.status in ANSWERED:
        notes.append(f"Cost: {lesson.cost}")
    if count := lesson.stats.get("equalities"):
        equations = count_of(count, "independent equation")
        notes.append(f"Ties between best actions give {equations}, which a lesson must convey.")
    notes += _episode_notes(lesson)
    if lesson.undetermined:
        states = _states_text(list(lesson.undetermined.values()), list(lesson.undetermined))
        notes.append(f"No allowed lesson determines: {states}")
    if lesson.determined is not None:
        notes += _budget_notes(lesson, lesson.determined)
    return notes


def _budget_notes(lesson: Lesson, determined: Mask) -> list[str]:
    count, most = targets_determined(lesson), lesson.most_determined
    notes = [
        f"States determined: {count}; no choice determines more than {most}",
        *_order_notes(lesson, "Share determined"),
    ]
    unseen = states_counted(lesson, len(determined))
    unseen[list(states_seen(lesson, len(determined)))] = False
    if lesson.size == 0 or not unseen.any() or determined[unseen].any():
        return notes
    # The budget is too small for the family to infer anything.
    finding = "No choice can determine" if count == most else "No choice that was found determines"
    return [
        *notes,
        f"{finding} more than the states shown, for every consistent learner.",
        'To teach one learner with this budget, name it: learner="max-margin", or --learner.',
    ]


def _named_notes(lesson: Lesson) -> list[str]:
    name = printable(lesson.question["learner"])
    notes = [f"Learner: {name[:_LONGEST_LEARNER]}{'...' if len(name) > _LONGEST_LEARNER else ''}"]
    agreement = f"Agreement: {percent(lesson.agreement or 0)}"
    if lesson.question.get("scoring") == "balanced_accuracy":
        agreement += ", where each class counts equally"
    if "fresh_seed" in lesson.stats:
        agreement += ", on average over seeds that the search did not use"
    if lesson.size and lesson.random_agreement is not None:
        agreement += f"; random picks of this size: {percent(lesson.random_agreement)}"
    notes.append(agreement)
    if lesson.most_determined is not None and lesson.status is Status.OPTIMAL:
        notes.append("No choice within the budget does better.")
    if lesson.status not in ANSWERED:
        goal = percent(lesson.question.get("accuracy", 1))
        verdict = "No lesson reaches" if lesson.status is Status.INFEASIBLE else "Did not reach"
        notes.append(f"{verdict} the goal of {goal}; this is the best lesson found.")
    clashes = lesson.stats.get("clashing_rows", ())
    notes += [f"These rows are equal, and differ in class: {listed(rows)}" for rows in clashes]
    if (more := lesson.stats.get("clashes", 0) - len(clashes)) > 0:
        notes.append(f"The same goes for {count_of(more, 'more group')} of rows.")
    if lesson.stats.get("monotone"):
        notes.append("The bound rests on your promise that the learner is monotone.")
    refused, fits = lesson.stats.get("refused"), lesson.stats.get("fits")
    if refused and not lesson.agreement:
        notes.append(f"The learner could not be fitted on {refused} of the {fits} lessons tried.")
    if lesson.order and lesson.curve:
        notes += _order_notes(lesson, "Agreement after each")
    return notes


def _order_notes(lesson: Lesson, curve_name: str) -> list[str]:
    shares = [f"{share:.2f}" for share in lesson.curve or ()]
    return [
        f"Order, by index: {listed(lesson.order or (), MOST_LISTED)}",
        f"{curve_name}: {cut_short(shares, joint=' ')}",
    ]


def percent(share: float) -> str:
    """Never 100% unless it is."""
    return "100%" if share == 1 else f"{min(share, 0.999):.1%}"


def _states_text(labels: Sequence[Label], indices: Sequence[int]) -> str:
    """By their labels, and then by their indices if those are not the same."""
    names = listed(labels, MOST_LISTED)
    if list(labels) == list(indices):
        return names
    if all(isinstance(label, int) for label in labels):
        names = f"{by_number(len(labels), 'label', 'labels')} {names}"
    return f"{names} ({by_number(len(indices), 'index', 'indices')} {listed(indices, MOST_LISTED)})"


def _size_text(lesson: Lesson) -> str:
    if not lesson.episodes:
        return f"size {lesson.size}"
    return f"{count_of(len(lesson.episodes), 'episode')} with {count_of(lesson.size, 'state')}"


def _episode_notes(lesson: Lesson) -> list[str]:
    if not lesson.episodes:
        return []
    # The lesson has no label for a state that was shown before it.
    pairs = zip(lesson.states, lesson.demonstrations, strict=False)
    names = {state: repr(label) for state, (label, _) in pairs}
    notes = [f"Episodes: {listed(lesson.episodes, MOST_LISTED)} ({_size_text(lesson)})"]
    for number, walk in list(_walks(lesson).items())[:MOST_LISTED]:
        steps = [names.get(state, f"(index {state}, shown before)") for state in walk]
        notes.append(f"Episode {number} walks {cut_short(steps)}")
    return notes


def _action_cell(action: Label) -> object:
    """A long tie is cut short."""
    if isinstance(action, tuple) and len(action) > _MOST_TIED_ACTIONS:
        return Abridged(action, f"({listed(action, _MOST_TIED_ACTIONS)})")
    return action


@dataclass(frozen=True, eq=False)
class ErringWeights:
    """A weight vector that fits every demonstration and still errs.

    Attributes
    ----------
    state
        Index of a state where it fails to rank the target first.
    action
        Index of an action there that it ranks at least as high as a best one; or with
        `equal_ties`, of a best action whose tie it breaks.
    weights
        Floats, or Python integers where no floats are fine enough. Past 2²⁴ sparse features, a
        dictionary from each column to its weight, without the zeros.
    """

    state: int
    action: int
    weights: NDArray[Any]
