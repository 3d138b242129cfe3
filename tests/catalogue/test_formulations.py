"""The folders under models/, the builders and `teachopt list formulations` say the same."""

import importlib
import inspect
import re
import runpy
from pathlib import Path

import highspy
import pytest

from teachopt.catalogue.formulations import FORMULATIONS

CATALOGUE = Path(__file__).parents[1] / "models"
export = runpy.run_path(str(CATALOGUE / "rebuild.py"))["export"]


def builder(name):
    module = importlib.import_module(f"teachopt.{FORMULATIONS[name].package}.formulations")
    return getattr(module, name.replace("-", "_"))


def solved(path):
    highs = highspy.Highs()
    highs.setOptionValue("output_flag", False)
    assert highs.readModel(str(path)) == highspy.HighsStatus.kOk
    highs.run()
    size = highs.getNumCol(), highs.getNumRow()
    return highs.getModelStatus().name, highs.getObjectiveValue(), size


def test_every_list_of_formulations_is_the_same(cli):
    listed = [line.split()[0] for line in cli("list", "formulations")[1].splitlines()[2:]]
    linked = re.findall(r"^\| \[(.+?)\]", (CATALOGUE / "README.md").read_text("utf-8"), re.M)
    assert listed == linked == list(FORMULATIONS)
    assert {path.parent.name for path in CATALOGUE.glob("*/README.md")} == set(listed)
    sources = "".join(p.read_text("utf-8") for p in CATALOGUE.parent.glob("teachopt/models/*.py"))
    assert set(re.findall(r'(?:new_model|_witnesses)\(\s*"(.+?)"', sources)) <= set(listed)


@pytest.mark.parametrize("name", FORMULATIONS)
def test_a_page_names_every_option(name):
    page = (CATALOGUE / name / "README.md").read_text("utf-8")
    options = set(list(inspect.signature(builder(name)).parameters)[1:]) - {"solving"}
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
