"""Lessons for one named learner, against simple ways to pick examples that see the labels too."""

import time
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from measuring import Row, Timing, in_own_process, outside_data, timed
from scipy.spatial.distance import cdist
from sklearn import datasets
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import get_scorer
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

import teachopt as to

warnings.filterwarnings("ignore", "The number of unique classes is greater")

SPLITS = 5
FRESH_SEEDS = range(1000, 1030)
Data = tuple[np.ndarray, np.ndarray]
Split = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]
"""The pool's rows, the rows held out, and the classes of both."""


def standardized(name: str) -> Data:
    X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    return StandardScaler().fit_transform(X), y


def digits() -> Data:
    X, y = datasets.load_digits(return_X_y=True)
    return X / 16, y


def rare_eights() -> Data:
    """All other digits, and as many eights as make 3% of the rows."""
    X, y = digits()
    others, eights = np.flatnonzero(y != 8), np.flatnonzero(y == 8)
    rows = np.sort([*others, *eights[: round(len(others) * 3 / 97)]])
    return X[rows], y[rows] == 8


def splits(load: Callable[[], Data]) -> list[Split]:
    X, y = load()
    return [
        train_test_split(X, y, test_size=0.3, stratify=y, random_state=seed)
        for seed in range(SPLITS)
    ]


def banking() -> list[Split]:
    data = np.load(outside_data("pools/banking77.npz"))
    return [(data["X"].astype(float), data["X_test"].astype(float), data["y"], data["y_test"])]


# The fewest rows that get every row right.


def proved_size(work: str, pool: to.Pool, learner: str, note: str) -> Row:
    timing = timed(partial(to.teach, pool, learner=learner, time_limit=15), budget=1e-9)
    lesson = timing.answer
    assert to.verify(pool, lesson)
    answer = f"{lesson.size}, at least {lesson.lower_bound}"
    return Row(f"{learner} on {work}", Timing(timing.seconds, answer), note=note)


def max_margin(name: str) -> Row:
    X, y = standardized(name)
    pool = to.Pool(X, LogisticRegression(max_iter=5000).fit(X, y))
    return proved_size(name, pool, "max-margin", f"the family needs {to.teach(pool).size}")


def nearest_neighbor(name: str) -> Row:
    X, y = standardized(name)
    return proved_size(name, to.Pool(X, y), "nearest-neighbor", f"Hart's rule {condensed(X, y)}")


def condensed(X: np.ndarray, y: np.ndarray) -> int:
    """Hart's rule: keep each row that the rows kept so far get wrong, until there is none."""
    size, nearest, guess = 0, np.full(len(y), np.inf), np.full(len(y), -1)
    while (guess != y).any():
        for row in range(len(y)):
            if guess[row] != y[row]:
                distances = cdist(X[[row]], X, "sqeuclidean")[0]
                guess[distances < nearest], nearest = y[row], np.minimum(nearest, distances)
                size += 1
    return size


def against_hart(count: int) -> Row:
    random = np.random.default_rng(5)
    X = random.random((count, 5))
    y = (X[:, :2].sum(axis=1) + random.normal(0, 0.09, count) > 1.75).astype(int)
    theirs, pool = timed(partial(condensed, X, y)), to.Pool(X, y)
    limit = max(10 * theirs.seconds, 2)
    ours = timed(partial(to.teach, pool, learner="nearest-neighbor", time_limit=limit), 1e-9)
    lesson = ours.answer
    assert KNeighborsClassifier(1).fit(X[[*lesson.states]], y[[*lesson.states]]).score(X, y) == 1
    return Row(
        f"nearest neighbor on {count:,} rows",
        Timing(ours.seconds, lesson.size),
        "Hart's rule",
        theirs,
        f"{1 - lesson.size / theirs.answer:.0%} fewer rows",
    )


# The best lesson of a size. Each peer picks so many rows of one class.


def medoids(X: np.ndarray, count: int) -> list[int]:
    """The rows nearest to the centers of k-means."""
    centers = KMeans(count, n_init=3, random_state=0).fit(X).cluster_centers_
    return cdist(centers, X).argmin(axis=1).tolist()


def herding(X: np.ndarray, count: int) -> list[int]:
    """Each next row brings the mean of those picked nearest to the mean of all."""
    picked: list[int] = []
    for size in range(1, count + 1):
        gaps = np.linalg.norm((X[picked].sum(axis=0) + X) / size - X.mean(axis=0), axis=1)
        gaps[picked] = np.inf
        picked.append(int(gaps.argmin()))
    return picked


def facility_location(X: np.ndarray, count: int) -> list[int]:
    """Each next row lowers most the sum of the squared distances to the nearest row picked."""
    distances, nearest, picked = cdist(X, X, "sqeuclidean"), np.inf, []
    for _ in range(count):
        picked.append(int(np.minimum(distances, nearest).sum(axis=1).argmin()))
        nearest = np.minimum(nearest, distances[picked[-1]])
    return picked


def one_split(split: Split, learner: Any, each: int, scoring: str, limit: float) -> dict:
    X, X_held, y, y_held = split
    model = KNeighborsClassifier(1) if learner == "nearest-neighbor" else learner
    classes = [np.flatnonzero(y == label) for label in np.unique(y)]
    score, random = get_scorer(scoring), np.random.default_rng(0)

    def held_out(rows: Any) -> float:
        is_random = isinstance(model, DecisionTreeClassifier)
        settings = [{"random_state": seed} for seed in FRESH_SEEDS] if is_random else [{}]
        fits = (clone(model).set_params(**own).fit(X[rows], y[rows]) for own in settings)
        return float(np.mean([score(fit, X_held, y_held) for fit in fits]))

    def best_random_pick(seconds: float) -> np.ndarray:
        deadline, tried = time.perf_counter() + seconds, []
        while time.perf_counter() < deadline:
            rows = np.concatenate([random.choice(own, each, replace=False) for own in classes])
            tried.append((score(clone(model).fit(X[rows], y[rows]), X, y), rows))
        return max(tried, key=lambda trial: trial[0])[1]

    asked = {"budget": each * len(classes), "scoring": scoring, "time_limit": limit}
    # With many classes, a budget alone would let some of them go without a row.
    quota = each if len(classes) > 10 else None
    lesson = to.teach(to.Pool(X, y), learner=learner, per_class=quota, **asked)
    seconds = lesson.stats["seconds"]["total"]
    picks = {
        peer.__name__: np.concatenate([own[peer(X[own], each)] for own in classes])
        for peer in (medoids, herding, facility_location)
    }
    with threadpool_limits(1):
        picks["best random"] = best_random_pick(seconds)
    picks |= {"all rows": np.arange(len(y)), "ours": list(lesson.states)}
    return {"seconds": seconds} | {name: held_out(rows) for name, rows in picks.items()}


def held_out(
    work: str,
    load: Callable[[], list[Split]],
    learner: Any,
    each: int,
    limit: float = 5,
    scoring: str = "accuracy",
) -> Row:
    found = [one_split(split, learner, each, scoring, limit) for split in load()]
    means = {key: float(np.mean([split[key] for split in found])) for key in found[0]}
    ours = Timing(means.pop("seconds"), f"{means.pop('ours'):.1%} held out")
    note = ", ".join(f"{peer} {share:.1%}" for peer, share in means.items())
    return Row(f"{learner} on {work}, {each} a class", ours, note=note)


def large_pool(learner: str) -> Row:
    code = f"""
from sklearn.datasets import make_classification
X, y = make_classification(100_000, 50, n_informative=15, n_classes=5, random_state=0)
lesson = to.teach(to.Pool(X, y), learner={learner!r}, budget=20)
print(f"{{lesson.agreement:.1%}}, random {{lesson.random_agreement:.1%}}")"""
    return in_own_process(f"{learner} on 100,000 rows of 50, budget 20", code)


LOGISTIC, TREE, NEAREST = LogisticRegression(), DecisionTreeClassifier(), "nearest-neighbor"
CANCER, WINE = (partial(splits, partial(standardized, name)) for name in ("breast_cancer", "wine"))
CASES = {
    **{
        f"named-{kind}-{name}": partial(measure, name)
        for kind, measure in (("margin", max_margin), ("nearest", nearest_neighbor))
        for name in ("iris", "wine", "breast_cancer")
    },
    **{f"named-hart-{count}": partial(against_hart, count) for count in (6_000, 60_000)},
    **{
        f"named-banking-{name}-{each}": partial(held_out, "Banking77", banking, learner, each)
        for name, learner in (("logistic", LOGISTIC), ("nearest", NEAREST))
        for each in (1, 3)
    },
    "named-held-cancer": partial(held_out, "breast cancer", CANCER, LOGISTIC, 5),
    "named-held-digits": partial(held_out, "digits", partial(splits, digits), LOGISTIC, 3),
    "named-held-wine": partial(held_out, "wine", WINE, TREE, 2),
    "named-held-eights": partial(
        held_out, "rare eights", partial(splits, rare_eights), NEAREST, 5, 2, "balanced_accuracy"
    ),
    **{
        f"named-large-{learner}": partial(large_pool, learner)
        for learner in (NEAREST, "max-margin", "LogisticRegression")
    },
}
