"""From an instance and its constraints to a `Lesson`."""

import warnings
from typing import Any

import numpy as np

from teachopt.core.matrices import take_rows
from teachopt.core.precision import COARSE_NOISE
from teachopt.linear.problem import teaching_problem
from teachopt.linear.repair.conflicts import states_to_drop
from teachopt.linear.rollouts import rollouts
from teachopt.linear.select.menu import Menu
from teachopt.linear.select.selection import Selection, select
from teachopt.problems.constraints import Constraints, checked_constraints
from teachopt.problems.linear_instance import LinearInstance, demonstrations
from teachopt.results.lesson import Dropped, Lesson, plain_cost, with_rays
from teachopt.solvers.run import Run


def find_lesson(
    instance: LinearInstance,
    constraints: Constraints,
    method: str,
    tolerance: float | None,
    on_conflict: str,
    run: Run,
) -> Lesson:
    selection, rays = Selection(), np.zeros((0, instance.features.shape[-1]))
    chosen: dict[str, Any] = {"states": (), "demonstrations": ()}
    dropped = None
    if on_conflict == "drop":
        # Half of the time is kept for the lesson itself.
        with run.sharing(0.5):
            aside, least = states_to_drop(instance, tolerance, run)
        dropped = Dropped(
            tuple(aside.tolist()), tuple(instance.states[s] for s in aside.tolist()), least
        )
    if problem := teaching_problem(instance, tolerance, run, dropped.states if dropped else ()):
        directions, menu = problem.directions, Menu(problem, constraints, run)
        with run.stage("cover"):
            selection = select(menu, method)
        chosen = _described(menu, selection)
        rays = take_rows(problem.differences.cone.raw, directions.first_rows(directions.extreme))
        selection.counts.update(
            differences=len(directions.of_row),
            directions=len(directions.cone),
            rays=rays.shape[0],
            noise=float(np.median(directions.cone.noise)) if len(directions.cone) else 0.0,
        )
        if tolerance is None and (noise := selection.counts["noise"]) > COARSE_NOISE:
            note = f"the differences are known only to {noise:.1g}, which may hide a ray"
            warnings.warn(f"{note}; see tolerance", stacklevel=3)
    lesson = Lesson(
        name=instance.name,
        method=method,
        status=selection.status,
        cost=plain_cost(selection.cover.cost),
        lower_bound=plain_cost(selection.cover.lower_bound),
        question={"tolerance": tolerance, **constraints.question()},
        stats=run.stats(**selection.counts),
        dropped=dropped,
        **chosen,
    )
    return with_rays(lesson, rays)


def constraints_for(instance: LinearInstance, seed: int, **keywords: Any) -> Constraints:
    if isinstance(keywords.get("episodes"), str) and keywords["episodes"] == "policy":
        keywords["episodes"] = rollouts(instance, seed=seed)
    return checked_constraints(len(instance.states), **keywords)


def _described(menu: Menu, selection: Selection) -> dict[str, Any]:
    """The fields of a lesson that depend on what was chosen."""
    instance, items = menu.problem.instance, selection.cover.columns
    states, undetermined = tuple(menu.states(items).tolist()), selection.undetermined.tolist()
    return {
        "states": states,
        "demonstrations": demonstrations(instance, states),
        "episodes": None if menu.constraints.episodes is None else tuple(menu.ids[items].tolist()),
        "undetermined": {state: instance.states[state] for state in undetermined},
        "order": None if selection.order is None else tuple(menu.ids[selection.order].tolist()),
        "determined": selection.determined,
        "curve": None if selection.curve is None else tuple(selection.curve),
        "most_determined": selection.most_determined,
    }
