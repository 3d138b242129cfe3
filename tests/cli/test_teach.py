import csv
import dataclasses
import json

import click
import pytest

import teachopt as to
from teachopt.cli.commands.teach import teach
from tests.linear_oracle import steiner_triples


def test_the_table_shows_the_lesson(cli):
    code, out, err = cli("teach", "maze:3")
    assert (code, err) == (0, "")
    assert out.splitlines()[2].split()[:6] == ["maze:3", "exact", "optimal", "4", "4", "8"]
    assert out.count("facing") == 4


def test_a_row_for_each_source_and_solver(cli, solver):
    arguments = "teach", "tower:6", "maze-global:3", "--solver", "highs", "--solver", solver
    assert [row["size"] for row in json.loads(cli(*arguments, "--format", "json")[1])] == [
        3,
        3,
        56,
        56,
    ]
    rows = csv.DictReader(cli(*arguments, "--format", "csv")[1].splitlines())
    assert [row["solver"] for row in rows] == ["highs", solver] * 2


@pytest.mark.parametrize("name", ["lesson.json", "lesson.csv"])
def test_a_saved_lesson_verifies(cli, tmp_path, name):
    assert cli("generate", "tower:8", "-o", tmp_path / "tower.npz")[0] == 0
    assert cli("teach", tmp_path / "tower.npz", "-o", tmp_path / name)[0] == 0
    assert cli("verify", "tower:8", tmp_path / name)[:2] == (
        0,
        "valid: every weight that fits the demonstrations plays the policy\n",
    )
    assert cli("verify", "tower:9", tmp_path / name)[0] == 1


def test_a_typed_answer_gets_its_counterexample(cli):
    code, out, _ = cli("verify", "tower:4", "0,2", "--format", "json")
    assert (code, json.loads(out)[0]["counterexample"]["state"]) == (1, 1)


def test_labels_stay_text_on_a_terminal(cli, tmp_path):
    instance = to.LinearInstance([[[1], [0]]], [0], states=["[red]x[/red]\x1b[2J :smile:"])
    to.write(instance, tmp_path / "a.json")
    assert "[red]x[/red]\\x1b[2J :smile:" in cli("teach", tmp_path / "a.json")[1]


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        ("teach missing.csv", 2, "No such file"),
        ("teach diamond:3", 2, "did you mean 'diamonds'"),
        ("teach maze", 2, "maze:N"),
        ("teach maze:2", 2, "at least 3"),
        ("teach diamonds:40", 2, "limit"),
        ("teach maze:3 --method best", 2, "--method"),
        ("teach maze:3 --time-limit nan", 2, "time_limit"),
        ("teach maze:3 -o no/such/folder.json", 2, "folder"),
        ("teach maze:3 --solver nope", 4, "nope"),
        ("teach maze:3 --time-limit 0", 3, "time limit"),
        ("verify maze:3 999", 2, "not a state index"),
        ("export maze:3 --formulation nope -o a.lp", 2, "set-cover"),
        ("generate maze:3 -o a.txt", 2, ".json"),
    ],
)
def test_failures_get_one_line_and_their_exit_code(cli, arguments, code, message):
    found, _, err = cli(*arguments.split())
    assert (found, len(err.splitlines())) == (code, 1)
    assert message in err


def test_a_failure_loses_neither_other_rows_nor_the_old_file(cli, tmp_path):
    bad, saved = tmp_path / "bad.json", tmp_path / "saved.json"
    to.write(to.LinearInstance([[[1], [0]], [[0], [1]]], [0, 0]), bad)
    code, _, err = cli("teach", bad, "tower:4", "-o", saved)
    assert (code, "not realizable" in err) == (1, True)
    assert cli("teach", bad, "-o", saved)[0] == 1
    assert cli("teach", bad, "-o", bad)[0] == 2
    assert [lesson.size for lesson in to.read(saved)] == [2]


def test_ctrl_c_prints_the_best_lesson(cli, tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    to.write(to.families.from_set_cover(steiner_triples(2)), tmp_path / "a.json")
    monkeypatch.setattr("teachopt.solvers.session.LoadedModel.solve", interrupt)
    code, out, _ = cli("teach", tmp_path / "a.json", "tower:4", "--format", "json")
    assert (code, [row["status"] for row in json.loads(out)]) == (130, ["feasible"])


def test_export_and_list(cli, tmp_path):
    assert cli("export", "tower:4", "--formulation", "set-cover", "-o", tmp_path / "a.mps")[0] == 0
    assert "show state 4" in (tmp_path / "a.mps").read_text()
    for topic, name in [("families", "maze:N"), ("formulations", "set-cover"), ("solvers", "glpk")]:
        assert name in cli("list", topic)[1]


def test_one_failing_solver_loses_no_other_row(cli):
    code, out, err = cli(
        "teach", "tower:4", "--solver", "nope", "--solver", "highs", "--format", "csv"
    )
    assert (code, "nope" in err) == (4, True)
    assert [(row["solver"], row["size"]) for row in csv.DictReader(out.splitlines())] == [
        ("highs", "2")
    ]


def test_repeats_give_medians_and_disagreement_is_loud(cli, monkeypatch):
    monkeypatch.setattr("teachopt.cli.batch._warm_up", lambda *_: None)
    honest, times = to.teach, iter([9, 1, 2, 4, 5, 6])

    def rigged(instance, solver, **keywords):
        lesson = honest(instance, **keywords)
        stats = {
            **lesson.stats,
            "solver": solver,
            "seconds": {"build": 0, "solve": 0, "total": next(times)},
        }
        return dataclasses.replace(lesson, stats=stats, cost=len(solver), lower_bound=len(solver))

    monkeypatch.setattr(to, "teach", rigged)
    code, out, err = cli(
        "teach", "tower:4", "--solver", "a", "--solver", "bb", "--repeat", 3, "--format", "csv"
    )
    assert [row["seconds"] for row in csv.DictReader(out.splitlines())] == ["2", "5"]
    assert code == 4
    assert err == "SOLVERS DISAGREE on tower:4: a says at most 1, bb at least 2\n"


def test_each_source_gets_its_own_reasons(cli, tmp_path):
    paths = [tmp_path / "a.json", tmp_path / "b.json"]
    for sign, path in zip((1, -1), paths, strict=True):
        to.write(to.LinearInstance([[[sign], [0]]], [0], name="same"), path)
    lessons = json.loads(cli("teach", *paths, "--explain", "--format", "json")[1])
    assert [lesson["reasons"][0]["weights"][0] < 0 for lesson in lessons] == [True, False]


def test_a_family_refuses_the_flags_of_files(cli):
    code, _, error = cli("teach", "diamonds:2", "--weights", "1,1")
    assert (code, "--weights is for files" in error) == (2, True)


def test_a_compressed_output(cli, tmp_path):
    assert cli("teach", "tower:4", "-o", tmp_path / "lesson.json.gz")[0] == 0
    assert (tmp_path / "lesson.json.gz").read_bytes().startswith(b"\x1f\x8b")
    assert to.read(tmp_path / "lesson.json.gz")[0].size == 2


def test_a_new_option_needs_only_its_decorator(cli, monkeypatch):
    honest, colors = to.teach, []

    def teach_in_color(instance, color, **keywords):
        colors.append(color)
        return honest(instance, **keywords)

    monkeypatch.setattr(to, "teach", teach_in_color)
    monkeypatch.setattr(teach, "params", [*teach.params, click.Option(["--color"])])
    assert cli("teach", "tower:4", "--color", "red")[0] == 0
    assert colors == ["red"]
