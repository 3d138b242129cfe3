"""Checking anyone's answer."""

from typing import Any

from teachopt.checks.lesson import check_lesson
from teachopt.data.arguments import state_indices
from teachopt.data.lesson import Lesson
from teachopt.data.linear_instance import LinearInstance, require_linear
from teachopt.data.verdict import Verdict
from teachopt.solvers.choice import Solver
from teachopt.solvers.run import Run


def verify(
    instance: LinearInstance,
    answer: Any,
    *,
    tolerance: float | None = None,
    solver: str | Solver = "highs",
    presolve: bool = True,
    time_limit: float | None = None,
    seed: int = 0,
    progress: bool = False,
) -> Verdict:
    """Check that an answer teaches. Whether it is smallest is not checked.

    Parameters
    ----------
    answer
        A `Lesson`, which remembers its question, or state indices.

    Returns
    -------
    Verdict
        `valid`, `reason` and `counterexample`. For a lesson, the counterexample has `weights`
        that fit every demonstration, and a `state` where they go wrong.

    Raises
    ------
    LimitError
        At the time limit, since half a check says nothing.

    Examples
    --------
    >>> from teachopt import families
    >>> verify(families.polygon_tower(4), [1, 2]).valid
    True
    >>> verify(families.polygon_tower(4), [2]).counterexample.state
    1
    """
    run = Run(solver, presolve, time_limit, seed, progress)
    require_linear(instance, "verify")
    if isinstance(answer, Lesson):
        tolerance = answer.question.get("tolerance") if tolerance is None else tolerance
        answer = answer.states
    states = state_indices(answer, len(instance.states), "the lesson")
    with run.stoppable(), run.stage("verify"):
        return check_lesson(instance, states, tolerance, run)
    raise run.unfinished("the check was complete")
