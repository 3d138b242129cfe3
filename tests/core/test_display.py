import csv
from pathlib import Path
from xml.etree import ElementTree

import pytest

import teachopt as to

LABEL = "<script>&$x$\x1b[31m"
STORED = Path(__file__).parents[1] / "compatibility" / "stored"
TOWER = to.families.polygon_tower(4)


@pytest.mark.parametrize(
    "result",
    [
        lambda: to.teach(to.LinearInstance([[[1], [0]]], [0], states=[LABEL])),
        lambda: to.dimension(to.ConceptClass({LABEL: [LABEL], "b": []}), "td"),
        lambda: to.verify(to.LinearInstance([[[1], [0]]], [0], states=[LABEL]), []),
    ],
)
def test_labels_are_text_in_a_terminal_and_a_notebook(result):
    page = ElementTree.fromstring(result()._repr_html_())
    assert "mathjax_ignore" in page.get("class")
    for text in ("".join(page.itertext()), str(result())):
        assert "<script>&$x$\\x1b[31m" in text


def test_a_long_result_is_cut():
    lesson = to.teach(to.families.polygon_tower(60))
    assert lesson._repr_html_().count("<tr>") == 21
    assert str(lesson).endswith("and 10 more")


@pytest.mark.parametrize(
    ("command", "result"),
    [
        ("teach tower:4", lambda: to.teach(TOWER)),
        ("dimension warmuth --measure td", lambda: to.dimension(to.families.warmuth(), "td")),
        ("find-class 2", lambda: to.find_class(2)),
    ],
)
def test_a_commands_row_is_the_summary(cli, command, result):
    (row,) = csv.DictReader(cli(*command.split(), "--format", "csv")[1].splitlines())
    summary = result().summary()
    assert [name for name in row if name != "source"] == list(summary)
    for name in summary.keys() - {"build", "solve", "seconds"}:
        assert row[name] == str(summary[name])


def test_a_solution_has_a_summary_and_a_table():
    solution = to.solve_model(to.build_model(TOWER, "set-cover"))
    summary = solution.summary()
    assert (summary["status"], summary["objective"], summary["solver"]) == ("optimal", 2, "highs")
    assert solution.table().to_frame().to_numpy().tolist() == [["show", (1, 2)]]


@pytest.mark.parametrize("name", ["lesson", "estimator-lesson", "rtd", "found-class"])
def test_a_stored_result_has_a_summary(name):
    result = to.read(STORED / f"{name}-1.json")
    assert result.summary()["status"] == result.status


def test_a_frame_and_a_csv_have_every_row():
    lesson = to.teach(to.families.polygon_tower(60))
    assert tuple(lesson.table().to_frame()["index"]) == lesson.states
    assert len(lesson.table().csv().splitlines()) == 31


def test_a_long_tie_is_cut_in_text_only():
    lesson = to.teach(to.LinearInstance([[[1]] * 10 + [[0]]], [[True] * 10 + [False]]))
    assert str(lesson).endswith("6, 7 and 2 more)")
    assert lesson.table().to_frame()["action"].tolist() == [tuple(range(10))]
    assert "8, 9)" in lesson.table().csv()


def test_a_label_in_a_csv_is_no_formula():
    lesson = to.teach(to.LinearInstance([[[1], [0]]], [0], states=["=1+1"]))
    assert lesson.table().csv() == "index,state,action\n0,'=1+1,0\n"
