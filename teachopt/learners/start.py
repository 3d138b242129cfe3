"""A first lesson: rows that stand for their classes."""

import numpy as np
from scipy import sparse

from teachopt.core.errors import InputError
from teachopt.core.matrices import Floats, Indices, Matrix, dense, take_rows
from teachopt.learners.task import Rows, Task
from teachopt.problems.pool import Pool, narrowed_pool, numeric_rows

# Tuning values: the most rows of a class among which its medoids are sought; the arithmetic of that
# for all classes, where comparing rows costs as much as choosing so many; and its rounds.
_MOST_COMPARED = 1_000
_MOST_STEPS = 2e8
_COMPARING_COST = 10
_ROUNDS = 5


def first_lesson(task: Task, size: int, random: np.random.Generator) -> Rows:
    """Medoids where the rows are numbers, and random rows otherwise. It keeps `per_class`."""
    points = points_of(task)
    passes = size + _COMPARING_COST * len(task.present)
    compared = min(_MOST_COMPARED, int(np.sqrt(_MOST_STEPS / passes)))
    rows: list[int] = []
    for members, count in zip(task.allowed_by_class, _quotas(task, size), strict=True):
        members = random.permutation(members)[: max(compared, count)]
        if points is not None and 0 < count <= len(members) // 2:
            members = members[_medoids(squared_distances(take_rows(points, members)), count)]
        rows.extend(members[:count].tolist())
    return tuple(sorted(rows))


def points_of(task: Task) -> Matrix | None:
    """The rows as points, if they are."""
    try:
        return (
            numeric_rows(narrowed_pool(task.instance)) if isinstance(task.instance, Pool) else None
        )
    except InputError:
        return None


def squared_distances(points: Matrix) -> Floats:
    """Between every two, up to a factor and roughly: they only guide the search."""
    points = points.astype(np.float64)
    if not sparse.issparse(points):
        points -= points.mean(axis=0)
    points /= abs(points).max() or 1
    products = dense(points @ points.T)
    squares = products.diagonal()
    return np.asarray(np.maximum(squares[:, None] + squares - 2 * products, 0))


def _quotas(task: Task, size: int) -> list[int]:
    """Rows for each class: evenly, and first for those with the most targets."""
    room = np.minimum([len(rows) for rows in task.allowed_by_class], task.most_of_class)
    quotas = np.minimum(room, task.least_of_class)
    wanted, shown = task.counts(task.targets), task.counts(task.question.shown)
    for _ in range(size - quotas.sum()):
        order = np.lexsort((-wanted, quotas + shown, wanted == 0, quotas == room))
        quotas[order[0]] += 1
    return list(quotas.tolist())


def _medoids(distances: Floats, count: int) -> Indices:
    """Greedy facility location, and then each medoid moves to the middle of its cluster."""
    chosen = np.zeros(count, np.intp)
    nearest = np.full(len(distances), np.inf)
    for place in range(count):
        costs = np.minimum(distances, nearest).sum(axis=1)
        costs[chosen[:place]] = np.inf
        chosen[place] = costs.argmin()
        nearest = np.minimum(nearest, distances[chosen[place]])
    for _ in range(_ROUNDS):
        cluster = distances[chosen].argmin(axis=0)
        cluster[chosen] = np.arange(count)
        for place in range(count):
            members = np.flatnonzero(cluster == place)
            chosen[place] = members[distances[np.ix_(members, members)].sum(axis=1).argmin()]
    return chosen
