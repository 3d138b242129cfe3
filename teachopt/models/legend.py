"""The user's labels in a model: as its indices, or as the legend that explains its numbers."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from teachopt.core.labels import Label
from teachopt.core.matrices import Indices

if TYPE_CHECKING:
    from teachopt.models.parts import Model


class Compound:
    """A label that is a tuple, as one index. Pyomo would make a tuple's items separate indices.

    It equals its tuple, so `model.show[2, 3]` and `model.match["cat", ("fur",)]` find it.
    """

    def __init__(self, items: tuple[Label, ...]) -> None:
        self.items = items

    def __eq__(self, other: object) -> bool:
        return self.items == plain_index(other)

    def __hash__(self) -> int:
        return hash(self.items)

    def __len__(self) -> int:
        return len(self.items)

    def __iter__(self) -> Iterator[Label]:
        return iter(self.items)

    def __getitem__(self, place: int) -> Label:
        return self.items[place]

    def __repr__(self) -> str:
        return repr(self.items)


def as_index(label: Label) -> Label:
    return Compound(label) if isinstance(label, tuple) else label


def plain_index(index: object) -> object:
    """With each `Compound` a tuple again."""
    if isinstance(index, tuple):
        return tuple(map(plain_index, index))
    return index.items if isinstance(index, Compound) else index


@dataclass(frozen=True)
class Axis:
    """Labelled things that index a model, by their numbers or `by_label`."""

    labels: Sequence[Label]
    by_label: bool = False

    def indices(self, numbers: Iterable[int] | None = None) -> Sequence[Any]:
        """Those of the things with these numbers, or of all."""
        if not self.by_label:
            return range(len(self.labels)) if numbers is None else list(numbers)
        chosen = self.labels if numbers is None else map(self.labels.__getitem__, numbers)
        return list(map(as_index, chosen))

    def __getitem__(self, index: Any) -> Label:
        """The label at an index of the model."""
        label: Label = index if self.by_label else self.labels[index]
        return label


class Meaning:
    """What an index stands for: a template, filled by looking up each part of the index.

    Where the index is a plain number that stands for several things, `parts` has a row of them.
    """

    def __init__(self, template: str, *lookups: Any, parts: Indices | None = None) -> None:
        self._template, self._lookups, self._parts = template, lookups, parts

    def __call__(self, index: Any = None) -> str:
        if self._parts is not None:
            index = self._parts[index].tolist()
        parts = index if len(self._lookups) > 1 else [index]
        found = (lookup[part] for lookup, part in zip(self._lookups, parts, strict=False))
        return self._template.format(*found)

    def __deepcopy__(self, memo: object) -> "Meaning":
        """Clones of a model share it, since it is never modified and may hold an instance."""
        return self


NUMBERS = range(2**62)
"""The lookup for a part of an index that stands for itself."""


def with_legend(model: "Model", **meanings: Meaning) -> "Model":
    """Say what each index of these components stands for, in the user's labels."""
    model.legend.update(meanings)
    return model


def meaning_of(item: Any) -> str | None:
    """What a variable or a constraint stands for, if the legend of its Block says."""
    legend = getattr(item.parent_block(), "legend", None)
    meaning = legend.get(item.parent_component().local_name) if isinstance(legend, dict) else None
    return None if meaning is None else str(meaning(item.index()))
