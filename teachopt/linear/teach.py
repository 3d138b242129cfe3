"""The fewest demonstrations that teach a policy to every consistent linear learner."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from teachopt.data.arguments import one_of
from teachopt.data.constraints import Constraints, checked_constraints
from teachopt.data.lesson import Dropped, Lesson, plain_cost
from teachopt.data.linear_instance import LinearInstance, demonstrations, require_linear
from teachopt.data.matrices import take_rows
from teachopt.errors import InputError
from teachopt.linear.conflicts import states_to_drop
from teachopt.linear.menu import Menu
from teachopt.linear.problem import teaching_problem
from teachopt.linear.rollouts import rollouts
from teachopt.linear.selection import Selection, select
from teachopt.solvers.choice import Solver
from teachopt.solvers.run import Run

METHODS = ("exact", "greedy", "random", "all")


def teach(
    instance: LinearInstance,
    *,
    method: str = "exact",
    tolerance: float | None = None,
    costs: Any = None,
    shown: Iterable[int] | None = None,
    forbidden: Iterable[int] | None = None,
    targets: Iterable[int] | None = None,
    budget: int | None = None,
    episodes: Iterable[Iterable[int]] | str | None = None,
    on_conflict: str = "error",
    solver: str | Solver = "highs",
    presolve: bool = True,
    time_limit: float | None = None,
    seed: int = 0,
    progress: bool = False,
) -> Lesson:
    """Choose the fewest states whose demonstration teaches the policy.

    Every weight vector that fits the lesson then plays the policy in every state.

    Parameters
    ----------
    method
        "exact" (TIE), "greedy" (Greedy-TIE), "random" (draw states until the lesson is valid)
        or "all" (show every state).
    tolerance
        The relative error of a feature value. The default follows the features' precision,
        and integers are exact.
    costs
        One number for each state. The lesson is then the cheapest.
    shown, forbidden, targets
        Indices of the states already seen; of those that may not be shown; and of the only ones
        where the learner must be right.
    budget
        Show at most this many states, to determine as many as can be found.
    episodes
        Lists of states that can only be shown whole, or "policy" for the instance's `rollouts`.
    on_conflict
        If no weight induces the policy: "error", or "drop" the fewest states that can be found,
        as `realizable_part` does, and list them in the lesson's `dropped`.
    solver
        A name, or a `Solver`.
    presolve
        False sends every question to the solver. The size is the same.
    time_limit
        Seconds for the whole call. At the limit, or on Ctrl-C, the best valid lesson so far is
        returned with a true lower bound, and `stats["stopped"]` says why.
    seed
        Fixes every random choice.
    progress
        Show progress on standard error.

    Raises
    ------
    NotRealizableError
        If no weight vector induces the policy.

    Examples
    --------
    >>> from teachopt import families
    >>> teach(families.diamonds(3))
    Lesson(size=2, lower_bound=2, status='optimal')
    """
    run = Run(solver, presolve, time_limit, seed, progress)
    require_linear(instance, "teach")
    one_of(method, METHODS, "method")
    constraints = constraints_for(
        instance,
        run.seed,
        costs=costs,
        shown=shown,
        forbidden=forbidden,
        targets=targets,
        budget=budget,
        episodes=episodes,
    )
    if budget is not None and method in ("random", "all"):
        raise InputError(f"budget does not combine with the method {method!r}")
    selection, rays = Selection(), np.zeros((0, instance.features.shape[-1]))
    chosen: dict[str, Any] = {"states": (), "demonstrations": ()}
    dropped = None
    if one_of(on_conflict, ("error", "drop"), "on_conflict") == "drop":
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
    return Lesson(
        name=instance.name,
        method=method,
        status=selection.status,
        cost=plain_cost(selection.cover.cost),
        lower_bound=plain_cost(selection.cover.lower_bound),
        question={"tolerance": tolerance, **constraints.question()},
        stats=run.stats(**selection.counts),
        dropped=dropped,
        _rays=rays,
        **chosen,
    )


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
