"""Trying every small lesson."""

import math
from collections.abc import Iterator
from itertools import combinations, islice

import numpy as np

from teachopt.core.bits import bits_of, indices, lowest
from teachopt.learners.bounds import Bounds
from teachopt.learners.task import Rows
from teachopt.learners.trials import Judge, Trial

# Tuning values: the effort of passing over all lessons that differ in their last row, and that of
# looking for a necessary set, as a multiple of a fit's.
_EFFORT_OF_A_PASS = 0.05
_FITS_PER_SET = 3
_ENDLESS = 2**62


class Enumeration:
    """A learner may name *necessary sets*: no lesson is right on every target without a row from
    each. A lesson that misses one needs no fit. Sets of rows, and of sets, are bits here."""

    def __init__(self, judge: Judge, bounds: Bounds) -> None:
        self._judge, self._task, self._bounds = judge, judge.task, bounds
        task = judge.task
        self._uses_sets = task.must_be_all_right and judge.learner.has_necessary_sets
        self._allowed: list[int] = task.allowed.tolist()
        self._targets_by_class = task.counts(task.targets)
        self._sets: list[int] = []
        self._sets_with = [0] * len(self._allowed)
        self._last_effort = math.inf

    def spend(self, effort: float, below: float = math.inf) -> None:
        """Go through the sizes in turn, as far as this effort covers, and if smallest is the
        goal, only `below` this one."""
        judge, bounds = self._judge, self._bounds
        self._last_effort = judge.effort + effort
        sizes = range(bounds.least_size, self._task.most_size + 1)
        if self._task.question.budget is not None:
            # More rows may teach less, so only all the sizes together prove anything.
            sizes = range(self._task.least_size, self._task.most_size + 1)
            if self._can_afford(sizes) and all(map(self._try_all, sizes)):
                assert judge.best is not None
                bounds.most_right = judge.best.right
            return
        for size in sizes:
            if size >= below or not (
                self._can_afford(range(size, size + 1)) and self._try_all(size)
            ):
                return
            bounds.least_size = size + 1

    def _can_afford(self, sizes: range) -> bool:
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

    def _may_be_better(self, rows: Rows) -> bool:
        task, judge = self._task, self._judge
        if not task.is_balanced(rows):
            return False
        if judge.learner.unseen_classes != 0 or judge.best is None:
            return True
        within_reach = self._targets_by_class[task.counts(task.seen(rows)) > 0].sum()
        return bool(within_reach >= min(judge.best.right + 1, task.needed))

    def _sifted(self, size: int) -> Iterator[Rows]:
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
