"""Any scikit-learn classifier as the learner."""

import multiprocessing
import warnings
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.cluster import KMeans
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import NearestCentroid
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import teachopt as to
from teachopt.learners.estimator import estimator_from, text_of

pytestmark = pytest.mark.usefixtures("little_effort")
STUMP = DecisionTreeClassifier(max_depth=1)


class Fussy(ClassifierMixin, BaseEstimator):
    """Refuses an odd number of rows."""

    def fit(self, X, y):
        if len(y) % 2:
            raise RuntimeError("pairs only")
        self.inner_ = DecisionTreeClassifier(random_state=0).fit(X, y)
        return self

    def predict(self, X):
        return self.inner_.predict(X)


def refitted(learner, pool, rows):
    rows = list(rows)
    chosen = pool.X.iloc[rows] if hasattr(pool.X, "iloc") else pool.X[rows]
    return clone(learner).fit(chosen, pool.y[rows]).score(pool.X, pool.y)


@pytest.mark.parametrize(
    "learner",
    [
        LogisticRegression(class_weight={"ash": 2, "birch": 1, "cedar": 1}),
        make_pipeline(StandardScaler(), SVC(C=10, decision_function_shape="ovo")),
        NearestCentroid(),
    ],
    ids=["weighted", "pipeline", "centroid"],
)
def test_the_agreement_is_that_of_a_plain_refit(blobs, learner):
    lesson = to.teach(blobs, learner=learner, budget=6)
    assert lesson.agreement == lesson.curve[-1] == refitted(learner, blobs, lesson.states)
    assert lesson.agreement > lesson.random_agreement
    assert (lesson.status, lesson.method) == ("feasible", "search")
    assert not hasattr(learner, "classes_")


def test_one_seed_gives_one_answer_whoever_fits(blobs):
    def answer(**keywords):
        lesson = to.teach(blobs, learner=DecisionTreeClassifier(), budget=5, seed=3, **keywords)
        return {**lesson.to_dict(), "stats": lesson.stats["fits"]}

    before = np.random.get_state()[1].copy()  # noqa: NPY002
    alone = answer()
    assert alone["question"]["learner"] == "DecisionTreeClassifier()"
    assert answer() == alone
    assert (np.random.get_state()[1] == before).all()  # noqa: NPY002
    filters = list(warnings.filters)
    spawned = partial(ProcessPoolExecutor, mp_context=multiprocessing.get_context("spawn"))
    for kind in (ThreadPoolExecutor, spawned):
        with kind(1 if kind is spawned else 3) as executor:
            assert answer(executor=executor) == alone
    assert warnings.filters == filters


def test_texts_sparse_rows_and_mixed_frames():
    words = ["goal match", "match team win", "vote law", "law court vote", "team goal", "court"]
    y = ["sport", "sport", "politics", "politics", "sport", "politics"]
    frame = pd.DataFrame(
        {"kind": list("aabbab"), "age": [1, np.nan, 7, 8, 2, np.nan]}, index=list("uvwxyz")
    )
    columns = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), ["kind"]), (SimpleImputer(), ["age"])
    )
    for X, learner in [
        (words, make_pipeline(CountVectorizer(), MultinomialNB())),
        (sparse.csc_matrix(CountVectorizer().fit_transform(words)), MultinomialNB()),
        (frame, make_pipeline(columns, DecisionTreeClassifier(random_state=0))),
    ]:
        pool = to.Pool(X, y)
        lesson = to.teach(pool, learner=learner)
        assert lesson.status == "optimal"
        assert refitted(learner, pool, lesson.states) == 1
    assert {state for state, _ in lesson.demonstrations} <= set("uvwxyz")


def test_a_forests_predictions_can_be_the_labels(blobs):
    forest = RandomForestClassifier(5, max_depth=2, random_state=0).fit(blobs.X, blobs.y)
    pool = to.Pool(blobs.X, forest)
    assert pool.y.tolist() == forest.predict(blobs.X).tolist() != blobs.y.tolist()
    lesson = to.teach(pool, learner=DecisionTreeClassifier(random_state=0), accuracy=0.9)
    assert refitted(DecisionTreeClassifier(random_state=0), pool, lesson.states) >= 0.9


def test_labels_that_scikit_learn_would_refuse():
    pool = to.Pool([[0], [1], [5], [6]], [1, 1, "high", "high"])
    assert {label for _, label in to.teach(pool, learner=STUMP).demonstrations} == {1, "high"}


def test_a_refusal_is_no_error_and_a_saved_lesson_holds_no_code(blobs, tmp_path):
    lesson = to.teach(blobs, learner=Fussy(), budget=5)
    assert lesson.size == 4
    assert lesson.stats["refused"] > 0
    assert to.verify(blobs, lesson)
    to.write(lesson, tmp_path / "lesson.json")
    saved = to.read(tmp_path / "lesson.json")
    assert saved.question["learner"].endswith("test_estimators.Fussy()")
    with pytest.raises(to.InputError, match="as learner="):
        to.verify(blobs, saved)
    assert to.verify(blobs, saved, learner=Fussy()).reason == to.verify(blobs, lesson).reason


def test_a_goal_out_of_reach_gives_the_best_found(blobs):
    lesson = to.teach(blobs, learner=STUMP)
    assert lesson.status == "unknown"
    # One split tells apart two of the three classes.
    assert 0.6 < lesson.agreement <= 2 / 3
    assert "Did not reach the goal of 100%" in str(lesson)
    verdict = to.verify(blobs, lesson)
    assert not verdict
    assert len(verdict.counterexample.states) == round(90 * (1 - lesson.agreement))


@pytest.mark.parametrize(
    "learner",
    [
        SVC(C=np.float64(0.5), class_weight={"it's": 2, 3: 1.0}),
        make_pipeline(StandardScaler(with_mean=False), CountVectorizer(ngram_range=(1, 2)), STUMP),
        make_column_transformer((OneHotEncoder(), [f"c  {number}" for number in range(99)])),
    ],
    ids=["settings", "pipeline", "long"],
)
def test_a_learner_comes_back_from_its_text(learner):
    rebuilt = estimator_from(text_of(learner))
    assert type(rebuilt) is type(learner)
    assert repr(rebuilt.get_params()) == repr(learner.get_params()).replace(
        "np.float64(0.5)", "0.5"
    )


@pytest.mark.parametrize(
    ("learner", "message"),
    [
        ("max_margin", "did you mean 'max-margin'"),
        ("nearest-neighbour", "did you mean 'nearest-neighbor'"),
        ("LogisticRegresion", "did you mean 'LogisticRegression'"),
        ("logistic", "did you mean 'LogisticRegression'"),
        ("SVC(c=1)", "unknown setting 'c'"),
        ("SVC(C=-1)", "'C' parameter"),
        ("SVC(C=", "cannot build"),
        ("SVC(C=open('f', 'w'))", "open is not an estimator"),
        ("SVC().fit(1)", "is not an estimator"),
        ("Pipeline([('a', SVC())], memory='folder')", "memory cannot be set"),
        ("GridSearchCV(SVC(), [{'step__memory': ['folder']}])", "memory cannot be set"),
        ("CountVectorizer('filename')", "cannot build"),
        (SVC, r"write SVC\(\)"),
        (3, "learner must be"),
        (LinearRegression(), "must be a classifier"),
        (KMeans(), "must be a classifier"),
        (StandardScaler(), "must be a classifier"),
        (MultinomialNB(), "refuses the pool.*Negative values"),
    ],
    ids=str,
)
def test_a_learner_that_cannot_be_used(learner, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(to.InputError, match=message):
        to.teach(to.Pool([[-1], [-2], [-3]], list("aab")), learner=learner)
    assert list(tmp_path.iterdir()) == []


def test_randomness_is_seeded_in_grids_and_splitters_too(blobs):
    grid = {"tree": [DecisionTreeClassifier(splitter="random")]}
    learner = GridSearchCV(Pipeline([("tree", STUMP)]), grid, cv=KFold(2, shuffle=True))
    asked = {"learner": learner, "budget": 0, "shown": range(12), "seed": 3}
    lesson = to.teach(blobs, **asked)
    assert (lesson.status, to.teach(blobs, **asked).agreement) == ("feasible", lesson.agreement)
    assert grid["tree"][0].random_state is learner.cv.random_state is None
    assert to.verify(blobs, lesson, learner=learner).valid


def test_a_learner_cannot_change_the_pool(blobs):
    pool = to.Pool(pd.DataFrame(blobs.X), blobs.y)
    to.teach(pool, learner=make_pipeline(StandardScaler(copy=False), STUMP), budget=1)
    assert (pool.X.to_numpy() == blobs.X).all()
