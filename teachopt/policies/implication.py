"""Which directions lie in the cone of some others, remembered across many such questions.

Sets of directions are the bits of integers.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from teachopt.core.bits import bits_of, indices, lowest
from teachopt.core.matrices import Floats, Indices, Mask, dense, row_max
from teachopt.geometry.cone import product_error
from teachopt.geometry.lp import Membership
from teachopt.geometry.presolve.certificates import is_combination, is_interior
from teachopt.geometry.presolve.nearest import ZERO_RESIDUAL, nonnegative_fit
from teachopt.geometry.proofs import Inside, Outside, separating_weight
from teachopt.geometry.rays import Directions
from teachopt.solvers.run import Run

# Tuning values, which bound memory and effort: the largest cone to make dense, the largest support
# to try on other directions, and the most answers of each kind to remember.
_MOST_DENSE_CELLS = 20_000_000
_MOST_SHARED_SUPPORT = 16
_MOST_REMEMBERED = 20_000

# A product is surely negative once it is below minus its error bound. To call a direction wrong we
# ask for this many such bounds: the second is a safety factor, and is not derived.
_WRONG_BY = 2
# A narrowed weight puts right only the directions that pass zero within this share of the way to
# where its target does, so that its error stays clear. A tuning value.
_CLEARLY_BEFORE = 0.999

# A loose screen for the directions that a support may also hold: a residual below this floor plus
# this many times their noise. Tuning values: `is_combination` decides each one that passes.
_SCREEN_FLOOR = 1e-9
_SCREEN_NOISES = 2

StillWanted = Callable[[int], int]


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
        self.everything = (1 << len(cone)) - 1
        # The latest linear program, and the shown directions that it was built for.
        self._membership: Membership | None = None
        self._membership_shown = 0
        self.tests = 0

    def outside(self, shown: int, wanted: int, still_wanted: StillWanted | None = None) -> int:
        """The wanted directions that lie outside the cone of those shown.

        Given some of them, `still_wanted` names the others that matter. The rest are not tested.
        """
        *_, outside = self.refuted(shown, wanted, still_wanted)
        return outside

    def refuted(
        self, shown: int, wanted: int, still_wanted: StillWanted | None = None
    ) -> Iterator[int]:
        """Ever more of the directions `outside`, and at last all."""
        self._run.check()
        still_wanted = still_wanted or (lambda _: wanted)
        # No other directions imply an extreme ray.
        outside = wanted & self._extreme & ~shown
        yield outside
        outside |= self._recalled_outside(shown, wanted & ~outside)
        yield outside
        undecided = self._not_recalled_inside(shown, still_wanted(outside) & ~outside)
        while undecided:
            answer = self._decide(shown, lowest(undecided), self.everything)
            if isinstance(answer, Counterexample):
                outside |= undecided & answer.wrong
                undecided &= still_wanted(outside) & ~outside
                yield outside
            else:
                undecided &= ~answer

    def supports(self, shown: int, wanted: int) -> list[tuple[int, int]]:
        """Remembered supports among the shown directions, each with other wanted ones it holds."""
        found = []
        wanted &= ~shown
        for support, held in reversed(self._combinations):
            if held & wanted and support & shown == support:
                found.append((support, held & wanted))
                wanted &= ~held
        return found

    def counterexample(self, shown: int, wanted: int) -> Counterexample | None:
        """A weight that fits what is shown and errs on a wanted direction, if there is one."""
        for known in reversed(self._counterexamples):
            if (known.wrong & wanted) and not (known.refuters & shown):
                return known
        self._run.check()
        undecided = self._not_recalled_inside(shown, wanted)
        while undecided:
            answer = self._decide(shown, lowest(undecided), wanted)
            if isinstance(answer, Counterexample):
                return answer
            undecided &= ~answer
        return None

    def narrowed(self, found: Counterexample, wanted: int) -> Counterexample:
        """Move the weight toward one that fits everything, while it errs on a wanted direction.

        On the way each product rises, so ever fewer directions rule the weight out.
        """
        cone, weight = self._cone, found.weight.weight
        if not self._uses_presolve or found.weight.integers is not None:
            return found
        zero_at = -(cone.unit @ weight) / (cone.unit @ self._interior)
        wrong = indices(found.wrong & wanted)
        target = int(wrong[zero_at[wrong].argmax()])
        passed = zero_at[zero_at < _CLEARLY_BEFORE * zero_at[target]].max(initial=0)
        moved = weight + (passed + zero_at[target]) / 2 * self._interior
        moved /= abs(moved).max() or 1
        is_narrower = not self._maybe_refuting(moved) & ~found.refuters
        if is_narrower and self._surely_wrong(moved) >> target & 1:
            return self._remember_counterexample(0, target, Outside(moved))
        return found

    def _maybe_refuting(self, weight: Floats) -> int:
        return bits_of(self._cone.unit @ weight <= product_error(self._cone, weight))

    def _surely_wrong(self, weight: Floats) -> int:
        return bits_of(self._cone.unit @ weight < -_WRONG_BY * product_error(self._cone, weight))

    def _recalled_outside(self, shown: int, wanted: int) -> int:
        outside = 0
        if wanted & ~shown:
            for known in self._counterexamples:
                if not (known.refuters & shown):
                    outside |= known.wrong
        return outside & wanted

    def _not_recalled_inside(self, shown: int, wanted: int) -> int:
        inside = shown
        if wanted & ~shown:
            for support, held in self._combinations:
                if support & shown == support:
                    inside |= held
        return wanted & ~inside

    def _decide(self, shown: int, target: int, wanted: int) -> int | Counterexample:
        """The wanted directions that one new combination holds, or a counterexample."""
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
        if isinstance(answer, Outside):
            return self._remember_counterexample(shown, target, answer)
        held = (1 << target) | self._held_by(answer.support, wanted)
        self._combinations.append((sum(1 << row for row in answer.support.tolist()), held))
        return held

    def _remember_counterexample(self, shown: int, target: int, weight: Outside) -> Counterexample:
        """`wrong` must have only the sure errors, and `refuters` every possible one."""
        cone = self._cone
        if weight.integers is not None:
            refuters = bits_of(cone.integers(np.arange(len(cone))) @ weight.integers < 0)
            # With noisy features, a sign on the integer grid is not sure to be the true one.
            wrong = refuters if cone.exact else 0
        else:
            wrong = self._surely_wrong(weight.weight)
            refuters = self._maybe_refuting(weight.weight)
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

    def _held_by(self, support: Indices, wanted: int) -> int:
        """Wanted directions that are proved to lie in this support's cone. It may miss some."""
        cone = self._cone
        if not self._uses_presolve or len(support) > _MOST_SHARED_SUPPORT:
            return 0
        rows = indices(wanted)
        vectors = cone.unit if wanted == self.everything else cone.unit[rows]
        corners = dense(cone.unit[support])
        shares = np.maximum(vectors @ np.linalg.pinv(corners), 0)
        residuals = row_max(vectors - shares @ corners)
        is_near = residuals < _SCREEN_FLOOR + _SCREEN_NOISES * cone.noise[rows]
        rows, shares = rows[is_near], shares[is_near]
        held = np.zeros(len(cone), bool)
        if len(rows):
            held[rows] = is_combination(cone, rows, np.tile(support, (len(rows), 1)), shares)
        return bits_of(held)
