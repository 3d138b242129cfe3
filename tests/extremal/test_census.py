"""`census`, against brute force and the known counts."""

import io
import json
from concurrent.futures import ProcessPoolExecutor
from itertools import permutations
from multiprocessing import get_context

import pandas as pd
import pytest

import teachopt as to
from teachopt.core.pacing import never_stop
from teachopt.extremal.census import by_halves
from tests import concept_oracle as oracle

AT_ONCE = ["vcd", "td", "td-min", "rtd"]


def least_image(code, points, flips):
    concepts = [c for c in range(2**points) if code >> c & 1]
    return min(
        sum(1 << (sum((c >> i & 1) << order[i] for i in range(points)) ^ flip) for c in concepts)
        for order in permutations(range(points))
        for flip in range(2**points if flips else 1)
    )


def counts(column):
    return column.value_counts().sort_index().tolist()


@pytest.mark.parametrize("points", [1, 2, 3])
@pytest.mark.parametrize(
    "measures", [[*AT_ONCE, "nctd", "td-avg", "std", "xtd", "lbtd"], ["td+", "nctd+", "rtd"]]
)
def test_against_brute_force(points, measures):
    rows = to.census(points, measures)
    flips = "td+" not in measures
    codes = {least_image(code, points, flips) for code in range(1, 2**2**points)}
    assert rows["code"].tolist() == sorted(codes)
    assert len(rows) == ([2, 5, 21] if flips else [3, 11, 79])[points - 1]
    assert list(rows.columns) == ["code", "size", *measures]
    for row in rows.to_dict("records"):
        concepts = to.families.from_code(row["code"], points)
        assert row["size"] == len(concepts)
        assert [row[m] for m in measures] == [oracle.value(concepts, m) for m in measures]


def test_four_points():
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        rows = to.census(4, ["nctd", *AT_ONCE], executor=pool)
    assert counts(rows["rtd"]) == [1, 34, 296, 69, 1]
    assert counts(rows["nctd"]) == [1, 111, 289]
    assert rows["code"].tolist() == by_halves(4, never_stop).tolist()
    for row in rows.to_dict("records"):
        concepts = to.families.from_code(row["code"], 4)
        assert [row[m] for m in AT_ONCE] == [oracle.value(concepts, m) for m in AT_ONCE]


def test_five_points():
    rows = to.census(5, AT_ONCE)
    assert len(rows) == 1_228_157
    assert counts(rows["vcd"]) == [1, 53, 50354, 1123059, 54689, 1]
    above = rows[rows["rtd"] > rows["vcd"]].sort_values("size")
    assert above["size"].tolist() == [10, 20, 21, 22]
    assert to.families.from_code(above["code"].iloc[0], 5).is_isomorphic(to.families.warmuth())
    assert [rows["size"][rows["td"] <= d].max() for d in (2, 3, 4)] == [10, 20, 25]
    for row in rows.sample(15, random_state=0).to_dict("records"):
        concepts = to.families.from_code(row["code"], 5)
        assert row["code"] == least_image(row["code"], 5, flips=True)
        assert [row[m] for m in AT_ONCE] == [oracle.value(concepts, m) for m in AT_ONCE]


def test_without_presolve_the_models_agree():
    assert to.census(2, AT_ONCE, presolve=False).equals(to.census(2, AT_ONCE))


def test_a_stop_keeps_the_rows():
    with pytest.warns(UserWarning, match="3,983 classes lack a value"):
        rows = to.census(4, ["nctd+"], time_limit=0)
    assert (len(rows), rows.attrs["stopped"]) == (3983, "time_limit")
    assert rows["nctd+"].isna().all()


@pytest.mark.parametrize(
    ("points", "measures", "error", "message"),
    [
        (6, ["vcd"], to.LimitError, "points in a census: 6, and the limit is 5"),
        (5, ["vcd", "nctd+"], to.LimitError, "nctd\\+ changes when .* at most 4 points"),
        (3, ["vdc"], to.InputError, "did you mean 'vcd'"),
        (0, ["vcd"], to.InputError, "points must be a whole number"),
    ],
)
def test_refusals(points, measures, error, message):
    with pytest.raises(error, match=message):
        to.census(points, measures)


@pytest.mark.parametrize(("code", "message"), [(0, "at least 1"), (16, "below 2\\^4")])
def test_a_code_out_of_range(code, message):
    with pytest.raises(to.InputError, match=message):
        to.families.from_code(code, 2)


def test_the_command(cli):
    assert cli("census", 3)[1].startswith("21 classes on 3 points")
    table = pd.read_csv(io.StringIO(cli("census", 3, "--format", "csv")[1]))
    assert table.equals(to.census(3))
    rows = json.loads(cli("census", 1, "--measure", "td+", "--format", "json")[1])
    assert rows[-1] == {"code": 3, "size": 2, "td+": None}
    assert cli("census", 4, "--time-limit", 0)[0] == 3
    assert cli("dimension", "code:255,3", "--measure", "vcd")[0] == 0
