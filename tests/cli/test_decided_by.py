"""Results, tables and comparisons say whether presolve or a solver decided."""

import csv
import io
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import teachopt as to

STORED = Path(__file__).parents[1] / "compatibility" / "stored"
TWO_SOLVERS = ("--solver", "highs", "--solver", "appsi_highs")
COMMANDS = {
    "solver": ("teach", "tower:4"),
    "presolve": ("dimension", "warmuth", "--measure", "nctd"),
}
COINS = to.WSCLearner([[8, 2], [5, 5], [2, 8]], replacement=True)
CALLS = {
    "teach": lambda **how: to.teach(to.families.polygon_tower(4), **how),
    "dimension": lambda **how: to.dimension(to.families.warmuth(), "nctd", **how),
    "extreme_rays": lambda **how: to.extreme_rays([[1, 1], [1, 0], [0, 1]], **how),
    "realizable_part": lambda **how: to.realizable_part(to.families.polygon_tower(4), **how),
    "teach_learner": lambda **how: to.teach_learner(COINS, **how),
}


@pytest.mark.parametrize("name", CALLS)
def test_every_result_says_who_decided(name):
    assert CALLS[name]().stats["decided_by"] == ("solver" if name == "teach" else "presolve")
    assert CALLS[name](presolve=False).to_dict()["stats"]["decided_by"] == "solver"


def test_a_cover_that_its_lp_leaves_open_is_the_solvers():
    """The Fano plane's lines cover its points fractionally with 7/3, and need 3 when whole."""
    lines = [{start, (start + 1) % 7, (start + 3) % 7} for start in range(7)]
    lesson = to.teach(to.families.from_set_cover(lines), costs=[2] * 7)
    assert (lesson.cost, lesson.stats["decided_by"]) == (6, "solver")


def test_a_solver_in_a_worker_counts():
    with ThreadPoolExecutor(1) as pool:
        result = to.dimension(to.families.warmuth(), "td", presolve=False, executor=pool)
    assert result.stats["decided_by"] == "solver"


@pytest.mark.parametrize(("decider", "command"), COMMANDS.items())
def test_the_table_and_the_csv_have_it(cli, decider, command):
    header, row = re.search(r"(.*decided_by.*)\n-+\n(.*)", cli(*command)[1]).groups()
    assert row.split()[header.split().index("decided_by")] == decider
    header, row = csv.reader(io.StringIO(cli(*command, "--no-presolve", "--format", "csv")[1]))
    place = header.index("decided_by")
    assert (header[place + 1], row[place]) == ("solver_calls", "solver")


def test_a_comparison_in_which_no_solver_ran_says_so(cli):
    command = COMMANDS["presolve"]
    code, out, err = cli(*command, *TWO_SOLVERS)
    assert (code, err.count("no solver ran"), "teachopt bench" in err) == (0, 1, True)
    assert "no solver ran" not in out
    assert cli(*command, *TWO_SOLVERS, "--no-presolve")[2] == ""
    assert cli(*command)[2] == ""
    assert cli(*COMMANDS["solver"], *TWO_SOLVERS)[2] == ""


@pytest.mark.parametrize("name", ["lesson-1.json", "rtd-1.json"])
def test_a_result_stored_without_it_opens_and_prints(name):
    result = to.read(STORED / name)
    assert "decided_by" not in result.stats
    assert "optimal" in str(result) + repr(result)


@pytest.mark.parametrize("presolve", [True, False])
def test_it_survives_chunks_and_a_file(tmp_path, presolve):
    tower = to.families.polygon_tower(4)
    parts = [
        to.LinearInstance(tower.features, tower.policy, states=list(s)) for s in ("abc", "xyz")
    ]
    chunked = to.ChunkedInstance(parts)
    lesson = to.teach(chunked, presolve=presolve)
    to.write(lesson, tmp_path / "lesson.json")
    stats = to.read(tmp_path / "lesson.json").stats
    assert (stats["chunks"] > 1, stats["decided_by"]) == (True, "solver")


def test_a_model_is_the_solvers():
    model = to.build_model(to.families.warmuth(), "non-clashing")
    assert to.solve_model(model).stats["decided_by"] == "solver"
