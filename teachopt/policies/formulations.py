"""The linear learner's problems as Pyomo models, with their names explained."""

from collections.abc import Callable, Iterable
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from teachopt.core.arguments import whole_number
from teachopt.core.errors import InputError
from teachopt.core.matrices import Floats, Indices, Matrix, dense, take_rows
from teachopt.geometry.cone import Cone
from teachopt.geometry.differences import Differences, differences
from teachopt.geometry.rays import merge_directions
from teachopt.lessons.linear_instance import LinearInstance, require_mdp
from teachopt.lessons.question import Question
from teachopt.models import cones, cover, policies
from teachopt.models.origin import with_source
from teachopt.models.parts import Model, with_legend
from teachopt.policies.menu import Menu, require_distinguishable, teaching_problem
from teachopt.policies.readings import LessonSource, read_lesson
from teachopt.policies.repair import options_of
from teachopt.policies.selection import budget_search
from teachopt.policies.targets import TargetSearch
from teachopt.policies.teach import question_for
from teachopt.solvers.formulation import Formulation
from teachopt.solvers.run import Run, Solving


def realizability(instance: LinearInstance, *, tolerance: float | None = None) -> Model:
    """A row for each distinct direction, and one zero difference if there is any."""
    found = differences(instance, tolerance)
    nonzero = np.flatnonzero(found.cone.row_scale)
    zero = np.flatnonzero(found.cone.row_scale == 0)
    leaders, _ = merge_directions(found.cone.rows(nonzero))
    rows = np.append(nonzero[leaders], zero[:1])
    model = cones.realizability(take_rows(found.cone.unit, rows))
    with_legend(model, margin=lambda _: "the least product of the weight with a scaled difference")
    return _with_difference_legend(model, instance, found, rows)


def extreme_ray(
    instance: LinearInstance, *, direction: int = 0, tolerance: float | None = None
) -> Model:
    return _ray_test(cones.extreme_ray, instance, direction, tolerance)


def extreme_ray_unbounded(
    instance: LinearInstance, *, direction: int = 0, tolerance: float | None = None
) -> Model:
    return _ray_test(cones.extreme_ray_unbounded, instance, direction, tolerance)


def set_cover(
    instance: LinearInstance,
    *,
    costs: ArrayLike | None = None,
    shown: Iterable[int] | None = None,
    forbidden: Iterable[int] | None = None,
    episodes: Iterable[Iterable[int]] | str | None = None,
    tolerance: float | None = None,
    **solving: Unpack[Solving],
) -> Model:
    """A row for each extreme ray that is not shown already."""
    run = Run(**solving)
    question = question_for(
        instance,
        run,
        costs=costs,
        shown=shown,
        forbidden=forbidden,
        episodes=episodes,
        tolerance=tolerance,
    )
    menu = _menu(instance, question, run)
    rows = menu.cover_of(menu.problem.directions.extreme)
    model = cover.set_cover(rows.incidence, menu.costs, ids=menu.ids.tolist())
    with_source(model, LessonSource(menu.problem, question, rows))
    with_legend(model, cover=_ray_legend(menu))
    return _with_item_legend(model, menu)


def cover_prices(
    instance: LinearInstance,
    *,
    costs: ArrayLike | None = None,
    shown: Iterable[int] | None = None,
    forbidden: Iterable[int] | None = None,
    episodes: Iterable[Iterable[int]] | str | None = None,
    tolerance: float | None = None,
    **solving: Unpack[Solving],
) -> Model:
    """A price for each row of `set_cover`."""
    run = Run(**solving)
    question = question_for(
        instance,
        run,
        costs=costs,
        shown=shown,
        forbidden=forbidden,
        episodes=episodes,
        tolerance=tolerance,
    )
    menu = _menu(instance, question, run)
    incidence = menu.cover_of(menu.problem.directions.extreme).incidence
    model = cover.cover_prices(incidence, menu.costs, ids=menu.ids.tolist())
    kind = "state" if question.episodes is None else "episode"
    return with_legend(
        model, price=_ray_legend(menu), affordable=lambda item: f"{kind} {item} is not overpaid"
    )


def _ray_legend(menu: Menu) -> Callable[[int], str]:
    """Describes each extreme ray that is not shown already, by a difference along it."""
    problem = menu.problem
    directions = problem.directions
    rows = directions.first_rows(directions.extreme & ~menu.given)
    rows = rows[np.argsort(directions.of_row[rows])]
    return lambda ray: f"the ray of {_describe(problem.instance, problem.differences, rows[ray])}"


def hitting_set(
    instance: LinearInstance,
    *,
    targets: Iterable[int] | None = None,
    costs: ArrayLike | None = None,
    shown: Iterable[int] | None = None,
    forbidden: Iterable[int] | None = None,
    episodes: Iterable[Iterable[int]] | str | None = None,
    tolerance: float | None = None,
    **solving: Unpack[Solving],
) -> Model:
    """A row for each wrong weight that the search for the cheapest lesson meets."""
    run = Run(**solving)
    question = question_for(
        instance,
        run,
        targets=targets,
        costs=costs,
        shown=shown,
        forbidden=forbidden,
        episodes=episodes,
        tolerance=tolerance,
    )
    menu = _menu(instance, question, run)
    search = TargetSearch(menu)
    with run.stoppable():
        if search.teaches(menu.all_items()):
            search.cheapest(exact=True)
        else:
            # No item rules out some wrong weight. Its row is empty, so the model is infeasible.
            search.rows.append(np.zeros(0, np.intp))
    if run.stopped:
        raise run.unfinished("the model had every row that it needs")
    rows = search.problem()
    model = cover.set_cover(rows.incidence, menu.costs, ids=menu.ids.tolist())
    with_source(model, LessonSource(menu.problem, question, rows, search.weights))
    model.name = "hitting-set"
    model.doc = "A relaxation: it has only the rows that the search needed."
    with_legend(model, cover=lambda row: f"rule out wrong weight {row}")
    return _with_item_legend(model, menu)


def budget_cover(
    instance: LinearInstance,
    *,
    budget: int = 1,
    targets: Iterable[int] | None = None,
    shown: Iterable[int] | None = None,
    forbidden: Iterable[int] | None = None,
    tolerance: float | None = None,
    **solving: Unpack[Solving],
) -> Model:
    """The budget search's relaxation, with the cuts that make it exact on the best choice."""
    run = Run(**solving)
    question = question_for(
        instance,
        run,
        budget=budget,
        targets=targets,
        shown=shown,
        forbidden=forbidden,
        tolerance=tolerance,
    )
    menu = _menu(instance, question, run)
    search = budget_search(menu, "exact", budget)
    model = with_source(search.exported_model(), LessonSource(menu.problem, question))
    return _with_item_legend(model, menu)


def least_violation(instance: LinearInstance, *, tolerance: float | None = None) -> Model:
    found = differences(instance, tolerance)
    model = policies.least_violation(found.cone.unit, found.state, np.ones(len(instance.states)))
    with_legend(model, slack=lambda state: f"how far state {instance.states[state]!r} falls short")
    return _with_difference_legend(model, instance, found, np.arange(len(found.cone)))


def realizable_choice(instance: LinearInstance, *, tolerance: float | None = None) -> Model:
    options = options_of(instance, tolerance)

    def describe_option(option: int) -> str:
        action = instance.actions[options.action[option]]
        return f"take {action!r} in state {instance.states[options.state[option]]!r}"

    vectors = options.cone.unit[options.direction]
    model = policies.realizable_choice(vectors, options.option, options.state)
    return with_legend(model, weight=_weight_legend(instance, options.cone), take=describe_option)


def optimal_values(instance: LinearInstance) -> Model:
    mdp = require_mdp(instance, "optimal-values")
    rows = np.flatnonzero(instance.available)
    state, action = np.divmod(rows, len(instance.actions))
    model = policies.optimal_values(
        mdp.transitions[rows], mdp.rewards.ravel()[rows], state, mdp.discount, mdp.start
    )
    return with_legend(
        model,
        value=lambda s: f"the value of state {instance.states[s]!r}",
        bellman=lambda r: f"{instance.actions[action[r]]!r} in state {instance.states[state[r]]!r}",
    )


def _menu(instance: LinearInstance, question: Question, run: Run) -> Menu:
    """A menu with every extreme ray known. A model built on fewer would be wrong."""
    problem = teaching_problem(instance, question.tolerance, run)
    if problem is None or run.stopped:
        raise run.unfinished("the extreme rays were known")
    return Menu(problem, question, run)


def _ray_test(
    build: Callable[[Matrix, Floats], Model],
    instance: LinearInstance,
    direction: int,
    tolerance: float | None,
) -> Model:
    """Test one of the distinct directions against all the others."""
    found = differences(instance, tolerance)
    require_distinguishable(instance, found)
    rows, _ = merge_directions(found.cone)
    if whole_number(direction, "direction") >= len(rows):
        raise InputError(f"direction must be below {len(rows)}, the number of distinct directions")
    others = np.delete(rows, direction)
    vector = dense(take_rows(found.cone.unit, rows[[direction]]))[0]
    model = build(take_rows(found.cone.unit, others), vector)
    with_legend(model, objective=lambda _: f"tests {_describe(instance, found, rows[direction])}")
    return _with_difference_legend(model, instance, found, others)


def _with_item_legend(model: Model, menu: Menu) -> Model:
    if menu.question.episodes is not None:
        return with_legend(model, show=lambda episode: f"show episode {episode}")
    states = menu.problem.instance.states
    return with_legend(model, show=lambda state: f"show state {states[state]!r}")


def _with_difference_legend(
    model: Model, instance: LinearInstance, found: Differences, rows: Indices
) -> Model:
    """For a model of a weight that `fits` these rows of the differences."""
    return with_legend(
        model,
        weight=_weight_legend(instance, found.cone),
        fits=lambda row: f"prefer {_describe(instance, found, rows[row])}",
    )


def _weight_legend(instance: LinearInstance, cone: Cone) -> Callable[[int], str]:
    scales = cone.column_scale.tolist()
    names = instance.feature_names or range(len(scales))
    return lambda column: f"the weight of feature {names[column]!r}, times {scales[column]!r}"


def _describe(instance: LinearInstance, found: Differences, row: int) -> str:
    best = instance.actions[found.best[row]]
    other = instance.actions[found.other[row]]
    return f"{best!r} over {other!r} in state {instance.states[found.state[row]]!r}"


FORMULATIONS = (
    Formulation(
        name="realizability",
        takes=LinearInstance,
        build=realizability,
        read=cones.read_weight,
        question="Does any weight induce the policy? Yes if negative.",
    ),
    Formulation(
        name="extreme-ray",
        takes=LinearInstance,
        build=extreme_ray,
        read=cones.read_weight,
        question="Is one direction an extreme ray? Yes if negative.",
    ),
    Formulation(
        name="extreme-ray-unbounded",
        takes=LinearInstance,
        build=extreme_ray_unbounded,
        read=cones.read_weight,
        question="The same test as first published. Yes if unbounded.",
    ),
    Formulation(
        name="set-cover",
        takes=LinearInstance,
        build=set_cover,
        read=cover.read_shown,
        answer=read_lesson,
        question="The fewest states that show every extreme ray.",
    ),
    Formulation(
        name="cover-prices",
        takes=LinearInstance,
        build=cover_prices,
        read=cover.read_prices,
        question="The dual of the cover's LP: minus a lower bound on the lesson.",
    ),
    Formulation(
        name="hitting-set",
        takes=LinearInstance,
        build=hitting_set,
        read=cover.read_shown,
        answer=read_lesson,
        question="A relaxation: the cheapest lesson for some targets.",
    ),
    Formulation(
        name="budget-cover",
        takes=LinearInstance,
        build=budget_cover,
        read=cover.read_shown,
        answer=read_lesson,
        question="A relaxation: the fewest states that a budget leaves open.",
    ),
    Formulation(
        name="least-violation",
        takes=LinearInstance,
        build=least_violation,
        read=policies.read_slacks,
        question="How far the policy is from realizable.",
    ),
    Formulation(
        name="realizable-choice",
        takes=LinearInstance,
        build=realizable_choice,
        read=policies.read_options,
        question="Can ties be broken realizably? Yes if negative.",
    ),
    Formulation(
        name="optimal-values",
        takes=LinearInstance,
        build=optimal_values,
        read=policies.read_values,
        question="The optimal return of the instance's MDP.",
    ),
)
