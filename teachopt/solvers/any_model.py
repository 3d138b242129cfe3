"""Solving a model that the user built or changed."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyomo.environ as pyo
from scipy import sparse

from teachopt.core.errors import InputError, SolverError
from teachopt.core.frozen import frozen_mapping
from teachopt.core.matrices import Floats, divide_rows, row_max
from teachopt.core.status import Status
from teachopt.models.legend import plain_index
from teachopt.models.parts import Model, sole_objective
from teachopt.solvers.compiled import (
    Compiled,
    compile_users_model,
    constraints_of,
    feasible_point,
    variables_of,
)
from teachopt.solvers.exact import Exclusion, exact_minimum
from teachopt.solvers.outcome import SOLVER_ERROR, Ending, Outcome, common_unit, trusted
from teachopt.solvers.run import Run
from teachopt.solvers.session import solve_arrays
from teachopt.solvers.solution import Solution
from teachopt.solvers.solver import Solver, wrong_answer

# Solvers overlook a cost that is this much smaller than another.
_WIDEST_COSTS = 1e9
# A continuous variable's cost this far below the largest is what rounding left of a zero.
_ROUNDING = 1e-14


def solve_model(
    model: Model,
    *,
    solver: str | Solver = "highs",
    presolve: bool = True,
    time_limit: float | None = None,
    seed: int = 0,
    progress: bool = False,
) -> Solution:
    """The solver's checked point, loaded into the model. The public function adds the `answer`."""
    run = Run(solver, presolve, time_limit, seed, progress)
    sense = int(sole_objective(model, "solve_model").sense)
    wants_duals = _wants_duals(model)
    with run.loading():
        arrays, row_sizes = _linear(model, wants_duals)
    outcome: Outcome[Floats] = Outcome(Ending.UNDECIDED if arrays else Ending.INFEASIBLE)
    if arrays:
        with run.stoppable(), run.stage("model"):
            outcome = _minimized(arrays, run)
    status, value, bound = Status.UNKNOWN, None, outcome.bound
    if arrays and outcome.point is not None:
        status, value = Status.FEASIBLE, math.fsum([*arrays.costs * outcome.point, arrays.offset])
    if outcome.ending is Ending.INFEASIBLE:
        status, bound = Status.INFEASIBLE, math.inf
    elif outcome.ending in (Ending.OPTIMAL, Ending.UNBOUNDED):
        status = Status.OPTIMAL
        value = bound = -math.inf if value is None else value
    else:
        run.give_up()
    _load(model, outcome.point)
    if wants_duals:
        model.dual.clear_all_values()
        if arrays and status is Status.OPTIMAL and outcome.point is not None:
            _load_duals(model, arrays, outcome.duals, sense / row_sizes, run)
    return Solution(
        status=status,
        objective=None if value is None else sense * value + 0.0,
        bound=sense * bound + 0.0,
        chosen=frozen_mapping({} if outcome.point is None else _chosen(model)),
        stats=frozen_mapping(run.stats(nodes=run.nodes)),
    )


def _wants_duals(model: Model) -> bool:
    suffix = model.component("dual")
    if not isinstance(suffix, pyo.Suffix) or not (suffix.active and suffix.import_enabled()):
        return False
    if any(one.is_integer() and not one.fixed for one in variables_of(model)):
        raise InputError(
            "a model with integer variables has no duals; delete its Suffix dual, or fix or relax "
            "those variables, as TransformationFactory('core.relax_integer_vars') does"
        )
    return True


def _linear(model: Model, wants_duals: bool) -> tuple[Compiled | None, Floats]:
    """Arrays that solvers' absolute tolerances suit, and what each row was divided by for that.

    There are none if the model is plainly infeasible.
    """
    arrays = compile_users_model(model, "solve_model", with_origins=wants_duals)
    if arrays is None or (arrays.lower > arrays.upper).any():
        return None, np.zeros(0)
    if wants_duals:
        arrays = replace(arrays, integer=np.zeros_like(arrays.integer))
    largest = row_max(arrays.matrix)
    sizes = np.where((largest > 0) & (largest < 1), largest, 1.0)
    scaled = replace(
        arrays,
        matrix=divide_rows(arrays.matrix, sizes),
        row_lower=arrays.row_lower / sizes,
        row_upper=arrays.row_upper / sizes,
    )
    return scaled, sizes


def _minimized(arrays: Compiled, run: Run) -> Outcome[Floats]:
    """An outcome that ends OPTIMAL or UNBOUNDED only where that can be believed."""
    unshifted = replace(arrays, offset=0.0)
    sizes = abs(arrays.costs[arrays.costs != 0])
    are_too_far_apart = sizes.max(initial=0) > _WIDEST_COSTS * sizes.min(initial=math.inf)
    if arrays.costs[~arrays.integer].any() or are_too_far_apart:
        outcome = _within_tolerance(unshifted, run)
    else:
        outcome = _exactly(unshifted, run)
    if outcome.point is None and outcome.ending in (Ending.UNBOUNDED, Ending.UNDECIDED):
        largest = abs(arrays.costs).max(initial=0) or 1.0
        return Outcome(_without_optimum(replace(unshifted, costs=arrays.costs / largest), run))
    return replace(outcome, bound=float(outcome.bound + arrays.offset))


def _exactly(arrays: Compiled, run: Run) -> Outcome[Floats]:
    """For costs on integer variables alone."""

    def solve(costs: Floats, exclusions: Sequence[Exclusion]) -> Outcome[Floats]:
        rows = [sparse.csr_array(row.coefficients[None]) for row in exclusions]
        restricted = replace(
            arrays,
            costs=costs,
            matrix=sparse.vstack([arrays.matrix, *rows], format="csr"),
            row_lower=np.append(arrays.row_lower, [row.bound for row in exclusions]),
            row_upper=np.append(arrays.row_upper, np.full(len(rows), np.inf)),
        )
        return _checked(restricted, run)

    is_binary = (arrays.lower >= 0) & (arrays.upper <= 1)
    return exact_minimum(arrays.costs, solve, run, binary=bool(is_binary[arrays.costs != 0].all()))


def _within_tolerance(arrays: Compiled, run: Run) -> Outcome[Floats]:
    """A continuous objective has no exact optimum in floats, so the solver's tolerance stands.

    With costs too far apart for the solver to see them all, there is no bound.
    """
    sizes = abs(arrays.costs)
    largest = sizes.max()
    negligible = np.where(arrays.integer, 0, _ROUNDING * largest)
    least = sizes[sizes > negligible].min(initial=largest)
    unit = max(least, largest / _WIDEST_COSTS)
    outcome = _checked(replace(arrays, costs=arrays.costs / unit), run)
    bound = trusted(outcome.bound) * unit if unit == least else -math.inf
    if outcome.ending is Ending.OPTIMAL and outcome.point is not None:
        value = arrays.costs @ outcome.point
        is_close = trusted(trusted(value / unit)) * unit <= bound
        # The tolerance must not hide a whole step of the integer variables' costs.
        on_integers = arrays.costs[arrays.integer]
        step = common_unit(on_integers) if on_integers.any() else None
        if not is_close or (step is not None and value - bound >= step):
            outcome = replace(outcome, ending=Ending.UNDECIDED)
    duals = None if outcome.duals is None else outcome.duals * unit
    return replace(outcome, bound=bound, duals=duals)


def _without_optimum(arrays: Compiled, run: Run) -> Ending:
    """Solvers confuse these cases. Unbounded takes a point, and a direction that gains."""
    anywhere = _checked(arrays.without_objective(), run)
    if anywhere.point is None:
        return Ending.INFEASIBLE if anywhere.ending is Ending.INFEASIBLE else Ending.UNDECIDED
    way = _checked(arrays.directions(), run).point
    gains = way is not None and arrays.costs @ way < -SOLVER_ERROR
    return Ending.UNBOUNDED if gains else Ending.UNDECIDED


def _checked(arrays: Compiled, run: Run) -> Outcome[Floats]:
    """The solver's outcome, with a point only if it satisfies the model."""
    outcome = solve_arrays(arrays, run)
    point = None if outcome.point is None else feasible_point(arrays, outcome.point)
    if point is not None:
        return Outcome(outcome.ending, point, outcome.bound, outcome.duals)
    if outcome.ending is Ending.OPTIMAL:
        raise wrong_answer(run.solver.name, "returned a point that is infeasible")
    return Outcome(outcome.ending, None, outcome.bound)


def _load(model: Model, point: Floats | None) -> None:
    for place, variable in enumerate(variables_of(model)):
        if not variable.fixed:
            variable.set_value(None if point is None else float(point[place]), skip_validation=True)


def _load_duals(
    model: Model, arrays: Compiled, duals: Floats | None, factors: Floats, run: Run
) -> None:
    """A constraint with two bounds is two rows, and one with no free variable is none."""
    if not arrays.costs.any():
        duals = np.zeros(len(factors))
    if duals is None:
        raise SolverError(
            f"solver {run.solver.name!r} gives no duals; use another, such as 'highs', or delete "
            "the model's Suffix dual"
        )
    assert arrays.origins is not None
    rows = constraints_of(model)
    summed = np.bincount(arrays.origins, duals * factors, len(rows)) + 0.0
    model.dual.update(zip(rows, summed.tolist(), strict=True))


def _chosen(model: Model) -> dict[str, tuple[Any, ...]]:
    return {
        component.name: tuple(
            plain_index(index) for index, entry in component.items() if entry.value == 1
        )
        for component in model.component_objects(pyo.Var)
        if all(entry.is_binary() for entry in component.values())
    }
