"""The checker of every measure whose answer is a teacher."""

import math
from dataclasses import dataclass

from teachopt.checks.checker import Definition
from teachopt.checks.evidence import evidence_holds
from teachopt.checks.guesses import check_learner
from teachopt.checks.rules import Rule, check_rule
from teachopt.core.verdict import Verdict
from teachopt.problems.concept_class import ConceptClass
from teachopt.results.dimension import Aggregate, Dimension, Number
from teachopt.results.teacher import Teacher


@dataclass(frozen=True)
class TeacherChecker:
    """A teacher that obeys the rule bounds the measure above, and the evidence below."""

    rule: Rule

    def check_answer(
        self,
        measure: Definition,
        concepts: ConceptClass,
        answer: object,
        empty_witness: bool,
        prior: str,
    ) -> Verdict:
        teacher = Teacher(concepts, answer, measure.examples)
        one_is_enough = measure.aggregate is Aggregate.SMALLEST and bool(teacher.shown)
        fault = check_rule(
            teacher, self.rule, empty_witness=empty_witness, prior=prior, complete=not one_is_enough
        )
        if fault is not None:
            return fault
        return Verdict(True, f"the teacher shows that {measure.name} <= {_value(measure, teacher)}")

    def fault_in_answer(
        self, measure: Definition, concepts: ConceptClass, result: Dimension
    ) -> Verdict | None:
        if result.lower_bound > result.upper_bound:
            return Verdict(False, "the lower bound is above the upper bound")
        teacher = Teacher(concepts, result, measure.examples)
        empty_witness = result.question.get("empty_witness", True)
        prior = result.question.get("prior", "free")
        fault = check_rule(teacher, self.rule, empty_witness=empty_witness, prior=prior)
        if fault is None and result.learner is not None:
            fault = check_learner(teacher, result.learner, prior)
        if fault is None and (value := _value(measure, teacher)) > result.upper_bound:
            shown = f"{measure.name} <= {value}"
            return Verdict(False, f"the teacher shows only {shown}, not {result.upper_bound}")
        return fault

    def check_result(
        self, measure: Definition, concepts: ConceptClass, result: Dimension
    ) -> Verdict:
        if (fault := self.fault_in_answer(measure, concepts, result)) is not None:
            return fault
        holds = evidence_holds(measure, self.rule, concepts, result)
        lower = f"{measure.name} >= {result.lower_bound}"
        if holds is False:
            return Verdict(False, f"the evidence does not show that {lower}")
        if result.upper_bound == math.inf > result.lower_bound:
            return Verdict(
                False, "the result has no teacher for every concept, and no proof of none"
            )
        claims = [f"the evidence shows that {lower}" if holds else f"{lower} was not rechecked"]
        if result.upper_bound < math.inf:
            claims.insert(0, f"the teacher shows that {measure.name} <= {result.upper_bound}")
        return Verdict(True, "; ".join(claims))


def _value(measure: Definition, teacher: Teacher) -> Number:
    return measure.aggregate.of([teacher.size(row) for row in teacher.shown], len(teacher.concepts))
