"""The four cases of Table 1, and Propositions 1 and 2."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import teachopt as to
from tests import concept_oracle as oracle

RING = to.ConceptClass({"a": {1, 2}, "b": {2, 3}, "c": {3, 1}})
build = to.JointDistribution.from_class


@pytest.mark.parametrize("prior", [None, {"a": 1, "b": 2, "c": 0.5}])
@pytest.mark.parametrize("likelihood", [None, lambda _, witness: 1 + len(witness)])
def test_each_case_is_built_and_recognized(prior, likelihood):
    joint = build(RING, prior=prior, likelihood=likelihood, positive=True)
    assert joint.case == ("FL" if likelihood else "UL") + ("FP" if prior else "UP")
    assert joint.prior("b") == pytest.approx(2 / 3.5 if prior else 1 / 3)
    assert joint.likelihood("b", [2, 3]) == pytest.approx(3 / 8 if likelihood else 1 / 4)
    assert joint.joint("b", [1]) == 0


@given(oracle.classes(5, 3, unique=False), st.booleans(), st.data())
def test_a_uniform_likelihood_is_collusion_free_and_monotone(concepts, positive, data):
    prior = {concept: data.draw(st.integers(1, 9)) for concept in concepts}
    joint = build(concepts, prior=prior, positive=positive)
    assert to.collusion_free(joint).valid
    assert to.monotone(joint).valid


@given(oracle.classes(6, 3, unique=False))
def test_all_uniform_with_labelled_examples_is_classical_teaching(concepts):
    assert to.teach_learner(build(concepts)).value == oracle.value(concepts, "td")


@given(oracle.classes(6, 3), st.sampled_from(["", "+"]))
def test_extreme_priors_are_preference_based_teaching(concepts, kind):
    order = to.dimension(concepts, "pbtd" + kind).order
    joint = build(concepts, order=order, positive=bool(kind))
    assert to.teach_learner(joint).value == oracle.value(concepts, "pbtd" + kind)


def test_monotone_and_collusion_free_are_not_equivalent():
    overtaken = to.JointDistribution(
        {"a": {"": 4, "x": 4}, "b": {"": 3, "x": 6}, "c": {"": 3}}, positive=True
    )
    assert to.monotone(overtaken).valid
    setback = to.collusion_free(overtaken).counterexample
    assert (setback.concept, setback.smaller, setback.witness) == ("a", (), ("x",))
    assert to.collusion_free(overtaken, {"b": "x"}).valid
    fading = to.JointDistribution({"a": {"": 9, "x": 6}, "b": {"": 1, "x": 4}}, positive=True)
    assert to.collusion_free(fading).valid
    assert "falls from 0.9 to 0.6" in to.monotone(fading).reason


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: build(RING, multisets=True), "max_size"),
        (lambda: build(RING, prior={"a": 1}), "prior of 'b'"),
        (lambda: build(RING, likelihood=lambda *_: 0), "above 0"),
        (lambda: to.JointDistribution({"a": {"x": -1}}, positive=True), r"p\('a', 'x'\)"),
        (lambda: to.JointDistribution({"a": {"xy": 1, "yx": 1}}, positive=True), "twice"),
    ],
)
def test_bad_input(make, message):
    with pytest.raises(to.InputError, match=message):
        make()
