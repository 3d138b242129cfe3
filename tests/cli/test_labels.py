"""States by label and by index, and tables of costs."""

import csv
import io
import json

import pandas as pd
import pytest

import teachopt as to

# Either state teaches alone, and the labels count from 1.
TWO = "state,action,chosen,x\n{0},a,1,4\n{0},b,0,1\n{1},a,1,5\n{1},b,0,3\n"
WALKS = to.families.from_set_cover({"a": [1, 2], "b": [3, 4], "c": [1, 2, 3, 4]})


@pytest.fixture
def write(tmp_path):
    def to_file(text, name="a.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return to_file


def taught(cli, *arguments):
    code, out, err = cli("teach", *arguments, "--format", "json")
    assert code == 0, err
    return json.loads(out)[0]


def test_each_state_flag_takes_labels(cli, write):
    table = write(TWO.format(1, 2))
    assert taught(cli, table, "--forbidden", 1)["states"] == [0]
    for flag in ("shown", "forbidden", "targets"):
        for value in (
            1,
            write("1\n", "b.txt"),
            write("[1]", "c.json"),
            write("state\n1\n", "d.csv"),
        ):
            assert taught(cli, table, f"--{flag}", value, "--by-label")["question"][flag] == [0]
    assert taught(cli, table, "--episodes", "2,1/1", "--by-label")["question"]["episodes"] == [
        [1, 0],
        [0],
    ]
    assert "--shown: no state is labelled '0'" in cli("teach", table, "--shown", 0, "--by-label")[2]
    assert "add --by-label" in cli("teach", table, "--shown", "work")[2]


def test_labels_with_commas_and_tuples(cli, write):
    table = write(TWO.format('"Rome, IT"', "Oslo"))
    for value in ("Rome, IT", '"Rome, IT"'):
        assert taught(cli, table, "--forbidden", value, "--by-label")["states"] == [1]
    panel = write(TWO.format("ann,1", "ann,2").replace("state", "who,task"))
    lesson = taught(cli, panel, "--state", "who,task", "--forbidden", "(ann,1)", "--by-label")
    assert lesson["demonstrations"] == [[["ann", 2], "a"]]


def test_verify_and_export_take_labels(cli, write, tmp_path):
    table, flags = write(TWO.format(1, 2)), ["--forbidden", 1, "--by-label"]
    assert (cli("verify", table, 2, *flags)[0], cli("verify", table, 1, *flags)[0]) == (0, 1)
    for saved in (tmp_path / "lesson.json", tmp_path / "lesson.csv"):
        cli("teach", table, *flags, "-o", saved)
        assert cli("verify", table, saved, *flags)[0] == 0
    cli("export", table, "--formulation", "set-cover", *flags, "-o", tmp_path / "a.lp")
    text = (tmp_path / "a.lp").read_text()
    assert ("show state 2" in text, "show state 1" in text) == (True, False)


def test_an_output_says_which_are_labels(cli, write):
    table = write(TWO.format(2, 3).replace("x\n", "x\n1,a,0,1\n1,b,1,0\n"))
    _, out, err = cli("teach", table, "--on-conflict", "drop", "--forbidden", 2, "--format", "csv")
    (row,) = csv.DictReader(io.StringIO(out))
    assert (row["states"], row["state_labels"]) == ("1", "[2]")
    assert (row["dropped_states"], row["dropped_labels"]) == ("0", "[1]")
    assert "label 1 (index 0)" in err


@pytest.mark.parametrize(
    "text",
    [
        "1\n2\n3\n4\n5\n",
        "1,2,3,4,5",
        "costs\n1 2 3 4 5",
        "[1,\n2, 3, 4, 5]",
        "Price\n1\n2\n3\n4\n5\n",
        "My costs\n\nCost\n1,5\n2,5\n2,5\n4,25\n5,25\n",
        ",cost\n0,1\n1,2\n2,3\n3,4\n4,5\n",
        "state,cost\n4,5\n3,4\n2,3\n1,2\n0,1\n",
        "state;note;cost\n6;x;5,0\n5;y;4\n4;z;3\n3;x;2\n2;x;1\n",
        "6\t5\n5\t4\n4\t3\n3\t2\n2\t1\n",
    ],
)
def test_tables_of_costs(cli, write, text):
    """The tower's states are labelled 2 to 6, and its lesson is the last three."""
    assert taught(cli, "tower:6", "--costs", write(text))["cost"] == 12


def test_costs_in_a_workbook_and_by_label(cli, write, tmp_path):
    table = write(TWO.format(1, 0))
    pd.DataFrame({"state": [0, 1], "cost": [1.125, 7]}).to_excel(tmp_path / "costs.xlsx")
    flags = [table, "--costs", tmp_path / "costs.xlsx"]
    assert "could be labels or indices" in cli("teach", *flags)[2]
    assert taught(cli, *flags, "--by-label")["question"]["costs"] == [7, 1.125]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cost\n1\n2\nx\n", "a.csv: line 4, column 'cost': 'x' is not a number"),
        ("cost\n1\n-2\n", "line 3, column 'cost': '-2' is negative"),
        ("0,5\n1,5\n2,5\n3,5\n4,5\n", "give the table a header"),
        ("state,cost\n2,1\n9,1\n", "a.csv: line 3: no state is labelled '9'"),
        ("state,cost\n2,1\n2,3\n", "line 3: the state '2' has a cost already"),
        ("state\n2\n3\n", "there is no column 'cost'"),
        ("state,cost\n2,1\n", "costs for 1 of the 5 states"),
    ],
)
def test_bad_tables_of_costs(cli, write, text, message):
    code, _, err = cli("teach", "tower:6", "--costs", write(text))
    assert code == 2
    assert message in err


@pytest.mark.parametrize("kind", [dict, pd.Series])
def test_costs_are_aligned_by_label(kind):
    costs = kind({"c": 10, "b": 1, "a": 1})
    lesson = to.teach(WALKS, costs=costs)
    assert (lesson.states, to.verify(WALKS, lesson, costs=costs).proved) == ((0, 1), True)
    assert to.solve_model(to.build_model(WALKS, "set-cover", costs=costs)).objective == 2
    with pytest.raises(to.InputError, match="no entry for 'a'"):
        to.teach(WALKS, costs=kind({"c": 10, "b": 1, "A": 1}))


def test_a_series_with_row_numbers_goes_by_position():
    assert to.teach(to.families.polygon_tower(6), costs=pd.Series([1, 2, 3, 4, 5])).cost == 12
    with pytest.raises(to.InputError, match="no entry for 'a', 'b', 'c', and the other labels 9"):
        to.teach(WALKS, costs=pd.Series([1, 1, 10], index=[9, 4, 7]))


def test_an_index_that_is_nearly_the_labels_is_not_taken_by_position():
    with pytest.raises(to.InputError, match="no entry for 'a'"):
        to.teach(WALKS, costs=pd.Series({"C": 10, "A": 1, "B": 1}))
    with pytest.raises(to.InputError, match="no entry for 2"):
        to.teach(to.families.polygon_tower(3), costs=pd.Series({"3": 1, "2": 5}))
    with pytest.raises(to.InputError, match="one column, not a table"):
        to.teach(WALKS, costs=pd.DataFrame({"state": list("abc"), "cost": [1, 2, 3]}))


def test_an_index_that_could_be_labels_or_row_numbers_is_named(write):
    instance = to.read(write(TWO.format(1, 0)))
    with pytest.raises(to.InputError, match="by label or by position"):
        to.teach(instance, costs=pd.Series([2, 7]))
    assert to.teach(instance, costs={0: 2, 1: 7}).states == (1,)


def test_costs_saved_from_a_series(cli, write, tmp_path):
    pd.Series({"bob": 3, "ann": 7}).to_csv(tmp_path / "costs.csv")
    found = taught(cli, write(TWO.format("ann", "bob")), "--costs", tmp_path / "costs.csv")
    assert found["question"]["costs"] == [7, 3]


def test_several_tuples_are_typed_in_a_row(cli, write):
    table = write("p,t,action,chosen,x\n1,1,a,1,4\n1,1,b,0,1\n1,2,a,1,5\n1,2,b,0,3\n")
    found = taught(cli, table, "--state", "p,t", "--by-label", "--shown", "(1,2), (1,1)")
    assert found["question"]["shown"] == [0, 1]
