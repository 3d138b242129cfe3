"""The teaching dimension of the best learner: JDTD and WSCTD, as matchings."""

import math
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np

from teachopt.checks.claims import (
    checking_own_answer,
)
from teachopt.checks.guesses import require_learner
from teachopt.checks.rules import SAMPLING, check_rule
from teachopt.concepts.answer import Answer, Question
from teachopt.concepts.matching.solve import matching
from teachopt.core.labels import listed
from teachopt.core.matrices import Mask
from teachopt.core.pacing import Check, never_stop
from teachopt.probabilistic.best.restrictions import restriction_for
from teachopt.probabilistic.distributions.base import numbered
from teachopt.probabilistic.distributions.sampling import SamplingDistribution
from teachopt.probabilistic.distributions.wsc import WSCLearner
from teachopt.problems.examples import Examples
from teachopt.results.dimension import Evidence, Guesser
from teachopt.results.teacher import Teacher


def best_joint_distribution(question: Question) -> Answer:
    """JDTD: any distinct witnesses have a learner that they teach (Proposition 3)."""
    answer = matching(question)
    answer.asked = {"prior": question.prior}
    return answer


def best_sampling_learner(question: Question) -> Answer:
    """WSCTD: the same, among the witnesses that sampling can use."""
    answer = _sampling_teacher(question)
    answer.asked = {"prior": question.prior}
    if question.run.stopped and not answer.untaught:
        # The quick teacher that a stop leaves takes no heed of those restrictions.
        is_usable = question.run.finish(partial(_obeys_sampling, question, answer))
        return answer if is_usable else answer.without_teacher()
    return answer


def _obeys_sampling(question: Question, answer: Answer) -> bool:
    return (
        check_rule(_teacher(question, answer, question.run.check), SAMPLING, prior=question.prior)
        is None
    )


def _teacher(question: Question, answer: Answer, check: Check) -> Teacher:
    return Teacher.of_columns(question.concepts, answer.samples, question.examples, check)


def with_learner(
    question: Question,
    answer: Answer,
    build: Callable[[Teacher], Guesser],
    check: Check = never_stop,
) -> Answer:
    """With the learner that the answer's teacher teaches, which must have passed its rule."""
    teacher = _teacher(question, answer, check)
    learner = build(teacher)
    with checking_own_answer():
        require_learner(teacher, learner, question.prior)
    counts = _against_floor(numbered(learner)) if isinstance(learner, WSCLearner) else {}
    return replace(answer, learner=learner, counts=counts, asked={"prior": question.prior})


def _sampling_teacher(question: Question) -> Answer:
    restriction = restriction_for(question, question.prior)
    answer = matching(question, restriction)
    if restriction is not None and answer.evidence.kind == "hall-violator":
        answer.evidence = replace(answer.evidence, kind="restricted-hall-violator")
    # Concepts that no learner can be taught, whatever the matching gave them.
    unteachable = [
        ([row], "has no element to draw")
        for row in np.flatnonzero(~question.matrix.any(axis=1)).tolist()
    ]
    give_longest_runs(question, answer)
    if question.examples is Examples.MULTISETS:
        for rows in _single_element_concepts(question.matrix).values():
            if len(rows) > 1:
                unteachable.append((rows, "can only ever draw the same single element"))
    for rows, cause in unteachable:
        labels = question.labels(rows)
        why = f"{listed(labels)} {cause}"
        answer.untaught.update(dict.fromkeys(rows, why))
        for row in rows:
            answer.samples.pop(row, None)
        answer.raise_bound(math.inf, Evidence("no-variety", why, labels))
    return answer


def _single_element_concepts(matrix: Mask) -> dict[int, list[int]]:
    """For each element x that has any, the rows of the concepts that equal {x}."""
    is_single = matrix.sum(axis=1) == 1
    elements = np.flatnonzero(matrix[is_single].any(axis=0)).tolist()
    return {x: np.flatnonzero(is_single & matrix[:, x]).tolist() for x in elements}


def give_longest_runs(question: Question, answer: Answer) -> None:
    """Swap the multisets of a matching so that sampling can use them."""
    if question.examples is Examples.MULTISETS:
        for element, rows in _single_element_concepts(question.matrix).items():
            if len(rows) == 1 and rows[0] in answer.samples:
                _give_longest_run(answer, rows[0], element)


def _give_longest_run(answer: Answer, single: int, element: int) -> None:
    """A one-element concept explains every run of its element best, so it takes the longest."""
    samples = answer.samples
    holders = [row for row, sample in samples.items() if sample.count(element) == len(sample)]
    longest = max(holders, key=lambda row: len(samples[row]))
    samples[single], samples[longest] = samples[longest], samples[single]


def _against_floor(sampling: SamplingDistribution) -> dict[str, float | bool]:
    """The least q(c, x) above zero, beside the floor that the paper states for its own q."""
    ground = sampling.ground
    matrix = sampling.support.matrix
    concepts, elements = matrix.shape
    logs = np.where(matrix, ground.log_shares + ground.log_masses[:, None], np.inf)
    row, column = divmod(int(logs.argmin()), elements)
    least = ground.prior(row) * ground.share(row, column)
    floor = Fraction(1, (concepts * elements) ** 2 if sampling.replacement else concepts**3)
    return {"least_probability": float(least), "floor": float(floor), "above_floor": least > floor}
