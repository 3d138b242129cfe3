"""The checker of the extended teaching dimension, whose answer is a hard labelling."""

import math
from functools import reduce
from itertools import combinations
from operator import and_

import numpy as np

from teachopt.checks.checker import Definition
from teachopt.checks.claims import (
    least_size,
    not_rechecked,
    positions,
    require_evidence,
    require_form,
    require_ordered_bounds,
    rounded_up,
)
from teachopt.checks.counting import CELLS_AT_ONCE, Work, as_bits
from teachopt.checks.evidence import evidence_holds
from teachopt.checks.rules import SUBSETS
from teachopt.core.errors import InputError
from teachopt.core.matrices import Mask
from teachopt.core.pacing import Check, paced
from teachopt.core.verdict import Verdict, require
from teachopt.problems.concept_class import ConceptClass
from teachopt.results.dimension import Dimension, Number

# Marking the labellings that one set of elements specifies takes a few passes over them all.
_PASSES = 20


class LabellingChecker:
    """The answer for the extended teaching dimension is a labelling that is hard to specify."""

    def check_answer(
        self,
        measure: Definition,
        concepts: ConceptClass,
        answer: object,
        empty_witness: bool,
        prior: str,
        check: Check,
    ) -> Verdict:
        raise InputError("xtd has no teacher, so only a result of xtd can be checked under it")

    def require_answer(
        self, measure: Definition, concepts: ConceptClass, result: Dimension, check: Check
    ) -> None:
        require_ordered_bounds(result)

    def check_result(
        self, measure: Definition, concepts: ConceptClass, result: Dimension, check: Check
    ) -> Verdict:
        require_form(result)
        require(
            not any([result.teacher, result.untaught, result.plan, result.learner]),
            "a result of xtd has a labelling, and no teacher or learner",
        )
        lower, upper = f"xtd >= {result.lower_bound}", f"xtd <= {result.upper_bound}"
        below = _lower_bound_holds(measure, concepts, result, check)
        require_evidence(below is not False, result)
        above = _all_specified(concepts.matrix, least_size(result), result.upper_bound, check)
        require(above is not False, f"some labelling needs more examples, so not {upper}")

        by_solver = result.evidence.rests_on_solver
        claims = [
            f"the evidence shows that {lower}"
            if below
            else not_rechecked(lower, by_solver=by_solver),
            f"a recount shows that {upper}" if above else not_rechecked(upper, by_solver=by_solver),
        ]
        proved = bool(below and above) and result.value is not None
        return Verdict(True, "; ".join(claims), proved=proved)


def _lower_bound_holds(
    measure: Definition, concepts: ConceptClass, result: Dimension, check: Check
) -> bool | None:
    evidence, bound = result.evidence, rounded_up(result.lower_bound)
    if bound == math.inf:
        # The same two arguments as for a teacher: a repeat, or no example to show.
        is_plain = evidence.kind == "pair" or not concepts.domain
        return is_plain and evidence_holds(measure, SUBSETS, concepts, result, check)
    if bound <= least_size(result):
        return True
    if evidence.kind != "hard-labelling" or evidence.concepts:
        return False
    labelling = np.zeros(len(concepts.domain), bool)
    labelling[positions(concepts.domain, evidence.elements, "evidence")] = True
    fitting = [as_bits(column) for column in (concepts.matrix == labelling).T]
    size = min(int(bound) - 1, len(fitting))
    if not Work(check).spend(math.comb(len(fitting), size) * (1 + size)):
        return None
    everyone = (1 << len(concepts)) - 1
    samples = paced(combinations(fitting, size), check)
    return all(reduce(and_, sample, everyone).bit_count() > 1 for sample in samples)


def _all_specified(matrix: Mask, least: int, most: Number, check: Check) -> bool | None:
    """Whether so many examples of any labelling leave at most one concept."""
    count, width = matrix.shape
    if most == math.inf:
        return True
    if len({row.tobytes() for row in matrix}) < count or min(most, width) < least:
        return False
    if most >= min(count - 1, width):
        return True
    size = math.floor(most)
    if not Work(check).spend(
        math.comb(width, size) * (_PASSES + _PASSES * 2**width // CELLS_AT_ONCE)
    ):
        return None
    concepts = matrix @ (1 << np.arange(width))
    labellings = np.arange(2**width)
    for elements in combinations(range(width), size):
        check()
        seen = sum(1 << element for element in elements)
        fitting = np.bincount(concepts & seen, minlength=seen + 1)
        labellings = labellings[fitting[labellings & seen] > 1]
    return len(labellings) == 0
