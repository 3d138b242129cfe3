"""What a teacher may show, at what cost, and where the learner must be right."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from teachopt.core.arguments import state_indices, visited_states, whole_number
from teachopt.core.arrays import numeric_array
from teachopt.core.errors import InputError, LimitError
from teachopt.core.limits import EXACT_INTEGER_LIMIT, MAX_FLOAT
from teachopt.core.wording import count_of

States = tuple[int, ...]


@dataclass(frozen=True)
class Constraints:
    """The keywords of `teach` that bear on which lessons are valid, checked and in plain form."""

    costs: tuple[float, ...] | None = None
    shown: States = ()
    forbidden: States = ()
    targets: States | None = None
    budget: int | None = None
    episodes: tuple[States, ...] | None = None
    """Each in the order walked."""
    constraints: bool = False
    """Whether the user added Pyomo constraints. They cannot be saved, so only that is recorded."""
    changed_model: bool = False
    """Whether the lesson was read from a model that the user had changed."""

    def __eq__(self, other: object) -> bool:
        """The order within an episode changes no answer, and older files have it sorted."""
        return isinstance(other, Constraints) and self._unordered() == other._unordered()

    def __hash__(self) -> int:
        return hash(self._unordered())

    def _unordered(self) -> tuple[object, ...]:
        episodes = None if self.episodes is None else tuple(map(frozenset, self.episodes))
        return tuple({**vars(self), "episodes": episodes}.values())

    def question(self) -> dict[str, Any]:
        """Those that were given."""
        values = vars(self)
        return {
            field.name: values[field.name]
            for field in fields(self)
            if values[field.name] != field.default
        }


def checked_constraints(
    count: int,
    costs: object = None,
    shown: object = None,
    forbidden: object = None,
    targets: object = None,
    budget: object = None,
    episodes: object = None,
    constraints: object = False,
    changed_model: object = False,
) -> Constraints:
    if budget is not None and (costs is not None or episodes is not None):
        raise InputError(
            "budget counts single demonstrations; it does not combine with costs or episodes"
        )
    return Constraints(
        costs=None if costs is None else checked_costs(costs, count),
        shown=() if shown is None else state_indices(shown, count, "shown"),
        forbidden=() if forbidden is None else state_indices(forbidden, count, "forbidden"),
        targets=None if targets is None else state_indices(targets, count, "targets"),
        budget=None if budget is None else whole_number(budget, "budget"),
        episodes=None if episodes is None else _checked_episodes(episodes, count),
        constraints=_flag(constraints, "constraints"),
        changed_model=_flag(changed_model, "changed_model"),
    )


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
        _require_unrounded(given.tolist())
    return tuple(values.tolist())


def _require_unrounded(costs: list[int]) -> None:
    for state, cost in enumerate(costs):
        if cost != float(cost):
            raise LimitError(
                f"state {state} costs {cost}, which is above 2^53 and would be rounded; "
                "use smaller units, or pass floats"
            )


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
