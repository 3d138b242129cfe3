"""Wide sparse cones, where most rows are extreme: prove those, many at a time.

A state that alone shows a proved ray is in every lesson. So each state gets one ray before any
gets a second, and a run that stops early has the best bound for its time.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from scipy import sparse

from teachopt.cones.cone import Cone
from teachopt.cones.presolve.certificates import is_interior
from teachopt.cones.presolve.sparse_fits import LARGEST_GRAM, LeastSquares, centered, column_squares
from teachopt.cones.separators import Keep
from teachopt.core.matrices import Floats, Indices, Mask, Matrix, dense, divide_columns, divide_rows
from teachopt.solvers.run import Run

# Soundness: `Slice.prove` needs a factor of 2. As much again covers the rounding of its divisions
# and sums, which is below ρ ‖v‖₁ / 4 for each score.
_GAP_FACTOR = 4

# Tuning values: they choose what is proposed, and `Slice.prove` checks all of it.

_BATCH_CELLS = 2**20
_MOST_BATCH = 64
# A method is left after this many misses. Each ray that it proves makes up for a few.
_MOST_MISSES = 64
_MISSES_PER_PROOF = 3
_MOST_CORRECTIONS = 8
_MOST_REFLECTIONS = 50
# Douglas–Rachford steps converge for any factor below 2.
_RELAXATION = 1.7
# Centering inverts about ten Gram matrices.
_WIDEST_CENTERED = 1_500


def prove_sparse_rays(
    cone: Cone,
    interior: Floats,
    extreme: Mask,
    owner: Indices,
    keeper: Callable[[Floats], Keep],
    run: Run,
) -> None:
    """Add to `extreme`. `owner` has each row's state."""
    run.check()
    if not is_interior(cone, interior):
        return
    cut = Slice(cone, interior, extreme, keeper(interior))
    _in_batches(
        cut, partial(_by_corrections, cut, column_squares(cone.unit), run), -cut.heights, owner, run
    )
    if extreme.all() or min(cone.unit.shape) > LARGEST_GRAM:
        return
    if cone.width <= min(len(cone), _WIDEST_CENTERED):
        center = centered(cone.unit, interior, run)
        if is_interior(cone, center):
            cut = Slice(cone, center, extreme, keeper(center))
    fit = LeastSquares(divide_rows(cone.unit, cut.heights), run)
    _in_batches(cut, partial(_by_reflections, cut, fit, run), fit.leverages(run), owner, run)


@dataclass(frozen=True)
class Slice:
    """A sparse cone cut where `interior` is 1, and the rows that are proved `extreme`."""

    cone: Cone
    interior: Floats
    extreme: Mask
    keep: Keep

    @cached_property
    def heights(self) -> Floats:
        return np.asarray(self.cone.unit @ self.interior)

    @cached_property
    def _blur(self) -> float:
        return float((self.cone.uncertainty / self.heights).max())

    @cached_property
    def _by_column(self) -> Matrix:
        return self.cone.unit.T.tocsr()

    def prove(self, rows: Indices, outward: Matrix) -> Indices:
        """Mark each row that goes clearly farther than all others in its own direction v.

        With c the interior weight, a row's score is ψ·v / ψ·c. Let s be the row's own, s' the best
        of the others, and ρ the most uncertainty per height of any row. The certificate is

            s − s' > 4ρ (‖v‖₁ + |t| ‖c‖₁),  where t = (s + s') / 2.

        The weight v − tc is then positive on the row and negative on all others, by more than their
        uncertainty. It is never formed, so a sparse v stays sparse.

        Returns the best other row in each direction.
        """
        scores = dense(outward @ self._by_column) / self.heights
        own, rival, best_others = _own_and_best_other(scores, rows)
        norms = abs(outward).sum(axis=1) + abs(own + rival) / 2 * abs(self.interior).sum()
        proved = np.asarray(own - rival > _GAP_FACTOR * self._blur * norms)
        self.keep(rows[proved], outward[np.flatnonzero(proved)])
        self.extreme[rows[proved]] = True
        return best_others


def _own_and_best_other(scores: Floats, rows: Indices) -> tuple[Floats, Floats, Indices]:
    """In each row's line of scores, which it spoils: its own, the best other, and whose it is."""
    lines = np.arange(len(rows))
    own = scores[lines, rows]
    scores[lines, rows] = -np.inf
    best_others = scores.argmax(axis=1)
    return own, scores[lines, best_others], best_others


def _in_batches(
    cut: Slice, attempt: Callable[[Indices], None], promise: Floats, owner: Indices, run: Run
) -> None:
    """Try each row once, the most promising first, for as long as that pays."""
    extreme = cut.extreme
    size = max(1, min(_MOST_BATCH, _BATCH_CELLS // len(extreme)))
    waiting = np.flatnonzero(~extreme)
    waiting = waiting[np.argsort(-promise[waiting], kind="stable")]
    misses = 0
    while len(waiting):
        without_ray = np.flatnonzero(~np.isin(owner[waiting], owner[extreme]))
        _, firsts = np.unique(owner[waiting[without_ray]], return_index=True)
        places = without_ray[np.sort(firsts)] if len(firsts) else np.arange(len(waiting))
        turn, waiting = waiting[places], np.delete(waiting, places)
        for start in range(0, len(turn), size):
            run.check()
            run.report(int(extreme.sum()), len(extreme))
            batch = turn[start : start + size]
            attempt(batch)
            proved = int(extreme[batch].sum())
            misses = max(0, misses + len(batch) - proved - _MISSES_PER_PROOF * proved)
            if misses >= _MOST_MISSES:
                return


def _by_corrections(cut: Slice, squares: Floats, run: Run, rows: Indices) -> None:
    """A row that shares few columns is farthest in its own direction, if rare columns count most.

    While another row goes farther, a Kaczmarz step brings that one's score to zero.
    """
    unit = cut.cone.unit
    outward = divide_columns(unit[rows], squares)
    for _ in range(_MOST_CORRECTIONS):
        run.check()
        best_others = cut.prove(rows, outward)
        left = np.flatnonzero(~cut.extreme[rows])
        if len(left) == 0:
            return
        rows, outward, rivals = rows[left], outward[left], unit[best_others[left]]
        steps = divide_columns(rivals, squares)
        shares = rivals.multiply(outward).sum(axis=1) / rivals.multiply(steps).sum(axis=1)
        outward = outward - sparse.diags_array(shares) @ steps


def _by_reflections(cut: Slice, fit: LeastSquares, run: Run, rows: Indices) -> None:
    """Douglas–Rachford steps toward scores that some weight gives: 1 for the row, and at most 0.

    The first step is plain least squares. It gives 1 and 0 exactly if no other rows span the row.
    """
    iterate = np.zeros((len(cut.cone), len(rows)))
    for _ in range(_MOST_REFLECTIONS):
        run.check()
        wanted = np.minimum(iterate, 0)
        wanted[rows, np.arange(len(rows))] = 1
        weights = fit.weights(2 * wanted - iterate)
        scores = cut.cone.unit @ weights / cut.heights[:, None]
        iterate += _RELAXATION * (scores - wanted)
        own, rival, _ = _own_and_best_other(scores.T, rows)
        if (ahead := own > rival).any():
            cut.prove(rows[ahead], weights.T[ahead])
            left = ~cut.extreme[rows]
            rows, iterate = rows[left], iterate.compress(left, axis=1)
        if len(rows) == 0:
            return
