"""`dimension(start=)`."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import teachopt as to
from teachopt.registry import PROFILE
from tests import concept_oracle as oracle

WARMUTH = to.families.warmuth()
WITH_TEACHERS = [measure for measure in PROFILE if measure != "vcd"]


@settings(max_examples=60)
@given(oracle.classes(), st.sampled_from(["td", "td-min", "td-avg", "btd", "rtd", "nctd", "lbtd"]))
def test_a_poor_start_is_improved(concepts, measure):
    whole = {c: {x: x in concepts[c] for x in concepts.domain} for c in concepts}
    result = to.dimension(concepts, measure, start=whole)
    assert result.value == oracle.value(concepts, measure)
    assert to.verify(concepts, result).proved


@pytest.mark.parametrize("measure", [*WITH_TEACHERS, "jdtd+", "wsctd+", "wsctd++"])
@pytest.mark.parametrize("time_limit", [0, None])
def test_the_answer_is_never_worse(measure, time_limit):
    triples = WARMUTH.subclass(c for c in WARMUTH if len(WARMUTH[c]) == 3)
    concepts = triples if measure == "td+" else WARMUTH
    best = to.dimension(concepts, measure)
    result = to.dimension(concepts, measure, start=best, time_limit=time_limit)
    assert result.upper_bound == best.value
    assert to.verify(concepts, result)


def test_a_good_start_spares_the_solver():
    cube = to.families.powerset(4)
    start = to.dimension(cube, "nctd+").teacher
    assert to.dimension(cube, "nctd+", start=start).stats["solver_calls"] == 0


@pytest.mark.parametrize(
    ("measure", "start", "message"),
    [
        ("nctd+", {0: [], 1: [1], 2: [1]}, "start is no teacher for nctd\\+: 1 and 2 clash"),
        ("nctd+", {0: []}, "no witness for 1, 2"),
        ("nctd+", {7: []}, "not a concept"),
        ("nctd", [1], "must map each concept"),
        ("vcd", {}, "start does not apply to vcd"),
    ],
)
def test_a_bad_start_is_refused(measure, start, message):
    with pytest.raises(to.InputError, match=message):
        to.dimension(to.families.thresholds(2), measure, start=start)
