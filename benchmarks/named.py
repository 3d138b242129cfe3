"""Lessons for one named learner, against the ways in which people pick examples without us."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from measuring import AbsentError, Row, Timing, in_own_process, timed
from scipy import sparse
from sklearn import datasets
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import pairwise_distances, pairwise_distances_argmin
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

import teachopt as to

SPLITS = 5
RANDOM_PICKS = 20
Data = tuple[Any, np.ndarray]


def as_it_comes(name: str) -> Data:
    return getattr(datasets, f"load_{name}")(return_X_y=True)


def standardized(name: str) -> Data:
    X, y = as_it_comes(name)
    return StandardScaler().fit_transform(X), y


def digits() -> Data:
    X, y = as_it_comes("digits")
    return X / 16, y


def texts() -> Data:
    """2,000 documents of 60 words, by Zipf's law. A fifth of them depend on one of 4 topics."""
    random = np.random.default_rng(0)
    common = 1 / np.arange(1, 5001)
    common /= common.sum()
    topics = [0.8 * common + 0.2 * random.permutation(common) for _ in range(4)]
    y = random.integers(4, size=2000)
    counts = sparse.csr_matrix([random.multinomial(60, topics[topic]) for topic in y])
    return TfidfTransformer().fit_transform(counts), y


def lesson_timing(pool: to.Pool, **keywords: Any) -> tuple[Timing, to.Lesson]:
    timing = timed(partial(to.teach, pool, **keywords), budget=1e-9)
    lesson = timing.answer
    if not to.verify(pool, lesson):
        raise AssertionError("the lesson does not verify")
    return Timing(timing.seconds, f"{lesson.size}, at least {lesson.lower_bound}"), lesson


def max_margin(name: str) -> Row:
    X, y = standardized(name)
    pool = to.Pool(X, LogisticRegression(max_iter=5000).fit(X, y))
    timing, lesson = lesson_timing(pool, learner="max-margin", time_limit=30)
    note = (
        f"random picks reach {lesson.random_agreement:.1%}; the family needs {to.teach(pool).size}"
    )
    return Row(f"max-margin on {name}", timing, note=note)


def condensed(X: np.ndarray, y: np.ndarray, order: np.ndarray) -> int:
    """Hart's rule: keep each row that the rows kept so far get wrong, until there is none."""
    distances, kept, size = pairwise_distances(X), [order[0]], 0
    while size < len(kept):
        size = len(kept)
        for row in order:
            if y[kept[distances[row, kept].argmin()]] != y[row]:
                kept.append(row)
    return size


def nearest_neighbor(work: str, load: Callable[[], Data]) -> Row:
    X, y = load()
    timing, _ = lesson_timing(to.Pool(X, y), learner="nearest-neighbor", time_limit=30)
    random = np.random.default_rng(0)
    shuffled = min(condensed(X, y, random.permutation(len(y))) for _ in range(RANDOM_PICKS))
    in_order = condensed(X, y, np.arange(len(y)))
    note = f"Hart's rule {in_order}, and {shuffled} in the best of {RANDOM_PICKS} random orders"
    return Row(f"nearest neighbor on {work}", timing, note=note)


def by_k_means(X: Any, budget: int, seed: int) -> np.ndarray:
    centers = KMeans(budget, n_init=10, random_state=seed).fit(X).cluster_centers_
    return pairwise_distances_argmin(centers, X)


def by_apricot(X: Any, budget: int) -> np.ndarray:
    try:
        from apricot import FacilityLocationSelection
    except ImportError:
        raise AbsentError("pip install apricot-select") from None
    # Its "euclidean" similarity, made here since it takes a sparse matrix for similarities.
    distances = pairwise_distances(X) ** 2
    similarities = distances.max() - distances
    return FacilityLocationSelection(budget, metric="precomputed").fit(similarities).ranking


def one_split(data: Data, learner: Any, budget: int, seed: int) -> dict[str, float]:
    X, X_held, y, y_held = train_test_split(
        *data, test_size=0.3, stratify=data[1], random_state=seed
    )

    def accuracy(rows: Any) -> float:
        return clone(learner).fit(X[rows], y[rows]).score(X_held, y_held)

    random = np.random.default_rng(seed)
    picks = [random.choice(len(y), budget, replace=False) for _ in range(RANDOM_PICKS)]
    found = {
        "k-means": accuracy(by_k_means(X, budget, seed)),
        "apricot": accuracy(by_apricot(X, budget)),
        "random": np.mean([accuracy(rows) for rows in picks if len(set(y[rows])) > 1]),
        "all rows": accuracy(np.arange(len(y))),
    }
    lesson = to.teach(to.Pool(X, y), learner=learner, budget=budget, time_limit=20)
    seconds = lesson.stats["seconds"]["total"]
    return {**found, "ours": accuracy(list(lesson.states)), "seconds": seconds}


def held_out(work: str, load: Callable[[], Data], learner: Any, budget: int) -> Row:
    splits = [one_split(load(), learner, budget, seed) for seed in range(SPLITS)]
    means = {key: float(np.mean([split[key] for split in splits])) for key in splits[0]}
    ours = Timing(means.pop("seconds"), f"{means.pop('ours'):.1%} held out")
    note = ", ".join(f"{peer} {share:.1%}" for peer, share in means.items())
    return Row(f"{type(learner).__name__} on {work}, {budget} rows", ours, note=note)


def large_pool(learner: str) -> Row:
    code = f"""
from sklearn.datasets import make_classification
X, y = make_classification(100_000, 50, n_informative=15, n_classes=5, random_state=0)
lesson = to.teach(to.Pool(X, y), learner={learner!r}, budget=20)
print(f"{{lesson.agreement:.1%}}, random {{lesson.random_agreement:.1%}}")"""
    return in_own_process(f"{learner} on 100,000 rows of 50, budget 20", code)


LOGISTIC, TREE = LogisticRegression(), DecisionTreeClassifier(random_state=0)
CASES = {
    **{
        f"named-margin-{name}": partial(max_margin, name)
        for name in ("iris", "wine", "breast_cancer")
    },
    "named-nearest-iris": partial(nearest_neighbor, "iris", partial(as_it_comes, "iris")),
    **{
        f"named-nearest-{name}": partial(nearest_neighbor, name, partial(standardized, name))
        for name in ("wine", "breast_cancer")
    },
    "named-held-cancer": partial(
        held_out, "breast cancer", partial(standardized, "breast_cancer"), LOGISTIC, 10
    ),
    "named-held-digits": partial(held_out, "digits", digits, LOGISTIC, 30),
    "named-held-texts": partial(held_out, "texts", texts, LOGISTIC, 20),
    "named-held-wine": partial(held_out, "wine", partial(standardized, "wine"), TREE, 6),
    **{
        f"named-large-{learner}": partial(large_pool, learner)
        for learner in ("nearest-neighbor", "max-margin", "LogisticRegression")
    },
}
