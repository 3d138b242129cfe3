"""The fewest demonstrations that teach a policy to every consistent linear learner."""

from typing import Any

import numpy as np

from teachopt.covering.greedy import dual_bound, greedy_cover
from teachopt.covering.problem import Cover, CoverProblem
from teachopt.covering.solve import cheapest_cover, checked_cover, quick_bound
from teachopt.data.arguments import one_of
from teachopt.data.lesson import Dropped, Lesson
from teachopt.data.linear_instance import LinearInstance, demonstrations, require_linear
from teachopt.data.matrices import Indices, take_rows
from teachopt.data.status import Status
from teachopt.linear.conflicts import states_to_drop
from teachopt.linear.problem import TeachingProblem, teaching_problem
from teachopt.solvers.choice import Solver
from teachopt.solvers.run import Run

METHODS = ("exact", "greedy", "random", "all")
# Past the deadline there is no time for a Python loop over more nonzeros than this.
_HURRIED_NONZEROS = 200_000


def teach(
    instance: LinearInstance,
    *,
    method: str = "exact",
    tolerance: float | None = None,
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
    counts: dict[str, Any] = {}
    cover, status = Cover(np.zeros(0, np.intp), 0, 0), Status.UNKNOWN
    rays = np.zeros((0, instance.features.shape[-1]))
    dropped = None
    if one_of(on_conflict, ("error", "drop"), "on_conflict") == "drop":
        # Half of the time is kept for the lesson itself.
        with run.sharing(0.5):
            aside, least = states_to_drop(instance, tolerance, run)
        dropped = Dropped(
            tuple(aside.tolist()), tuple(instance.states[s] for s in aside.tolist()), least
        )
    if problem := teaching_problem(instance, tolerance, run, dropped.states if dropped else ()):
        directions = problem.directions
        with run.stage("cover"):
            cover = _cover(problem, method, counts, run)
        status = Status.OPTIMAL if cover.lower_bound == cover.cost else Status.FEASIBLE
        rays = take_rows(problem.differences.cone.raw, directions.first_rows(directions.extreme))
        counts["noise"] = float(np.median(directions.cone.noise)) if len(directions.cone) else 0.0
        counts.update(
            differences=len(directions.of_row), directions=len(directions.cone), rays=rays.shape[0]
        )
    states = tuple(cover.columns.tolist())
    return Lesson(
        name=instance.name,
        method=method,
        status=status,
        states=states,
        demonstrations=demonstrations(instance, states),
        cost=int(cover.cost),
        lower_bound=int(cover.lower_bound),
        question={"tolerance": tolerance},
        stats=run.stats(**counts),
        dropped=dropped,
        _rays=rays,
    )


def _cover(problem: TeachingProblem, method: str, counts: dict[str, Any], run: Run) -> Cover:
    """Cover every direction that may be extreme; bound by those that surely are."""
    directions, costs = problem.directions, np.ones(len(problem.instance.states))
    needed = CoverProblem(problem.incidence(directions.alive), costs)
    settled = np.array_equal(directions.alive, directions.extreme)
    if method == "exact" and settled:
        return cheapest_cover(needed, run)

    if method == "all":
        states = np.setdiff1d(np.arange(len(costs)), problem.dropped)
    elif method == "random":
        states, counts["draws"] = _draw_until_covered(needed, run)
        states = np.setdiff1d(states, problem.dropped)
    elif settled or needed.incidence.nnz <= _HURRIED_NONZEROS:
        states = greedy_cover(needed)
    else:
        states = np.unique(needed.incidence.indices[needed.incidence.indptr[:-1]])
    if settled:
        return checked_cover(needed, states, quick_bound(needed, run))
    proved = dual_bound(CoverProblem(problem.incidence(directions.extreme), costs))
    return checked_cover(needed, states, max(proved, 1.0))


def _draw_until_covered(problem: CoverProblem, run: Run) -> tuple[Indices, int]:
    """Teach-Random: the distinct states drawn, and the number of draws, with replacement."""
    count, incidence = len(problem.costs), problem.incidence
    if incidence.shape[0] == 0:
        return np.zeros(0, np.intp), 0
    # The order of first appearances is a random permutation, with geometric waits between them.
    turn = run.random.permutation(count)
    distinct = np.minimum.reduceat(turn[incidence.indices], incidence.indptr[:-1]).max() + 1
    waits = run.random.geometric(1 - np.arange(distinct) / count)
    return np.flatnonzero(turn < distinct), int(waits.sum())
