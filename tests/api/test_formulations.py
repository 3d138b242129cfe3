"""The folders under models/, the builders and `teachopt list formulations` say the same."""

import re
import runpy
from pathlib import Path

import highspy
import networkx as nx
import numpy as np
import pytest

import teachopt as to
from teachopt.api.modelling import FORMULATIONS
from teachopt.solvers.formulation import SOLVING

CATALOGUE = Path(__file__).parents[2] / "models"
export = runpy.run_path(str(CATALOGUE / "rebuild.py"))["export"]


def solved(path):
    highs = highspy.Highs()
    highs.setOptionValue("output_flag", False)
    assert highs.readModel(str(path)) == highspy.HighsStatus.kOk
    highs.run()
    size = highs.getNumCol(), highs.getNumRow()
    return highs.getModelStatus().name, highs.getObjectiveValue(), size


def test_every_list_of_formulations_is_the_same(cli):
    listed = re.findall(r"^\w\S*", cli("list", "formulations")[1], re.M)[1:]
    linked = re.findall(r"^\| \[(.+?)\]", (CATALOGUE / "README.md").read_text("utf-8"), re.M)
    assert listed == linked == list(FORMULATIONS)
    assert {path.parent.name for path in CATALOGUE.glob("*/README.md")} == set(listed)


@pytest.mark.parametrize("name", FORMULATIONS)
def test_a_page_names_every_option(name):
    page = (CATALOGUE / name / "README.md").read_text("utf-8")
    options = set(FORMULATIONS[name].options) - {*SOLVING, "by_label"}
    assert set(re.findall(r"`(\w+)`", re.search(r"\*\*Options.*", page)[0])) == options


@pytest.mark.parametrize("file", ["tiny.lp", "tiny.mps"])
@pytest.mark.parametrize("name", FORMULATIONS)
def test_tiny_files_are_current_and_have_the_stated_optimum(name, file, tmp_path):
    page = CATALOGUE / name / "README.md"
    export(page, tmp_path / file)
    status, value, size = solved(CATALOGUE / name / file)
    assert solved(tmp_path / file) == (status, pytest.approx(value), size)
    if "objective is negated" in (tmp_path / file).read_text("utf-8"):
        value = -value
    stated = re.search(r" is \*\*(.+?)\*\*:", page.read_text("utf-8"))[1]
    assert status == ("kUnbounded" if stated == "unbounded" else "kOptimal")
    if stated == "negative":
        assert value < -1e-4
    elif stated != "unbounded":
        assert value == pytest.approx(float(stated))


TOWER, WARMUTH = to.families.polygon_tower(6), to.families.warmuth()
COINS = to.WSCLearner([[8, 2], [5, 5], [2, 8]], replacement=True)


@pytest.mark.parametrize("name", FORMULATIONS)
def test_a_model_bears_its_records_name(name):
    instance, options = {
        to.LinearInstance: (to.families.diamonds(2), {}),
        to.Pool: (to.Pool([[0], [1]], [0, 1]), {}),
        to.ConceptClass: (to.families.powerset(2) if name == "extremal-class" else WARMUTH, {}),
        nx.Graph: (to.consistency_graph(WARMUTH, 2), {}),
        to.WSCLearner: (COINS, {"concept": 0}),
    }[FORMULATIONS[name].takes]
    assert to.build_model(instance, name, **options).name == name


def solved_model(instance, name, **options):
    model = to.build_model(instance, name, **options)
    to.solve_model(model)
    return model


def values(variable):
    return [one.value for one in variable.values()]


@pytest.mark.parametrize(
    ("name", "options"),
    [("set-cover", {}), ("hitting-set", {"forbidden": [0, 1]}), ("set-cover", {"forbidden": [0]})],
)
def test_a_cover_reads_as_states(name, options):
    lesson = to.read_answer(solved_model(TOWER, name, **options))
    assert [TOWER.states[state] for state in lesson.states] == [4, 5, 6]


def test_a_budget_reads_as_states():
    model = to.build_model(TOWER, "budget-cover", budget=1, forbidden=[0])
    model.show[4].fix(1)
    assert to.solve_model(model).answer.states == (4,)


def test_the_variables_hold_what_the_pages_say():
    steps = to.LinearInstance([[[1], [0]]] * 3, [0, 1, 0])
    assert values(solved_model(steps, "least-violation").slack) == pytest.approx([0, 2, 0])
    assert solved_model(to.LinearInstance([[[0], [1]]], [0]), "realizability").weight[0].value < 0
    game = solved_model(to.families.diamonds(1), "optimal-values")
    assert values(game.value) == pytest.approx(-np.ones(4))
    assert sum(values(solved_model(TOWER, "realizable-choice").take)) == len(TOWER.states)
    one = solved_model(to.families.singletons(3), "teaching-set", concept="{2}")
    assert values(one.show) == [0, 1, 0]
    coin = solved_model(COINS, "likelihood-witness", concept=0, empty_witness=False)
    assert values(coin.draws) == [1, 0]
