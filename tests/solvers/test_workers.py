"""An executor changes where the work is done, and never the answer."""

import json
import multiprocessing
import os
import signal
import subprocess
import sys
from concurrent.futures import (
    BrokenExecutor,
    Executor,
    Future,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
)

import numpy as np
import pytest

import teachopt as to
from teachopt.cli.local_pool import LocalPool

MEASURES = ["td", "td+", "td-min", "td-avg", "btd", "rtd", "rtd+", "pbtd"]
COINS = [[8, 2], [5, 5], [4, 6], [2, 8]]


class Counting(ThreadPoolExecutor):
    submitted = 0

    def submit(self, *arguments):
        self.submitted += 1
        return super().submit(*arguments)


@pytest.fixture(scope="module")
def processes():
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        yield pool


@pytest.mark.parametrize("presolve", [True, False])
@pytest.mark.parametrize(("measure", "value"), [("td", 3), ("td-avg", 3), ("btd", 3), ("rtd", 3)])
def test_warmuth_in_processes(processes, measure, value, presolve):
    result = to.dimension(to.families.warmuth(), measure, executor=processes, presolve=presolve)
    assert (result.value, to.verify(to.families.warmuth(), result).valid) == (value, True)
    assert presolve or result.stats["solver_calls"] >= 10


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("measure", MEASURES)
def test_threads_agree_with_one(measure, seed):
    matrix = np.unique(np.random.default_rng(seed).random((90 * seed + 9, 14)) < 0.5, axis=0)
    concepts = to.ConceptClass.from_matrix(matrix)
    with Counting(3) as pool:
        first, second = (to.dimension(concepts, measure, executor=pool) for _ in range(2))
    assert first.value == to.dimension(concepts, measure).value
    assert first.teacher == second.teacher
    assert pool.submitted or measure.startswith(("rtd", "pbtd"))


def test_a_learner_in_processes(processes):
    coins = to.WSCLearner(COINS, replacement=True, domain="HT")
    result = to.teach_learner(coins, executor=processes, presolve=False)
    assert list(map("".join, result.teacher.values())) == ["H", "HT", "HTT", "T"]
    sets = to.WSCLearner([[5, 3, 2], [2, 3, 5], [1, 1, 1]], replacement=False)
    assert to.teach_learner(sets, executor=processes).teacher == to.teach_learner(sets).teacher


def test_no_time_still_gives_true_bounds(processes):
    result = to.dimension(to.families.warmuth(), "td", executor=processes, time_limit=0)
    assert result.lower_bound <= 3 <= result.upper_bound
    assert result.stats["stopped"] == "time_limit"


def test_what_is_no_executor_is_refused():
    with pytest.raises(to.InputError, match="Executor"):
        to.dimension(to.families.warmuth(), "td", executor=2)


def test_workers_from_the_command_line(cli):
    before = dict(os.environ)
    code, out, _ = cli("dimension", "powerset:5", "--measure=td", "--workers=2", "--format=json")
    assert (code, json.loads(out)[0]["value"], dict(os.environ)) == (0, 5, before)


def test_an_executor_that_cancels_or_is_closed():
    class Cancelling(Executor):
        def submit(self, job):
            future = Future()
            future.cancel()
            return future

    with ThreadPoolExecutor(1) as closed:
        pass
    for executor in (Cancelling(), closed):
        with pytest.raises(to.SolverError, match="executor"):
            to.dimension(to.families.warmuth(), "td", executor=executor)


def test_the_local_pool_replaces_dead_workers():
    with LocalPool(1) as pool:
        with pytest.raises(BrokenExecutor):
            pool.submit(os._exit, 1).result()
        assert pool.submit(abs, -2).result() == 2


def test_local_workers_share_the_cores_and_ignore_ctrl_c(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setenv("MKL_NUM_THREADS", "7")
    monkeypatch.setattr(os, "cpu_count", lambda: 6)
    with LocalPool(2) as pool:
        assert list(pool.map(os.getenv, ["OMP_NUM_THREADS", "MKL_NUM_THREADS"])) == ["3", "7"]
        assert pool.submit(signal.getsignal, signal.SIGINT).result() == signal.SIG_IGN


@pytest.mark.parametrize(
    "ending",
    ["[job.cancel() for job in jobs]; pool.shutdown()", "os._exit(0)"],
    ids=["stopped", "parent dies"],
)
def test_busy_local_workers_end_soon_and_silently(ending):
    script = (
        "import os, time; from teachopt.cli.local_pool import LocalPool\n"
        "pool = LocalPool(1); pool.submit(abs, 1).result()\n"
        "jobs = [pool.submit(time.sleep, 60) for _ in range(9)]; time.sleep(0.2)\n"
    )
    # A worker that lived on would hold the pipes open until the timeout.
    done = subprocess.run([sys.executable, "-c", script + ending], capture_output=True, timeout=40)
    assert (done.returncode, done.stderr) == (0, b"")
