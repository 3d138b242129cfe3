"""Why each demonstration is in a lesson."""

from fractions import Fraction
from typing import TypeAlias

import numpy as np

from teachopt.core.bits import bits_of, indices
from teachopt.core.costs import are_whole, meets
from teachopt.core.errors import InputError
from teachopt.core.matrices import EPSILON, Floats, Indices, Mask, column_max
from teachopt.core.status import ANSWERED, Status
from teachopt.geometry.proofs import Integers, Outside, over_common_denominator
from teachopt.geometry.ties import Ties
from teachopt.lessons.lesson import Lesson, learner_text, states_counted, states_dropped
from teachopt.lessons.linear_instance import LinearInstance, feature_rows
from teachopt.lessons.pool import Pool, linear_view
from teachopt.lessons.question import Question
from teachopt.policies.assessments import Explanation, Reason
from teachopt.policies.check.containment import erring_weights
from teachopt.policies.implication import Counterexample
from teachopt.policies.menu import Menu, TeachingProblem, teaching_problem
from teachopt.policies.selection import select
from teachopt.policies.targets import TargetSearch
from teachopt.solvers.run import Run
from teachopt.solvers.solver import Solver

# A wrong weight whose errors do not depend on how its products are summed.

Weights: TypeAlias = Floats | Integers


def with_clear_signs(
    problem: TeachingProblem, weights: Weights, shown: Mask, wrong: int
) -> Weights:
    """Weights that still fit the `shown` directions and err on direction `wrong`.

    They are floats whose sign on every difference is beyond rounding, or failing that Python
    integers. Only where inexact features leave no such room do the weights come back as given.
    """
    if weights.dtype == object:
        return weights
    floats = np.asarray(weights, float)
    if _has_clear_signs(problem, floats):
        return floats
    moved = _between_zeros(problem, floats, wrong)
    products = problem.directions.cone.raw @ moved
    is_counterexample = (products[shown] > 0).all() and products[wrong] < 0
    if is_counterexample and _has_clear_signs(problem, moved):
        return moved
    if not problem.differences.cone.exact:
        return floats
    numerators, _ = over_common_denominator([Fraction(weight) for weight in floats.tolist()])
    return np.array(numerators, dtype=object)


def _has_clear_signs(problem: TeachingProblem, weights: Floats) -> bool:
    """Whether each sign is the same in any order of summing, for scores and for differences."""
    instance, found = problem.instance, problem.differences
    rows = feature_rows(instance).astype(float, copy=False)
    scores = (rows @ weights).reshape(instance.available.shape)
    sizes = (abs(rows) @ abs(weights)).reshape(instance.available.shape)
    best, other = (found.state, found.best), (found.state, found.other)
    margins = scores[best] - scores[other]
    # One allowance for our arithmetic, and one for the reader's.
    errors = 2 * _rounding(rows.shape[1]) * (sizes[best] + sizes[other])
    signs = np.sign(found.cone.raw @ weights)
    return bool((signs * margins > errors).all())


def _rounding(width: int) -> float:
    """The relative error of a margin: a rounding for each term, a conversion and a subtraction."""
    return (width + 2) * EPSILON / 2


def _between_zeros(problem: TeachingProblem, weights: Floats, wrong: int) -> Floats:
    """Move toward a weight that fits everything, and stop where no product is near zero.

    On the way each product rises, so it passes zero at most once. The stop is in the middle of
    the widest gap between two such steps, before the one that would put direction `wrong` right.
    """
    cone = problem.directions.cone
    # A feature that never differs keeps its weight of zero.
    lift = np.where(column_max(cone.raw) > 0, problem.directions.interior / cone.column_scale, 0)
    products, slopes = cone.raw @ weights, cone.raw @ lift
    zero_at = np.divide(-products, slopes, out=np.zeros(len(cone)), where=slopes > 0)
    last = zero_at[wrong]
    steps = np.sort(np.append(zero_at[(zero_at > 0) & (zero_at < last)], [0, last]))
    widest = np.diff(steps).argmax()
    return np.asarray(weights + (steps[widest] + steps[widest + 1]) / 2 * lift)


# What goes wrong without each demonstration, and what could take its place.


def explain(
    instance: LinearInstance | Pool,
    lesson: Lesson,
    *,
    solver: str | Solver = "highs",
    presolve: bool = True,
    time_limit: float | None = None,
    seed: int = 0,
    progress: bool = False,
) -> list[Reason]:
    """A `Reason` for each demonstration. A budgeted lesson is explained for what it determines.

    Examples
    --------
    >>> from teachopt import families, teach
    >>> tower = families.polygon_tower(4)
    >>> [(reason.label, reason.necessary) for reason in explain(tower, teach(tower))]
    [(3, True), (4, True)]
    """
    run = Run(solver, presolve, time_limit, seed, progress)
    instance = linear_view(instance, "explain")
    if not isinstance(lesson, Lesson) or lesson.status not in ANSWERED:
        raise InputError("explain takes a Lesson that is optimal or feasible")
    if learner_text(lesson) is not None:
        raise InputError(
            "explain takes a lesson for every consistent learner, and this one is for a named "
            "learner; make the lesson without learner="
        )
    question = _question_of(lesson, instance)
    problem = teaching_problem(instance, question.tolerance, run, question.dropped)
    with run.stoppable(), run.stage("explain"):
        run.check()
        assert problem is not None
        reasons = _reasons(Menu(problem, question, run), lesson)
        run.check()
        return Explanation(reasons)
    raise run.unfinished("the explanation was complete")


def _question_of(lesson: Lesson, instance: LinearInstance) -> Question:
    """The lesson's own, less the user's constraints. A budget becomes the targets determined."""
    question = {**lesson.question, "constraints": False}
    budget = question.pop("budget", None)
    if budget is not None and lesson.determined is not None:
        determined = np.flatnonzero(lesson.determined)
        targets = question.get("targets", determined)
        question["targets"] = np.intersect1d(targets, determined).astype(int)
    return Question.of(instance, question, dropped=states_dropped(lesson, len(instance.states)))


def _reasons(menu: Menu, lesson: Lesson) -> list[Reason]:
    chosen = lesson.states if lesson.episodes is None else lesson.episodes
    items = np.flatnonzero(np.isin(menu.ids, chosen))
    search = TargetSearch(menu)
    all_allowed = len(items) >= len(chosen)
    if not all_allowed or not search.teaches(items) or not menu.spans(items):
        raise InputError("this lesson does not teach this instance; verify says why")
    # With a budget or the user's constraints, "optimal" answers another question.
    is_plain = lesson.determined is None and not lesson.question.get("constraints")
    proved_cheapest = lesson.status is Status.OPTIMAL and is_plain
    least_cost = lesson.cost if proved_cheapest else _least_cost(menu)
    counted = states_counted(lesson, len(menu.problem.instance.states))
    return [_reason(menu, search, items, item, least_cost, counted) for item in items.tolist()]


def _reason(
    menu: Menu, search: TargetSearch, items: Indices, item: int, least_cost: float, counted: Mask
) -> Reason:
    """What goes wrong without this item, and whether another could stand in for it."""
    menu.run.check()
    rest = items[items != item]
    found = search.counterexample(rest)
    weights = None
    errs_in: list[int] = []
    replacements: list[int] = []
    if found is not None:
        weights = _erring_weights(menu, rest, found, search.wanted)
        errs_in = np.flatnonzero(counted & ~_right_states(menu, weights)).tolist()
        candidates = np.setdiff1d(menu.showing(found.refuters), [item])
        replacements = _replacements(menu, search, rest, candidates)
    if (ties := menu.problem.ties) is not None:
        weights = None if weights is None else ties.all_given.lifted(weights)
        if weights is None and not menu.spans(rest):
            weights, errs_in = _breaking_a_tie(menu, ties, rest)
            replacements = np.setdiff1d(menu.all_items(), items).tolist()
        replacements = [other for other in replacements if menu.spans(np.append(rest, other))]
    index = int(menu.ids[item])
    is_episode = menu.question.episodes is not None
    return Reason(
        index=index,
        label=index if is_episode else menu.problem.instance.states[index],
        weights=weights,
        errs_in=tuple(errs_in),
        necessary=_is_necessary(menu, items, item, replacements, least_cost),
        replacements=menu.ids_of(replacements),
        _is_episode=is_episode,
        _state_labels=menu.problem.instance.states,
        _feature_names=menu.problem.instance.feature_names,
    )


def _breaking_a_tie(menu: Menu, ties: Ties, items: Indices) -> tuple[Floats, list[int]]:
    """Weights that fit these items, which show every ray; and the states where they go wrong."""
    seen, directions = menu.states_seen(items), menu.problem.directions
    known = ties.given(seen)
    fitting = ties.all_given.lifted(directions.interior / directions.cone.column_scale)
    weights, _ = known.breaking_a_tie(fitting, seen, int(known.open_states.argmax()))
    errs = known.broken_by(weights)
    errs[ties.strict.state[ties.strict.cone.raw @ weights <= 0]] = True
    return weights, np.flatnonzero(errs).tolist()


def _erring_weights(menu: Menu, items: Indices, found: Counterexample, wanted: int) -> Weights:
    """The counterexample in the user's units: floats, or Python integers where those fail."""
    directions = menu.problem.directions
    shown = menu.directions_of(np.flatnonzero(menu.states_seen(items)))
    products = directions.cone.unit @ found.weight.weight
    wrong = indices(found.wrong & wanted)
    most_wrong = int(wrong[np.argmin(products[wrong])])
    weights = erring_weights(
        directions.cone, shown, most_wrong, found.weight, Outside(directions.interior)
    )
    return with_clear_signs(menu.problem, weights, shown, most_wrong)


def _right_states(menu: Menu, weights: Weights) -> Mask:
    cone = menu.problem.directions.cone
    rows = cone.integers(np.arange(len(cone))) if weights.dtype == object else cone.raw
    return menu.states_without(bits_of(rows @ weights <= 0))


def _replacements(
    menu: Menu, search: TargetSearch, rest: Indices, candidates: Indices
) -> list[int]:
    """The candidates that make a valid lesson together with the rest."""
    if menu.question.targets is not None:
        return [other for other in candidates.tolist() if search.teaches(np.append(rest, other))]
    rays = menu.cover_of(menu.problem.directions.extreme)
    lost = np.flatnonzero(rays.times_covered(rest) == 0)
    regained = rays.incidence[lost].sum(axis=0)[candidates]
    return list(candidates[regained == len(lost)].tolist())


def _is_necessary(
    menu: Menu, items: Indices, item: int, replacements: list[int], least_cost: float
) -> bool:
    """Whether every cheapest lesson has this item."""
    swaps_for_free = any(menu.costs[other] <= menu.costs[item] for other in replacements)
    if swaps_for_free and menu.costs[items].sum() <= least_cost:
        return False
    return not meets(least_cost, _least_cost(menu.without(item)), whole=are_whole(menu.costs))


def _least_cost(menu: Menu) -> float:
    """Of any valid lesson from this menu. Infinite if there is none."""
    selection = select(menu, naming_undetermined=False)
    menu.run.check()
    return selection.cover.lower_bound
