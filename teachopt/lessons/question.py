"""The question that a lesson answers: what may be shown, at what cost, and to what end."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property, partial
from numbers import Integral
from typing import Any, Literal

import numpy as np

from teachopt.core.alignment import in_state_order
from teachopt.core.arguments import (
    non_negative,
    one_of,
    state_indices,
    visited_states,
    whole_number,
)
from teachopt.core.arrays import numeric_array
from teachopt.core.costs import are_whole
from teachopt.core.errors import InputError, LimitError
from teachopt.core.labels import Label, as_label
from teachopt.core.limits import EXACT_INTEGER_LIMIT, MAX_FLOAT
from teachopt.core.matrices import Floats, Indices, Mask
from teachopt.core.wording import count_of
from teachopt.lessons.chunked_instance import ChunkedInstance
from teachopt.lessons.linear_instance import LinearInstance
from teachopt.lessons.methods import METHODS, ON_CONFLICT, SCORINGS
from teachopt.lessons.pool import Pool, class_of_rows

States = tuple[int, ...]
PerClass = tuple[int, int | None]
UserConstraints = Callable[[Any], object]
"""A function that adds constraints to a lesson's Pyomo model, or returns them."""
ChunkUse = Literal["taught in chunks", "checked in chunks"]

UNKNOWN_COUNT = 2**62
"""Stands for a number of states that is not known yet: any real index is below it."""

ONLY_FOR_THE_FAMILY = ("costs", "episodes", "constraints", "tolerance", "method", "on_conflict")
ONLY_FOR_A_LEARNER = ("accuracy", "per_class", "scoring")
_SIMPLE_METHODS = ("the method 'random'", "the method 'all'")
_NOT_IN_CHUNKS = "{} needs every state at once; it does not work in chunks"

# All that does not combine. Each row has a trait of a call, the traits that it rules out, and the
# message, which may name the second trait. `_traits` says which traits a call has.
_CLASHES = (
    (
        "learner",
        ONLY_FOR_THE_FAMILY,
        "{} does not combine with learner, which takes budget or accuracy, per_class, scoring, "
        "shown, forbidden and targets",
    ),
    ("no learner", ONLY_FOR_A_LEARNER, "{} needs a learner, such as learner='max-margin'"),
    (
        "budget",
        ("accuracy",),
        "give budget (the best lesson of a size) or accuracy (the smallest that reaches it), "
        "not both",
    ),
    (
        "constraints",
        ("the method 'greedy'", *_SIMPLE_METHODS),
        "constraints need the method 'exact', since {} builds no Pyomo model",
    ),
    (
        "taught in chunks",
        (*_SIMPLE_METHODS, "dropping conflicts", "targets", "budget", "episodes", "constraints"),
        _NOT_IN_CHUNKS,
    ),
    ("checked in chunks", ("a lesson with dropped states", "budget", "episodes"), _NOT_IN_CHUNKS),
    (
        "budget",
        ("costs", "episodes"),
        "budget counts single demonstrations; it does not combine with costs or episodes",
    ),
    ("budget", _SIMPLE_METHODS, "budget does not combine with {}"),
)

# A lesson has these in fields of its own, and not in its `question`.
_NOT_REMEMBERED = ("count", "method", "on_conflict", "dropped", "labels")


@dataclass(frozen=True)
class Question:
    """All that decides which lessons are valid, for an instance of `count` states.

    The fields are the keywords of `teach`, checked and in plain form. An item is what a teacher
    picks: a state, or with `episodes` an episode. The methods take state indices, and not masks of
    the whole, which may not fit in memory.

    Attributes
    ----------
    episodes
        Each in the order walked.
    constraints
        The user's function. It cannot be saved, so a lesson remembers only True.
    changed_model
        Whether the lesson was read from a model that the user had changed.
    dropped
        The states that were set aside to make the policy realizable.
    labels
        The states' labels, if the user asked `by_label`. They then index `show` in a model.
    """

    count: int
    learner: object = None
    tolerance: float | None = None
    costs: tuple[float, ...] | None = None
    shown: States = ()
    forbidden: States = ()
    targets: States | None = None
    budget: int | None = None
    episodes: tuple[States, ...] | None = None
    accuracy: float | None = None
    per_class: PerClass | None = None
    scoring: str = "accuracy"
    constraints: UserConstraints | bool = False
    changed_model: bool = False
    method: str = "exact"
    on_conflict: str = "error"
    dropped: States = ()
    labels: Sequence[Label] | None = field(default=None, compare=False)

    @classmethod
    def of(
        cls,
        instance: LinearInstance | ChunkedInstance | Pool,
        remembered: Mapping[str, Any] | None = None,
        /,
        *,
        chunks: ChunkUse | None = None,
        by_label: bool = False,
        **keywords: Any,
    ) -> "Question":
        """Check the user's keywords, of which None stands for one that was not given.

        They take the place of those `remembered` by a lesson. A `ChunkedInstance` does not know
        its number of states, so its question must be `counted` later.
        """
        if (users := keywords.get("constraints")) is not None and not callable(users):
            raise InputError(
                f"constraints must be a function of the Pyomo model; got {type(users).__name__}"
            )
        for name, choices in (("method", METHODS), ("on_conflict", ON_CONFLICT)):
            if name in keywords:
                one_of(keywords[name], choices, name)
        if by_label:
            keywords = _with_indices(instance, keywords)
        given = given_keywords(remembered or {}) | given_keywords(keywords)
        if "learner" in given and not isinstance(instance, Pool | LinearInstance):
            kind = type(instance).__name__
            raise InputError(f"learner needs a Pool(X, y) or a LinearInstance; got {kind}")
        _refuse_clash(given, chunks)
        if isinstance(each := given.get("per_class"), Integral):
            assert not isinstance(instance, ChunkedInstance)  # it has a learner
            given["per_class"] = (whole_number(each, "per_class"),) * 2
            if "budget" not in given and "accuracy" not in given:
                given["budget"] = int(each) * len(np.unique(class_of_rows(instance)))
        costs = given["costs"] = in_state_order(given.get("costs"), instance)
        if isinstance(instance, ChunkedInstance):
            count = UNKNOWN_COUNT if costs is None else numeric_array(costs, "costs").size
            return _checked(count, given)
        return _checked(len(instance.states), given)

    def counted(self, count: int) -> "Question":
        """The same question, with its indices and its costs checked against this many states."""
        return _checked(count, {name: getattr(self, name) for name in _DEFAULTS})

    def remembered(self) -> dict[str, Any]:
        """A lesson's `question`: the keywords that `verify` must hold it to."""
        kept = {"tolerance": self.tolerance} if self.learner is None else {}
        values = {**vars(self), "constraints": bool(self.constraints)}
        return kept | {
            name: values[name]
            for name, default in _DEFAULTS.items()
            if name not in _NOT_REMEMBERED and values[name] != default
        }

    def is_same_as(self, other: "Question") -> bool:
        """The order within an episode changes no answer, and older files have it sorted."""
        return _with_sorted_episodes(self) == _with_sorted_episodes(other)

    def is_target(self, ids: Indices) -> Mask:
        kept = ~among(ids, self.dropped)
        return kept if self.targets is None else kept & among(ids, self.targets)

    def can_be_added(self, ids: Indices) -> Mask:
        """Which states some allowed item holds, of those that are not shown already."""
        is_open = ~among(ids, [*self.shown, *self.forbidden, *self.dropped])
        if self.episodes is None:
            return is_open
        return is_open & among(ids, self.states_of(self.allowed_episodes))

    @cached_property
    def allowed_items(self) -> Indices:
        """The indices of the states, or of the episodes, that the teacher may pick."""
        if self.episodes is None:
            return np.flatnonzero(self.can_be_added(np.arange(self.count)))
        return np.array(self.allowed_episodes, np.intp)

    @cached_property
    def allowed_episodes(self) -> list[int]:
        banned = {*self.forbidden, *self.dropped}
        episodes = enumerate(self.episodes or ())
        return [number for number, states in episodes if banned.isdisjoint(states)]

    def states_of(self, items: Sequence[int]) -> list[int]:
        """The states of these items. One that two episodes share is listed, and paid for, twice."""
        episodes = self.episodes
        if episodes is None:
            return list(items)
        return [state for item in items for state in episodes[item]]

    def states_added_by(self, items: Sequence[int]) -> list[int]:
        """The distinct states of these items that are not shown already, sorted."""
        return sorted(set(self.states_of(items)).difference(self.shown))

    def charges(self, items: Sequence[int]) -> Floats:
        """The numbers whose sum is the cost of these items."""
        if self._costs is None:
            return np.ones(len(items))
        return self._costs[self.states_of(items)]

    def item_costs(self, items: Indices) -> Floats:
        if self._costs is None:
            return np.ones(len(items))
        if self.episodes is None:
            return self._costs[items]
        return np.array([math.fsum(self.charges([item])) for item in items.tolist()])

    @cached_property
    def has_whole_costs(self) -> bool:
        """Whether each allowed item costs a whole number, so that a bound may be rounded up."""
        return self._costs is None or are_whole(self.item_costs(self.allowed_items))

    @cached_property
    def _costs(self) -> Floats | None:
        return None if self.costs is None else np.array(self.costs)


_DEFAULTS = {one.name: one.default for one in fields(Question) if one.name != "count"}


def among(ids: Indices, states: Sequence[int] | Indices) -> Mask:
    return np.isin(ids, np.asarray(states, np.intp))


def _with_sorted_episodes(question: Question) -> Question:
    if question.episodes is None:
        return question
    return replace(question, episodes=tuple(tuple(sorted(states)) for states in question.episodes))


def labelled_states(instance: object, labels: object, name: str) -> list[int]:
    """The indices of the states with these labels."""
    return _indices_in(_numbering(instance), labels, name)


def _with_indices(instance: Any, keywords: Mapping[str, Any]) -> dict[str, Any]:
    """The keywords, with an index in place of each state's label."""
    places, numbered = _numbering(instance), dict(keywords)
    for name in ("shown", "forbidden", "targets"):
        if keywords.get(name) is not None:
            numbered[name] = _indices_in(places, keywords[name], name)
    episodes = keywords.get("episodes")
    if isinstance(episodes, Iterable) and not isinstance(episodes, str):
        numbered["episodes"] = [_indices_in(places, one, "an episode") for one in episodes]
    return {**numbered, "labels": instance.states}


def _numbering(instance: object) -> dict[Label, int]:
    if not isinstance(instance, LinearInstance | Pool):
        raise InputError(_NOT_IN_CHUNKS.format("by_label"))
    return {label: index for index, label in enumerate(instance.states)}


def _indices_in(places: Mapping[Label, int], labels: object, name: str) -> list[int]:
    if isinstance(labels, str | bytes) or not isinstance(labels, Iterable):
        raise InputError(f"{name} must be a list of the states' labels; got {labels!r:.60}")
    try:
        return [places[as_label(label)] for label in labels]
    except KeyError as error:
        first = next(iter(places))
        raise InputError(
            f"{name}: no state is labelled {error}; the first is {first!r:.60}"
        ) from None


def stored_question(stored: Mapping[str, object], count: int) -> dict[str, Any]:
    """The `question` of a saved lesson, checked. `count` may be `UNKNOWN_COUNT`."""
    keys = [name for name in _DEFAULTS if name not in _NOT_REMEMBERED]
    question = {
        one_of(key, keys, "key of the question"): as_label(value)
        for key, value in stored.items()
        if value is not None or key == "tolerance"
    }
    if "learner" in stored and not isinstance(stored["learner"], str):
        raise InputError(f"learner must be text; got {stored['learner']!r:.60}")
    _refuse_clash(given_keywords(question), None)
    checked = _checked(count, question)
    return question if checked.learner is None else checked.remembered()


def given_keywords(keywords: Mapping[str, Any]) -> dict[str, Any]:
    """Without those that are None, or that name a default such as the method "exact"."""

    def is_default(name: str, value: object) -> bool:
        return isinstance(value, str | bool) and value == _DEFAULTS.get(name)

    return {
        name: value
        for name, value in keywords.items()
        if value is not None and not is_default(name, value)
    }


def needs_every_state(keywords: Mapping[str, Any], use: ChunkUse) -> bool:
    """Whether these keywords rule out this use of chunks. A named learner takes none."""
    traits = _traits(given_keywords(keywords))
    ruled_out = next(others for trait, others, _ in _CLASHES if trait == use)
    return "learner" in traits or not traits.isdisjoint(ruled_out)


def _traits(given: Mapping[str, Any]) -> set[str]:
    """The keywords that were given, and what some of their values ask for."""
    traits = set(given)
    if "learner" not in given:
        traits.add("no learner")
    if "method" in given:
        traits.add(f"the method {given['method']!r}")
    if "on_conflict" in given:
        traits.add("dropping conflicts")
    if "dropped" in given:
        traits.add("a lesson with dropped states")
    return traits


def _refuse_clash(given: Mapping[str, Any], chunks: ChunkUse | None) -> None:
    for name in given:
        if name not in _DEFAULTS:
            raise InputError(f"{name} does not apply to a lesson")
    traits = {*_traits(given), chunks}
    for trait, ruled_out, message in _CLASHES:
        for other in ruled_out:
            if trait in traits and other in traits:
                raise InputError(message.format(other))


def _checked(count: int, keywords: Mapping[str, Any]) -> Question:
    checks: dict[str, Callable[[Any], object]] = {
        "tolerance": _checked_tolerance,
        "costs": lambda costs: checked_costs(costs, count),
        "shown": lambda states: state_indices(states, count, "shown"),
        "forbidden": lambda states: state_indices(states, count, "forbidden"),
        "targets": lambda states: state_indices(states, count, "targets"),
        "budget": lambda budget: whole_number(budget, "budget"),
        "episodes": lambda episodes: _checked_episodes(episodes, count),
        "accuracy": _checked_accuracy,
        "per_class": _checked_per_class,
        "scoring": lambda scoring: one_of(scoring, SCORINGS, "scoring"),
        "constraints": _checked_constraints,
        "changed_model": lambda flag: _flag(flag, "changed_model"),
        "dropped": lambda states: state_indices(states, count, "dropped"),
    }
    values: dict[str, Any] = {
        name: checks[name](value) if name in checks else value
        for name, value in keywords.items()
        if value is not None
    }
    return Question(count, **values)


def _checked_constraints(users: object) -> UserConstraints | bool:
    """A callable object may be false, as an empty list is. Its `partial` never is."""
    return partial(users) if callable(users) else _flag(users, "constraints")


def _checked_tolerance(tolerance: object) -> object:
    """A lesson remembers it as it was given."""
    non_negative(tolerance, "tolerance")
    return tolerance


def _flag(value: object, name: str) -> bool:
    if not isinstance(value, bool):
        raise InputError(f"{name} must be true or false; got {value!r:.40}")
    return value


def checked_costs(costs: object, count: int) -> tuple[float, ...]:
    given = numeric_array(costs, "costs")
    values = given.astype(float)
    if values.shape != (count,):
        raise InputError(
            f"costs needs {count_of(count, 'number')}, one for each state; got shape {values.shape}"
        )
    valid = (values >= 0) & (values < MAX_FLOAT)
    if not valid.all():
        state = np.flatnonzero(~valid)[0]
        raise InputError(
            f"costs must be finite and at least 0; state {state} costs {values[state]}. "
            "To rule a state out, use forbidden"
        )
    if given.dtype.kind in "iu" and values.max(initial=0) >= EXACT_INTEGER_LIMIT:
        for state, cost in enumerate(given.tolist()):
            if cost != float(cost):
                raise LimitError(
                    f"state {state} costs {cost}, which is above 2^53 and would be rounded; "
                    "use smaller units, or pass floats"
                )
    return tuple(values.tolist())


def _checked_episodes(episodes: object, count: int) -> tuple[States, ...]:
    if isinstance(episodes, str) or not isinstance(episodes, Iterable):
        raise InputError(f"episodes must be lists of state indices, or 'policy'; got {episodes!r}")
    checked = tuple(
        visited_states(episode, count, f"episode {number}")
        for number, episode in enumerate(episodes)
    )
    if () in checked:
        raise InputError(f"episode {checked.index(())} is empty")
    return checked


def _checked_accuracy(accuracy: object) -> float:
    share = non_negative(accuracy, "accuracy")
    if share > 1:
        raise InputError(f"accuracy is a share from 0 to 1, such as 0.95; got {accuracy!r}")
    return share


def _checked_per_class(limits: object) -> PerClass:
    if isinstance(limits, np.ndarray):
        limits = limits.tolist()
    if isinstance(limits, str) or not isinstance(limits, Sequence) or len(limits) != 2:
        raise InputError(
            "per_class must be a number, or (least, most) with None for no limit; "
            f"got {limits!r:.60}"
        )
    least = 0 if limits[0] is None else whole_number(limits[0], "the least of per_class")
    if limits[1] is None:
        return least, None
    return least, whole_number(limits[1], "the most of per_class", least=least)
