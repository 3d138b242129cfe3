"""A model of bounded integers as clauses, for a SAT solver and for the proofs that it writes.

An integer is written in unary: one literal for each claim x ≥ v. A row says that a sum of such
integers, with positive weights, is at least some K. Split the sum into a left and a right part.
It is at least K exactly if, for each value v of the left part, either that part is above v or the
right part is at least K − v. Those claims get literals in the same way, down to single integers.

Equal weights are split in the middle, which makes a totalizer (Bailleux and Boufkhad, 2003). Any
others are split after the heaviest term, which makes a decision diagram (Abío et al., 2012). A new
literal only implies its claim, so every solution of the clauses is a solution of the model, and
every solution of the model extends to one of the clauses.
"""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from teachopt.core.limits import MAX_CLAUSES
from teachopt.core.matrices import Floats, Matrix
from teachopt.core.pacing import Check, paced
from teachopt.solvers.compiled import Compiled
from teachopt.solvers.outcome import common_unit
from teachopt.solvers.whole import NO_BOUND, WholeRow, refusal, variable_ranges, whole_rows

Clause = list[int]
SOLVER = "cadical"
# The values that a sum can take are kept as bits up to here. They only spare some literals.
_MOST_VALUE_BITS = 2**20
_LITERALS_A_CHECK = 256


class _Term(NamedTuple):
    """`weight` times the number of true `literals`, each of which implies the one before it."""

    weight: int
    literals: Sequence[int]


class _Sum:
    """Some terms, heaviest first, and a literal for each bound on them that has been asked for."""

    def __init__(self, terms: Sequence[_Term]) -> None:
        self.terms = terms
        self.total = sum(weight * len(literals) for weight, literals in terms)
        self.step = terms[0].weight if terms and terms[0].weight == terms[-1].weight else None
        self.literal_of: dict[int, int] = {}

    @cached_property
    def halves(self) -> "tuple[_Sum, _Sum]":
        """The left one always has equal weights."""
        middle = len(self.terms) // 2 if self.step else 1
        return _Sum(self.terms[:middle]), _Sum(self.terms[middle:])

    @cached_property
    def _values(self) -> int:
        """A bit for each value that it can take."""
        values = 1
        for weight, literals in self.terms:
            for _ in literals:
                values |= values << weight
        return values

    def next_value(self, bound: int) -> int:
        """The least value from `bound` on that it may take. Bounds that share it say the same."""
        if self.step:
            return -(-bound // self.step) * self.step
        if self.total > _MOST_VALUE_BITS:
            return bound
        above = self._values >> bound
        return bound + (above & -above).bit_length() - 1


_Claim = tuple[_Sum, int, int | None]
"""A sum, a bound, and the literal that is to imply that the sum reaches the bound."""


class Formula:
    """The clauses of a model's variables and rows.

    Attributes
    ----------
    clauses
        Those that have been made. A solver takes them away as it loads them.
    literals
        For each variable x with the least value l, the literals of x ≥ l + 1, x ≥ l + 2, and so on.
    """

    def __init__(self, arrays: Compiled, check: Check) -> None:
        self._check = check
        self.ranges = variable_ranges(arrays, SOLVER)
        self.clauses: list[Clause] = []
        self.literals: list[range] = []
        self.count = self._planned = 0
        self.plan(sum(most - least for least, most in self.ranges))
        for least, most in self.ranges:
            own = range(self.count + 1, self.count + 1 + most - least)
            self.count += len(own)
            self.literals.append(own)
            self.clauses += ([-higher, lower] for lower, higher in pairwise(own))
            if least > most:
                self.clauses.append([])
        self._negations = [range(-own.stop + 1, -own.start + 1) for own in self.literals]
        self.add_rows(arrays.matrix, arrays.row_lower, arrays.row_upper)

    def add_rows(self, matrix: Matrix, lower: Floats, upper: Floats) -> None:
        """The size of all of them is checked before any sum is encoded."""
        sums = []
        for row in paced(whole_rows(matrix, lower, upper, SOLVER), self._check):
            for terms, bound in self._sides(row):
                if bound <= min((term.weight for term in terms), default=bound):
                    self.clauses.append([literals[0] for _, literals in terms])
                else:
                    sums.append((_Sum(_capped(terms, bound)), bound))
                    self.plan(_estimate(*sums[-1]))
        for total, bound in sums:
            self._encode([(total, bound, None)])

    def point(self, true_literals: Sequence[int]) -> Floats:
        """From a solver's model, which has +i or −i at place i − 1, and may end early."""
        is_true = np.zeros(self.count + 1)
        is_true[1 : len(true_literals) + 1] = np.array(true_literals) > 0
        running = np.cumsum(is_true)
        counts = [
            running[own.stop - 1] - running[own.start - 1] if own else 0.0 for own in self.literals
        ]
        return np.array(
            [least + count for (least, _), count in zip(self.ranges, counts, strict=True)]
        )

    def literals_at(self, point: Floats) -> list[int]:
        """Those that are true at this point."""
        return [
            literal if least + place <= value else -literal
            for own, (least, _), value in zip(
                self.literals, self.ranges, point.tolist(), strict=True
            )
            for place, literal in enumerate(own, 1)
        ]

    def _sides(self, row: WholeRow) -> Iterable[tuple[list[_Term], int]]:
        """Each bound of the row that can bind, as terms that add up to at least some K."""
        for sign, bound in ((1, row.least), (-1, -row.most)):
            if bound > -NO_BOUND:
                terms, least = self.terms(row.columns, [sign * weight for weight in row.weights])
                if bound > least:
                    yield terms, bound - least

    def terms(self, columns: Sequence[int], weights: Sequence[int]) -> tuple[list[_Term], int]:
        """Σ weights·x[columns] is the sum of these terms, plus its own least value."""
        terms, least = [], 0
        for column, weight in zip(columns, weights, strict=True):
            # With a negative weight, x counts down from its greatest value.
            least += weight * self.ranges[column][weight < 0]
            literals = self.literals[column] if weight > 0 else self._negations[column]
            if weight and literals:
                terms.append(_Term(abs(weight), literals))
        return terms, least

    def plan(self, clauses: int) -> None:
        """Count clauses that are about to be made, and refuse too many."""
        self._planned += clauses
        if self._planned > MAX_CLAUSES:
            raise refusal(
                SOLVER,
                f"would need more than {MAX_CLAUSES:,} clauses for this model, whose sums are too "
                "long or take too many values",
            )

    def at_least(self, total: _Sum, bound: int) -> Clause:
        """A literal that holds the sum to a positive bound, or none if it cannot reach that."""
        waiting: list[_Claim] = []
        literal = self._reaching(total, bound, waiting)
        self._encode(waiting)
        return literal

    def _encode(self, waiting: list[_Claim]) -> None:
        """Make each literal imply that its sum reaches its bound. With none, require that."""
        while waiting:
            total, bound, literal = waiting.pop()
            head = [] if literal is None else [-literal]
            if bound > total.total or len(total.terms) == 1:
                self.clauses.append(head + self._reaching(total, bound, waiting))
                continue
            left, right = total.halves
            step = left.step or 1
            # With less on the left, the right could not make up for it.
            first = max(0, left.next_value(bound - right.total) - step)
            for value in range(first, min(left.total, bound - 1) + 1, step):
                above = self._reaching(left, value + step, waiting)
                self.clauses.append(head + above + self._reaching(right, bound - value, waiting))
            if literal is None or literal % _LITERALS_A_CHECK == 0:
                self._check()

    def _reaching(self, total: _Sum, bound: int, waiting: list[_Claim]) -> Clause:
        """The literal for a positive bound on a sum, or none if the sum cannot reach it."""
        if bound > total.total:
            return []
        bound = total.next_value(bound)
        if len(total.terms) == 1:
            weight, literals = total.terms[0]
            return [literals[bound // weight - 1]]
        if bound not in total.literal_of:
            self.count += 1
            total.literal_of[bound] = self.count
            waiting.append((total, bound, self.count))
        return [total.literal_of[bound]]


class Objective:
    """Costs in whole multiples of their `unit`, with a literal for any upper bound on their sum.

    Attributes
    ----------
    least
        No point has a smaller value, in that unit.
    """

    def __init__(self, formula: Formula, costs: Floats) -> None:
        unit = common_unit(costs)
        if unit is None:
            raise refusal(SOLVER, "takes only costs that scale to whole numbers")
        self._formula, self.unit = formula, unit
        self._columns = np.flatnonzero(costs).tolist()
        self._weights = [round(cost / unit) for cost in costs[self._columns].tolist()]
        # A cost is below a bound if the savings on the dearest point are above another.
        terms, lowest = formula.terms(self._columns, [-weight for weight in self._weights])
        self._savings, self._most = _Sum(sorted(terms, key=_heaviest_first)), -lowest
        self.least = self._most - self._savings.total

    def require_small(self, value: int | None = None) -> None:
        """Refuse costs that would take too many clauses to hold below this value, or below any."""
        bound = self._savings.total // 2 if value is None else self._most - value + 1
        self._formula.plan(_estimate(self._savings, bound))

    def value(self, point: Floats) -> int:
        return sum(w * int(x) for w, x in zip(self._weights, point[self._columns], strict=True))

    def below(self, value: int) -> Clause:
        """A literal that makes the objective less than this value, or none if it cannot be."""
        return self._formula.at_least(self._savings, self._most - value + 1)


def _heaviest_first(term: _Term) -> int:
    return -term.weight


def _capped(terms: list[_Term], bound: int) -> list[_Term]:
    """A weight above the bound does no more than the bound itself."""
    capped = (_Term(min(weight, bound), literals) for weight, literals in terms)
    return sorted(capped, key=_heaviest_first)


def _estimate(total: _Sum, bound: int) -> int:
    """About how many clauses hold this sum to this bound."""
    window = max(0, min(bound, total.total - bound)) + 1
    if total.step:
        return total.total // total.step * (window // total.step + 2)
    # Each term has a literal for each rest of the bound that those before it may leave. Such rests
    # differ by multiples of the earlier weights' common divisor.
    clauses, ways, unit, rest = 0, 1, 0, total.total
    for _, equal in groupby(total.terms, key=_heaviest_first):
        ways_before, count = ways, 0
        for weight, literals in equal:
            clauses += ways * (len(literals) + 1)
            count += len(literals)
            unit = math.gcd(unit, weight)
            rest -= weight * len(literals)
            ways = min(ways_before * (count + 1), min(window, rest) // unit + 1)
    return clauses
