"""The linear learner's problems as Pyomo models, with their names explained."""

from typing import Any

import numpy as np

from teachopt.cones.differences import Differences, differences
from teachopt.cones.directions import merge_directions
from teachopt.core.arguments import whole_number
from teachopt.core.errors import InputError
from teachopt.core.matrices import Indices, dense, take_rows
from teachopt.linear.lessons import constraints_for
from teachopt.linear.problem import require_distinguishable, teaching_problem
from teachopt.linear.repair.ties import options_of
from teachopt.linear.select.menu import Menu
from teachopt.linear.select.selection import budget_search
from teachopt.linear.select.targets import TargetSearch
from teachopt.models import cones, cover, policies
from teachopt.models.parts import Model, with_legend
from teachopt.problems.linear_instance import LinearInstance, require_mdp
from teachopt.solvers.run import Run


def realizability(instance: LinearInstance, *, tolerance: float | None = None) -> Model:
    found = differences(instance, tolerance)
    nonzero, zero = np.flatnonzero(found.cone.row_scale), np.flatnonzero(found.cone.row_scale == 0)
    rows = np.append(nonzero[merge_directions(found.cone.rows(nonzero))[0]], zero[:1])
    model = cones.realizability(take_rows(found.cone.unit, rows))
    with_legend(model, margin=lambda _: "the least product of the weight with a scaled difference")
    return _explain_weights(model, instance, found, rows)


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
    costs: Any = None,
    shown: Any = None,
    forbidden: Any = None,
    episodes: Any = None,
    tolerance: float | None = None,
    **solving: Any,
) -> Model:
    menu = _menu(
        instance,
        tolerance,
        solving,
        costs=costs,
        shown=shown,
        forbidden=forbidden,
        episodes=episodes,
    )
    problem, directions = menu.problem, menu.problem.directions
    rows = directions.first_rows(directions.extreme & ~menu.given)
    rows = rows[np.argsort(directions.of_row[rows])]
    model = cover.set_cover(
        menu.cover_of(directions.extreme).incidence, menu.costs, ids=menu.ids.tolist()
    )
    with_legend(
        model, cover=lambda ray: f"the ray of {_describe(instance, problem.differences, rows[ray])}"
    )
    return _explain_items(model, menu)


def hitting_set(
    instance: LinearInstance,
    *,
    targets: Any = None,
    costs: Any = None,
    shown: Any = None,
    forbidden: Any = None,
    episodes: Any = None,
    tolerance: float | None = None,
    **solving: Any,
) -> Model:
    menu = _menu(
        instance,
        tolerance,
        solving,
        targets=targets,
        costs=costs,
        shown=shown,
        forbidden=forbidden,
        episodes=episodes,
    )
    search = TargetSearch(menu)
    with menu.run.stoppable():
        if search.counterexample(np.arange(len(menu.ids))) is None:
            search.cheapest(exact=True)
        else:
            search.rows.append(np.zeros(0, np.intp))
    if menu.run.stopped:
        raise menu.run.unfinished("the model had every row that it needs")
    model = cover.set_cover(search.problem().incidence, menu.costs, ids=menu.ids.tolist())
    model.name, model.doc = (
        "hitting-set",
        "A relaxation: it has only the rows that the search needed.",
    )
    return _explain_items(
        with_legend(model, cover=lambda row: f"rule out wrong weight {row}"), menu
    )


def budget_cover(
    instance: LinearInstance,
    *,
    budget: int = 1,
    targets: Any = None,
    shown: Any = None,
    forbidden: Any = None,
    tolerance: float | None = None,
    **solving: Any,
) -> Model:
    menu = _menu(
        instance,
        tolerance,
        solving,
        budget=budget,
        targets=targets,
        shown=shown,
        forbidden=forbidden,
    )
    search = budget_search(menu, "exact", budget)
    with menu.run.regardless():
        search.cut_around_best()
    return _explain_items(search.model(), menu)


def _menu(
    instance: LinearInstance, tolerance: float | None, solving: dict[str, Any], **keywords: Any
) -> Menu:
    run = Run(**solving)
    constraints = constraints_for(instance, run.seed, **keywords)
    problem = teaching_problem(instance, tolerance, run)
    if problem is None or run.stopped:
        raise run.unfinished("the extreme rays were known")
    return Menu(problem, constraints, run)


def _explain_items(model: Model, menu: Menu) -> Model:
    states, whole = menu.problem.instance.states, menu.constraints.episodes is not None
    return with_legend(
        model, show=lambda i: f"show episode {i}" if whole else f"show state {states[i]!r}"
    )


def least_violation(instance: LinearInstance, *, tolerance: float | None = None) -> Model:
    found = differences(instance, tolerance)
    model = policies.least_violation(found.cone.unit, found.state, np.ones(len(instance.states)))
    with_legend(model, slack=lambda state: f"how far state {instance.states[state]!r} falls short")
    return _explain_weights(model, instance, found, np.arange(len(found.cone)))


def realizable_choice(instance: LinearInstance, *, tolerance: float | None = None) -> Model:
    options = options_of(instance, tolerance)
    scales, states, actions = options.cone.column_scale.tolist(), instance.states, instance.actions
    return with_legend(
        policies.realizable_choice(
            options.cone.unit[options.direction], options.option, options.state
        ),
        weight=lambda column: f"the weight of feature {column}, times {scales[column]!r}",
        take=lambda o: f"take {actions[options.action[o]]!r} in state {states[options.state[o]]!r}",
    )


def optimal_values(instance: LinearInstance) -> Model:
    mdp, rows = require_mdp(instance, "optimal-values"), np.flatnonzero(instance.available)
    state, action = np.divmod(rows, len(instance.actions))
    return with_legend(
        policies.optimal_values(
            mdp.transitions[rows], mdp.rewards.ravel()[rows], state, mdp.discount, mdp.start
        ),
        value=lambda s: f"the value of state {instance.states[s]!r}",
        bellman=lambda r: f"{instance.actions[action[r]]!r} in state {instance.states[state[r]]!r}",
    )


def _ray_test(
    build: Any, instance: LinearInstance, direction: int, tolerance: float | None
) -> Model:
    found = differences(instance, tolerance)
    require_distinguishable(instance, found)
    rows = merge_directions(found.cone)[0]
    if whole_number(direction, "direction") >= len(rows):
        raise InputError(f"direction must be below {len(rows)}, the number of distinct directions")
    others = np.delete(rows, direction)
    vector = dense(take_rows(found.cone.unit, rows[[direction]]))[0]
    model = build(take_rows(found.cone.unit, others), vector)
    with_legend(model, objective=lambda _: f"tests {_describe(instance, found, rows[direction])}")
    return _explain_weights(model, instance, found, others)


def _explain_weights(
    model: Model, instance: LinearInstance, found: Differences, rows: Indices
) -> Model:
    scales = found.cone.column_scale.tolist()
    return with_legend(
        model,
        weight=lambda column: f"the weight of feature {column}, times {scales[column]!r}",
        fits=lambda row: f"prefer {_describe(instance, found, rows[row])}",
    )


def _describe(instance: LinearInstance, found: Differences, row: int) -> str:
    best, other = instance.actions[found.best[row]], instance.actions[found.other[row]]
    return f"{best!r} over {other!r} in state {instance.states[found.state[row]]!r}"
