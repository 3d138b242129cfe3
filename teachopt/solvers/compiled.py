"""A Pyomo model as plain arrays, which HiGHS takes far faster than expressions."""

from dataclasses import dataclass, replace

import numpy as np
import pyomo.environ as pyo
from pyomo.common.errors import InfeasibleConstraintException
from pyomo.core.base.var import VarData
from pyomo.repn.plugins.standard_form import LinearStandardFormCompiler, StandardFormFormat
from scipy import sparse

from teachopt.core.errors import InputError
from teachopt.core.matrices import Floats, Mask, Matrix
from teachopt.models.parts import Model, row_sums, weighted_sum
from teachopt.solvers.outcome import PYOMO_LOCK

# A bound this near a whole number means that number, as 0.3 / 0.1 means 3.
NEARLY_WHOLE = 1e-9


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

    def with_whole_bounds(self) -> "Compiled":
        """GLPK refuses an integer variable with a fractional bound."""
        lower = np.where(self.integer, np.ceil(self.lower - NEARLY_WHOLE), self.lower)
        upper = np.where(self.integer, np.floor(self.upper + NEARLY_WHOLE), self.upper)
        return replace(self, lower=lower, upper=upper)

    def without_objective(self) -> "Compiled":
        return replace(self, costs=np.zeros_like(self.costs))

    def directions(self) -> "Compiled":
        """An LP over the directions, within a box, in which a feasible point can go for ever."""
        return replace(
            self,
            row_lower=np.where(np.isfinite(self.row_lower), 0.0, -np.inf),
            row_upper=np.where(np.isfinite(self.row_upper), 0.0, np.inf),
            lower=np.where(np.isfinite(self.lower), 0.0, -1.0),
            upper=np.where(np.isfinite(self.upper), 0.0, 1.0),
            integer=np.zeros_like(self.integer),
        )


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


def compile_users_model(model: Model, function: str) -> Compiled | None:
    """As `compile_model`, with whole bounds. What arrays cannot hold is refused for `function`."""
    for variable in variables_of(model):
        if not (variable.fixed or variable.is_integer() or variable.is_continuous()):
            raise InputError(f"{variable.name} must range over the reals or the integers")
    try:
        with PYOMO_LOCK:
            arrays = compile_model(model)
    except (ValueError, KeyError) as error:
        reason = " ".join(str(error).split())
        raise InputError(f"{function} takes a linear model: {reason}") from error
    return None if arrays is None else arrays.with_whole_bounds()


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
