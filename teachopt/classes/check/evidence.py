"""Rechecking the evidence for a lower bound, by plain counting.

Each recount says True, False, or None where it would take too long.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from teachopt.classes.check import recounts, rules
from teachopt.classes.check.claims import Definition, is_number, least_size, positions, rounded_up
from teachopt.classes.concept_class import ConceptClass
from teachopt.classes.dimension import Aggregate, Dimension, Number
from teachopt.classes.examples import Examples
from teachopt.classes.teacher import Teacher, numbering
from teachopt.core.matrices import Mask
from teachopt.core.pacing import Check, never_stop, paced

_OF_WHOLE_CLASS = ("counting", "double-counting", "elimination")
_ABOUT_NO_CONCEPTS = ("trivial", *_OF_WHOLE_CLASS, "weighted-pairs", "each-concept", "solver")
# An infinite value always has a reason that needs no search.
_ONLY_FINITE = (
    *_OF_WHOLE_CLASS,
    "dense-subclass",
    "weighted-pairs",
    "each-concept",
    "stages",
    "solver",
)


@dataclass(frozen=True)
class _Claim:
    """That no teacher of the class under this rule has only witnesses smaller than `bound`."""

    examples: Examples
    rule: rules.Rule
    concepts: ConceptClass
    result: Dimension
    check: Check

    @property
    def bound(self) -> Number:
        return rounded_up(self.result.lower_bound)

    @property
    def positive(self) -> bool:
        return self.examples is not Examples.LABELED

    @property
    def least(self) -> int:
        return least_size(self.result)

    @property
    def uniform(self) -> bool:
        """Whether the prior is held uniform. That binds only where there is a rival."""
        return self.result.question.get("prior") == "uniform" and len(self.concepts) > 1

    @cached_property
    def named(self) -> list[int]:
        """The concepts that the evidence is about."""
        return positions(self.concepts.concepts, self.result.evidence.concepts, "evidence")

    @cached_property
    def rows(self) -> Mask:
        return self.concepts.matrix[self.named]


def evidence_holds(
    measure: Definition,
    rule: rules.Rule,
    concepts: ConceptClass,
    result: Dimension,
    check: Check = never_stop,
) -> bool | None:
    """Whether the evidence proves `result.lower_bound`; None if it cannot be recounted here."""
    claim, kind = _Claim(measure.examples, rule, concepts, result, check), result.evidence.kind
    named = claim.named
    if kind not in rule.evidence or len(set(named)) < len(named):
        return False
    if kind == "each-concept" and measure.aggregate is not Aggregate.MEAN:
        return False
    if claim.bound <= claim.least:
        return True
    infinite = claim.bound == math.inf
    if bool(named) == (kind in _ABOUT_NO_CONCEPTS) or (infinite and kind in _ONLY_FINITE):
        return False
    about_each = kind == "each-concept" or (kind == "hard-subclass" and len(named) == len(concepts))
    if measure.aggregate is Aggregate.LARGEST or about_each:
        return _RECOUNTS[kind](claim)
    # The hardest concepts say nothing of the easiest, and nothing finite of the mean.
    holds = infinite and _RECOUNTS[kind](claim)
    if holds and measure.aggregate is Aggregate.SMALLEST:
        return _no_teaching_sets(claim)
    return holds


def _no_teaching_sets(claim: _Claim) -> bool:
    """Every concept has a repeat, or there is no example to show."""
    matrix = claim.concepts.matrix
    copies = Counter(row.tobytes() for row in matrix)
    return min(copies.values()) > 1 or matrix.shape[1] < claim.least


def _pair(claim: _Claim) -> bool:
    """Two concepts that no witness tells apart."""
    if len(claim.rows) != 2:
        return False
    one, other = claim.rows
    being_inside_is_enough = claim.rule is rules.CLASSICAL and claim.positive
    return bool((one <= other if being_inside_is_enough else one == other).all())


def _counting(claim: _Claim) -> bool:
    """Padded to k examples, witnesses still differ; and there are 2ᵏ·C(n, k) such samples."""
    (count, width), size = claim.concepts.matrix.shape, int(claim.bound - 1)
    return size <= width and bool(count > 2**size * math.comb(width, size))


def _double_counting(claim: _Claim) -> bool:
    """Count the pairs of a concept and a set of 2k elements that holds its witness of k."""
    (count, width), size = claim.concepts.matrix.shape, int(claim.bound - 1)
    if 2 * size > width:
        return False
    pairs = count * math.comb(width - size, size)
    # Two concepts that share a set differ on it, or they would clash.
    return bool(pairs > math.comb(width, 2 * size) * 2 ** (2 * size))


def _dense_subclass(claim: _Claim) -> bool:
    """Of two concepts that differ in one element, one must show it."""
    rows = claim.rows
    seen = {row.tobytes() for row in rows}
    flips = np.eye(rows.shape[1], dtype=bool)
    neighbors = sum(
        bytes(row ^ flips[i]) in seen
        for row in paced(rows, claim.check)
        for i in np.flatnonzero(row)
    )
    return neighbors > (claim.bound - 1) * len(rows)


def _weighted_pairs(claim: _Claim) -> bool:
    """Every pair must be separated, and an example separates at most its concept's top load."""
    matrix, places = claim.concepts.matrix, numbering(claim.concepts.concepts)
    loads, total = np.zeros(matrix.shape, object), Fraction(0)
    for one, other, given in paced(claim.result.evidence.pairs, claim.check):
        if one not in places or other not in places or places[one] == places[other]:
            return False
        if not is_number(given) or not 0 <= given < math.inf:
            return False
        # Sums of floats would round.
        weight = Fraction(given) if isinstance(given, float) else given
        total += weight
        for own, rival in ((places[one], places[other]), (places[other], places[one])):
            separating = (
                matrix[own] > matrix[rival] if claim.positive else matrix[own] != matrix[rival]
            )
            loads[own, separating] += weight
    return bool(total > (claim.bound - 1) * loads.max(axis=1, initial=0).sum())


def _elimination(claim: _Claim) -> bool | None:
    matrix, size = claim.concepts.matrix, int(claim.bound - 1)
    return recounts.all_struck_out(matrix, size, claim.check, positive=claim.positive)


def _hall_violator(claim: _Claim, allows: recounts.Allows | None = None) -> bool | None:
    return recounts.too_few_witnesses(claim.rows, claim.least, claim.bound, claim.examples, allows)


def _sampling_allows(claim: _Claim) -> recounts.Allows:
    """The witnesses that the named concepts can use when a learner must draw them."""
    multisets = claim.examples is Examples.MULTISETS
    if not claim.uniform:
        # A holder of the empty witness that is small enough to be a witness uses that one up too.
        empty_counts = multisets or claim.rows.sum(axis=1).max(initial=0) >= claim.bound
        return lambda witness: bool(witness or empty_counts)
    if multisets:
        return lambda witness: math.gcd(*Counter(witness).values()) == 1
    everywhere, here = (
        Counter(tuple(np.flatnonzero(row).tolist()) for row in rows)
        for rows in (claim.concepts.matrix, claim.rows)
    )
    # A witness that equals a concept can go only to that concept, and only if it has no repeat.
    return lambda witness: bool(witness) and everywhere[witness] <= min(1, here[witness])


def _no_variety(claim: _Claim) -> bool:
    """A concept with nothing to draw, or several that can draw only the same one element."""
    rows = claim.rows
    share_one_element = len(rows) > 1 and rows.any(axis=0).sum() == 1
    some_is_empty = not rows.any(axis=1).all()
    return bool(some_is_empty or (share_one_element and claim.examples is Examples.MULTISETS))


def _none_singled_out(claim: _Claim, rows: Mask, own: Iterable[int]) -> bool | None:
    return recounts.none_singled_out(rows, own, claim.bound, claim.positive, claim.check)


def _subconcepts(claim: _Claim) -> bool | None:
    """The first concept fits every witness of those inside it, so it must rule them all out."""
    rows = claim.rows
    all_inside = claim.positive and bool((rows <= rows[0]).all())
    return all_inside and _none_singled_out(claim, rows, [0])


def _each_concept(claim: _Claim) -> bool | None:
    teacher = Teacher(claim.concepts, claim.result, claim.examples, claim.check)
    sizes = {row: teacher.size(row) for row in teacher.shown}
    total = claim.result.lower_bound * len(claim.concepts)
    return recounts.teaching_sets_need(
        claim.concepts.matrix, claim.least, sizes, total, claim.check
    )


def _stages(claim: _Claim) -> bool | None:
    left = recounts.left_by_stages(
        claim.concepts.matrix, range(claim.least, int(claim.bound)), claim.check
    )
    return None if left is None else bool(left) and set(claim.named) <= left


def _solver(claim: _Claim) -> bool | None:
    """Look for the teacher that the solver says there is not."""
    matrix, most = claim.concepts.matrix, int(claim.bound - 1)
    if claim.rule is rules.CLASSICAL:
        return recounts.some_not_singled_out(matrix, most, claim.check, positive=claim.positive)
    if claim.rule is rules.PREFERENCE:
        return recounts.no_plan(matrix, most, claim.check, positive=claim.positive)
    if claim.rule is rules.NON_CLASHING:
        return recounts.always_clash(matrix, most, claim.check, positive=claim.positive)
    if claim.rule not in (rules.MATCHING, rules.SAMPLING):
        return None
    may_hold = _sampling_may_hold(claim) if claim.rule is rules.SAMPLING else None
    return recounts.no_matching(
        matrix, range(claim.least, most + 1), claim.examples, may_hold, claim.check
    )


def _sampling_may_hold(claim: _Claim) -> recounts.MayHold | None:
    """The rules of `_sampling_allows`, for one concept at a time."""
    sets = [tuple(np.flatnonzero(row).tolist()) for row in claim.concepts.matrix]
    copies = Counter(sets)
    if claim.examples is Examples.MULTISETS and claim.uniform:
        return lambda _, witness: math.gcd(*Counter(witness).values()) == 1
    if claim.examples is Examples.MULTISETS:
        return None
    if claim.uniform:
        return lambda row, witness: bool(witness) and copies[witness] == (sets[row] == witness)
    return lambda row, witness: bool(witness) or len(sets[row]) >= claim.bound


_RECOUNTS: dict[str, Callable[[_Claim], bool | None]] = {
    "trivial": lambda claim: claim.bound <= claim.least,
    "pair": _pair,
    "counting": _counting,
    "double-counting": _double_counting,
    "elimination": _elimination,
    "dense-subclass": _dense_subclass,
    "weighted-pairs": _weighted_pairs,
    "hall-violator": _hall_violator,
    "restricted-hall-violator": lambda claim: _hall_violator(claim, _sampling_allows(claim)),
    "no-variety": _no_variety,
    "hard-concept": lambda claim: _none_singled_out(claim, claim.concepts.matrix, claim.named),
    "hard-subclass": lambda claim: _none_singled_out(claim, claim.rows, range(len(claim.rows))),
    "subconcepts": _subconcepts,
    "each-concept": _each_concept,
    "stages": _stages,
    "solver": _solver,
}
