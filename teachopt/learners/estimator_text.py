"""A scikit-learn learner as text, such as "SVC(C=10)", and back. No text is ever run as code."""

import ast
import inspect
from functools import cache
from typing import Any

import numpy as np
from sklearn.utils import all_estimators

from teachopt.core.arguments import one_of
from teachopt.core.errors import InputError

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
            raise ValueError(f"{name} cannot be set in text, since it reaches files")
    return settings


@cache
def _classes() -> dict[str, type]:
    return dict(all_estimators())
