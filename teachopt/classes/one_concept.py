"""The fewest examples for one concept, and for a learner who may make mistakes.

An example *refutes* each concept that labels it otherwise than the target does. A greedy search
gives a first lesson. The model then finds a smaller one, or proves that there is none.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from teachopt.classes.check.one_concept import check_concept_lesson
from teachopt.classes.concept_class import ConceptClass, require_concepts
from teachopt.core.alignment import aligned, places
from teachopt.core.errors import InputError
from teachopt.core.labels import position
from teachopt.core.limits import MAX_NONZEROS, require_within
from teachopt.core.matrices import Floats, Indices
from teachopt.core.status import Status
from teachopt.lessons.concept_lesson import LEAST_SHARE, ROUNDING, ConceptLesson, Goal
from teachopt.lessons.lesson import Lesson
from teachopt.models.cover import Side, read_shown, set_cover
from teachopt.models.legend import Axis, Meaning, with_legend
from teachopt.models.noisy_learner import noisy_learner
from teachopt.models.origin import with_source
from teachopt.models.parts import Model
from teachopt.solvers.formulation import Solved, require_valid
from teachopt.solvers.outcome import Ending, trusted
from teachopt.solvers.rows import Rows, generate_rows
from teachopt.solvers.run import Run
from teachopt.solvers.session import LoadedModel
from teachopt.solvers.solver import Solver

if TYPE_CHECKING:
    from teachopt.models.point import Point

Prior = ArrayLike | Mapping[Any, float] | None
# Each round excludes one lesson that meets the goal only within the solver's tolerance.
_MOST_ROUNDS = 100


def teach_concept(
    concepts: ConceptClass,
    target: object,
    *,
    lost: int = 0,
    flipped: int = 0,
    noise: float | None = None,
    error: float | None = None,
    prior: Prior = None,
    solver: str | Solver = "highs",
    presolve: bool = True,
    time_limit: float | None = None,
    seed: int = 0,
    progress: bool = False,
) -> Lesson:
    """Find the fewest labelled examples that teach one concept of a class.

    Parameters
    ----------
    target
        The label of the concept.
    lost, flipped
        The lesson must work even if this many examples go missing, and this many others get the
        wrong label. The learner takes the concept that disagrees with the fewest examples.
    noise, error, prior
        For the noisy learner of Singla et al. (2014). It starts from the `prior`, by default
        uniform, and multiplies a concept's weight by `noise` for each example that contradicts it.
        It then draws a concept, which may be wrong on an expected share `error` of the elements.
    solver, presolve, time_limit, seed, progress
        As for `teach`.

    Returns
    -------
    Lesson
        Its `demonstrations` are (element, label) pairs, and its `curve` is the expected error after
        each example of its `order`. If it is "infeasible", it is the lesson that comes closest.

    Examples
    --------
    >>> from teachopt import families
    >>> teach_concept(families.parities(3), "000", flipped=1)
    Lesson(size=6, lower_bound=6, status='optimal')
    """
    run = Run(solver, presolve, time_limit, seed, progress)
    task = Task(concepts, target, lost=lost, flipped=flipped, noise=noise, error=error, prior=prior)
    with run.stage("lesson"):
        return _best_lesson(task, run)


class Task:
    """A class, as it differs from the target, and a goal.

    A learner without noise draws among the concepts that still fit, as it would at a noise of 0.
    """

    def __init__(self, concepts: ConceptClass, target: object, **keywords: Any) -> None:
        require_concepts(concepts, "teach_concept")
        require_within(concepts.matrix.size, MAX_NONZEROS, "cells in the class")
        self.concepts, self.row = concepts, position(concepts.concepts, target, "target")
        prior = _in_order(keywords.pop("prior", None), concepts)
        self.goal = goal = Goal(concepts.concepts[self.row], prior=prior, **keywords)
        self.prior = np.ones(len(concepts)) if goal.prior is None else np.array(goal.prior)
        if len(self.prior) != len(concepts):
            raise InputError(f"prior has {len(self.prior)} numbers, for {len(concepts)} concepts")
        if not self.prior[self.row] > LEAST_SHARE * self.prior.sum():
            raise InputError(f"prior must give the target a share above {LEAST_SHARE}")
        self.prior /= self.prior.sum()
        self.differs = concepts.matrix != concepts.matrix[self.row]
        self.distances = self.differs.sum(axis=1)
        self.useful = np.flatnonzero(self.differs.any(axis=0))
        self.shares = self.distances / max(len(concepts.domain), 1)
        self.noise = goal.noise or 0.0
        self.factors = np.where(self.differs, self.noise, 1)
        # More than there are elements is impossible already, and need not fit in an integer.
        enough = min(goal.refutations, len(concepts.domain) + 1)
        self.demands = np.where(np.arange(len(concepts)) == self.row, 0, enough)

    def refuted(self, shown: Indices) -> Indices:
        return np.asarray(self.differs[:, shown].sum(axis=1))

    def belief(self, refuted: Indices) -> Floats:
        return np.asarray(self.prior * self.noise**refuted)

    def error(self, shown: Indices) -> float:
        belief = self.belief(self.refuted(shown))
        return float(belief @ self.shares / belief.sum())

    def mistakes_with_each(self, refuted: Indices) -> Floats:
        """The numerator of the expected error, after one more example."""
        return np.asarray((self.belief(refuted) * self.shares) @ self.factors)

    def errors_with_each(self, refuted: Indices) -> Floats:
        belief = self.belief(refuted)
        return np.asarray((belief * self.shares) @ self.factors / (belief @ self.factors))

    def is_reached(self, shown: Indices) -> bool:
        if self.goal.error is None:
            return bool((self.refuted(shown) >= self.demands).all())
        return self.error(shown) <= self.goal.error * (1 + ROUNDING)

    def model(self, by_label: bool = False, error: float | None = None) -> Model:
        """For the noisy learner, `error` may take the place of the goal's."""
        elements = Axis(self.concepts.domain, by_label)
        rivals = Axis(self.concepts.concepts, by_label)
        columns, error = Side("elements", elements.indices()), error or self.goal.error
        if error is None:
            others = np.flatnonzero(self.demands)
            rows = Side("rivals", rivals.indices(others.tolist()))
            costs, demands = np.ones(len(elements.labels)), self.demands[others].astype(float)
            model = set_cover(self.differs[others], costs, columns, rows, demands)
            model.name = "robust-cover"
        else:
            worth, rows = self.prior * (self.shares - error), Side("rivals", rivals.indices())
            model = noisy_learner(self.differs, worth, self.noise, columns, rows)
        meanings = {"show": Meaning("show {!r}", elements), "cover": Meaning("refute {!r}", rivals)}
        return with_source(with_legend(model, **meanings), self)

    def lesson(self, shown: Indices, bound: float, stats: Callable[..., Any]) -> ConceptLesson:
        """`shown` is the closest that was found, if it does not reach the goal."""
        order = _greedy(self, self.errors_with_each, shown, lambda _: False)
        states, labels = sorted(shown.tolist()), self.concepts.matrix[self.row]
        status = Status.OPTIMAL if bound == len(shown) else Status.FEASIBLE
        obstacles, counts = [], {}
        if not self.is_reached(shown):
            status = Status.INFEASIBLE if bound == math.inf else Status.UNKNOWN
        if status is Status.INFEASIBLE and self.goal.noise is None:
            obstacles = np.flatnonzero(self.distances < self.demands).tolist()
            counts = {"nearest": int(self.distances[obstacles].min())}
        elif status is Status.INFEASIBLE:
            obstacles = [int((self.belief(self.refuted(shown)) * self.shares).argmax())]
        beliefs = self.prior * np.cumprod(self.factors[:, order].T, axis=0)
        lesson = ConceptLesson(
            name=self.concepts.name,
            method="exact",
            status=status,
            states=tuple(states),
            demonstrations=tuple((self.concepts.domain[i], bool(labels[i])) for i in states),
            cost=len(states),
            lower_bound=bound,
            order=tuple(order.tolist()),
            curve=tuple((beliefs @ self.shares / beliefs.sum(axis=1)).tolist()),
            agreement=1 - self.error(shown),
            undetermined={row: self.concepts.concepts[row] for row in obstacles},
            question=self.goal.remembered(),
            stats=stats(**counts),
        )
        if status is not Status.UNKNOWN:
            require_valid(check_concept_lesson(self.concepts, lesson))
        return lesson


def _in_order(prior: Any, concepts: ConceptClass) -> Any:
    if isinstance(prior, Mapping):
        values = list(prior.values())
        return [values[place] for place in places(prior, concepts.concepts, "prior")]
    if isinstance(prior, str) and prior == "uniform":
        return None
    return aligned(prior, "prior", concepts.concepts)


def _best_lesson(task: Task, run: Run) -> ConceptLesson:
    best = _covering(task, run) if task.goal.noise is None else _by_swaps(task, run)
    most = len(best) if task.is_reached(best) else math.inf
    bound = _counted_bound(task)

    def separate(point: "Point") -> Rows | None:
        if task.is_reached(shown := read_shown(point)):
            return None
        return Rows({"show": np.where(point["show"] > 0.5, -1.0, 1.0)[None]}, 1 - len(shown))

    with run.stoppable(), run.watching("size", lambda: (bound, most)):
        if bound < most or (0 < most < math.inf and not run.presolve):
            model = LoadedModel(task.model, run)
            if most < math.inf:
                model.add_rows({"show": -np.ones((1, len(task.concepts.domain)))}, 1 - most)
            for outcome in islice(generate_rows(model, separate), _MOST_ROUNDS):
                if outcome.ending is Ending.INFEASIBLE:
                    bound = most
                elif math.isfinite(outcome.bound):
                    bound = max(bound, math.ceil(trusted(outcome.bound)))
                shown = best if outcome.point is None else read_shown(outcome.point)
                if task.is_reached(shown):
                    best, most = shown, len(shown)
            if bound < most:
                run.give_up()
    if bound == math.inf and task.goal.noise is not None:
        best = _closest(task, run)
    return task.lesson(best, min(bound, most), run.stats)


def _counted_bound(task: Task) -> float:
    """At best, each example refutes every concept that errs too much, and no other."""
    if task.goal.error is None:
        return math.inf if (task.distances < task.demands).any() else int(task.demands.max())
    for size in range(len(task.useful) + 1):
        refuted = np.minimum(size, task.distances) * (task.shares > task.goal.error)
        belief = task.belief(refuted)
        if belief @ task.shares <= task.goal.error * (1 + 2 * ROUNDING) * belief.sum():
            return size
    return math.inf


def _greedy(
    task: Task,
    score: Callable[[Indices], Floats],
    among: Indices,
    is_done: Callable[[Indices], bool],
) -> Indices:
    """Add the example with the least score, until done or until none is left."""
    order, refuted = among[:0], np.zeros(len(task.prior), np.intp)
    while len(among) and not is_done(order):
        place = score(refuted)[among].argmin()
        refuted += task.differs[:, among[place]]
        order, among = np.append(order, among[place]), np.delete(among, place)
    return order


def _covering(task: Task, run: Run) -> Indices:
    """Refute each rival as often as the goal demands, or else wherever it differs."""
    demands, best = np.minimum(task.demands, task.distances), task.useful

    def is_done(shown: Indices) -> bool:
        run.check()
        return bool((task.refuted(shown) >= demands).all())

    with run.finishing():
        best = _greedy(task, lambda refuted: (refuted < demands) @ task.factors, best, is_done)
        for element in best[::-1]:
            if is_done(rest := best[best != element]):
                best = rest
    return best


def _by_swaps(task: Task, run: Run) -> Indices:
    """The better of two greedy lessons, made smaller while swaps make up for a lost example.

    The first is that of Singla et al., which they call STRICT. Neither may reach the goal.
    """
    best = task.useful

    def is_done(shown: Indices) -> bool:
        run.check()
        return task.is_reached(shown)

    with run.finishing():
        for score in (task.mistakes_with_each, task.errors_with_each):
            best = min(best, _greedy(task, score, task.useful, is_done), key=len)
    with run.stoppable():
        while run.presolve and len(best) > 1 and task.is_reached(best):
            shown = min((best[best != element] for element in best), key=task.error)
            while not is_done(shown):
                errors = task.errors_with_each(task.refuted(shown) - task.differs[:, shown].T)
                errors[:, shown] = math.inf
                if errors.min() >= task.error(shown) * (1 - ROUNDING):
                    return best
                place, element = np.unravel_index(errors.argmin(), errors.shape)
                shown[place] = element
            best = shown
    return best


def _closest(task: Task, run: Run) -> Indices:
    """The lesson of least error, by Dinkelbach's method: aim at the best so far, and overshoot."""
    best = task.useful
    with run.stoppable():
        # An example can do harm only by refuting a concept that errs less than the learner does.
        while ((task.shares > 0) & (task.shares < task.error(best))).any():
            model = LoadedModel(partial(task.model, error=task.error(best)), run)
            model.set_costs({"surplus": 1})
            if (outcome := model.solve()).ending is not Ending.OPTIMAL:
                run.give_up()
            found = best if outcome.point is None else read_shown(outcome.point)
            if task.error(found) >= task.error(best) * (1 - ROUNDING):
                break
            best = np.intersect1d(found, task.useful)
    return best


def robust_cover(
    concepts: ConceptClass,
    *,
    concept: object = None,
    lost: int = 0,
    flipped: int = 0,
    by_label: bool = False,
) -> Model:
    target = concepts.concepts[0] if concept is None else concept
    return Task(concepts, target, lost=lost, flipped=flipped).model(by_label)


def noisy_model(
    concepts: ConceptClass,
    *,
    concept: object = None,
    noise: float = 0.5,
    error: float = 0.05,
    prior: Prior = None,
    by_label: bool = False,
) -> Model:
    target = concepts.concepts[0] if concept is None else concept
    return Task(concepts, target, noise=noise, error=error, prior=prior).model(by_label)


def read_lesson(task: Task, solved: Solved) -> Lesson | None:
    """None if the point does not reach the goal."""
    if solved.point is None:
        lesson = _best_lesson(task, solved.run)
        solved.run.check()
        if lesson.status is not Status.INFEASIBLE:
            raise solved.wrongly_infeasible()
        return replace(lesson, stats=solved.stats(lesson.stats))
    if not task.is_reached(shown := read_shown(solved.point)):
        return None
    changed = solved.changed or solved.costs is not None
    bound = max(solved.whole_bound(), 0) if solved.has_bound and not changed else 0
    lesson = task.lesson(shown, min(bound, len(shown)), lambda: solved.stats({}))
    return replace(lesson, question=replace(task.goal, changed_model=changed).remembered())
