"""A stop is never an answer, and a limit never changes the steps. Time is counted in checks."""

import json
from types import SimpleNamespace

import numpy as np
import pytest

import teachopt as to
from teachopt.policies import budget, repair
from teachopt.solvers import run as run_module
from teachopt.solvers.run import Run
from tests import linear_oracle as oracle

# Long enough that no solver, which keeps real time, ever reaches its limit.
TICK = 1000.0


@pytest.fixture
def clock(monkeypatch):
    """Each check takes one tick. Ctrl-C comes at the check numbered `interrupt_at`."""
    state, check = SimpleNamespace(checks=0, interrupt_at=None), Run.check

    def ticking(run):
        state.checks += 1
        if state.checks == state.interrupt_at:
            raise KeyboardInterrupt
        check(run)

    monkeypatch.setattr(run_module, "time", SimpleNamespace(monotonic=lambda: state.checks * TICK))
    monkeypatch.setattr(Run, "check", ticking)
    monkeypatch.setattr(repair, "_MOST_LINE_SEARCHES", 10)
    return state


def noisy(states=90):
    random = np.random.default_rng(0)
    return to.LinearInstance(random.standard_normal((states, 2, 3)), [0] * states)


def saved(instance, tmp_path):
    to.write(instance, tmp_path / "a.json")
    return tmp_path / "a.json"


@pytest.mark.parametrize("presolve", [True, False])
@pytest.mark.parametrize("how", ["time_limit", "interrupt"])
@pytest.mark.parametrize("policy", [[0, 0, 0, 0], [0, 1, 0, 0]])
def test_a_stop_never_drops_every_state(clock, presolve, how, policy):
    # The last state has no choice, so it would be left even if no weight were known.
    available = [[True, True]] * 3 + [[True, False]]
    instance = to.LinearInstance([[[1], [0]]] * 4, policy, available=available)
    error = to.TimeLimitError if how == "time_limit" else KeyboardInterrupt

    def stopped(function, checks, **keywords):
        clock.checks, clock.interrupt_at = 0, checks if how == "interrupt" else None
        limit = checks * TICK if how == "time_limit" else None
        return function(instance, presolve=presolve, time_limit=limit, **keywords)

    statuses = set()
    for checks in [*range(1, 14), 500]:
        lesson = stopped(to.teach, checks, on_conflict="drop")
        statuses.add(lesson.status)
        if lesson.dropped is None:
            assert (lesson.status, lesson.stats["stopped"]) == ("unknown", how)
            with pytest.raises(error):
                stopped(to.realizable_part, checks)
        else:
            assert lesson.dropped.lower_bound <= sum(policy) <= len(lesson.dropped.states) < 3
            assert lesson.status == "unknown" or lesson.size == 1
    assert {"unknown", "optimal"} <= statuses


@pytest.mark.parametrize("presolve", [True, False])
@pytest.mark.parametrize("state", [[[0], [1], [-1]], [[1], [1], [0]]])
def test_no_state_is_realizable(cli, tmp_path, presolve, state):
    instance = to.LinearInstance([state] * 2, [0, 0])
    with pytest.raises(to.NotRealizableError, match="even on its own"):
        to.teach(instance, on_conflict="drop", presolve=presolve)
    assert cli("teach", saved(instance, tmp_path), "--on-conflict", "drop")[0] == 1


def test_a_state_that_every_proposal_misses_is_kept(monkeypatch):
    monkeypatch.setattr(repair, "promising_weights", lambda *_: iter(()))
    monkeypatch.setattr(repair, "_MOST_CONFLICTS", 2)
    hopeless = [[[0, 0], [1, slope], [-1, -slope]] for slope in range(5)]
    instance = to.LinearInstance([*hopeless, [[0, 0], [1, 0], [0, 1]]], [0] * 6)
    assert to.realizable_part(instance).kept == (5,)


def test_settling_realizability_gets_the_whole_time(clock):
    instance = oracle.random_instance(6, states=25, width=3, spread=9)
    to.realizable_part(instance)
    lesson = to.teach(instance, on_conflict="drop", time_limit=(clock.checks + 1) * TICK)
    assert (lesson.dropped.states, lesson.dropped.lower_bound) == ((), 0)


def test_a_limit_keeps_up_with_the_unlimited_conflict_search(clock, monkeypatch):
    monkeypatch.setattr(repair, "_MOST_CONFLICTS", 12)
    instance = noisy()
    unlimited = to.realizable_part(instance)
    total, bounds = clock.checks, []
    # The first conflict is found twice, and then each is disjoint from those before.
    assert unlimited.lower_bound == 11
    for checks in np.linspace(total / 2, total, 6).astype(int).tolist():
        clock.checks, clock.interrupt_at = 0, checks
        reached = to.realizable_part(instance)
        clock.interrupt_at = None
        limit = (checks + 1) * TICK
        part = to.realizable_part(instance, time_limit=limit)
        dropped = to.teach(instance, on_conflict="drop", time_limit=limit).dropped
        assert min(part.lower_bound, dropped.lower_bound) >= reached.lower_bound
        assert max(len(part.dropped), len(dropped.states)) <= len(reached.dropped)
        bounds.append(reached.lower_bound)
    assert len(set(bounds)) > 2
    assert to.realizable_part(instance, time_limit=2 * total * TICK).lower_bound > 11


def test_a_limit_keeps_up_with_the_unlimited_budget_search(clock, monkeypatch):
    instance = oracle.random_instance(1, states=8, width=4, spread=20)
    proved_at, prove = [], budget.BudgetSearch.prove

    def recording(search, *rounds):
        prove(search, *rounds)
        proved_at.append(clock.checks)

    monkeypatch.setattr(budget.BudgetSearch, "prove", recording)
    unlimited = to.teach(instance, budget=2)
    lesson = to.teach(instance, budget=2, time_limit=1.1 * clock.checks * TICK)
    assert (lesson.status, lesson.order) == ("optimal", unlimited.order)

    # With too few rounds for a proof, only a limit lets it go on.
    monkeypatch.setattr(budget, "_MOST_ROUNDS", 1)
    assert to.teach(instance, budget=2).status == "feasible"
    assert to.teach(instance, budget=2, time_limit=2 * proved_at[0] * TICK).status == "optimal"


def test_time_that_is_held_back_survives_a_late_stop(clock):
    run = Run(time_limit=10 * TICK)
    with run.stoppable(keep=3 * TICK):
        assert run.remaining == 7 * TICK
        clock.checks = 20
        run.check()
    assert (run.stopped, run.remaining, run.stats()["stopped"]) == (None, 3 * TICK, "time_limit")


def test_unproved_dropped_states_exit_3(clock, monkeypatch, cli, tmp_path):
    monkeypatch.setattr(repair, "_MOST_CONFLICTS", 5)
    command = "teach", saved(noisy(), tmp_path), "--on-conflict", "drop", "--format", "json"
    assert cli(*command)[0] == 0
    code, out, err = cli(*command, "--time-limit", 3 * clock.checks * TICK)
    assert (code, json.loads(out)[0]["status"]) == (3, "optimal")
    assert "time limit" in err
    assert "not proved fewest" in err


def test_explain_says_when_there_is_no_lesson(cli):
    code, _, err = cli("teach", "tower:4", "--explain", "--forbidden", "1")
    assert (code, "--explain could not run: no lesson is possible" in err) == (1, True)


@pytest.mark.parametrize(("how", "stop_code"), [("time_limit", 3), ("interrupt", 130)])
def test_explain_gives_reasons_or_says_why_not(clock, cli, how, stop_code):
    command = "teach", "tower:4", "--explain", "--format", "json"
    cli(*command)
    endings = set()
    for checks in range(1, clock.checks + 2):
        clock.checks, clock.interrupt_at = 0, checks if how == "interrupt" else None
        limit = ("--time-limit", checks * TICK) if how == "time_limit" else ()
        code, out, err = cli(*command, *limit)
        (lesson,) = json.loads(out)
        explained = "reasons" in lesson
        assert (code, "--explain" in err) == ((0, False) if explained else (stop_code, True))
        endings.add((lesson["status"], explained))
    assert {("unknown", False), ("optimal", False), ("optimal", True)} <= endings
