"""The model of a lesson that gains its rows as a search finds them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager

import numpy as np
import pyomo.environ as pyo
from pyomo.core.base.component import ComponentBase
from pyomo.core.base.var import VarData
from pyomo.core.expr import NumericValue
from pyomo.core.expr.relational_expr import RelationalExpression
from scipy import sparse

from teachopt.core.errors import InputError
from teachopt.core.matrices import Floats, Indices, Matrix
from teachopt.lessons.question import Question, UserConstraints
from teachopt.models.legend import Axis
from teachopt.models.parts import (
    at_least,
    cost_param,
    for_each,
    index_set,
    new_model,
    row_sums,
    total,
    total_cost,
    weighted_sum,
)


class LessonModel:
    """The cheapest items that keep some rows; or within a budget, the fewest targets missed.

    minimize    Σ cost[i]·show[i], or with a budget Σ size[t]·missed[t]
    subject to  Σ show[i] ≤ budget, or with an accuracy Σ missed[t] ≤ most_missed
                least ≤ Σ_{s in the class} show[s] ≤ most, for each class under `per_class`
                the rows of `add_rows`

    If the question has the user's constraints, the model is open to them. `show` then has every
    state, so that the user's sums need no exceptions, and it is 1 exactly for the states that the
    lesson adds. With episodes, the items are `episode[e]`. All else stands in the block
    `teachopt`, where no name of the user's can replace it.

    Parameters
    ----------
    items
        The sorted indices of the states, or of the episodes, on offer.
    missable
        The indices of `missed`. There are none where no target may be missed.
    sizes
        How many targets each of those stands for, if they are groups of targets.
    weights
        What each counts for, if they are single targets.
    """

    def __init__(
        self,
        formulation: str,
        summary: str,
        question: Question,
        items: Indices,
        missable: Sequence[int] = (),
        *,
        sizes: Floats | None = None,
        weights: Floats | None = None,
        most_missed: float = 0,
    ) -> None:
        self.model = model = new_model(formulation, summary)
        self._items = items
        self._states = Axis(question.labels or range(question.count), question.labels is not None)
        self._own = own = model
        if question.constraints:
            model.teachopt = self._own = own = pyo.Block()
        own.cuts = pyo.Set(dimen=1)
        own.rows = pyo.Constraint(own.cuts)
        offered = range(question.count) if question.constraints else items.tolist()
        own.states = pyo.Set(initialize=self._states.indices(offered), dimen=1)
        model.show = pyo.Var(own.states, domain=pyo.Binary)
        self._show_of = dict(zip(offered, model.show.values(), strict=True))
        self._shows = self._opened(question) if question.constraints else [*model.show.values()]
        # A group's rows make it 0 or 1 unaided, but `solve_model` is exact only on integers.
        is_whole = sizes is None or question.constraints
        self._domain = pyo.Binary if is_whole else pyo.UnitInterval
        if sizes is None:
            own.targets = missed = pyo.Set(initialize=self._states.indices(missable), dimen=1)
        else:
            own.groups = missed = index_set(len(sizes))
        own.missed = pyo.Var(missed, domain=self._domain)
        own.wrong_weights = pyo.Set(dimen=1)
        own.survives = pyo.Var(own.wrong_weights, domain=self._domain)
        self._misses = list(own.missed.values())
        worth = weights if sizes is None else sizes
        errors = weighted_sum(np.ones(len(missable)) if worth is None else worth, self._misses)
        if question.budget is None:
            own.objective = pyo.Objective(expr=self._cost(question))
            if self._misses:
                own.accuracy = pyo.Constraint(expr=(None, errors, most_missed))
        else:
            own.objective = pyo.Objective(expr=errors)
            if self._shows:
                own.budget = pyo.Constraint(expr=(None, total(self._shows), question.budget))
        if callable(question.constraints):
            self._add_users(question.constraints)

    def add_rows(self, coefficients: Mapping[str, Matrix], least: float | Floats) -> None:
        """Require that the sum of `coefficients[name] @ variable` is at least `least`.

        "show" has a column for each item, and "missed" one for each of `missable`. Each column of
        "survives" is a new variable, which is 1 if no item shown rules out some wrong weight.
        """
        variables = {"show": self._shows, "missed": self._misses}
        if "survives" in coefficients:
            variables["survives"] = self._new_survivors(coefficients["survives"].shape[1])
        matrix = sparse.hstack(list(coefficients.values()))
        sums = row_sums(matrix, [one for name in coefficients for one in variables[name]])
        for bound, row in zip(np.full(matrix.shape[0], least).tolist(), sums, strict=True):
            self._require((bound, row, None))

    @contextmanager
    def covering_for_now(self, incidence: Matrix) -> Iterator[None]:
        """Within the block, require an item of each of these rows."""
        self._own.for_now = block = pyo.Block()
        block.cuts = index_set(incidence.shape[0])
        block.rows = at_least(block.cuts, incidence, self._shows, 1)
        try:
            yield
        finally:
            self._own.del_component("for_now")

    def limit_classes(self, members: Mapping[object, Indices], least: int, most: int) -> None:
        """Require from `least` to `most` states of each class, which has these `members`."""
        totals = (total(self._show_of[s] for s in states.tolist()) for states in members.values())
        self._own.classes = pyo.Set(initialize=list(members))
        self._own.per_class = for_each(self._own.classes, rows=((least, t, most) for t in totals))

    def chosen(self) -> Indices:
        """The places, among `items`, of those that the solved model shows."""
        return np.flatnonzero([variable.value > 0.5 for variable in self._shows])

    def _require(self, row: object) -> None:
        number = len(self._own.cuts)
        self._own.cuts.add(number)
        self._own.rows[number] = row

    def _cost(self, question: Question) -> object:
        costs = question.item_costs(self._items)
        if question.constraints:
            return weighted_sum(costs, self._shows)
        self.model.cost = cost_param(self.model.states, costs)
        return total_cost(self.model.cost, self.model.show)

    def _new_survivors(self, count: int) -> list[VarData]:
        known = len(self._own.wrong_weights)
        self._own.wrong_weights.update(range(known, known + count))
        return [self._own.survives[weight] for weight in range(known, known + count)]

    def _opened(self, question: Question) -> list[VarData]:
        """Tie every state's `show` to the items, and return the items' variables."""
        items = self._items.tolist()
        if question.episodes is None:
            variables, offered = [self._show_of[state] for state in items], set(items)
        else:
            self._own.episodes = pyo.Set(initialize=items)
            self.model.episode = pyo.Var(self._own.episodes, domain=pyo.Binary)
            variables, offered = list(self.model.episode.values()), self._link_episodes(question)
        if barred := [show for state, show in self._show_of.items() if state not in offered]:
            self._require(total(barred) <= 0)
        return variables

    def _link_episodes(self, question: Question) -> set[int]:
        """A state is shown exactly if one of its episodes is. Returns the states that have any."""
        holders: dict[int, list[VarData]] = {}
        for number, episode in self.model.episode.items():
            for state in question.states_added_by([number]):
                holders.setdefault(state, []).append(episode)
                self._require(self._show_of[state] >= episode)
        for state, its_episodes in holders.items():
            self._require(self._show_of[state] <= total(its_episodes))
        return set(holders)

    def _add_users(self, constraints: UserConstraints) -> None:
        """Run the user's function. What it returns in place of adding it is added too."""
        objective = self._own.objective.expr
        self._add_returned(constraints(self.model))
        active = list(self.model.component_data_objects(pyo.Objective, active=True))
        if len(active) != 1 or active[0].expr is not objective:
            raise InputError(
                "constraints may not change the objective; "
                "use costs, or build_model and solve_model"
            )

    def _add_returned(self, item: object) -> None:
        """A relation between plain numbers, as over an empty sum, arrives as True or False."""
        if item is None or item is True or item is np.True_ or item is pyo.Constraint.Skip:
            return
        if isinstance(item, RelationalExpression) or _is_range(item):
            try:
                self._require(item)
            except (ValueError, TypeError) as error:
                raise _refusal(item) from error
        elif isinstance(item, ComponentBase):
            if item.ctype not in (pyo.Constraint, pyo.Block):
                raise _refusal(item)
            if item.model() is not self.model:
                if item.parent_block() is not None:
                    raise InputError(f"constraints returned {item.name} from another model")
                self.model.add_component(f"returned_{id(item)}", item)
        elif isinstance(item, Iterable) and not isinstance(item, str):
            for part in item.values() if isinstance(item, Mapping) else item:
                self._add_returned(part)
        else:
            raise _refusal(item)


def _is_range(item: object) -> bool:
    """Whether this is Pyomo's (lower, body, upper), and not three constraints."""
    return isinstance(item, tuple) and len(item) == 3 and isinstance(item[1], NumericValue)


def _refusal(item: object) -> InputError:
    return InputError(
        f"constraints returned {item!s:.60} ({type(item).__name__}), where a Pyomo constraint was "
        "meant; return a relation such as model.show[0] >= 1, a list of them, or None"
    )
