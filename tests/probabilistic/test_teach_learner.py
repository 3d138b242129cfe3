import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import teachopt as to
from tests import sampling_oracle as oracle
from tests.readers import optimum

COINS = to.WSCLearner(
    [[0.2, 0.05], [0.125, 0.125], [0.1, 0.15], [0.05, 0.2]], replacement=True, domain="HT"
)


def sizes(result):
    return {concept: len(witness) for concept, witness in result.teacher.items()}


@pytest.mark.parametrize("presolve", [True, False])
def test_the_four_coins(solver, presolve):
    result = to.teach_learner(COINS, solver=solver, presolve=presolve)
    assert ["".join(witness) for witness in result.teacher.values()] == ["H", "HT", "HTT", "T"]
    assert (result.value, result.status, to.verify(COINS, result).valid) == (3, "optimal", True)


@settings(max_examples=150)
@given(oracle.grounds, st.booleans(), st.booleans(), st.sampled_from([1, 0.1]))
def test_smallest_witnesses_match_brute_force(ground, replacement, presolve, scale):
    learner = to.WSCLearner(np.array(ground) * scale, replacement=replacement)
    result = to.teach_learner(learner, max_size=5, presolve=presolve)
    assert sizes(result) == oracle.smallest_witnesses(ground, 5, replacement)
    assert {*result.teacher} ^ {*result.untaught} == {*learner.concepts}
    for concept, why in result.untaught.items():
        if not why.startswith("never"):
            assert replacement
            assert concept in to.teach_learner(learner).teacher
    assert (result.value == math.inf) == any("never" in why for why in result.untaught.values())


@pytest.mark.parametrize("replacement", [True, False])
def test_pruning_loses_nothing_on_a_larger_learner(replacement):
    ground = np.random.default_rng(0).integers(1, 9, (14, 6)).tolist()
    result = to.teach_learner(
        to.WSCLearner(ground, replacement=replacement), max_size=4, presolve=False
    )
    assert sizes(result) == oracle.smallest_witnesses(ground, 4, replacement)


@pytest.mark.parametrize("presolve", [True, False])
@pytest.mark.parametrize("bias", [1e-8, Fraction(1, 10**8), Fraction(1, 10**30)])
def test_a_barely_biased_coin_is_told_by_one_toss(solver, presolve, bias):
    half = Fraction(1, 2)
    learner = to.WSCLearner(
        [[half + bias, half - bias], [half, half]], replacement=True, domain="HT"
    )
    assert to.teach_learner(learner, solver=solver, presolve=presolve).teacher == {
        0: ("H",),
        1: ("T",),
    }


def test_never_needs_a_certificate():
    ground = {"usual": [600, 400], "rare": [5, 5], "copy": [3, 2]}
    learner = to.WSCLearner(ground, replacement=True, domain="HT")
    result = to.teach_learner(learner, max_size=10)
    assert result.untaught["rare"] == "not within 10 examples"
    assert result.untaught["copy"].startswith("never: 'usual'")
    needed = math.floor(math.log(100) / math.log(1.25)) + 1
    assert to.teach_learner(learner).teacher["rare"] == ("T",) * needed
    del ground["copy"]
    result = to.teach_learner(to.WSCLearner(ground, replacement=True), max_size=10)
    assert (result.value, result.lower_bound, result.status) == (None, 11, "unknown")


def test_a_stop_is_not_a_never():
    result = to.teach_learner(COINS, time_limit=0)
    assert (result.status, set(result.untaught.values())) == (
        "unknown",
        {"the search stopped before it had a witness"},
    )


def test_anyones_teacher_is_run_through_the_learner():
    verdict = to.verify(COINS, {0: "H", 1: "HT", 2: "TT", 3: "T"})
    assert verdict.counterexample.concepts == (2, 3)


def test_the_exported_relaxation(tmp_path, solver):
    to.write_model(
        to.build_model(COINS, "likelihood-witness", concept=2, empty_witness=False),
        tmp_path / "a.lp",
    )
    assert optimum(tmp_path / "a.lp", solver) == pytest.approx(3)
    assert "relaxation" in (tmp_path / "a.lp").read_text()
