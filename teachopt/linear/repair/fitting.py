"""Weights that fit many states, when none fits them all."""

from collections.abc import Iterator

import numpy as np

from teachopt.cones.cone import Cone, slack
from teachopt.core.matrices import Floats, Indices, Mask
from teachopt.solvers.run import Run

_REWEIGHTINGS = 5
_LINE_SEARCHES, _LINE_SEARCH_ROWS = 600, 6_000_000
_MOST_LP_STATES = 3_000


def fitted_states(cone: Cone, owner: Indices, count: int, weight: Floats) -> Mask:
    """The states whose differences are all positive, beyond noise and rounding."""
    wrong = cone.unit @ weight <= 2 * slack(cone, weight)
    return np.asarray(np.bincount(owner[wrong], minlength=count) == 0)


def promising_weights(cone: Cone, owner: Indices, sizes: Floats, run: Run) -> Iterator[Floats]:
    """A reweighted LP, then exact searches along random lines. `owner` is sorted."""
    found = []
    for weight in _by_least_violation(cone, owner, sizes, run):
        found.append(weight)
        yield weight
    found.append(run.random.standard_normal(cone.width))
    weight = max(
        found, key=lambda w: sizes @ fitted_states(cone, owner, len(sizes), w) if w.any() else -1
    )
    for _ in range(max(10, min(_LINE_SEARCHES, _LINE_SEARCH_ROWS // len(cone)))):
        run.check()
        weight = _best_on_line(cone, owner, sizes, weight, run.random.standard_normal(cone.width))
        yield weight


def _by_least_violation(cone: Cone, owner: Indices, sizes: Floats, run: Run) -> Iterator[Floats]:
    """Each round cares less about the states that were far off, and so comes nearer a count."""
    from teachopt.models.cones import read_weight
    from teachopt.models.policies import least_violation, read_slacks
    from teachopt.solvers.gateway import LoadedModel

    states = np.sort(run.random.permutation(len(sizes))[:_MOST_LP_STATES])
    rows = np.flatnonzero(np.isin(owner, states))
    places = np.searchsorted(states, owner[rows])
    model = LoadedModel(lambda: least_violation(cone.unit[rows], places, sizes[states]), run)
    for _ in range(_REWEIGHTINGS):
        if (point := model.solve().point) is None:
            return
        yield read_weight(point)
        costs = sizes[states] / (1 + read_slacks(point)) ** 2
        model.set_costs({"slack": costs})


def _best_on_line(
    cone: Cone, owner: Indices, sizes: Floats, weight: Floats, step: Floats
) -> Floats:
    """Each state fits on an interval of the line; move to where the most overlap."""
    weight = weight / abs(weight).max()
    now, change = cone.unit @ weight, cone.unit @ step
    starts = np.flatnonzero(np.append(True, np.diff(owner) > 0))
    crossing = np.clip(-now / np.where(change == 0, 1e-200, change), -1e3, 1e3)
    opens = np.maximum.reduceat(np.where(change >= 0, crossing, -1e3), starts)
    closes = np.minimum.reduceat(np.where(change < 0, crossing, 1e3), starts)
    gains = sizes[owner[starts]][opens < closes]
    events = np.concatenate([opens[opens < closes], closes[opens < closes]])
    if len(events) == 0:
        return np.asarray(weight)
    order = np.argsort(events)
    fitted = np.cumsum(np.concatenate([gains, -gains])[order])[:-1]
    best = int(np.argmax(fitted * (np.diff(events[order]) > 1e-9)))
    moved = weight + events[order[best : best + 2]].mean() * step
    return np.asarray(moved if moved.any() else weight)
