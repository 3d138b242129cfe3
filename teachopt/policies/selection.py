"""Choosing items from a menu, by whichever search the question needs."""

import math
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from teachopt.core.matrices import Floats, Indices, Mask, Matrix
from teachopt.core.status import Status
from teachopt.geometry.cover import (
    Cover,
    CoverProblem,
    cheapest_cover,
    checked_cover,
    greedy_cover,
    greedy_prices,
    quick_bound,
    quick_prices,
)
from teachopt.geometry.proofs import Outside
from teachopt.policies.budget import BudgetSearch, Scores
from teachopt.policies.menu import Menu, teaching_problem
from teachopt.policies.spanning import SpanSearch
from teachopt.policies.targets import TargetSearch
from teachopt.solvers.outcome import Ending, Outcome
from teachopt.solvers.rows import Rows, generate_rows

if TYPE_CHECKING:
    from teachopt.models.point import Point

# Past the deadline there is no time for a Python loop over more nonzeros than this.
_HURRIED_NONZEROS = 200_000
# The most of the time left that a budget's search leaves for ordering its items and saying what
# they determine. A tuning value.
_REPORTING_SHARE = 0.2
# After a stop, the share of the time in which to find what the whole choice determines, before
# settling for its first items. A tuning value.
_WHOLE_LESSON_SHARE = 0.5
_NOTHING = Cover(np.zeros(0, np.intp), 0, 0)


@dataclass
class Selection:
    """The items chosen. It is filled in as the search goes, so that a stop keeps what is known.

    Attributes
    ----------
    wrong_weights
        With targets: the weight behind each row of the cover. Otherwise its rows are the rays.
    draws
        With the method "random": how many draws it took.
    undetermined
        If infeasible: the targets that no allowed lesson determines.
    order, determined, curve, most_determined
        With a budget: as in `Lesson`, but `order` holds items.
    """

    status: Status = Status.UNKNOWN
    cover: Cover = _NOTHING
    wrong_weights: Sequence[Outside] | None = None
    draws: int | None = None
    undetermined: Indices = field(default_factory=lambda: np.zeros(0, np.intp))
    order: list[int] | None = None
    determined: Mask | None = None
    curve: tuple[float, ...] | None = None
    most_determined: int | None = None

    def take(self, cover: Cover) -> None:
        self.cover = cover
        self.status = Status.OPTIMAL if cover.lower_bound == cover.cost else Status.FEASIBLE

    def mark_infeasible(self) -> None:
        self.status = Status.INFEASIBLE
        self.cover = Cover(_NOTHING.columns, 0, np.inf)


def select(menu: Menu, *, naming_undetermined: bool = True) -> Selection:
    selection, question = Selection(), menu.question
    with menu.run.stoppable():
        if question.constraints:
            _obeying_constraints(menu, selection)
        elif question.budget is not None:
            _within_budget(menu, question.budget, selection)
        elif question.targets is not None:
            _for_targets(menu, selection)
        elif menu.problem.ties is not None:
            with_ties(SpanSearch(menu), menu, selection)
        else:
            _for_all_states(menu, selection)
        if selection.status is Status.INFEASIBLE and naming_undetermined:
            _name_undetermined(menu, selection)
    return selection


def _name_undetermined(menu: Menu, selection: Selection) -> None:
    is_open: Mask | bool = False
    if (ties := menu.problem.ties) is not None:
        # The learner knows only the equalities of the states that may be shown.
        seen, question = menu.states_seen(menu.all_items()), menu.question
        problem = teaching_problem(menu.problem.instance, question.tolerance, menu.run, seen=seen)
        menu.run.check()
        assert problem is not None
        menu, is_open = Menu(problem, question, menu.run), ties.given(seen).open_states
    reachable = menu.determined(menu.shown_by(menu.all_items()))
    selection.undetermined = np.flatnonzero(menu.targets & (is_open | ~reachable))


def _for_all_states(menu: Menu, selection: Selection) -> None:
    """Cover every direction that may be extreme; bound by those that surely are."""
    directions, method = menu.problem.directions, menu.question.method
    needed = menu.cover_of(directions.alive)
    settled = directions.settled
    if not needed.is_coverable:
        # Until the rays are settled, the direction that cannot be shown may yet be redundant.
        if settled:
            selection.mark_infeasible()
        return
    if method == "exact" and settled:
        selection.take(cheapest_cover(needed, menu.run, with_prices=True))
        return
    if method == "all":
        items = menu.all_items()
    elif method == "random":
        items = _drawn_until_covered(menu, needed, selection)
    elif settled or needed.incidence.nnz <= _HURRIED_NONZEROS:
        items = greedy_cover(needed)
    else:
        first_in_each_row = needed.incidence.indices[needed.incidence.indptr[:-1]]
        items = np.unique(first_in_each_row)
    prices = quick_prices(needed, menu.run) if settled else None
    bound = _bound_from_known_rays(menu) if prices is None else needed.bound(prices)
    selection.take(checked_cover(needed, items, bound, prices))


def _bound_from_known_rays(menu: Menu) -> float:
    known = menu.cover_of(menu.problem.directions.extreme)
    bound = known.bound(greedy_prices(known))
    if not menu.given.any():
        # A learner that has seen nothing needs some item, even if no ray is proved yet.
        bound = max(bound, menu.costs.min())
    return bound


def with_ties(search: SpanSearch, menu: Menu, selection: Selection) -> None:
    """Cover the rays, and span the equalities. The rays' own cover is a start, and a bound."""
    run, rays = menu.run, menu.cover_of(menu.problem.directions.alive)
    of_rays = Selection()
    _for_all_states(menu, of_rays)
    if of_rays.status is Status.INFEASIBLE or not menu.spans(menu.all_items()):
        selection.mark_infeasible()
    if selection.status is Status.INFEASIBLE or of_rays.status is Status.UNKNOWN:
        return
    bound, added = of_rays.cover.lower_bound, 0
    best: Indices | None = None
    is_free = not menu.question.constraints

    def offer(items: Indices) -> None:
        """An added item may break the user's constraints, so then only the model chooses."""
        nonlocal best
        lesson = search.completed(items)
        if is_free and len(lesson) > len(items):
            lesson = menu.without_spares(lesson, partial(menu.teaches_by, rays))
        if is_free or len(lesson) == len(items):
            best = lesson if best is None else min(best, lesson, key=rays.cost)

    def separate(_: "Point") -> Rows | None:
        nonlocal added
        known, added = added, len(search)
        return search.rows(known) if added > known else None

    if is_free:
        best = menu.all_items()
        with run.finishing():
            offer(of_rays.cover.columns)
    with run.stoppable():
        if best is None or (menu.question.method == "exact" and not rays.closes(best, bound)):
            search.completed(_NOTHING.columns)
            model, added = _OpenModel(menu), len(search)
            model.add_rows({"show": rays.incidence}, 1)
            model.add_rows(*search.rows())
            for outcome in generate_rows(model, separate):
                bound = max(bound, outcome.bound)
                if (items := model.items(outcome)) is not None:
                    with run.finishing():
                        offer(items)
                if best is not None and rays.closes(best, bound):
                    break
    if best is not None:
        selection.take(checked_cover(rays, best, bound, of_rays.cover.prices))
    elif bound == math.inf:
        selection.mark_infeasible()


def _for_targets(menu: Menu, selection: Selection) -> None:
    search, method = TargetSearch(menu), menu.question.method
    if not search.direct_cover.is_coverable and not search.teaches(menu.all_items()):
        selection.mark_infeasible()
        return
    cover = search.cheapest(exact=method == "exact")
    selection.take(cover)
    selection.wrong_weights = search.weights
    if method == "all":
        items = menu.all_items()
    elif method == "random":
        items = _drawn_until_taught(menu, search, selection)
    else:
        return
    # These two methods keep only the bound of the search.
    selection.take(checked_cover(search.problem(), items, cover.lower_bound, cover.prices))


def _within_budget(menu: Menu, budget: int, selection: Selection) -> None:
    search = budget_search(menu, budget)
    order = search.best
    with menu.run.stoppable():
        order = search.in_useful_order()
    take_within_budget(menu, order, search.bound, budget, selection)


def take_within_budget(
    menu: Menu, order: list[int], most: int, budget: int, selection: Selection
) -> None:
    """Take these items in this order, where no choice determines more than `most` targets.

    A lesson must say what it determines. If a stop leaves too little time to work that out, only
    the first items are taken. If it leaves too little for the curve, that ends early.
    """
    run = menu.run
    determined = None
    with run.finishing(_WHOLE_LESSON_SHARE):
        determined = menu.determined(menu.shown_by(order))
    scores = []
    with run.finishing():
        for size in range(len(order) + 1):
            scores.append(menu.score(order[:size]))
    if determined is None:
        if not scores:
            return
        order = order[: len(scores) - 1]
        determined = menu.determined(menu.shown_by(order))
    is_whole = len(scores) > len(order)
    length = min(budget, len(menu.problem.instance.states)) if is_whole else len(scores) - 1
    selection.order = order
    selection.determined = determined
    selection.most_determined = most
    selection.curve = _curve(menu, scores, length)
    selection.cover = Cover(
        np.array(sorted(order), np.intp), cost=len(order), lower_bound=min(len(order), 1)
    )
    is_best = (determined & menu.targets).sum() == most
    selection.status = Status.OPTIMAL if is_best else Status.FEASIBLE


def _curve(menu: Menu, scores: list[int], length: int) -> tuple[float, ...]:
    """The share of targets determined by 1, 2… items, level once the lesson has run out."""
    target_count = int(menu.targets.sum())
    if target_count == 0:
        return (1.0,) * length
    last = len(scores) - 1
    return tuple(scores[min(size, last)] / target_count for size in range(1, length + 1))


def budget_search(menu: Menu, budget: int) -> BudgetSearch:
    """The steps of a run with no time limit, and then, with one, a longer try at a proof."""
    run = menu.run
    search = BudgetSearch(menu, budget)
    exact = menu.question.method == "exact"
    with run.stoppable(), run.watching("determined", lambda: (search.score, search.bound)):
        full_lesson = _full_lesson(menu, budget).tolist()
        scoring_seconds = search.start_from(full_lesson)
        # Ordering the choice scores it about once for each item, and so does its curve.
        reporting_seconds = 2 * len(search.best) * scoring_seconds
        with run.stoppable(keep=min(reporting_seconds, _REPORTING_SHARE * run.remaining)):
            search.spend_fixed_effort(full_lesson, exact=exact)
            if exact and run.has_time_limit:
                with run.stoppable(1 - _REPORTING_SHARE):
                    search.prove()
                search.break_tie()
    return search


def _full_lesson(menu: Menu, budget: int) -> Indices:
    """Items that determine all that can be: a small set if that is easy, to be thinned from."""
    if menu.question.targets is not None:
        search = TargetSearch(menu)
        if search.direct_cover.is_coverable:
            return search.cheapest(exact=False).columns
    rays = menu.cover_of(menu.problem.directions.alive)
    coverable_rows = np.flatnonzero(np.diff(rays.incidence.indptr))
    problem = CoverProblem(rays.incidence[coverable_rows], menu.costs)
    items = greedy_cover(problem)
    # An exact cover is worth its time only if it might fit a budget that the greedy one exceeds.
    if len(items) > budget and quick_bound(problem, menu.run) <= budget:
        items = cheapest_cover(problem, menu.run).columns
    return items


def _drawn_until_covered(menu: Menu, needed: CoverProblem, selection: Selection) -> Indices:
    turn = menu.run.random.permutation(len(menu.ids))
    incidence = needed.incidence
    turn_when_covered = np.minimum.reduceat(turn[incidence.indices], incidence.indptr[:-1])
    distinct = int(np.max(turn_when_covered, initial=-1)) + 1
    return _first_drawn(menu, turn, distinct, selection)


def _drawn_until_taught(menu: Menu, search: TargetSearch, selection: Selection) -> Indices:
    turn = menu.run.random.permutation(len(menu.ids))
    # More items never teach less, so bisection finds the fewest that do.
    distinct = bisect_left(
        range(len(turn)), True, key=lambda count: search.teaches(np.flatnonzero(turn < count))
    )
    return _first_drawn(menu, turn, distinct, selection)


def _first_drawn(menu: Menu, turn: Indices, distinct: int, selection: Selection) -> Indices:
    """The first `distinct` items to come up, where `turn` is each item's place in that order.

    Teach-Random draws with replacement, so the wait for each new item is geometric.
    """
    chance_of_new = 1 - np.arange(distinct) / max(len(turn), 1)
    selection.draws = int(menu.run.random.geometric(chance_of_new).sum())
    return np.flatnonzero(turn < distinct)


# Lessons under the user's own constraints.
#
# Any state may be what those constraints want, so none is dropped for being dominated or spare, and
# only the model chooses. Rows are added to it until its choice is as good as it believes.

# With no time limit, a budget's search for a proof ends here, since it can take exponential time.
_MOST_BUDGET_ROUNDS = 200


def _obeying_constraints(menu: Menu, selection: Selection) -> None:
    menu.run.check()
    if menu.question.budget is not None:
        _obey_within_budget(menu, menu.question.budget, selection)
    elif menu.question.targets is not None:
        _obey_for_targets(menu, selection)
    elif menu.problem.ties is not None:
        with_ties(SpanSearch(menu), menu, selection)
    else:  # the rays give every row at once
        model, rays = _OpenModel(menu), menu.cover_of(menu.problem.directions.extreme)
        model.add_rows({"show": rays.incidence}, 1)
        outcome = model.solve()
        _take(menu, rays, model.items(outcome), outcome.bound, selection)


class _OpenModel:
    """A relaxation that `solve_model` solves: it checks the user's rows, and is exact in costs."""

    def __init__(self, menu: Menu, sizes: Floats | None = None) -> None:
        from teachopt.models.lessons import LessonModel

        self.run = menu.run
        groups = range(0 if sizes is None else len(sizes))
        summary = "A lesson under the user's constraints."
        question = menu.question
        if not question.constraints:  # only those need the labels
            question = replace(question, labels=None)
        with self.run.timing("build"):
            self.lesson = LessonModel(
                "open-lesson", summary, question, menu.ids, groups, sizes=sizes
            )

    def add_rows(self, coefficients: Mapping[str, Matrix], bound: float | Floats) -> None:
        with self.run.timing("build"):
            self.lesson.add_rows(coefficients, bound)

    def solve(self, start: Mapping[str, ArrayLike] | None = None) -> Outcome["Point"]:
        """The bound is infinite if there can be no point. No `start` is used."""
        from teachopt.models.point import Point
        from teachopt.solvers.any_model import solve_model

        run, model = self.run, self.lesson.model
        run.check()
        found = solve_model(model, solver=run.solver, time_limit=run.remaining, seed=run.seed)
        run.add_effort(dict(found.stats))
        run.stopped = run.stopped or found.stats["stopped"]
        ending = Ending.INFEASIBLE if found.bound == math.inf else Ending(run.stopped or "optimal")
        point = None if found.objective is None else Point.of(model)
        return Outcome(ending, point, max(found.bound, 0))

    def items(self, outcome: Outcome["Point"]) -> Indices | None:
        return None if outcome.point is None else self.lesson.chosen()


def _obey_for_targets(menu: Menu, selection: Selection) -> None:
    model, search = _OpenModel(menu), TargetSearch(menu)
    if not search.teaches(menu.all_items()):
        selection.mark_infeasible()
        return
    best: Indices | None = None
    bound = 0.0

    def separate(_: "Point") -> Rows | None:
        nonlocal best
        items, known = model.lesson.chosen(), len(search.rows)
        search.completed(items)
        if len(search.rows) > known:
            return Rows({"show": search.problem().incidence[known:]}, 1)
        best = items if best is None else min(best, items, key=search.problem().cost)
        return None

    with menu.run.stoppable():
        if search.direct_cover.is_coverable:
            # Showing the targets' own directions surely teaches: a lesson to have after a stop.
            with model.lesson.covering_for_now(search.direct_cover.incidence):
                best = model.items(model.solve())
        for outcome in generate_rows(model, separate):
            bound = max(bound, outcome.bound)
            if best is not None and search.problem().closes(best, bound):
                break
    selection.wrong_weights = search.weights
    _take(menu, search.problem(), best, bound, selection)


def _take(
    menu: Menu, rows: CoverProblem, items: Indices | None, bound: float, selection: Selection
) -> None:
    if items is not None:
        # Prices that ignore the user's constraints bound every lesson, so these too.
        prices = quick_prices(rows, menu.run)
        selection.take(checked_cover(rows, items, max(bound, rows.bound(prices)), prices))
    elif bound == math.inf:
        selection.mark_infeasible()


def _obey_within_budget(menu: Menu, budget: int, selection: Selection) -> None:
    run, scores = menu.run, Scores(menu)
    model = _OpenModel(menu, scores.group_sizes)
    best, best_score, most = None, -1, scores.target_count

    def separate(_: "Point") -> Rows | None:
        return scores.rows_against(menu.shown_by(model.lesson.chosen()), menu.all_items())

    rounds = None if run.has_time_limit else _MOST_BUDGET_ROUNDS
    with run.stoppable():
        for outcome in islice(generate_rows(model, separate), rounds):
            if outcome.ending is Ending.INFEASIBLE:
                selection.mark_infeasible()
            if (items := model.items(outcome)) is None:
                break
            most = min(most, scores.target_count - math.ceil(outcome.bound))
            # Only a choice that was scored is kept, so a stop never cuts it short.
            with run.finishing():
                if (score := menu.score(items.tolist())) > best_score:
                    best, best_score = items.tolist(), score
            if best_score >= most:
                break
    if best is not None:
        order = best
        with run.stoppable():
            order = _most_useful_first(menu, best)
        take_within_budget(menu, order, most, budget, selection)


def _most_useful_first(menu: Menu, items: list[int]) -> list[int]:
    order: list[int] = []
    while left := [item for item in items if item not in order]:
        order.append(max(left, key=lambda item: menu.score([*order, item])))
    return order
