from dataclasses import replace
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import teachopt as to
from teachopt.classes.check.checkers import TeacherChecker
from teachopt.classes.check.evidence import evidence_holds
from teachopt.registry import MEASURES
from tests import concept_oracle as oracle


@settings(max_examples=150)
@given(oracle.classes(4, 3), st.data())
def test_any_teacher_is_judged_by_the_definitions(concepts, data):
    sets, rows = oracle.as_sets(concepts), range(len(concepts))
    teacher = {
        c: tuple(
            (x, x in sets[c]) for x in sorted(data.draw(st.sets(st.sampled_from(concepts.domain))))
        )
        for c in rows
    }
    confused = [(c, d) for c, d in permutations(rows, 2) if oracle.fits(sets[d], teacher[c])]
    expected = {
        "td": not confused,
        "btd": all(len(teacher[d]) < len(teacher[c]) for c, d in confused),
        "rtd": any(all(o.index(c) < o.index(d) for c, d in confused) for o in permutations(rows)),
        "nctd": not any((d, c) in confused for c, d in confused),
        "lbtd": len(set(teacher.values())) == len(teacher),
    }
    for measure, valid in expected.items():
        verdict = to.verify(concepts, teacher, measure=measure)
        assert verdict.valid == valid
        assert valid or verdict.counterexample.concepts[:2] in confused


RING = to.ConceptClass({"a": {1, 2}, "b": {2, 3}, "c": {3, 1}})
GOOD = {"a": [1], "b": [2], "c": [3]}


@pytest.mark.parametrize(
    ("teacher", "keywords", "reason"),
    [
        ({**GOOD, "a": [3]}, {}, "{3} does not fit 'a'"),
        ({"a": [1]}, {}, "no witness for 'b', 'c'"),
        ({**GOOD, "a": [1, 1]}, {}, "repeats an example"),
        ({**GOOD, "a": []}, {"empty_witness": False}, "is empty"),
        ({**GOOD, "a": [2]}, {}, "'a' and 'b' clash"),
    ],
)
def test_faults_are_named(teacher, keywords, reason):
    verdict = to.verify(RING, teacher, measure="nctd+", **keywords)
    assert not verdict.valid
    assert reason in verdict.reason


@pytest.mark.parametrize(
    ("teacher", "keywords", "message"),
    [
        (GOOD, {}, "which measure"),
        (GOOD, {"measure": "nctd"}, "use a measure with"),
        ({**GOOD, "z": []}, {"measure": "nctd+"}, "'z', which is not a concept"),
        ({**GOOD, "a": [9]}, {"measure": "nctd+"}, "9 is not an element"),
        ([1, 2], {"measure": "nctd+"}, "must map"),
        (GOOD, {"measure": "nctd+", "tolerance": 0.1}, "does not apply"),
    ],
)
def test_malformed_teachers(teacher, keywords, message):
    with pytest.raises(to.InputError, match=message):
        to.verify(RING, teacher, **keywords)


def test_a_result_can_be_checked_under_another_measure():
    result = to.dimension(RING, "nctd+")
    assert to.verify(RING, result, measure="lbtd+").valid
    assert not to.verify(RING, result, measure="rtd+").valid


def test_shattered_sets():
    assert [to.verify(RING, s, measure="vcd").valid for s in ([1], [1, 2])] == [True, False]


@pytest.mark.parametrize("claimed", list(MEASURES))
@pytest.mark.parametrize("concepts", [to.families.warmuth(), to.families.singletons(3, empty=True)])
def test_evidence_never_proves_another_measure_too_large(concepts, claimed):
    truth = to.dimension(concepts, claimed).value
    for result in to.profile(concepts).values():
        if result.lower_bound > truth:
            forged = replace(result, measure=claimed, question={"prior": "free"})
            record = MEASURES[claimed]
            if isinstance(record.checker, TeacherChecker):
                assert not evidence_holds(record, record.checker.rule, concepts, forged)
            # A teacher of positive examples cannot even be read under std.
            elif claimed != "std" or not result.measure.endswith("+"):
                assert not to.verify(concepts, forged)


def test_forged_bounds_are_caught_whatever_the_keywords():
    cube = to.families.powerset(3)
    for measure, value in [("td", 9), ("vcd", 1)]:
        forged = replace(to.dimension(cube, measure), lower_bound=value, upper_bound=value)
        assert not to.verify(cube, forged)
        assert not to.verify(cube, forged, prior="free")
