"""`teach` as a step of an imbalanced-learn pipeline."""

from concurrent.futures import Executor
from importlib.util import find_spec
from typing import Any, Self

import numpy as np
from scipy import sparse

from teachopt.api.teach import teach
from teachopt.core.errors import missing_extra
from teachopt.lessons.pool import Pool
from teachopt.solvers.solver import Solver

_HAS_SCIKIT_LEARN = find_spec("sklearn") is not None
if _HAS_SCIKIT_LEARN:
    from sklearn.base import BaseEstimator
else:  # so that the name exists, and says what to install when it is used
    BaseEstimator = object


class TeachingSampler(BaseEstimator):  # type: ignore[misc]
    """Keeps only the rows of a lesson for `learner`. The keywords are those of `teach`.

    It is a sampler in the style of imbalanced-learn, which it does not need.

    Attributes
    ----------
    lesson_
        The `Lesson` of the last fit.
    sample_indices_
        The rows that were kept: those of the lesson, and any that were `shown`.

    Examples
    --------
    >>> sampler = TeachingSampler("nearest-neighbor", per_class=1)
    >>> sampler.fit_resample([[0], [4], [5], [6], [20]], list("aaabb"))
    ([[5], [6]], ['a', 'b'])
    """

    def __init__(
        self,
        learner: object,
        *,
        budget: int | None = None,
        accuracy: float | None = None,
        per_class: int | tuple[int | None, int | None] | None = None,
        scoring: str | None = None,
        shown: Any = None,
        forbidden: Any = None,
        targets: Any = None,
        by_label: bool = False,
        executor: Executor | None = None,
        solver: str | Solver = "highs",
        presolve: bool = True,
        time_limit: float | None = None,
        seed: int = 0,
        progress: bool = False,
    ) -> None:
        if not _HAS_SCIKIT_LEARN:
            raise missing_extra("TeachingSampler", "scikit-learn", "learn")
        # scikit-learn finds each argument again under its own name.
        self.__dict__.update({name: value for name, value in locals().items() if name != "self"})

    def fit(self, X: Any, y: Any) -> Self:
        """Choose the lesson."""
        lesson = self.lesson_ = teach(Pool(X, y), **self.get_params(deep=False))
        if lesson.stats["stopped"] == "interrupt":
            # A search over many folds would otherwise go on with the next.
            raise KeyboardInterrupt
        self.sample_indices_ = np.array(
            sorted([*lesson.states, *lesson.question.get("shown", ())]), np.intp
        )
        return self

    def fit_resample(self, X: Any, y: Any) -> tuple[Any, Any]:
        """The rows that are kept and their classes, in the form in which they came."""
        from sklearn.utils import _safe_indexing

        rows = self.fit(X, y).sample_indices_
        return _safe_indexing(X.tocsr() if sparse.issparse(X) else X, rows), _safe_indexing(y, rows)
