"""The checker of the VC dimension, whose answer is a shattered set."""

from teachopt.checks.checker import Definition
from teachopt.core.verdict import Verdict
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
    ) -> Verdict:
        return _check_shattered(concepts, answer)

    def fault_in_answer(
        self, measure: Definition, concepts: ConceptClass, result: Dimension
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
        self, measure: Definition, concepts: ConceptClass, result: Dimension
    ) -> Verdict:
        if (fault := self.fault_in_answer(measure, concepts, result)) is not None:
            return fault
        lower, upper = f"vcd >= {result.lower_bound}", f"vcd <= {result.upper_bound}"
        evidence = result.evidence
        if evidence.kind != "shattered-set" or len(set(evidence.elements)) < result.lower_bound:
            return Verdict(False, f"the evidence does not show that {lower}")
        return Verdict(True, f"the evidence shows that {lower}; {upper} was not rechecked")


def _check_shattered(concepts: ConceptClass, elements: object) -> Verdict:
    shown = read_witness(numbering(concepts.domain), elements, Examples.SETS)
    columns = sorted(column for column, _ in shown)
    patterns = len({row.tobytes() for row in concepts.matrix[:, columns]})
    if patterns < 2 ** len(columns):
        return Verdict(False, f"only {patterns} patterns occur on these {len(columns)} elements")
    return Verdict(True, f"the elements are shattered, so vcd >= {len(columns)}")
