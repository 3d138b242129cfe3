"""However early a run stops, its lesson teaches and its bound is true."""

import itertools
import os
import signal
import subprocess
import sys
import threading

import numpy as np
import pytest

import teachopt as to
from teachopt.solvers.run import Run
from tests import linear_oracle as oracle

HARD = to.families.from_set_cover(oracle.steiner_triples(4))
HARD_OPTIMUM = 81 - 20


def assert_honest(lesson, why):
    assert (lesson.status, lesson.stats["stopped"]) == ("feasible", why)
    assert lesson.lower_bound <= HARD_OPTIMUM <= lesson.size <= to.teach(HARD, method="greedy").size
    assert to.verify(HARD, lesson).valid


def test_no_time_at_all_is_unknown():
    lesson = to.teach(to.families.maze(3), time_limit=0)
    assert (lesson.status, lesson.states, lesson.lower_bound) == ("unknown", (), 0)
    assert to.extreme_rays([[1, 0]], time_limit=0).status == "unknown"


def test_time_limit_in_the_cover(solver):
    assert_honest(to.teach(HARD, solver=solver, time_limit=2.5), "time_limit")


def test_ctrl_c_inside_highs_keeps_the_lesson():
    def interrupt_once_solving():
        while not any(thread.name == "highs" for thread in threading.enumerate()):
            threading.Event().wait(0.05)
        threading.Event().wait(0.3)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=interrupt_once_solving, daemon=True).start()
    assert_honest(to.teach(HARD), "interrupt")


def test_ctrl_c_inside_any_solver_exits_130_with_the_lesson(solver, tmp_path):
    to.write(HARD, tmp_path / "hard.npz")
    script = (
        "import signal, sys; from teachopt.cli import main; from teachopt.solvers import session\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "solve = session.LoadedModel.solve\n"
        "session.LoadedModel.solve = lambda *a: print(file=sys.stderr, flush=True) or solve(*a)\n"
        "sys.exit(main())"
    )
    command = [sys.executable, "-c", script, "teach", tmp_path / "hard.npz", "--solver", solver]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*command, "--time-limit", "30"], **pipes) as child:
        child.stderr.readline()
        threading.Event().wait(1.5)
        child.send_signal(signal.SIGINT)
        out, _ = child.communicate()
    assert (child.returncode, "feasible" in out) == (130, True)


@pytest.mark.parametrize("presolve", [True, False])
@pytest.mark.parametrize("width", [3, 8])
def test_a_stop_at_any_checkpoint(monkeypatch, presolve, width):
    instance = oracle.random_instance(6, states=25, width=width, spread=9)
    best, statuses, check = to.teach(instance).size, set(), Run.check
    for countdown in np.unique(np.geomspace(1, 400, 40).astype(int)):
        calls = itertools.count(1)

        def interrupting(run, calls=calls, countdown=countdown):
            if next(calls) == countdown:
                raise KeyboardInterrupt
            check(run)

        with monkeypatch.context() as patch:
            patch.setattr(Run, "check", interrupting)
            lesson = to.teach(instance, presolve=presolve)
        statuses.add(lesson.status)
        assert lesson.lower_bound <= best
        assert lesson.status == "unknown" or to.verify(instance, lesson).valid
        assert lesson.status != "optimal" or lesson.size == best
    assert statuses == {"unknown", "feasible", "optimal"}
