"""What a long call shows while it works, and a solver that will not stop. No test reads a time."""

import re
import threading
from itertools import count
from types import SimpleNamespace

import highspy
import pytest

import teachopt as to
from teachopt.solvers import run as run_module


@pytest.fixture
def hurried_clock(monkeypatch):
    """A second passes whenever anyone looks."""
    monkeypatch.setattr(run_module, "time", SimpleNamespace(monotonic=count().__next__))


def shown_bounds(text, name):
    pairs = re.findall(rf"\| {name} ([\d.]+) to ([\d.]+) ", text)
    return [(float(lower), float(upper)) for lower, upper in pairs]


@pytest.mark.parametrize(
    ("call", "name", "value"),
    [
        (lambda **k: to.teach(to.families.polygon_tower(6), presolve=False, **k), "rays", 12),
        (lambda **k: to.teach(to.library.load("stn15"), **k), "cover", 9),
        (lambda **k: to.dimension(to.families.warmuth(), "nctd", presolve=False, **k), "value", 2),
        (lambda **k: to.dimension(to.families.warmuth(), "vcd", **k), "value", 2),
    ],
    ids=["rays", "cover", "nctd", "vcd"],
)
def test_the_bounds_shown_are_true(hurried_clock, capsys, call, name, value):
    call()
    assert capsys.readouterr() == ("", "")
    call(progress=True)
    out, err = capsys.readouterr()
    bounds = shown_bounds(err, name)
    assert bounds
    assert all(lower <= value <= upper for lower, upper in bounds)
    # A notebook follows carriage returns, but no codes that move the cursor.
    assert (out, "\x1b" in err, "\n" in err, err[-1]) == ("", False, False, "\r")


def test_targets_and_budgets_show_their_bounds(hurried_clock, capsys):
    tower = to.families.polygon_tower(8)
    lesson = to.teach(tower, targets=range(len(tower.states)), progress=True)
    bounds = shown_bounds(capsys.readouterr().err, "lesson")
    # The states of 5, 6, 7 and 8 actions divide no other.
    assert lesson.size == 4
    assert bounds
    assert all(lower <= 4 <= upper for lower, upper in bounds)

    to.teach(tower, budget=1, progress=True)
    bounds = shown_bounds(capsys.readouterr().err, "determined")
    # The state of 8 actions determines those of 2 and 4 as well, and that of 6 those of 2 and 3.
    assert bounds
    assert all(lower <= 3 <= upper for lower, upper in bounds)


def test_a_given_learner_shows_its_bound(hurried_clock, capsys):
    coins = to.WSCLearner([[8, 2], [5, 5], [4, 6], [2, 8]], replacement=True)
    to.teach_learner(coins, progress=True)
    bounds = re.findall(r"value at least (\d+)", capsys.readouterr().err)
    assert bounds
    assert max(map(int, bounds)) <= len("HTT")


def test_a_solver_that_ignores_its_limit_is_left_behind(monkeypatch):
    """It has reported its answer, and then hangs until the call has returned."""
    solved, returned, run = threading.Event(), threading.Event(), highspy.Highs.run

    def hanging(highs):
        status = run(highs)
        solved.set()
        returned.wait()
        return status

    model = to.build_model(to.library.load("stn15"), "set-cover")
    monkeypatch.setattr(highspy.Highs, "run", hanging)
    monkeypatch.setattr(
        run_module, "time", SimpleNamespace(monotonic=lambda: 1e6 * solved.is_set())
    )
    try:
        solution = to.solve_model(model, time_limit=1000)
    finally:
        returned.set()
    assert (solution.objective, solution.stats["stopped"]) == (9, "time_limit")
    assert solution.bound <= 9
