"""`std` and `xtd`."""

import math
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import teachopt as to
from tests import concept_oracle as oracle

WARMUTH = to.families.warmuth()


@pytest.mark.parametrize(
    ("concepts", "std", "xtd"),
    [
        (WARMUTH, 3, 3),
        (to.families.singletons(5), 1, 4),
        (to.families.singletons(5, empty=True), 1, 5),
        (to.families.powerset(4), 4, 4),
        (to.families.coins(2), math.inf, math.inf),
        (to.families.powerset(0), 0, 0),
    ],
)
def test_known_values_are_proved_and_survive_a_file(concepts, std, xtd, tmp_path):
    for measure, value in {"std": std, "xtd": xtd}.items():
        to.write(to.dimension(concepts, measure), tmp_path / "result.json")
        result = to.read(tmp_path / "result.json")
        assert result.value == value
        assert to.verify(concepts, result).proved


@settings(max_examples=150)
@given(oracle.classes(12, 5, unique=False), st.sampled_from(["std", "xtd"]), st.booleans())
def test_against_brute_force(concepts, measure, empty_witness):
    for each in (concepts, concepts.merge_repeats()):
        result = to.dimension(each, measure, empty_witness=empty_witness)
        assert result.value == oracle.value(each, measure, empty_witness)
        assert to.verify(each, result).proved


@settings(max_examples=40)
@given(oracle.classes(12, 5))
def test_both_models_of_xtd_against_brute_force(concepts):
    by_rows = to.dimension(concepts, "xtd", presolve=False)
    whole = to.solve_model(to.build_model(concepts, "hard-labelling"))
    assert by_rows.value == whole.objective == whole.answer.value == oracle.value(concepts, "xtd")
    assert to.verify(concepts, by_rows).proved


def test_xtd_with_each_solver(solver):
    assert to.dimension(WARMUTH, "xtd", solver=solver, presolve=False).value == 3


def test_a_wide_class():
    """The empty labelling must rule out all singletons but one; a bisection finds a threshold."""
    assert to.dimension(to.families.singletons(30), "xtd").value == 29
    assert to.dimension(to.families.thresholds(30), "xtd").value == 2
    assert to.dimension(to.families.singletons(60, empty=True), "std").value == 1


@pytest.mark.parametrize("measure", ["std", "xtd"])
@pytest.mark.parametrize("wrong", [2, 4])
def test_a_false_value_is_not_valid(measure, wrong):
    result = replace(to.dimension(WARMUTH, measure), lower_bound=wrong, upper_bound=wrong)
    assert not to.verify(WARMUTH, result)


def test_an_easy_labelling_proves_nothing():
    singles = to.families.singletons(5)
    result = to.dimension(singles, "xtd")
    assert result.evidence.elements == ()
    assert not to.verify(singles, replace(result, evidence=replace(result.evidence, elements=(1,))))


def test_a_bare_teacher_of_std_must_come_from_the_rounds():
    chain = to.families.thresholds(2)
    right = {0: {1: False}, 1: {1: True, 2: False}, 2: {2: True}}
    assert to.verify(chain, right, measure="std")
    # No witness lies inside another, but the rounds never give these.
    pairs = to.families.powerset(2)
    code = {"{}": {1: False}, "{1}": {2: False}, "{2}": {2: True}, "{1,2}": {1: True}}
    assert "is no subset teaching set" in to.verify(pairs, code, measure="std").reason


@pytest.mark.parametrize("measure", ["std", "xtd"])
def test_a_stop_gives_true_bounds(measure):
    result = to.dimension(WARMUTH, measure, time_limit=0)
    assert result.lower_bound <= 3 <= result.upper_bound < math.inf
    assert result.status == "feasible"
    assert to.verify(WARMUTH, result)


def test_too_many_sets_are_refused(monkeypatch):
    monkeypatch.setattr("teachopt.classes.subset.MAX_SUBSET_WITNESSES", 1000)
    with pytest.raises(to.LimitError, match="sets in a round of std"):
        to.dimension(to.families.parities(4), "std")
