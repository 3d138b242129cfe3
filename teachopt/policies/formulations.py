"""The linear learner's problems as Pyomo models, with their names explained."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from teachopt.core.arguments import whole_number
from teachopt.core.errors import InputError
from teachopt.core.labels import ComputedLabels
from teachopt.core.matrices import Indices, dense, take_rows
from teachopt.geometry.cone import Cone
from teachopt.geometry.differences import Differences, differences
from teachopt.geometry.rays import merge_directions
from teachopt.geometry.ties import refuse_ties
from teachopt.lessons.linear_instance import LinearInstance, require_mdp
from teachopt.models import cones, cover, policies
from teachopt.models.legend import NUMBERS, Axis, Meaning, with_legend
from teachopt.models.origin import with_source
from teachopt.models.parts import Members, Model
from teachopt.policies.menu import Menu, require_distinguishable, teaching_problem
from teachopt.policies.readings import LessonSource, RaySource, read_lesson, read_ray_test
from teachopt.policies.repair import options_of
from teachopt.policies.selection import Selection, budget_search, with_ties
from teachopt.policies.spanning import SpanSearch
from teachopt.policies.targets import TargetSearch
from teachopt.policies.teach import question_for, require_ties_allowed
from teachopt.solvers.formulation import SOLVING, Formulation, run_of


def realizability(
    instance: LinearInstance, *, tolerance: float | None = None, by_label: bool = False
) -> Model:
    """A row for each distinct direction, and one zero difference if there is any."""
    refuse_ties(instance, "realizability", tolerance)
    found = differences(instance, tolerance)
    nonzero = np.flatnonzero(found.cone.row_scale)
    zero = np.flatnonzero(found.cone.row_scale == 0)
    leaders, _ = merge_directions(found.cone.rows(nonzero))
    rows = np.append(nonzero[leaders], zero[:1])
    features = _features(instance, found.cone, by_label)
    model = cones.realizability(take_rows(found.cone.unit, rows), features.indices())
    return with_legend(
        model,
        margin=Meaning("the least product of the weight with a scaled difference"),
        weight=_weight_meaning(features, found.cone),
        fits=Meaning("prefer {}", _described(instance, found, rows)),
    )


def set_cover(instance: LinearInstance, **options: Any) -> Model:
    """A row for each extreme ray that is not shown already."""
    menu = _menu(instance, options)
    rows = menu.cover_of(menu.problem.directions.extreme)
    model = cover.set_cover(rows.incidence, menu.costs, _items(menu))
    if menu.problem.ties is not None:
        search = SpanSearch(menu)
        with menu.run.stoppable():
            with_ties(search, menu, Selection())
        if menu.run.stopped:
            raise menu.run.unfinished("the model had every row that it needs")
        search.completed(np.zeros(0, np.intp))
        gains, lacking = search.rows()
        cover.add_spanning_rows(model, gains["show"], lacking)
    with_source(model, LessonSource(menu.problem, menu.question, rows))
    return with_legend(model, cover=_ray_meaning(menu), show=_item_meaning("show {}", menu))


def cover_prices(instance: LinearInstance, **options: Any) -> Model:
    """A price for each row of `set_cover`."""
    menu = _menu(instance, options)
    incidence = menu.cover_of(menu.problem.directions.extreme).incidence
    model = cover.cover_prices(incidence, menu.costs, _items(menu))
    return with_legend(
        model, price=_ray_meaning(menu), affordable=_item_meaning("{} is not overpaid", menu)
    )


def _ray_meaning(menu: Menu) -> Meaning:
    """Describes each extreme ray that is not shown already, by a difference along it."""
    problem = menu.problem
    directions = problem.directions
    rows = directions.first_rows(directions.extreme & ~menu.given)
    rows = rows[np.argsort(directions.of_row[rows])]
    return Meaning("the ray of {}", _described(problem.instance, problem.differences, rows))


def hitting_set(instance: LinearInstance, **options: Any) -> Model:
    """A row for each wrong weight that the search for the cheapest lesson meets."""
    refuse_ties(instance, "hitting-set", options.get("tolerance"))
    menu = _menu(instance, options)
    run, search = menu.run, TargetSearch(menu)
    with run.stoppable():
        if search.teaches(menu.all_items()):
            search.cheapest(exact=True)
        else:
            # No item rules out some wrong weight. Its row is empty, so the model is infeasible.
            search.rows.append(np.zeros(0, np.intp))
    if run.stopped:
        raise run.unfinished("the model had every row that it needs")
    rows = search.problem()
    model = cover.set_cover(rows.incidence, menu.costs, _items(menu), cover.Side("wrong_weights"))
    with_source(model, LessonSource(menu.problem, menu.question, rows, search.weights))
    model.name = "hitting-set"
    model.doc = "A relaxation: it has only the rows that the search needed."
    with_legend(model, cover=Meaning("rule out wrong weight {}", NUMBERS))
    return with_legend(model, show=_item_meaning("show {}", menu))


def budget_cover(instance: LinearInstance, *, budget: int = 1, **options: Any) -> Model:
    """The budget search's relaxation, with the cuts that make it exact on the best choice."""
    menu = _menu(instance, {**options, "budget": budget})
    search = budget_search(menu, budget)
    source = LessonSource(menu.problem, menu.question, candidates=search.candidates)
    model = with_source(search.exported_model(), source)
    return with_legend(model, show=_item_meaning("show {}", menu))


def least_violation(
    instance: LinearInstance, *, tolerance: float | None = None, by_label: bool = False
) -> Model:
    refuse_ties(instance, "least-violation", tolerance)
    found = differences(instance, tolerance)
    features, states = _features(instance, found.cone, by_label), Axis(instance.states, by_label)
    model = policies.least_violation(
        found.cone.unit,
        found.state,
        np.ones(len(instance.states)),
        features=features.indices(),
        states=states.indices(),
    )
    return with_legend(
        model,
        slack=Meaning("how far state {!r} falls short", states),
        weight=_weight_meaning(features, found.cone),
        fits=Meaning("prefer {}", _described(instance, found, np.arange(len(found.cone)))),
    )


def realizable_choice(
    instance: LinearInstance, *, tolerance: float | None = None, by_label: bool = False
) -> Model:
    options = options_of(instance, tolerance)
    features = _features(instance, options.cone, by_label)
    taken, meaning = _moves(
        "take {1!r} in state {0!r}", instance, options.state, options.action, by_label
    )
    model = policies.realizable_choice(
        options.cone.unit[options.direction],
        options.option,
        options.state,
        features=features.indices(),
        states=Axis(instance.states, by_label).indices(np.unique(options.state).tolist()),
        options=taken,
    )
    return with_legend(model, weight=_weight_meaning(features, options.cone), take=meaning)


def optimal_values(instance: LinearInstance, *, by_label: bool = False) -> Model:
    mdp = require_mdp(instance, "optimal-values")
    rows, states = np.flatnonzero(instance.available), Axis(instance.states, by_label)
    state, action = np.divmod(rows, len(instance.actions))
    moves, meaning = _moves("{1!r} in state {0!r}", instance, state, action, by_label)
    model = policies.optimal_values(
        mdp.transitions[rows],
        mdp.rewards.ravel()[rows],
        state,
        mdp.discount,
        mdp.start,
        states=states.indices(),
        moves=moves,
    )
    return with_legend(model, value=Meaning("the value of state {!r}", states), bellman=meaning)


def _menu(instance: LinearInstance, options: dict[str, Any]) -> Menu:
    """A menu with every extreme ray known. A model built on fewer would be wrong."""
    run = run_of(options)
    question = question_for(instance, run, **options)
    require_ties_allowed(instance, question)
    problem = teaching_problem(instance, question.tolerance, run)
    if problem is None or run.stopped:
        raise run.unfinished("the extreme rays were known")
    return Menu(problem, question, run)


def _ray_test(
    build: Callable[..., Model],
    instance: LinearInstance,
    *,
    direction: int = 0,
    tolerance: float | None = None,
    by_label: bool = False,
) -> Model:
    """Test one of the distinct directions against all the others."""
    refuse_ties(instance, "the test of one ray", tolerance)
    found = differences(instance, tolerance)
    require_distinguishable(instance, found)
    rows, _ = merge_directions(found.cone)
    if whole_number(direction, "direction") >= len(rows):
        raise InputError(f"direction must be below {len(rows)}, the number of distinct directions")
    others, features = np.delete(rows, direction), _features(instance, found.cone, by_label)
    vector = dense(take_rows(found.cone.unit, rows[[direction]]))[0]
    model = build(take_rows(found.cone.unit, others), vector, features.indices())
    texts = _described(instance, found, rows)
    return with_legend(
        with_source(model, RaySource(instance, found, rows, int(direction), texts)),
        objective=Meaning("tests {}", {None: texts[direction]}),
        weight=_weight_meaning(features, found.cone),
        fits=Meaning("prefer {}", _described(instance, found, others)),
    )


def _states(menu: Menu) -> Axis:
    return Axis(menu.problem.instance.states, menu.question.labels is not None)


def _items(menu: Menu) -> cover.Side:
    if menu.question.episodes is not None:
        return cover.Side("episodes", menu.ids.tolist())
    return cover.Side("states", _states(menu).indices(menu.ids.tolist()))


def _item_meaning(template: str, menu: Menu) -> Meaning:
    if menu.question.episodes is not None:
        return Meaning(template.format("episode {}"), NUMBERS)
    return Meaning(template.format("state {!r}"), _states(menu))


def _moves(
    template: str, instance: LinearInstance, state: Indices, action: Indices, by_label: bool
) -> tuple[Members, Meaning]:
    """The indices of these pairs of a state and an action, and their meaning."""
    states, actions = Axis(instance.states, by_label), Axis(instance.actions, by_label)
    if not by_label:
        return None, Meaning(template, states, actions, parts=np.column_stack([state, action]))
    pairs = zip(states.indices(state.tolist()), actions.indices(action.tolist()), strict=True)
    return list(pairs), Meaning(template, states, actions)


def _features(instance: LinearInstance, cone: Cone, by_label: bool) -> Axis:
    return Axis(instance.feature_names or range(cone.width), by_label)


def _weight_meaning(features: Axis, cone: Cone) -> Meaning:
    scaled = zip(features.indices(), features.labels, cone.column_scale.tolist(), strict=True)
    texts = {index: f"{name!r}, times {scale!r}" for index, name, scale in scaled}
    return Meaning("the weight of feature {}", texts)


def _described(instance: LinearInstance, found: Differences, rows: Indices) -> ComputedLabels:
    """These differences, in words."""
    return ComputedLabels(len(rows), partial(_describe, instance, found, rows))


def _describe(instance: LinearInstance, found: Differences, rows: Indices, place: int) -> str:
    row = rows[place]
    best, other = instance.actions[found.best[row]], instance.actions[found.other[row]]
    return f"{best!r} over {other!r} in state {instance.states[found.state[row]]!r}"


_OF_ANY_LESSON = ("shown", "forbidden", "tolerance", "by_label", *SOLVING)
_OF_A_COVER = ("costs", "episodes", *_OF_ANY_LESSON)
_formulation = partial(Formulation, takes=LinearInstance)
FORMULATIONS = (
    _formulation(
        name="realizability",
        build=realizability,
        question="Does any weight induce the policy? Yes if negative.",
    ),
    _formulation(
        name="extreme-ray",
        build=partial(_ray_test, cones.extreme_ray),
        answer=read_ray_test,
        question="Is one direction an extreme ray? Yes if negative.",
    ),
    _formulation(
        name="extreme-ray-unbounded",
        build=partial(_ray_test, cones.extreme_ray_unbounded),
        answer=read_ray_test,
        question="The same test as first published. Yes if unbounded.",
    ),
    _formulation(
        name="set-cover",
        build=set_cover,
        passed_on=_OF_A_COVER,
        answer=read_lesson,
        question="The fewest states that show every extreme ray.",
    ),
    _formulation(
        name="cover-prices",
        build=cover_prices,
        passed_on=_OF_A_COVER,
        question="The dual of the cover's LP: minus a lower bound on the lesson.",
    ),
    _formulation(
        name="hitting-set",
        build=hitting_set,
        passed_on=("targets", *_OF_A_COVER),
        answer=read_lesson,
        question="A relaxation: the cheapest lesson for some targets.",
    ),
    _formulation(
        name="budget-cover",
        build=budget_cover,
        passed_on=("targets", *_OF_ANY_LESSON),
        answer=read_lesson,
        question="A relaxation: the fewest states that a budget leaves open.",
    ),
    _formulation(
        name="least-violation",
        build=least_violation,
        question="How far the policy is from realizable.",
    ),
    _formulation(
        name="realizable-choice",
        build=realizable_choice,
        question="Can ties be broken realizably? Yes if negative.",
    ),
    _formulation(
        name="optimal-values",
        build=optimal_values,
        question="The optimal return of the instance's MDP.",
    ),
)
