"""Budgets that are too small for the family to infer much."""

from itertools import combinations

import numpy as np
import pytest
from scipy.optimize import nnls

import teachopt as to
from teachopt.policies import budget
from tests import linear_oracle as oracle

PROVED = "No choice can determine more than the states shown"
NOT_FOUND = "No choice that was found determines more than the states shown"


def of_vectors(vectors):
    return to.LinearInstance(
        [[vector, np.zeros_like(vector)] for vector in vectors], [0] * len(vectors)
    )


def sorted_file(count=60, width=8, seed=0):
    """Vectors on one side of a plane, sorted so that the first few are alike."""
    vectors = np.random.default_rng(seed).standard_normal((count, width))
    vectors[:, 0] = abs(vectors[:, 0])
    return vectors[np.argsort(vectors[:, 1])]


def determined(vectors, states):
    shown = vectors[list(states)].T.astype(float)
    return [np.linalg.norm(shown @ nnls(shown, v)[0] - v) < 1e-9 for v in vectors]


@pytest.fixture
def short_search(monkeypatch):
    monkeypatch.setattr(budget, "_TRAINING_EFFORT", 300)
    monkeypatch.setattr(budget, "_MOST_SWAPS", 100)


def test_a_proved_tie_is_told_from_one_that_is_not(short_search, cli, tmp_path):
    axes = of_vectors(np.eye(4, dtype=int))
    assert PROVED in str(to.teach(axes, budget=2))
    assert PROVED in str(to.teach(axes, budget=1, shown=[0]))
    lesson = to.teach(of_vectors(sorted_file()), budget=4)
    assert lesson.determined.sum() == 4 < lesson.most_determined
    assert (NOT_FOUND in str(lesson), "learner=" in str(lesson)) == (True, True)
    to.write(axes, tmp_path / "axes.json")
    _, out, _ = cli("teach", tmp_path / "axes.json", "--budget", "2")
    assert (PROVED in out, "--learner" in out) == (True, True)


def test_nothing_is_said_if_more_is_determined_or_nothing_is_left():
    axes = of_vectors(np.eye(3, dtype=int))
    lessons = [
        to.teach(to.families.polygon_tower(12), budget=2),
        to.teach(axes, budget=3),
        to.teach(axes, budget=0),
        to.teach(axes, budget=1, targets=[2]),
    ]
    assert not any("--learner" in str(lesson) for lesson in lessons)


@pytest.mark.parametrize("method", ["exact", "greedy"])
@pytest.mark.parametrize("trainer", ["svm", "logistic"])
def test_a_tie_trains_better_than_random_picks(short_search, method, trainer):
    pytest.importorskip("sklearn")
    instance, random = of_vectors(sorted_file()), np.random.default_rng(0)

    def mean_risk(picks):
        return np.mean([to.train(instance, pick, trainer).disagreement for pick in picks])

    ours = [to.teach(instance, budget=5, method=method, seed=seed).states for seed in range(2)]
    assert mean_risk(ours) < mean_risk(random.choice(60, 5, replace=False) for _ in range(10))


def test_a_small_gain_is_kept_and_the_rest_trains_well(short_search):
    pytest.importorskip("sklearn")
    vectors, random = sorted_file(), np.random.default_rng(0)
    instance = of_vectors([*vectors, vectors[0]])
    lesson = to.teach(instance, budget=5)
    assert (lesson.size, lesson.determined.sum(), lesson.determined[[0, 60]].all()) == (5, 6, True)
    picks = [[0, *random.choice(range(1, 60), 4, replace=False)] for _ in range(10)]
    risks = [to.train(instance, pick, "svm").disagreement for pick in picks]
    assert to.train(instance, lesson, "svm").disagreement < np.mean(risks)


@pytest.mark.parametrize("effort", [0, 300], ids=["too slow to fit", "fitted"])
def test_the_tie_break_keeps_every_option(short_search, monkeypatch, effort):
    monkeypatch.setattr(budget, "_TRAINING_EFFORT", effort)
    vectors = sorted_file()
    instance = of_vectors([*vectors, -vectors[3], np.zeros(8)])
    asked = {"targets": range(5, 62), "shown": [2, 61], "forbidden": range(10, 20)}
    lesson = to.teach(instance, budget=4, on_conflict="drop", seed=3, **asked)
    assert 61 in lesson.dropped.states
    assert lesson.size == 4
    assert set(lesson.states) <= {*range(5, 10), *range(20, 61)} - set(lesson.dropped.states)
    assert to.verify(instance, lesson).valid
    assert to.teach(instance, budget=4, on_conflict="drop", seed=3, **asked).order == lesson.order


@pytest.mark.parametrize("scale", [1, 0.1], ids=["whole", "fractions"])
@pytest.mark.parametrize("seed", range(4))
def test_directions_within_the_span_are_still_determined(seed, scale):
    random = np.random.default_rng(seed)
    corners = np.column_stack([np.ones(4, int), random.integers(-9, 10, (4, 6))])
    sums = [corners[0] + corners[1], corners[0] + 2 * corners[1], 2 * corners[0] - corners[2]]
    vectors = np.vstack([corners, sums]) * scale
    lesson = to.teach(of_vectors(vectors), budget=2)
    assert lesson.determined.tolist() == determined(vectors, lesson.states)
    best = max(sum(determined(vectors, pair)) for pair in combinations(range(7), 2))
    assert lesson.determined.sum() == lesson.most_determined == best == 4


@pytest.mark.parametrize("seed", range(12))
def test_counted_bounds_and_rough_thinning_are_true(monkeypatch, seed):
    monkeypatch.setattr(budget, "_PROVABLE_CHOICES", 0)
    monkeypatch.setattr(budget, "_MOST_THINNING_WORK", -1)
    instance, size = oracle.random_instance(seed, states=6), 1 + seed % 2
    seen, targets = [5] * (seed % 3 == 0), range(seed % 4, 6)

    def score(states):
        return sum(oracle.teaches(instance, [*states, *seen], [target]) for target in targets)

    lesson = to.teach(instance, budget=size, shown=seen, targets=targets)
    best = max(map(score, combinations(range(6), size)))
    assert (
        lesson.determined[targets].sum() == score(lesson.states) <= best <= lesson.most_determined
    )
    assert to.verify(instance, lesson).valid


def test_counting_rays_proves_a_tie_among_very_many_choices(short_search):
    lesson = to.teach(of_vectors(np.eye(40, dtype=int)), budget=10)
    assert (lesson.status, lesson.most_determined) == ("optimal", 10)
