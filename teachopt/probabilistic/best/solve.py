"""The teaching dimension of the best learner: JDTD and WSCTD, as matchings."""

import math
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from teachopt.checks.rules import check_rule
from teachopt.concepts.answer import STOPPED_EARLY, Answer, Question
from teachopt.concepts.matching.solve import matching
from teachopt.core.arguments import one_of
from teachopt.core.errors import InputError, SolverError
from teachopt.core.labels import listed
from teachopt.probabilistic.best.construction import sampling_learner
from teachopt.probabilistic.best.restrictions import restriction_for
from teachopt.probabilistic.distributions.base import Learner
from teachopt.probabilistic.distributions.joint import MatchingLearner
from teachopt.probabilistic.distributions.wsc import WSCLearner
from teachopt.problems.concept_class import ConceptClass, require_concepts
from teachopt.problems.examples import MEASURES, PRIORS, PROBABILISTIC, Examples
from teachopt.results.dimension import Dimension, Evidence
from teachopt.results.teacher import Teacher


def learner_for(
    concepts: ConceptClass, teacher: Any, measure: str, *, prior: str = "free"
) -> Learner:
    """Build a learner that this teacher teaches. Its prior is uniform whenever that is possible.

    Parameters
    ----------
    teacher
        A `Dimension`, or a mapping from each concept to its positive examples.
    measure
        "jdtd+" or "jdtd++" for any distinct witnesses (Proposition 3). "wsctd+" for sampling
        without replacement, which every non-clashing teacher allows (Proposition 6). "wsctd++"
        for sampling with replacement, which any distinct sets allow (Proposition 8).
    prior
        With "uniform", refuse a teacher that needs another prior, such as one that shows nothing.

    Examples
    --------
    >>> ring = ConceptClass({"a": {1, 2}, "b": {2, 3}, "c": {3, 1}})
    >>> learner_for(ring, {"a": [1], "b": [2], "c": [3]}, "wsctd+").guess([3])
    'c'
    """
    require_concepts(concepts, "learner_for")
    entry = MEASURES[one_of(measure, PROBABILISTIC, "probabilistic measure")]
    given = Teacher(concepts, teacher, entry.examples)
    fault = check_rule(given, entry.rule, prior=one_of(prior, PRIORS, "prior"), complete=True)
    if fault is not None:
        raise InputError(f"no such learner exists: {fault.reason}")
    return sampling_learner(given) if entry.rule == "sampling" else MatchingLearner(given)


def best_learner(question: Question, measure: str, prior: str) -> Dimension:
    rule, run = MEASURES[measure].rule, question.run
    answer = _sampling_teacher(question, prior) if rule == "sampling" else matching(question)
    learner: Learner | None = None
    counts = {}
    if not answer.untaught:
        teacher = Teacher.of_columns(question.concepts, answer.samples, question.examples)
        if (fault := check_rule(teacher, rule, prior=prior)) is None:
            with run.stage("learner"):
                learner = (
                    sampling_learner(teacher) if rule == "sampling" else MatchingLearner(teacher)
                )
        elif run.stopped:
            answer.untaught = dict.fromkeys(answer.samples, STOPPED_EARLY)
            answer.samples = {}
        else:
            raise SolverError(f"the answer failed its check: {fault.reason}")
    if isinstance(learner, WSCLearner):
        counts = _against_floor(learner)
    return answer.dimension(question, measure, learner, counts, prior=prior)


def _sampling_teacher(question: Question, prior: str) -> Answer:
    restriction = restriction_for(question, prior)
    answer = matching(question, restriction)
    if restriction is not None and answer.evidence.kind == "hall-violator":
        answer.evidence = replace(answer.evidence, kind="restricted-hall-violator")
    matrix, sizes = question.matrix, question.matrix.sum(axis=1)
    causes = [([row], "has no element to draw") for row in np.flatnonzero(sizes == 0).tolist()]
    if question.examples is Examples.MULTISETS:
        for element in np.flatnonzero(matrix[sizes == 1].any(axis=0)).tolist():
            rows = np.flatnonzero((sizes == 1) & matrix[:, element]).tolist()
            if len(rows) > 1:
                causes.append((rows, "can only ever draw the same single element"))
            elif rows[0] in answer.samples:
                _give_longest_run(answer, rows[0], element)
    for rows, cause in causes:
        why = f"{listed(question.labels(rows))} {cause}"
        answer.untaught.update(dict.fromkeys(rows, why))
        answer.samples = {row: sample for row, sample in answer.samples.items() if row not in rows}
        answer.raise_bound(math.inf, Evidence("no-variety", why, question.labels(rows)))
    return answer


def _give_longest_run(answer: Answer, single: int, element: int) -> None:
    """A one-element concept explains every run of its element best, so it takes the longest."""
    samples = answer.samples
    runs = [row for row, sample in samples.items() if sample.count(element) == len(sample)]
    longest = max(runs, key=lambda row: len(samples[row]))
    samples[single], samples[longest] = samples[longest], samples[single]


def _against_floor(learner: WSCLearner) -> dict[str, Any]:
    """The least q(c, x) above zero, beside the floor that the paper states for its own q."""
    ground, (count, width) = learner._ground, learner.support.matrix.shape
    logs = np.where(learner.support.matrix, ground.log_shares + ground.log_masses[:, None], np.inf)
    row, column = divmod(int(logs.argmin()), width)
    least = ground.prior(row) * ground.share(row, column)
    floor = Fraction(1, (count * width) ** 2 if learner.replacement else count**3)
    return {"least_probability": float(least), "floor": float(floor), "above_floor": least > floor}
