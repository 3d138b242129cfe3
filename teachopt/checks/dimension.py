"""The checker of every measure whose answer is a teacher."""

import math
from dataclasses import dataclass

from teachopt.checks.checker import Definition
from teachopt.checks.claims import (
    not_rechecked,
    require_bounds,
    require_evidence,
    require_form,
    require_no,
    require_ordered_bounds,
    require_partition,
    require_plan,
    require_teacher_or_proof,
    require_upper_bound,
)
from teachopt.checks.evidence import evidence_holds
from teachopt.checks.guesses import draws, require_learner
from teachopt.checks.rules import SAMPLING, Rule, check_rule
from teachopt.core.pacing import Check
from teachopt.core.verdict import Verdict, require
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
        require_no(
            check_rule(
                teacher,
                self.rule,
                empty_witness=empty_witness,
                prior=prior,
                complete=not one_is_enough,
            )
        )
        return Verdict(
            True, f"the teacher shows that {measure.name} <= {teacher_value(measure, teacher)}"
        )

    def require_answer(
        self, measure: Definition, concepts: ConceptClass, result: Dimension, check: Check
    ) -> None:
        require_ordered_bounds(result)
        self._require_teacher(measure, Teacher(concepts, result, measure.examples, check), result)

    def check_result(
        self, measure: Definition, concepts: ConceptClass, result: Dimension, check: Check
    ) -> Verdict:
        require_form(result)
        teacher = Teacher(concepts, result, measure.examples, check)
        self._require_teacher(measure, teacher, result)
        require_partition(concepts, result)
        require_bounds(result, teacher_value(measure, teacher))
        # The rule alone shows that a learner exists, and a stop may leave no time to build it.
        may_lack_learner = result.learner is None and result.stats.get("stopped")
        if self.rule is SAMPLING and not result.untaught and not may_lack_learner:
            require(
                result.learner is not None and draws(result.learner),
                "the result has no learner that draws its witnesses",
            )
        require_plan(teacher, result)
        require_teacher_or_proof(result)
        holds = evidence_holds(measure, self.rule, concepts, result, check)
        require_evidence(holds is not False, result)

        lower = f"{measure.name} >= {result.lower_bound}"
        on_trust = not_rechecked(lower, by_solver=result.evidence.rests_on_solver)
        claims = [f"the evidence shows that {lower}" if holds else on_trust]
        if result.upper_bound < math.inf:
            claims.insert(0, f"the teacher shows that {measure.name} <= {result.upper_bound}")
        return Verdict(True, "; ".join(claims), proved=bool(holds) and result.value is not None)

    def _require_teacher(self, measure: Definition, teacher: Teacher, result: Dimension) -> None:
        empty_witness = result.question.get("empty_witness", True)
        prior = result.question.get("prior", "free")
        require_no(check_rule(teacher, self.rule, empty_witness=empty_witness, prior=prior))
        if result.learner is not None:
            require_learner(teacher, result.learner, prior)
        require_upper_bound(result, teacher_value(measure, teacher))


def teacher_value(measure: Definition, teacher: Teacher) -> Number:
    return measure.aggregate.of([teacher.size(row) for row in teacher.shown], len(teacher.concepts))
