"""Presolve for witnesses with replacement: score every multiset of each small size."""

import math
from collections.abc import Iterator
from itertools import combinations_with_replacement, islice

import numpy as np

from teachopt.concepts.answer import Sample
from teachopt.core.matrices import batches
from teachopt.probabilistic.distributions.sampling import SamplingDistribution
from teachopt.probabilistic.given.odds import teaches
from teachopt.solvers.run import Run

# Tuning values, which decide only when the solver takes over. Work is counted in scores added up.
_WORK_OF_A_SOLVER_CALL = 5_000_000
_FIXED_WORK_OF_A_DRAW = 10_000
_MOST_EXAMPLES_LISTED = 10_000_000

# A concept whose score is this near the top, in relative terms, is put to the learner. Too wide
# an allowance only costs time, and this one is some millions of times the rounding of a sum.
_NEAR_TOP = 1e-9


def small_multisets(
    sampling: SamplingDistribution, waiting: list[int], least: int, most: int, run: Run
) -> Iterator[tuple[int, dict[int, Sample]]]:
    """Try each size in turn, while that is the cheap way.

    Yields a size and a concept that it first teaches; or, with no concept, the least size that
    could teach any of the rest.
    """
    concepts, elements = sampling.support.matrix.shape
    wanted = np.zeros(concepts, bool)
    wanted[waiting] = True
    work = 0
    for size in range(least, most + 1):
        count = math.comb(elements + size - 1, size)
        work += (count * concepts + _FIXED_WORK_OF_A_DRAW) * max(size, 1)
        solver_is_cheaper = work > _WORK_OF_A_SOLVER_CALL * wanted.sum()
        if solver_is_cheaper or count * size > _MOST_EXAMPLES_LISTED:
            return
        samples = combinations_with_replacement(range(elements), size)
        for part in batches(count, concepts):
            run.check()
            batch = np.array(list(islice(samples, part.stop - part.start)), np.intp)
            # The large arrays stay in this loop. A helper would free them all at once, and their
            # memory would go back to the system after every batch.
            scores = np.tile(sampling.ground.log_masses, (len(batch), 1))
            for draw in batch.T:
                scores += sampling.log_shares_by_element[draw]
            top = scores.max(axis=1)
            threshold = top - _NEAR_TOP * (1 + size + abs(top))
            may_win = (scores[:, wanted] >= threshold[:, None]) & np.isfinite(top)[:, None]
            near = may_win.any(axis=0)
            candidates = np.flatnonzero(wanted)[near].tolist()
            for concept, places in zip(candidates, may_win.T[near], strict=True):
                for sample in batch[places].tolist():
                    run.check()
                    if teaches(sampling, concept, sample):
                        yield size, {concept: tuple(sample)}
                        wanted[concept] = False
                        break
        yield size + 1, {}
