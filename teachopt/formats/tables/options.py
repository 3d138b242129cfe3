"""What the user says about a table, where its cells do not settle it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from typing import Any

from teachopt.core.arguments import one_of
from teachopt.core.errors import InputError
from teachopt.core.labels import listed


@dataclass(frozen=True, kw_only=True)
class TableOptions:
    """The keywords of `read`, whose docstring explains them."""

    decimal: str | None = None
    features: Sequence[Any] | None = None
    header: bool | None = None
    names: bool | None = None
    number_repeats: bool = False
    many_valued: Sequence[Any] | None = None
    missing: str | None = None
    replacement: bool | None = None
    state: Any = None
    action: Any = None
    chosen: Any = None
    available: Any = None
    weights: Any = None
    wide: bool = False

    def __post_init__(self) -> None:
        if self.decimal is not None:
            one_of(self.decimal, (".", ","), "decimal mark")
        if self.missing is not None:
            one_of(self.missing, ("false", "value", "drop"), "way to treat missing cells")
        if hasattr(self.weights, "items"):
            vars(self)["weights"] = dict(self.weights.items())
        for name in ("features", "many_valued"):
            if (value := getattr(self, name)) is not None:
                is_single = isinstance(value, str) or not isinstance(value, Iterable)
                vars(self)[name] = (value,) if is_single else tuple(value)

    def column(self, role: str) -> Any:
        """The name of the column that plays a role; by default the role's own."""
        return role if getattr(self, role) is None else getattr(self, role)

    def refuse_all_but(self, allowed: Iterable[str], what: str) -> None:
        """An option that would be ignored is a misunderstanding worth reporting."""
        for option in fields(self):
            if option.name not in allowed and getattr(self, option.name) is not option.default:
                raise InputError(f"the option {option.name} does not apply to {what}")


def has_column(names: Sequence[Any], wanted: Any) -> bool:
    return str(wanted).strip().casefold() in (str(name).strip().casefold() for name in names)


def find_column(names: Sequence[Any], wanted: Any) -> int:
    """A column's position, by its name in any letter case."""
    keys, key = [str(name).strip().casefold() for name in names], str(wanted).strip().casefold()
    found = [place for place, name in enumerate(names) if name == wanted]
    found = found or [place for place, other in enumerate(keys) if other == key]
    if len(found) > 1:
        raise InputError(f"the column {wanted!r} appears twice")
    if not found:
        raise InputError(f"there is no column {wanted!r}; the columns are {listed(names, 12)}")
    return found[0]
