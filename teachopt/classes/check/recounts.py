"""Recounts by plain listing and search. Each returns None where it would take too long."""

import math
from collections.abc import Callable, Iterable, Mapping
from functools import reduce
from itertools import chain, combinations, combinations_with_replacement
from operator import and_

import numpy as np

from teachopt.classes.dimension import Number
from teachopt.classes.examples import Examples
from teachopt.core.matrices import Mask
from teachopt.core.pacing import Check, paced

MOST_WORK = 3_000_000
"""Operations in a recount: about a second. A longer one is skipped, and the verdict says so."""

# NumPy, and arithmetic on long integers, get through about this many cells in one operation.
CELLS_AT_ONCE = 1_000
_OPERATIONS_A_CHECK = 10_000

Allows = Callable[[tuple[int, ...]], bool]
"""Whether a witness, given by its columns, may be used."""


class Work:
    """What is left of one recount's allowance. It calls `check` now and then as that is spent."""

    def __init__(self, check: Check) -> None:
        self.check = check
        self._left = MOST_WORK
        self._since_check = 0

    def spend(self, operations: int) -> bool:
        """Take so many, if so many are left."""
        if operations > self._left:
            return False
        self._left -= operations
        self._since_check += operations
        if self._since_check >= _OPERATIONS_A_CHECK:
            self._since_check = 0
            self.check()
        return True


def as_bits(mask: Mask) -> int:
    return int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")


def too_few_witnesses(
    rows: Mask, least: int, bound: Number, examples: Examples, allows: Allows | None = None
) -> bool | None:
    """Whether these concepts outnumber their witnesses of `least` to `bound` − 1 examples."""
    multisets = examples is Examples.MULTISETS
    if examples is Examples.LABELED:
        rows = np.hstack([rows, ~rows])
    widest = int(rows.sum(axis=1).max(initial=0))
    # A single element has endless multisets, unless only lowest terms count.
    endless_from = 1 if allows is None else 2
    if bound == math.inf and multisets and widest >= endless_from:
        return False
    longest = len(rows) if multisets else widest
    sizes = range(least, int(min(bound, longest + 1)))

    def witnesses_over(elements: int) -> int:
        if multisets:
            return sum(math.comb(max(elements + size - 1, 0), size) for size in sizes)
        return sum(math.comb(elements, size) for size in sizes)

    if witnesses_over(int(rows.any(axis=0).sum())) < len(rows):
        return True
    if allows is None and witnesses_over(widest) >= len(rows):
        return False
    distinct = {tuple(np.flatnonzero(row).tolist()) for row in rows}
    if sum(witnesses_over(len(elements)) for elements in distinct) > MOST_WORK:
        return None
    choose = combinations_with_replacement if multisets else combinations
    found = {
        witness for elements in distinct for size in sizes for witness in choose(elements, size)
    }
    return sum(allows is None or allows(witness) for witness in found) < len(rows)


class Rivals:
    """The other rows, which a teaching set of one row must rule out."""

    def __init__(self, rows: Mask, row: int, *, positive: bool) -> None:
        usable = rows[row] if positive else np.ones_like(rows[row])
        agrees = np.delete(rows == rows[row], row, axis=0)[:, usable]
        differences = (~agrees).sum(axis=1)
        self._inseparable = not differences.all()
        # A rival that differs in one place forces that example.
        forced = (~agrees[differences == 1]).any(axis=0)
        self._forced = int(forced.sum())
        self._agrees = agrees[agrees[:, forced].all(axis=1)][:, ~forced]

    def ruled_out_by(self, most: Number, work: Work) -> bool | None:
        """Whether some sample of at most so many examples fits none of them."""
        if self._inseparable or self._forced > most:
            return False
        rivals, unforced = self._agrees.shape
        size = int(min(most - self._forced, unforced))
        if size >= min(rivals, unforced):
            return True
        if not work.spend(math.comb(unforced, size) * (1 + size)):
            return None
        every_rival = (1 << rivals) - 1
        samples = paced(combinations(map(as_bits, self._agrees.T), size), work.check)
        return not all(reduce(and_, sample, every_rival) for sample in samples)


def singled_out(rows: Mask, row: int, most: Number, positive: bool, work: Work) -> bool | None:
    """Whether this row has a teaching set of at most so many examples."""
    if not work.spend(rows.size // CELLS_AT_ONCE):
        return None
    return Rivals(rows, row, positive=positive).ruled_out_by(most, work)


def none_singled_out(
    rows: Mask, own: Iterable[int], bound: Number, positive: bool, check: Check
) -> bool | None:
    """Whether each of `own` shares every sample of `bound` − 1 examples with another row."""
    work, complete = Work(check), True
    for row in own:
        found = singled_out(rows, row, bound - 1, positive, work)
        if found:
            return False
        complete = complete and found is not None
    return True if complete else None


# --------------------------------------------------------------------------------------------------
# Plain searches that redo an algorithm's or a solver's. Each returns None if it takes too long.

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


def _not_singled_out(rows: Mask, most: int, positive: bool, work: Work) -> list[int] | None:
    """The rows that have no teaching set of at most so many examples."""
    left = []
    for row in range(len(rows)):
        taught = singled_out(rows, row, most, positive, work)
        if taught is None:
            return None
        if not taught:
            left.append(row)
    return left


def left_by_stages(matrix: Mask, sizes: range, check: Check) -> set[int] | None:
    """The rows that Balbach's stages of these sizes leave."""
    work, rows = Work(check), np.arange(len(matrix))
    for size in sizes:
        if (left := _not_singled_out(matrix[rows], size, False, work)) is None:
            return None
        rows = rows[left]
    return set(rows.tolist())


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
        if (left := _not_singled_out(matrix, most, positive, work)) is None:
            return None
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


# --------------------------------------------------------------------------------------------------
# Recounting the evidence of kind "elimination".

# A product of matrices gets through about this many cells in one operation of `Work`.
_PRODUCT_CELLS_AT_ONCE = 500
_MOST_WITNESSES = 2_000


def all_struck_out(matrix: Mask, size: int, check: Check, *, positive: bool) -> bool | None:
    """Whether no two witnesses of this size can share a teacher. None if that takes too long.

    The witnesses of a non-clashing teacher are never struck out: any two of them do not clash,
    and each third concept has one that goes with both.
    """
    work = Work(check)
    owners: list[int] = []
    fitters: list[int] = []
    for row in range(len(matrix)):
        found = _least_fitted(matrix, row, size, work, positive=positive)
        if found is None or len(owners) + len(found) > _MOST_WITNESSES:
            return None
        owners += [row] * len(found)
        fitters += found
    table = np.array([[(bits >> row) & 1 for row in range(len(matrix))] for bits in fitters], bool)
    fits = table[:, owners]
    allowed = ~(fits & fits.T) | np.eye(len(owners), dtype=bool)
    owner = np.array(owners)
    while allowed.any():
        if not work.spend(len(matrix) * allowed.size // _PRODUCT_CELLS_AT_ONCE):
            return None
        before = allowed.copy()
        for third in range(len(matrix)):
            options = allowed[:, owner == third].astype(np.float32)
            allowed &= options @ options.T.copy() > 0
        if np.array_equal(allowed, before):
            return False
        left = allowed.any(axis=1)
        allowed, owner = allowed[np.ix_(left, left)], owner[left]
    return True


def _least_fitted(
    matrix: Mask, row: int, size: int, work: Work, *, positive: bool
) -> list[int] | None:
    """Who fits each witness of a row, as bits. One that more concepts fit can be swapped away."""
    usable = np.flatnonzero(matrix[row] | (not positive))
    size = min(size, len(usable))
    if not work.spend(len(usable) + math.comb(len(usable), size) * (1 + size)):
        return None
    agreeing = [as_bits(matrix[:, column] == matrix[row, column]) for column in usable]
    everyone = (1 << len(matrix)) - 1
    fitters = {reduce(and_, sample, everyone) for sample in combinations(agreeing, size)}
    least: list[int] = []
    for bits in sorted(fitters, key=int.bit_count):
        if not work.spend(len(least)):
            return None
        if all(fewer & ~bits for fewer in least):
            least.append(bits)
    return least
