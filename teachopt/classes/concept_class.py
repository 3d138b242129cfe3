"""A finite class of concepts, each a set of elements."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np

from teachopt.classes.isomorphism import are_isomorphic
from teachopt.core.alignment import with_labels
from teachopt.core.arrays import mask_array
from teachopt.core.errors import InputError
from teachopt.core.frozen import ReadOnlyArrays, read_only
from teachopt.core.labels import Label, as_label, checked_labels, in_order, position
from teachopt.core.limits import MAX_ARRAY_CELLS, MAX_CONCEPTS, require_within
from teachopt.core.matrices import Mask, dense, distinct_rows

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, init=False, eq=False, repr=False)
class ConceptClass(ReadOnlyArrays):
    """Concepts over a finite domain. Two concepts may have the same elements.

    Parameters
    ----------
    mapping
        Concept label → its elements. A list of sets is labelled 0, 1, 2…
    domain
        Every element, in order. The default is those that occur, sorted.

    Attributes
    ----------
    matrix
        `matrix[c, x]` is true when concept c holds element x.

    Examples
    --------
    >>> ring = ConceptClass({"a": {1, 2}, "b": {2, 3}, "c": {3, 1}})
    >>> ring, ring["c"]
    (ConceptClass(concepts=3, elements=3), (1, 3))
    """

    matrix: Mask
    concepts: Sequence[Label]
    domain: Sequence[Label]
    name: str

    def __init__(
        self,
        mapping: Mapping[Any, Iterable[object]] | Iterable[Iterable[object]],
        *,
        domain: Iterable[object] | None = None,
        name: str | None = None,
    ) -> None:
        members = _members(mapping)
        if domain is None:
            domain = in_order({element for elements in members.values() for element in elements})
        elif isinstance(domain, set | frozenset):
            domain = in_order(domain)
        labels = checked_labels(domain, None, "domain")
        require_class_within(len(members), len(labels))
        _set_fields(self, _incidence_matrix(members, labels), members, labels, name)

    @classmethod
    def from_matrix(
        cls,
        matrix: Any,
        *,
        concepts: Iterable[object] | None = None,
        domain: Iterable[object] | None = None,
        name: str | None = None,
    ) -> "ConceptClass":
        """A row of zeros and ones for each concept. A DataFrame brings its own labels."""
        matrix, concepts, domain = with_labels(matrix, "matrix", concepts, domain)
        if hasattr(matrix, "toarray"):
            require_class_within(*matrix.shape)
            matrix = dense(matrix)
        mask = mask_array(matrix, "matrix")
        if mask.ndim != 2:
            raise InputError(f"matrix must have shape (concepts, elements); got shape {mask.shape}")
        require_class_within(*mask.shape)
        made = cls.__new__(cls)
        _set_fields(made, mask, concepts, domain, name)
        return made

    def __len__(self) -> int:
        return len(self.concepts)

    def __iter__(self) -> Iterator[Label]:
        return iter(self.concepts)

    def __getitem__(self, concept: Label) -> tuple[Label, ...]:
        """The elements of a concept."""
        row = self.matrix[position(self.concepts, concept, "concept")]
        return tuple(self.domain[index] for index in np.flatnonzero(row).tolist())

    def __repr__(self) -> str:
        name = f"{self.name!r}, " if self.name else ""
        return f"ConceptClass({name}concepts={len(self)}, elements={len(self.domain)})"

    def to_frame(self) -> "pd.DataFrame":
        """A row for each concept and a column for each element, with 1 where the concept holds it.

        Examples
        --------
        >>> ConceptClass({"cat": {"fur"}, "owl": {"wings"}}).to_frame()
             fur  wings
        cat    1      0
        owl    0      1
        """
        import pandas as pd

        rows, columns = (
            pd.Index(list(axis), tupleize_cols=False) for axis in (self.concepts, self.domain)
        )
        return pd.DataFrame(self.matrix.astype(int), index=rows, columns=columns)

    def merge_repeats(self) -> "ConceptClass":
        """Keep only the first of the concepts that have the same elements."""
        rows, _ = distinct_rows(np.packbits(self.matrix, axis=1))
        labels = [self.concepts[row] for row in rows.tolist()]
        return self.from_matrix(
            self.matrix[rows], concepts=labels, domain=self.domain, name=self.name
        )

    def complement(self) -> "ConceptClass":
        """Each concept's complement in the domain, under the same label."""
        return self.from_matrix(~self.matrix, concepts=self.concepts, domain=self.domain)

    def restrict(self, elements: Iterable[object]) -> "ConceptClass":
        """The distinct concepts that remain when only these elements are seen."""
        columns = sorted({position(self.domain, element, "element") for element in elements})
        domain = [self.domain[column] for column in columns]
        seen = self.from_matrix(self.matrix[:, columns], concepts=self.concepts, domain=domain)
        return seen.merge_repeats()

    def subclass(self, concepts: Iterable[object]) -> "ConceptClass":
        """These concepts alone, in the class's own order, over the same domain."""
        if isinstance(concepts, str) or not isinstance(concepts, Iterable):
            raise InputError(f"subclass takes a list of concepts' labels; got {concepts!r:.60}")
        rows_by_label = {label: row for row, label in enumerate(self.concepts)}
        try:
            rows = sorted({rows_by_label[as_label(label)] for label in concepts})
        except KeyError as error:
            raise InputError(f"there is no concept {error}") from None
        labels = [self.concepts[row] for row in rows]
        return self.from_matrix(self.matrix[rows], concepts=labels, domain=self.domain)

    def dual(self) -> "ConceptClass":
        """A concept for each element: the set of the concepts that hold it. Repeats are kept."""
        if not self.domain:
            raise InputError("a class with no elements has no dual")
        return self.from_matrix(self.matrix.T, concepts=self.domain, domain=self.concepts)

    def is_isomorphic(self, other: "ConceptClass", *, flips: bool = True) -> bool:
        """Whether renaming the concepts and the elements turns this class into the other.

        With `flips`, an element's two labels may also be swapped. That changes no measure except
        those with a `+`.
        """
        require_concepts(other, "is_isomorphic")
        return are_isomorphic(self.matrix, other.matrix, flips=flips)

    def product(self, other: "ConceptClass") -> "ConceptClass":
        """A concept (c, d) for each pair, over elements (0, x) of this and (1, y) of `other`."""
        require_concepts(other, "product")
        require_class_within(len(self) * len(other), len(self.domain) + len(other.domain))
        left = np.repeat(self.matrix, len(other), axis=0)
        right = np.tile(other.matrix, (len(self), 1))
        return self.from_matrix(
            np.hstack([left, right]),
            concepts=product(self.concepts, other.concepts),
            domain=[*product([0], self.domain), *product([1], other.domain)],
        )


def named_by_elements(matrix: Mask, name: str) -> ConceptClass:
    """Over the elements 1, 2, 3…, with labels such as "{1,3}"."""
    sets = ((np.flatnonzero(row) + 1).tolist() for row in matrix)
    labels = ["{" + ",".join(map(str, elements)) + "}" for elements in sets]
    return ConceptClass.from_matrix(
        matrix, concepts=labels, domain=range(1, matrix.shape[1] + 1), name=name
    )


def require_concepts(concepts: object, function: str) -> None:
    if not isinstance(concepts, ConceptClass):
        raise InputError(
            f"{function} takes a ConceptClass, got {type(concepts).__name__}; make one with "
            "teachopt.ConceptClass, teachopt.read or teachopt.families"
        )


def require_class_within(concepts: int, elements: int) -> None:
    require_within(concepts, MAX_CONCEPTS, "concepts in the class")
    require_within(concepts * elements, MAX_ARRAY_CELLS, "cells in the class")


def _set_fields(
    made: ConceptClass,
    matrix: Mask,
    concepts: Iterable[object] | None,
    domain: Iterable[object] | None,
    name: str | None,
) -> None:
    if len(matrix) == 0:
        raise InputError("a concept class needs at least one concept")
    # The dataclass is frozen, so its fields are set through the instance's dictionary.
    vars(made).update(
        matrix=read_only(matrix),
        concepts=checked_labels(concepts, matrix.shape[0], "concepts"),
        domain=checked_labels(domain, matrix.shape[1], "domain"),
        name="" if name is None else str(name),
    )


def _members(sets: object) -> dict[Label, list[Label]]:
    """Each concept's elements, from a mapping or a list of sets."""
    if isinstance(sets, str | np.ndarray) or hasattr(sets, "columns"):
        raise InputError("ConceptClass takes sets; for a 0/1 table use ConceptClass.from_matrix")
    if not isinstance(sets, Iterable):
        raise InputError(f"ConceptClass takes a mapping from label to elements; got {sets!r}")
    pairs = sets.items() if isinstance(sets, Mapping) else enumerate(sets)
    members = {label: _elements(label, elements) for label, elements in pairs}
    if _look_like_table_rows(list(members.values())):
        raise InputError("these look like rows of a 0/1 table; use ConceptClass.from_matrix")
    return members


def _look_like_table_rows(rows: list[list[Label]]) -> bool:
    """A set lists no element twice, and does not list its 0 and 1 in both orders."""
    of_bits = [row for row in rows if {0, 1}.issuperset(row)]
    has_repeats = any(len(set(row)) < len(row) for row in of_bits)
    return has_repeats or ([0, 1] in of_bits and [1, 0] in of_bits)


def _incidence_matrix(members: Mapping[Label, list[Label]], domain: Sequence[Label]) -> Mask:
    column = {element: index for index, element in enumerate(domain)}
    matrix = np.zeros((len(members), len(column)), bool)
    for row, (label, elements) in enumerate(members.items()):
        try:
            matrix[row, [column[element] for element in elements]] = True
        except KeyError as error:
            raise InputError(
                f"concept {label!r} holds {error}, which is not in the domain"
            ) from None
    return matrix


def _elements(label: Label, elements: object) -> list[Label]:
    if isinstance(elements, Mapping) or not isinstance(elements, Iterable):
        raise InputError(f"concept {label!r} must be a set of elements; got {elements!r:.60}")
    return [x if type(x) in (str, int) else as_label(x) for x in elements]
