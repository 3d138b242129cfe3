"""Running a probabilistic learner on a teacher's witnesses."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, Protocol, TypeGuard

import numpy as np
from numpy.typing import NDArray

from teachopt.checks.claims import (
    false_claim,
)
from teachopt.core.labels import Label
from teachopt.core.pacing import SCORES_A_CHECK, paced, paced_chunks
from teachopt.core.verdict import require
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


def require_guesses(teacher: Teacher, learner: Guesser) -> None:
    """The learner must guess each concept from its witness."""
    labels = teacher.concepts.concepts
    for row, guess in guesses_on(teacher, learner):
        if guess is None and labels[row] is not None:
            template = "the learner has no single guess on the witness {witness} of {0}"
            raise false_claim(teacher, [row], template)
        if guess != labels[row]:
            template = "the learner guesses {1} on the witness {witness} of {0}"
            raise false_claim(teacher, [row, labels.index(guess)], template)


def require_learner(teacher: Teacher, learner: Guesser, prior: str) -> None:
    """Also that it has probability exactly where the class has elements, and the prior asked."""
    concepts, support = teacher.concepts, learner.support
    rows = _places(concepts.concepts, support.concepts)
    columns = _places(concepts.domain, support.domain)
    in_order = rows == sorted(rows) and columns == sorted(columns)
    matrix = concepts.matrix if in_order else concepts.matrix[np.ix_(rows, columns)]
    require(
        np.array_equal(support.matrix, matrix),
        "the learner's probabilities are not above zero exactly where the concepts fit",
    )
    require(
        learner.examples == teacher.examples,
        f"the learner takes {learner.examples}, and the measure {teacher.examples}",
    )
    if prior == "uniform":
        priors = set(map(learner.prior, paced(support.concepts, teacher.check)))
        require(len(priors) <= 1, "the learner's prior is not uniform")
    if support.concepts != concepts.concepts or support.domain != concepts.domain:
        teacher = _renumbered(teacher, support, rows, columns)
    require_guesses(teacher, learner)


def _places(labels: Sequence[Label], wanted: Sequence[Label]) -> list[int]:
    """Where each wanted label stands among `labels`, which must be the same labels."""
    if labels == wanted:
        return list(range(len(labels)))
    places = numbering(labels)
    found = [places[label] for label in wanted if label in places]
    require(
        len(set(found)) == len(labels) == len(wanted),
        "the learner's concepts or elements are not those of the class",
    )
    return found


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
