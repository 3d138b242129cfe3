"""The benchmark command runs. Nothing here looks at a time."""

import os
import subprocess
import sys
from pathlib import Path

import teachopt as to


def test_a_row_a_skip_and_a_profile(tmp_path):
    command = [sys.executable, Path(__file__).parents[1] / "benchmarks" / "run.py"]
    done = subprocess.run(
        [*command, "cover-random-0", "cover-scp41"],
        cwd=tmp_path,
        env={**os.environ, "TEACHOPT_DATA": str(tmp_path)},
        capture_output=True,
        text=True,
        check=True,
    )
    cells = done.stdout.splitlines()[-1].split(" | ")
    assert (cells[2], cells[3]) == (cells[5], "highspy")
    assert "skipped cover-scp41" in done.stderr
    assert "best peer" in (tmp_path / "profile.svg").read_text("utf-8")


def test_the_solvers_table():
    name = to.library.names("quick")[0]
    command = [sys.executable, Path(__file__).parents[1] / "benchmarks" / "suite.py"]
    out = subprocess.check_output([*command, name, "--solver", "highs"], text=True)
    assert "| highs | 1 of 1 | 0 | 0 |" in out
