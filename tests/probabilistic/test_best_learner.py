"""JDTD and WSCTD: Propositions 3 and 5 to 8, Figure 1, and the matching characterization."""

import math
from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import teachopt as to
from tests import concept_oracle as classes
from tests import sampling_oracle as oracle
from tests.readers import optimum

non_empty = classes.classes(6, 4, smallest=1) | classes.classes(6, 3, unique=False, smallest=1)
priors = st.sampled_from(["free", "uniform"])


def characterized(concepts, multisets, prior, empty_witness):
    """The least k with a matching under the restrictions, trying every holder of ∅."""
    sets, count = classes.as_sets(concepts), len(concepts)
    if multisets and any(len(c) == 1 and sets.count(c) > 1 for c in sets):
        return math.inf

    def allowed(row, witness, holder):
        elements = frozenset(x for x, _ in witness)
        if not witness:
            return empty_witness and row == holder and (prior == "free" or count == 1)
        if multisets:
            return prior == "free" or math.gcd(*Counter(witness).values()) == 1
        rivals = [holder] if prior == "free" else range(count)
        return not any(sets[d] == elements for d in rivals if d not in (None, row))

    for size, holder in product(range(count + 5), [None, *range(count)]):
        kind = "++" if multisets else "+"
        options = [
            [
                w
                for k in range(size + 1)
                for w in classes.witnesses(c, concepts.domain, k, kind)
                if allowed(row, w, holder) and (row != holder or not w)
            ]
            for row, c in enumerate(sets)
        ]
        if classes.saturates(options):
            return size
    return math.inf


def assert_taught(concepts, teacher, learner, prior="free"):
    """By the oracle's own equation 1, on the learner's q."""
    ground = learner.ground.tolist()
    assert ((learner.ground > 0) == concepts.matrix).all()
    assert sum(map(sum, ground)) == 1
    assert prior == "free" or len(set(map(sum, ground))) == 1
    for row, label in enumerate(concepts):
        witness = [list(concepts.domain).index(x) for x in teacher[label]]
        assert oracle.guess(ground, witness, learner.replacement) == row


@settings(max_examples=400)
@given(non_empty, st.booleans(), priors, st.booleans(), st.sampled_from([True, True, False]))
def test_wsctd_is_the_restricted_matching_number(concepts, multisets, prior, empty, presolve):
    measure = "wsctd++" if multisets else "wsctd+"
    result = to.dimension(concepts, measure, prior=prior, empty_witness=empty, presolve=presolve)
    assert result.value == characterized(concepts, multisets, prior, empty)
    assert to.verify(concepts, result).valid
    if result.value < math.inf:
        assert_taught(concepts, result.teacher, result.learner, prior)


@settings(max_examples=200)
@given(oracle.grounds, st.booleans(), priors)
def test_no_learner_does_better_than_wsctd(ground, replacement, prior):
    if prior == "uniform":
        ground = [
            [value * math.prod(map(sum, ground)) // sum(row) for value in row] for row in ground
        ]
    found = oracle.smallest_witnesses(ground, 4, replacement)
    concepts = to.ConceptClass.from_matrix(np.array(ground) > 0)
    best = to.dimension(concepts, "wsctd++" if replacement else "wsctd+", prior=prior).value
    assert len(found) < len(ground) or max(found.values()) >= best


@settings(max_examples=300)
@given(non_empty, st.booleans(), priors, st.data())
def test_any_teacher_that_verifies_gets_a_learner(concepts, multisets, prior, data):
    measure = "wsctd++" if multisets else "wsctd+"
    teacher = {
        c: data.draw(st.lists(st.sampled_from(concepts[c]), max_size=4, unique=not multisets))
        for c in concepts
    }
    if to.verify(concepts, teacher, measure=measure, prior=prior):
        assert_taught(
            concepts, teacher, to.learner_for(concepts, teacher, measure, prior=prior), prior
        )
    else:
        with pytest.raises(to.InputError, match="no such learner"):
            to.learner_for(concepts, teacher, measure, prior=prior)


@pytest.mark.parametrize(
    ("prior", "series"), [("free", [1, 1, 2, 2, 2, 3, 3, 3]), ("uniform", [1, 2, 3, 3, 4, 4, 5, 5])]
)
def test_the_coin_series(prior, series):
    for count, expected in enumerate(series, 2):
        result = to.dimension(to.families.coins(count), "wsctd++", prior=prior)
        assert result.value == expected
        assert_taught(to.families.coins(count), result.teacher, result.learner, prior)


def test_a_thousand_coins():
    # Free prior: (k + 1)(k + 2)/2 multisets. Uniform: 1 + φ(1) + … + φ(k) in lowest terms.
    assert to.dimension(to.families.coins(1000), "wsctd++").value == 44
    assert to.dimension(to.families.coins(1000), "wsctd++", prior="uniform").value == 57


@given(classes.classes(6, 3, unique=False), st.sampled_from(["+", "++"]), priors)
def test_proposition_3(concepts, kind, prior):
    result = to.dimension(concepts, "jdtd" + kind, prior=prior)
    assert result.value == classes.value(concepts, "lbtd" + kind)
    for concept, own in result.teacher.items() if result.learner else ():
        joints = {other: result.learner.joint(other, own) for other in concepts}
        assert all(p < joints[concept] for other, p in joints.items() if other != concept)
        assert all((p > 0) == (set(own) <= set(concepts[other])) for other, p in joints.items())
        every = oracle.witnesses(len(concepts.domain), 12, kind == "++")
        assert sum(result.learner.likelihood(concept, w) for w in every) == pytest.approx(
            1, abs=1e-4
        )


@given(classes.classes(7, 4, smallest=1))
def test_propositions_6_and_8(concepts):
    for source, measure in [("nctd+", "wsctd+"), ("lbtd+", "wsctd++")]:
        teacher = to.dimension(concepts, source, empty_witness=False).teacher
        assert_taught(
            concepts,
            teacher,
            to.learner_for(concepts, teacher, measure, prior="uniform"),
            "uniform",
        )


CHAIN = ["lbtd++", "jdtd++", "wsctd++", "lbtd+", "jdtd+", "wsctd+", "nctd+"]


def chain(concepts, prior):
    return [r.value for r in to.profile(concepts, CHAIN, prior=prior, empty_witness=False).values()]


@given(non_empty, priors)
def test_the_chain_of_figure_1(concepts, prior):
    values = chain(concepts, prior)
    assert values == sorted(values)
    assert (values[0], values[3]) == (values[1], values[4])


@pytest.mark.parametrize(
    ("concepts", "smaller"),
    [
        (to.families.coins(4), "jdtd++"),
        (to.ConceptClass.from_matrix(np.ones((7, 3))), "wsctd++"),
        (to.families.coins(3), "jdtd+"),
        (to.ConceptClass([{1, 2, 3}, {1, 2}, {1, 2, 3, 4}, {3, 4}]), "wsctd+"),
    ],
    ids=["proposition 7", "multisets help", "proposition 5", "changing minds helps"],
)
def test_a_class_for_each_strict_gap(concepts, smaller):
    prior = "free" if smaller == "wsctd++" else "uniform"
    values, place = chain(concepts, prior), CHAIN.index(smaller)
    assert values[place] < values[place + 1]


def test_an_empty_concept_cannot_be_drawn_from():
    result = to.dimension(to.families.powerset(2), "wsctd+")
    assert (result.value, list(result.untaught)) == (math.inf, ["{}"])
    assert to.verify(to.families.powerset(2), result).valid


@pytest.mark.parametrize("measure", ["jdtd+", "wsctd+", "wsctd++"])
@pytest.mark.parametrize("prior", ["free", "uniform"])
def test_no_time_still_gives_true_bounds(measure, prior):
    for concepts in (to.families.warmuth(), to.families.coins(3)):
        result = to.dimension(concepts, measure, prior=prior, time_limit=0)
        assert (
            result.lower_bound
            <= to.dimension(concepts, measure, prior=prior).value
            <= result.upper_bound
        )


@pytest.mark.parametrize("multisets", [True, False])
@pytest.mark.parametrize("prior", ["free", "uniform"])
def test_the_exported_model(tmp_path, solver, multisets, prior):
    concepts = to.ConceptClass(["ab", "ab", "abc", "abc", "c"])
    to.write_model(
        to.build_model(concepts, "sampling-matching", multisets=multisets, prior=prior),
        tmp_path / "a.mps",
    )
    assert optimum(tmp_path / "a.mps", solver) == pytest.approx(
        characterized(concepts, multisets, prior, True)
    )
