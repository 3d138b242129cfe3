"""Running a probabilistic learner on a teacher's witnesses."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, Protocol, TypeGuard

import numpy as np
from numpy.typing import NDArray

from teachopt.checks.rules import fault
from teachopt.core.labels import Label
from teachopt.core.pacing import SCORES_A_CHECK, paced, paced_chunks
from teachopt.core.verdict import Verdict
from teachopt.problems.concept_class import ConceptClass
from teachopt.results.dimension import Guesser
from teachopt.results.teacher import Teacher, numbering


class Sampler(Guesser, Protocol):
    """A learner that takes witnesses to be drawn from a ground distribution."""

    @property
    def replacement(self) -> bool: ...

    @property
    def ground(self) -> NDArray[Any]: ...


def draws(learner: Guesser) -> TypeGuard[Sampler]:
    return hasattr(learner, "replacement")


def guesses_on(teacher: Teacher, learner: Guesser) -> Iterator[tuple[int, Label | None]]:
    """Each row that has a witness, with the learner's guess on it."""
    size = SCORES_A_CHECK // len(teacher.concepts)
    for rows in paced_chunks(teacher.shown, teacher.check, size):
        yield from zip(rows, learner.guesses(map(teacher.witness, rows)), strict=True)


def check_guesses(teacher: Teacher, learner: Guesser) -> Verdict | None:
    """The first witness on which the learner does not guess its concept."""
    labels = teacher.concepts.concepts
    for row, guess in guesses_on(teacher, learner):
        if guess is None and labels[row] is not None:
            return fault(
                teacher, [row], "the learner has no single guess on the witness {witness} of {0}"
            )
        if guess != labels[row]:
            return fault(
                teacher,
                [row, labels.index(guess)],
                "the learner guesses {1} on the witness {witness} of {0}",
            )
    return None


def check_learner(teacher: Teacher, learner: Guesser, prior: str) -> Verdict | None:
    """Also that it has probability exactly where the class has elements, and the prior asked."""
    concepts, support = teacher.concepts, learner.support
    rows = _places(concepts.concepts, support.concepts)
    columns = _places(concepts.domain, support.domain)
    if rows is None or columns is None:
        return Verdict(False, "the learner's concepts or elements are not those of the class")
    in_order = rows == sorted(rows) and columns == sorted(columns)
    matrix = concepts.matrix if in_order else concepts.matrix[np.ix_(rows, columns)]
    if not np.array_equal(support.matrix, matrix):
        return Verdict(
            False, "the learner's probabilities are not above zero exactly where the concepts fit"
        )
    if learner.examples != teacher.examples:
        return Verdict(
            False, f"the learner takes {learner.examples}, and the measure {teacher.examples}"
        )
    priors = map(learner.prior, paced(support.concepts, teacher.check))
    if prior == "uniform" and len(set(priors)) > 1:
        return Verdict(False, "the learner's prior is not uniform")
    if support.concepts != concepts.concepts or support.domain != concepts.domain:
        teacher = _renumbered(teacher, support, rows, columns)
    return check_guesses(teacher, learner)


def _places(labels: Sequence[Label], wanted: Sequence[Label]) -> list[int] | None:
    """Where each wanted label stands among `labels`, if they are the same labels."""
    if labels == wanted:
        return list(range(len(labels)))
    places = numbering(labels)
    found = [places[label] for label in wanted if label in places]
    return found if len(set(found)) == len(labels) == len(wanted) else None


def _renumbered(
    teacher: Teacher, support: ConceptClass, rows: list[int], columns: list[int]
) -> Teacher:
    """The same teacher, for a class that has these rows and columns of the teacher's own."""
    new_column = {old: new for new, old in enumerate(columns)}
    moved = Teacher(support, {}, teacher.examples, teacher.check)
    for new, old in paced(enumerate(rows), teacher.check):
        if old in teacher.shown:
            counts = teacher.shown[old].items()
            moved.shown[new] = Counter({(new_column[x], label): n for (x, label), n in counts})
    return moved
