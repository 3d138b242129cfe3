import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import teachopt as to
from tests import linear_oracle as oracle
from tests.readers import optimum


@settings(max_examples=60)
@given(oracle.seeds, st.booleans(), st.sampled_from([1, 0.3]))
def test_the_fewest_states_go(seed, presolve, scale):
    random = np.random.default_rng(seed)
    exact = to.LinearInstance(random.integers(-2, 3, (7, 2, 2)), random.integers(0, 2, 7))
    fewest = next(
        len(gone)
        for gone in oracle.subsets(range(7))
        if oracle.is_pointed(oracle.differences_of(exact, set(range(7)) - set(gone)))
    )
    instance = to.LinearInstance(exact.features * scale, exact.policy, states="abcdefg")
    part = to.realizable_part(instance, presolve=presolve)
    assert (len(part.dropped), part.lower_bound, part.status) == (fewest, fewest, "optimal")
    assert oracle.is_pointed(oracle.differences_of(exact, part.kept))
    assert sorted([*part.labels, *part.instance.states]) == list("abcdefg")
    for method in ("exact", "all"):
        lesson = to.teach(instance, on_conflict="drop", method=method)
        kept = set(range(7)) - set(lesson.dropped.states)
        assert (len(kept), kept >= set(lesson.states)) == (7 - fewest, True)
        assert oracle.teaches(exact, lesson.states, kept)
        assert to.verify(instance, lesson).valid


def test_noisy_choices_are_not_called_optimal_without_a_proof():
    random = np.random.default_rng(0)
    features = random.standard_normal((400, 3, 4))
    truth = (features @ [1, -1, 2, 0.5]).argmax(axis=1)
    noisy = np.where(random.random(400) < 0.25, random.integers(0, 3, 400), truth)
    part = to.realizable_part(to.LinearInstance(features, noisy))
    assert 0 < part.lower_bound < len(part.dropped) <= (noisy != truth).sum()
    assert (part.status, "not proved fewest" in str(part)) == ("feasible", True)
    assert to.teach(part.instance).status == "optimal"


def test_nothing_is_dropped_silently(cli, tmp_path):
    instance = to.LinearInstance([[[1], [0]]] * 3, [0, 1, 0], states=["a", "odd", "c"])
    to.write(instance, tmp_path / "a.json")
    assert "--on-conflict drop" in cli("teach", tmp_path / "a.json")[2]
    code, _, err = cli("teach", tmp_path / "a.json", "--on-conflict", "drop", "--format", "csv")
    assert (code, "1 (proved fewest): 'odd'" in err) == (0, True)


def test_the_exported_models(tmp_path, solver):
    features = [[[1], [0], [2]], [[1], [0], [2]]]
    tied = to.LinearInstance(features, [[1, 1, 0], [0, 1, 1]])
    for formulation, instance, expected in [
        ("realizable-choice", tied, -0.001),
        ("least-violation", to.LinearInstance([[[1], [0]]] * 3, [0, 1, 0]), 2),
    ]:
        to.write_model(to.build_model(instance, formulation), tmp_path / "a.mps")
        assert optimum(tmp_path / "a.mps", solver) == pytest.approx(expected)
