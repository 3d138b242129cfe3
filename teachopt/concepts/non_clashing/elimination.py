"""A lower bound by striking out witnesses that cannot stand together (path consistency).

List the witnesses of one size. Two of them can be in the same teacher only if they do not clash,
and every other concept has a witness that can be in a teacher with both. Strike out the pairs
that fail until none does. If no pair is left, the size is too small.
"""

import math
from itertools import combinations, pairwise

import numpy as np

from teachopt.concepts.answer import Answer, Question
from teachopt.core.matrices import Mask
from teachopt.results.dimension import Evidence

# Tuning values, which keep a round to about a tenth of a second.
_MOST_LISTED_A_CONCEPT = 500
_MOST_KEPT = 1_500
# A round looks at each concept with each pair of witnesses.
_MOST_TRIPLES = 100_000_000


def raise_by_elimination(question: Question, answer: Answer) -> None:
    while answer.lower < answer.upper:
        size = int(answer.lower)
        fits = _best_witnesses(question, size)
        if fits is None or _some_pair_survives(question, fits):
            return
        summary = (
            f"of the witnesses of size {size}, no two are left once those that "
            "would force a clash are struck out"
        )
        answer.raise_bound(size + 1, Evidence("elimination", summary))


def _best_witnesses(question: Question, size: int) -> list[Mask] | None:
    """For each concept, a row for each witness: who fits it. None if there are too many."""
    matrix = question.matrix
    room = min(_MOST_KEPT, math.isqrt(_MOST_TRIPLES // len(matrix)))
    fits: list[Mask] = []
    for own, usable in zip(matrix, question.usable, strict=True):
        question.run.check()
        elements = np.flatnonzero(usable).tolist()
        # More examples never make a clash, so only the longest witnesses matter.
        length = min(size, len(elements))
        if (
            room < len(matrix) - len(fits)
            or math.comb(len(elements), length) > _MOST_LISTED_A_CONCEPT
        ):
            return None
        samples = np.array(list(combinations(elements, length)), np.intp)
        fits.append(_minimal_rows((matrix == own).T[samples].all(axis=1)))
        room -= len(fits[-1])
    return fits if room >= 0 else None


def _minimal_rows(fitting: Mask) -> Mask:
    """A witness is needless if another is fitted by only some of the same concepts."""
    ones = fitting.astype(np.float32)
    includes = (1 - ones) @ ones.T == 0
    # Of equal rows, the first stays.
    is_earlier = np.tri(len(ones), k=-1, dtype=bool)
    return np.asarray(fitting[~(includes & (~includes.T | is_earlier)).any(axis=1)])


def _some_pair_survives(question: Question, fits: list[Mask]) -> bool:
    owners = np.repeat(np.arange(len(fits)), [len(rows) for rows in fits])
    owner_fits = np.vstack(fits)[:, owners]
    # A concept fits its own witnesses, so this also keeps two of one concept apart.
    together = ~(owner_fits & owner_fits.T)
    np.fill_diagonal(together, True)
    while True:
        before = np.count_nonzero(together)
        for start, stop in pairwise(np.searchsorted(owners, range(len(fits) + 1))):
            question.run.check()
            with_third = together[start:stop].astype(np.float32)
            together &= with_third.T.copy() @ with_third > 0
        after = np.count_nonzero(together)
        if after in (0, before):
            return bool(after)
        alive = together.diagonal()
        together, owners = together[np.ix_(alive, alive)], owners[alive]
