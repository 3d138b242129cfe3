from fractions import Fraction

import pytest

import teachopt as to

COUNTS = "coin,H,T\nfair,5,5\nbent,8,2\nstuck,0,20\n"
GROUND = [[Fraction(n, 40) for n in row] for row in ([5, 5], [8, 2], [0, 20])]


@pytest.mark.parametrize(
    "text",
    [
        COUNTS,
        "coin;H;T\nfair;0,125;0,125\nbent;0,2;0,05\nstuck;;0,5\n",
        "Beliefs\n\n,H,T\nfair,1/8,1/8\nbent,20%,5%\nstuck,0,5e-1\n",
        "fair,5,5\nbent,8,2\nstuck,0,20\n",
        "H\tT\n5\t5\n8\t2\n0\t20\n",
        "5,5\n8,2\n0,20\n",
        "name,3,11\n1,5,5\n2,8,2\n3,0,20\n",
        '{"kind": "wsc-learner", "version": 1, "ground": '
        '{"a": {"H": 5, "T": 5}, "b": {"H": 8, "T": "4/2"}, "c": {"T": 20}}}',
    ],
)
def test_a_ground_reads_exactly_as_counts_or_probabilities(tmp_path, text):
    (tmp_path / "ground.txt").write_text(text)
    assert to.read(tmp_path / "ground.txt", replacement=True).ground.tolist() == GROUND


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (COUNTS.replace("8", "-8"), "line 3, column 'H': '-8'"),
        (COUNTS.replace("8", "inf"), "line 3, column 'H': 'inf'"),
        (COUNTS.replace("8", ""), "line 3, column 'H': the cell is blank"),
        (COUNTS.replace("20", "0"), "'stuck' has only zeros"),
        ("coin,0,1\nfair,5,5\nbent,8,2\n", "--header"),
        ("size,1.5,0.5\nfair,5,5\nbent,8,2\n", "--header"),
        ("a,5,5x\nb,8,2\nc,1,1\n", "line 1"),
        ("coin,H,T\n1,5,5\n2,8,2\n3,2,8\n", "--names"),
        (COUNTS + "Total,13,27\n", "line 5 looks like a row of totals"),
        ("coin,3,11\nfair,5,5\nbent,8,2\n", "--header"),
    ],
)
def test_bad_cells_are_named(tmp_path, text, message):
    (tmp_path / "ground.csv").write_text(text)
    with pytest.raises(to.InputError, match=message):
        to.read(tmp_path / "ground.csv", replacement=True)


@pytest.mark.parametrize("suffix", ["json", "csv"])
@pytest.mark.parametrize("ground", [GROUND, [[0.1 + 0.2, 0.7], [0.7, 0.3]]])
def test_round_trips_keep_ties(tmp_path, suffix, ground):
    learner = to.WSCLearner(ground, replacement=True, domain="HT")
    to.write(learner, tmp_path / f"a.{suffix}")
    back = to.read(tmp_path / f"a.{suffix}", replacement=True)
    assert back.ground.dtype == learner.ground.dtype
    assert back.guesses(["HT", "H", ""]) == learner.guesses(["HT", "H", ""])


@pytest.mark.parametrize("measure", ["jdtd+", "jdtd++", "wsctd+", "wsctd++"])
def test_a_result_is_saved_with_its_learner(cli, tmp_path, measure):
    assert (
        cli(
            "dimension",
            "warmuth",
            "--measure",
            measure,
            "--prior",
            "uniform",
            "-o",
            tmp_path / "a.json",
        )[0]
        == 0
    )
    assert cli("verify", "warmuth", tmp_path / "a.json")[0] == 0
    (result,) = to.read(tmp_path / "a.json")
    assert result.learner.guesses(result.teacher.values()) == list(result.teacher)


def test_a_joint_distribution_round_trips(tmp_path):
    joint = to.JointDistribution.from_class(to.families.thresholds(2), prior={0: 1, 1: 2, 2: 3})
    to.write(joint, tmp_path / "a.json")
    assert to.read(tmp_path / "a.json").to_dict() == joint.to_dict()


def test_the_command_line(cli, tmp_path):
    (tmp_path / "coins.csv").write_text(COUNTS)
    assert "--no-replacement" in cli("teach-learner", tmp_path / "coins.csv")[2]
    code, out, _ = cli(
        "teach-learner", tmp_path / "coins.csv", "--replacement", "-o", tmp_path / "a.json"
    )
    assert (code, "fair      {H, T}" in out) == (0, True)
    assert cli("verify", tmp_path / "coins.csv", tmp_path / "a.json", "--replacement")[0] == 0


def test_a_table_refuses_a_size_prior(tmp_path):
    learner = to.WSCLearner(GROUND, replacement=True, size_prior=[0.5, 0.5])
    with pytest.raises(to.InputError, match="size_prior"):
        to.write(learner, tmp_path / "ground.csv")


def test_a_mistyped_kind_of_examples_gets_a_hint_that_can_be_typed(tmp_path):
    path = tmp_path / "joint.json"
    path.write_text(
        '{"kind": "joint-distribution", "version": 1, "examples": "SETS", '
        '"concepts": ["fair"], "domain": ["H"], "table": [[[["H"], "1"]]]}'
    )
    with pytest.raises(to.InputError, match="did you mean 'sets'"):
        to.read(path)
