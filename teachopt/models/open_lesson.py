"""A lesson's model that is open to the user's own constraints, and gains its rows later."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np
import pyomo.environ as pyo
from pyomo.core.base.component import ComponentBase
from pyomo.core.expr import LinearExpression, NumericValue
from pyomo.core.expr.relational_expr import RelationalExpression

from teachopt.core.errors import InputError
from teachopt.core.matrices import Floats, Indices
from teachopt.models.parts import Model, new_model, weighted_sum

_RESERVED = "teachopt"


class OpenLesson:
    """minimize Σ cost[i]·item[i], where an item is `show[s]`, or with episodes `episode[e]`.

    `show` has every state, so that the user's sums need no exceptions. It is 1 exactly for the
    states that the lesson adds. All else stands in a block of its own, out of the user's way.
    """

    def __init__(
        self,
        state_count: int,
        ids: Sequence[int],
        costs: Floats,
        episodes: Sequence[Sequence[int]] | None,
    ) -> None:
        """`ids` are the allowed items, and `episodes[i]` the states that item i would add."""
        self.model = model = new_model("open-lesson", "The optimum is the cost of the lesson.")
        model.show = pyo.Var(range(state_count), domain=pyo.Binary)
        model.add_component(_RESERVED, pyo.Block())
        self._own = own = model.component(_RESERVED)
        own.rows = pyo.ConstraintList()
        if episodes is None:
            self._items = [model.show[state] for state in ids]
            offered = set(ids)
        else:
            model.episode = pyo.Var(ids, domain=pyo.Binary)
            self._items = list(model.episode.values())
            offered = self._link(episodes)
        if barred := [model.show[state] for state in range(state_count) if state not in offered]:
            own.rows.add(LinearExpression(barred) <= 0)
        own.objective = pyo.Objective(expr=weighted_sum(costs, self._items))

    def _link(self, episodes: Sequence[Sequence[int]]) -> set[int]:
        """A state is shown exactly if one of its episodes is. Returns the states that have any."""
        holders: dict[int, list[pyo.Var]] = {}
        for episode, states in zip(self._items, episodes, strict=True):
            for state in states:
                holders.setdefault(state, []).append(episode)
                self._own.rows.add(self.model.show[state] >= episode)
        for state, its_episodes in holders.items():
            self._own.rows.add(self.model.show[state] <= LinearExpression(its_episodes))
        return set(holders)

    def spend_budget(self, budget: int, targets: Sequence[int]) -> None:
        """Minimize the targets that are missed in place of the cost, within a number of items."""
        own = self._own
        own.missed = pyo.Var(targets, domain=pyo.Binary)
        own.rows.add((None, LinearExpression(list(self._items)), budget))
        own.objective.set_value(LinearExpression(list(own.missed.values())))

    def add_users(self, constraints: Callable[[Model], object]) -> None:
        """Run the user's function. What it returns in place of adding it is added too."""
        objective = self._own.objective.expr
        self._add(constraints(self.model))
        active = list(self.model.component_data_objects(pyo.Objective, active=True))
        if len(active) != 1 or active[0].expr is not objective:
            raise InputError(
                "constraints may not change the objective; "
                "use costs, or build_model and solve_model"
            )

    def _add(self, item: object) -> None:
        """A relation between plain numbers, as over an empty sum, arrives as True or False."""
        if item is None or item is True or item is np.True_ or item is pyo.Constraint.Skip:
            return
        if isinstance(item, RelationalExpression) or _is_range(item):
            try:
                self._own.rows.add(item)
            except (ValueError, TypeError) as error:
                raise _refusal(item) from error
        elif isinstance(item, ComponentBase):
            if item.ctype not in (pyo.Constraint, pyo.Block):
                raise _refusal(item)
            if item.model() is not self.model:
                if item.parent_block() is not None:
                    raise InputError(f"constraints returned {item.name}, of another model")
                self.model.add_component(f"returned_{id(item)}", item)
        elif isinstance(item, Iterable) and not isinstance(item, str):
            for part in item.values() if isinstance(item, Mapping) else item:
                self._add(part)
        else:
            raise _refusal(item)

    def require_one(self, items: Indices) -> None:
        self._own.rows.add(self._some(items))

    def require_one_or_miss(self, items: Indices, targets: Indices) -> None:
        """Each of these targets is missed unless one of the items is shown."""
        shown = [self._items[item] for item in items.tolist()]
        for target in targets.tolist():
            self._own.rows.add(LinearExpression([self._own.missed[target], *shown]) >= 1)

    def require_for_now(self, rows: Iterable[Indices]) -> None:
        """One item of each row, until this is called again."""
        self._own.del_component("for_now")
        self._own.for_now = pyo.ConstraintList()
        for items in rows:
            self._own.for_now.add(self._some(items))

    def chosen(self) -> Indices:
        """The items of the solved model."""
        return np.flatnonzero([item.value == 1 for item in self._items])

    def _some(self, items: Indices) -> tuple[int, LinearExpression, None]:
        return 1, LinearExpression([self._items[item] for item in items.tolist()]), None


def _is_range(item: object) -> bool:
    """Whether this is Pyomo's (lower, body, upper), and not three constraints."""
    return isinstance(item, tuple) and len(item) == 3 and isinstance(item[1], NumericValue)


def _refusal(item: object) -> InputError:
    return InputError(
        f"constraints returned {item!s:.60} ({type(item).__name__}), where a Pyomo constraint was "
        "meant; return a relation such as model.show[0] >= 1, a list of them, or None"
    )
