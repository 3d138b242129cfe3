"""What follows from a teacher: whether it cheats, and the learner that it induces."""

from collections.abc import Iterable, Mapping
from typing import Any

from teachopt.classes.check.rules import NON_CLASHING, check_rule
from teachopt.classes.concept_class import ConceptClass, require_concepts
from teachopt.classes.dimension import Dimension, witness_text
from teachopt.classes.teacher import Teacher, read_witness
from teachopt.core.errors import InputError
from teachopt.core.labels import Label
from teachopt.core.verdict import Verdict
from teachopt.probabilistic.learner import ProbabilisticLearner, never_changes_mind
from teachopt.registry import examples_of


def collusion_free(
    subject: ConceptClass | ProbabilisticLearner,
    teacher: object = None,
    *,
    max_size: int | None = None,
) -> Verdict:
    """Goldman and Mathias's test: more examples that fit a concept never change the guess.

    For a class and a teacher: some learner passes exactly when the teacher is non-clashing. The
    counterexample has two `concepts`, and a `witness` that fits both and holds both their own.

    For a probabilistic learner: every guess must last, or with a teacher those on its witnesses.
    The counterexample has the `concept`, a `witness` of at most `max_size` examples that loses it,
    and the `smaller` one that had it.

    Examples
    --------
    >>> both = ConceptClass({"a": {1, 2}, "b": {1, 2, 3}})
    >>> collusion_free(both, {"a": [1], "b": [2]}).counterexample
    Clash(concepts=('a', 'b'), witness=(1, 2))
    """
    if isinstance(subject, ProbabilisticLearner):
        return never_changes_mind(subject, teacher, max_size)
    require_concepts(subject, "collusion_free")
    if max_size is not None:
        raise InputError("max_size is for a learner; a teacher is checked at every size")
    given = Teacher(subject, teacher, examples_of(subject, teacher))
    if (fault := check_rule(given, NON_CLASHING, complete=True)) is not None:
        return fault
    return Verdict(True, "no further example that fits changes the guess")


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
