"""CP-SAT solves pure integer models, and refuses the rest by name."""

from fractions import Fraction
from itertools import product

import numpy as np
import pyomo.environ as pyo
import pytest

import teachopt as to
from tests.linear_oracle import steiner_triples

pytestmark = pytest.mark.skipif("cp-sat" not in to.available_solvers(), reason="needs ortools")
# The least cover of the affine plane with 9 points has 5, and its LP gives only 3.
NINE_POINTS = to.families.from_set_cover(steiner_triples(2))


def one_row(row, domain=pyo.Integers, bounds=(0, 9)):
    model = pyo.ConcreteModel()
    model.x = pyo.Var(range(2), domain=domain, bounds=bounds)
    model.row = pyo.Constraint(expr=row(*model.x.values()))
    model.objective = pyo.Objective(expr=model.x[0] + model.x[1])
    return model


@pytest.mark.parametrize("seed", range(20))
def test_against_enumeration(seed):
    random = np.random.default_rng(seed)
    rows, sides = random.integers(-9, 10, (3, 4)), random.integers(-12, 12, 3)
    costs, unit = random.integers(-9, 10, 4), [1, Fraction(1, 10)][seed % 2]
    model = pyo.ConcreteModel()
    model.x = pyo.Var(range(4), domain=pyo.Integers, bounds=(-1, 2))
    model.rows = pyo.ConstraintList()
    for row, side in zip(rows.tolist(), sides.tolist(), strict=True):
        total = sum(float(a * unit) * model.x[i] for i, a in enumerate(row))
        model.rows.add((float(side * unit), total, float((side + 5) * unit)))
    gain = sum(float(c * unit) * model.x[i] for i, c in enumerate(costs.tolist()))
    model.objective = pyo.Objective(expr=gain + 7, sense=pyo.maximize)
    values = [
        float(int(costs @ x) * unit + 7)
        for x in product(range(-1, 3), repeat=4)
        if ((rows @ x >= sides) & (rows @ x <= sides + 5)).all()
    ]
    solution = to.solve_model(model, solver="cp-sat")
    assert solution.status == ("optimal" if values else "infeasible")
    assert solution.objective == pytest.approx(max(values, default=None))


def test_a_row_with_no_whole_value_is_false():
    model = one_row(lambda x, y: x + y == 1.5)
    assert to.solve_model(model, solver="cp-sat").status == "infeasible"


def test_highs_prices_a_cover_that_cp_sat_solves(capfd):
    lesson = to.teach(NINE_POINTS, solver="cp-sat")
    assert (lesson.size, lesson.status, lesson.stats["solver_calls"]) == (5, "optimal", 2)
    assert (lesson.stats["solver"], lesson.certificate.prices.sum()) == ("cp-sat", pytest.approx(3))
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(("measure", "value"), [("nctd", 2), ("nctd+", 4), ("td", 4)])
def test_measures_of_the_powerset(measure, value):
    concepts = to.ConceptClass.from_matrix(list(product([0, 1], repeat=4)))
    found = to.dimension(concepts, measure, solver="cp-sat", presolve=False)
    assert (found.value, found.status) == (value, "optimal")
    assert found.stats["solver_calls"] > 0


@pytest.mark.parametrize(
    ("model", "reason"),
    [
        (one_row(lambda x, y: x + y >= 1, domain=pyo.Reals), "continuous variables"),
        (one_row(lambda x, y: x + y >= 1, bounds=(0, None)), "upper bound on every variable"),
        (one_row(lambda x, y: x + np.pi * y >= 1), "scale to whole numbers"),
        (one_row(lambda x, y: 1e15 * x + y >= 1, bounds=(0, 1e15)), "overflow"),
    ],
)
def test_other_models_are_refused(model, reason):
    with pytest.raises(to.SolverError, match=f"cp-sat.*{reason}.*highs"):
        to.solve_model(model, solver="cp-sat")


def test_ray_lps_are_refused():
    with pytest.raises(to.SolverError, match="pure integer models"):
        to.teach(to.families.polygon_tower(6), solver="cp-sat", presolve=False)


@pytest.mark.parametrize(
    "options", [{"nonesuch": 1}, {"num_workers": "many"}, {"relative_gap_limit": 0.1}]
)
def test_bad_options_are_refused_before_any_work(options):
    with pytest.raises(to.InputError, match=next(iter(options))):
        to.teach(to.families.polygon_tower(3), solver=to.Solver("cp-sat", options=options))


def test_options_of_every_kind_are_taken():
    options = {
        "search_branching": "FIXED_SEARCH",
        "ignore_subsolvers": ["core"],
        "num_search_workers": 2,
    }
    assert to.teach(NINE_POINTS, solver=to.Solver("cp-sat", options=options)).size == 5


def test_a_search_held_to_its_hint_proves_nothing():
    solver = to.Solver("cp-sat", options={"fix_variables_to_their_hinted_value": True})
    with pytest.warns(UserWarning, match="proves nothing"):
        assert to.teach(NINE_POINTS, solver=solver).status == "feasible"
