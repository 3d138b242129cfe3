"""Ranking files, and lists of pairs."""

import pytest
from scipy import sparse

import teachopt as to

BIG = 17 * 10**17


@pytest.fixture
def read(tmp_path):
    def of(text, **options):
        (tmp_path / "a.txt").write_text(text)
        return to.read(tmp_path / "a.txt", **options)

    return of


def test_large_integers_stay_exact(read):
    found = read(f"{BIG} qid:1 1:{BIG + 1} 2:1\n{BIG + 1} qid:1 1:{BIG} 2:0\n")
    assert (found.features.tolist(), found.policy.tolist()) == ([[[BIG + 1, 1], [BIG, 0]]], [1])
    mixed = f"1 qid:1 2:0.5\n0 qid:1 7:{BIG + 1}\n"
    with pytest.raises(to.InputError, match="line 2, feature 7: an integer above 2\\^53"):
        read(mixed)
    assert read(mixed, features=[7]).features.tolist() == [[[0], [BIG + 1]]]
    assert read(mixed, features=[2]).features.tolist() == [[[0.5], [0]]]


def test_sparse_data_stays_sparse(read):
    found = read("".join(f"{i % 2} qid:{i // 2} {i}:1\n" for i in range(9000)))
    assert (sparse.issparse(found.features), found.features.nnz) == (True, 9000)


@pytest.mark.parametrize("first", ["2e-05", "-1", "+3.5", "1E3"])
def test_any_relevance_begins_a_ranking(read, first):
    found = read(f"{first} qid:1 1:2 2:1\n-9 qid:1 1:1 2:1\n", kind="concepts")
    assert isinstance(found, to.LinearInstance)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 qid:1 5:nan 9:1\n0 qid:1 5:1\n", "line 1, feature 5: 'nan' is not a finite"),
        ("1 qid:1 3:1\n0 qid:1 3:1 8:2 3:7\n", "line 2: index 3 comes twice"),
        ("1 qid:1 3:1\n0 qid:1 3=1\n", "line 2: expected index:value.*'3=1'"),
        ("1 3:1\n0 qid:1 3:1\n", "line 1: qid: and the query's number are missing"),
        ("nan qid:1 3:1\n0 qid:1 3:2\n", "line 1: expected a relevance first"),
        ("qid:1 3:1\nqid:1 3:2\n", "line 1: expected a relevance first"),
        ("0.5 3:1\n0 3:2\n", "line 1: .*qid: is missing"),
        ("1 3:1\n0 3:inf\n", "line 2, feature 3"),
    ],
)
def test_an_error_names_the_line_and_the_index(read, text, message):
    with pytest.raises(to.InputError, match=message):
        read(text)


def test_queries_from_a_file_beside_it(read, tmp_path, cli):
    text = "2 1:5\n0 1:2\n1 1:7\n0 1:1\n3 1:9\n"
    assert isinstance(read(text, kind="concepts"), to.Pool)
    assert (
        "no line has qid:" in cli("teach", tmp_path / "a.txt", "--learner", "nearest-neighbor")[2]
    )
    (tmp_path / "a.txt.query").write_text("2\n3\n")
    assert read(text).policy.tolist() == [0, 2]
    (tmp_path / "a.txt.query").write_text("2\n2\n")
    with pytest.raises(to.InputError, match=r"a\.txt\.query: its queries have 4 lines"):
        read(text)


@pytest.mark.parametrize("header", ["", "user,item\n", "object,attribute\n"])
@pytest.mark.parametrize("names", [(1, 2, 3), ("owl", "bat", "ant")])
def test_pairs_are_read_as_such_or_refused(read, header, names):
    text = header + "{0},p\n{0},q\n{1},p\n{1},r\n{2},q\n{2},r\n".format(*names)
    with pytest.raises(to.InputError, match="--pairs"):
        read(text)
    found = read(text, pairs=True, header=bool(header))
    assert [found[name] for name in names] == [("p", "q"), ("p", "r"), ("q", "r")]


def test_two_many_valued_columns_are_still_read_when_asked_for(read):
    assert len(read("red,s\nred,l\nblue,s\nblue,l\nred,m\n", many_valued="all", header=False)) == 5
    with pytest.raises(to.InputError, match="--no-header"):
        read("a,p\n", pairs=True)
    with pytest.raises(to.InputError, match="line 1 could be a title"):
        read("Pets,\na,p\n", pairs=True, header=False)


@pytest.mark.parametrize("header", [",animal,has", '"","animal","has"', "animal,has"])
def test_pairs_with_row_numbers(read, header):
    text = f"{header}\n1,owl,wings\n2,bat,wings\n4,bat,fur\n"
    with pytest.raises(to.InputError, match="--pairs"):
        read(text)
    found = read(text, pairs=True, header=True)
    assert (len(found), found["owl"], found["bat"]) == (2, ("wings",), ("wings", "fur"))


@pytest.mark.parametrize("feature", ["x7", "7", 7])
def test_a_feature_goes_by_its_name_or_its_number(read, feature):
    found = read("1 qid:1 2:5 7:3\n0 qid:1 7:1\n", features=[feature])
    assert found.features.tolist() == [[[3], [1]]]
