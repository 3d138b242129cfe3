"""The teaching dimension of the best learner: JDTD and WSCTD, as matchings."""

import math
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from teachopt.checks.rules import MATCHING, SAMPLING, Rule, check_rule
from teachopt.concepts.answer import STOPPED_EARLY, Answer, Question
from teachopt.concepts.matching.solve import matching
from teachopt.core.errors import SolverError
from teachopt.core.labels import listed
from teachopt.probabilistic.best.construction import sampling_learner
from teachopt.probabilistic.best.restrictions import restriction_for
from teachopt.probabilistic.distributions.base import ProbabilisticLearner
from teachopt.probabilistic.distributions.joint import MatchingLearner
from teachopt.probabilistic.distributions.wsc import WSCLearner
from teachopt.problems.examples import Examples
from teachopt.results.dimension import Evidence
from teachopt.results.teacher import Teacher


def best_joint_distribution(question: Question) -> Answer:
    """JDTD: any distinct witnesses have a learner that they teach (Proposition 3)."""
    return _with_learner(question, matching(question), MATCHING, MatchingLearner)


def best_sampling_learner(question: Question) -> Answer:
    """WSCTD: the same, among the witnesses that sampling can use."""
    answer = _sampling_teacher(question, question.prior)
    answer = _with_learner(question, answer, SAMPLING, sampling_learner)
    if isinstance(answer.learner, WSCLearner):
        answer.counts = _against_floor(answer.learner)
    return answer


def _with_learner(
    question: Question, answer: Answer, rule: Rule, build: Callable[[Teacher], ProbabilisticLearner]
) -> Answer:
    """Add the learner that the answer's teacher teaches, if every concept has a witness."""
    answer.asked = {"prior": question.prior}
    if answer.untaught:
        return answer
    teacher = Teacher.of_columns(question.concepts, answer.samples, question.examples)
    if (fault := check_rule(teacher, rule, prior=question.prior)) is None:
        with question.run.stage("learner"):
            answer.learner = build(teacher)
    elif question.run.stopped:
        answer.untaught = dict.fromkeys(answer.samples, STOPPED_EARLY)
        answer.samples = {}
    else:
        raise SolverError(f"the answer failed its check: {fault.reason}")
    return answer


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
