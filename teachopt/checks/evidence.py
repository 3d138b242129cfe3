"""Rechecking the evidence for a lower bound, by plain counting."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import combinations, combinations_with_replacement
from typing import Any

import numpy as np

from teachopt.core.errors import InputError
from teachopt.core.matrices import Mask
from teachopt.problems.concept_class import ConceptClass
from teachopt.problems.examples import MEASURES, Examples
from teachopt.results.dimension import Dimension, Number
from teachopt.results.teacher import numbering

# A recount that needs more operations than this is skipped, and the verdict says so.
_MOST_WORK = 3_000_000

# The rules of the measures that each kind of evidence bounds.
_SINGLING_OUT = {"classical", "balbach", "preference", "non-clashing"}
_BOUNDS = {
    "shattered-set": {"shattering"},
    "pair": _SINGLING_OUT,
    "hall-violator": {*_SINGLING_OUT, "matching", "sampling"},
    **dict.fromkeys(("counting", "dense-subclass", "weighted-pairs", "subconcepts"), _SINGLING_OUT),
    **dict.fromkeys(("restricted-hall-violator", "no-variety"), frozenset({"sampling"})),
    "hard-concept": {"classical"},
    "hard-subclass": {"classical", "balbach", "preference"},
}

Allows = Callable[[tuple[int, ...]], bool]


def evidence_holds(concepts: ConceptClass, result: Dimension, examples: Examples) -> bool | None:
    """Whether the evidence proves `result.lower_bound`; None if it cannot be recounted here."""
    evidence, bound = result.evidence, result.lower_bound
    least = 0 if result.question.get("empty_witness", True) else 1
    rows = concepts.matrix[_positions(concepts.concepts, evidence.concepts)]
    positive = examples is not Examples.LABELED
    rule = MEASURES[result.measure].rule
    if rule not in _BOUNDS.get(evidence.kind, {rule} - {"shattering"}):
        return False
    if evidence.kind == "shattered-set":
        patterns = concepts.matrix[:, _positions(concepts.domain, evidence.elements)]
        size = len(patterns[0])
        return bound <= size and len({row.tobytes() for row in patterns}) == 1 << size
    if bound <= least:
        return True
    # The hardest concepts say nothing of the easiest, and nothing finite of the mean.
    if result.measure in ("td-min", "td-avg") and evidence.kind in _BOUNDS:
        about_all = evidence.kind == "hard-subclass" and len(rows) == len(concepts)
        if not about_all and bound < math.inf:
            return False
        if not about_all and result.measure == "td-min":
            return None
    match evidence.kind:
        case "trivial":
            return False
        case "pair":
            contained = result.measure == "td+"
            return len(rows) == 2 and bool(
                (rows[0] <= rows[1] if contained else rows[0] == rows[1]).all()
            )
        case "counting":
            count, width = concepts.matrix.shape
            return bound < math.inf and count > 2 ** int(bound - 1) * math.comb(
                width, int(bound - 1)
            )
        case "dense-subclass":
            seen = {row.tobytes() for row in rows}
            flips = np.eye(rows.shape[1], dtype=bool)
            pairs = sum(bytes(row ^ flips[i]) in seen for row in rows for i in np.flatnonzero(row))
            return pairs > (bound - 1) * len(rows)
        case "weighted-pairs":
            return _outweighs(concepts, evidence.pairs, bound, positive)
        case "hall-violator":
            return _too_few_witnesses(rows, least, bound, examples)
        case "restricted-hall-violator":
            allows = _sampling_allows(
                concepts.matrix, rows, bound, examples, result.question["prior"]
            )
            return _too_few_witnesses(rows, least, bound, examples, allows)
        case "no-variety":
            repeated = (
                examples is Examples.MULTISETS and len(rows) > 1 and rows.any(axis=0).sum() == 1
            )
            return bool(repeated or not rows.any(axis=1).all())
        case "hard-concept":
            own = _positions(concepts.concepts, evidence.concepts)
            return _none_singled_out(concepts.matrix, own, bound, positive)
        case "hard-subclass":
            return _none_singled_out(rows, range(len(rows)), bound, positive)
        case "subconcepts":
            inside = positive and bool((rows <= rows[0]).all())
            return inside and _none_singled_out(rows, [0], bound, positive)
    return None


def _positions(labels: Iterable[object], wanted: Iterable[object]) -> list[int]:
    places = numbering(labels)
    try:
        return list(dict.fromkeys(places[label] for label in wanted))
    except KeyError as error:
        raise InputError(f"the evidence names {error}, which is not in the class") from None


def _outweighs(concepts: ConceptClass, pairs: Sequence[Any], bound: Number, positive: bool) -> bool:
    matrix, places = concepts.matrix, numbering(concepts.concepts)
    loads = np.zeros(matrix.shape, object)
    for one, other, weight in pairs:
        if one == other or weight < 0 or one not in places or other not in places:
            return False
        for own, rival in ((places[one], places[other]), (places[other], places[one])):
            loads[
                own, matrix[own] > matrix[rival] if positive else matrix[own] != matrix[rival]
            ] += weight
    return bool(
        sum(weight for *_, weight in pairs) > (bound - 1) * loads.max(axis=1, initial=0).sum()
    )


def _sampling_allows(
    matrix: Mask, rows: Mask, bound: Number, examples: Examples, prior: str
) -> Allows:
    """The witnesses that `rows` can use when a learner must draw them."""
    if prior == "free":
        return lambda witness: (
            bool(witness) or examples is Examples.MULTISETS or rows.sum(axis=1).max() >= bound
        )
    if examples is Examples.MULTISETS:
        return lambda witness: math.gcd(*Counter(witness).values()) == 1
    everywhere, here = (
        Counter(tuple(np.flatnonzero(row).tolist()) for row in m) for m in (matrix, rows)
    )
    return lambda witness: bool(witness) and everywhere[witness] <= min(1, here[witness])


def _too_few_witnesses(
    rows: Mask, least: int, bound: Number, examples: Examples, allows: Allows | None = None
) -> bool | None:
    multisets = examples is Examples.MULTISETS
    if examples is Examples.LABELED:
        rows = np.hstack([rows, ~rows])
    # A single element has endless multisets, unless only lowest terms count.
    endless_from = 1 if allows is None else 2
    if bound == math.inf and multisets and rows.sum(axis=1).max(initial=0) >= endless_from:
        return False
    sizes = range(
        least, int(min(bound, len(rows) + 1 if multisets else rows.sum(axis=1).max(initial=0) + 1))
    )

    def count(choices: int) -> int:
        return sum(math.comb(max(choices + multisets * (size - 1), 0), size) for size in sizes)

    if count(int(rows.any(axis=0).sum())) < len(rows):
        return True
    distinct = {tuple(np.flatnonzero(row).tolist()) for row in rows}
    if sum(count(len(elements)) for elements in distinct) > _MOST_WORK:
        return None
    choose = combinations_with_replacement if multisets else combinations
    found = {w for elements in distinct for size in sizes for w in choose(elements, size)}
    return sum(allows is None or bool(allows(witness)) for witness in found) < len(rows)


def _none_singled_out(rows: Mask, own: Iterable[int], bound: Number, positive: bool) -> bool | None:
    """Whether each of `own` shares every sample of `bound` − 1 examples with another row."""
    work = 0
    for row in own:
        agree = np.delete(rows == rows[row], row, axis=0)[:, rows[row] | (not positive)]
        # A rival that differs in one place forces that example.
        forced = (~agree[(~agree).sum(axis=1) == 1]).any(axis=0)
        agree, size = agree[agree[:, forced].all(axis=1)][:, ~forced], bound - 1 - forced.sum()
        if size < 0:
            continue
        size = int(min(size, agree.shape[1]))
        if (work := work + math.comb(agree.shape[1], size) * (1 + size)) > _MOST_WORK:
            return None
        columns = [int.from_bytes(np.packbits(column).tobytes()) for column in agree.T]
        for sample in combinations(columns, size):
            fitting = -1 if len(agree) else 0
            for column in sample:
                fitting &= column
            if not fitting:
                return False
    return True
