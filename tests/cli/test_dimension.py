import json

import teachopt as to
from teachopt.registry import PROFILE


def test_the_whole_profile_is_one_table(cli):
    code, out, err = cli("dimension", "powerset:4")
    rows = [line.split() for line in out.splitlines()[3:] if not line.startswith(" ")]
    values = {row[0]: row[2] for row in rows}
    assert (code, err, tuple(values)) == (0, "", PROFILE)
    assert (values["nctd"], values["td+"], values["lbtd++"]) == ("2", "inf", "3")


def test_one_row_shows_its_teacher(cli):
    assert "{3}       {+3}" in cli("dimension", "singletons:3", "--measure", "td")[1]


def test_infinity_is_an_answer_and_null_in_json(cli):
    code, out, _ = cli("dimension", "coins:2", "--measure", "td", "--format", "json")
    assert (code, json.loads(out)[0]["value"], json.loads(out)[0]["status"]) == (
        0,
        None,
        "infeasible",
    )
    out = cli("dimension", "coins:2", "--measure", "td", "--format", "json", "--merge-repeats")[1]
    assert json.loads(out)[0]["value"] == 0


def test_saved_and_typed_teachers_verify(cli, tmp_path):
    assert cli("dimension", "warmuth", "-o", tmp_path / "all.json")[0] == 0
    assert cli("verify", "warmuth", tmp_path / "all.json")[0] == 0
    (tmp_path / "typed.json").write_text('{"0": [], "1": [1], "2": [1]}')
    code, out, _ = cli("verify", "thresholds:2", tmp_path / "typed.json", "--measure", "nctd+")
    assert (code, "1 and 2 clash" in out) == (1, True)


def test_the_wrong_command_names_the_right_one(cli):
    assert "use: teachopt dimension" in cli("teach", "powerset:2")[2]
    assert "use: teachopt teach" in cli("dimension", "maze:3")[2]


def test_a_learner_or_a_result_is_no_concept_class(cli, tmp_path):
    path = tmp_path / "a.json"
    to.write(to.WSCLearner([[1, 2], [2, 1]], replacement=True), path)
    assert "is a probabilistic learner; use: teachopt teach-learner" in cli("dimension", path)[2]
    to.write(to.dimension(to.families.powerset(1), "td"), path)
    assert "holds results" in cli("dimension", path)[2]


def test_the_time_limit_has_its_exit_code(cli):
    assert cli("dimension", "warmuth", "--measure", "rtd", "--time-limit", "0")[0] == 3
