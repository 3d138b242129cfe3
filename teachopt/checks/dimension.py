"""The checker of every measure whose answer is a teacher."""

import math
from dataclasses import dataclass

from teachopt.checks.checker import Definition
from teachopt.checks.claims import (
    fault_in_bounds,
    fault_in_form,
    fault_in_partition,
    fault_in_plan,
    not_rechecked,
)
from teachopt.checks.evidence import evidence_holds
from teachopt.checks.guesses import check_learner, draws
from teachopt.checks.rules import SAMPLING, Rule, check_rule
from teachopt.core.pacing import Check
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
        check: Check,
    ) -> Verdict:
        teacher = Teacher(concepts, answer, measure.examples, check)
        one_is_enough = measure.aggregate is Aggregate.SMALLEST and bool(teacher.shown)
        fault = check_rule(
            teacher, self.rule, empty_witness=empty_witness, prior=prior, complete=not one_is_enough
        )
        if fault is not None:
            return fault
        return Verdict(True, f"the teacher shows that {measure.name} <= {_value(measure, teacher)}")

    def fault_in_answer(
        self, measure: Definition, concepts: ConceptClass, result: Dimension, check: Check
    ) -> Verdict | None:
        if result.lower_bound > result.upper_bound:
            return Verdict(False, "the lower bound is above the upper bound")
        teacher = Teacher(concepts, result, measure.examples, check)
        return self._fault_in_teacher(measure, teacher, result)

    def _fault_in_teacher(
        self, measure: Definition, teacher: Teacher, result: Dimension
    ) -> Verdict | None:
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
        self, measure: Definition, concepts: ConceptClass, result: Dimension, check: Check
    ) -> Verdict:
        if (fault := self._fault_in_claims(measure, concepts, result, check)) is not None:
            return fault
        if result.upper_bound == math.inf > result.lower_bound:
            return Verdict(
                False, "the result has no teacher for every concept, and no proof of none"
            )
        holds = evidence_holds(measure, self.rule, concepts, result, check)
        lower = f"{measure.name} >= {result.lower_bound}"
        if holds is False:
            return Verdict(False, f"the evidence does not show that {lower}")
        on_trust = not_rechecked(lower, by_solver=result.evidence.rests_on_solver)
        claims = [f"the evidence shows that {lower}" if holds else on_trust]
        if result.upper_bound < math.inf:
            claims.insert(0, f"the teacher shows that {measure.name} <= {result.upper_bound}")
        return Verdict(True, "; ".join(claims), proved=bool(holds) and result.value is not None)

    def _fault_in_claims(
        self, measure: Definition, concepts: ConceptClass, result: Dimension, check: Check
    ) -> Verdict | None:
        """Everything but the recount of the evidence."""
        if (fault := fault_in_form(result)) is not None:
            return fault
        teacher = Teacher(concepts, result, measure.examples, check)
        if (fault := self._fault_in_teacher(measure, teacher, result)) is not None:
            return fault
        if (fault := fault_in_partition(concepts, result)) is not None:
            return fault
        if (fault := fault_in_bounds(result, _value(measure, teacher))) is not None:
            return fault
        # The rule alone shows that a learner exists, and a stop may leave no time to build it.
        may_lack_learner = result.learner is None and result.stats.get("stopped")
        needs_learner = self.rule is SAMPLING and not result.untaught and not may_lack_learner
        if needs_learner and (result.learner is None or not draws(result.learner)):
            return Verdict(False, "the result has no learner that draws its witnesses")
        return fault_in_plan(teacher, result)


def _value(measure: Definition, teacher: Teacher) -> Number:
    return measure.aggregate.of([teacher.size(row) for row in teacher.shown], len(teacher.concepts))
