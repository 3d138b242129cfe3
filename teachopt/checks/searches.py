"""Plain searches that redo an algorithm's or a solver's. Each returns None if it takes too long."""

import math
from collections.abc import Callable, Mapping
from functools import reduce
from itertools import chain, combinations, combinations_with_replacement
from operator import and_

import numpy as np

from teachopt.checks.counting import CELLS_AT_ONCE, Rivals, Work, as_bits, singled_out
from teachopt.core.matrices import Mask
from teachopt.core.pacing import Check
from teachopt.problems.examples import Examples
from teachopt.results.dimension import Number

MayHold = Callable[[int, tuple[int, ...]], bool]
"""Whether a row may have a witness, which is given by its columns."""

# Operations to make and store one witness, beyond one for each example.
_WITNESS_COST = 4
# Backtracking takes a call for each concept, and Python's stack is about 1,000 deep.
_MOST_DEPTH = 500


def teaching_sets_need(
    matrix: Mask, least: int, known: Mapping[int, int], total: Number, check: Check
) -> bool | None:
    """Whether the smallest teaching sets have `total` examples or more. Some sizes are `known`."""
    work, needed, complete = Work(check), 0, True
    for row in range(len(matrix)):
        if not work.spend(matrix.size // CELLS_AT_ONCE):
            return None
        rivals = Rivals(matrix, row, positive=False)
        size, enough = least, known.get(row, matrix.shape[1])
        while size < enough and (found := rivals.ruled_out_by(size, work)) is False:
            size += 1
        complete = complete and (size >= enough or found is not None)
        needed += size
    if needed >= total:
        return True
    return False if complete else None


def last_stage(matrix: Mask, sizes: range, check: Check) -> tuple[set[int], set[int]] | None:
    """The rows that Balbach's stages of these sizes leave: before the last one, and after it."""
    work = Work(check)
    before = after = list(range(len(matrix)))
    for size in sizes:
        before, after = after, []
        rows = matrix[before]
        for place, row in enumerate(before):
            taught = singled_out(rows, place, size, positive=False, work=work)
            if taught is None:
                return None
            if not taught:
                after.append(row)
    return set(before), set(after)


def some_not_singled_out(matrix: Mask, most: int, check: Check, *, positive: bool) -> bool | None:
    """Whether some concept has no teaching set of at most so many examples."""
    work = Work(check)
    for row in range(len(matrix)):
        taught = singled_out(matrix, row, most, positive=positive, work=work)
        if not taught:
            return None if taught is None else True
    return False


def no_plan(matrix: Mask, most: int, check: Check, *, positive: bool) -> bool | None:
    """Whether setting aside the concepts that so many examples single out comes to a halt."""
    work = Work(check)
    while len(matrix):
        left = []
        for row in range(len(matrix)):
            taught = singled_out(matrix, row, most, positive=positive, work=work)
            if taught is None:
                return None
            if not taught:
                left.append(row)
        if len(left) == len(matrix):
            return True
        matrix = matrix[left]
    return False


def no_matching(
    matrix: Mask, sizes: range, examples: Examples, may_hold: MayHold | None, check: Check
) -> bool | None:
    """Whether the concepts cannot all have different witnesses of these sizes."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import maximum_bipartite_matching

    if examples is Examples.LABELED:
        matrix = np.hstack([matrix, ~matrix])
    choose = combinations_with_replacement if examples is Examples.MULTISETS else combinations
    work, edges, starts = Work(check), list[int](), [0]
    numbers: dict[tuple[int, ...], int] = {}
    for row, holds in enumerate(matrix):
        elements = np.flatnonzero(holds).tolist()
        for witness in chain.from_iterable(choose(elements, size) for size in sizes):
            if not work.spend(_WITNESS_COST + len(witness)):
                return None
            if may_hold is None or may_hold(row, witness):
                edges.append(numbers.setdefault(witness, len(numbers)))
            # With a witness for every concept, this one is sure to find a free one.
            if len(edges) - starts[-1] == len(matrix):
                break
        starts.append(len(edges))
    if len(numbers) < len(matrix):
        return True
    parts = np.ones(len(edges), bool), np.array(edges, np.int32), np.array(starts, np.int32)
    graph = csr_array(parts, shape=(len(matrix), len(numbers)))
    return bool((maximum_bipartite_matching(graph, perm_type="column") < 0).any())


def always_clash(matrix: Mask, most: int, check: Check, *, positive: bool) -> bool | None:
    """Whether every teacher whose witnesses have at most so many examples has a clash."""
    if len(matrix) > _MOST_DEPTH:
        return None
    work, everyone = Work(check), (1 << len(matrix)) - 1
    holders = [as_bits(column) for column in matrix.T]
    choices = {}
    for row, holds in enumerate(matrix.tolist()):
        fitting = [
            bits if held else ~bits
            for bits, held in zip(holders, holds, strict=True)
            if held or not positive
        ]
        # A further example never makes a clash, so only the largest witnesses matter.
        size = min(most, len(fitting))
        if not work.spend(math.comb(len(fitting), size) * (_WITNESS_COST + size)):
            return None
        fits = {reduce(and_, sample, everyone) for sample in combinations(fitting, size)}
        choices[row] = sorted(fits, key=int.bit_count)
    return _every_choice_clashes(choices, work)


def _every_choice_clashes(choices: dict[int, list[int]], work: Work) -> bool | None:
    """`choices[row]` has, for each witness still open to the row, the rows that fit it as bits."""
    if not choices:
        return False
    row = min(choices, key=lambda other: len(choices[other]))
    cost = sum(_WITNESS_COST + len(open_to) for open_to in choices.values())
    own_bit = 1 << row
    for fitting in choices[row]:
        if not work.spend(cost):
            return None
        rest = {
            other: [fits for fits in open_to if not fits & own_bit]
            if fitting & (1 << other)
            else open_to
            for other, open_to in choices.items()
            if other != row
        }
        clashes = _every_choice_clashes(rest, work)
        if not clashes:
            return clashes
    return True


def none_shattered(matrix: Mask, size: int, check: Check) -> bool | None:
    """Whether no set of so many elements is shattered."""
    if size > matrix.shape[1] or 2**size > len({row.tobytes() for row in matrix}):
        return True
    holders = list(dict.fromkeys(as_bits(column) for column in matrix.T))
    work, cost = Work(check), 2 + len(matrix) // CELLS_AT_ONCE

    def dead_end(patterns: list[int], start: int, missing: int) -> bool | None:
        """`patterns` has the rows, as bits, for each labelling of the elements chosen so far."""
        if missing == 0:
            return False
        for place in range(start, len(holders) - missing + 1):
            if not work.spend(cost * len(patterns)):
                return None
            holding = holders[place]
            halves = [half for rows in patterns for half in (rows & holding, rows & ~holding)]
            # Each half needs a row for every labelling of the elements still to come.
            if min(map(int.bit_count, halves)) >= 2 ** (missing - 1):
                dead = dead_end(halves, place + 1, missing - 1)
                if not dead:
                    return dead
        return True

    return dead_end([(1 << len(matrix)) - 1], 0, size)
