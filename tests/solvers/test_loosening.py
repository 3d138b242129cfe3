"""Options under which a solver's word is no proof."""

import warnings
from concurrent.futures import ThreadPoolExecutor

import highspy
import pyomo.environ as pyo
import pytest

import teachopt as to
from teachopt.solvers.options import loosening_options
from tests.linear_oracle import steiner_triples

# The least cover of the affine plane of order 3 has 5 points; its relaxation has value 3.
NINE_POINTS = to.families.from_set_cover(steiner_triples(2))


def installed(name, **options):
    if name not in (*to.available_solvers(), "appsi_highs"):
        pytest.skip(f"{name} is not installed")
    return to.Solver(name, options=options)


@pytest.mark.parametrize(
    ("name", "option", "value"),
    [
        ("highs", "objective_bound", 4.0),
        ("highs", "solve_relaxation", True),
        ("highs", "mip_feasibility_tolerance", 0.4),
        ("appsi_highs", "objective_target", 9.0),
        ("glpk", "max", ""),
        ("glpk", "nomip", ""),
        ("cbc", "inc", 5),
        ("cbc", "cutoff", 4),
        ("cbc", "maximize", ""),
        ("scip", "numerics/feastol", 1e-3),
        ("scip", "limits/primal", 9.0),
    ],
)
def test_a_loosened_search_proves_nothing(name, option, value):
    solver = installed(name, **{option: value})
    with pytest.warns(UserWarning, match=option) as caught:
        solution = to.solve_model(to.build_model(NINE_POINTS, "set-cover"), solver=solver)
    assert [warning.filename for warning in caught] == [__file__]
    assert solution.status in ("feasible", "unknown")
    assert solution.bound <= 3
    with pytest.warns(UserWarning, match=option):
        lesson = to.teach(NINE_POINTS, solver=solver)
    assert (lesson.status, lesson.stats["stopped"]) == ("feasible", "solver")
    assert to.verify(NINE_POINTS, lesson).valid


def test_the_point_is_still_used():
    solver = installed("highs", dual_feasibility_tolerance=1e-6)
    with pytest.warns(UserWarning, match="proves nothing"):
        solution = to.solve_model(to.build_model(NINE_POINTS, "set-cover"), solver=solver)
    assert (solution.status, solution.objective) == ("feasible", 5)


def test_workers_do_not_warn_again():
    solver = installed("highs", objective_bound=99.0)
    with ThreadPoolExecutor(2) as pool, pytest.warns(UserWarning, match="proves") as caught:
        to.dimension(to.families.intervals(4), "td", solver=solver, presolve=False, executor=pool)
    assert len(caught) == 1


def test_a_tighter_tolerance_keeps_the_proof():
    with warnings.catch_warnings(action="error", category=UserWarning):
        lesson = to.teach(NINE_POINTS, solver=installed("highs", mip_feasibility_tolerance=1e-8))
    assert (lesson.size, lesson.status) == (5, "optimal")


@pytest.mark.parametrize(
    ("name", "option", "value", "loosens"),
    [
        ("cbc", "INCREM", "2", True),
        ("cbc", "-increment=2", "", True),
        ("cbc", "integerT", 1e-9, False),
        ("cbc", "cuts", "off", False),
        ("cbc", "-sec=5", "", False),
        ("highs", "mip_rel_gap", 0, False),
        ("highs", "mip_pool_age_limit", 9, True),
        ("ipopt", "tol", 1e-9, True),
        ("cbc", "maxNodes", 10, False),
        ("appsi_cbc", "cuto", 3, True),
        ("scip_direct", "lp/checkdualfeas", False, True),
        ("gurobi_direct", "int_feas_tol", 0.1, True),
        ("gurobi", "IntFeasTol", 1e-9, False),
        ("cplex_direct", "mip_tolerances_objdifference", 2, True),
        ("cplex", "mip tol upper", 7, True),
        ("xpress_direct", "MIPADDCUTOFF", -1, True),
    ],
)
def test_spellings(name, option, value, loosens):
    assert loosening_options(to.Solver(name, options={option: value})) == [option] * loosens


def test_the_threads_option_after_an_earlier_lp():
    model = pyo.ConcreteModel()
    model.x = pyo.Var(bounds=(0, None))
    model.row = pyo.Constraint(expr=2 * model.x >= 1)
    model.objective = pyo.Objective(expr=model.x)
    for solver in ("highs", installed("highs", threads=3), installed("highs", threads=5), "highs"):
        solution = to.solve_model(model, solver=solver)
        assert (solution.status, solution.objective) == ("optimal", 0.5)


def test_a_run_that_highs_refuses_is_an_error(monkeypatch):
    monkeypatch.setattr(highspy.Highs, "run", lambda _: highspy.HighsStatus.kError)
    with pytest.raises(to.SolverError, match="could not start"):
        to.teach(NINE_POINTS)
