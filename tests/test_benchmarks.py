"""The benchmark command runs. Nothing here looks at a time."""

import os
import subprocess
import sys
from pathlib import Path

import pytest


def test_a_row_a_skip_and_a_profile(tmp_path):
    pytest.importorskip("matplotlib")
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
    assert (tmp_path / "profile.png").exists()
