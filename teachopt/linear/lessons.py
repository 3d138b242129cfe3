"""From an instance and a question to a `Lesson`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from teachopt.core.matrices import take_rows
from teachopt.core.status import Status
from teachopt.linear.certificate import certificate_of_counterexamples, certificate_of_rays
from teachopt.linear.problem import teaching_problem
from teachopt.linear.repair.conflicts import states_to_drop
from teachopt.linear.rollouts import each_rollout
from teachopt.linear.select.constrained import select_constrained
from teachopt.linear.select.menu import Menu
from teachopt.linear.select.selection import Selection, select
from teachopt.problems.chunked_instance import ChunkedInstance
from teachopt.problems.linear_instance import LinearInstance, demonstrations
from teachopt.problems.pool import Pool
from teachopt.problems.question import Question
from teachopt.results.certificate import Certificate
from teachopt.results.lesson import Dropped, Lesson, plain_cost, with_rays
from teachopt.solvers.run import Run


def find_lesson(
    instance: LinearInstance, question: Question, run: Run, *, has_every_state: bool = True
) -> Lesson:
    """Set conflicting states aside if asked to, find the extreme rays, and choose what to show.

    Unless it `has_every_state`, the instance is what chunks left of a larger one.
    """
    dropped = None
    if question.on_conflict == "drop":
        dropped = _set_aside(instance, question.tolerance, run)
        question = replace(question, dropped=dropped.states if dropped else ())
    # After a stop above, this gives None at once.
    problem = teaching_problem(instance, question.tolerance, run, question.dropped)
    if problem is None:
        lesson = unknown_lesson(instance.name, question, run, dropped)
        return with_rays(lesson, np.zeros((0, instance.features.shape[-1])))

    menu = Menu(problem, question, run)
    with run.stage("cover"):
        selection = (
            select_constrained(menu) if question.constraints else select(menu, question.method)
        )
    return lesson_of(menu, selection, dropped, has_every_state=has_every_state)


def lesson_of(
    menu: Menu,
    selection: Selection,
    dropped: Dropped | None = None,
    *,
    has_every_state: bool = True,
) -> Lesson:
    """The selection in the instance's own terms, with its rays and its certificate."""
    problem, question, run = menu.problem, menu.question, menu.run
    instance = problem.instance
    with run.stage("certificate"):
        certificate = _certificate(menu, selection, has_every_state)

    directions = problem.directions
    rays = take_rows(problem.differences.cone.raw, directions.first_rows(directions.extreme))
    noise = float(np.median(directions.cone.noise)) if len(directions.cone) else 0.0

    items = selection.cover.columns
    states = tuple(question.states_added_by(menu.ids_of(items)))
    draws = {} if selection.draws is None else {"draws": selection.draws}
    lesson = Lesson(
        name=instance.name,
        method=question.method,
        status=selection.status,
        states=states,
        demonstrations=demonstrations(instance, states),
        cost=plain_cost(selection.cover.cost),
        lower_bound=plain_cost(selection.cover.lower_bound),
        question=question.remembered(),
        dropped=dropped,
        episodes=None if question.episodes is None else menu.ids_of(items),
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
    name: str, question: Question, run: Run, dropped: Dropped | None = None
) -> Lesson:
    """The answer of a run that stopped before it had any lesson."""
    return Lesson(
        name=name,
        method=question.method,
        status=Status.UNKNOWN,
        states=(),
        demonstrations=(),
        cost=0,
        lower_bound=0,
        question=question.remembered(),
        stats=run.stats(),
        dropped=dropped,
    )


def question_for(
    instance: LinearInstance | ChunkedInstance | Pool,
    run: Run,
    remembered: Mapping[str, Any] | None = None,
    /,
    **keywords: Any,
) -> Question:
    """As `Question.of`, with `episodes="policy"` turned into the policy's rollouts.

    If the run stops during those, there are no episodes, and its next check unwinds.
    """
    episodes = keywords.get("episodes")
    if not (isinstance(episodes, str) and episodes == "policy"):
        return Question.of(instance, remembered, **keywords)
    question = Question.of(instance, remembered, **{**keywords, "episodes": ()})
    assert isinstance(instance, LinearInstance)  # no other combines with episodes
    unplayed = each_rollout(instance, repeats=1, seed=run.seed)
    with run.stoppable():
        played = []
        for episode in unplayed:
            run.check()
            played.append(tuple(episode))
        return replace(question, episodes=tuple(played))
    return question


def _set_aside(instance: LinearInstance, tolerance: float | None, run: Run) -> Dropped | None:
    """None if the run stopped before any weight was found."""
    found = states_to_drop(instance, tolerance, run, before_lesson=True)
    if found is None:
        return None
    dropped, lower_bound = found
    states = tuple(dropped.tolist())
    return Dropped(states, tuple(instance.states[state] for state in states), lower_bound)
