"""A Pyomo model as plain arrays: compiling it, checking a point of it, and folding it.

HiGHS takes arrays far faster than expressions.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyomo.environ as pyo
from pyomo.common.errors import InfeasibleConstraintException
from pyomo.core.base.constraint import ConstraintData
from pyomo.core.base.var import VarData
from pyomo.repn.plugins.standard_form import LinearStandardFormCompiler, StandardFormFormat
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from teachopt.core.errors import InputError
from teachopt.core.matrices import Floats, Indices, Mask, Matrix
from teachopt.models.parts import Model, row_sums, weighted_sum
from teachopt.solvers.outcome import PYOMO_LOCK, SOLVER_ERROR

# A bound this near a whole number means that number, as 0.3 / 0.1 means 3.
_NEARLY_WHOLE = 1e-9


@dataclass(frozen=True)
class Compiled:
    """minimize costs·x + offset, with bounds on x and on matrix·x.

    `origins` has, for each row, the place of its constraint among the model's active ones.
    """

    costs: Floats
    offset: float
    matrix: Matrix
    row_lower: Floats
    row_upper: Floats
    lower: Floats
    upper: Floats
    integer: Mask
    origins: Indices | None = None

    def with_whole_bounds(self) -> "Compiled":
        """GLPK refuses an integer variable with a fractional bound."""
        lower = np.where(self.integer, np.ceil(self.lower - _NEARLY_WHOLE), self.lower)
        upper = np.where(self.integer, np.floor(self.upper + _NEARLY_WHOLE), self.upper)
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


def constraints_of(model: Model) -> list[ConstraintData]:
    return list(model.component_data_objects(pyo.Constraint, active=True))


def compile_model(model: Model, *, with_origins: bool = False) -> Compiled | None:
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
    origins = None
    if with_origins:
        place = {id(row): index for index, row in enumerate(constraints_of(model))}
        origins = np.array([place[id(row.constraint)] for row in form.rows], np.intp)
    return Compiled(
        costs=costs,
        offset=float(np.sum(form.c_offset)),
        matrix=matrix,
        row_lower=np.where(sense <= 0, right, -np.inf),
        row_upper=np.where(sense >= 0, right, np.inf),
        lower=np.where(np.isnan(lower), -np.inf, lower),
        upper=np.where(np.isnan(upper), np.inf, upper),
        integer=np.array([variable.is_integer() for variable in variables], dtype=bool),
        origins=origins,
    )


def compile_users_model(
    model: Model, function: str, *, with_origins: bool = False
) -> Compiled | None:
    """As `compile_model`, with whole bounds. What arrays cannot hold is refused for `function`."""
    for variable in variables_of(model):
        if not (variable.fixed or variable.is_integer() or variable.is_continuous()):
            raise InputError(f"{variable.name} must range over the reals or the integers")
    try:
        with PYOMO_LOCK:
            arrays = compile_model(model, with_origins=with_origins)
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


# The error allowed in a sum of reals, relative to the sizes of its terms.
_RELATIVE_ERROR = 1e-9
_ROUNDING_STEPS = 4


def feasible_point(arrays: Compiled, values: Floats) -> Floats | None:
    """The values with the integer variables rounded, if they then satisfy the model.

    A row of whole coefficients on integer variables must hold exactly, whatever its size.
    """
    if not np.isfinite(values).all():
        return None
    point = np.where(arrays.integer, np.rint(values), values)
    integer, rows = arrays.integer, sparse.csr_array(arrays.matrix)
    is_whole_term = (rows.data == np.rint(rows.data)) & (integer[rows.indices] | (rows.data == 0))
    row_of_term = np.repeat(np.arange(rows.shape[0]), np.diff(rows.indptr))
    whole = np.bincount(row_of_term[~is_whole_term], minlength=rows.shape[0]) == 0
    holds = (
        _nearly_between(arrays.lower, point, arrays.upper, abs(point))
        and _nearly_between(
            arrays.row_lower, rows @ point, arrays.row_upper, abs(rows) @ abs(point)
        )
        and _between(arrays.lower[integer], point[integer].tolist(), arrays.upper[integer])
        and _between(
            arrays.row_lower[whole], _exact_sums(rows, whole, point), arrays.row_upper[whole]
        )
    )
    return point if holds else None


def _nearly_between(lower: Floats, values: Floats, upper: Floats, sizes: Floats) -> bool:
    slack = SOLVER_ERROR + _RELATIVE_ERROR * sizes
    return bool(((lower - slack <= values) & (values <= upper + slack)).all())


def _between(lower: Floats, values: list[int], upper: Floats) -> bool:
    # Python compares an int with a float exactly; NumPy would round the int.
    triples = zip(_as_meant(lower).tolist(), values, _as_meant(upper).tolist(), strict=True)
    return all(least <= value <= most for least, value, most in triples)


def _as_meant(bounds: Floats) -> Floats:
    finite = np.where(np.isfinite(bounds), bounds, 0.0)
    error = _NEARLY_WHOLE + _ROUNDING_STEPS * np.spacing(abs(finite))
    return np.where(abs(finite - np.rint(finite)) <= error, np.rint(bounds), bounds)


def _exact_sums(rows: sparse.csr_array, whole: Mask, point: Floats) -> list[int]:
    """The sums of the whole rows. Floats give them while no partial sum can pass 2**53."""
    chosen = rows[np.flatnonzero(whole)]
    sums = [int(total) for total in (chosen @ point).tolist()]
    for row in np.flatnonzero(abs(chosen) @ abs(point) >= 2**53):
        span = slice(chosen.indptr[row], chosen.indptr[row + 1])
        terms = zip(chosen.data[span], point[chosen.indices[span]], strict=True)
        sums[row] = sum(int(coefficient) * int(value) for coefficient, value in terms)
    return sums


# Sums of coefficients times numbers below this stay exact in float64.
_HASH_RANGE = 2**36


def orbits(images: Sequence[Indices]) -> Indices:
    """The number of each column's orbit, under the group that these permutations generate."""
    count = len(images[0])
    arcs = np.tile(np.arange(count), len(images)), np.concatenate(images)
    graph = sparse.csr_array((np.ones(len(arcs[0])), arcs), shape=(count, count))
    return np.asarray(connected_components(graph)[1], np.intp)


def folded(arrays: Compiled, orbit: Indices, random: np.random.Generator) -> Compiled:
    """The model in which the variables of each orbit are one.

    Its point `x` stands for `x[orbit]`, which the caller must check. Rows that became equal are
    found by a hash, and kept once.
    """
    merge = sparse.csr_array((np.ones(len(orbit)), (np.arange(len(orbit)), orbit)))
    matrix = sparse.csr_array(arrays.matrix @ merge)
    matrix.eliminate_zeros()
    hashes = matrix @ random.integers(_HASH_RANGE, size=matrix.shape[1])
    keys = np.column_stack([hashes, arrays.row_lower, arrays.row_upper])
    rows = np.sort(np.unique(keys, axis=0, return_index=True)[1])
    _, firsts = np.unique(orbit, return_index=True)
    return Compiled(
        costs=merge.T @ arrays.costs,
        offset=arrays.offset,
        matrix=matrix[rows],
        row_lower=arrays.row_lower[rows],
        row_upper=arrays.row_upper[rows],
        lower=arrays.lower[firsts],
        upper=arrays.upper[firsts],
        integer=arrays.integer[firsts],
    )
