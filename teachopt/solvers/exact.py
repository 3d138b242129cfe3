"""The minimum of costs on integer variables, claimed no further than a solver can show it.

A bound within 10⁻⁶ of the best point proves it only if no other point can be that close. So the
solver gets the smallest whole costs that rank the points in the same order, where there are any.
Where its tolerance still leaves a gap, its point is excluded and the model solved again. Once the
bound on all the other points passes the best one, that is the minimum.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from teachopt.core.costs import are_whole, meets
from teachopt.core.matrices import Floats
from teachopt.solvers.outcome import LARGEST_COST, Ending, Outcome, common_unit, trusted
from teachopt.solvers.run import Run
from teachopt.solvers.solver import wrong_answer

if TYPE_CHECKING:
    from teachopt.models.parts import Model
    from teachopt.models.point import Point

# Solvers overlook a cost below this.
_SMALLEST_COST = 2.0**-10
# With no common unit, the least cost becomes this, so that the absolute tolerance matters little.
_LEAST_SCALED = 16


class SolverObjective:
    """`costs` are for the solver, and `lower_bound` turns its bound back into the true units."""

    def __init__(self, costs: Floats, *, binary: bool) -> None:
        self._unit = common_unit(costs)
        # For nearly equal costs: what each has in common, and the smaller number that replaces it.
        self._base = self._small_base = 1
        if self._unit is not None:
            costs = np.rint(costs / self._unit)
            if binary and (costs >= 0).all() and costs.any():
                costs = self._with_small_base(costs)

        sizes = abs(costs[costs != 0])
        wanted = 1.0 if self._unit is not None else sizes.min() / _LEAST_SCALED
        # A power of two changes no digit.
        self._scale = 2.0 ** math.ceil(math.log2(max(wanted, sizes.max(initial=0) / LARGEST_COST)))
        scaled = costs / self._scale
        overlooked = abs(scaled) < _SMALLEST_COST
        self.costs = np.where(overlooked, 0.0, scaled)
        # The most that leaving those out can raise a point's value.
        self._left_out = -float(scaled[overlooked & (scaled < 0)].sum())
        if not binary and scaled[overlooked].any():
            self._left_out = math.inf

    def lower_bound(self, solver_bound: float) -> float:
        """An int if the true costs are whole."""
        bound: float = (trusted(solver_bound) - self._left_out) * self._scale
        if self._unit is None or not math.isfinite(bound):
            return bound
        count, rest = divmod(math.ceil(bound), self._small_base)
        return (count * self._base + rest) * self._unit

    def _with_small_base(self, costs: Floats) -> Floats:
        """If one cost outweighs all the excesses over it, the fewest variables always win.

        Any other base that outweighs them ranks the points in the same way.
        """
        base = costs[costs > 0].min()
        excess = np.where(costs > 0, costs - base, 0)
        small_base = sum(map(int, excess.tolist())) + 1
        if small_base >= base:
            return costs
        self._base, self._small_base = int(base), small_base
        return np.where(costs > 0, excess + small_base, 0)


# With more points than this inside the tolerance, the gap stays open. Each costs a whole solve.
_MOST_EXCLUDED = 10


class Exclusion(NamedTuple):
    """The row `coefficients @ x >= bound`."""

    coefficients: Floats
    bound: float


Solve = Callable[[Floats, Sequence[Exclusion]], Outcome[Floats]]
"""Minimizes with these costs and further rows. Its point is rounded, and has been checked."""


def exact_minimum(costs: Floats, solve: Solve, run: Run, *, binary: bool) -> Outcome[Floats]:
    """The best point and a true bound. It ends OPTIMAL only if they meet.

    `binary` says whether each variable with a cost is 0 or 1.
    """
    objective = SolverObjective(costs, binary=binary)
    whole = are_whole(costs)
    best, least, bound = None, math.inf, -math.inf
    exclusions: list[Exclusion] = []
    with run.stoppable():
        while len(exclusions) <= _MOST_EXCLUDED:
            outcome = solve(objective.costs, exclusions)
            if outcome.ending in (Ending.INFEASIBLE, Ending.UNBOUNDED) and best is None:
                return Outcome(outcome.ending)
            if outcome.ending is Ending.INFEASIBLE:
                return Outcome(Ending.OPTIMAL, best, least)
            if outcome.point is not None:
                value = _value(costs, outcome.point, whole)
                if value < least:
                    best, least = outcome.point, value
            others = objective.lower_bound(outcome.bound)
            # The excluded points cost `least` or more. With none, a false bound is left to show.
            bound = max(bound, min(others, least) if exclusions else others)
            if best is not None and meets(bound, least, whole=whole):
                return Outcome(Ending.OPTIMAL, best, bound)
            if outcome.point is None or not binary or not _is_finished(outcome, objective.costs):
                break
            exclusions.append(_no_cheaper_than(costs, outcome.point))
    return Outcome(Ending.UNDECIDED, best, bound)


def _is_finished(outcome: Outcome[Floats], costs: Floats) -> bool:
    """Whether the solver's bound meets its point, as nearly as its tolerance lets it."""
    if outcome.ending is not Ending.OPTIMAL or outcome.point is None:
        return False
    return outcome.bound >= trusted(float(costs @ outcome.point))


def _value(costs: Floats, point: Floats, whole: bool) -> float:
    used = np.flatnonzero(costs * point)
    terms = zip(costs[used].tolist(), point[used].tolist(), strict=True)
    if whole:
        return sum(int(cost) * int(amount) for cost, amount in terms)
    return math.fsum(cost * amount for cost, amount in terms)


def _no_cheaper_than(costs: Floats, point: Floats) -> Exclusion:
    """A cheaper point drops one of this one's costs, or takes a gain that it left."""
    paid = (costs > 0) & (point == 1)
    forgone = (costs < 0) & (point == 0)
    return Exclusion(forgone.astype(float) - paid, 1.0 - paid.sum())


def solve_integer(
    build: Callable[[], "Model"], run: Run, start: Mapping[str, ArrayLike] | None = None
) -> tuple["Point | None", float]:
    """Solve a model whose objective is a whole number, and which is known to be feasible.

    Gives the point, if any, and a whole lower bound. Less than a proof stops the run.
    """
    run.check()
    from teachopt.solvers.session import LoadedModel

    outcome = LoadedModel(build, run).solve(start)
    if outcome.ending in (Ending.INFEASIBLE, Ending.UNBOUNDED):
        raise wrong_answer(run.solver.name, f"says {outcome.ending.value}, yet an answer exists")
    return outcome.point, whole_bound(outcome, run)


def whole_bound(outcome: "Outcome[Point]", run: Run) -> float:
    """The lower bound of one solve, rounded up. Less than a proof stops the run."""
    has_bound = math.isfinite(outcome.bound)
    if outcome.ending is not Ending.OPTIMAL or not has_bound:
        run.give_up()
    return math.ceil(trusted(outcome.bound)) if has_bound else -math.inf
