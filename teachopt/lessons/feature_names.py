"""What features are called."""

from collections.abc import Iterable, Sequence
from functools import partial

from teachopt.core.errors import InputError
from teachopt.core.labels import ComputedLabels, Label, checked_labels

BIAS = "(bias)"
_JOINT = ": "
# Past this many, names are made on demand, and mere numbers are not made at all.
_MOST_STORED_NAMES = 100_000


def checked_names(names: Iterable[object] | None, count: int) -> Sequence[Label] | None:
    if names is None:
        return None
    if isinstance(names, str | bytes | set | frozenset):
        raise InputError(f"feature_names must be a list, in the features' order; got {names!r:.60}")
    return checked_labels(
        tuple(names) if isinstance(names, range) else names, count, "feature_names"
    )


def default_name(column: int) -> str:
    return f"x{column + 1}"


def name_at(names: Sequence[Label] | None, column: int) -> Label:
    return default_name(column) if names is None else names[column]


def made_distinct(names: Iterable[Label]) -> list[Label]:
    """A name that comes again is numbered, as in "age", "age (2)"."""
    given = list(names)
    taken = set(given)
    last_number: dict[Label, int] = {}
    distinct = []
    for name in given:
        free = name
        if name in last_number:
            while free in taken:
                last_number[name] += 1
                free = f"{name} ({last_number[name]})"
            taken.add(free)
        last_number.setdefault(name, 1)
        distinct.append(free)
    return distinct


def block_names(
    names: Sequence[Label] | None, width: int, classes: Sequence[Label], *, bias: bool
) -> Sequence[Label] | None:
    """For `block_features` of rows with `width` columns, and then a bias: "class: feature"."""
    count = len(classes) * (width + bias)
    if names is None and count > _MOST_STORED_NAMES:
        return None
    own = [str(name_at(names, column)) for column in range(width)]
    stems = made_distinct([*own, BIAS] if bias else own)
    computed = ComputedLabels(count, partial(_block_name, _prefixes(classes), stems))
    return computed if count > _MOST_STORED_NAMES else tuple(computed)


def block_stems(names: Sequence[Label], classes: Sequence[Label]) -> list[Label] | None:
    """The names within a block, if these are `block_names`."""
    prefixes = _prefixes(classes)
    stems: list[Label] = [
        str(name).removeprefix(prefixes[0]) for name in names[: len(names) // len(classes)]
    ]
    expected = (f"{prefix}{stem}" for prefix in prefixes for stem in stems)
    return stems if all(map(str.__eq__, expected, map(str, names))) else None


def _prefixes(classes: Sequence[Label]) -> list[str]:
    """With no joint inside a class, two blocks never share a name."""
    texts = made_distinct(str(label).replace(_JOINT, ":_") for label in classes)
    return [f"{text}{_JOINT}" for text in texts]


def _block_name(prefixes: Sequence[str], stems: Sequence[Label], column: int) -> str:
    block, place = divmod(column, len(stems))
    return f"{prefixes[block]}{stems[place]}"
