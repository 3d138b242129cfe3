"""From an instance and a question to a `Lesson`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from teachopt.core.arrays import numeric_array
from teachopt.core.errors import InputError
from teachopt.core.labels import Label, as_label
from teachopt.core.limits import MAX_CERTIFICATE_CELLS
from teachopt.core.matrices import (
    Floats,
    Indices,
    Matrix,
    append_column,
    batches,
    divide_rows,
    take_rows,
)
from teachopt.core.status import Status
from teachopt.geometry.cone import Cone
from teachopt.geometry.cover import CoverProblem, cheapest_cover, incidence_of_lists
from teachopt.geometry.proofs import Outside
from teachopt.geometry.ties import refuse_ties
from teachopt.lessons.chunked_instance import ChunkedInstance
from teachopt.lessons.lesson import Certificate, Dropped, Lesson, plain_cost, with_rays
from teachopt.lessons.linear_instance import LinearInstance, demonstrations
from teachopt.lessons.pool import Pool
from teachopt.lessons.question import Question, checked_costs
from teachopt.policies.menu import Menu, TeachingProblem, teaching_problem
from teachopt.policies.planning import each_rollout
from teachopt.policies.repair import states_to_drop
from teachopt.policies.selection import Selection, select
from teachopt.solvers.run import Run
from teachopt.solvers.solver import Solver


def find_lesson(
    instance: LinearInstance, question: Question, run: Run, *, has_every_state: bool = True
) -> Lesson:
    """Set conflicting states aside if asked to, find the extreme rays, and choose what to show.

    Unless it `has_every_state`, the instance is what chunks left of a larger one.
    """
    require_ties_allowed(instance, question)
    dropped = None
    if question.on_conflict == "drop":
        dropped = states_to_drop(instance, question.tolerance, run, before_lesson=True)
        question = replace(question, dropped=dropped.states if dropped else ())
    # After a stop above, this gives None at once.
    problem = teaching_problem(instance, question.tolerance, run, question.dropped)
    if problem is None:
        lesson = unknown_lesson(instance.name, question, run, dropped)
        return with_rays(lesson, np.zeros((0, instance.features.shape[-1])))

    menu = Menu(problem, question, run)
    with run.stage("cover"):
        selection = select(menu)
    return lesson_of(menu, selection, dropped, has_every_state=has_every_state)


def require_ties_allowed(instance: LinearInstance, question: Question) -> None:
    """These would leave some equalities unknown, and each choice of those has other rays."""
    for what, is_asked in (
        ("targets", question.targets is not None),
        ("budget", question.budget is not None),
        ("dropping conflicts", question.on_conflict == "drop"),
        ("the method 'random'", question.method == "random"),
    ):
        if is_asked:
            refuse_ties(instance, what, question.tolerance)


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
    counts = {} if selection.draws is None else {"draws": selection.draws}
    if problem.ties is not None:
        counts["equalities"] = problem.ties.all_given.rank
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
            **counts,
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
    found = certificate_of_rays(menu.problem, rays, prices, has_every_state=has_every_state)
    if found is None or (ties := menu.problem.ties) is None:
        return found
    lifted = np.reshape(list(map(ties.all_given.lifted, found.weights)), found.weights.shape)
    return Certificate(lifted, found.prices)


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


# From the prices of a cover's rows to a `Certificate`: a wrong weight for each priced row.

# A product must clear its own error bound, and the two by which a row may differ from its
# direction: three, and a fourth to spare. Tilting a weight can double its norm, and so the bounds.
_CLEARANCE = 8
# Up to this many products, every direction is looked at to give the weights a wide margin.
_MOST_PRODUCTS = 500_000


def certificate_of_rays(
    problem: TeachingProblem, rays: Indices, prices: Floats, *, has_every_state: bool
) -> Certificate | None:
    """Each weight errs on one ray alone. None if floats cannot separate one, or past the limit."""
    directions = problem.directions
    cone = directions.cone
    rays, prices = rays[prices > 0], prices[prices > 0]
    if len(rays) * cone.width > MAX_CERTIFICATE_CELLS:
        return None
    if len(rays) == 0 or len(cone) == 1:
        return Certificate(
            np.tile(-directions.interior / cone.column_scale, (len(rays), 1)), prices
        )

    sees_all = has_every_state and len(rays) * len(cone) <= _MOST_PRODUCTS
    rivals = np.arange(len(cone)) if sees_all else np.flatnonzero(directions.alive)
    interior = directions.interior / abs(directions.interior).sum()
    if not (take_rows(cone.unit, rivals) @ interior > 0).all():
        return None
    tangents = directions.separators.tangents(cone, interior, rays)
    least, most = _room_to_tilt(problem, interior, tangents, rays, rivals)
    if not (least < most).all():
        return None
    tilts = (least + most) / 2
    if not sees_all:
        # A weight that barely errs on its ray fits each direction that lies between the rays.
        tilts = np.minimum(tilts, 2 * abs(least))
    tangents -= np.outer(tilts, interior)
    return Certificate(tangents / cone.column_scale, prices)


def certificate_of_counterexamples(
    cone: Cone, weights: Sequence[Outside], prices: Floats
) -> Certificate | None:
    """None if a weight exists only in rationals, or past the limit."""
    priced = [weights[row] for row in np.flatnonzero(prices).tolist()]
    is_too_large = len(priced) * cone.width > MAX_CERTIFICATE_CELLS
    if is_too_large or any(weight.integers is not None for weight in priced):
        return None
    table = np.reshape([weight.weight for weight in priced], (len(priced), cone.width))
    return Certificate(table / cone.column_scale, prices[prices > 0])


def _room_to_tilt(
    problem: TeachingProblem, interior: Floats, tangents: Floats, rays: Indices, rivals: Indices
) -> tuple[Floats, Floats]:
    """The least and the most t for which tangent − t·interior clearly errs on its ray alone."""
    cone = problem.directions.cone
    unit = take_rows(cone.unit, rivals)
    clearance = _CLEARANCE * (_worst_noise(problem)[rivals] + cone.rounding)
    heights = unit @ interior
    norms = abs(tangents).sum(axis=1)

    own = np.searchsorted(rivals, rays)
    own_products = (take_rows(unit, own) * tangents).sum(axis=1)
    least = (own_products + clearance[own] * norms) / heights[own]

    # (w, ‖w‖₁) · (ψ, −clearance) / height is the most for one rival.
    table = divide_rows(append_column(unit, -clearance), heights).T
    padded = np.column_stack([tangents, norms])
    most = norms.copy()
    for part in batches(len(rays), len(rivals), cells=2**16):
        room = padded[part] @ table
        room[np.arange(len(room)), own[part]] = np.inf
        most[part] = np.minimum(most[part], room.min(axis=1))
    return least, most


def _worst_noise(problem: TeachingProblem) -> Floats:
    """For each direction, that of its noisiest difference."""
    directions = problem.directions
    noise = directions.cone.noise
    if not directions.cone.exact and len(directions.of_row) > len(noise):
        noise = noise.copy()
        np.maximum.at(noise, directions.of_row, problem.differences.cone.noise)
    return noise


# Teaching over any state space, once its extreme rays are known (Corollary 7).


def teach_from_rays(
    states_of_ray: Mapping[tuple[float, ...], Iterable[object]],
    policy: Callable[[Any], object],
    *,
    costs: Callable[[Any], float] | None = None,
    solver: str | Solver = "highs",
    presolve: bool = True,
    time_limit: float | None = None,
    seed: int = 0,
    progress: bool = False,
) -> Lesson:
    """The fewest states that show every given ray. The state space may be infinite.

    That these are all the extreme rays, and that the states show them, is the caller's claim.
    The lesson's `states` count the distinct states in order of first appearance.

    Parameters
    ----------
    states_of_ray
        Each extreme ray, as a tuple, and states that have a difference along it.
    policy, costs
        Functions of a state.

    Examples
    --------
    >>> rays = {(1, 0): ["a", "b"], (0, 1): ["b", "c"]}
    >>> teach_from_rays(rays, policy=str.upper).demonstrations
    (('b', 'B'),)
    """
    run = Run(solver, presolve, time_limit, seed, progress)
    if not isinstance(states_of_ray, Mapping) or not states_of_ray or not callable(policy):
        raise InputError(
            "teach_from_rays takes a non-empty mapping from each ray to the states that show it, "
            "and a policy, which is a function from a state to its action"
        )
    rays = numeric_array(list(states_of_ray), "the rays")
    if rays.ndim != 2:
        raise InputError("each ray must be a tuple of numbers")
    labels, incidence = _states_and_incidence(states_of_ray)
    state_costs = checked_costs([costs(state) if costs else 1 for state in labels], len(labels))
    with run.stage("cover"):
        cover = cheapest_cover(CoverProblem(incidence, np.array(state_costs)), run)
    chosen = tuple(cover.columns.tolist())
    lesson = Lesson(
        name="",
        method="exact",
        status=Status.OPTIMAL if cover.lower_bound == cover.cost else Status.FEASIBLE,
        states=chosen,
        demonstrations=tuple((labels[state], as_label(policy(labels[state]))) for state in chosen),
        cost=plain_cost(cover.cost),
        lower_bound=plain_cost(cover.lower_bound),
        question={},
        stats=run.stats(rays=len(rays)),
    )
    return with_rays(lesson, rays)


def _states_and_incidence(
    states_of_ray: Mapping[tuple[float, ...], Iterable[object]],
) -> tuple[list[Label], Matrix]:
    """The distinct states in order of first appearance, and which (columns) show each ray."""
    column_of: dict[Label, int] = {}
    rows = []
    for ray, states in states_of_ray.items():
        labels = [as_label(state) for state in states] if isinstance(states, Iterable) else []
        if not labels:
            raise InputError(f"the ray {ray} needs a list of states that show it")
        rows.append([column_of.setdefault(label, len(column_of)) for label in labels])
    return list(column_of), incidence_of_lists(rows, len(column_of))
