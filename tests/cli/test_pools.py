"""The commands on a table of labelled rows, and with a named learner."""

import csv
import io
import json
from dataclasses import replace

import numpy as np
import pytest

import teachopt as to
from teachopt.cli.batch import report_disagreements
from teachopt.cli.output import exit_of

NEAREST = ("--learner", "nearest-neighbor")


@pytest.fixture
def table(tmp_path):
    def saved(places, labels):
        lines = (f"{place},{label}\n" for place, label in zip(places, labels, strict=True))
        (tmp_path / "t.csv").write_text("size,kind\n" + "".join(lines))
        return tmp_path / "t.csv", "--label", "kind"

    return saved


@pytest.fixture
def line(table):
    """Two classes, far apart."""
    return table([0, 1, 2, 7, 9], "aaabb")


@pytest.fixture
def twins(table):
    """Two equal rows differ in class, so a learner is right on three at most."""
    return table([0, 1, 9, 9], "aaab")


def only_row(out):
    (row,) = csv.DictReader(io.StringIO(out))
    return row


def test_the_row_gives_learner_and_agreement_after_the_usual_columns(cli, line):
    usual = only_row(cli("teach", *line, "--format", "csv")[1])
    code, out, _ = cli("teach", *line, *NEAREST, "--per-class", "2,", "--format", "csv")
    row = only_row(out)
    assert list(row) == [*usual, "learner", "agreement"]
    assert (code, row["size"], row["learner"], row["agreement"]) == (0, "4", NEAREST[1], "1.0")


def test_without_a_learner_the_rows_at_the_boundary_are_explained(cli, line):
    code, out, _ = cli("teach", *line, "--explain", "--show", "--format", "csv")
    assert (code, [row["size"] for row in csv.DictReader(io.StringIO(out))]) == (0, ["2", "7"])
    assert "a: size = " in cli("teach", *line, "--explain")[1]


def test_labels_that_are_not_linear(cli, twins):
    code, _, err = cli("teach", *twins)
    assert (code, "--learner" in err) == (1, True)
    code, _, err = cli("teach", *twins, "--on-conflict", "drop")
    assert (code, "States set aside: 1" in err) == (0, True)


def test_a_missed_goal_still_gives_the_best_lesson(cli, twins, tmp_path):
    code, out, _ = cli("teach", *twins, *NEAREST, "-o", tmp_path / "l.json")
    lesson = to.read(tmp_path / "l.json")[0]
    assert (code, lesson.status, lesson.size, lesson.agreement) == (1, "infeasible", 1, 0.75)
    assert "infeasible 1 inf 0.75" in " ".join(out.split())
    assert exit_of(replace(lesson, status=to.Status.UNKNOWN), "t") == 1
    assert cli("verify", *twins, tmp_path / "l.json")[0] == 1
    assert cli("verify", *twins, tmp_path / "l.json", "--accuracy", 0.75)[0] == 0


def test_verify_refits_a_list_of_rows(cli, line):
    def code(rows, *flags):
        return cli("verify", *line, rows, *NEAREST, *flags)[0]

    assert (code("0,3"), code("0"), code("0", "--accuracy", 0.6)) == (0, 1, 0)
    assert code("0,1,3", "--per-class", ",1") == 1


def test_max_margin_takes_a_policy(cli):
    code, out, _ = cli("teach", "tower:3", "--learner", "max-margin", "--format", "json")
    assert (code, json.loads(out)[0]["agreement"]) == (0, 1)


def test_workers_change_no_lesson(cli, table):
    source = table(range(0, 16, 2), "aabbaabb")
    asked = "--learner", "KNeighborsClassifier(n_neighbors=1)", "--format", "json"
    alone, spread = (
        json.loads(cli("teach", *source, *asked, *flags)[1])[0] for flags in ([], ["--workers", 2])
    )
    assert (alone["size"], alone["stats"]["fits"]) == (4, spread["stats"]["fits"])
    assert {**alone, "stats": None} == {**spread, "stats": None}


def test_a_search_does_not_compare_solvers(cli, line):
    solvers = "--solver", "highs", "--solver", "appsi_highs"
    code, _, err = cli("teach", *line, "--learner", "NearestCentroid", *solvers)
    assert (code, "taught by a search" in err, "bench" in err) == (0, True, False)


def test_only_a_proof_can_be_contradicted():
    best = to.teach(to.Pool([[0], [1], [7]], list("aab")), learner=NEAREST[1], budget=2)
    worse = replace(best, agreement=2 / 3)
    assert report_disagreements([best, replace(worse, status=to.Status.FEASIBLE)], "t") == 0
    assert report_disagreements([best, worse], "t") == 4


@pytest.mark.parametrize("formulation", ["nearest-neighbor", "margin-cover"])
def test_export(cli, line, tmp_path, formulation):
    import highspy

    flags = "--formulation", formulation, "--per-class", "2,3", "-o", tmp_path / "m.lp"
    assert cli("export", *line, *flags)[0] == 0
    highs = highspy.Highs()
    highs.readModel(str(tmp_path / "m.lp"))
    highs.run()
    assert highs.getObjectiveValue() == pytest.approx(4)


@pytest.mark.parametrize(
    ("command", "hint"),
    [
        ("teach FILE", "--label"),
        ("verify FILE 0,3 --learner max-margin", "--label"),
        ("export FILE --formulation nearest-neighbor -o FILE.lp", "--label"),
        ("bench FILE --formulation nearest-neighbor", "--label"),
        ("teach tower:3 --learner nearest-neighbor", "--label"),
        ("teach tower:3 --label kind", "--label is for files"),
        ("teach tower:3 --accuracy 0.9", "--accuracy needs --learner"),
        ("verify tower:3 0 --per-class 1,2", "--per-class needs --learner"),
        ("teach tower:3 --learner max-margin --explain", "--explain is for"),
        ("teach tower:3 --learner max-margin --on-conflict drop", "--on-conflict is for"),
        ("teach tower:3 --learner max-margin --budget 2 --accuracy 1", "not both"),
        ("teach tower:3 --learner max-margin --per-class 1,2,3", "LEAST,MOST"),
        ("teach tower:3 --learner max-margin --per-class 2,1", "above the most"),
    ],
)
def test_errors_name_the_flag(cli, line, command, hint):
    code, out, err = cli(*(word.replace("FILE", str(line[0])) for word in command.split()))
    assert (code, out, hint in err) == (2, "", True)


def test_the_familys_functions_take_a_pool():
    pool = to.Pool(np.array([[0], [2], [7], [9]]), list("aabb"))
    lesson = to.teach(pool)
    assert [reason.label for reason in to.explain(pool, lesson)] == [1, 2]
    assert to.train(pool, lesson, "sample").disagreement == 0
    assert to.worst_case(pool, [0, 3]).disagreement[0] == 0.25
    assert to.realizable_part(to.Pool([[0], [1], [2], [3], [4]], list("aabaa"))).dropped == (2,)
