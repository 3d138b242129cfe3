"""The paper's learners, each made to fit every demonstration."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np

from teachopt.cones.cone import Cone
from teachopt.cones.presolve.certificates import is_interior
from teachopt.core.errors import SolverError, missing_extra
from teachopt.core.matrices import Floats, dense
from teachopt.solvers.run import Run

TRAINERS = ("sample", "perceptron", "svm", "logistic")
_STEPS_A_FEATURE = 20


def version_space_samples(cone: Cone, interior: Floats, run: Run) -> Iterator[Floats]:
    """Hit-and-run over the consistent weights for unit rows, within a ball."""
    weight = interior / (2 * np.linalg.norm(interior) or 1)
    while True:
        run.check()
        for _ in range(min(_STEPS_A_FEATURE * cone.width, 400)):
            step = run.random.standard_normal(cone.width)
            step /= np.linalg.norm(step)
            middle = -weight @ step
            half = np.sqrt(middle**2 + 1 - weight @ weight)
            now, change = cone.unit @ weight, cone.unit @ step
            low = (-now[change > 0] / change[change > 0]).max(initial=middle - half)
            high = (-now[change < 0] / change[change < 0]).min(initial=middle + half)
            if is_interior(
                cone, moved := weight + (low + (high - low) * run.random.random()) * step
            ):
                weight = moved
        yield weight


def fitted(cone: Cone, learner: str, run: Run) -> Floats:
    """Weights for raw rows. Default regularization would give up some demonstrations, so it is
    weakened until none is; and failing that, the features are brought to one scale."""
    if len(cone) == 0:
        return np.zeros(cone.width)
    for rows, scale in ((cone.raw, 1.0), (cone.unit, cone.column_scale)):
        vectors = dense(rows).astype(float)
        vectors /= abs(vectors).max()
        for effort in range(4):
            run.check()
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # about convergence, which is checked here
                model = _estimator(learner, effort, run.seed % 2**32)
                model.fit(np.vstack([vectors, -vectors]), np.repeat([1, 0], len(vectors)))
            if is_interior(cone, model.coef_[0] / scale * cone.column_scale):
                return np.asarray(model.coef_[0] / scale)
    raise SolverError(
        f"the {learner} learner did not fit every demonstration; their margin is too thin"
    )


def _estimator(learner: str, effort: int, seed: int) -> Any:
    try:
        from sklearn import linear_model, svm
    except ImportError:
        raise missing_extra(f"the {learner} learner", "scikit-learn", "learn") from None
    strength = 10.0 ** (4 + 3 * effort)
    if learner == "perceptron":
        return linear_model.Perceptron(
            fit_intercept=False, tol=None, max_iter=50 * 10**effort, random_state=seed
        )
    if learner == "svm":
        return svm.LinearSVC(
            C=strength, fit_intercept=False, dual=False, tol=1e-12, max_iter=10_000
        )
    return linear_model.LogisticRegression(
        C=strength, fit_intercept=False, solver="newton-cg", tol=1e-14, max_iter=500
    )
