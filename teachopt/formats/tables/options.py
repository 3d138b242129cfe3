"""What the user says about a table, where its cells do not settle it."""

import csv
import difflib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from teachopt.core.alignment import own_labels
from teachopt.core.arguments import one_of
from teachopt.core.errors import InputError
from teachopt.core.labels import Label, as_label, in_order, listed
from teachopt.formats.tables.cells import key_of

Weights: TypeAlias = ArrayLike | Mapping[Any, float]
"""A weight for each feature, in order or by name."""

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
    actions: Iterable[Label] | Mapping[Any, Label] | None = None
    pairs: bool = False

    def __post_init__(self) -> None:
        if self.decimal is not None:
            one_of(self.decimal, (".", ","), "decimal mark")
        if self.missing is not None:
            one_of(self.missing, ("false", "value", "drop"), "way to treat missing cells")
        if names := own_labels([self.weights], 0):
            vars(self)["weights"] = dict(zip(names, np.asarray(self.weights), strict=True))
        if self.actions is not None:
            vars(self)["actions"] = _checked_actions(self.actions)
        if isinstance(self.state, list):
            vars(self)["state"] = tuple(self.state)
        for name in ("features", "many_valued"):
            if (value := getattr(self, name)) is not None:
                is_single = isinstance(value, str) or not isinstance(value, Iterable)
                vars(self)[name] = (value,) if is_single else tuple(value)

    def column(self, role: str) -> Label:
        """The name of the column that plays a role; by default the role's own."""
        name: Label = getattr(self, role)
        return role if name is None else name

    @property
    def wanted_features(self) -> Sequence[Label] | None:
        """Those that `features` lists, or else those that `weights` names."""
        if self.features is None and isinstance(self.weights, Mapping):
            return list(self.weights)
        return self.features

    def refuse_all_but(self, allowed: Iterable[str], what: str) -> None:
        """An option that would be ignored is a misunderstanding worth reporting."""
        for option in fields(self):
            is_given = getattr(self, option.name) is not option.default
            if is_given and option.name not in allowed:
                raise InputError(f"the option {option.name} does not apply to {what}")


def _checked_actions(actions: Any) -> list[Label] | dict[Label, Label]:
    checked: list[Label] | dict[Label, Label] = []
    if isinstance(actions, Mapping):
        checked = {code: as_label(action) for code, action in actions.items()}
    elif isinstance(actions, Iterable) and not isinstance(actions, str):
        ordered = in_order(actions) if isinstance(actions, set | frozenset) else actions
        checked = list(map(as_label, ordered))
    names = checked.values() if isinstance(checked, dict) else checked
    if not checked or not all(str(name).strip() for name in names):
        raise InputError(
            "actions must list the actions' names, or map each chosen value to one; "
            f"got {actions!r:.60}"
        )
    return checked


def state_names(names: Sequence[Label], options: TableOptions) -> Sequence[Label]:
    """The columns that name a state: one, or several as a tuple or as text with commas."""
    state = options.column("state")
    if has_column(names, state):
        return [state]
    if isinstance(state, str):
        return next(csv.reader(state.splitlines()), None) or [state]
    return state if isinstance(state, tuple) and state else [state]


def has_column(names: Sequence[Label], wanted: Label) -> bool:
    return key_of(wanted) in map(key_of, names)


def find_column(names: Sequence[Label], wanted: Label) -> int:
    """A column's position, by its name in any letter case."""
    found = [place for place, name in enumerate(names) if name == wanted]
    if not found:
        key = key_of(wanted)
        found = [place for place, name in enumerate(names) if key_of(name) == key]
    if len(found) > 1:
        raise InputError(f"the column {wanted!r} appears twice")
    if not found:
        by_key = {key_of(name): name for name in names}
        close = difflib.get_close_matches(key_of(wanted), by_key, n=1, cutoff=_LEAST_LIKENESS)
        hint = f" (did you mean {by_key[close[0]]!r}?)" if close else ""
        raise InputError(
            f"there is no column {wanted!r}{hint}; the columns are {listed(names, 12)}"
        )
    return found[0]
