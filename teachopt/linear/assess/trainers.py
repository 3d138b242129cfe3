"""Trainers: the paper's ways to pick one weight, each pressed to fit every demonstration."""

import math
import warnings
from collections.abc import Iterator
from typing import Protocol

import numpy as np

from teachopt.cones.cone import Cone, Differences, product_error
from teachopt.cones.presolve.certificates import is_interior
from teachopt.core.errors import missing_extra
from teachopt.core.matrices import Floats, Indices, dense, largest
from teachopt.solvers.run import Run

TRAINERS = ("sample", "perceptron", "svm", "logistic")

# Tuning values: the steps of the walk between two samples, and how many ever weaker
# regularizations to try. Every weight is checked against the demonstrations, whatever they are.
_STEPS_PER_FEATURE = 20
_MOST_STEPS = 400
_EFFORTS = 4
_FEWEST_PASSES = 50
# A fit cannot be stopped. So the SVM gains this many cells of examples at a time, and the
# perceptron reads about this many in each fit. Tuning values.
_WORKING_CELLS = 5_000
_CELLS_A_FIT = 10_000_000
# scikit-learn takes only seeds below this.
_SEED_LIMIT = 2**32


class _Estimator(Protocol):
    """What we use of a linear classifier of scikit-learn."""

    coef_: Floats

    def fit(self, rows: Floats, labels: Indices, /) -> object: ...


def version_space_samples(cone: Cone, interior: Floats, run: Run) -> Iterator[Floats]:
    """Hit-and-run over the consistent weights for unit rows, within the unit ball."""
    # Start halfway to the surface. With nothing shown, `interior` is zero and stays so.
    length = np.linalg.norm(interior)
    weight = interior / (2 * length if length else 1)
    steps = min(_STEPS_PER_FEATURE * cone.width, _MOST_STEPS)
    while True:
        for _ in range(steps):
            run.check()
            direction = run.random.standard_normal(cone.width)
            direction /= np.linalg.norm(direction)
            # The line weight + t·direction is in the ball for t within middle ± half_chord.
            middle = -weight @ direction
            half_chord = np.sqrt(middle**2 + 1 - weight @ weight)
            # Each row cuts the chord short where its product reaches zero.
            products = cone.unit @ weight
            slopes = cone.unit @ direction
            rising, falling = slopes > 0, slopes < 0
            low = (-products[rising] / slopes[rising]).max(initial=middle - half_chord)
            high = (-products[falling] / slopes[falling]).min(initial=middle + half_chord)
            moved = weight + (low + (high - low) * run.random.random()) * direction
            if is_interior(cone, moved):
                weight = moved
        yield weight


def fitted_weights(shown: Differences, trainer: str, run: Run) -> Floats:
    """Weights for raw rows, from one of scikit-learn's trainers.

    They are those of the first attempt that fits every demonstration, or else of the one that
    gives up the fewest.
    """
    cone = shown.cone
    if len(cone) == 0:
        return np.zeros(cone.width)
    failed = []
    for weights in _attempts(cone, trainer, run):
        if is_interior(cone, weights * cone.column_scale):
            return weights
        failed.append(weights)
    return min(failed, key=lambda weights: _misfits(shown, weights))


def _misfits(shown: Differences, weights: Floats) -> tuple[int, int]:
    """How many demonstrations these weights get wrong, and how many they do not surely fit."""
    weight = weights * shown.cone.column_scale
    products = shown.cone.unit @ weight
    wrong = shown.state[products <= 0]
    unsure = shown.state[products <= product_error(shown.cone, weight)]
    return len(np.unique(wrong)), len(np.unique(unsure))


def _attempts(cone: Cone, trainer: str, run: Run) -> Iterator[Floats]:
    """Ever weaker regularization, and then the same with the features brought to one scale."""
    for rows, scale in ((cone.raw, 1.0), (cone.unit, cone.column_scale)):
        vectors = dense(rows).astype(float)
        size = abs(vectors).max()
        # A perceptron stops at any positive product, even a rounded zero. Dividing by a power of
        # two keeps the sums of whole numbers exact.
        vectors /= 2.0 ** np.ceil(np.log2(size)) if trainer == "perceptron" else size
        for effort in range(_EFFORTS):
            estimator, fits = _estimator(trainer, effort, run.seed % _SEED_LIMIT, 2 * vectors.size)
            fit = _fit_on_working_set if trainer == "svm" else _fit
            for _ in range(fits):
                weights = fit(estimator, vectors, run)
            yield np.asarray(weights / scale)


def _fit(estimator: _Estimator, vectors: Floats, run: Run) -> Floats:
    run.check()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about convergence, which the caller checks
        # A classifier needs two classes: the differences, and their negatives.
        estimator.fit(np.vstack([vectors, -vectors]), np.repeat([1, 0], len(vectors)))
    return np.asarray(estimator.coef_[0])


def _fit_on_working_set(svm: _Estimator, vectors: Floats, run: Run) -> Floats:
    """As `_fit`, in short fits: an example with a margin of 1 or more has no say in an SVM."""
    count, width = vectors.shape
    batch = max(width, _WORKING_CELLS // width)
    is_working = np.arange(count) < batch
    while True:
        weights = _fit(svm, vectors[is_working], run)
        margins = vectors @ weights
        short = np.flatnonzero((margins < 1) & ~is_working)
        if len(short) == 0:
            return weights
        is_working[short[largest(-margins[short], batch)]] = True


def _estimator(trainer: str, effort: int, seed: int, cells: int) -> tuple[_Estimator, int]:
    """Each further `effort` means weaker regularization, or for the perceptron more passes.

    Also how often to fit it to examples of so many `cells`: each fit goes on from the last.
    """
    try:
        from sklearn import linear_model, svm
    except ImportError:
        raise missing_extra(f"the {trainer} learner", "scikit-learn", "learn") from None
    error_cost = 10.0 ** (4 + 3 * effort)
    estimator: _Estimator
    fits = 1
    if trainer == "perceptron":
        passes = _FEWEST_PASSES * 10**effort
        passes_a_fit = min(passes, math.ceil(_CELLS_A_FIT / cells))
        fits = math.ceil(passes / passes_a_fit)
        estimator = linear_model.Perceptron(
            fit_intercept=False, tol=None, max_iter=passes_a_fit, random_state=seed, warm_start=True
        )
    elif trainer == "svm":
        estimator = svm.LinearSVC(
            C=error_cost, fit_intercept=False, dual=False, tol=1e-12, max_iter=10_000
        )
    else:
        estimator = linear_model.LogisticRegression(
            C=error_cost, fit_intercept=False, solver="newton-cg", tol=1e-14, max_iter=500
        )
    return estimator, fits
