"""What every builder is made of."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np
import pyomo.environ as pyo
from numpy.typing import ArrayLike
from pyomo.core.base.var import VarData
from pyomo.core.expr import LinearExpression, MonomialTermExpression
from scipy import sparse

from teachopt.core.errors import InputError
from teachopt.core.matrices import Floats, Matrix

Model: TypeAlias = pyo.ConcreteModel
Members: TypeAlias = Sequence[Any] | None
"""What a Set holds. None stands for the numbers from 0."""


def new_model(formulation: str, summary: str) -> Model:
    model = pyo.ConcreteModel(name=formulation, doc=summary)
    model.legend = {}
    return model


def index_set(count: int, members: Members = None) -> pyo.Set:
    """A Set of these members, or of the numbers below `count`."""
    return pyo.Set(initialize=range(count) if members is None else members)


def pair_set(pairs: Sequence[tuple[Any, Any]]) -> pyo.Set:
    return pyo.Set(initialize=pairs, dimen=2)


def for_each(*sets: pyo.Set, rows: Iterable[Any]) -> pyo.Constraint:
    """A constraint for each member of the sets' product. The rows come in that order."""
    return pyo.Constraint(*sets, rule=_InTurn(rows))


class _InTurn:
    """A rule that hands out its rows. Unlike a lambda, it can be pickled."""

    def __init__(self, rows: Iterable[Any]) -> None:
        self._waiting = list(rows)[::-1]

    def __call__(self, model: Model, *index: object) -> Any:
        return self._waiting.pop()


def cost_param(index: pyo.Set, costs: Floats) -> pyo.Param:
    """A cost for each member, which the user may change."""
    values = dict(zip(index, costs.tolist(), strict=True))
    return pyo.Param(index, initialize=values, mutable=True)


def total_cost(cost: pyo.Param, variable: pyo.Var) -> LinearExpression:
    pairs = zip(cost.values(), variable.values(), strict=True)
    return LinearExpression([MonomialTermExpression(pair) for pair in pairs])


def row_sums(matrix: Matrix, variables: Sequence[VarData]) -> Iterator[LinearExpression]:
    """`matrix @ variables`, an expression a row."""
    rows = sparse.csr_array(matrix, dtype=float)
    starts, columns, values = rows.indptr.tolist(), rows.indices.tolist(), rows.data.tolist()
    terms = [
        variables[column] if value == 1 else MonomialTermExpression((value, variables[column]))
        for column, value in zip(columns, values, strict=True)
    ]
    for row in range(rows.shape[0]):
        yield LinearExpression(terms[starts[row] : starts[row + 1]])


def weighted_sum(weights: ArrayLike, variables: Sequence[VarData]) -> LinearExpression:
    return next(row_sums(sparse.csr_array([weights], dtype=float), variables))


def at_least(
    index: pyo.Set, matrix: Matrix, variables: Sequence[VarData], bound: float | Floats
) -> pyo.Constraint:
    """The constraints `matrix @ variables >= bound`, a row for each member of the index."""
    bounds = np.full(matrix.shape[0], bound).tolist()
    rows = zip(bounds, row_sums(matrix, variables), strict=True)
    return for_each(index, rows=((least, row, None) for least, row in rows))


def total(variables: Iterable[VarData]) -> LinearExpression:
    return LinearExpression(list(variables))


def without_empty_parts(model: Model) -> Model:
    """Leave out what this instance has no use for. Programs read `show`, so that stays."""
    show = model.component("show")
    kept = set() if show is None else {id(show), *map(id, show.index_set().subsets())}
    for part in list(model.component_objects((pyo.Constraint, pyo.Var, pyo.Param, pyo.Set))):
        if len(part) == 0 and id(part) not in kept:
            model.del_component(part)
    return model


def sole_objective(model: Model, function: str) -> pyo.Objective:
    if not isinstance(model, pyo.ConcreteModel):
        raise InputError(f"{function} takes a Pyomo model, got {type(model).__name__}")
    objectives = list(model.component_data_objects(pyo.Objective, active=True))
    if len(objectives) != 1:
        raise InputError(f"a model needs one active objective; this one has {len(objectives)}")
    return objectives[0]
