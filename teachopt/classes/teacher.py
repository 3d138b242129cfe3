"""Anyone's teacher, read into row and column numbers."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from teachopt.classes.concept_class import ConceptClass
from teachopt.classes.dimension import Dimension, Witness, json_keys
from teachopt.classes.examples import Examples
from teachopt.core.arguments import whole_number
from teachopt.core.bits import row_bits
from teachopt.core.errors import InputError
from teachopt.core.labels import Label, as_label, jsonable
from teachopt.core.limits import MAX_MODEL_SIZE, require_within
from teachopt.core.pacing import Check, never_stop, paced, paced_chunks

NumberedWitness = Counter[tuple[int, bool]]
"""How often each (column, label) is shown."""


class Teacher:
    """`shown[row]` is the witness of each concept that has one. Long loops call `check`."""

    def __init__(
        self, concepts: ConceptClass, teacher: object, examples: Examples, check: Check = never_stop
    ) -> None:
        self.check = check
        self.concepts = concepts
        self.examples = examples
        self.columns = numbering(concepts.domain)
        rows = numbering(concepts.concepts)
        self.shown: dict[int, NumberedWitness] = {}
        for label, witness in paced(_mapping(teacher).items(), check):
            if label not in rows:
                raise InputError(f"the teacher names {label!r}, which is not a concept")
            self.shown[rows[label]] = read_witness(self.columns, witness, examples)

    @classmethod
    def of_columns(
        cls,
        concepts: ConceptClass,
        samples: Mapping[int, Iterable[int]],
        examples: Examples,
        check: Check = never_stop,
    ) -> "Teacher":
        """From elements that are already numbered. A labelled one takes its concept's label."""
        teacher = cls(concepts, {}, examples, check)
        positive = examples is not Examples.LABELED
        for row, columns in paced(samples.items(), check):
            teacher.shown[row] = Counter(
                (column, positive or bool(concepts.matrix[row, column])) for column in columns
            )
        return teacher

    def items(self) -> Iterator[tuple[int, NumberedWitness]]:
        """The items of `shown`, for a loop that `check` may stop."""
        return paced(self.shown.items(), self.check)

    def size(self, row: int) -> int:
        return self.shown[row].total()

    def fits(self, row: int, shown: NumberedWitness) -> bool:
        return all(self.concepts.matrix[row, column] == label for column, label in shown)

    def misfit(self) -> int | None:
        """A concept that does not fit its own witness."""
        for chunk in paced_chunks(self.shown.items(), self.check):
            cells = [(row, *example) for row, shown in chunk for example in shown]
            rows, columns, labels = np.array(cells, np.intp).reshape(-1, 3).T
            wrong = rows[self.concepts.matrix[rows, columns] != labels]
            if len(wrong):
                return int(wrong[0])
        return None

    def others_fitting(self, row: int) -> int:
        """The other concepts that fit this one's witness, as bits."""
        every_concept = (1 << len(self.concepts)) - 1
        bits = every_concept ^ (1 << row)
        for column, label in self.shown[row]:
            bits &= self._holders[column] if label else self._lackers[column]
        return bits

    def witness(self, row: int) -> Witness:
        return self.in_labels(self.shown[row])

    def in_labels(self, shown: NumberedWitness) -> Witness:
        return in_labels(self.concepts.domain, shown, self.examples)

    @cached_property
    def _holders(self) -> list[int]:
        """For each element, the concepts that hold it, as bits."""
        return row_bits(self.concepts.matrix.T)

    @cached_property
    def _lackers(self) -> list[int]:
        every_concept = (1 << len(self.concepts)) - 1
        return [every_concept ^ holders for holders in self._holders]


def in_labels(domain: Sequence[Label], shown: NumberedWitness, examples: Examples) -> Witness:
    """The witness in the domain's labels, sorted by column."""
    ordered = sorted(shown.elements())
    if examples is Examples.LABELED:
        return tuple((domain[column], label) for column, label in ordered)
    return tuple(domain[column] for column, _ in ordered)


def numbering(labels: Iterable[Label]) -> dict[Label, int]:
    """Each label's position, also under what stands for it in JSON, as a key or a value."""
    return _WithTextKeys({label: index for index, label in enumerate(labels)})


class _WithTextKeys(dict[Label, int]):
    """Also finds a label by the form that it comes back in from a JSON file."""

    @cached_property
    def _by_text(self) -> dict[Label, Label]:
        as_values = {as_label(jsonable(label)): label for label in self}
        as_keys: dict[Label, Label] = {key: label for label, key in json_keys(self).items()}
        return {**as_values, **as_keys}

    def __contains__(self, label: object) -> bool:
        return super().__contains__(label) or label in self._by_text

    def __missing__(self, label: Label) -> int:
        return self[self._by_text[label]]


def read_witness(
    columns: Mapping[Label, int], witness: object, examples: Examples
) -> NumberedWitness:
    """Check a witness as a user gave it, and number its elements."""
    items = witness if type(witness) is tuple else listed_examples(columns, witness, examples)
    shown: NumberedWitness = Counter()
    for given in items:
        example = given if _is_plain(given) else as_label(given)
        if examples is not Examples.LABELED:
            element, label = example, True
        elif isinstance(example, tuple) and len(example) == 2 and example[1] in (0, 1):
            element, label = example[0], bool(example[1])
        else:
            raise InputError(
                f"expected a labelled example (element, True or False), got {example!r}; "
                "for positive examples, use a measure with +"
            )
        try:
            key = columns[element], label
        except KeyError:
            raise InputError(f"{element!r} is not an element of the domain") from None
        shown[key] = shown.get(key, 0) + 1
    return shown


def _is_plain(example: object) -> bool:
    """Whether `as_label`, which is slow, would leave it as it is."""
    if type(example) is tuple and len(example) == 2:
        return type(example[0]) in (str, int) and type(example[1]) is bool
    return type(example) in (str, int)


def listed_examples(
    columns: Mapping[Label, int], witness: object, examples: Examples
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
    is_one_element = isinstance(witness, str) and witness in columns
    return [witness] if is_one_element else witness


def apparent_examples(concepts: ConceptClass, teacher: object) -> Examples:
    """What a teacher's witnesses are made of, to judge by their look."""
    columns = numbering(concepts.domain)
    try:
        witnesses = [
            read_witness(columns, witness, Examples.MULTISETS)
            for witness in _mapping(teacher).values()
        ]
    except InputError:
        return Examples.LABELED
    has_repeats = any(count > 1 for shown in witnesses for count in shown.values())
    return Examples.MULTISETS if has_repeats else Examples.SETS


def _mapping(teacher: object) -> Mapping[Label, object]:
    mapping = teacher.teacher if isinstance(teacher, Dimension) else teacher
    if not isinstance(mapping, Mapping):
        raise InputError(f"a teacher must map each concept to its witness; got {teacher!r:.60}")
    return mapping
