"""Why each demonstration is in a lesson."""

import numpy as np

from teachopt.checks.weights import erring_weights
from teachopt.cones.proofs import Outside
from teachopt.core.bits import bits_of, indices
from teachopt.core.errors import InputError
from teachopt.core.matrices import Indices
from teachopt.core.status import ANSWERED, Status
from teachopt.linear.problem import teaching_problem
from teachopt.linear.select.menu import Menu
from teachopt.linear.select.selection import select
from teachopt.linear.select.targets import TargetSearch
from teachopt.problems.constraints import checked_constraints
from teachopt.problems.linear_instance import LinearInstance, require_linear
from teachopt.results.lesson import Lesson
from teachopt.results.reason import Reason
from teachopt.solvers.run import Run
from teachopt.solvers.solver import Solver


def explain(
    instance: LinearInstance,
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
    require_linear(instance, "explain")
    if not isinstance(lesson, Lesson) or lesson.status not in ANSWERED:
        raise InputError("explain takes a Lesson that is optimal or feasible")
    question = dict(lesson.question)
    tolerance = question.pop("tolerance", None)
    if question.pop("budget", None) is not None and lesson.determined is not None:
        determined = np.flatnonzero(lesson.determined)
        question["targets"] = np.intersect1d(
            question.get("targets", determined), determined
        ).astype(int)
    constraints = checked_constraints(len(instance.states), **question)
    problem = teaching_problem(
        instance, tolerance, run, lesson.dropped.states if lesson.dropped else ()
    )
    with run.stoppable(), run.stage("explain"):
        run.check()
        assert problem is not None
        menu = Menu(problem, constraints, run)
        chosen = lesson.states if lesson.episodes is None else lesson.episodes
        items = np.flatnonzero(np.isin(menu.ids, chosen))
        search = TargetSearch(menu)
        if len(items) < len(chosen) or search.counterexample(items) is not None:
            raise InputError("this lesson does not teach this instance")
        cheapest = (
            lesson.cost
            if lesson.status is Status.OPTIMAL and lesson.determined is None
            else _cheapest(menu)
        )
        reasons = [_reason(menu, search, items, item, cheapest) for item in items.tolist()]
        run.check()
        return reasons
    raise run.unfinished("the explanation was complete")


def _reason(menu: Menu, search: TargetSearch, items: Indices, item: int, cheapest: float) -> Reason:
    index, rest, directions = int(menu.ids[item]), items[items != item], menu.problem.directions
    label = index if menu.constraints.episodes is not None else menu.problem.instance.states[index]
    found = search.counterexample(rest)
    weights, errs_in, replacements = None, np.zeros(0, np.intp), []
    if found is not None:
        shown = np.zeros(len(directions.cone), bool)
        shown[indices(menu.shown_by(rest))] = True
        products = directions.cone.unit @ found.weight.weight
        target = min(indices(found.wrong & search.wanted).tolist(), key=products.__getitem__)
        weights = erring_weights(
            directions.cone, shown, target, found.weight, Outside(directions.interior)
        )
        wrong = bits_of(
            directions.cone.raw @ weights <= 0
            if weights.dtype != object
            else directions.cone.integers(np.arange(len(shown))) @ weights <= 0
        )
        errs_in = np.setdiff1d(np.flatnonzero(~menu.states_without(wrong)), menu.problem.dropped)
        replacements = _replacements(
            menu, search, rest, np.setdiff1d(menu.showing(found.refuters), [item])
        )
    is_free = (
        any(menu.costs[other] <= menu.costs[item] for other in replacements)
        and menu.costs[items].sum() <= cheapest
    )
    necessary = not is_free and _cheapest(menu.without(item)) > cheapest * (1 + 1e-9)
    return Reason(
        index,
        label,
        weights,
        tuple(errs_in.tolist()),
        necessary,
        tuple(menu.ids[replacements].tolist()),
    )


def _replacements(
    menu: Menu, search: TargetSearch, rest: Indices, candidates: Indices
) -> list[int]:
    if menu.constraints.targets is not None:
        return [
            other
            for other in candidates.tolist()
            if search.counterexample(np.append(rest, other)) is None
        ]
    rays = menu.cover_of(menu.problem.directions.extreme)
    lost = np.flatnonzero(rays.times_covered(rest) == 0)
    return list(candidates[rays.incidence[lost].sum(axis=0)[candidates] == len(lost)].tolist())


def _cheapest(menu: Menu) -> float:
    selection = select(menu, "exact", name_undetermined=False)
    menu.run.check()
    return selection.cover.lower_bound
