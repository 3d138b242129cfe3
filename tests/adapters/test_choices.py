import json

import numpy as np
import openpyxl
import pandas as pd
import pytest

import teachopt as to
from tests.linear_oracle import differences_of

from_choices = to.adapters.from_choices
LONG = pd.DataFrame(
    {
        "Trip": ["é", "é", "é", "b", "b"],
        "Mode": ["bus", "car", "rail", "rail", "bus"],
        "Took": ["no", "yes", "no", "yes", "no"],
        "price": [1.5, 4, 3, 2, 1],
        "time": [50, 20, 40, 10, 30],
        "note": list("vwxyz"),
    }
)
ROLES = {"state": "trip", "action": "mode", "chosen": "took", "features": ["price", "time"]}
EXPECTED = [[(1, -20), (2.5, -30)], [(1, -20)]]


def summary(instance):
    return [sorted(differences_of(instance, [state])) for state in range(len(instance.states))]


def test_a_frame_a_mapping_and_files_agree(tmp_path):
    LONG.to_csv(tmp_path / "a.csv", sep=";", decimal=",", encoding="cp1252")
    LONG.to_csv(tmp_path / "a.tsv.gz", sep="\t")
    LONG.to_excel(tmp_path / "a.xlsx", startrow=2, startcol=1)
    for table in (LONG, LONG.convert_dtypes(), LONG.to_dict("list"), *tmp_path.iterdir()):
        instance = from_choices(table, **ROLES)
        assert (instance.states, summary(instance)) == (("é", "b"), EXPECTED)


@pytest.mark.parametrize("pattern", ["{0}.{1}", "{1}_{0}", "{0}{1}"])
def test_wide_tables(pattern):
    cells = {
        "price": {"bus": [1.5, 1], "car": [4, np.nan], "rail": [3, 2]},
        "time": {"bus": [50, 30], "car": [20, np.nan], "rail": [40, 10]},
        "av": {"car": [1, 0]},
    }
    wide = {
        pattern.format(stem, mode): values
        for stem, row in cells.items()
        for mode, values in row.items()
    }
    instance = from_choices(
        {"took": ["car", "rail"], "income": [7, 9], **wide},
        chosen="took",
        available="av",
        actions=["bus", "car", "rail"],
        wide=True,
    )
    assert (instance.actions, summary(instance)) == (("bus", "car", "rail"), EXPECTED)


def test_svmlight(tmp_path):
    (tmp_path / "a.train").write_text(
        "# ranks\n2 qid:7 1:1 3:0.5 # a\n0 qid:7 3:2\n2 qid:7 1:4\n1 qid:9 1:1\n"
    )
    instance = from_choices(tmp_path / "a.train")
    assert (instance.states, summary(instance)) == ((7, 9), [[(1, -1.5), (4, -2)], []])
    (tmp_path / "a.train").write_text("2 qid:7 1:1\n0 qid:7 1:\n")
    with pytest.raises(to.InputError, match="line 2"):
        to.read(tmp_path / "a.train")


def test_weights_replace_the_choices_and_round_off_does_not_break_their_ties():
    cheapest = from_choices(
        LONG.drop(columns="Took"), state="Trip", action="Mode", weights={"time": 0, "price": -1}
    )
    assert [cheapest.actions[action] for action in cheapest.policy] == ["bus", "bus"]
    table = {"state": [1, 1], "action": ["a", "b"], "x": [1, 0], "y": [1, 0], "z": [0, 1]}
    assert from_choices(table, weights=[0.1, 0.2, 0.3]).policy.tolist() == [[True, True]]


@pytest.mark.parametrize(
    ("table", "change", "message"),
    [
        (LONG, {"features": None}, "column 'note': 'v' is not a number.*--features"),
        (LONG, {"chosen": "pick"}, "'pick' not found.*--chosen"),
        (LONG, {"weights": [1]}, "one number for each feature"),
        (LONG, {"sheet": "A"}, "only to a file"),
        (LONG.assign(time=[1, 2, np.nan, 4, 5]), {}, "row 2, column 'time'"),
        (LONG.assign(Trip=[1, 1, 1, None, 2]), {}, "row 3, column 'Trip'"),
        (LONG.assign(Took=[0, 1, 0, 2, 0]), {}, "row 3, column 'Took'"),
        (LONG, {"wide": True, "action": None, "chosen": "Mode"}, "no column is named"),
        ([1], {}, "must be a DataFrame"),
    ],
)
def test_bad_tables(table, change, message):
    with pytest.raises(to.InputError, match=message):
        from_choices(table, **{**ROLES, **change})


def test_workbooks_of_every_kind_and_their_traps(tmp_path):
    path, book = tmp_path / "a.xlsx", openpyxl.Workbook()
    for row in [["Pets"], [], ["name", "fur", "wings"], ["cat", 1, None], ["bat", 1, 1]]:
        book.active.append(row)
    book.save(path)
    assert to.read(path).matrix.tolist() == [[1, 0], [1, 1]]
    assert to.read(path, replacement=True).guess(["wings"]) == "bat"
    book.create_sheet("Notes").append(["=1+1"])
    book.save(path)
    for sheet, message in [(None, "--sheet"), ("Notes", "no saved result"), ("X", "no sheet")]:
        with pytest.raises(to.InputError, match=message):
            to.read(path, sheet=sheet)
    assert len(to.read(path, sheet="Sheet")) == 2
    path.write_bytes(path.read_bytes()[:300])
    with pytest.raises(to.InputError, match="damaged"):
        to.read(path)


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        (
            "travelmode_long.csv",
            "--state individual --action mode --chosen choice --features ttme,gc",
        ),
        (
            "swissmetro_long.csv",
            "--state custom_id --action mode_id --features travel_time,travel_cost --weights -1,-2",
        ),
        ("fishing_wide.csv", "--wide --chosen mode"),
        ("trec_news_2018.train", ""),
    ],
)
def test_real_tables_from_the_command_line(outside_data, cli, tmp_path, name, flags):
    source, saved = [outside_data / "tables" / name, *flags.split()], tmp_path / "lesson.json"
    code, _, err = cli("teach", *source, "--on-conflict", "drop", "-o", saved)
    (lesson,) = json.loads(saved.read_text())
    assert (code, lesson["status"], "set aside" in err) == (0, "optimal", True)
    assert cli("verify", *source, saved)[0] == 0
