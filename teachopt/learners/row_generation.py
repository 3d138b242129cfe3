"""Solving a learner's model, and adding the rows that its optimum violates."""

import math
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from teachopt.core.errors import SolverError
from teachopt.core.limits import MAX_MODEL_SIZE
from teachopt.learners.base import Cut, ModelledLearner
from teachopt.learners.bounds import Bounds
from teachopt.learners.facts import FactBook
from teachopt.learners.trials import Judge, Trial
from teachopt.solvers.outcome import Ending, trusted
from teachopt.solvers.rows import Rows, generate_rows

if TYPE_CHECKING:
    from teachopt.models.point import Point

# A proof can take exponential time. The fixed effort ends after so many solves, or once the solver
# has searched so many nodes, or the nonzeros that it was given add up to so many. Tuning values.
_MOST_SOLVES = 300
_MOST_NODES = 3_000
_MOST_NONZEROS_SOLVED = 600_000
# A weak model is set aside after this many solves in which its optimum did not rise.
_MOST_LEVEL_SOLVES = 30


class RowGeneration:
    """Every lesson keeps the rows so far, so the optimum of each round is a bound."""

    def __init__(self, judge: Judge, learner: ModelledLearner, bounds: Bounds) -> None:
        self._judge, self._task, self._run = judge, judge.task, judge.run
        self._learner, self._bounds = learner, bounds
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
        if len(self.book) == 0:
            self._taken(self._learner.first_cuts(self._task.targets))
        if self._is_over() or is_enough():
            return
        from teachopt.solvers.gateway import LoadedModel

        def separate(_: "Point") -> Rows | None:
            cuts = self._cuts_against(trial)
            return None if self._is_over() or is_enough() else self.book.rows(cuts)

        model = LoadedModel(lambda: self.book.model(self._learner.formulation), self._run)
        for outcome in generate_rows(model, separate, self._start):
            if outcome.ending is Ending.INFEASIBLE:
                self._take_infeasible()
            elif math.isfinite(outcome.bound):
                self._take_bound(math.ceil(trusted(outcome.bound)))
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
        if best is None or not (self._judge.has_reached or task.question.budget is not None):
            return None
        return {
            "show": np.isin(task.allowed, best.rows),
            "missed": np.isin(self.book.missable, self._judge.erring(best)),
        }

    def _judged(self, point: "Point") -> Trial:
        rows = tuple(point.chosen("show"))
        if len(rows) > self._task.most_size or not self._task.is_balanced(rows):
            raise self._wrong("returned a point that breaks the model")
        trial = self._judge.offer_even_if_stopped(rows)
        self._bounds.require_true_of(self._judge.best or trial, self._task, self._run.solver.name)
        return trial

    def _take_bound(self, bound: int) -> None:
        self._level_solves = 0 if bound > self._optimum else self._level_solves + 1
        self._optimum = max(self._optimum, bound)
        self._bounds.take_optimum(bound, self._task)

    def _take_infeasible(self) -> None:
        if self._judge.has_reached or self._task.question.budget is not None:
            raise self._wrong("says infeasible, yet an answer exists")
        self._bounds.most_right = min(self._bounds.most_right, self._task.needed - 1)

    def _taken(self, cuts: Iterable[Cut]) -> list[Cut]:
        """The new ones, of as many as there is time and room for."""
        new = []
        for cut in cuts:
            new += self.book.add([cut])
            if self.book.nonzeros > MAX_MODEL_SIZE or not self._run.remaining:
                break
        return new

    def _wrong(self, fault: str) -> SolverError:
        return SolverError(f"solver {self._run.solver.name!r} {fault}")
