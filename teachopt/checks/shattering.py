"""The checker of the VC dimension, whose answer is a shattered set."""

import math

from teachopt.checks.checker import Definition
from teachopt.checks.claims import fault_in_form, not_rechecked, positions
from teachopt.checks.searches import none_shattered
from teachopt.core.pacing import Check
from teachopt.core.verdict import Verdict
from teachopt.core.wording import by_number, count_of
from teachopt.problems.concept_class import ConceptClass
from teachopt.problems.examples import Examples
from teachopt.results.dimension import Dimension
from teachopt.results.teacher import numbering, read_witness


class ShatteringChecker:
    def check_answer(
        self,
        measure: Definition,
        concepts: ConceptClass,
        answer: object,
        empty_witness: bool,
        prior: str,
        check: Check,
    ) -> Verdict:
        return _check_shattered(concepts, answer)

    def fault_in_answer(
        self, measure: Definition, concepts: ConceptClass, result: Dimension, check: Check
    ) -> Verdict | None:
        if result.lower_bound > result.upper_bound:
            return Verdict(False, "the lower bound is above the upper bound")
        shattered = _check_shattered(concepts, result.evidence.elements)
        if not shattered:
            return shattered
        if len(result.evidence.elements) > result.upper_bound:
            return Verdict(False, f"{shattered.reason}, above the upper bound")
        return None

    def check_result(
        self, measure: Definition, concepts: ConceptClass, result: Dimension, check: Check
    ) -> Verdict:
        if (fault := fault_in_form(result)) is not None:
            return fault
        if (fault := self.fault_in_answer(measure, concepts, result, check)) is not None:
            return fault
        evidence = result.evidence
        if any([result.teacher, result.untaught, result.plan, result.learner, evidence.concepts]):
            return Verdict(False, "a result of vcd has a shattered set, and no teacher or learner")
        lower, upper = f"vcd >= {result.lower_bound}", f"vcd <= {result.upper_bound}"
        columns = positions(concepts.domain, evidence.elements, "evidence")
        enough = len(set(columns)) == len(columns) >= result.lower_bound
        if evidence.kind != "shattered-set" or not enough:
            return Verdict(False, f"the evidence does not show that {lower}")
        too_many = math.floor(min(result.upper_bound, len(concepts.domain))) + 1
        holds = none_shattered(concepts.matrix, too_many, check)
        if holds is False:
            some = by_number(too_many, "element is", f"{too_many} elements are")
            return Verdict(False, f"some {some} shattered, so not {upper}")
        above = f"a recount shows that {upper}" if holds else not_rechecked(upper, by_solver=False)
        proved = bool(holds) and result.value is not None
        return Verdict(True, f"the evidence shows that {lower}; {above}", proved=proved)


def _check_shattered(concepts: ConceptClass, elements: object) -> Verdict:
    shown = read_witness(numbering(concepts.domain), elements, Examples.SETS)
    columns = sorted(column for column, _ in shown)
    patterns = len({row.tobytes() for row in concepts.matrix[:, columns]})
    if patterns < 2 ** len(columns):
        occur = count_of(patterns, "pattern occurs", "patterns occur")
        where = by_number(len(columns), "this element", f"these {len(columns)} elements")
        return Verdict(False, f"only {occur} on {where}")
    return Verdict(True, f"the set is shattered, so vcd >= {len(columns)}")
