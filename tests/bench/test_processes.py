"""Real processes that crash, hang and are killed."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pandas as pd
import psutil
import pytest

import teachopt as to
from teachopt.bench import isolation

ROOT = Path(__file__).parents[2]


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    return True


def test_a_crash_costs_one_row(triangle, cli):
    code, out, _ = cli("bench", triangle, "--solver", "crashes", "--solver", "highs")
    crashed, solved = out.splitlines()[2:4]
    assert (code, crashed.split()[2], solved.split()[2:4]) == (4, "error", ["optimal", "2.0"])
    assert "triangle.lp, crashes: its process exited with code 7: last words" in out


def test_a_hang_costs_one_row(triangle, monkeypatch):
    monkeypatch.setattr(isolation, "GRACE_SECONDS", 0)
    with ThreadPoolExecutor(1) as executor:
        runs = to.benchmark(triangle, "hangs", time_limit=0.5, executor=executor)
    assert runs["status"].tolist() == ["killed"]
    assert runs["correct"].isna().all()
    assert runs["peak_mb"][0] > 10
    assert runs.attrs["summary"]["hangs"]["mean_seconds"] == pytest.approx(0.5)


@pytest.mark.skipif(os.name != "posix", reason="only there does a run end with its benchmark")
def test_a_killed_benchmark_resumes_with_no_row_lost_or_repeated(triangle, solved_here):
    solvers = ["highs", "waits", "liar"]
    program = (
        "import teachopt as to; from tests.bench.stand_ins import register; register();"
        f"to.benchmark({triangle!r}, {solvers}, results='runs.csv')"
    )
    environment = {**os.environ, "PYTHONPATH": str(ROOT), "HELD": "held"}
    with subprocess.Popen([sys.executable, "-c", program], env=environment) as process:
        try:
            wait_until(lambda: Path("held").exists() or process.poll() is not None)
        finally:
            process.kill()
    wait_until(lambda: has_ended(int(Path("held").read_text())))
    before = Path("runs.csv").read_text("utf-8")
    assert pd.read_csv("runs.csv")["solver"].tolist() == ["highs"]

    with pytest.warns(UserWarning, match="WRONG ANSWER"):
        runs = to.benchmark(triangle, solvers, results="runs.csv")
    assert solved_here == ["waits", "liar"]
    assert Path("runs.csv").read_text("utf-8").startswith(before)
    assert runs["solver"].tolist() == pd.read_csv("runs.csv")["solver"].tolist() == solvers
