"""What a named learner's lesson reports, on pools too large to enumerate."""

import json
import pickle
import warnings
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import load_breast_cancer, load_iris
from sklearn.linear_model import LogisticRegression

import teachopt as to
from teachopt.learners import max_margin, nearest_neighbor
from teachopt.learners.max_margin import shortest_weight
from tests import learner_oracle as oracle

pytestmark = pytest.mark.usefixtures("little_effort")
NEAREST = "nearest-neighbor"


def nearest_right(pool, rows):
    return oracle.nearest_neighbor(pool.X, pool.y)(rows)


def test_iris_needs_eleven_rows_for_nearest_neighbor():
    X, y = load_iris(return_X_y=True)
    lesson = to.teach(to.Pool(X, y), learner=NEAREST)
    assert (lesson.size, lesson.status, lesson.stats["decided_by"]) == (11, "optimal", "solver")
    assert oracle.nearest_neighbor(np.round(10 * X), y)(lesson.states).all()
    verdict = to.verify(to.Pool(X, y), lesson)
    assert (verdict.valid, verdict.proved) == (True, False)


@pytest.mark.parametrize("seed", range(3))
def test_max_margin_is_proved_by_necessary_sets(seed):
    random = np.random.default_rng(seed)
    X = random.integers(-6, 7, (22, 3))
    y = (X @ [5, -3, 2] > 4).astype(int)
    right = oracle.max_margin(oracle.class_differences(X, y))
    lesson = to.teach(to.Pool(X, y), learner="max-margin")
    assert lesson.status == "optimal"
    assert right(lesson.states).all()
    smaller = (rows for size in range(lesson.size) for rows in combinations(range(22), size))
    assert not any(right(rows).all() for rows in smaller)


def test_max_margin_needs_no_more_than_the_family():
    maze = to.families.maze(3)
    lesson = to.teach(maze, learner="max-margin")
    # One-hot situations share no feature, so each of the n + 1 must be shown.
    assert (lesson.size, lesson.status) == (4, "optimal")


def test_the_weight_is_shortest_even_for_a_thin_margin():
    """By duality: it fits, and is a positive combination of rows on which it is tight."""
    X, y = load_breast_cancer(return_X_y=True)
    vectors = np.column_stack([X, np.ones(len(X))]) * (2 * y - 1)[:, None]
    for rows in (vectors[:40], vectors[:300], vectors):
        weight, support = shortest_weight(rows)
        assert (rows @ weight).min() == pytest.approx(1)
        assert rows[support] @ weight == pytest.approx(1)
        shares = np.linalg.lstsq(rows[support].T, weight)[0]
        assert shares.min() > 0
        assert shares @ rows[support] == pytest.approx(weight, abs=1e-4 * abs(weight).max())


@pytest.mark.parametrize("unit", [1e-200, 0.1, 1e200])
def test_a_tie_is_an_error_in_any_unit(unit):
    # Row 1 lies halfway between the two rows that may be shown.
    pool = to.Pool(np.array([[1.0], [2.0], [3.0]]) * unit, list("aab"))
    lesson = to.teach(pool, learner=NEAREST, forbidden=[1])
    assert (lesson.status, lesson.agreement) == ("infeasible", 2 / 3)
    assert "No lesson reaches the goal of 100%" in str(lesson)


def test_random_picks_are_those_of_the_definition():
    # With one row shown, the learner is right on that row's class: 0.75² + 0.25² on average.
    pool = to.Pool(np.arange(40)[:, None], [0] * 30 + [1] * 10)
    lessons = [to.teach(pool, learner=NEAREST, budget=1, seed=seed) for seed in range(20)]
    assert np.mean([lesson.random_agreement for lesson in lessons]) == pytest.approx(
        0.625, abs=0.04
    )


def test_a_large_pool_is_searched_on_a_sample_and_judged_whole():
    random = np.random.default_rng(0)
    X = random.normal(size=(12_000, 2))
    y = (X[:, 0] > 0).astype(int)
    y[-1] = 2
    forbidden = range(0, 11_000, 2)
    lesson = to.teach(
        to.Pool(X, y), learner=NEAREST, budget=5, per_class=(1, 2), forbidden=forbidden, shown=[4]
    )
    assert 11_999 in lesson.states
    assert set(forbidden).isdisjoint(lesson.states)
    seen = np.array([*lesson.states, 4])
    nearest = ((X[:, None] - X[seen]) ** 2).sum(axis=2).argmin(axis=1)
    assert lesson.agreement == (y[seen][nearest] == y).mean()


def test_no_time_and_ctrl_c_still_give_a_true_lesson(blobs, monkeypatch):
    hurried = to.teach(blobs, learner=NEAREST, budget=4, time_limit=0)
    assert hurried.stats["stopped"] == "time_limit"
    margins, calls = nearest_neighbor.NearestNeighbor.margins, iter(range(10**6))

    def interrupted(self, seen):
        if next(calls) == 20:
            raise KeyboardInterrupt
        return margins(self, seen)

    monkeypatch.setattr(nearest_neighbor.NearestNeighbor, "margins", interrupted)
    stopped = to.teach(blobs, learner=NEAREST, budget=4)
    assert stopped.stats["stopped"] == "interrupt"
    for lesson in (hurried, stopped):
        assert lesson.status == "feasible"
        assert lesson.agreement == nearest_right(blobs, lesson.states).mean()


def test_a_pool_with_no_learner_teaches_the_family(blobs):
    model = LogisticRegression().fit(blobs.X, blobs.y)
    pool = to.Pool(blobs.X, model)
    lesson = to.teach(pool)
    assert lesson.size == to.teach(to.adapters.from_classifier(model, blobs.X)).size
    assert (lesson.agreement, lesson.random_agreement) == (1, None)
    assert to.verify(pool, lesson).proved
    assert to.verify(pool, lesson, learner="max-margin")


def test_verify_holds_any_rows_to_any_goal(blobs):
    rows = [0, 1, 2, 3]
    share = nearest_right(blobs, rows).mean()
    asked = {"learner": NEAREST, "accuracy": share}
    assert to.verify(blobs, rows, **asked)
    failed = to.verify(blobs, rows, learner=NEAREST, accuracy=share + 0.001)
    assert (
        list(failed.counterexample.states) == np.flatnonzero(~nearest_right(blobs, rows)).tolist()
    )
    assert "forbidden 2" in to.verify(blobs, rows, **asked, forbidden=[2]).reason
    assert "2 of class 'ash'" in to.verify(blobs, rows, **asked, per_class=(1, 1)).reason
    assert not to.verify(blobs, rows, learner=NEAREST, budget=3)


LINE = to.Pool([[0], [1], [2], [6], [7], [11], [12]], list("aaabbaa"))


@pytest.mark.parametrize(
    ("options", "edit", "reason"),
    [
        ({}, {}, None),
        ({}, {"agreement": 0.5}, "its agreement"),
        ({}, {"curve": [1, 1, 1]}, "its curve"),
        ({}, {"order": [0, 0, 0]}, "its order"),
        ({}, {"cost": 2}, "it costs 3"),
        ({}, {"lower_bound": 2}, "has a gap"),
        ({}, {"lower_bound": 4}, "above its size"),
        ({}, {"status": "infeasible"}, "is called infeasible"),
        ({}, {"demonstrations": [[0, "b"]] * 3}, "its demonstrations"),
        ({"per_class": (2, 2)}, {"question": {"learner": NEAREST}}, "beat its bound"),
        ({"budget": 2}, {"most_determined": 7}, "has a gap"),
        ({"budget": 2}, {"question": {"learner": NEAREST, "budget": 3}}, "beat its bound"),
    ],
)
def test_a_saved_lesson_is_checked_whole(options, edit, reason, tmp_path):
    lesson = to.teach(LINE, learner=NEAREST, **options)
    (tmp_path / "lesson.json").write_text(json.dumps({**lesson.to_dict(), **edit}))
    saved = to.read(tmp_path / "lesson.json")
    verdict = to.verify(LINE, saved)
    if reason is None:
        assert verdict.proved
        assert saved.to_dict() == pickle.loads(pickle.dumps(lesson)).to_dict() == lesson.to_dict()
    else:
        assert not verdict
        assert reason in verdict.reason


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"costs": [1] * 7}, "costs does not combine with learner"),
        ({"episodes": [[0]]}, "episodes does not combine"),
        ({"constraints": print}, "constraints does not combine"),
        ({"tolerance": 0}, "tolerance does not combine"),
        ({"method": "greedy"}, "method does not combine"),
        ({"on_conflict": "drop"}, "on_conflict does not combine"),
        ({"budget": 2, "accuracy": 0.5}, "not both"),
        ({"accuracy": 95}, "share from 0 to 1"),
        ({"per_class": "two"}, r"\(least, most\)"),
        ({"per_class": (2, 1)}, "at least 2"),
        ({"per_class": (3, 3)}, "class 'b' has only 2"),
        ({"per_class": (2, 2), "budget": 3}, "at least 4 in all"),
        ({"learner": None, "accuracy": 0.5}, "accuracy needs a learner"),
    ],
)
def test_what_does_not_combine(keywords, message):
    with pytest.raises(to.InputError, match=message):
        to.teach(LINE, **{"learner": NEAREST, **keywords})


def test_which_instances_take_which_learners():
    with pytest.raises(to.InputError, match="need a Pool"):
        to.teach(to.families.diamonds(2), learner=NEAREST)
    with pytest.raises(to.InputError, match="got ChunkedInstance"):
        to.teach(to.families.diamonds_in_chunks(2), learner="max-margin")
    with pytest.raises(to.InputError, match=r"row 1 is NaN.*pipeline"):
        to.teach(to.Pool([[0], [np.nan]], [0, 1]), learner=NEAREST)


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize("offset", [1e4, 1e6, 20240101, 1.7e9])
def test_an_offset_never_makes_a_goal_infeasible(form, offset):
    pool = to.Pool(form(np.array([[0], [1], [2], [7], [8], [9]]) + offset), list("aaabbb"))
    assert to.teach(pool, learner=NEAREST).size == 2
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        lesson = to.teach(pool, learner="max-margin")
    assert lesson.status != "infeasible"
    assert lesson.agreement == 1 or "standardizing" in str(caught[0].message)


def test_a_fit_that_is_too_large_proves_nothing(monkeypatch):
    monkeypatch.setattr(max_margin, "_MOST_STEPS", 1e5)
    pool = to.Pool(np.random.default_rng(0).normal(size=(12, 6)), range(12))
    with pytest.warns(UserWarning, match="one fit has"):
        lesson = to.teach(pool, learner="max-margin", budget=12, targets=range(10))
    assert lesson.status == "feasible"


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize("shift", [np.int64(-(2**61)), np.uint64(2**61), np.int64(2**53)])
def test_a_shift_of_whole_rows_changes_no_lesson(form, shift):
    random = np.random.default_rng(0)
    X, y = random.permutation(40)[:16].reshape(8, 2), [0, 1] * 4
    right = oracle.nearest_neighbor(X, np.array(y))
    lessons = (rows for size in range(2, 9) for rows in combinations(range(8), size))
    least = next(len(rows) for rows in lessons if right(rows).all())
    lesson = to.teach(to.Pool(form(X.astype(shift.dtype) + shift), y), learner=NEAREST)
    assert (lesson.size, lesson.status) == (least, "optimal")
    assert right(lesson.states).all()


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_tiny_entries_are_refused_only_where_they_tell_rows_apart(form):
    harmless = to.Pool(form([[1e-300, 1], [0, 2], [1e-200, 9]]), list("aab"))
    assert to.teach(harmless, learner=NEAREST).size == 2
    with pytest.raises(to.InputError, match="span too much"):
        to.teach(to.Pool(form([[1e-300, 1], [0, 1], [0, 9]]), list("abb")), learner=NEAREST)


@pytest.mark.filterwarnings("ignore:some lessons could not be judged")
@pytest.mark.parametrize("presolve", [True, False])
@pytest.mark.parametrize("n", [10**13, 10**15, 10**18])
def test_differences_that_nearly_cancel_prove_nothing(n, presolve):
    """The two differences have a determinant of 1, so some weight fits both."""
    instance = to.LinearInstance([[[n + 2, n + 1], [0, 0]], [[0, 0], [n + 1, n]]], [0, 0])
    assert to.teach(instance, learner="max-margin", presolve=presolve).status == "unknown"
    assert to.teach(instance, learner="max-margin", budget=2).most_determined == 2
    with pytest.raises(to.InputError, match="too thin"):
        to.verify(instance, [0, 1], learner="max-margin")


@pytest.mark.parametrize("edit", [{"episodes": (0,)}, {"determined": np.zeros(90, bool)}])
def test_a_named_lesson_claims_nothing_that_is_not_checked(blobs, edit):
    lesson = to.teach(blobs, learner=NEAREST, budget=3)
    assert to.verify(blobs, lesson)
    assert not to.verify(blobs, replace(lesson, **edit))
