"""Tables of labelled rows, and LIBSVM files, as people save them."""

import io

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import teachopt as to

FRAME = pd.DataFrame({"w": [1.5, 2.5, 7.0], "n": [3, 4, 9], "kind": ["a", "a", "b"]})
ROWS = [[1.5, 3], [2.5, 4], [7, 9]]


@pytest.fixture
def read(tmp_path):
    def from_text(text, **options):
        (tmp_path / "t.csv").write_text(text, encoding="utf-8")
        return to.read(tmp_path / "t.csv", **options)

    return from_text


@pytest.mark.parametrize(
    "text",
    [
        FRAME.to_csv(),
        FRAME.to_csv(index=False),
        FRAME.to_csv(index=False, sep="\t"),
        FRAME.to_csv(index=False, sep=";", decimal=","),
        FRAME.to_csv(index_label=False),
        FRAME.set_axis([0, 1, 0]).to_csv(),
        FRAME.reset_index().to_csv(),
        FRAME[["kind", "w", "n"]].to_csv(index=False),
        pd.read_csv(io.StringIO(FRAME.to_csv())).to_csv(),
        "Survey of kind\nExported,2024,\n\n" + FRAME.to_csv(index=False),
    ],
)
def test_however_it_was_saved(read, text):
    pool = read(text, label="Kind")
    assert (pool.X.tolist(), pool.y.tolist()) == (ROWS, ["a", "a", "b"])
    assert (list(pool.states), pool.feature_names) == ([0, 1, 2], ("w", "n"))


def test_a_workbook(tmp_path):
    FRAME.set_axis(list("pqr")).to_excel(tmp_path / "t.xlsx")
    pool = to.read(tmp_path / "t.xlsx", label="kind")
    assert (pool.X.tolist(), pool.states, pool.name) == (ROWS, ("p", "q", "r"), "t")


@pytest.mark.parametrize("header", ["Id", "PassengerId", "sample_id"])
def test_an_id_names_the_rows(read, header):
    text = f"{header},acid,y\n7,1,a\n3,2,b\n"
    pool = read(text, label="y")
    assert (pool.states, pool.feature_names) == ((7, 3), ("acid",))
    assert read(text, label="y", features=[header]).X.tolist() == [[7], [3]]


def test_a_measured_index_is_a_feature(read):
    assert read("index,y\n1.33,a\n1.52,b\n", label="y").feature_names == ("index",)


def test_a_likely_id_is_no_silent_feature(read):
    counted = "case,v,y\n" + "".join(f"{row},0,a\n" for row in range(1, 13))
    repeated = "id,v,y\n5,1,a\n5,2,b\n"
    for text in counted, repeated, "index,v,y\n40,1,a\n95,2,b\n":
        name = text.partition(",")[0]
        with pytest.raises(to.InputError, match=f"'{name}' looks like an id"):
            read(text, label="y")
        assert read(text, label="y", features=[name, "v"]).feature_names == (name, "v")
    assert read(repeated, label="y", number_repeats=True).states == ("5", "5 (2)")


@pytest.mark.parametrize(
    ("cells", "classes"),
    [
        ("1.0 0.0 1", [1, 0, 1]),
        ("+1 -1 1.000000000000000000e+00", [1, -1, 1]),
        ("yes no None", ["yes", "no", "None"]),
        ("007 7 07", ["007", "7", "07"]),
        ("'-1' '+1'", ["'-1'", "'+1'"]),
        ("1 2 3+", ["1", "2", "3+"]),
    ],
)
def test_classes(read, cells, classes):
    found = read("v,y\n" + "".join(f"1,{cell}\n" for cell in cells.split()), label="y").y.tolist()
    assert list(map(repr, found)) == list(map(repr, classes))


def test_two_spellings_of_a_class_or_a_category(read):
    pool = read("t,y\nSan José,big cat\nSan\u00a0José,big  cat\n", label="y", many_valued="t")
    assert (pool.classes, pool.feature_names) == (("big cat",), ("t=San José",))
    for text in "t,y\na,Yes\na,yes\n", "t,y\nRome,a\nROME,a\n", "t,y\na,no\na,no.\n":
        with pytest.raises(to.InputError, match=r"line 3.*only in letter case"):
            read(text, label="y", many_valued="t")


def test_codes_are_split_but_a_slip_among_measurements_is_not(read):
    pool = read("code,y\n17,a\n23,a\nAB 4,b\n", label="y", many_valued="all")
    assert pool.feature_names == ("code=17", "code=23", "code=AB 4")
    with pytest.raises(to.InputError, match="line 4, column 'kg': '2,5o'"):
        read("kg;y\n1,5;a\n2;a\n2,5o;b\n", label="y", many_valued="all")


def test_our_own_pool_opens_whatever_it_holds(tmp_path):
    pool = to.Pool(np.arange(12)[:, None], ["Aa", "aa"] * 6, feature_names=["sample_id"])
    to.write(pool, tmp_path / "p.csv")
    with pytest.warns(UserWarning, match="differ only in spelling"):
        back = to.read(tmp_path / "p.csv", label="label")
    assert (back.X.tolist(), back.y.tolist()) == (pool.X.tolist(), pool.y.tolist())
    assert back.feature_names == ("sample_id",)


def test_a_feature_of_marks_and_blanks(read):
    assert read("v,ok,y\n1,X,a\n2,,b\n", label="y").X.tolist() == [[1, 1], [2, 0]]
    with pytest.raises(to.InputError, match="line 4, column 'ok': the cell is blank"):
        read("v,ok,y\n1,y,a\n2,n,b\n3,,b\n", label="y")


def test_a_title_hides_no_header_and_no_row(read):
    assert read("Study,,by Ann\ny,400,410\na,1,2\nb,2,3\n", label="y").X.shape == (2, 2)
    with pytest.raises(to.InputError, match="line 1, column 'x2': the cell is blank"):
        read("a,,\nb,1,2\na,3,4\n", label=1, header=False)


def test_text_and_gaps_on_request(read):
    text = "town,ok,v,y\nA,yes,1,a\nB,no,?,a\nB,no,3,NA\nC,no,4,b\n"
    with pytest.warns(UserWarning, match="left out 2 rows of 4"):
        pool = read(text, label="y", many_valued="all", missing="drop")
    assert (pool.X.tolist(), pool.states) == ([[1, 0, 1, 1], [0, 1, 0, 4]], (0, 3))
    assert pool.feature_names == ("town=A", "town=C", "ok", "v")
    pool = read(text, label="y", features="v", missing="value")
    np.testing.assert_array_equal(pool.X.ravel(), [1, np.nan, 3, 4])
    assert pool.y.tolist() == ["a", "a", "NA", "b"]


def test_without_a_header(read):
    pool = read("1,2,3\n4,5,6\n1,2,3\n", label=2, header=False)
    assert (pool.X.tolist(), pool.y.tolist()) == ([[1, 3], [4, 6], [1, 3]], [2, 5, 2])
    assert pool.feature_names == ("x1", "x3")


def test_numbers_as_headers(read):
    assert read("400,410,y\n1,2,a\n3,4,b\n", label="y").feature_names == ("400", "410")
    assert read("0,1,2\n1,2,0\n3,4,1\n", label=2, header=True).y.tolist() == [0, 1]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("v,species\n1,a\n", {"label": "specie"}, "did you mean 'species'"),
        ("v,w,k\n1,2,y\n3,4,y\n", {}, "no column 'y'; the columns are 'v'"),
        ("1.5,2,a\n2.5,3,b\n", {}, "line 1 looks like data.*--no-header"),
        ("1.5,2,1\n2.5,3,0\n", {"label": 2}, "line 1 could be a header"),
        ("v,y\n1,a\n2,\n", {}, "line 3, column 'y': the cell is blank; --missing drop"),
        ("v,y\n1,a\n2,\n", {"missing": "value"}, "line 3, column 'y': the cell is blank"),
        ("v,y\n1,a\nNA,b\n", {}, "line 3, column 'v': 'NA' is a missing value"),
        ("v,y\n?,a\n", {"missing": "drop"}, "every row"),
        ("v,y\n1,a\n2,a\n3o,b\n", {}, "line 4, column 'v': '3o' is not a number"),
        ("t,u,y\nred,x,a\nblue,y,b\n", {}, "text in 't', 'u'.*--many-valued"),
        ("v,w,y\n1,2,a\n3,,b\n", {"missing": "drop"}, "class 'b'.*column 'w'"),
        ("v,y\n0,a\nT,a\n1,b\n", {}, "line 3, column 'v': 'T' is not a number"),
        ("id,v,user_id,label\na,1,7,p\nb,2,9,q\n", {"label": "label"}, "'user_id' looks like"),
        ("v,y\n1,0.5\n2,1\n", {}, "'y' must hold classes"),
        ("v,,y\n1,2,a\n", {}, "column 2 has no header"),
        ("id,y\n1,a\n", {}, "no feature columns"),
        ("v,y\n1,a\n", {"features": ["v", "y"]}, "cannot also be a feature"),
        ("v,y\n1,a\n", {"wide": True}, "wide does not apply"),
        ("v,y\n1,a\n", {"kind": "concepts"}, "label does not apply"),
        ("v,y\n", {}, "no rows"),
    ],
)
def test_refusals(read, text, options, message):
    with pytest.raises(to.InputError, match=message):
        read(text, **{"label": "y", **options})


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_a_written_pool_reads_back(tmp_path, form):
    rows, names = [[0.1 + 0.2, 0, 1], [1e-300, -2, 0]], ("label", "=A1", 3)
    pool = to.Pool(form(rows), ["=a", "b,c"], states=["+x", "y"], feature_names=names)
    to.write(pool, tmp_path / "p.csv")
    back = to.read(tmp_path / "p.csv", label="label")
    assert (back.X.tolist(), back.y.tolist()) == (rows, ["=a", "b,c"])
    assert (back.states, back.feature_names) == (("+x", "y"), names)


def test_what_cannot_be_written(tmp_path):
    with pytest.raises(to.InputError, match="Pool of numbers"):
        to.write(to.Pool(["some text"], [0]), tmp_path / "p.csv")
    with pytest.raises(to.InputError, match=r"end the name with \.csv"):
        to.write(to.Pool([[1]], [0]), tmp_path / "p.npz")
    assert not list(tmp_path.iterdir())


def test_libsvm(read):
    text = "# made by hand\n-1\n+1 7:0.5 2:1 # a note\n-1 2:3\n"
    pool = read(text)
    assert (pool.X.tolist(), pool.y.tolist()) == ([[0, 0], [1, 0.5], [3, 0]], [-1, 1, -1])
    assert (pool.feature_names, read(text, features="7").feature_names) == (("x2", "x7"), ("x7",))
    wide = read("".join(f"{row % 2} {row}:2\n" for row in range(9)))
    assert wide.X.toarray().tolist() == (2 * np.eye(9)).tolist()


@pytest.mark.parametrize("line", ["0.5 1:1", "1,2 1:1", "1 1:1 1:2", "1 1:nan", "1 1"])
def test_a_bad_libsvm_line(read, line):
    with pytest.raises(to.InputError, match="line 3"):
        read(f"1 1:1\n0 1:2\n{line}\n")


def test_a_header_like_libsvm_is_still_a_concept_table(read):
    assert list(read("0 1:2 1:3\n7 1 0\n8 0 1\n", header=True, names=True).concepts) == [7, 8]
