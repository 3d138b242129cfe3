import gzip
import io
import json
import pickle
import zipfile

import numpy as np
import pytest
from scipy import sparse

import teachopt as to
from tests.linear_oracle import differences_of, random_instance

CLEAN = (
    "state,action,chosen,price,time\n"
    "café,bus,1,1.5,30\ncafé,car,0,1200.25,10\nwork,bus,0,2,45\nwork,car,1,-3.5,15\nhome,bus,1,0,5\n"
)


def summary(instance):
    vectors = [sorted(differences_of(instance, [s])) for s in range(len(instance.states))]
    return list(instance.states), vectors


def read_bytes(tmp_path, data, name="table.csv", **options):
    (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return to.read(tmp_path / name, **options)


@pytest.mark.parametrize("suffix", ["json", "npz", "csv", "json.gz", "CSV"])
def test_round_trips(tmp_path, suffix):
    tower, ragged = to.families.polygon_tower(12), random_instance(3, states=4)
    labelled = to.LinearInstance(
        ragged.features,
        ragged.policy,
        available=ragged.available,
        states=["=1+1", 'a,"b"\nc', "'=x", "状态"],
    )
    single = to.LinearInstance(tower.features.astype(np.float32), tower.policy)
    for instance in (labelled, tower, single, to.families.maze(3)):
        to.write(instance, tmp_path / f"instance.{suffix}")
        back = to.read(tmp_path / f"instance.{suffix}")
        assert summary(back) == summary(instance)
        assert to.teach(back).size == to.teach(instance).size


@pytest.mark.parametrize("suffix", ["json", "npz"])
def test_wide_sparse_features_and_their_lesson_stay_sparse(tmp_path, suffix):
    instance = to.LinearInstance(sparse.eye(4000, 10_000), np.zeros(2000, int))
    to.write(instance, tmp_path / f"wide.{suffix}")
    assert (to.read(tmp_path / f"wide.{suffix}").features != instance.features).nnz == 0
    lesson = to.teach(instance)
    to.write(lesson, tmp_path / "lesson.json")
    assert (tmp_path / "lesson.json").stat().st_size < 10**6
    assert to.read(tmp_path / "lesson.json").to_dict() == lesson.to_dict()


def test_formulas_are_written_as_text(tmp_path):
    instance = to.LinearInstance([[[-1], [0]]], [0], states=["=cmd()"], actions=["@a", "-1"])
    to.write(instance, tmp_path / "safe.csv")
    assert (tmp_path / "safe.csv").read_text().splitlines()[1:] == [
        "'=cmd(),'@a,1,-1",
        "'=cmd(),-1,0,0",
    ]


SAVED_AS = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "utf-32": CLEAN.encode("utf-32"),
    "windows-1252": CLEAN.encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode()),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ",").replace("1200", "1.200"),
    "thousands": CLEAN.replace("1200.25", '"1,200.25"').replace("-", "−"),
    "excel hint": "sep=|\n" + CLEAN.replace(",", "|"),
    "title and blank rows": "Trips, by mode\n\n" + CLEAN.replace("\n", "\n,,,,\n"),
    "spaces and case": CLEAN.replace(",", " , ")
    .replace("state", "State")
    .replace("chosen", "CHOSEN"),
    "aligned by spaces": CLEAN.replace(",", "   "),
    "trailing commas": CLEAN.replace("\n", ",,\n"),
    "yes and blank": CLEAN.replace(",1,", ",Yes,").replace("car,0,", "car,,"),
    "R's row names": "".join(
        f"{n}," * bool(n) + f"{line}\n" for n, line in enumerate(CLEAN.splitlines())
    ),
    "joined files": CLEAN.replace("work,bus", CLEAN.splitlines()[0] + "\nwork,bus"),
    "row numbers": "".join(f"{n or ''},{line}\n" for n, line in enumerate(CLEAN.splitlines())),
}


@pytest.mark.parametrize("how", SAVED_AS)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, how):
    assert summary(read_bytes(tmp_path, SAVED_AS[how])) == (
        ["café", "work", "home"],
        [[(-1198.75, 20)], [(-5.5, -30)], []],
    )


@pytest.mark.parametrize("encoding", ["cp1251", "utf-16-le", "utf-16-be", "shift_jis"])
def test_any_encoding_can_be_named(tmp_path, cli, encoding):
    data = CLEAN.replace("café", "Омск").encode(encoding)
    assert read_bytes(tmp_path, data, encoding=encoding).states == ("Омск", "work", "home")
    (tmp_path / "costs.csv").write_bytes("state,cost\nОмск,3\nwork,1\nhome,1".encode(encoding))
    flags = ["--encoding", encoding, "--costs", tmp_path / "costs.csv", "--show"]
    assert "Омск" in cli("teach", tmp_path / "table.csv", *flags)[1]
    with pytest.raises(to.InputError, match="unknown encoding"):
        read_bytes(tmp_path, data, encoding="morse")


@pytest.mark.parametrize("delimiter", "\t;| ")
def test_a_point_may_group_thousands_wherever_commas_do_not_part_cells(tmp_path, delimiter):
    text = "state,action,chosen,x\ns,a,1,1.250\ns,b,0,7\n"
    assert read_bytes(tmp_path, text).features[0, 0, 0] == 1.25
    text = text.replace(",", delimiter)
    with pytest.raises(to.InputError, match="--decimal"):
        read_bytes(tmp_path, text)
    assert read_bytes(tmp_path, text, decimal=",").features[0, 0, 0] == 1250
    assert read_bytes(tmp_path, text.replace("7", "0.7")).features[0, 0, 0] == 1.25


def test_two_spellings_of_a_label(tmp_path):
    spaced = CLEAN.replace("work,bus", "to work,bus").replace("work,car", "to\u00a0 work,car")
    assert read_bytes(tmp_path, spaced).states == ("café", "to work", "home")
    # Labels that meet the same action, or the same state, cannot be one.
    twins = CLEAN.replace("work", "CAFÉ").replace("car", "BUS")
    found = read_bytes(tmp_path, twins)
    assert (found.states, found.actions) == (("café", "CAFÉ", "home"), ("bus", "BUS"))


@pytest.mark.parametrize("name", ["id", "trip_id", "Index", "av", "available", "x"])
def test_our_own_table_opens_whatever_its_features_look_like(tmp_path, name):
    counting, offered = np.arange(12).reshape(6, 2, 1), np.tile([[1], [0]], (6, 1, 1))
    for features in counting, offered:
        to.write(to.LinearInstance(features, [0] * 6, feature_names=[name]), tmp_path / "a.csv")
        back = to.read(tmp_path / "a.csv")
        assert (back.features.tolist(), back.feature_names) == (features.tolist(), (name,))
    # Earlier releases wrote such a name as it is.
    text = f"state,action,chosen,{name.replace('available', 'avail')}\ns,a,1,7\ns,b,0,3\n"
    assert read_bytes(tmp_path, text).features.tolist() == [[[7], [3]]]


def test_an_ambiguous_number_is_not_guessed(tmp_path):
    text = "state;action;chosen;x\ns;a;1;1,250\ns;b;0;0\n"
    with pytest.raises(to.InputError, match=r"line 2, column 'x': '1,250'.*--decimal"):
        read_bytes(tmp_path, text)
    assert read_bytes(tmp_path, text, decimal=",").features[0, 0, 0] == 1.25
    assert read_bytes(tmp_path, text, decimal=".").features[0, 0, 0] == 1250


def test_large_integers_in_a_table_stay_exact(tmp_path):
    text = f"state,action,chosen,x\ns,a,1,{10**17 + 1}\ns,b,0,{10**17}\n"
    assert summary(read_bytes(tmp_path, text))[1] == [[(1,)]]


def npz(**arrays):
    stream = io.BytesIO()
    np.savez(stream, **arrays)
    return stream.getvalue()


def document(**changes):
    good = {"kind": "linear-instance", "version": 1, "features": [[[1], [0]]], "policy": [0]}
    return json.dumps({**good, **changes})


GOOD_NPZ = npz(features=[[[1], [0]]], policy=[0], states=np.array([{}]))
BAD_INDEX = {"shape": [2, 1], "indptr": [0, 1, 1], "indices": [9], "data": [1]}


def test_other_arrays_in_an_archive_are_ignored(tmp_path):
    assert summary(read_bytes(tmp_path, GOOD_NPZ, "a.npz")) == ([0], [[(1,)]])


BAD_FILES = [
    ("a.csv", "", "empty"),
    ("a.csv", CLEAN[:-4], "line 6 has 4 cells"),
    ("a.csv", CLEAN.replace("45", "nan"), "line 4, column 'time': 'nan' is not a number"),
    ("a.csv", CLEAN.replace("45", ""), "line 4, column 'time': the cell is blank"),
    ("a.csv", CLEAN.replace("work,car,1", "work,car,?"), "line 5, column 'chosen'"),
    ("a.csv", CLEAN.replace("work,car,1", "work,car,0"), "no action is chosen in state 'work'"),
    ("a.csv", CLEAN.replace("work,car", "work,bus"), "line 5 repeats line 4"),
    ("a.csv", CLEAN.replace("time", "Price"), "'price' appears twice"),
    ("a.csv", CLEAN.replace("chosen", "pick"), "'chosen' not found"),
    ("a.csv", CLEAN.replace("home,bus", "home,Bus"), "line 6.*'Bus' differs from 'bus'"),
    ("a.csv", CLEAN.replace("work,car", "Work,car"), "line 5.*'Work' differs from 'work'"),
    ("a.csv", CLEAN.replace("45", "T"), "line 4, column 'time': 'T' is not a number"),
    ("a.csv", CLEAN.replace("work,bus", '"work,bus'), "line 4: a quotation mark is left open"),
    ("a.csv", CLEAN.replace("work,", '"work,'), "line 4: a quotation mark"),
    ("a.csv", "tripId,state,action,chosen,x\n7,s,a,1,2\n4,s,b,0,3\n", "'tripId' looks like an id"),
    ("a.csv", "state,action,chosen,id,x\ns,a,1,1,2\ns,b,0,2,3\n", "'id' looks like an id"),
    ("a.csv", "state,action,chosen,avail,x\ns,a,1,1,2\ns,b,0,0,3\n", "'avail'.*--available"),
    ("a.csv", CLEAN.encode("utf-16-le"), "--encoding"),
    ("a.npz", npz(features=[[[1], [0]]], policy=[0], Available=[[1, 0]]), "'Available'"),
    ("a.npz", npz(features=[[[1], [0]]], policy=[0], mask=[[True, False]]), "'mask'"),
    ("a.csv", CLEAN.splitlines()[0], "no rows"),
    ("a.csv", bytes(range(256)), "not text"),
    ("a.csv", CLEAN + "\0", "not text"),
    ("a.csv", CLEAN + "\0\0", "not text"),
    ("a.csv", CLEAN.encode("utf-8-sig") + b"caf\xe9,car,0,1,1\n", "damaged"),
    ("a.csv.gz", gzip.compress(CLEAN.encode())[:-9], "truncated"),
    ("a.npz", GOOD_NPZ[:100], "truncated"),
    ("a.npz", "text", "not an .npz"),
    ("a.npz", pickle.dumps({}), "pickle"),
    ("a.npz", npz(features=np.array([None]), policy=[0]), "pickled"),
    ("a.npz", npz(X=[1]), "lacks 'features', 'policy'; it has 'X'"),
    ("a.npz", npz(features=[[[1]]], policy=[0], teachopt=np.uint8([255])), "not text in UTF-8"),
    ("a.json", document()[:-5], "truncated"),
    ("a.json", "[1]", '"kind"'),
    ("a.json", document(version=99), "upgrade teachopt"),
    ("a.json", document(availble=[]), "did you mean 'available'"),
    ("a.json", document(features=[[[0.5], [0]]], dtype="int8"), "do not fit"),
    ("a.json", document(features=BAD_INDEX), "malformed"),
    ("a.json", document(features=[[[float("nan")], [0]]]), "NaN"),
    ("a.json", document()[:-1] + ', "policy": [1]}', "twice"),
]


@pytest.mark.parametrize(("name", "data", "message"), BAD_FILES, ids=[bad[2] for bad in BAD_FILES])
def test_bad_files_get_one_line_with_the_cause(tmp_path, name, data, message):
    with pytest.raises(to.InputError, match=message) as caught:
        read_bytes(tmp_path, data, name)
    assert name in str(caught.value)
    assert "\n" not in str(caught.value)


def test_a_header_that_claims_terabytes_is_refused_unread(tmp_path):
    with (
        zipfile.ZipFile(tmp_path / "a.npz", "w") as archive,
        archive.open("features.npy", "w") as f,
    ):
        header = {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6, 2)}
        np.lib.format.write_array_header_1_0(f, header)
    with pytest.raises(to.LimitError):
        to.read(tmp_path / "a.npz")


def test_deep_nesting_is_refused(tmp_path):
    with pytest.raises(to.LimitError):
        read_bytes(tmp_path, "[" * 10**6, "a.json")


def test_a_failed_write_keeps_the_good_file(tmp_path, monkeypatch):
    def disk_full(stream, **arrays):
        stream.write(b"half")
        raise OSError(28, "No space left on device")

    path = tmp_path / "a.npz"
    path.write_bytes(GOOD_NPZ)
    monkeypatch.setattr(np, "savez_compressed", disk_full)
    with pytest.raises(to.InputError, match="No space"):
        to.write(to.families.diamonds(2), path)
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (GOOD_NPZ, [path])
