"""The checker of the VC dimension, whose answer is a shattered set."""

import math

from teachopt.checks.checker import Definition
from teachopt.checks.claims import (
    not_rechecked,
    positions,
    require_evidence,
    require_form,
    require_ordered_bounds,
)
from teachopt.checks.searches import none_shattered
from teachopt.core.pacing import Check
from teachopt.core.verdict import Verdict, require
from teachopt.core.wording import by_number, count_of
from teachopt.problems.concept_class import ConceptClass
from teachopt.problems.examples import Examples
from teachopt.results.dimension import Dimension
from teachopt.results.teacher import numbering, read_witness


class ShatteringChecker:
    """The answer for the VC dimension is a shattered set."""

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

    def require_answer(
        self, measure: Definition, concepts: ConceptClass, result: Dimension, check: Check
    ) -> None:
        require_ordered_bounds(result)
        shattered = _check_shattered(concepts, result.evidence.elements)
        require(
            len(result.evidence.elements) <= result.upper_bound,
            f"{shattered.reason}, above the upper bound",
        )

    def check_result(
        self, measure: Definition, concepts: ConceptClass, result: Dimension, check: Check
    ) -> Verdict:
        require_form(result)
        self.require_answer(measure, concepts, result, check)
        evidence = result.evidence
        require(
            not any(
                [result.teacher, result.untaught, result.plan, result.learner, evidence.concepts]
            ),
            "a result of vcd has a shattered set, and no teacher or learner",
        )
        lower, upper = f"vcd >= {result.lower_bound}", f"vcd <= {result.upper_bound}"
        columns = positions(concepts.domain, evidence.elements, "evidence")
        enough = len(set(columns)) == len(columns) >= result.lower_bound
        require_evidence(evidence.kind == "shattered-set" and enough, result)
        too_many = math.floor(min(result.upper_bound, len(concepts.domain))) + 1
        holds = none_shattered(concepts.matrix, too_many, check)
        some = by_number(too_many, "element is", f"{too_many} elements are")
        require(holds is not False, f"some {some} shattered, so not {upper}")

        above = f"a recount shows that {upper}" if holds else not_rechecked(upper, by_solver=False)
        proved = bool(holds) and result.value is not None
        return Verdict(True, f"the evidence shows that {lower}; {above}", proved=proved)


def _check_shattered(concepts: ConceptClass, elements: object) -> Verdict:
    shown = read_witness(numbering(concepts.domain), elements, Examples.SETS)
    columns = sorted(column for column, _ in shown)
    patterns = len({row.tobytes() for row in concepts.matrix[:, columns]})
    occur = count_of(patterns, "pattern occurs", "patterns occur")
    where = by_number(len(columns), "this element", f"these {len(columns)} elements")
    require(patterns == 2 ** len(columns), f"only {occur} on {where}")
    return Verdict(True, f"the set is shattered, so vcd >= {len(columns)}")
