from functools import partial

import pytest

import teachopt as to
from teachopt.registry import PROFILE

CLEAN = "name,fur,wings,eggs\ncat,1,0,0\nnewt,0,0,0\nbât,1,1,0\nowl,0,1,1\n"
BODY = CLEAN.split("\n", 1)[1]
ROWS = [[1, 0, 0], [0, 0, 0], [1, 1, 0], [0, 1, 1]]
CXT = "B\n\n2\n3\n\ncat\nowl\nfur\nwings\neggs\nX..\n.XX\n"


def read_text(tmp_path, text, name="class.csv", **options):
    (tmp_path / name).write_text(text, encoding="utf-8")
    return to.read(tmp_path / name, **options)


def contents(concepts):
    return {label: concepts[label] for label in concepts}


def without_names(text):
    return "".join(line.split(",", 1)[1] for line in text.splitlines(keepends=True))


SAVED_AS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "X and blank": CLEAN.replace("1", "X").replace("0", "").replace("name", ""),
    "y and n": CLEAN.replace("1", " y").replace("0", " N"),
    "TRUE and FALSE": CLEAN.replace("1", "TRUE").replace("0", "FALSE"),
    "plus and minus one": CLEAN.replace("0", "-1"),
    "x and o": CLEAN.replace("1", "x").replace("0", "o"),
    "exponents": CLEAN.replace("0", "0.0E+00").replace("1", "1.0E+00"),
    "names last": "fur,wings,eggs,Name\n1,0,0,cat\n0,0,0,newt\n1,1,0,bat\n0,1,1,owl\n",
    "names in the middle": "fur,pet,wings,eggs\n1,cat,0,0\n0,newt,0,0\n1,bat,1,0\n0,owl,1,1\n",
    "floats": CLEAN.replace("0", "0.0").replace("1", "1.0"),
    "title": "Animals,,,\n\n" + CLEAN,
    "comment": "# made in 2020, by us, at home, twice, really\n" + CLEAN,
    "no header": BODY,
    "no header, blank cells": BODY.replace("1", "x").replace("0", ""),
    "no names": without_names(CLEAN),
    "neither": without_names(BODY),
    "spaces": without_names(BODY).replace(",", " "),
    "numbered header": "0,1,2\n" + without_names(BODY),
    "marks as header": "x,y,t\n" + without_names(BODY),
    "no corner": CLEAN.removeprefix("name,"),
    "row numbers": "".join(f"{n or ''},{line}\n" for n, line in enumerate(CLEAN.splitlines())),
    "row numbers before any names": "".join(
        f"{n or ''},{line}\n" for n, line in enumerate(CLEAN.replace("name", "animal").splitlines())
    ),
    "a title and no header": "Animals,,\n" + without_names(BODY),
    "trailing commas": CLEAN.replace("\n", ",\n"),
}


@pytest.mark.parametrize("how", SAVED_AS)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, how):
    assert read_text(tmp_path, SAVED_AS[how]).matrix.tolist() == ROWS


def test_an_empty_concept_is_neither_a_title_nor_a_blank_row(tmp_path):
    text = "newt,,,\ncat,x,,\nowl,,x,x\n"
    with pytest.raises(to.InputError, match="line 1 could be a title or an empty concept"):
        read_text(tmp_path, text)
    assert read_text(tmp_path, text, header=False).concepts == ("newt", "cat", "owl")
    with pytest.raises(to.InputError, match=r"line 3 .* empty concept"):
        read_text(tmp_path, "fur,wings\nx,\n,\n,x\n")


def test_a_narrow_header_is_no_title(tmp_path):
    assert read_text(tmp_path, "p,q,,\n1,0,,\n0,1,,\n").domain == ("p", "q")


def test_many_valued_columns_and_missing_cells(tmp_path):
    text = "name,legs,tail\ncat,4,y\nowl,2,?\neel,0,n\n"
    split = partial(read_text, tmp_path, text, many_valued="legs")
    assert contents(split(missing="false")) == {
        "cat": ("legs=4", "tail"),
        "owl": ("legs=2",),
        "eel": ("legs=0",),
    }
    assert split(missing="value")["owl"] == ("legs=2", "tail=?")
    with pytest.warns(UserWarning, match="left out 1 row of 3"):
        assert split(missing="drop").concepts == ("cat", "eel")
    assert split(features="LEGS").domain == ("legs=0", "legs=2", "legs=4")
    assert len(read_text(tmp_path, CLEAN, many_valued="all").domain) == 6


def test_repeated_names_can_be_numbered(tmp_path):
    concepts = read_text(tmp_path, CLEAN.replace("owl", "cat"), number_repeats=True)
    assert concepts.concepts == ("cat", "newt", "bât", "cat (2)")


BAD_FILES = [
    ("a.csv", CLEAN.replace("bât,1,1,0", "bât,1,1"), "line 4 has 3 cells"),
    ("a.csv", CLEAN.replace("bât,1,1,0", "bât,1,1,0,1"), "line 4 has 5 cells"),
    ("a.csv", CLEAN.replace("bât,1", "bât,2"), "line 4, column 'fur': '2'.*--many-valued"),
    ("a.csv", BODY.replace("cat,1", "cat,l"), "line 1 could be a header"),
    ("a.csv", CLEAN.replace("bât,1", "bât,?"), "line 4, column 'fur'.*--missing"),
    ("a.csv", CLEAN.replace("owl", "cat"), "line 5: the name 'cat' is also on line 2"),
    ("a.csv", CLEAN.replace("eggs", "fur"), "'fur' appears twice"),
    ("a.csv", "name,odor\na,f\nb,n\n", "mixes the marks"),
    ("a.csv", "c1,1,0,q\nc2,1,1,0\nc3,1,0,0\n", "line 1 could be a header"),
    ("a.csv", "name,a,b,sum\np,1,1,2\nq,1,1,2\n", "column 'sum'.*--many-valued.*--features"),
    ("a.csv", "name,a,b\np,1,0\nq,,1\n", "line 3, column 'a': the cell is blank.*--missing"),
    ("a.csv", "pear,green\nplum,blue\nfig,blue\n", "--header.*--many-valued"),
    ("a.csv", "legs,tail\n4,y\n2,n\n", "'legs' could hold names or values"),
    ("a.csv", "kind,a\nbird,1\nbird,0\nbird,1\n", "column 'kind'.*--many-valued"),
    ("a.arff", "% Zoo\n@RELATION zoo\n@attribute a {0,1}\n@data\n1\n", "ARFF"),
    ("a.csv", "cls,x,y\nc1,y,n\nc2,n,y\n", "--header"),
    ("a.csv", "name,a\nc1,1\nc2,0\nc3,-1\n", "mixes the marks"),
    ("a.csv", "name,a,Notes\nc1,1,seen\nc2,0,seen\n", "Notes.*--features"),
    ("a.csv", "pet,0,1\ncat,1,0\nowl,1,1\n", "--no-header"),
    ("a.csv", "newt,,,\n" + BODY, "title or an empty concept"),
    ("a.csv", "0,1\n1,1\n", "--no-header"),
    ("a.cxt", CXT[:-4], "need 7 lines"),
    ("a.cxt", CXT.replace(".XX", ".X"), "line 12 has 2 cells"),
    ("a.cxt", CXT.replace(".XX", ".?X"), "line 12, cell 2"),
    ("a.cxt", CXT.replace("owl", "cat"), "line 7: the name 'cat'"),
    ("a.cxt", CLEAN, "begins with B"),
    ("a.json", '{"kind": "concept-class", "version": 1, "concepts": [[1], [2]]}', "pairs"),
]


@pytest.mark.parametrize(("name", "text", "message"), BAD_FILES, ids=[bad[2] for bad in BAD_FILES])
def test_bad_files_name_the_line(tmp_path, name, text, message):
    with pytest.raises(to.InputError, match=message):
        read_text(tmp_path, text, name)


@pytest.mark.parametrize("title", ["", "Animals", "2024"])
def test_a_context_may_have_a_name(tmp_path, title):
    text = CXT.replace("B\n", f"B\n{title}").replace("\n", "\r\n")
    assert contents(read_text(tmp_path, text, "a.cxt")) == {
        "cat": ("fur",),
        "owl": ("wings", "eggs"),
    }


@pytest.mark.parametrize("suffix", ["csv", "cxt", "json"])
def test_round_trips(tmp_path, suffix):
    awkward = to.ConceptClass({"=1+1": ["x", "y"], "a, b": [], "名": ["y"]})
    roles = to.ConceptClass({"a": ["state"], "b": ["action"]})
    for concepts in (awkward, roles, to.families.thresholds(1), to.ConceptClass.from_matrix(ROWS)):
        to.write(concepts, tmp_path / f"class.{suffix}")
        assert contents(to.read(tmp_path / f"class.{suffix}")) == contents(concepts)


@pytest.mark.parametrize("measure", PROFILE)
def test_results_round_trip_and_still_verify(tmp_path, measure):
    concepts = to.ConceptClass({1: [(0, 1)], "1": [(0, 1), 2], (2, "b"): [2], None: []})
    result = to.dimension(concepts, measure)
    to.write(result, tmp_path / "result.json")
    back = to.read(tmp_path / "result.json")
    assert (back.value, back.teacher, back.to_dict()) == (
        result.value,
        result.teacher,
        result.to_dict(),
    )
    assert to.verify(concepts, back).valid


@pytest.mark.parametrize(
    ("name", "options", "shape"),
    [
        ("zoo.data", {"number_repeats": True, "many_valued": [14, 18]}, (101, 15 + 6 + 7)),
        ("house-votes-84_header.csv", {"missing": "false", "many_valued": "Class"}, (435, 2 + 16)),
        ("livingbeings_de.cxt", {}, (8, 9)),
        ("seasoningplanner_de.cxt", {}, (56, 37)),
    ],
)
def test_real_tables(outside_data, name, options, shape):
    assert to.read(outside_data / "contexts" / name, **options).matrix.shape == shape


def test_a_saved_result_with_sets_as_labels_verifies(tmp_path):
    concepts = to.ConceptClass({frozenset({1}): [frozenset("ab")], frozenset(): []})
    to.write(to.dimension(concepts, "td"), tmp_path / "a.json")
    assert to.verify(concepts, to.read(tmp_path / "a.json")).valid
