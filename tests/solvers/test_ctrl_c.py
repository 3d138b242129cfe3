"""A Ctrl-C stops the call wherever it lands, even where its `KeyboardInterrupt` is dropped."""

import signal
import threading
from contextlib import suppress

import pytest

import teachopt as to
from teachopt.models import cover
from teachopt.solvers.highs import HighsBackend
from teachopt.solvers.packages import ContribBackend
from teachopt.solvers.run import Run
from tests.linear_oracle import steiner_triples

HARD = to.families.from_set_cover(steiner_triples(4))
LIMIT = 30


@pytest.fixture(autouse=True)
def _default_handler():
    """A process that was started in the background ignores Ctrl-C."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    left = signal.signal(signal.SIGINT, previous)
    assert left is signal.default_int_handler


def ctrl_c():
    signal.raise_signal(signal.SIGINT)


def dropped_ctrl_c():
    with suppress(KeyboardInterrupt):
        ctrl_c()


def assert_stops_at_once(name, monkeypatch):
    if name not in to.available_solvers():
        pytest.skip(f"{name} is not installed")
    lesson = to.teach(HARD, solver=name, time_limit=LIMIT)
    assert (lesson.status, lesson.stats["stopped"]) == ("feasible", "interrupt")
    assert lesson.stats["seconds"]["total"] < LIMIT / 2
    monkeypatch.undo()
    assert to.verify(HARD, lesson).valid


@pytest.mark.parametrize(
    ("name", "owner", "step"),
    [
        ("highs", cover, "set_cover"),
        ("highs", HighsBackend, "_solve_once"),
        ("scip", ContribBackend, "_read"),
        ("scip", ContribBackend, "_start_scip"),
    ],
)
def test_a_bare_except_cannot_lose_it(monkeypatch, name, owner, step):
    original = getattr(owner, step)
    monkeypatch.setattr(owner, step, lambda *given: dropped_ctrl_c() or original(*given))
    assert_stops_at_once(name, monkeypatch)


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_a_destructor_cannot_lose_it():
    class Garbage:
        def __del__(self):
            ctrl_c()

    run = Run()
    with run.stoppable():
        Garbage()
        run.check()
        pytest.fail("the run went on")
    assert run.stopped == "interrupt"


@pytest.mark.parametrize("name", ["highs", "scip", "cp-sat", "cadical"])
def test_no_search_is_left_running_if_it_comes_as_the_thread_starts(monkeypatch, name):
    start, started = threading.Thread.start, []

    def interrupted_start(thread):
        start(thread)
        started.append(thread)
        ctrl_c()

    monkeypatch.setattr(threading.Thread, "start", interrupted_start)
    assert_stops_at_once(name, monkeypatch)
    started[0].join(LIMIT / 3)
    assert not started[0].is_alive()


@pytest.mark.parametrize("handler", [signal.SIG_IGN, lambda *_: None], ids=["ignored", "own"])
def test_the_programs_own_handler_decides(handler):
    previous, run = signal.signal(signal.SIGINT, handler), Run()
    with run.stoppable():
        ctrl_c()
    assert (run.stopped, signal.signal(signal.SIGINT, previous)) == (None, handler)
