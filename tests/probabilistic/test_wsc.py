import math
from fractions import Fraction
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import teachopt as to
from tests import sampling_oracle as oracle

TABLE_3 = {
    "even": {"rest": 0.35},
    "odd": {3: 0.087, 11: 0.0054, "rest": 0.35 - 0.087 - 0.0054},
    "pow3": {3: 0.05, "rest": 0.05},
    "prime": {3: 0.05, 11: 0.0062, "rest": 0.2 - 0.05 - 0.0062},
}
TABLE_4 = [[0.2, 0.05], [0.125, 0.125], [0.10, 0.15], [0.05, 0.2]]


def test_table_2_follows_from_table_3_as_corrected():
    learner = to.WSCLearner(TABLE_3, replacement=False)
    columns = {
        (): [0.175, 0.175, 0.05, 0.1],
        (3,): [0, 0.02175, 0.0125, 0.0125],
        (3, 11): [0, 0.000394, 0, 0.000458],
    }
    for witness, column in columns.items():
        assert [learner.joint(c, witness) for c in TABLE_3] == pytest.approx(column, abs=5e-7)
    steps = learner.trace([3, 11])
    assert [(step.guess, step.changed_mind) for step in steps] == [
        (None, False),
        ("odd", False),
        ("prime", True),
    ]
    setback = to.collusion_free(learner).counterexample
    assert (setback.concept, setback.smaller, setback.witness) == ("odd", (3,), (3, 11))


def test_table_4_lists_ordered_sequences():
    coins = to.WSCLearner(TABLE_4, replacement=True, domain="HT")
    columns = {
        "H": [0.05, 0.03125, 0.025, 0.0125],
        "T": [0.0125, 0.03125, 0.0375, 0.05],
        "HT": [0.005, 0.0078, 0.0075, 0.005],
        "HTT": [0.0005, 0.00195, 0.00225, 0.002],
    }
    for witness, column in columns.items():
        assert [coins.joint(c, witness, ordered=True) for c in range(4)] == pytest.approx(
            column, abs=2e-5
        )
    assert coins.joint(2, "HTT") == pytest.approx(3 * 0.00225)


@given(oracle.grounds, st.booleans())
def test_equation_1_exactly_and_in_floats(ground, replacement):
    exact = to.WSCLearner(ground, replacement=replacement)
    floats = to.WSCLearner(np.array(ground) * 0.1 * 3, replacement=replacement)
    for witness in oracle.witnesses(len(ground[0]), 3, replacement):
        joints = [
            oracle.joint(ground, c, witness, replacement) / 2 ** (len(witness) + 1)
            for c in exact.concepts
        ]
        assert [exact.joint(c, witness) for c in exact.concepts] == joints
        assert [floats.joint(c, witness) for c in exact.concepts] == pytest.approx(joints)
        assert (
            exact.guess(witness)
            == floats.guess(witness)
            == oracle.guess(ground, witness, replacement)
        )
        for learner in (exact, floats):
            orders = [learner.joint(0, order, ordered=True) for order in set(permutations(witness))]
            assert sum(orders) == pytest.approx(joints[0])
            if any(joints):
                assert list(learner.posterior(witness).values()) == pytest.approx(
                    [p / sum(joints) for p in joints]
                )


@given(oracle.grounds, st.booleans())
def test_proposition_4_keeps_the_prior_unless_a_concept_runs_out(ground, replacement):
    sizes = [Fraction(1, 2), Fraction(1, 3), Fraction(1, 6)]
    learner = to.WSCLearner(ground, replacement=replacement, size_prior=sizes)
    for concept, row in enumerate(ground):
        total = sum(learner.joint(concept, w) for w in oracle.witnesses(len(row), 3, replacement))
        lost = sizes[2] if not replacement and np.count_nonzero(row) < 2 else 0
        assert (
            total
            == (1 - lost) * Fraction(sum(row), int(np.sum(ground)))
            == (1 - lost) * learner.prior(concept)
        )


def test_two_thousand_examples_neither_underflow_nor_break_a_tie():
    learner = to.WSCLearner([[0.1 + 0.2, 0.7], [0.7, 0.3]], replacement=True, domain="HT")
    assert learner.guess("HT" * 1000) is None
    assert learner.posterior({"H": 1001, "T": 1000})[1] == pytest.approx(0.7)
    expected = -2002 * math.log(2) + 1000 * math.log(0.21)
    assert learner.log_joint(0, "HT" * 1000, ordered=True) == pytest.approx(expected)


def test_rationals_decide_what_floats_cannot():
    tiny = Fraction(1, 10**400)
    for replacement in (True, False):
        learner = to.WSCLearner([[1 + tiny, 1 - tiny, tiny], [1, 1, tiny]], replacement=replacement)
        assert learner.guesses([[0], [1], [2]]) == [0, 1, None]


def test_long_witnesses_without_replacement():
    even = to.WSCLearner(np.full((1, 40), 0.5), replacement=False, size_prior=lambda _: 1)
    assert even.joint(0, range(16)) == pytest.approx(1 / math.comb(40, 16))
    exact = to.WSCLearner([range(1, 41)], replacement=False)
    floats = to.WSCLearner([np.arange(1.0, 41)], replacement=False)
    assert floats.joint(0, range(12)) == pytest.approx(exact.joint(0, range(12)), rel=1e-12, abs=0)
    for learner in (exact, floats):
        with pytest.raises(to.LimitError):
            learner.guess(range(21))


@pytest.mark.parametrize(
    ("ground", "keywords", "message"),
    [
        ({"a": {"x": -1}}, {}, r"q\('a', 'x'\)"),
        ({"a": {"x": 1}, "b": {"x": math.nan}}, {}, r"q\('b', 'x'\)"),
        ({"a": {"x": math.inf}}, {}, "finite"),
        ({"a": {"x": 1}, "b": {"x": 0}}, {}, "'b' has only zeros"),
        ([[1, 2], [1]], {}, "all of one length"),
        ([["1"]], {}, "number"),
        ([[1]], {"size_prior": [1, 1]}, "sums to 2"),
        ([[1]], {"replacement": "yes"}, "True or False"),
    ],
)
def test_bad_grounds_are_refused_by_name(ground, keywords, message):
    with pytest.raises(to.InputError, match=message):
        to.WSCLearner(ground, **{"replacement": True, **keywords})


def test_bad_witnesses():
    learner = to.WSCLearner([[1, 0], [1, 0]], replacement=False, domain="HT")
    for witness, message in [("HH", "repeats"), ("X", "not an element"), ("T", "no concept can")]:
        with pytest.raises(to.InputError, match=message):
            learner.posterior(witness)
    assert learner.guess("T") is None


def test_float32_rounding_does_not_break_a_tie_of_priors():
    ground = np.array([[0.1, 0.2, 0.7], [0.1, 0.3, 0.6]], np.float32)
    assert to.teach_learner(to.WSCLearner(ground, replacement=True)).teacher == {0: (2,), 1: (1,)}


def test_a_trace_follows_counts():
    coins = to.WSCLearner(TABLE_4, replacement=True, domain="HT")
    assert coins.trace({"H": 1, "T": 2})[-1].witness == ("H", "T", "T")


def test_exact_cells_beyond_floats_are_not_rounded_away():
    with pytest.raises(to.LimitError):
        to.WSCLearner([[Fraction(1, 10**400), 1.0]], replacement=True)


def test_a_teacher_that_does_not_teach_is_not_collusion_free():
    learner = to.WSCLearner({"a": {"x": 1}, "b": {"y": 1}}, replacement=False)
    assert not to.collusion_free(learner, {"a": ["y"], "b": ["x"]})
    assert not to.collusion_free(learner.support, {})
