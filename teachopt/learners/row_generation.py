"""Solving a learner's model, and adding the rows that its optimum violates."""

import math
from collections.abc import Iterable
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

if TYPE_CHECKING:
    from teachopt.solvers.gateway import LoadedModel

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
        self._loaded: LoadedModel | None = None
        self._is_stuck = False
        self._optimum = self._level_solves = 0

    def spend_fixed_effort(self) -> None:
        if self._is_over():
            return
        self._seed()
        nodes_before, nonzeros = self._run.nodes or 0, 0
        for _ in range(_MOST_SOLVES):
            nonzeros += self.book.nonzeros + len(self._task.class_of)
            nodes = (self._run.nodes or 0) - nodes_before
            is_spent = nodes > _MOST_NODES or nonzeros > _MOST_NONZEROS_SOLVED
            if is_spent or self._is_over() or self._has_stalled():
                return
            self._round()

    def go_on(self) -> None:
        """To the proof; but where the search has other use for the time, only while it gains."""
        while not (self._is_over() or (self._run.presolve and self._has_stalled())):
            self._seed()
            self._round()

    def _seed(self) -> None:
        if len(self.book) == 0 and self._loaded is None:
            self._taken(self._learner.first_cuts(self._task.targets))

    def _has_stalled(self) -> bool:
        return self._learner.has_weak_model and self._level_solves >= _MOST_LEVEL_SOLVES

    def _is_over(self) -> bool:
        is_too_large = self.book.nonzeros > MAX_MODEL_SIZE
        return self._is_stuck or is_too_large or self._bounds.are_met(self._judge)

    def _round(self) -> None:
        from teachopt.models.cover import read_shown
        from teachopt.solvers.gateway import LoadedModel

        if self._loaded is None:
            self._loaded = LoadedModel(
                lambda: self.book.model(self._learner.formulation), self._run
            )
        outcome = self._loaded.solve(self._start())
        if outcome.ending is Ending.INFEASIBLE:
            self._take_infeasible()
            return
        if math.isfinite(outcome.bound):
            self._take_bound(math.ceil(trusted(outcome.bound)))
        if outcome.point is None:
            self._run.give_up()
            self._run.check()
            return
        with self._run.regardless():
            trial = self._judged(tuple(read_shown(outcome.point).tolist()))
        self._bounds.require_true_of(self._judge.best or trial, self._task, self._run.solver.name)
        self._run.check()
        if not self._bounds.are_met(self._judge):
            cuts = self._learner.cuts(self._task.seen(trial.rows), self._judge.erring(trial))
            self._add(self._taken(cuts) if self._judge.is_sure(trial) else [])

    def _start(self) -> dict[str, ArrayLike] | None:
        best, task = self._judge.best, self._task
        if best is None or not (self._judge.has_reached or task.question.budget is not None):
            return None
        return {
            "show": np.isin(task.allowed, best.rows),
            "missed": np.isin(self.book.missable, self._judge.erring(best)),
        }

    def _judged(self, rows: tuple[int, ...]) -> Trial:
        if len(rows) > self._task.most_size or not self._task.is_balanced(rows):
            raise self._wrong("returned a point that breaks the model")
        return self._judge.offer(rows)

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

    def _add(self, cuts: list[Cut]) -> None:
        assert self._loaded is not None
        # With no new row, the solver would only give the same point again.
        self._is_stuck = not cuts
        if cuts and not self._is_over():
            facts = self.book.facts(cuts)
            self._loaded.add_rows({"show": facts.show, "missed": facts.missed}, facts.least)

    def _wrong(self, fault: str) -> SolverError:
        return SolverError(f"solver {self._run.solver.name!r} {fault}")
