"""Users' names for states, actions, concepts and elements."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any, overload

import numpy as np

from teachopt.core.errors import InputError
from teachopt.core.frames import from_arrow
from teachopt.core.limits import MAX_NESTING, require_within
from teachopt.core.wording import count_of, near_miss

Label = Hashable

_MISSING_TEXTS = ("nan", "<NA>", "NaT")
"""How NumPy and pandas print a missing value."""


class ComputedLabels(Sequence[Label]):
    """Distinct labels made on demand, so that millions of states need no strings."""

    def __init__(self, count: int, label_of: Callable[[int], Label]) -> None:
        self._indices = range(count)
        self._label_of = label_of

    def __len__(self) -> int:
        return len(self._indices)

    @overload
    def __getitem__(self, index: int) -> Label: ...

    @overload
    def __getitem__(self, index: slice) -> tuple[Label, ...]: ...

    def __getitem__(self, index: int | slice) -> Label | tuple[Label, ...]:
        if isinstance(index, slice):
            return tuple(map(self._label_of, self._indices[index]))
        return self._label_of(self._indices[index])


def as_label(value: object, depth: int = 0) -> Label:
    """A hashable value made of Python's own types, where a library's or a list was given."""
    value = from_arrow(value)
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, list) or type(value) is tuple:
        require_within(depth + 1, MAX_NESTING, "levels of nesting in a label")
        return tuple(as_label(item, depth + 1) for item in value)
    if isinstance(value, set):
        return frozenset(value)
    if not isinstance(value, Hashable):
        raise InputError(f"a label must be text, a number or a tuple; got {value!r}")
    return value


def checked_labels(
    labels: Iterable[object] | None, count: int | None, name: str
) -> Sequence[Label]:
    """Distinct labels, `count` of them unless that is None. The default is 0, 1, 2…"""
    if labels is None:
        return range(count or 0)
    if isinstance(labels, range | ComputedLabels):
        checked: Sequence[Label] = labels
    elif isinstance(labels, Iterable):
        checked = _distinct_labels(labels, name)
    else:
        raise InputError(f"{name} must be a list of labels; got {labels!r}")
    return checked if count is None else counted_labels(checked, count, name)


def counted_labels(labels: Sequence[Label] | None, count: int, name: str) -> Sequence[Label]:
    """For labels that were checked before their number was known."""
    if labels is not None and len(labels) != count:
        raise InputError(f"{name}: expected {count_of(count, 'label')}, got {len(labels)}")
    return range(count) if labels is None else labels


def _distinct_labels(values: Iterable[object], name: str) -> tuple[Label, ...]:
    labels: tuple[Label, ...] = tuple(values)
    already_plain = {str, int}.issuperset(map(type, labels))
    if not already_plain:
        labels = tuple(map(as_label, labels))
    if len(set(labels)) < len(labels):
        repeated, _ = Counter(labels).most_common(1)[0]
        raise InputError(f"{name}: the label {repeated!r} is used twice; labels must differ")
    return labels


def listed(labels: Iterable[Label], most: int = 8) -> str:
    """Labels for a one-line message."""
    items = list(labels)
    rest = f" and {len(items) - most} more" if len(items) > most else ""
    return ", ".join(map(repr, items[:most])) + rest


def printable(value: object) -> str:
    """Text with line breaks and terminal control codes spelled out."""
    text = str(value)
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c).strip("'") for c in text)


def jsonable(value: object) -> Any:
    """The nearest strict JSON value. Infinity is null, and a foreign object its text."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, float | Fraction):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return {str(key): jsonable(item) for key, item in value.items()}
    if isinstance(value, set | frozenset):
        return [jsonable(item) for item in sorted(value, key=repr)]
    if isinstance(value, list | tuple | range | ComputedLabels):
        return [jsonable(item) for item in value]
    return str(value)


def is_same_label(claimed: Label, label: Label) -> bool:
    """Files keep less than Python does: JSON has no dates or sets, and CSV has only text."""
    if isinstance(claimed, tuple) and isinstance(label, tuple):
        return len(claimed) == len(label) and all(map(is_same_label, claimed, label))
    if jsonable(claimed) == jsonable(label):
        return True
    return str(claimed) in (str(label), str(as_label(jsonable(label))))


def are_same_actions(claimed: Label, actions: Sequence[Label]) -> bool:
    """Whether it is the one best action, or a tuple of all the best in any order."""
    if len(actions) == 1 and is_same_label(claimed, actions[0]):
        return True
    if not isinstance(claimed, tuple) or len(claimed) != len(actions):
        return False
    return all(any(is_same_label(name, action) for name in claimed) for action in actions)


def position(labels: Sequence[Label], label: object, what: str) -> int:
    try:
        return labels.index(as_label(label))
    except ValueError:
        texts = [one for one in labels if isinstance(one, str)]
        raise InputError(f"there is no {what} {label!r}{near_miss(label, texts)}") from None


def in_order(labels: Iterable[Any]) -> list[Any]:
    """Sorted, so that results do not depend on the order of a set."""
    items = sorted(labels, key=repr)
    try:
        return sorted(items)
    except TypeError:
        return items


def is_missing(value: object) -> bool:
    if value is None:
        return True
    return type(value) not in (str, int) and str(value) in _MISSING_TEXTS
