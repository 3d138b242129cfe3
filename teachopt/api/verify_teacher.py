"""The half of `verify` that checks teachers, for a class or for a given learner."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from teachopt.classes.check.claims import (
    draws,
    gives_verdict,
)
from teachopt.classes.concept_class import ConceptClass
from teachopt.classes.dimension import GIVEN_LEARNER, TEACHING_SIZE, Dimension, Guesser
from teachopt.classes.examples import PRIORS
from teachopt.classes.teacher import Teacher
from teachopt.core.arguments import one_of
from teachopt.core.errors import InputError
from teachopt.core.labels import jsonable
from teachopt.core.pacing import Check, never_stop
from teachopt.core.verdict import Verdict
from teachopt.probabilistic.check import check_learner_result, check_witnesses
from teachopt.registry import MEASURES

# Reading a table of floats scales it again, which moves its last digits.
_RESCALING = 1e-12


@gives_verdict
def verify_teacher(
    concepts: ConceptClass, answer: object, asked: Mapping[str, Any], check: Check = never_stop
) -> Verdict:
    """A result is checked whole, unless the keywords ask another question of its teacher."""
    if isinstance(answer, Dimension) and answer.measure == TEACHING_SIZE:
        raise InputError(
            "this result of teaching_size is about a graph; check it against that graph"
        )
    if isinstance(answer, Dimension) and answer.measure == GIVEN_LEARNER:
        answer = answer.teacher
    if isinstance(answer, Dimension):
        own = {"prior": "free", "empty_witness": True, **answer.question, "measure": answer.measure}
        if {**own, **asked} == own:
            return _check_class_result(concepts, answer, check)
        asked = {**own, **asked}
    if "measure" not in asked:
        raise InputError("say which measure to check the teacher under: measure=, or --measure")
    record = MEASURES[one_of(asked["measure"], MEASURES, "measure")]
    prior = one_of(asked.get("prior", "free"), PRIORS, "prior")
    empty_witness = asked.get("empty_witness", True)
    return record.checker.check_answer(record, concepts, answer, empty_witness, prior, check)


@gives_verdict
def verify_guesses(
    learner: Guesser, answer: object, empty_witness: bool | None, check: Check = never_stop
) -> Verdict:
    """Run the learner on each witness. A result is also checked against its own learner."""
    teacher = Teacher(learner.support, answer, learner.examples, check)
    if not isinstance(answer, Dimension):
        allowed = empty_witness is None or empty_witness
        return check_witnesses(teacher, learner, empty_witness=allowed, complete=True)
    own_rule = answer.question.get("empty_witness", True)
    allowed = own_rule if empty_witness is None else empty_witness
    guessed = check_witnesses(teacher, learner, empty_witness=allowed, complete=False)
    own = learner if answer.learner is None or _same(learner, answer.learner) else answer.learner
    if answer.measure == GIVEN_LEARNER:
        verdict = check_learner_result(own, answer, check)
    elif answer.learner is None:
        return Verdict(
            True, f"{guessed.reason}; the bounds are about a class, and were not checked"
        )
    else:
        verdict = _check_class_result(own.support, answer, check)
        if verdict.proved:
            verdict = replace(verdict, reason=guessed.reason)
    if own is learner and allowed == own_rule:
        return verdict
    other = "learner" if own is not learner else "empty_witness"
    reason = f"{guessed.reason}; the bounds are about another {other}, and for that one: "
    return Verdict(True, reason + verdict.reason)


def _check_class_result(concepts: ConceptClass, result: Dimension, check: Check) -> Verdict:
    record = MEASURES[one_of(result.measure, MEASURES, "measure")]
    verdict = record.checker.check_result(record, concepts, result, check)
    if result.question.get("changed_model"):
        return replace(
            verdict, reason=f"{verdict.reason}; it came from a model that the user changed"
        )
    return verdict


def _same(one: Guesser, other: Guesser) -> bool:
    """Whether two learners differ in nothing that bears on a guess, as after a trip to a file."""
    if one is other:
        return True
    if draws(one) and draws(other):
        labels, other_labels = (
            jsonable([each.support.concepts, each.support.domain]) for each in (one, other)
        )
        same_draws = one.replacement == other.replacement and labels == other_labels
        return same_draws and np.array_equal(one.ground, other.ground)
    if draws(one) or draws(other):
        return False
    return _alike({**one.to_dict(), "name": ""}, {**other.to_dict(), "name": ""})


def _alike(one: object, other: object) -> bool:
    """Equal JSON values, but for the last digits of floats."""
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(_alike(one[key], other[key]) for key in one)
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(_alike, one, other))
    if isinstance(one, float) and isinstance(other, float):
        return math.isclose(one, other, rel_tol=_RESCALING)
    return one == other
