"""Which directions lie in the cone of some others, remembered across many such questions.

Sets of directions are the bits of integers.
"""

from dataclasses import dataclass

import numpy as np

from teachopt.cones.cone import product_error
from teachopt.cones.membership import Membership
from teachopt.cones.presolve.certificates import is_combination, is_interior
from teachopt.cones.presolve.projection import ZERO_RESIDUAL, nonnegative_fit
from teachopt.cones.proofs import Inside, Outside, separating_weight
from teachopt.cones.rays import Directions
from teachopt.core.bits import bits_of, indices, lowest
from teachopt.core.matrices import Indices, Mask, dense, row_max
from teachopt.solvers.run import Run

# Tuning values, which bound memory and effort: the largest cone to make dense, the largest support
# to try on other directions, and the most answers of each kind to remember.
_MOST_DENSE_CELLS = 20_000_000
_MOST_SHARED_SUPPORT = 16
_MOST_REMEMBERED = 20_000

# A product is surely negative once it is below minus its error bound. To call a direction wrong we
# ask for this many such bounds: the second is a safety factor, and is not derived.
_WRONG_BY = 2

# A loose screen for the directions that a support may also hold: a residual below this floor plus
# this many times their noise. Tuning values: `is_combination` decides each one that passes.
_SCREEN_FLOOR = 1e-9
_SCREEN_NOISES = 2


@dataclass(frozen=True)
class Counterexample:
    """A weight that errs on the directions `wrong`. Only showing one of `refuters` rules it out."""

    weight: Outside
    wrong: int
    refuters: int


class Implication:
    """Answers from memory where it can, then by projection, and last by linear programming.

    Attributes
    ----------
    tests
        How many questions the memory could not answer.
    """

    def __init__(self, directions: Directions, run: Run) -> None:
        cone = directions.cone
        can_be_dense = len(cone) * cone.width <= _MOST_DENSE_CELLS
        self._run = run
        self._interior = directions.interior
        self._uses_presolve = run.presolve and can_be_dense and is_interior(cone, self._interior)
        self._cone = cone.densified() if can_be_dense else cone
        self._extreme = bits_of(directions.extreme)
        # Pairs of a support and the directions that lie in its cone.
        self._combinations: list[tuple[int, int]] = []
        self._counterexamples: list[Counterexample] = []
        # The latest linear program, and the shown directions that it was built for.
        self._membership: Membership | None = None
        self._membership_shown = 0
        self.tests = 0

    def implied(self, shown: int, wanted: int) -> int:
        """The wanted directions that lie in the cone of those shown."""
        # No other directions imply an extreme ray.
        unshown_rays = self._extreme & ~shown
        inside, undecided = self._recalled(shown, wanted & ~unshown_rays)
        while undecided:
            answer = self._decide(shown, lowest(undecided))
            if isinstance(answer, Counterexample):
                undecided &= ~answer.wrong
            else:
                inside |= answer
                undecided &= ~answer
        return inside & wanted

    def counterexample(self, shown: int, wanted: int) -> Counterexample | None:
        """A weight that fits what is shown and errs on a wanted direction, if there is one."""
        for known in reversed(self._counterexamples):
            if (known.wrong & wanted) and not (known.refuters & shown):
                return known
        _, undecided = self._recalled(shown, wanted)
        while undecided:
            answer = self._decide(shown, lowest(undecided))
            if isinstance(answer, Counterexample):
                return answer
            undecided &= ~answer
        return None

    def _recalled(self, shown: int, wanted: int) -> tuple[int, int]:
        """The directions known to be inside, and the wanted ones that are still undecided."""
        self._run.check()
        unshown = ~shown
        inside = shown
        outside = 0
        if wanted & unshown:
            for support, held in self._combinations:
                if not (support & unshown):
                    inside |= held
            for known in self._counterexamples:
                if not (known.refuters & shown):
                    outside |= known.wrong
        return inside, wanted & ~inside & ~outside

    def _decide(self, shown: int, target: int) -> int | Counterexample:
        """The directions that one new combination holds, or a counterexample."""
        self._run.check()
        self.tests += 1
        rows = indices(shown)
        allowed = np.zeros(len(self._cone), bool)
        allowed[rows] = True
        answer = self._by_projection(target, rows, allowed) if self._uses_presolve else None
        if answer is None:
            if self._membership is None or self._membership_shown != shown:
                self._membership = Membership(self._cone, allowed, self._interior, rows, self._run)
                self._membership_shown = shown
            answer = self._membership.decide(target)
        for memory in (self._combinations, self._counterexamples):
            if len(memory) > _MOST_REMEMBERED:
                del memory[: _MOST_REMEMBERED // 2]
        if isinstance(answer, Inside):
            return self._remember_combination(target, answer.support)
        return self._remember_counterexample(shown, target, answer)

    def _remember_combination(self, target: int, support: Indices) -> int:
        held = (1 << target) | self._held_by(support)
        self._combinations.append((sum(1 << row for row in support.tolist()), held))
        return held

    def _remember_counterexample(self, shown: int, target: int, weight: Outside) -> Counterexample:
        """`wrong` must have only the sure errors, and `refuters` every possible one."""
        cone = self._cone
        if weight.integers is not None:
            refuters = bits_of(cone.integers(np.arange(len(cone))) @ weight.integers < 0)
            # With noisy features, a sign on the integer grid is not sure to be the true one.
            wrong = refuters if cone.exact else 0
        else:
            products = cone.unit @ weight.weight
            error = product_error(cone, weight.weight)
            wrong = bits_of(products < -_WRONG_BY * error)
            refuters = bits_of(products <= error)
        found = Counterexample(weight, wrong | (1 << target), refuters & ~shown)
        self._counterexamples.append(found)
        return found

    def _by_projection(self, target: int, rows: Indices, allowed: Mask) -> Inside | Outside | None:
        """Project the target on the cone of these rows. None if that proves nothing."""
        cone = self._cone
        support, shares, residual = nonnegative_fit(cone.unit, cone.unit[target], rows)
        if abs(residual).max() > ZERO_RESIDUAL:
            weight = separating_weight(cone, target, allowed, -residual, self._interior)
            return None if weight is None else Outside(weight)
        used = shares > ZERO_RESIDUAL
        support, shares = support[used], shares[used]
        if len(support) == 0:
            return None
        holds = is_combination(cone, np.array([target]), support[None], shares[None])[0]
        return Inside(support) if holds else None

    def _held_by(self, support: Indices) -> int:
        """Directions that are proved to lie in the cone of this support. It may miss some."""
        cone = self._cone
        if not self._uses_presolve or len(support) > _MOST_SHARED_SUPPORT:
            return 0
        corners = dense(cone.unit[support])
        shares = np.maximum(cone.unit @ np.linalg.pinv(corners), 0)
        residuals = row_max(cone.unit - shares @ corners)
        held = residuals < _SCREEN_FLOOR + _SCREEN_NOISES * cone.noise
        rows = np.flatnonzero(held)
        if len(rows):
            held[rows] = is_combination(cone, rows, np.tile(support, (len(rows), 1)), shares[rows])
        return bits_of(held)
