"""Weights that fit many states, when none fits them all.

Row i of the cone belongs to state `owner[i]`, and state s counts as `sizes[s]` states.
"""

from collections.abc import Iterator

import numpy as np

from teachopt.cones.cone import Cone, product_error
from teachopt.core.matrices import Floats, Indices, Mask
from teachopt.solvers.run import Run

# A product is surely positive once it exceeds its error bound. To call a state fitted we ask for
# this many such bounds: the second is a safety factor, and is not derived.
_FITS_BY = 2

# The rest are tuning values. They shape the proposals only, and `fitted_states` judges each one.
_REWEIGHTINGS = 5
_MOST_LP_STATES = 3_000
_FEWEST_LINE_SEARCHES = 10
_MOST_LINE_SEARCHES = 600
_LINE_SEARCH_ROWS = 6_000_000  # summed over all the searches
_LONGEST_MOVE = 1e3
_NARROWEST_INTERVAL = 1e-9
_TINY_SLOPE = 1e-200  # stands for zero in a division


def fitted_states(cone: Cone, owner: Indices, count: int, weight: Floats) -> Mask:
    """The states whose differences are all positive, beyond noise and rounding."""
    wrong = cone.unit @ weight <= _FITS_BY * product_error(cone, weight)
    return np.asarray(np.bincount(owner[wrong], minlength=count) == 0)


def promising_weights(cone: Cone, owner: Indices, sizes: Floats, run: Run) -> Iterator[Floats]:
    """A reweighted LP, then exact searches along random lines. `owner` is sorted."""

    def score(weight: Floats) -> float:
        if not weight.any():
            return -1  # a line search cannot start from zero
        return float(sizes @ fitted_states(cone, owner, len(sizes), weight))

    starts = []
    for weight in _by_least_violation(cone, owner, sizes, run):
        starts.append(weight)
        yield weight
    starts.append(run.random.standard_normal(cone.width))
    weight = max(starts, key=score)
    affordable = min(_MOST_LINE_SEARCHES, _LINE_SEARCH_ROWS // len(cone))
    for _ in range(max(_FEWEST_LINE_SEARCHES, affordable)):
        run.check()
        weight = _best_on_line(cone, owner, sizes, weight, run.random.standard_normal(cone.width))
        yield weight


def _by_least_violation(cone: Cone, owner: Indices, sizes: Floats, run: Run) -> Iterator[Floats]:
    """Each round cares less about the states that were far off, and so comes nearer a count."""
    from teachopt.models.cones import read_weight
    from teachopt.models.policies import least_violation, read_slacks
    from teachopt.solvers.session import LoadedModel

    states = np.sort(run.random.permutation(len(sizes))[:_MOST_LP_STATES])
    rows = np.flatnonzero(np.isin(owner, states))
    places = np.searchsorted(states, owner[rows])
    model = LoadedModel(lambda: least_violation(cone.unit[rows], places, sizes[states]), run)
    for _ in range(_REWEIGHTINGS):
        point = model.solve().point
        if point is None:
            return
        yield read_weight(point)
        costs = sizes[states] / (1 + read_slacks(point)) ** 2
        model.set_costs({"slack": costs})


def _best_on_line(
    cone: Cone, owner: Indices, sizes: Floats, weight: Floats, step: Floats
) -> Floats:
    """Each state fits on an interval of the line; move to where the most overlap."""
    weight = weight / abs(weight).max()
    first_rows = np.flatnonzero(np.append(True, np.diff(owner) > 0))
    opens, closes = _fitting_intervals(cone, first_rows, weight, step)
    nonempty = opens < closes
    if not nonempty.any():
        return np.asarray(weight)

    # Sweep along the line: a state is gained where its interval opens, and lost where it closes.
    gains = sizes[owner[first_rows]][nonempty]
    events = np.concatenate([opens[nonempty], closes[nonempty]])
    order = np.argsort(events)
    events = events[order]
    fitted_after = np.cumsum(np.concatenate([gains, -gains])[order])[:-1]
    is_wide = np.diff(events) > _NARROWEST_INTERVAL
    best = int(np.argmax(np.where(is_wide, fitted_after, 0)))
    moved = weight + events[best : best + 2].mean() * step
    return np.asarray(moved if moved.any() else weight)


def _fitting_intervals(
    cone: Cone, first_rows: Indices, weight: Floats, step: Floats
) -> tuple[Floats, Floats]:
    """For each state, the least and the greatest t at which `weight + t·step` fits it."""
    products = cone.unit @ weight
    slopes = cone.unit @ step
    crossings = -products / np.where(slopes == 0, _TINY_SLOPE, slopes)
    crossings = np.clip(crossings, -_LONGEST_MOVE, _LONGEST_MOVE)
    opens = np.maximum.reduceat(np.where(slopes >= 0, crossings, -_LONGEST_MOVE), first_rows)
    closes = np.minimum.reduceat(np.where(slopes < 0, crossings, _LONGEST_MOVE), first_rows)
    return opens, closes
