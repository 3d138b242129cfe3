"""From an instance and its constraints to a `Lesson`."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from teachopt.core.matrices import take_rows
from teachopt.core.status import Status
from teachopt.linear.certificate import certificate_of_counterexamples, certificate_of_rays
from teachopt.linear.problem import teaching_problem
from teachopt.linear.repair.conflicts import states_to_drop
from teachopt.linear.rollouts import each_rollout
from teachopt.linear.select.constrained import UserConstraints, select_constrained
from teachopt.linear.select.menu import Menu
from teachopt.linear.select.selection import Selection, select
from teachopt.problems.constraints import Constraints, checked_constraints
from teachopt.problems.linear_instance import LinearInstance, demonstrations
from teachopt.results.lesson import Certificate, Dropped, Lesson, plain_cost, with_rays
from teachopt.solvers.run import Run


def find_lesson(
    instance: LinearInstance,
    constraints: Constraints,
    method: str,
    tolerance: float | None,
    on_conflict: str,
    run: Run,
    *,
    has_every_state: bool = True,
    users: UserConstraints | None = None,
) -> Lesson:
    """Set conflicting states aside if asked to, find the extreme rays, and choose what to show.

    Unless it `has_every_state`, the instance is what chunks left of a larger one.
    """
    dropped = _set_aside(instance, tolerance, run) if on_conflict == "drop" else None
    # After a stop above, this gives None at once.
    problem = teaching_problem(instance, tolerance, run, dropped.states if dropped else ())
    if problem is None:
        question = question_of(constraints, tolerance)
        lesson = unknown_lesson(instance.name, method, question, run, dropped)
        return with_rays(lesson, np.zeros((0, instance.features.shape[-1])))

    menu = Menu(problem, constraints, run)
    with run.stage("cover"):
        selection = select(menu, method) if users is None else select_constrained(menu, users)
    return lesson_of(menu, selection, method, tolerance, dropped, has_every_state=has_every_state)


def lesson_of(
    menu: Menu,
    selection: Selection,
    method: str,
    tolerance: float | None,
    dropped: Dropped | None = None,
    *,
    has_every_state: bool = True,
) -> Lesson:
    """The selection in the instance's own terms, with its rays and its certificate."""
    problem, constraints, run = menu.problem, menu.constraints, menu.run
    instance, question = problem.instance, question_of(constraints, tolerance)
    with run.stage("certificate"):
        certificate = _certificate(menu, selection, has_every_state)

    directions = problem.directions
    rays = take_rows(problem.differences.cone.raw, directions.first_rows(directions.extreme))
    noise = float(np.median(directions.cone.noise)) if len(directions.cone) else 0.0

    items = selection.cover.columns
    states = tuple(menu.states(items).tolist())
    draws = {} if selection.draws is None else {"draws": selection.draws}
    lesson = Lesson(
        name=instance.name,
        method=method,
        status=selection.status,
        states=states,
        demonstrations=demonstrations(instance, states),
        cost=plain_cost(selection.cover.cost),
        lower_bound=plain_cost(selection.cover.lower_bound),
        question=question,
        dropped=dropped,
        episodes=None if constraints.episodes is None else menu.ids_of(items),
        undetermined={state: instance.states[state] for state in selection.undetermined.tolist()},
        order=None if selection.order is None else menu.ids_of(selection.order),
        determined=selection.determined,
        curve=selection.curve,
        most_determined=selection.most_determined,
        certificate=certificate,
        stats=run.stats(
            **draws,
            differences=len(directions.of_row),
            directions=len(directions.cone),
            rays=rays.shape[0],
            noise=noise,
        ),
    )
    return with_rays(lesson, rays)


def _certificate(menu: Menu, selection: Selection, has_every_state: bool) -> Certificate | None:
    prices, directions = selection.cover.prices, menu.problem.directions
    if prices is None:
        return None
    if selection.wrong_weights is not None:
        return certificate_of_counterexamples(directions.cone, selection.wrong_weights, prices)
    rays = np.flatnonzero(directions.alive & ~menu.given)
    return certificate_of_rays(menu.problem, rays, prices, has_every_state=has_every_state)


def unknown_lesson(
    name: str, method: str, question: Mapping[str, object], run: Run, dropped: Dropped | None = None
) -> Lesson:
    """The answer of a run that stopped before it had any lesson."""
    return Lesson(
        name=name,
        method=method,
        status=Status.UNKNOWN,
        states=(),
        demonstrations=(),
        cost=0,
        lower_bound=0,
        question=question,
        stats=run.stats(),
        dropped=dropped,
    )


def question_of(constraints: Constraints, tolerance: float | None) -> Mapping[str, object]:
    """The keywords of `teach` that a lesson remembers, so that `verify` can hold it to them."""
    return {"tolerance": tolerance, **constraints.question()}


def constraints_for(instance: LinearInstance, run: Run, **keywords: object) -> Constraints:
    """Check the user's keywords, with `episodes="policy"` turned into the policy's rollouts.

    If the run stops during those, there are no episodes, and its next check unwinds.
    """
    count, episodes = len(instance.states), keywords.get("episodes")
    if not (isinstance(episodes, str) and episodes == "policy"):
        return checked_constraints(count, **keywords)
    unplayed = each_rollout(instance, repeats=1, seed=run.seed)
    constraints = checked_constraints(count, **{**keywords, "episodes": ()})
    with run.stoppable():
        played = []
        for episode in unplayed:
            run.check()
            played.append(tuple(episode))
        return replace(constraints, episodes=tuple(played))
    return constraints


def _set_aside(instance: LinearInstance, tolerance: float | None, run: Run) -> Dropped | None:
    """None if the run stopped before any weight was found."""
    found = states_to_drop(instance, tolerance, run, before_lesson=True)
    if found is None:
        return None
    dropped, lower_bound = found
    states = tuple(dropped.tolist())
    return Dropped(states, tuple(instance.states[state] for state in states), lower_bound)
