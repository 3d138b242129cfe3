"""What every builder is made of."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeAlias

import pyomo.environ as pyo
from numpy.typing import ArrayLike
from pyomo.core.base.var import VarData
from pyomo.core.expr import LinearExpression, MonomialTermExpression
from scipy import sparse

from teachopt.core.errors import InputError
from teachopt.core.matrices import Matrix
from teachopt.core.pacing import Check, never_stop, paced

Model: TypeAlias = pyo.ConcreteModel
_CHECK = "teachopt_check"


def new_model(formulation: str, summary: str) -> Model:
    model = pyo.ConcreteModel(name=formulation, doc=summary)
    model.legend = {}
    return model


def with_legend(model: Model, **meanings: Callable[[Any], str]) -> Model:
    """Say what each index of a component stands for, so that labels stay out of its names."""
    model.legend.update(meanings)
    return model


def sole_objective(model: Model, function: str) -> pyo.Objective:
    if not isinstance(model, pyo.ConcreteModel):
        raise InputError(f"{function} takes a Pyomo model, got {type(model).__name__}")
    objectives = list(model.component_data_objects(pyo.Objective, active=True))
    if len(objectives) != 1:
        raise InputError(f"a model needs one active objective; this one has {len(objectives)}")
    return objectives[0]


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


def at_least(matrix: Matrix, variables: Sequence[VarData], bound: float) -> pyo.Constraint:
    """The constraints `matrix @ variables >= bound`, indexed by row."""
    rows = [(bound, total, None) for total in row_sums(matrix, variables)]
    return pyo.Constraint(range(len(rows)), rule=lambda _, row: rows[row])


def total(variables: Iterable[VarData]) -> LinearExpression:
    return LinearExpression(list(variables))


def add_rows(model: Model, name: str, rows: Iterable[Any]) -> None:
    """Add these constraints under one name, indexed from 0."""
    listed = list(paced(rows, getattr(model, _CHECK, never_stop)))
    model.add_component(name, pyo.Constraint(range(len(listed)), rule=lambda _, row: listed[row]))


@contextmanager
def checking(model: Model, check: Check) -> Iterator[None]:
    """Within the block, `add_rows` calls `check` as it goes."""
    setattr(model, _CHECK, check)
    yield
    delattr(model, _CHECK)
