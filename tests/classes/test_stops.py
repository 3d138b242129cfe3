"""A stop is soon followed by true bounds, and by nothing unchecked. Time is counted in checks."""

from types import SimpleNamespace

import numpy as np
import pytest

import teachopt as to
from teachopt.registry import MEASURES
from teachopt.solvers import run as run_module
from teachopt.solvers.run import Run

TICK = 0.1
CHECKS_A_SECOND = 10
CLASS = to.families.random_class(200, 11)
LARGE = to.families.random_class(2000, 30)


@pytest.fixture
def clock(monkeypatch):
    """Each check takes one `tick`. Ctrl-C comes at the checks numbered `interrupts`."""
    state, check = SimpleNamespace(checks=0, interrupts=(), tick=TICK), Run.check

    def ticking(run):
        state.checks += 1
        if state.checks in state.interrupts:
            raise KeyboardInterrupt
        check(run)

    now = SimpleNamespace(monotonic=lambda: state.checks * state.tick)
    monkeypatch.setattr(run_module, "time", now)
    monkeypatch.setattr(Run, "check", ticking)
    return state


@pytest.mark.parametrize("how", ["time_limit", "interrupt"])
@pytest.mark.parametrize("measure", list(MEASURES))
def test_a_teacher_that_cannot_be_checked_in_time_is_left_out(clock, measure, how):
    clock.interrupts = [5] if how == "interrupt" else []
    result = to.dimension(LARGE, measure, time_limit=5 * TICK if how == "time_limit" else None)
    assert clock.checks <= 5 + CHECKS_A_SECOND
    assert result.stats["stopped"] == how
    if measure not in ("vcd", "xtd"):
        assert {*result.teacher} ^ {*result.untaught} == {*LARGE}
        assert len(result.untaught) > len(LARGE) / 2


@pytest.mark.parametrize("measure", ["wsctd+", "wsctd++", "jdtd+", "lbtd", "nctd"])
def test_ctrl_c_at_any_late_moment_keeps_what_was_proved(clock, measure):
    clock.tick = 0
    whole = to.dimension(CLASS, measure)
    for moment in range(clock.checks - 8, clock.checks + 1):
        clock.checks, clock.interrupts = 0, [moment]
        result = to.dimension(CLASS, measure)
        assert result.stats["stopped"] == "interrupt"
        assert result.lower_bound <= whole.value <= result.upper_bound
    assert result.value == whole.value
    assert (result.learner is None) == (whole.learner is None)


def test_the_value_stands_where_only_the_learner_is_late(clock):
    whole = to.dimension(LARGE, "wsctd+")
    # A second Ctrl-C ends the learner's overtime.
    clock.checks, clock.interrupts = 0, [clock.checks, clock.checks + 1]
    result = to.dimension(LARGE, "wsctd+")
    assert (result.value, result.teacher, result.learner) == (whole.value, whole.teacher, None)
    assert to.verify(LARGE, result).valid


def test_the_measures_of_a_profile_share_one_overtime(clock):
    results = to.profile(LARGE, time_limit=1)
    assert clock.checks <= 2 * CHECKS_A_SECOND
    assert {result.stats["stopped"] for result in results.values()} == {"time_limit"}


def test_reserved_time_comes_out_of_the_search(clock):
    run = Run(time_limit=4)
    run.reserve(2)
    with run.stoppable():
        while True:
            run.check()
    assert run.finish(lambda: [run.check() for _ in range(CHECKS_A_SECOND * 2 - 2)])
    assert run.elapsed < 5


def test_verify_stops_at_its_limit(clock):
    result = to.dimension(LARGE, "jdtd+")
    for instance in (LARGE, result.learner):
        clock.checks = 0
        with pytest.raises(to.TimeLimitError):
            to.verify(instance, result, time_limit=5 * TICK)
        assert clock.checks <= 6


def test_a_stop_within_one_size_keeps_the_witnesses_found(clock):
    learner = to.WSCLearner(np.eye(20) + 1, replacement=True)
    to.teach_learner(learner)
    clock.checks, clock.interrupts = 0, [clock.checks]
    result = to.teach_learner(learner)
    assert dict(result.teacher) == {row: (row,) for row in range(19)}
