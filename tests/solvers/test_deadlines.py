"""What a solver says when its clock ends. The clock here is simulated."""

import time

import pytest

import teachopt as to
from teachopt.solvers.highs import HighsBackend
from teachopt.solvers.outcome import Ending, Outcome
from teachopt.solvers.packages import ContribBackend
from teachopt.solvers.pyomo import PyomoBackend
from tests.linear_oracle import steiner_triples

NINE_POINTS = to.families.from_set_cover(steiner_triples(2))
OWN_LIMITS = {"highs": "time_limit", "glpk": "tmlim", "cbc": "sec", "scip": "limits/time"}


def end_after(monkeypatch, seconds, ending):
    clock, skipped = time.monotonic, []

    def solve(*_):
        skipped.append(seconds)
        if ending is None:
            raise to.SolverError("did not exit normally")
        return Outcome(ending)

    monkeypatch.setattr(time, "monotonic", lambda: clock() + sum(skipped))
    for backend in (ContribBackend, HighsBackend, PyomoBackend):
        monkeypatch.setattr(backend, "solve", solve)


@pytest.mark.parametrize("ending", [Ending.INFEASIBLE, Ending.UNBOUNDED, Ending.UNDECIDED, None])
@pytest.mark.parametrize("own", [False, True])
def test_a_verdict_or_crash_at_the_deadline_is_a_time_limit(monkeypatch, solver, ending, own):
    end_after(monkeypatch, 500 if solver == "cbc" else 950, ending)
    limited = to.Solver(solver, options={OWN_LIMITS[solver]: 1000})
    keywords = {"solver": limited} if own else {"solver": solver, "time_limit": 1000}
    solution = to.solve_model(to.build_model(NINE_POINTS, "set-cover"), **keywords)
    assert (solution.status, solution.stats["stopped"]) == ("unknown", "time_limit")
    lesson = to.teach(NINE_POINTS, **keywords)
    assert (lesson.status, lesson.stats["stopped"]) == ("feasible", "time_limit")


def test_well_before_the_deadline_both_stand(monkeypatch, solver):
    model = to.build_model(NINE_POINTS, "set-cover")
    end_after(monkeypatch, 100, Ending.INFEASIBLE)
    # The verdict is no time limit, so it reaches the check of the answer, which refutes it.
    with pytest.raises(to.SolverError, match="says infeasible, yet an answer exists"):
        to.solve_model(model, solver=solver, time_limit=1000)
    end_after(monkeypatch, 100, None)
    with pytest.raises(to.SolverError, match="exit normally"):
        to.solve_model(model, solver=solver, time_limit=1000)
