"""The weights of an explanation err in the same states in anyone's arithmetic."""

from fractions import Fraction

import numpy as np
import pytest

import teachopt as to
from tests import linear_oracle as oracle

rational = np.vectorize(Fraction, otypes=[object])


def erring_states(instance, scores):
    worse = instance.available & ~instance.policy
    return tuple(
        state
        for state, row in enumerate(scores)
        if any(row[instance.policy[state]].min() <= score for score in row[worse[state]])
    )


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (0.1, 0), (1, 10**15)])
def test_errors_do_not_depend_on_the_arithmetic(scale, offset):
    for seed in range(40):
        plain = oracle.random_instance(seed, states=12, spread=1 + seed % 2)
        features = plain.features.astype(np.int64) * scale + offset
        instance = to.LinearInstance(features, plain.policy, available=plain.available)
        lesson = to.teach(instance)
        for reason in to.explain(instance, lesson):
            terms = features * reason.weights
            exact = rational(features.astype(object)) @ rational(reason.weights.astype(object))
            for scores in (exact, terms.sum(axis=2), terms[:, :, ::-1].sum(axis=2)):
                assert erring_states(instance, scores) == reason.errs_in
            assert set(reason.errs_in) & set(lesson.states) == {reason.index}
            if not offset:
                vectors = np.array(oracle.differences_of(instance, range(12)))
                sizes = abs(vectors) @ abs(reason.weights)
                assert (abs(vectors @ reason.weights) > 1e-15 * sizes).all()


def test_a_notebook_shows_the_reasons_as_one_table():
    tower = to.families.polygon_tower(6)
    reasons = to.explain(tower, to.teach(tower))
    assert reasons._repr_html_().count("<tr>") == 1 + len(reasons) == 4
    assert str(reasons).startswith(f"{reasons[0]}\nState 5")
