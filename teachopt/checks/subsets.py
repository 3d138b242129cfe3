"""The checker of subset teaching, which plays the rounds again from the definition."""

import math
from collections import defaultdict
from itertools import chain, combinations, count

from teachopt.checks.checker import Definition
from teachopt.checks.claims import (
    fault_in_bounds,
    fault_in_form,
    fault_in_partition,
    least_size,
    not_rechecked,
)
from teachopt.checks.counting import Work
from teachopt.checks.evidence import evidence_holds
from teachopt.checks.rules import SUBSETS, check_rule, fault
from teachopt.core.errors import LimitError
from teachopt.core.matrices import Mask
from teachopt.core.pacing import Check
from teachopt.core.verdict import Verdict
from teachopt.problems.concept_class import ConceptClass
from teachopt.results.dimension import Aggregate, Dimension
from teachopt.results.teacher import Teacher

Sample = tuple[tuple[int, bool], ...]
"""Its examples, in the order of their elements."""
Round = list[set[Sample]]
"""Each concept's sets."""


class SubsetChecker:
    """A teacher is right if it takes one set of each concept from the same round."""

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
        broken = check_rule(teacher, SUBSETS, empty_witness=empty_witness, complete=True)
        if broken is not None:
            return broken
        rounds = _rounds(concepts.matrix, 0 if empty_witness else 1, check)
        if rounds is None:
            raise LimitError("the class is too large to play the rounds of std again")
        if (broken := _fault_in_rounds(teacher, rounds)) is not None:
            return broken
        return Verdict(
            True, f"the teacher shows that std <= {max(map(teacher.size, teacher.shown))}"
        )

    def fault_in_answer(
        self, measure: Definition, concepts: ConceptClass, result: Dimension, check: Check
    ) -> Verdict | None:
        teacher = Teacher(concepts, result, measure.examples, check)
        broken = check_rule(teacher, SUBSETS, empty_witness=not least_size(result))
        attained = Aggregate.LARGEST.of(list(map(teacher.size, teacher.shown)), len(concepts))
        return fault_in_bounds(result, attained) if broken is None else broken

    def check_result(
        self, measure: Definition, concepts: ConceptClass, result: Dimension, check: Check
    ) -> Verdict:
        if (broken := self._fault_in_claims(measure, concepts, result, check)) is not None:
            return broken
        lower, upper = f"std >= {result.lower_bound}", f"std <= {result.upper_bound}"
        unproved = Verdict(False, f"the evidence does not show that {lower}")
        if result.lower_bound == math.inf:
            is_shown = evidence_holds(measure, SUBSETS, concepts, result, check)
            return (
                Verdict(True, f"the evidence shows that {lower}", proved=True)
                if is_shown
                else unproved
            )
        if result.untaught:
            return Verdict(
                False, "the result has no teacher for every concept, and no proof of none"
            )
        if result.lower_bound > least_size(result) and result.evidence.kind != "rounds":
            return unproved
        rounds = _rounds(concepts.matrix, least_size(result), check)
        if rounds is None:
            on_trust = not_rechecked(f"{result.lower_bound} <= {upper}", by_solver=False)
            return Verdict(True, f"no witness lies inside another; {on_trust}")
        teacher = Teacher(concepts, result, measure.examples, check)
        if (broken := _fault_in_rounds(teacher, rounds)) is not None:
            return broken
        if max(len(sample) for own in rounds[-1] for sample in own) < result.lower_bound:
            return unproved
        reason = f"playing the rounds again shows that {upper} and {lower}"
        return Verdict(True, reason, proved=result.value is not None)

    def _fault_in_claims(
        self, measure: Definition, concepts: ConceptClass, result: Dimension, check: Check
    ) -> Verdict | None:
        if (broken := fault_in_form(result)) is not None:
            return broken
        if result.plan is not None or result.learner is not None:
            return Verdict(False, "a result of std has no plan or learner")
        if (broken := self.fault_in_answer(measure, concepts, result, check)) is not None:
            return broken
        return fault_in_partition(concepts, result)


def _fault_in_rounds(teacher: Teacher, rounds: list[Round]) -> Verdict | None:
    strays = [
        [row for row, shown in teacher.items() if tuple(sorted(shown)) not in sets[row]]
        for sets in rounds
    ]
    if not all(strays):
        return None
    return fault(teacher, strays[-1][:1], "{witness} is no subset teaching set of {0}")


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
