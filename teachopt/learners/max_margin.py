"""The learner that takes the shortest w with ψ·w ≥ 1 on every difference shown."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np
from scipy.optimize import nnls

from teachopt.cones.cone import differences
from teachopt.cones.rays import is_realizable
from teachopt.core.matrices import Floats, Indices, dense
from teachopt.learners.base import TIE, Cut, ModelledLearner, RefusalError, UndecidedError
from teachopt.learners.least_distance import shortest_weight
from teachopt.learners.preferences import ClassPreferences, PolicyPreferences, Preferences
from teachopt.learners.task import Labelled
from teachopt.problems.linear_instance import sub_instance
from teachopt.problems.pool import Pool, as_linear_instance, sub_pool
from teachopt.solvers.run import Run

# A product ψ·w is a tie if it is below both this share of |ψ|·|w|, and this share of the margin of
# the rows shown. The weight is known to about that.
_TIED_COSINE = 1e-10
_TIED_MARGIN = 1e-7
_TINY = 1e-300
# A state may move the weight unless its margin is surely over 1.
_SURE_MARGIN = 1 + 1e-6
# Tuning values: the arithmetic for each unit of effort, the targets that a cut may draw on, and the
# largest instance to test for conflicts.
_CELLS_PER_EFFORT = 200_000
_MOST_BLAMED = 100
_MOST_CELLS_TESTED = 2_000_000
_NO_ROWS = np.zeros(0, np.intp)


class MaxMargin(ModelledLearner):
    text = "max-margin"
    formulation = "margin-cover"
    has_necessary_sets = has_weak_model = True

    def __init__(self, instance: Labelled) -> None:
        self._instance = instance
        self._preferences: Preferences
        if isinstance(instance, Pool):
            self._preferences = ClassPreferences(instance)
            # Two classes that are both unseen have the same weights, and tie.
            self.unseen_classes = 1
        else:
            self._preferences = PolicyPreferences(instance)
            self.unseen_classes = None
        self._lengths = self._preferences.lengths
        self._conflicts: set[frozenset[int]] = set()

    def margins(self, seen: Indices) -> Floats:
        weight, _ = shortest_weight(self._preferences.of(seen)[0])
        products = self._preferences.least_products(weight)
        scales = self._lengths * (np.hypot.reduce(weight) or 1)
        ties = np.minimum(_TIED_COSINE * scales, _TIED_MARGIN)
        # A state with no difference has an infinite product.
        return np.asarray(np.minimum((products - ties) / np.maximum(scales, _TINY), 1))

    def effort(self, size: int) -> float:
        preferences = self._preferences
        shown = size * preferences.per_state
        width = min(preferences.width, size * preferences.cells / len(self._lengths))
        return 1 + (preferences.cells + shown**2 * width) / _CELLS_PER_EFFORT

    def most_right(self, targets: Indices, run: Run) -> int:
        """One fewer than all, if no weight fits them all."""
        is_small = self._preferences.cells <= _MOST_CELLS_TESTED
        return len(targets) - (is_small and self.surely_refuses(targets, run))

    def surely_refuses(self, seen: Indices, run: Run) -> bool:
        """Whether no weight fits: exactly for integers, and to their rounding for floats."""
        states = frozenset(seen.tolist())
        if not any(states - {state} in self._conflicts for state in states):
            whole = self._instance
            part = (
                as_linear_instance(sub_pool(whole, seen))
                if isinstance(whole, Pool)
                else sub_instance(whole, seen)
            )
            cone = differences(part, tolerance=0).cone
            if len(cone) == 0 or is_realizable(cone, run):
                return False
        self._conflicts.add(states)
        return True

    def cuts(self, seen: Indices, erring: Indices) -> Iterator[Cut]:
        vectors, owners = self._preferences.of(seen)
        try:
            weight, support = shortest_weight(vectors)
        except UndecidedError:
            return
        except RefusalError:
            yield Cut(_NO_ROWS, seen, erring, len(erring))
            return
        # More states that the weight fits already leave it as it is.
        movers = self._preferences.least_products(weight) < _SURE_MARGIN
        movers[seen] = False
        yield Cut(np.flatnonzero(movers), np.unique(owners[support]), erring, len(erring))
        yield from self.necessary_sets(seen, erring)

    def necessary_sets(self, seen: Indices, erring: Indices) -> Iterator[Cut]:
        """The weight is a combination of the differences shown. To be right on some targets it
        must be positive on any combination u of theirs, and so must a difference shown."""
        preferences = self._preferences
        wanted, owners = preferences.of(erring[:: 1 + len(erring) // _MOST_BLAMED])
        for shares in _opposed(dense(preferences.of(seen)[0] @ wanted.T)):
            helpers = preferences.may_be_positive(shares @ wanted, TIE * (shares @ abs(wanted)))
            yield Cut(np.flatnonzero(helpers), _NO_ROWS, np.unique(owners[shares > 0]))


def _opposed(products: Floats) -> Iterator[Floats]:
    """Shares of the columns that make no row positive, as far as any are found."""
    if products.any():
        with_slacks = np.hstack([products / abs(products).max(), np.eye(len(products))])
        shares = np.zeros(products.shape[1])
        with suppress(RuntimeError):
            shares = nnls(with_slacks, -np.ones(len(products)))[0][: len(shares)]
        if (products @ shares < 0).all():
            yield shares
            return
    # Sparse differences often share no feature, and then no product is strictly negative.
    for column in np.flatnonzero((products <= 0).all(axis=0))[:_MOST_BLAMED].tolist():
        yield np.eye(1, products.shape[1], column)[0]
