"""Resuming from a results file, whatever has happened to it."""

import csv
import io
from pathlib import Path

import pandas as pd
import pytest

import teachopt as to
from teachopt.bench.results import read_rows

RESULTS = Path("runs.csv")


@pytest.fixture
def race(triangle, solved_here):
    """Two runs are in the file already. The names are ones that reading could change."""

    def run(**options):
        problems = {" =cafe\u0301, 1 ": triangle, 'crème "b"': triangle}
        return to.benchmark(problems, "highs", results=RESULTS, **options)

    run()
    solved_here.clear()
    return run


def test_a_line_torn_at_any_byte_costs_only_itself(race, solved_here):
    data, whole = RESULTS.read_bytes(), list(read_rows(RESULTS).values())
    for end in range(data.rindex(b"\n", 0, -1), len(data) - 1):
        RESULTS.write_bytes(data[:end])
        assert list(read_rows(RESULTS).values()) == whole[:1]
    race()
    assert (len(solved_here), len(pd.read_csv(RESULTS))) == (1, 2)


def as_european_spreadsheet(data):
    rows = list(csv.reader(io.StringIO(data.decode())))
    for row in rows[1:]:
        row[3:15] = [cell.upper().removesuffix(".0").replace(".", ",") for cell in row[3:15]]
    text = io.StringIO()
    csv.writer(text, delimiter=";").writerows(rows)
    return text.getvalue().encode("cp1252")


@pytest.mark.parametrize(
    "save",
    [
        bytes,
        bytes.rstrip,
        as_european_spreadsheet,
        lambda data: data.decode().replace("\n", "\r\n").encode("utf-8-sig"),
        lambda data: data.decode().encode("utf-16"),
        lambda data: data + b"," * 18 + b"\n",
        lambda data: data + data,
    ],
)
def test_a_file_saved_again_resumes_whole(race, solved_here, save):
    data = RESULTS.read_bytes()
    RESULTS.write_bytes(save(data))
    race()
    assert (solved_here, RESULTS.read_bytes()) == ([], data)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b"problem,", b"state,", "no column 'problem'"),
        (b"machine\n", b"machine,remark\n", "added column 'remark'"),
        (b"optimal,2.0", b"optimal,two", "line 2, column 'objective'"),
        (b"optimal", b"done", "status on line 2"),
    ],
)
def test_a_file_that_cannot_be_resumed_is_kept(race, old, new, cause):
    data = RESULTS.read_bytes().replace(old, new)
    RESULTS.write_bytes(data)
    with pytest.raises(to.InputError, match=cause):
        race()
    assert RESULTS.read_bytes() == data


def test_only_new_runs_are_made(race, solved_here, triangle):
    assert (len(race(repeat=2)), len(solved_here)) == (4, 2)
    for _ in range(2):
        assert (len(race(time_limit=None)), len(solved_here)) == (2, 4)
    Path(triangle).write_text(Path(triangle).read_text().replace("b + c >= 1", "b + c >= 0"))
    assert race()["objective"].tolist() == [1, 1]
    assert len(pd.read_csv(RESULTS)) == 8
