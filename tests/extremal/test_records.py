"""The stored record classes, checked from the definitions, and the manual's table of them."""

import re
from itertools import permutations
from pathlib import Path

import pytest

import teachopt as to
from teachopt.library.entries import ENTRIES
from tests.concept_oracle import fits

ROOT = Path(__file__).parents[2]
RECORDS = {path.stem: path for path in sorted((ROOT / "instances" / "records").glob("*.json"))}


@pytest.mark.parametrize("name", RECORDS)
def test_a_record_has_a_teacher_within_its_limit(name):
    measure, points, limit = name.split("-")
    found = to.read(RECORDS[name])
    sets = {label: frozenset(found.concepts[label]) for label in found.concepts}
    teacher = found.dimensions[measure].teacher
    assert len(set(sets.values())) == found.lower_bound
    assert len(found.concepts.domain) == int(points)
    assert all(fits(sets[c], teacher[c]) and len(teacher[c]) <= int(limit) for c in sets)
    for one, other in permutations(sets, 2):
        if fits(sets[other], teacher[one]):
            assert measure == "nctd"
            assert not fits(sets[one], teacher[other])
    assert to.verify(found.concepts, found.dimensions[measure])


def test_the_manual_has_the_records():
    page = (ROOT / "docs" / "search.md").read_text("utf-8")
    stated = {}
    for measure, rows in re.findall(r"^\| `(\w+)` \| n = 2 .*\n.*\n((?:\| d .*\n)+)", page, re.M):
        for limit, row in enumerate(rows.splitlines(), 1):
            cells = enumerate(map(str.strip, row.split("|")[2:-1]), 2)
            stated |= {f"{measure}-{n}-{limit}": cell.split("–") for n, cell in cells if cell}
    stored = {name: to.read(path) for name, path in RECORDS.items()}
    assert {name: (int(ends[0]), int(ends[-1])) for name, ends in stated.items()} == {
        name: (found.lower_bound, found.upper_bound) for name, found in stored.items()
    }
    assert [stored[name].size for name in ("nctd-5-2", "nctd-7-3", "td-6-2", "td-6-5")] == [
        25,
        112,
        15,
        52,
    ]
    for points in (6, 7, 8):
        entry, found = ENTRIES[f"largest-{points}-nctd-2"], stored[f"nctd-{points}-2"]
        assert (entry.lower, entry.upper) == (found.lower_bound, found.upper_bound)
