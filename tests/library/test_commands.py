"""The library on the command line."""

import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import teachopt as to
from teachopt.library import entries
from teachopt.library.export import solu_line
from tests.readers import optimum

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_teach_then_verify(cli):
    assert cli("teach", "library:stn9", "library:stn15", "-o", "lessons.json")[0] == 0
    assert [lesson.size for lesson in to.read("lessons.json")] == [5, 9]
    assert cli("verify", "library:stn15", "lessons.json")[0] == 0
    assert cli("verify", "library:stn9", "0,1,2,3")[0] == 1


def test_dimension(cli):
    _, out, _ = cli("dimension", "library:warmuth-vcd", "--measure", "rtd", "--format", "json")
    assert json.loads(out)[0]["value"] == 3


def test_teach_learner(cli):
    _, out, _ = cli("teach-learner", "library:coins", "--format", "json")
    assert json.loads(out)[0]["value"] == 3


def test_generate(cli):
    assert cli("generate", "library:taxi", "-o", "taxi.json")[0] == 0
    assert to.teach(to.read("taxi.json")).size == 12


@pytest.mark.parametrize(
    ("arguments", "value"),
    [
        ("library:stn9", 5),
        ("library:stn9 --costs 2,2,2,2,2,2,2,2,2", 10),
        ("library:stn9 --formulation cover-prices", -3),
        ("library:powerset-4-positive", 4),
        ("library:powerset-4-positive --formulation non-clashing", 4),
        ("library:powerset-4-positive --formulation shattered-set", 4),
        ("library:parities-4-one --concept 0110", 4),
    ],
)
def test_export_defaults_to_the_entry(cli, arguments, value):
    assert cli("export", *arguments.split(), "-o", "model.lp")[0] == 0
    assert optimum("model.lp", "highs") == pytest.approx(value)


@pytest.mark.parametrize(
    ("flags", "suffix", "optima", "vcd"),
    [((), "mps", "quick.solu", -2), (("--format", "lp"), "lp", "quick-lp.solu", 2)],
)
def test_a_suite_has_the_optima_of_its_files(
    cli, tmp_path, monkeypatch, flags, suffix, optima, vcd
):
    few = {name: entries.entry(name) for name in ("stn9", "warmuth-vcd", "cliff-walking", "stn81")}
    monkeypatch.setattr(entries, "ENTRIES", few)
    code, _, errors = cli("export", "--suite", "quick", "-o", "new/suite", *flags)
    assert (code, errors) == (0, "")
    folder = tmp_path / "new" / "suite"
    lines = [line.split() for line in (folder / optima).read_text().splitlines()]
    assert lines[:2] == [["=opt=", "stn9", "5"], ["=opt=", "warmuth-vcd", str(vcd)]]
    assert len(lines) == len(list(folder.glob(f"*.{suffix}"))) == 3
    for _, name, value in lines:
        assert optimum(folder / f"{name}.{suffix}", "highs") == pytest.approx(float(value))


def test_an_unknown_optimum_is_listed_by_the_best_solution():
    pool = entries.entry("code-3-6")
    assert solu_line(pool, "mps") == "=best= code-3-6 73\n"
    assert solu_line(replace(pool, maximizes=True), "mps") == "=best= code-3-6 -71\n"


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("export -o out", "either a SOURCE or --suite"),
        ("export library:taxi --suite quick -o out", "either a SOURCE or --suite"),
        ("export --suite hard -o out", "unknown suite 'hard'"),
        ("export --suite quick --no-empty-witness -o out", "is for a SOURCE"),
        ("export --suite quick -o taken", "not a folder"),
        ("export library:taxi --format lp -o out.mps", "--format is for --suite"),
        ("export tower:4 -o out.lp", "--formulation"),
        ("teach library:taxy", "did you mean 'taxi'"),
        ("teach library:taxi --wide", "--wide is for files"),
        ("teach library:warmuth-vcd", "use: teachopt dimension"),
    ],
)
def test_refusals(cli, tmp_path, command, message):
    (tmp_path / "taken").touch()
    code, _, errors = cli(*command.split())
    assert code == 2
    assert message in errors
    assert [path.name for path in tmp_path.iterdir()] == ["taken"]


def test_the_list_builds_nothing():
    arguments = [sys.executable, "-X", "importtime", "-m", "teachopt", "list", "instances"]
    done = subprocess.run(arguments, capture_output=True, text=True, check=True, cwd=ROOT)
    assert [line.split()[0] for line in done.stdout.splitlines()[2:]] == to.library.names()
    packages = {line.split()[-1].partition(".")[0] for line in done.stderr.splitlines()}
    assert not packages & {"pyomo", "scipy"}
