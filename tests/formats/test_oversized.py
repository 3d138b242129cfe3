"""Files whose shape is far larger than their data, and files with very many rows."""

import gzip
import re
import tracemalloc
from contextlib import contextmanager

import numpy as np
import openpyxl
import pytest
from scipy import sparse

import teachopt as to
from teachopt.core.contents import lines_of

TABLES = "teachopt.formats.tables"
LAST_COLUMN = 2**14


@pytest.fixture
def read(tmp_path):
    def from_text(text, name="t.csv", **options):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return to.read(tmp_path / name, **options)

    return from_text


@pytest.fixture
def read_book(tmp_path):
    def from_cells(rows, strays, **options):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        for (line, column), value in strays.items():
            book.active.cell(line, column, value)
        book.save(tmp_path / "t.xlsx")
        return to.read(tmp_path / "t.xlsx", **options)

    return from_cells


@contextmanager
def at_most(megabytes):
    tracemalloc.start()
    try:
        yield
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < megabytes * 10**6


def test_a_stray_cell_beside_the_header_pads_no_row(read_book):
    rows = [["v", "y"], *([n, "ab"[n % 2]] for n in range(0, 6000, 3))]
    with at_most(20):  # padded, the rows would take 32 MB
        pool = read_book(rows, {(1, 2000): "note"}, label="y", features="v")
    assert pool.X.ravel().tolist() == list(range(0, 6000, 3))


def test_a_stray_cell_beside_the_data_is_named(read_book):
    rows = [["name", "x", "z"], ["a", 1, 0], ["b", 0, 1], ["c", 1, 1]]
    with pytest.raises(to.InputError, match="line 3 has 16384 cells"):
        read_book(rows, {(3, LAST_COLUMN): "oops"})


def test_the_last_row_of_a_sheet_is_read(read_book, monkeypatch):
    rows, strays = [["name", "x"], ["a", 1]], {(2**20, 1): "b", (2**20, 2): 0}
    assert read_book(rows, strays).matrix.tolist() == [[True], [False]]
    monkeypatch.setattr(f"{TABLES}.workbook._MOST_EMPTY_ROWS", 100)
    with pytest.raises(to.LimitError, match="empty rows follow line 2"):
        read_book(rows, strays)


def test_mostly_blank_tables_read_right(read, read_book):
    matrix = np.random.default_rng(0).random((90, 100)) < 0.02
    matrix[5], matrix[:, 7], matrix[0, 9] = True, True, True
    header = ["name", *(f"e{n}" for n in range(100))]
    body = [[f"c{n}", *np.where(row, "X", "").tolist()] for n, row in enumerate(matrix)]
    rows = [header, *body[:40], header, *body[40:]]
    text = "".join(",".join(row) + "\n" for row in rows)
    for concepts in (read(text), read_book(rows, {})):
        assert concepts.matrix.tolist() == matrix.tolist()
        assert list(concepts.domain) == header[1:]


def test_concepts_are_counted_before_they_are_read(read, monkeypatch):
    monkeypatch.setattr(f"{TABLES}.concepts.MAX_CONCEPTS", 10)
    with pytest.raises(to.LimitError, match="concepts before line 211"):
        read("a,b\n" + "1,0\n" * 300)
    # Neither a header that comes again nor a dropped row is a concept.
    assert len(read("a,b\n1,0\n" * 10, header=True)) == 10
    with pytest.warns(UserWarning, match="left out 300 rows"):
        assert len(read("a,b\n" + "1,?\n" * 300 + "1,0\n", missing="drop")) == 1
    choices = "".join(f"{n},a,1,2\n" for n in range(50))
    assert len(read("state,action,chosen,x\n" + choices).states) == 50


def test_surplus_lines_of_a_context_are_not_kept(read):
    with at_most(20), pytest.raises(to.InputError, match="the file has 200000"):
        read("B\n\n1\n1\n" + "X.\n" * 200_000, "t.cxt")


def test_unpacking_stops_at_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr("teachopt.core.contents.MAX_FILE_BYTES", 1000)
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(b"1,0\n" * 251))
    with pytest.raises(to.LimitError, match="bytes in the file: 1,004"):
        to.read(tmp_path / "t.csv.gz")


@pytest.mark.parametrize("end", ["", "\n"])
def test_lines_are_whole_across_blocks(end):
    text = "\n".join("x" * (n % 50) for n in range(1, 9999)) + end
    assert list(lines_of(text)) == text.splitlines(keepends=True)


def own_actions(states):
    rows = (f"{n // 2},a{n},{n % 2},{n}\n" for n in range(2 * states))
    return "state,action,chosen,x\n" + "".join(rows)


RANKING = "".join(f"{n % 2} qid:{n // 2} {10**n}:{n + 1} 5000000:0.5\n" for n in range(12))
RAGGED = "".join(f"{n % 2} qid:{n // 2} {n}:{n + 1}\n" for n in range(12))
WIDE = "chosen,p.a,p.b,p.c,p.d,p.e,p.f,p.g,p.h," + ",".join(f"{s}.a" for s in "qrstuvwxyz") + "\n"
WIDE += "".join(f"{action}," + ",".join(map(str, range(1, 19))) + "\n" for action in "abh")


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (own_actions(9), {}),
        (own_actions(9), {"weights": [-1]}),
        (RANKING, {}),
        (RAGGED, {"weights": [1, 0.5, 4, 3, *[0] * 8]}),
        (WIDE, {"wide": True, "actions": list("abcdefgh"), "features": list("pqrstuvwxyz")}),
    ],
)
def test_sparse_choices_equal_the_dense(read, monkeypatch, tmp_path, text, options):
    full = read(text, **options)
    monkeypatch.setattr(f"{TABLES}.features._MOST_CELLS_ALWAYS_DENSE", 0)
    thin = read(text, **options)
    assert sparse.issparse(thin.features)
    assert thin.features.dtype == full.features.dtype
    assert thin.features.toarray().reshape(full.features.shape).tolist() == full.features.tolist()
    assert thin.policy.tolist() == full.policy.tolist()
    assert thin.available.tolist() == full.available.tolist()


def test_weights_choose_among_listed_features(read):
    # The scores are 1 and 1, then 12 and 12, then 0 and -6.
    best = read(RAGGED, weights=[1, 0.5, 4, 3, 0, -1, *[0] * 6]).policy
    assert best[:3].tolist() == [[True, True], [True, True], [True, False]]


def test_a_ranking_file_of_words_stays_sparse(read):
    text = "".join(f"{n % 2} qid:{n // 2} {n}:2\n" for n in range(10_000))
    with at_most(30):  # as an array, 800 MB
        instance = read(text)
    assert (instance.features != 2 * sparse.eye_array(10_000)).nnz == 0


def test_too_many_actions_get_a_remedy(read):
    with pytest.raises(to.LimitError, match=r"16,000 states and 32,000 actions.*within each state"):
        read(own_actions(16_000))


def test_a_category_of_ids_stays_sparse(read):
    text = "town,v,y\n" + "".join(f"t{n},0.5,a\n" for n in range(9000))
    pool = read(text, label="y", many_valued="all")
    expected = sparse.hstack([sparse.eye_array(9000), np.full((9000, 1), 0.5)])
    assert (expected != pool.X).nnz == 0


def test_a_sparse_ground_is_counted_before_it_is_filled():
    with pytest.raises(to.LimitError, match="cells in the class"):
        to.WSCLearner({n: {n: 1} for n in range(23_000)}, replacement=True)


def outcome(read, text, **options):
    try:
        pool = read(text, **options)
    except to.InputError as error:
        return str(error)
    return repr(pool.X.tolist()), pool.y.tolist(), list(pool.states), pool.feature_names


@pytest.fixture
def read_both_ways(read, monkeypatch):
    """With the numbers that pandas has typed, and then with every cell as text."""

    def outcomes(text, **options):
        typed = outcome(read, text, **options)
        monkeypatch.setattr(f"{TABLES}.sheet._PRINTED_NUMBER", re.compile("(?!)"))
        return typed, outcome(read, text, **options)

    return outcomes


@pytest.mark.parametrize(
    ("last", "fault"),
    [
        ("z,1.5,2,yes,a", None),
        (' z , 1e-3 ,2.5,No,"b,c"', None),
        ("\nz,1,2,yes,a", None),
        ("z,1,2,yes,a,,", None),
        ("id,v,n,ok,y", None),
        (",,,,", None),
        ("z,1,2,yes,", "line 303, column 'y': the cell is blank"),
        ("\nz,1,2,yes,", "line 304, column 'y': the cell is blank"),
        ('"two\nlines",1,2,yes,a\nz,NA,2,yes,a', "line 305, column 'v': 'NA'"),
        ("z,nan,2,yes,a", "line 303, column 'v': 'nan'"),
        ("z,inf,2,yes,a", "line 303, column 'v': 'inf'"),
        ("z,1,1_0,yes,a", "line 303, column 'n': '1_0'"),
        ("z,1,True,yes,a", "line 303, column 'n': 'True'"),
        (f"z,1,{2**53 + 1},yes,a", "would be rounded"),
        (f"z,{2**53 + 1},1,yes,a", "would be rounded"),
        ("z,1,2,yes", "line 303 has 4 cells"),
        ("z,1,2,yes,a,b", "line 303 has 6 cells"),
        ('z,1,2,yes,"a\nq,1,2,yes,a', "line 303: a quotation mark"),
    ],
)
def test_a_row_past_the_first_few_hundred(read_both_ways, last, fault):
    rows = [f"r{n},{n / 8},{n % 7},{('yes', 'no')[n % 2]},{'abc'[n % 3]}" for n in range(300)]
    typed, as_text = read_both_ways("\n".join(["Title", "id,v,n,ok,y", *rows, last]), label="y")
    assert typed == as_text
    assert fault in typed if fault else typed[1][:300] == list("abc" * 100)


@pytest.mark.parametrize(
    ("header", "row", "last", "expected"),
    [
        ("v,y", "r,2,a", "s,4,b", "[4]]"),
        ("7,z,y", "2,3,a", "7,z,y", "[2, 3]]"),
        ("v;y", "2;a", "1.234;b", "--decimal"),
        ("v;y", "2.5;a", "1.234;b", "[1.234]]"),
        ("v;w;y", "2;1,5;a", "1.234;2;b", "[1234.0, 2.0]]"),
    ],
)
def test_a_late_cell_is_read_like_an_early_one(read_both_ways, header, row, last, expected):
    first = row.replace("r,", "q,")
    rows = [first, *(row.replace("r,", f"r{n},") for n in range(300))]
    typed, as_text = read_both_ways("\n".join([header, *rows, last]), label="y")
    assert typed == as_text
    assert expected in str(typed)


def test_a_repeated_row_is_named_by_its_line(read):
    with pytest.raises(to.InputError, match="line 403 repeats line 6: state 1, action 'a3'"):
        read("Title\n" + own_actions(200) + "1,a3,0,0\n")
