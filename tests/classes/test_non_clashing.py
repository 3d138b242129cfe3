"""The bounds that only non-clashing teaching has, and their recounts."""

import math
from dataclasses import replace

import numpy as np
import pytest

import teachopt as to
from teachopt.classes.check.recounts import all_struck_out
from teachopt.classes.clash_bounds import raise_by_elimination
from teachopt.classes.dimension import Evidence
from teachopt.classes.examples import Examples
from teachopt.classes.question import Answer, Question
from teachopt.core.pacing import never_stop
from teachopt.solvers.run import Run
from tests import concept_oracle as oracle


def distinct_concepts(count, width, seed=0):
    codes = np.random.default_rng(seed).choice(2**width, count, replace=False)
    return to.ConceptClass.from_matrix((codes[:, None] >> np.arange(width)) & 1)


@pytest.mark.parametrize(("count", "width", "value"), [(180, 12, 3), (390, 10, 4)])
def test_the_double_count_closes_crowded_classes(count, width, value):
    concepts = distinct_concepts(count, width)
    result = to.dimension(concepts, "nctd")
    assert (result.value, result.evidence.kind) == (value, "double-counting")
    assert to.verify(concepts, result).proved


@pytest.mark.parametrize(("width", "size", "most"), [(5, 1, 10), (12, 2, 176), (10, 3, 384)])
def test_the_double_count_is_recounted_to_the_concept(width, size, most):
    """The limits are 4ᵏ·C(n, k) / C(2k, k). For k = 1 that is Simon's 2n, which is attained."""
    for count in (most, most + 1):
        concepts = distinct_concepts(count, width)
        claim = replace(
            to.dimension(concepts, "td", time_limit=0),
            lower_bound=size + 1,
            evidence=Evidence("double-counting", ""),
        )
        assert to.verify(concepts, claim).valid == (count > most)


@pytest.mark.parametrize("measure", ["nctd", "nctd+"])
def test_elimination_never_passes_the_true_value(measure):
    positive, reached = measure == "nctd+", []
    for seed in range(40):
        concepts = distinct_concepts(3 + seed % 6, 4, seed)
        value = oracle.value(concepts, measure)
        question = Question(concepts, Examples.SETS if positive else Examples.LABELED, True, Run())
        answer = Answer(fixed_upper=math.inf)
        raise_by_elimination(question, answer)
        assert answer.lower <= value
        for size in range(5):
            struck_out = all_struck_out(concepts.matrix, size, never_stop, positive=positive)
            assert struck_out == (size < answer.lower)
        reached.append(answer.lower)
    assert max(reached) >= 2


def test_elimination_closes_the_animals(outside_data):
    """CaDiCaL also finds no teacher of one example."""
    animals = to.read(outside_data / "contexts/animals_with_attributes.csv")
    result = to.dimension(animals, "nctd+")
    assert (result.value, result.evidence.kind) == (2, "elimination")
    assert to.verify(animals, result).proved


def test_search_finds_the_teacher_of_a_tournament():
    """Its nctd is 1 (Simon, 2023)."""
    result = to.dimension(to.families.tournament(30), "nctd")
    assert (result.value, result.stats["decided_by"]) == (1, "presolve")
