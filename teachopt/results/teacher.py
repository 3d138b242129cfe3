"""Anyone's teacher, read into row and column numbers."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from teachopt.core.arguments import whole_number
from teachopt.core.bits import row_bits
from teachopt.core.errors import InputError
from teachopt.core.labels import Label, as_label, jsonable
from teachopt.core.limits import MAX_MODEL_SIZE, require_within
from teachopt.problems.concept_class import ConceptClass
from teachopt.problems.examples import Examples
from teachopt.results.dimension import Dimension, Witness, json_keys

NumberedWitness = Counter[tuple[int, bool]]
"""How often each (column, label) is shown."""


class Teacher:
    """`shown[row]` is the witness of each concept that has one."""

    def __init__(self, concepts: ConceptClass, teacher: Any, examples: Examples) -> None:
        self.concepts, self.examples = concepts, examples
        self.columns, rows = numbering(concepts.domain), numbering(concepts.concepts)
        self.shown: dict[int, NumberedWitness] = {}
        for label, witness in _mapping(teacher).items():
            if label not in rows:
                raise InputError(f"the teacher names {label!r}, which is not a concept")
            self.shown[rows[label]] = read_witness(self.columns, witness, examples)

    @classmethod
    def of_columns(
        cls, concepts: ConceptClass, samples: Mapping[int, Iterable[int]], examples: Examples
    ) -> "Teacher":
        """From positive examples that are already numbered."""
        teacher = cls(concepts, {}, examples)
        teacher.shown = {row: Counter((i, True) for i in sample) for row, sample in samples.items()}
        return teacher

    def size(self, row: int) -> int:
        return self.shown[row].total()

    def fits(self, row: int, shown: NumberedWitness) -> bool:
        return all(self.concepts.matrix[row, column] == label for column, label in shown)

    def misfit(self) -> int | None:
        """A concept that does not fit its own witness."""
        cells = [(row, *example) for row, shown in self.shown.items() for example in shown]
        rows, columns, labels = np.array(cells, np.intp).reshape(-1, 3).T
        wrong = rows[self.concepts.matrix[rows, columns] != labels]
        return int(wrong[0]) if len(wrong) else None

    def others_fitting(self, row: int) -> int:
        """The other concepts that fit this one's witness, as bits."""
        bits = (1 << len(self.concepts)) - 1 ^ 1 << row
        for column, label in self.shown[row]:
            bits &= self._holders[column] if label else ~self._holders[column]
        return bits

    def witness(self, row: int) -> Witness:
        return self.in_labels(self.shown[row])

    def in_labels(self, shown: NumberedWitness) -> Witness:
        return in_labels(self.concepts.domain, shown, self.examples)

    @cached_property
    def _holders(self) -> list[int]:
        return row_bits(self.concepts.matrix.T)


def in_labels(domain: Sequence[Label], shown: NumberedWitness, examples: Examples) -> Witness:
    labeled = examples is Examples.LABELED
    return tuple(
        (domain[i], sign) if labeled else domain[i] for i, sign in sorted(shown.elements())
    )


def numbering(labels: Iterable[Label]) -> dict[Label, int]:
    """Each label's position, also under what stands for it in JSON, as a key or a value."""
    places = {label: index for index, label in enumerate(labels)}
    return _WithTextKeys(places)


class _WithTextKeys(dict[Label, int]):
    @cached_property
    def _by_text(self) -> dict[Label, Label]:
        stored = {as_label(jsonable(label)): label for label in self}
        return {**stored, **{key: label for label, key in json_keys(self).items()}}

    def __contains__(self, label: object) -> bool:
        return super().__contains__(label) or label in self._by_text

    def __missing__(self, label: Any) -> int:
        return self[self._by_text[label]]


def read_witness(columns: Mapping[Label, int], witness: Any, examples: Examples) -> NumberedWitness:
    if type(witness) is not tuple:
        witness = listed_examples(columns, witness, examples)
    shown: NumberedWitness = Counter()
    for given in witness:
        example = given if type(given) in (str, int) else as_label(given)
        element, label = example, True
        if examples is Examples.LABELED:
            if not (isinstance(example, tuple) and len(example) == 2 and example[1] in (0, 1)):
                raise InputError(
                    f"expected a labelled example (element, True or False), got {example!r}; "
                    "for positive examples, use a measure with +"
                )
            element, label = example[0], bool(example[1])
        try:
            key = columns[element], label
        except KeyError:
            raise InputError(f"{element!r} is not an element of the domain") from None
        shown[key] = shown.get(key, 0) + 1
    return shown


def listed_examples(
    columns: Mapping[Label, int], witness: Any, examples: Examples
) -> Iterable[Any]:
    """A mapping gives each element's label or count. Text is one element, or one a letter."""
    if isinstance(witness, Mapping) and examples is Examples.LABELED:
        return witness.items()
    if isinstance(witness, Mapping):
        counts = {x: whole_number(n, f"the count of {x!r}") for x, n in witness.items()}
        require_within(sum(counts.values()), MAX_MODEL_SIZE, "examples in a witness")
        return Counter(counts).elements()
    if not isinstance(witness, Iterable):
        raise InputError(f"a witness must be a list of examples; got {witness!r}")
    return [witness] if isinstance(witness, str) and witness in columns else witness


def apparent_examples(concepts: ConceptClass, teacher: Any) -> Examples:
    """What a teacher's witnesses are made of, to judge by their look."""
    columns = numbering(concepts.domain)
    try:
        shown = [read_witness(columns, w, Examples.MULTISETS) for w in _mapping(teacher).values()]
    except InputError:
        return Examples.LABELED
    return (
        Examples.MULTISETS
        if any(np.greater(list(s.values()), 1).any() for s in shown)
        else Examples.SETS
    )


def _mapping(teacher: Any) -> Mapping[Any, Any]:
    mapping = teacher.teacher if isinstance(teacher, Dimension) else teacher
    if not isinstance(mapping, Mapping):
        raise InputError(f"a teacher must map each concept to its witness; got {teacher!r:.60}")
    return mapping
