"""Running a probabilistic learner on a teacher's witnesses."""

import numpy as np

from teachopt.checks.rules import fault
from teachopt.core.verdict import Verdict
from teachopt.results.dimension import Guesser
from teachopt.results.teacher import Teacher


def check_guesses(teacher: Teacher, learner: Guesser) -> Verdict | None:
    """The first witness on which the learner does not guess its concept."""
    labels = teacher.concepts.concepts
    guesses = learner.guesses(map(teacher.witness, teacher.shown))
    for row, guess in zip(teacher.shown, guesses, strict=True):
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
    concepts = teacher.concepts
    if not np.array_equal(learner.support.matrix, concepts.matrix):
        return Verdict(
            False, "the learner's probabilities are not above zero exactly where the concepts fit"
        )
    if learner.examples != teacher.examples:
        return Verdict(
            False, f"the learner takes {learner.examples}, and the measure {teacher.examples}"
        )
    if prior == "uniform" and len(set(map(learner.prior, learner.support.concepts))) > 1:
        return Verdict(False, "the learner's prior is not uniform")
    return check_guesses(teacher, learner)
