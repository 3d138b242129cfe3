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
