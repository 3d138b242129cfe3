"""WSCTD answers on every class over three points, and its learner passes the oracle."""

import math
from itertools import combinations, product

import numpy as np
import pytest

import teachopt as to
from tests import sampling_oracle as oracle
from tests.probabilistic.test_best_learner import assert_taught, characterized

POINTS = range(3)
CONCEPTS = [set(c) for size in (1, 2, 3) for c in combinations(POINTS, size)]
CLASSES = [list(c) for size in range(1, 8) for c in combinations(CONCEPTS, size)]
# The prior, and whether the empty witness counts.
OTHER_SETTINGS = [("free", False), ("uniform", True), ("uniform", False)]


def class_of(sets):
    return to.ConceptClass(dict(enumerate(sets)), domain=POINTS)


def assert_answers(sets, measure, prior, empty):
    concepts = class_of(sets)
    result = to.dimension(concepts, measure, prior=prior, empty_witness=empty)
    assert result.value == characterized(concepts, measure == "wsctd++", prior, empty)
    if result.value < math.inf:
        assert_taught(concepts, result.teacher, result.learner, prior)


@pytest.mark.parametrize("measure", ["wsctd+", "wsctd++"])
def test_every_class_on_three_points(measure):
    random = np.random.default_rng(0)
    for number, sets in enumerate(CLASSES):
        repeated = sets + [sets[row] for row in random.integers(len(sets), size=1 + number % 2)]
        shuffled = [repeated[row] for row in random.permutation(len(repeated))]
        for order in (sets, sets[::-1], shuffled) if measure == "wsctd++" else (sets, shuffled):
            assert_answers(order, measure, "free", True)
        assert_answers(shuffled if number % 2 else sets, measure, *OTHER_SETTINGS[number % 3])


def test_the_holder_of_the_empty_witness_takes_no_other():
    concepts = class_of([{0, 1}, {0, 1}, {0, 1, 2}])
    witnesses = oracle.witnesses(2, 3, replacement=True)[1:]
    for holder, (one, other) in product(range(3), combinations(witnesses, 2)):
        shown = [one, other]
        shown.insert(holder, ())
        teacher = dict(enumerate(shown))
        assert_taught(concepts, teacher, to.learner_for(concepts, teacher, "wsctd++"))
