"""The learner that a teacher induces."""

from collections.abc import Iterable, Mapping
from typing import Any

from teachopt.classes.concept_class import ConceptClass, require_concepts
from teachopt.classes.dimension import Dimension, witness_text
from teachopt.classes.teacher import Teacher, read_witness
from teachopt.core.errors import InputError
from teachopt.core.labels import Label
from teachopt.registry import examples_of


class InducedLearner:
    """The learner that goes with a teacher.

    It answers a concept's own witness with that concept. It answers any other witness with the
    one concept that fits it and whose own witness is part of it.

    Parameters
    ----------
    teacher
        A `Dimension`, or a mapping from concept to witness.

    Examples
    --------
    >>> chain = ConceptClass({"small": {1}, "large": {1, 2}})
    >>> learner = InducedLearner(chain, {"small": [], "large": [2]})
    >>> learner.guess([1]), learner.guess([1, 2])
    ('small', 'large')
    """

    def __init__(self, concepts: ConceptClass, teacher: Dimension | Mapping[Any, Any]) -> None:
        require_concepts(concepts, "InducedLearner")
        self._teacher = Teacher(concepts, teacher, examples_of(concepts, teacher))
        if (misfit := self._teacher.misfit()) is not None:
            text = witness_text(self._teacher.witness(misfit))
            raise InputError(f"{text} does not fit {concepts.concepts[misfit]!r}")

    def guess(self, witness: Iterable[Any]) -> Label | None:
        """The concept, or None if the witness points to none or to several."""
        teacher = self._teacher
        shown = read_witness(teacher.columns, witness, teacher.examples)
        fitting = [row for row in teacher.shown if teacher.fits(row, shown)]
        found = [row for row in fitting if teacher.shown[row] == shown]
        found = found or [row for row in fitting if teacher.shown[row] <= shown]
        return teacher.concepts.concepts[found[0]] if len(found) == 1 else None
