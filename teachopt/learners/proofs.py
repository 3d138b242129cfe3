"""Bounding a named learner's lesson: by trying every small one, or by solving a model."""

import math
from collections.abc import Callable, Iterable, Iterator
from itertools import combinations, islice
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from teachopt.core.bits import bits_of, indices, lowest
from teachopt.core.errors import SolverError
from teachopt.core.limits import MAX_MODEL_SIZE
from teachopt.core.matrices import Floats, Indices, Matrix
from teachopt.learners.judge import Bounds, Judge, Trial, model_unit
from teachopt.learners.learner import Cut, LessonRows, Task
from teachopt.models.legend import Axis
from teachopt.solvers.outcome import Ending, trusted
from teachopt.solvers.rows import Rows, generate_rows

if TYPE_CHECKING:
    from teachopt.models.parts import Model
    from teachopt.models.point import Point

# Tuning values: the effort of passing over all lessons that differ in their last row, and that of
# looking for a necessary set, as a multiple of a fit's.
_EFFORT_OF_A_PASS = 0.05
_FITS_PER_SET = 3
_ENDLESS = 2**62


class Enumeration:
    """Tries every small lesson. A learner may name *necessary sets*: no lesson is right on every
    target without a row from each, so one that misses a set needs no fit. Sets are bits here."""

    def __init__(self, judge: Judge, bounds: Bounds) -> None:
        self._judge, self._task, self._bounds = judge, judge.task, bounds
        task = judge.task
        self._uses_sets = task.must_be_all_right and judge.learner.has_necessary_sets
        self._allowed: list[int] = task.allowed.tolist()
        self._targets_by_class = task.counts(task.targets) * np.array(task.class_weights, object)
        self._sets: list[int] = []
        self._sets_with = [0] * len(self._allowed)
        self._last_effort = math.inf

    def spend(self, effort: float, below: float = math.inf) -> None:
        """Go through the sizes in turn, as far as this effort covers, and if smallest is the
        goal, only `below` this one."""
        judge, task, bounds = self._judge, self._task, self._bounds
        self._last_effort = judge.effort + effort
        if task.question.budget is not None:
            # More rows may teach less, so only all the sizes together prove anything.
            sizes = range(task.least_size, task.most_size + 1)
            if self._can_afford(sizes) and all(map(self._try_all, sizes)):
                bounds.most_right = int(judge.best_right)
            return
        for size in range(bounds.least_size, task.most_size + 1):
            if size >= below or not self._can_afford([size]) or not self._try_all(size):
                return
            bounds.least_size = size + 1

    def _can_afford(self, sizes: Iterable[int]) -> bool:
        effort = self._judge.effort
        for size in sizes:
            if self._uses_sets:
                effort += self._count(max(size - 1, 0)) * _EFFORT_OF_A_PASS
            else:
                effort += self._count(size) * self._effort_of_a_fit(size)
            if effort > self._last_effort:
                return False
        return True

    def _count(self, size: int) -> int:
        return min(math.comb(len(self._allowed), size), _ENDLESS)

    def _effort_of_a_fit(self, size: int) -> float:
        return self._judge.learner.effort(size + len(self._task.question.shown))

    def _try_all(self, size: int) -> bool:
        """Whether every lesson of this size was surely judged, and the bounds are still not met."""
        judge = self._judge
        lessons = (
            self._sifted(size) if self._uses_sets and size else combinations(self._allowed, size)
        )
        refused: list[Trial] = []
        while not self._bounds.are_met(judge):
            judge.run.check()
            if self._uses_sets and judge.effort > self._last_effort:
                return False
            batch = list(islice(lessons, judge.learner.fits_at_once))
            if not batch:
                return judge.doubt is None and all(map(judge.is_sure, refused))
            for trial in judge.offered(list(filter(self._may_be_better, batch))):
                if trial.margins is None:
                    refused.append(trial)
                elif self._uses_sets:
                    self._learn_from(trial)
        return False

    def _may_be_better(self, rows: LessonRows) -> bool:
        task, judge = self._task, self._judge
        if not task.is_balanced(rows):
            return False
        if judge.learner.unseen_classes != 0 or judge.best is None:
            return True
        within_reach = self._targets_by_class[task.counts(task.seen(rows)) > 0].sum()
        return bool(within_reach >= min(judge.best.right + 1, task.needed))

    def _sifted(self, size: int) -> Iterator[LessonRows]:
        """The lessons with a row from each necessary set, of those known when its turn comes."""
        everyone = (1 << len(self._allowed)) - 1
        for first in combinations(range(len(self._allowed)), size - 1):
            self._judge.run.check()
            self._judge.effort += _EFFORT_OF_A_PASS
            after = first[-1] + 1 if first else 0
            lasts = everyone >> after << after
            while lasts := self._completing(first, lasts):
                last = lowest(lasts)
                lasts &= lasts - 1
                yield tuple(self._allowed[place] for place in (*first, last))

    def _completing(self, first: tuple[int, ...], lasts: int) -> int:
        """Those of `lasts` that are in every necessary set that the `first` rows miss."""
        missed = (1 << len(self._sets)) - 1
        for place in first:
            missed &= ~self._sets_with[place]
        while missed and lasts:
            newest = missed.bit_length() - 1
            lasts &= self._sets[newest]
            missed ^= 1 << newest
        return lasts

    def _learn_from(self, trial: Trial) -> None:
        task, judge = self._task, self._judge
        erring = judge.erring(trial)
        if len(erring) == 0:
            return
        judge.effort += _FITS_PER_SET * self._effort_of_a_fit(len(trial.rows))
        cut = next(judge.learner.necessary_sets(task.seen(trial.rows), erring), None)
        if cut is not None and not task.is_shown[cut.helpers].any():
            members = bits_of(np.isin(task.allowed, cut.helpers))
            for place in indices(members).tolist():
                self._sets_with[place] |= 1 << len(self._sets)
            self._sets.append(members)


class FactBook:
    """The distinct cuts so far. Rows that are shown or forbidden are constants in them."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self.missable = task.targets[:0] if task.must_be_all_right else task.targets
        self.cuts: dict[tuple[object, ...], Cut] = {}
        self.nonzeros = 0

    def add(self, cut: Cut) -> Cut | None:
        """The cut on the allowed rows. None if it is not new, or if every lesson keeps it."""
        task = self._task
        rivals = cut.rivals[~task.is_shown[cut.rivals]]
        if task.is_shown[cut.helpers].any() or not task.is_allowed[rivals].all():
            return None
        helpers = cut.helpers[task.is_allowed[cut.helpers]]
        targets, errors = (cut.targets, cut.errors) if len(self.missable) else (self.missable, 1)
        key = helpers.tobytes(), rivals.tobytes(), targets.tobytes(), errors
        if key in self.cuts:
            return None
        self.cuts[key] = Cut(helpers, rivals, targets, errors)
        self.nonzeros += len(helpers) + len(rivals) + len(targets)
        return self.cuts[key]

    def model(self, formulation: str) -> "Model":
        from teachopt.models.lessons import LessonModel

        task, unit = self._task, model_unit(self._task)
        has_budget = task.question.budget is not None
        counted = "targets that the learner gets wrong" if has_budget else "rows in the lesson"
        class_weights = np.array([weight / unit for weight in task.class_weights])
        lesson = LessonModel(
            formulation,
            f"It minimizes the number of {counted}.",
            task.question,
            task.allowed,
            self.missable.tolist(),
            weights=class_weights[task.class_of[self.missable]],
            most_missed=(task.total - task.needed) / unit,
        )
        lesson.add_rows(*self.rows(list(self.cuts.values())))
        if task.question.per_class is not None:
            classes = Axis(task.classes, task.question.labels is not None).indices()
            by_class = zip(classes, task.allowed_by_class, strict=True)
            members = {label: rows for label, rows in by_class if len(rows)}
            lesson.limit_classes(members, task.least_of_class, task.most_of_class)
        return lesson.model

    def rows(self, cuts: list[Cut]) -> Rows:
        """e·(Σ_{helpers} show[s] + Σ_{rivals} (1 − show[s])) + Σ_{targets} missed[t] ≥ e

        Here e is a cut's number of errors.
        """
        allowed = self._task.allowed
        errors = np.array([cut.errors for cut in cuts], float)
        helpers = _rows_over(allowed, [cut.helpers for cut in cuts], errors)
        rivals = _rows_over(allowed, [cut.rivals for cut in cuts], errors)
        missed = _rows_over(self.missable, [cut.targets for cut in cuts], np.ones(len(cuts)))
        return Rows({"show": helpers - rivals, "missed": missed}, errors - rivals.sum(axis=1))


def _rows_over(columns: Indices, lists: list[Indices], values: Floats) -> Matrix:
    """A row for each list, with its value wherever the list has one of these sorted `columns`."""
    counts = [len(items) for items in lists]
    places = np.searchsorted(columns, np.concatenate([columns[:0], *lists]))
    starts = np.cumsum([0, *counts])
    shape = len(lists), len(columns)
    return sparse.csr_array((np.repeat(values, counts), places, starts), shape=shape)


# Solving a learner's model, and adding the rows that its optimum violates.

# A proof can take exponential time. The fixed effort ends after so many solves, or once the solver
# has searched so many nodes, or the nonzeros that it was given add up to so many. Tuning values.
_MOST_SOLVES = 300
_MOST_NODES = 3_000
_MOST_NONZEROS_SOLVED = 600_000
# A weak model is set aside after this many solves in which its optimum did not rise.
_MOST_LEVEL_SOLVES = 30


class RowGeneration:
    """Every lesson keeps the rows so far, so the optimum of each round is a bound."""

    def __init__(self, judge: Judge, bounds: Bounds) -> None:
        self._judge, self._task, self._run = judge, judge.task, judge.run
        self._learner, self._bounds = judge.learner, bounds
        self.book = FactBook(judge.task)
        self._is_stuck = False
        self._optimum = self._level_solves = 0

    def spend_fixed_effort(self) -> None:
        nodes_before, nonzeros, solves = self._run.nodes or 0, 0, 0

        def is_spent() -> bool:
            nonlocal nonzeros, solves
            nonzeros += self.book.nonzeros + len(self._task.class_of)
            solves += 1
            nodes = (self._run.nodes or 0) - nodes_before
            is_long = solves > _MOST_SOLVES or nodes > _MOST_NODES
            return is_long or nonzeros > _MOST_NONZEROS_SOLVED or self._has_stalled()

        self._solve_until(is_spent)

    def go_on(self) -> None:
        """To the proof; but where the search has other use for the time, only while it gains."""
        self._solve_until(lambda: self._run.presolve and self._has_stalled())

    def _solve_until(self, is_enough: Callable[[], bool]) -> None:
        """`is_enough` is asked once before each solve."""
        if self._is_over():
            return
        if not self.book.cuts:
            self._taken(self._learner.first_cuts(self._task.targets))
        if self._is_over() or is_enough():
            return
        from teachopt.solvers.session import LoadedModel

        def separate(_: "Point") -> Rows | None:
            cuts = self._cuts_against(trial)
            return None if self._is_over() or is_enough() else self.book.rows(cuts)

        model = LoadedModel(lambda: self.book.model(self._learner.formulation or ""), self._run)
        for outcome in generate_rows(model, separate, self._start):
            if outcome.ending is Ending.INFEASIBLE:
                self._take_infeasible()
            elif math.isfinite(outcome.bound):
                self._take_bound(outcome.bound)
            if outcome.point is not None:
                trial = self._judged(outcome.point)

    def _has_stalled(self) -> bool:
        return self._learner.has_weak_model and self._level_solves >= _MOST_LEVEL_SOLVES

    def _is_over(self) -> bool:
        is_too_large = self.book.nonzeros > MAX_MODEL_SIZE
        return self._is_stuck or is_too_large or self._bounds.are_met(self._judge)

    def _cuts_against(self, trial: Trial) -> list[Cut]:
        """The new facts that account for its errors, unless the bounds are met."""
        judge = self._judge
        if self._bounds.are_met(judge):
            return []
        cuts = self._learner.cuts(self._task.seen(trial.rows), judge.erring(trial))
        new = self._taken(cuts) if judge.is_sure(trial) else []
        # With no new row, the solver would only give the same point again.
        self._is_stuck = not new
        return new

    def _start(self) -> dict[str, ArrayLike] | None:
        best, task = self._judge.best, self._task
        if best is None or not self._judge.has_answer:
            return None
        return {
            "show": np.isin(task.allowed, best.rows),
            "missed": np.isin(self.book.missable, self._judge.erring(best)),
        }

    def _judged(self, point: "Point") -> Trial:
        solver = self._run.solver.name
        rows = tuple(self._task.allowed[point.places("show")].tolist())
        if len(rows) > self._task.most_size or not self._task.is_balanced(rows):
            raise SolverError(f"solver {solver!r} returned a point that breaks the model")
        trial = self._judge.offer_even_if_stopped(rows)
        self._bounds.require_true_of(self._judge.best or trial, self._task, solver)
        return trial

    def _take_bound(self, bound: float) -> None:
        whole = math.ceil(trusted(bound))
        self._level_solves = 0 if whole > self._optimum else self._level_solves + 1
        self._optimum = max(self._optimum, whole)
        self._bounds.take_optimum(bound, self._task)

    def _take_infeasible(self) -> None:
        if self._judge.has_answer:
            name = self._run.solver.name
            raise SolverError(f"solver {name!r} says infeasible, yet an answer exists")
        self._bounds.most_right = min(self._bounds.most_right, self._task.needed - 1)

    def _taken(self, cuts: Iterable[Cut]) -> list[Cut]:
        """The new ones, of as many as there is time and room for."""
        new = []
        for cut in cuts:
            if added := self.book.add(cut):
                new.append(added)
            if self.book.nonzeros > MAX_MODEL_SIZE or not self._run.remaining:
                break
        return new
