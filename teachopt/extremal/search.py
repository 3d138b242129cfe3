"""The smallest or largest class: counting, folded models, fewer points, and then the model."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from teachopt.extremal.counting import fewest_concepts, most_concepts, with_more_points
from teachopt.extremal.cuts import Tester, ValueOf
from teachopt.extremal.folds import search_folds
from teachopt.extremal.limits import contradiction, modelled_part, tested_part
from teachopt.extremal.standing import Standing
from teachopt.models.extremal.model import (
    extremal_class,
    limit_witnesses_avoiding_a_point,
    read_kept,
    require_model_within,
)
from teachopt.models.extremal.symmetry import break_symmetry
from teachopt.models.parts import Model
from teachopt.models.point import Point
from teachopt.problems.class_search import ClassSearch
from teachopt.solvers.gateway import LoadedModel
from teachopt.solvers.outcome import Ending, trusted
from teachopt.solvers.rows import Rows, generate_rows
from teachopt.solvers.run import Run

_BY_SOLVER = "by the solver's search"
# Of the time that is left, for each step before the whole model.
_SHARE = 0.5
# On fewer points the whole model takes less time than a few folds. A tuning value.
_LEAST_POINTS_TO_FOLD = 6


def search_classes(search: ClassSearch, value_of: ValueOf, run: Run) -> Standing:
    searcher = _Searcher(search, value_of, run)
    run.watch("size", searcher.standing.bounds)
    with run.stoppable():
        searcher.solve(with_fewer_points=run.presolve)
    return searcher.standing


class _Searcher:
    def __init__(self, search: ClassSearch, value_of: ValueOf, run: Run) -> None:
        self._search, self._value_of, self._run = search, value_of, run
        self._modelled, self._tested = modelled_part(search), tested_part(search)
        self._tester = Tester(self._tested, search.may_flip, value_of, run)
        self._most_on_fewer_points: int | None = None
        least, most = fewest_concepts(self._modelled), most_concepts(self._modelled)
        self.standing = Standing(search.largest, least, most)
        if (reason := contradiction(search)) is not None:
            self.standing.settle(f"since {reason}")

    def solve(self, *, with_fewer_points: bool) -> None:
        run, standing = self._run, self.standing
        if standing.is_settled:
            return
        require_model_within(self._modelled)
        with run.stage("build"):
            model = extremal_class(self._modelled, standing.least, standing.most, run.check)
        may_fold = not self._tested.measures and self._search.points >= _LEAST_POINTS_TO_FOLD
        if run.presolve and may_fold:
            with run.stage("folds"), run.trial(_SHARE * run.remaining) as trial:
                search_folds(model, self._search, standing, trial)
        if with_fewer_points and self._has_recurrence and not standing.is_settled:
            with run.stage("fewer points"):
                self.use_fewer_points(self._largest_on_fewer_points())
        if not standing.is_settled:
            with run.stage("model"):
                self._by_model(model)

    @property
    def _has_recurrence(self) -> bool:
        """With further limits, the search on fewer points could be the harder one."""
        search = self._search
        is_plain = search.largest and not search.at_least and len(search.at_most) == 1
        return is_plain and set(self._modelled.at_most) & {"td", "nctd"} == set(search.at_most)

    def _largest_on_fewer_points(self) -> int:
        """An upper bound for one point fewer. Each case that is solved helps with the next."""
        (size,) = self._search.at_most.values()
        most = int(2**size)
        deadline = self._run.elapsed + _SHARE * self._run.remaining
        for points in range(size + 1, self._search.points):
            fewer, most = most, with_more_points(most, points - 1, points, size)
            with self._run.trial(max(0, deadline - self._run.elapsed)) as trial:
                smaller = _Searcher(replace(self._search, points=points), self._value_of, trial)
                smaller.use_fewer_points(fewer)
                with trial.stoppable():
                    smaller.solve(with_fewer_points=False)
                most = int(smaller.standing.bounds()[1])
        return most

    def use_fewer_points(self, most: int) -> None:
        """No class on one point fewer has more concepts than this."""
        points, (size,) = self._search.points, self._search.at_most.values()
        self._most_on_fewer_points = most
        evidence = "by counting, from the solver's bounds on fewer points"
        self.standing.bound(with_more_points(most, points - 1, points, size), evidence)

    def _finished(self, model: Model) -> Model:
        if self._most_on_fewer_points is not None:
            (measure,) = self._search.at_most
            points = self._search.points
            limit_witnesses_avoiding_a_point(model, measure, points, self._most_on_fewer_points)
        return break_symmetry(model, self._modelled, flips=self._search.may_flip)

    def _by_model(self, model: Model) -> None:
        run, standing = self._run, self.standing
        loaded = LoadedModel(partial(self._finished, model), run)
        size = np.ones((1, 2**self._search.points))
        loaded.add_rows(
            {"keep": np.vstack([size, -size])}, np.array([standing.least, -standing.most], float)
        )
        for outcome in generate_rows(loaded, self._cuts_against):
            if outcome.ending is Ending.INFEASIBLE:
                standing.settle(_BY_SOLVER)
            elif math.isfinite(outcome.bound):
                # The gateway minimizes, so for the largest class it bounds minus the size.
                bound = math.ceil(trusted(outcome.bound))
                standing.bound(-bound if standing.largest else bound, _BY_SOLVER)
            if outcome.point is not None and not self._tested.measures:
                # This class needs no test, so it counts even if the solver was stopped.
                standing.record(read_kept(outcome.point))
            if standing.is_settled:
                return
        if not standing.is_settled:
            run.give_up()

    def _cuts_against(self, point: Point) -> Rows | None:
        """Record the point's class if it passes the tests, and otherwise rule it out."""
        found = read_kept(point)
        cuts = self._tester.cuts_against(found.concepts)
        if cuts is None:
            self.standing.record(found)
        elif not cuts.coefficients["keep"].sum():
            self.standing.settle("since the whole power set falls short")
            return None
        return cuts
