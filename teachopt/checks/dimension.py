"""Checking a teacher under a measure, and a result's claims about it."""

import math
from fractions import Fraction
from typing import Any

from teachopt.checks.evidence import evidence_holds
from teachopt.checks.guesses import check_learner
from teachopt.checks.rules import check_rule
from teachopt.core.verdict import Verdict
from teachopt.problems.concept_class import ConceptClass
from teachopt.problems.examples import MEASURES, Examples
from teachopt.results.dimension import Dimension, Number
from teachopt.results.teacher import Teacher, numbering, read_witness


def check_teacher(concepts: ConceptClass, answer: Any, measure: str, **question: Any) -> Verdict:
    """Whether a mapping teaches every concept. For `vcd`, whether the elements are shattered."""
    if measure == "vcd":
        return _check_shattered(concepts, answer)
    teacher = Teacher(concepts, answer, MEASURES[measure].examples)
    complete = measure != "td-min" or not teacher.shown
    verdict = check_rule(teacher, MEASURES[measure].rule, complete=complete, **question)
    if verdict is not None:
        return verdict
    return Verdict(True, f"the teacher shows that {measure} <= {teacher_value(teacher, measure)}")


def check_upper_bound(concepts: ConceptClass, result: Dimension) -> Verdict | None:
    """A fault in the result's teacher, or in what the result claims of it."""
    measure = result.measure
    if result.lower_bound > result.upper_bound:
        return Verdict(False, "the lower bound is above the upper bound")
    if measure == "vcd":
        shattered = _check_shattered(concepts, result.evidence.elements)
        if shattered and len(result.evidence.elements) > result.upper_bound:
            return Verdict(False, f"{shattered.reason}, above the upper bound")
        return None if shattered else shattered
    teacher = Teacher(concepts, result, MEASURES[measure].examples)
    empty_witness, prior = (
        result.question.get("empty_witness", True),
        result.question.get("prior", "free"),
    )
    verdict = check_rule(teacher, MEASURES[measure].rule, empty_witness=empty_witness, prior=prior)
    if verdict is None and result.learner is not None:
        verdict = check_learner(teacher, result.learner, prior)
    if verdict is None and (value := teacher_value(teacher, measure)) > result.upper_bound:
        return Verdict(
            False, f"the teacher shows only {measure} <= {value}, not {result.upper_bound}"
        )
    return verdict


def check_dimension(concepts: ConceptClass, result: Dimension) -> Verdict:
    if (verdict := check_upper_bound(concepts, result)) is not None:
        return verdict
    return check_lower_bound(concepts, result, MEASURES[result.measure].examples)


def check_lower_bound(concepts: ConceptClass, result: Dimension, examples: Examples) -> Verdict:
    """The verdict on a result whose teacher is already known to be sound."""
    holds, measure = evidence_holds(concepts, result, examples), result.measure
    lower = f"{measure} >= {result.lower_bound}"
    if holds is False:
        return Verdict(False, f"the evidence does not show that {lower}")
    if result.upper_bound == math.inf > result.lower_bound:
        return Verdict(False, "the result has no teacher for every concept, and no proof of none")
    claims = [f"the evidence shows that {lower}" if holds else f"{lower} was not rechecked"]
    if measure == "vcd":
        claims.append(f"vcd <= {result.upper_bound} was not rechecked")
    elif result.upper_bound < math.inf:
        claims.insert(0, f"the teacher shows that {measure} <= {result.upper_bound}")
    return Verdict(True, "; ".join(claims))


def teacher_value(teacher: Teacher, measure: str) -> Number:
    sizes = [teacher.size(row) for row in teacher.shown]
    if measure == "td-min":
        return min(sizes, default=math.inf)
    if len(sizes) < len(teacher.concepts):
        return math.inf
    return Fraction(sum(sizes), len(sizes)) if measure == "td-avg" else max(sizes)


def _check_shattered(concepts: ConceptClass, elements: Any) -> Verdict:
    columns = sorted(
        i for i, _ in read_witness(numbering(concepts.domain), elements, Examples.SETS)
    )
    patterns = len({row.tobytes() for row in concepts.matrix[:, columns]})
    if patterns < 2 ** len(columns):
        return Verdict(False, f"only {patterns} patterns occur on these {len(columns)} elements")
    return Verdict(True, f"the elements are shattered, so vcd >= {len(columns)}")
