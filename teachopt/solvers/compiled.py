"""A Pyomo model as plain arrays, which HiGHS takes far faster than expressions."""

from dataclasses import dataclass

import numpy as np
import pyomo.environ as pyo
from pyomo.common.errors import InfeasibleConstraintException
from pyomo.core.base.var import VarData
from pyomo.repn.plugins.standard_form import LinearStandardFormCompiler, StandardFormFormat
from scipy import sparse

from teachopt.core.matrices import Floats, Mask, Matrix
from teachopt.models.parts import Model, row_sums, weighted_sum


@dataclass(frozen=True)
class Compiled:
    """minimize costs·x + offset, with bounds on x and on matrix·x."""

    costs: Floats
    offset: float
    matrix: Matrix
    row_lower: Floats
    row_upper: Floats
    lower: Floats
    upper: Floats
    integer: Mask


def variables_of(model: Model) -> list[VarData]:
    return list(model.component_data_objects(pyo.Var))


def compile_model(model: Model) -> Compiled | None:
    """Arrays with a column for every variable, or None if a constant row is false."""
    try:
        form = LinearStandardFormCompiler().write(
            model, format=StandardFormFormat.MIXED_STANDARD_FORM
        )
    except InfeasibleConstraintException:
        return None
    variables = variables_of(model)
    # The compiler leaves out variables that appear nowhere yet; later rows may use them.
    position = {id(variable): index for index, variable in enumerate(variables)}
    columns = np.array([position[id(variable)] for variable in form.columns], dtype=np.int32)
    costs = np.zeros(len(variables))
    if form.c.shape[0]:
        costs[columns] = form.c.toarray()[0]
    rows = sparse.csr_array(form.A)
    matrix = sparse.csr_array(
        (rows.data, columns[rows.indices], rows.indptr), shape=(len(form.rows), len(variables))
    )
    sense = np.array([row.bound_type for row in form.rows])
    right = np.asarray(form.rhs, dtype=float)
    bounds = [(v.value, v.value) if v.fixed else v.bounds for v in variables]
    lower, upper = np.array(bounds, dtype=float).reshape(-1, 2).T
    return Compiled(
        costs=costs,
        offset=float(np.sum(form.c_offset)),
        matrix=matrix,
        row_lower=np.where(sense <= 0, right, -np.inf),
        row_upper=np.where(sense >= 0, right, np.inf),
        lower=np.where(np.isnan(lower), -np.inf, lower),
        upper=np.where(np.isnan(upper), np.inf, upper),
        integer=np.array([variable.is_integer() for variable in variables], dtype=bool),
    )


def as_model(arrays: Compiled) -> Model:
    """Back to Pyomo, without the offset."""
    model = pyo.ConcreteModel()
    model.x = pyo.Var(
        range(len(arrays.costs)),
        domain=lambda _, i: pyo.Integers if arrays.integer[i] else pyo.Reals,
        bounds=lambda _, i: (float(arrays.lower[i]), float(arrays.upper[i])),
    )
    variables = list(model.x.values())
    sums = row_sums(arrays.matrix, variables)
    rows = list(zip(arrays.row_lower.tolist(), sums, arrays.row_upper.tolist(), strict=True))
    model.rows = pyo.Constraint(range(len(rows)), rule=lambda _, row: rows[row])
    model.objective = pyo.Objective(expr=weighted_sum(arrays.costs, variables))
    return model
