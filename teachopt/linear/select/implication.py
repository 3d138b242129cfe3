"""Which directions lie in the cone of some others, remembered across many such questions.

Sets of directions are the bits of integers.
"""

from dataclasses import dataclass

import numpy as np

from teachopt.cones.cone import slack
from teachopt.cones.membership import Membership
from teachopt.cones.presolve.certificates import combined, is_interior
from teachopt.cones.presolve.projection import REACHED, fit
from teachopt.cones.proofs import Inside, Outside, separating_weight
from teachopt.cones.rays import Directions
from teachopt.core.bits import bits_of, indices, lowest
from teachopt.core.matrices import Indices, Mask, dense, row_max
from teachopt.solvers.run import Run

_MOST_DENSE_CELLS = 20_000_000
_MOST_SHARED_SUPPORT = 16
_MOST_REMEMBERED = 20_000


@dataclass(frozen=True)
class Counterexample:
    """A weight that errs on the directions `wrong`. Only showing one of `refuters` rules it out."""

    weight: Outside
    wrong: int
    refuters: int


class Implication:
    def __init__(self, directions: Directions, run: Run) -> None:
        cone, self._interior, self._run = directions.cone, directions.interior, run
        fits = len(cone) * cone.width <= _MOST_DENSE_CELLS
        self._proposes = run.presolve and fits and is_interior(cone, self._interior)
        self._cone = cone.densified() if fits else cone
        self._extreme = bits_of(directions.extreme)
        self._combinations: list[tuple[int, int]] = []
        self._counterexamples: list[Counterexample] = []
        self._model: tuple[int, Membership] | None = None
        self.tests = 0

    def implied(self, shown: int, wanted: int) -> int:
        """The wanted directions that lie in the cone of those shown."""
        inside, open_ = self._recalled(shown, wanted & (shown | ~self._extreme))
        while open_:
            answer = self._decide(shown, lowest(open_))
            if isinstance(answer, int):
                inside |= answer
            open_ &= ~(answer if isinstance(answer, int) else answer.wrong)
        return inside & wanted

    def counterexample(self, shown: int, wanted: int) -> Counterexample | None:
        """A weight that fits what is shown and errs on a wanted direction, if there is one."""
        for known in reversed(self._counterexamples):
            if known.wrong & wanted and not known.refuters & shown:
                return known
        open_ = self._recalled(shown, wanted)[1]
        while open_:
            answer = self._decide(shown, lowest(open_))
            if not isinstance(answer, int):
                return answer
            open_ &= ~answer
        return None

    def _recalled(self, shown: int, wanted: int) -> tuple[int, int]:
        """What is known to be inside, and what is still open."""
        self._run.check()
        inside, hidden, outside = shown, ~shown, 0
        if wanted & hidden:
            for support, held in self._combinations:
                if not support & hidden:
                    inside |= held
            for known in self._counterexamples:
                if not known.refuters & shown:
                    outside |= known.wrong
        return inside, wanted & ~inside & ~outside

    def _decide(self, shown: int, target: int) -> int | Counterexample:
        """The directions that one new combination holds, or a counterexample."""
        self._run.check()
        self.tests += 1
        cone, rows = self._cone, indices(shown)
        allowed = np.zeros(len(cone), bool)
        allowed[rows] = True
        answer = self._by_projection(target, rows, allowed) if self._proposes else None
        if answer is None:
            if self._model is None or self._model[0] != shown:
                self._model = shown, Membership(cone, allowed, self._interior, rows, self._run)
            answer = self._model[1].decide(target)
        for memory in (self._combinations, self._counterexamples):
            if len(memory) > _MOST_REMEMBERED:
                del memory[: _MOST_REMEMBERED // 2]
        if isinstance(answer, Inside):
            held = 1 << target | self._held_by(answer.support)
            self._combinations.append((sum(1 << row for row in answer.support.tolist()), held))
            return held
        if answer.integers is not None:
            negative = cone.integers(np.arange(len(cone))) @ answer.integers < 0
            refuters = bits_of(negative)
            wrong = refuters if cone.exact else 0
        else:
            products, doubt = cone.unit @ answer.weight, slack(cone, answer.weight)
            wrong, refuters = bits_of(products < -2 * doubt), bits_of(products <= doubt)
        self._counterexamples.append(Counterexample(answer, wrong | 1 << target, refuters & ~shown))
        return self._counterexamples[-1]

    def _by_projection(self, target: int, rows: Indices, allowed: Mask) -> Inside | Outside | None:
        cone = self._cone
        support, shares, residual = fit(cone.unit, cone.unit[target], rows)
        if abs(residual).max() > REACHED:
            weight = separating_weight(cone, target, allowed, -residual, self._interior)
            return None if weight is None else Outside(weight)
        support, shares = support[shares > REACHED], shares[shares > REACHED]
        held = len(support) and combined(cone, np.array([target]), support[None], shares[None])[0]
        return Inside(support) if held else None

    def _held_by(self, support: Indices) -> int:
        cone = self._cone
        if not self._proposes or len(support) > _MOST_SHARED_SUPPORT:
            return 0
        corners = dense(cone.unit[support])
        shares = np.maximum(cone.unit @ np.linalg.pinv(corners), 0)
        held = row_max(cone.unit - shares @ corners) < 1e-9 + 2 * cone.noise
        rows = np.flatnonzero(held)
        if len(rows):
            held[rows] = combined(cone, rows, np.tile(support, (len(rows), 1)), shares[rows])
        return bits_of(held)
