"""A full disk gets one line, and costs neither an old file nor the work."""

import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

from teachopt.core.files import append_bytes

FULL = Path("/dev/full")
NO_SPACE = os.strerror(errno.ENOSPC)
RACE = ("bench", "maze:3", "--formulation", "set-cover", "--solver", "highs")

pytestmark = pytest.mark.skipif(not FULL.exists(), reason="needs /dev/full")


def fail(*_, **__):
    raise OSError(errno.ENOSPC, NO_SPACE)


@pytest.fixture
def on_full_disk(tmp_path):
    def link(name):
        (tmp_path / name).symlink_to(FULL)
        return tmp_path / name

    return link


@pytest.mark.parametrize("arguments", [["--help"], ["dimension", "powerset:2"]])
def test_standard_output(arguments):
    with FULL.open("w") as full:
        command = [sys.executable, "-m", "teachopt", *arguments]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True, check=False)
    (line,) = done.stderr.splitlines()
    assert (done.returncode, line.startswith("error: "), NO_SPACE in line) == (2, True, True)


def test_the_lesson_and_its_picture_outlive_the_file(cli, on_full_disk, tmp_path):
    output, picture = on_full_disk("a.json"), tmp_path / "a.svg"
    code, out, err = cli("teach", "maze:3", "-o", output, "--plot", picture)
    assert (code, err) == (2, f"error: cannot write {output}: {NO_SPACE}\n")
    assert "optimal" in out
    assert picture.read_text().rstrip().endswith("</svg>")


def test_the_lesson_outlives_its_picture(cli, on_full_disk):
    code, out, err = cli("teach", "maze:3", "--plot", on_full_disk("a.svg"))
    assert (code, "optimal" in out, err.count("\n"), NO_SPACE in err) == (2, True, 1, True)


@pytest.mark.parametrize("step", ["os.fsync", "pyomo.environ.ConcreteModel.write"])
def test_an_export_keeps_the_old_file(cli, tmp_path, monkeypatch, step):
    path = tmp_path / "a.lp"
    path.write_text("old")
    monkeypatch.setattr(step, fail)
    code, _, err = cli("export", "maze:3", "--formulation", "set-cover", "-o", path)
    assert (code, err.count("\n"), f"cannot write {path}: {NO_SPACE}" in err) == (2, 1, True)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def test_a_race_outlives_its_report(cli, on_full_disk):
    code, out, err = cli(*RACE, "--report", on_full_disk("a.html"))
    assert (code, "optimal" in out, err.count("\n"), NO_SPACE in err) == (2, True, 1, True)


def test_half_a_row_is_taken_back(tmp_path, monkeypatch):
    (tmp_path / "a.csv").write_bytes(b"old\n")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(ValueError, match=NO_SPACE):
        append_bytes(tmp_path / "a.csv", b"new\n")
    assert (tmp_path / "a.csv").read_bytes() == b"old\n"
