"""What the user says about a table, where its cells do not settle it."""

import difflib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, TypeAlias

from numpy.typing import ArrayLike

from teachopt.core.arguments import one_of
from teachopt.core.errors import InputError
from teachopt.core.labels import Label, listed

Weights: TypeAlias = ArrayLike | Mapping[Any, float]
"""A weight for each feature, in order or by name."""

ROLES = ("state", "action", "chosen")
"""The columns that a long table of choices needs, besides its features."""
CHOICE_OPTIONS = (*ROLES, "available", "features", "weights", "wide", "decimal")
# How alike a name must be to be offered for a mistyped one. A tuning value.
_LEAST_LIKENESS = 0.75


@dataclass(frozen=True, kw_only=True)
class TableOptions:
    """The keywords of `read`, whose docstring explains them."""

    decimal: str | None = None
    features: Sequence[Label] | None = None
    header: bool | None = None
    names: bool | None = None
    number_repeats: bool = False
    many_valued: Sequence[Label] | None = None
    missing: str | None = None
    replacement: bool | None = None
    label: Label = None
    state: Label = None
    action: Label = None
    chosen: Label = None
    available: Label = None
    weights: Weights | None = None
    wide: bool = False

    def __post_init__(self) -> None:
        if self.decimal is not None:
            one_of(self.decimal, (".", ","), "decimal mark")
        if self.missing is not None:
            one_of(self.missing, ("false", "value", "drop"), "way to treat missing cells")
        # A pandas Series names its weights as well, and is no Mapping.
        if self.weights is not None and hasattr(self.weights, "items"):
            vars(self)["weights"] = dict(self.weights.items())
        for name in ("features", "many_valued"):
            if (value := getattr(self, name)) is not None:
                is_single = isinstance(value, str) or not isinstance(value, Iterable)
                vars(self)[name] = (value,) if is_single else tuple(value)

    def column(self, role: str) -> Label:
        """The name of the column that plays a role; by default the role's own."""
        name: Label = getattr(self, role)
        return role if name is None else name

    def refuse_all_but(self, allowed: Iterable[str], what: str) -> None:
        """An option that would be ignored is a misunderstanding worth reporting."""
        for option in fields(self):
            is_given = getattr(self, option.name) is not option.default
            if is_given and option.name not in allowed:
                raise InputError(f"the option {option.name} does not apply to {what}")


def has_column(names: Sequence[Label], wanted: Label) -> bool:
    return _key(wanted) in map(_key, names)


def find_column(names: Sequence[Label], wanted: Label) -> int:
    """A column's position, by its name in any letter case."""
    found = [place for place, name in enumerate(names) if name == wanted]
    if not found:
        key = _key(wanted)
        found = [place for place, name in enumerate(names) if _key(name) == key]
    if len(found) > 1:
        raise InputError(f"the column {wanted!r} appears twice")
    if not found:
        by_key = {_key(name): name for name in names}
        close = difflib.get_close_matches(_key(wanted), by_key, n=1, cutoff=_LEAST_LIKENESS)
        hint = f" (did you mean {by_key[close[0]]!r}?)" if close else ""
        raise InputError(
            f"there is no column {wanted!r}{hint}; the columns are {listed(names, 12)}"
        )
    return found[0]


def _key(name: Label) -> str:
    return str(name).strip().casefold()
