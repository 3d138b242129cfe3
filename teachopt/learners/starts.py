"""First lessons for a search: rows that stand for their classes, chosen with no fit."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from teachopt.core.errors import InputError
from teachopt.core.matrices import Floats, Indices, Matrix, dense, take_rows
from teachopt.learners.judge import Judge
from teachopt.learners.learner import LessonRows, Task
from teachopt.lessons.pool import Pool, narrowed_pool, numeric_rows

# Tuning values: the most rows of a class among which its medoids are sought; the arithmetic of that
# for all classes, where comparing rows costs as much as choosing so many; and its rounds.
_MOST_COMPARED = 1_000
_MOST_STEPS = 2e8
_COMPARING_COST = 10
_ROUNDS = 5


def first_lesson(task: Task, size: int, random: np.random.Generator) -> LessonRows:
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
    if not isinstance(task.instance, Pool):
        return None
    try:
        return numeric_rows(narrowed_pool(task.instance))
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


# Tuning values for the stand-in learner. It is scored on so many targets, chooses among so many
# rows, and makes so many sweeps if they take no more than so many scores in all.
_MOST_TARGETS, _MOST_CANDIDATES = 2_500, 2_500
_SWEEPS, _MOST_SCORES = 3, 3e8
_SHARPNESSES = (10, 20, 5)
# Added to each chance, so that a hopeless target has no say.
_LEAST_CHANCE = 0.05
# These keep the odds clear of float32's underflow.
_LOWEST_SCORE, _LEAST_ODDS = -70, 1e-35


def swept_lessons(judge: Judge, start: LessonRows) -> Iterator[LessonRows]:
    """Lessons with the same classes as `start`, each the best found for a stand-in learner.

    The stand-in scores a class by a row's mean inner product with the class's rows in the lesson,
    or if the learner `goes_by_nearest`, by its distance from the nearest. So one array operation
    can try every replacement for a row.
    """
    task, points = judge.task, points_of(judge.task)
    if points is None or not start or len(task.present) < 2 or len(task.targets) == 0:
        return
    stand_in = _StandIn(judge, points, start)
    for sharpness in _SHARPNESSES:
        yield stand_in.swept(sharpness)


class _StandIn:
    def __init__(self, judge: Judge, points: Matrix, start: LessonRows) -> None:
        task, run, by_nearest = judge.task, judge.run, judge.learner.goes_by_nearest
        self._run, self._by_nearest = run, by_nearest
        share = _MOST_CANDIDATES // len(task.present) + 1
        drawn = [run.random.permutation(rows)[:share] for rows in task.allowed_by_class]
        self._rows = np.unique(np.concatenate([task.seen(start), *drawn]))
        self._class_of, self._is_allowed = task.class_of[self._rows], task.is_allowed[self._rows]
        self._shown = np.searchsorted(self._rows, task.question.shown).tolist()
        self._lesson: list[int] = np.searchsorted(self._rows, start).tolist()
        weights = task.weights
        # Each class that weighs much keeps its targets in the sample.
        chances = np.minimum(1, weights * (_MOST_TARGETS / len(weights)))
        places = np.flatnonzero(run.random.random(len(weights)) < chances)
        self._wanted = task.class_of[task.targets[places]]
        self._weights = (weights / chances)[places].astype(np.float32)
        self._likeness = _likeness(points, self._rows, task.targets[places], by_nearest)
        self._class_count = len(task.classes)

    def swept(self, sharpness: float) -> LessonRows:
        """Replace each row in turn by the best of its class, starting from the last lesson."""
        lesson, every_target = self._lesson, np.arange(len(self._wanted))
        odds = np.array(
            [self._odds(self._members(label), sharpness) for label in range(self._class_count)]
        )
        scores = len(lesson) * self._likeness.size / self._class_count
        for _ in range(int(np.clip(_MOST_SCORES / len(_SHARPNESSES) // scores, 1, _SWEEPS))):
            before = lesson.copy()
            for place, row in enumerate(before):
                self._run.check()
                label = self._class_of[row]
                others = [member for member in self._members(label) if member != row]
                is_free = (self._class_of == label) & self._is_allowed
                is_free[others] = False
                candidates = np.flatnonzero(is_free)
                tried = self._odds(others, sharpness, candidates)
                odds[label] = 0
                own = np.where(self._wanted == label, tried, odds[self._wanted, every_target])
                chances = own / (tried + (odds.sum(axis=0) + np.float32(_LEAST_ODDS)))
                best = (np.log(chances + np.float32(_LEAST_CHANCE)) @ self._weights).argmax()
                lesson[place], odds[label] = int(candidates[best]), tried[best]
            if lesson == before:
                break
        return tuple(sorted(self._rows[lesson].tolist()))

    def _members(self, label: int) -> list[int]:
        return [row for row in (*self._shown, *self._lesson) if self._class_of[row] == label]

    def _odds(self, members: list[int], sharpness: float, added: Indices | None = None) -> Floats:
        """Of a class with these rows, for each target; or with each one of those `added` too."""
        known, count = self._likeness[members], len(members) + (added is not None)
        if self._by_nearest:
            scores = known.max(axis=0, initial=-np.inf)
            scores = scores if added is None else np.maximum(scores, self._likeness[added])
        elif count == 0:
            return np.zeros(known.shape[1], np.float32)
        else:
            scores = (known.sum(axis=0) + (0 if added is None else self._likeness[added])) / count
        return np.asarray(np.exp(np.maximum(scores * np.float32(sharpness), _LOWEST_SCORE)))


def _likeness(points: Matrix, rows: Indices, targets: Indices, by_nearest: bool) -> Floats:
    """For each row and target: their inner product, or minus their squared distance.

    The points are centered, and have a mean square norm of 1. A target's best is shifted to 0.
    """
    one, other = (take_rows(points, some).astype(np.float64) for some in (rows, targets))
    largest = max(abs(one).max(), abs(other).max()) or 1
    one, other = one / largest, other / largest
    if not sparse.issparse(one):
        one, other = one - other.mean(axis=0), other - other.mean(axis=0)
    center = np.asarray(other.mean(axis=0)).ravel()
    products = dense(one @ other.T) - (one @ center)[:, None]
    squares = (one * one).sum(axis=1) - 2 * (one @ center) + center @ center
    likeness = 2 * products - squares[:, None] if by_nearest else products
    likeness = (likeness - likeness.max(axis=0)) / (squares.mean() or 1)
    return np.asarray(likeness, np.float32)
