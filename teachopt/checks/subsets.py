"""The checker of subset teaching, which plays the rounds again from the definition."""

import math
from collections import defaultdict
from itertools import chain, combinations, count

from teachopt.checks.checker import Definition
from teachopt.checks.claims import (
    false_claim,
    least_size,
    not_rechecked,
    require_bounds,
    require_evidence,
    require_form,
    require_no,
    require_partition,
)
from teachopt.checks.counting import Work
from teachopt.checks.dimension import teacher_value
from teachopt.checks.evidence import evidence_holds
from teachopt.checks.rules import SUBSETS, check_rule
from teachopt.core.errors import LimitError
from teachopt.core.matrices import Mask
from teachopt.core.pacing import Check
from teachopt.core.verdict import Verdict, require
from teachopt.problems.concept_class import ConceptClass
from teachopt.results.dimension import Dimension
from teachopt.results.teacher import Teacher

Sample = tuple[tuple[int, bool], ...]
"""Its examples, in the order of their elements."""
Round = list[set[Sample]]
"""Each concept's sets."""


class SubsetChecker:
    """Plays the rounds of subset teaching again, from the definition.

    A teacher is right if it takes one set of each concept from the same round.
    """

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
        require_no(check_rule(teacher, SUBSETS, empty_witness=empty_witness, complete=True))
        rounds = _rounds(concepts.matrix, 0 if empty_witness else 1, check)
        if rounds is None:
            raise LimitError("the class is too large to play the rounds of std again")
        _require_one_round(teacher, rounds)
        return Verdict(
            True, f"the teacher shows that std <= {max(map(teacher.size, teacher.shown))}"
        )

    def require_answer(
        self, measure: Definition, concepts: ConceptClass, result: Dimension, check: Check
    ) -> None:
        teacher = Teacher(concepts, result, measure.examples, check)
        require_no(check_rule(teacher, SUBSETS, empty_witness=not least_size(result)))
        require_bounds(result, teacher_value(measure, teacher))

    def check_result(
        self, measure: Definition, concepts: ConceptClass, result: Dimension, check: Check
    ) -> Verdict:
        require_form(result)
        require(
            result.plan is None and result.learner is None, "a result of std has no plan or learner"
        )
        self.require_answer(measure, concepts, result, check)
        require_partition(concepts, result)
        lower, upper = f"std >= {result.lower_bound}", f"std <= {result.upper_bound}"
        if result.lower_bound == math.inf:
            require_evidence(evidence_holds(measure, SUBSETS, concepts, result, check), result)
            return Verdict(True, f"the evidence shows that {lower}", proved=True)
        require(
            not result.untaught, "the result has no teacher for every concept, and no proof of none"
        )
        is_trivial = result.lower_bound <= least_size(result)
        require_evidence(is_trivial or result.evidence.kind == "rounds", result)
        rounds = _rounds(concepts.matrix, least_size(result), check)
        if rounds is None:
            on_trust = not_rechecked(f"{result.lower_bound} <= {upper}", by_solver=False)
            return Verdict(True, f"no witness lies inside another; {on_trust}")
        _require_one_round(Teacher(concepts, result, measure.examples, check), rounds)
        largest = max(len(sample) for own in rounds[-1] for sample in own)
        require_evidence(largest >= result.lower_bound, result)
        reason = f"playing the rounds again shows that {upper} and {lower}"
        return Verdict(True, reason, proved=result.value is not None)


def _require_one_round(teacher: Teacher, rounds: list[Round]) -> None:
    strays = [
        [row for row, shown in teacher.items() if tuple(sorted(shown)) not in sets[row]]
        for sets in rounds
    ]
    if all(strays):
        raise false_claim(teacher, strays[-1][:1], "{witness} is no subset teaching set of {0}")


def _rounds(matrix: Mask, least: int, check: Check) -> list[Round] | None:
    """From the full samples to the fixed point. None if that would take too long."""
    work = Work(check)
    rounds = [[{tuple(enumerate(row))} for row in matrix.tolist()]]
    while len(rounds) < 2 or rounds[-1] != rounds[-2]:
        if (smaller := _next_round(rounds[-1], least, work)) is None:
            return None
        rounds.append(smaller)
    return rounds


def _next_round(sets: Round, least: int, work: Work) -> Round | None:
    """Size by size, list the parts of every set, with the concepts that each belongs to."""
    smaller: dict[int, set[Sample]] = {}
    sizes = [len(next(iter(own))) for own in sets]
    for size in count(least):
        # At their own size, a concept's sets lie inside no other's.
        smaller = {row: sets[row] for row in range(len(sets)) if sizes[row] == size} | smaller
        if len(smaller) == len(sets):
            break
        parts = sum(len(own) * math.comb(k, size) for own, k in zip(sets, sizes, strict=True))
        if not work.spend(parts * (1 + size)):
            return None
        owners: dict[Sample, set[int]] = defaultdict(set)
        for row, own in enumerate(sets):
            for part in chain.from_iterable(combinations(sample, size) for sample in own):
                owners[part].add(row)
        found: dict[int, set[Sample]] = defaultdict(set)
        for part, rows in owners.items():
            if len(rows) == 1:
                found[rows.pop()].add(part)
        smaller = found | smaller
    return [smaller[row] for row in range(len(sets))]
