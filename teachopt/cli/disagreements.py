"""Noticing when two solvers' answers to one question cannot both be true."""

import math
from collections.abc import Sequence
from itertools import permutations
from typing import TYPE_CHECKING, NamedTuple

import click

import teachopt as to
from teachopt.cli.exits import Exit
from teachopt.core.status import ANSWERED, Status

if TYPE_CHECKING:
    from teachopt.results.dimension import Number

# Relative. Bounds that cross by less than this are put down to rounding. A tuning value.
_TOLERANCE = 1e-6


class _Claim(NamedTuple):
    """What was asked, and the interval in which a result puts the best value."""

    question: object
    least: "Number"
    most: "Number"


def report_disagreements(results: Sequence["to.Lesson | to.Dimension"], source: str) -> Exit:
    """Print each contradiction among one source's results, and return the exit code."""
    from teachopt.core.labels import printable

    code = Exit.ANSWERED
    for one, other in permutations(results, 2):
        low, high = _claim(one), _claim(other)
        if low.question == high.question and low.most * (1 + _TOLERANCE) < high.least:
            message = (
                f"SOLVERS DISAGREE on {source}: {one.stats['solver']} says at most {low.most}, "
                f"{other.stats['solver']} at least {high.least}"
            )
            click.secho(printable(message), err=True, fg="red", bold=True)
            code = Exit.SOLVER
    return code


def _claim(result: "to.Lesson | to.Dimension") -> _Claim:
    from teachopt.results.lesson import targets_determined

    if isinstance(result, to.Dimension):
        return _Claim(result.measure, result.lower_bound, result.upper_bound)
    # Lessons that dropped different states answer different questions.
    question = result.dropped
    if result.determined is not None:
        # Under a budget, the value is the number of targets that are determined.
        most = math.inf if result.most_determined is None else result.most_determined
        return _Claim(question, targets_determined(result), most)
    if "learner" in result.question and "budget" in result.question:
        # The value is the agreement. A search that stops short of another's contradicts nothing.
        share = result.agreement or 0
        return _Claim(question, share, share if result.status is Status.OPTIMAL else 1)
    cost = result.cost if result.status in ANSWERED else math.inf
    return _Claim(question, result.lower_bound, cost)
