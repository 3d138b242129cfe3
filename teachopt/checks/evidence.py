"""Rechecking the evidence for a lower bound, by plain counting.

Each recount says True, False, or None where it would take too long.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from teachopt.checks.checker import Definition
from teachopt.checks.counting import Allows, none_singled_out, too_few_witnesses
from teachopt.checks.rules import CLASSICAL, Rule
from teachopt.core.errors import InputError
from teachopt.core.labels import Label
from teachopt.core.matrices import Mask
from teachopt.problems.concept_class import ConceptClass
from teachopt.problems.examples import Examples
from teachopt.results.dimension import Aggregate, Dimension, Number
from teachopt.results.teacher import numbering


@dataclass(frozen=True)
class _Claim:
    """That no teacher of the class under this rule has only witnesses smaller than `bound`."""

    examples: Examples
    rule: Rule
    concepts: ConceptClass
    result: Dimension

    @property
    def bound(self) -> Number:
        return self.result.lower_bound

    @property
    def positive(self) -> bool:
        return self.examples is not Examples.LABELED

    @property
    def least(self) -> int:
        """The size of the smallest witness allowed."""
        return 0 if self.result.question.get("empty_witness", True) else 1

    @cached_property
    def named(self) -> list[int]:
        """The concepts that the evidence is about."""
        return _positions(self.concepts.concepts, self.result.evidence.concepts)

    @cached_property
    def rows(self) -> Mask:
        return self.concepts.matrix[self.named]


def evidence_holds(
    measure: Definition, rule: Rule, concepts: ConceptClass, result: Dimension
) -> bool | None:
    """Whether the evidence proves `result.lower_bound`; None if it cannot be recounted here."""
    claim, kind = _Claim(measure.examples, rule, concepts, result), result.evidence.kind
    about_all = len(claim.named) == len(concepts) and kind == "hard-subclass"
    if kind == "shattered-set" or (kind in _RECOUNTS and kind not in rule.evidence):
        return False
    if claim.bound <= claim.least:
        return True
    if kind not in _RECOUNTS:
        return False if kind == "trivial" else None
    # The hardest concepts say nothing of the easiest, and nothing finite of the mean.
    if measure.aggregate is not Aggregate.LARGEST and not about_all:
        if claim.bound < math.inf:
            return False
        if measure.aggregate is Aggregate.SMALLEST:
            return None
    return _RECOUNTS[kind](claim)


def _pair(claim: _Claim) -> bool:
    """Two concepts that no witness tells apart."""
    if len(claim.rows) != 2:
        return False
    one, other = claim.rows
    being_inside_is_enough = claim.rule is CLASSICAL and claim.positive
    return bool((one <= other if being_inside_is_enough else one == other).all())


def _counting(claim: _Claim) -> bool:
    """Padded to k examples, witnesses still differ; and there are 2ᵏ·C(n, k) such samples."""
    if claim.bound == math.inf:
        return False
    (count, width), size = claim.concepts.matrix.shape, int(claim.bound - 1)
    return bool(count > 2**size * math.comb(width, size))


def _dense_subclass(claim: _Claim) -> bool:
    """Of two concepts that differ in one element, one must show it."""
    rows = claim.rows
    seen = {row.tobytes() for row in rows}
    flips = np.eye(rows.shape[1], dtype=bool)
    neighbors = sum(bytes(row ^ flips[i]) in seen for row in rows for i in np.flatnonzero(row))
    return neighbors > (claim.bound - 1) * len(rows)


def _weighted_pairs(claim: _Claim) -> bool:
    """Every pair must be separated, and an example separates at most its concept's top load."""
    matrix, places = claim.concepts.matrix, numbering(claim.concepts.concepts)
    loads, total = np.zeros(matrix.shape, object), 0
    for one, other, weight in claim.result.evidence.pairs:
        if one == other or weight < 0 or one not in places or other not in places:
            return False
        total += weight
        for own, rival in ((places[one], places[other]), (places[other], places[one])):
            separating = (
                matrix[own] > matrix[rival] if claim.positive else matrix[own] != matrix[rival]
            )
            loads[own, separating] += weight
    return bool(total > (claim.bound - 1) * loads.max(axis=1, initial=0).sum())


def _hall_violator(claim: _Claim) -> bool | None:
    return too_few_witnesses(claim.rows, claim.least, claim.bound, claim.examples)


def _restricted_hall_violator(claim: _Claim) -> bool | None:
    allows = _sampling_allows(claim)
    return too_few_witnesses(claim.rows, claim.least, claim.bound, claim.examples, allows)


def _sampling_allows(claim: _Claim) -> Allows:
    """The witnesses that the named concepts can use when a learner must draw them."""
    multisets = claim.examples is Examples.MULTISETS
    if claim.result.question["prior"] == "free":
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


def _hard_concept(claim: _Claim) -> bool | None:
    return none_singled_out(claim.concepts.matrix, claim.named, claim.bound, claim.positive)


def _hard_subclass(claim: _Claim) -> bool | None:
    return none_singled_out(claim.rows, range(len(claim.rows)), claim.bound, claim.positive)


def _subconcepts(claim: _Claim) -> bool | None:
    """The first concept fits every witness of those inside it, so it must rule them all out."""
    rows = claim.rows
    all_inside = claim.positive and bool((rows <= rows[0]).all())
    return all_inside and none_singled_out(rows, [0], claim.bound, positive=True)


def _positions(labels: Iterable[Label], wanted: Iterable[Label]) -> list[int]:
    places = numbering(labels)
    try:
        return list(dict.fromkeys(places[label] for label in wanted))
    except KeyError as error:
        raise InputError(f"the evidence names {error}, which is not in the class") from None


_RECOUNTS: dict[str, Callable[[_Claim], bool | None]] = {
    "pair": _pair,
    "counting": _counting,
    "dense-subclass": _dense_subclass,
    "weighted-pairs": _weighted_pairs,
    "hall-violator": _hall_violator,
    "restricted-hall-violator": _restricted_hall_violator,
    "no-variety": _no_variety,
    "hard-concept": _hard_concept,
    "hard-subclass": _hard_subclass,
    "subconcepts": _subconcepts,
}
