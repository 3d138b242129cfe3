"""Any scikit-learn classifier, as a learner and as text."""

import ast
import inspect
import os
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from functools import cache
from typing import Any

import numpy as np
import sklearn
from sklearn.base import BaseEstimator, clone
from sklearn.frozen import FrozenEstimator
from sklearn.utils import all_estimators
from threadpoolctl import ThreadpoolController

from teachopt.core.arguments import one_of
from teachopt.core.errors import InputError
from teachopt.core.matrices import Floats, Indices
from teachopt.learners.learner import Learner, RefusalError
from teachopt.lessons.pool import Pool, class_indices, rows_at

# scikit-learn takes only seeds below this.
_SEED_LIMIT = 2**32
# A step of the search is then 2,000 fits. A large lesson counts as one more for each so many rows.
_EFFORT_OF_A_FIT = 10
_ROWS_OF_A_FIT = 500
_LEAST_MARGIN = 1e-12


class Estimator(Learner):
    """Each fit is that of a fresh clone. It counts as wrong on any class that it was not shown.

    Where its seed is unset, it is a random learner, and is fitted with each of the `seeds`.
    """

    fits_at_once = 8

    def __init__(self, estimator: Any, pool: Pool, seeds: Sequence[int]) -> None:
        self.text = text_of(estimator)
        self.is_random = bool(_unseeded_parts(estimator))
        self.goes_by_nearest = "Neighbors" in self.text
        self._given, self._pool = estimator, pool
        self._seeded = (
            [seeded_clone(estimator, seed) for seed in seeds] if self.is_random else [estimator]
        )
        self._process = os.getpid()
        self._rows = pool.X
        self._class_of = class_indices(pool)
        self._class_count = len(pool.classes)
        # Labels such as tuples are no classes to scikit-learn. The others may be in `class_weight`.
        is_plain = pool.y.dtype != object or all(isinstance(name, str) for name in pool.classes)
        self._labels = pool.y if is_plain else self._class_of
        names = pool.classes if is_plain else range(self._class_count)
        self._class_named = {name: label for label, name in enumerate(names)}

    def margins(self, seen: Indices) -> Floats:
        if len(seen) == 0:
            raise RefusalError("it has seen no row")
        with self.fitting() if os.getpid() != self._process else nullcontext():
            return np.array([self._margins(estimator, seen) for estimator in self._seeded])

    def for_seeds(self, seeds: Sequence[int]) -> "Estimator":
        return Estimator(self._given, self._pool, seeds)

    def fitted(self, seen: Indices, estimator: Any = None) -> Any:
        """By default, with the first seed."""
        model = clone(self._seeded[0] if estimator is None else estimator)
        model.fit(rows_at(self._rows, seen), self._labels[seen])
        return model

    def effort(self, size: int) -> float:
        return len(self._seeded) * _EFFORT_OF_A_FIT * (1 + size // _ROWS_OF_A_FIT)

    def fitting(self) -> AbstractContextManager[object]:
        return _quiet_and_in_one_thread()

    def _margins(self, estimator: Any, seen: Indices) -> Floats:
        with sklearn.config_context(skip_parameter_validation=True):
            try:
                model = self.fitted(seen, estimator)
                is_right = np.ravel(model.predict(self._every_row())) == self._labels
            except MemoryError:
                raise
            except Exception as error:  # each learner refuses in its own way
                raise RefusalError(" ".join(f"{type(error).__name__}: {error}".split())) from error
            clearness = self._clearness(model)
        is_right &= np.isin(self._class_of, self._class_of[seen])
        return np.where(is_right, 1, -1) * np.maximum(clearness, _LEAST_MARGIN)

    def _every_row(self) -> Any:
        """A learner may transform rows in place. Arrays are read-only, but no frame can be."""
        return self._rows.copy() if hasattr(self._rows, "iloc") else self._rows

    def _clearness(self, model: Any) -> Floats:
        """How far each row's class is ahead or behind. It only guides the search."""
        for method in ("decision_function", "predict_proba"):
            with suppress(Exception):
                scores = np.asarray(getattr(model, method)(self._every_row()), float)
                gaps = abs(scores) if scores.ndim == 1 else self._gaps(scores, model.classes_)
                if np.isfinite(gaps).all():
                    return np.asarray(gaps, float)
        return np.ones(len(self._class_of))

    def _gaps(self, scores: Floats, fitted_classes: Any) -> Floats:
        rows = np.arange(len(scores))
        table = np.full((self._class_count, len(scores)), scores.min())
        table[[self._class_named[name] for name in fitted_classes.tolist()]] = scores.T
        own = table[self._class_of, rows]
        table[self._class_of, rows] = -np.inf
        return np.asarray(abs(own - table.max(axis=0)))


_settings, _settings_lock = ExitStack(), threading.Lock()
_thread_pools = cache(ThreadpoolController)
_calls_fitting = 0


@contextmanager
def _quiet_and_in_one_thread() -> Iterator[None]:
    """Tiny lessons draw many warnings, and threads make their fits several times slower.

    Both settings are the whole process's, so the last of several calls puts them back.
    """
    global _calls_fitting
    with _settings_lock:
        if _calls_fitting == 0:
            _settings.enter_context(warnings.catch_warnings(action="ignore"))
            _settings.enter_context(_thread_pools().limit(limits=1))
        _calls_fitting += 1
    try:
        yield
    finally:
        with _settings_lock:
            _calls_fitting -= 1
            if _calls_fitting == 0:
                _settings.close()


def checked_clone(estimator: Any) -> Any:
    """An unfitted copy of a classifier whose settings are valid."""
    _require_classifier(estimator)
    try:
        copy = clone(estimator)
    except (TypeError, RuntimeError) as error:
        raise InputError(f"scikit-learn cannot clone the learner: {error}") from error
    # Once, since checking the settings at every fit would take a tenth of its time.
    for part in _parts(copy):
        if isinstance(part, BaseEstimator) and hasattr(part, "_parameter_constraints"):
            try:
                part._validate_params()  # noqa: SLF001
            except ValueError as error:
                raise InputError(f"the learner is not valid: {error}") from error
    return copy


def seeded_clone(estimator: Any, seed: int) -> Any:
    """With this seed wherever its `random_state` is None."""
    copy = clone(estimator)
    for part in _unseeded_parts(copy):
        part.random_state = seed % _SEED_LIMIT
    return copy


def _unseeded_parts(estimator: Any) -> list[Any]:
    unseeded = [part for part in _parts(estimator) if getattr(part, "random_state", 0) is None]
    # A splitter that does not shuffle takes no seed.
    return [part for part in unseeded if hasattr(part, "fit") or getattr(part, "shuffle", True)]


def _parts(value: Any) -> Iterator[Any]:
    """A learner and all within it, such as a pipeline's steps and a search's grid and splitter."""
    inner: Any = ()
    if isinstance(value, dict):
        inner = value.values()
    elif isinstance(value, list | tuple):
        inner = value
    elif not isinstance(value, type | FrozenEstimator):  # its clone is the user's own model
        yield value
        if hasattr(value, "get_params"):
            inner = value.get_params(deep=False).values()
    for item in inner:
        yield from _parts(item)


def _require_classifier(estimator: Any) -> None:
    tags = sklearn.utils.get_tags(estimator) if isinstance(estimator, BaseEstimator) else None
    is_other_kind = tags is not None and tags.estimator_type not in (None, "classifier")
    if is_other_kind or not hasattr(estimator, "predict"):
        raise InputError(f"the learner must be a classifier, and {type(estimator).__name__} is not")
    if tags is not None and tags.input_tags.pairwise:
        raise InputError(
            "a learner that takes a precomputed kernel or distances cannot be fitted on a few rows "
            "of X; give it the features, and the kernel or the metric as a function"
        )


# A scikit-learn learner as text, such as "SVC(C=10)", and back. No text is ever run as code.

# These would let a text in a file make the learner read or write other files.
_REFUSED_SETTINGS = ("memory", "input")
_LONGEST_TEXT = 100_000


def text_of(value: Any) -> str:
    """With every setting that is not the default. A class from elsewhere shows its module."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, list):
        return f"[{', '.join(map(text_of, value))}]"
    if isinstance(value, tuple):
        return f"({', '.join(map(text_of, value))}{',' if len(value) == 1 else ''})"
    if isinstance(value, dict):
        pairs = (f"{text_of(key)}: {text_of(item)}" for key, item in value.items())
        return f"{{{', '.join(pairs)}}}"
    if inspect.isclass(value) or inspect.isfunction(value):
        return f"{value.__module__}.{value.__qualname__}"
    if hasattr(value, "get_params"):
        return _call_text(value)
    return repr(value)


def _call_text(estimator: Any) -> str:
    kind = type(estimator)
    parameters = inspect.signature(kind).parameters
    defaults = {name: text_of(parameter.default) for name, parameter in parameters.items()}
    settings = {name: text_of(value) for name, value in estimator.get_params(deep=False).items()}
    changed = [f"{name}={text}" for name, text in settings.items() if text != defaults.get(name)]
    is_own = kind.__module__.startswith("sklearn.")
    return f"{kind.__name__ if is_own else text_of(kind)}({', '.join(changed)})"


def estimator_from(text: str) -> Any:
    """Only scikit-learn's own estimators and plain values can be named."""
    try:
        if len(text) > _LONGEST_TEXT:
            raise ValueError("it is too long")
        tree = ast.parse(text.strip(), mode="eval").body
        return _estimator(tree if isinstance(tree, ast.Call) else ast.Call(tree, [], []))
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError) as error:
        raise InputError(f"cannot build the learner {text!r:.200}: {error}") from None


def names_an_estimator(text: str) -> bool:
    return text.strip().partition("(")[0] in _classes()


def classifier_names() -> list[str]:
    return [name for name, _ in all_estimators("classifier")]


def _value(node: ast.expr) -> Any:
    if isinstance(node, ast.Call):
        return _estimator(node)
    if isinstance(node, ast.List):
        return [_value(item) for item in node.elts]
    if isinstance(node, ast.Tuple):
        return tuple(_value(item) for item in node.elts)
    if isinstance(node, ast.Dict) and None not in node.keys:
        pairs = zip(filter(None, node.keys), node.values, strict=True)
        return _without_files({_value(key): _value(item) for key, item in pairs})
    if (text := ast.unparse(node)) in ("inf", "-inf", "nan"):
        return float(text)
    try:
        return ast.literal_eval(node)
    except ValueError:
        raise ValueError(f"{ast.unparse(node):.60} is not a plain value") from None


def _estimator(call: ast.Call) -> Any:
    name = ast.unparse(call.func)
    if name not in _classes():
        raise ValueError(f"{name:.60} is not an estimator of scikit-learn")
    kind = _classes()[name]
    settings = {
        one_of(keyword.arg, inspect.signature(kind).parameters, "setting"): _value(keyword.value)
        for keyword in call.keywords
    }
    return kind(*map(_value, call.args), **_without_files(settings))


def _without_files(settings: dict[Any, Any]) -> dict[Any, Any]:
    """They are an estimator's own, or those in a search's grid."""
    for name in settings:
        if str(name).rpartition("__")[2] in _REFUSED_SETTINGS:
            raise ValueError(f"{name} cannot be set in text, since it could read or write files")
    return settings


@cache
def _classes() -> dict[str, type]:
    return dict(all_estimators())
