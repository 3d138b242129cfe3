"""Running every source with every solver, so that one failure loses no other row."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import permutations, product
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import click

import teachopt as to
from teachopt.cli import pictures, workers
from teachopt.cli.output import EXPECTED_ERRORS, Exit, complain, exit_of, note, warnings_as_notes
from teachopt.cli.sources import Instance
from teachopt.core.display import plain
from teachopt.core.status import ANSWERED, Status
from teachopt.lessons.methods import MODELLED_LEARNERS

if TYPE_CHECKING:
    from teachopt.classes.dimension import Number

Result = TypeVar("Result", "to.Lesson", "to.Dimension")
Value = TypeVar("Value")

# Relative. Bounds that cross by less than this are put down to rounding. A tuning value.
_TOLERANCE = 1e-6


class Batch(Generic[Result]):
    """The results so far, each after its source, and the largest exit code among them."""

    def __init__(
        self, solvers: Sequence[str], repeat: int, plot: str | None, where: Mapping[str, Any]
    ) -> None:
        self.results: list[tuple[str, Result]] = []
        self.code = Exit.ANSWERED
        self._solvers = solvers
        self._repeat = repeat
        self._plot = plot
        self._where = where
        self._to_draw: list[tuple[Instance, Result]] = []

    def run(
        self,
        sources: Sequence[str],
        load: Callable[[str], Instance],
        jobs: Sequence[Callable[..., Result]],
        follow_up: Callable[[str, Instance, Result], None] | None = None,
    ) -> None:
        """Call `job(instance, solver=, executor=)` for each row, and `follow_up` on its result."""
        _warm_up(self._solvers)
        with workers.executor_for(**self._where) as executor:
            calls = [
                partial(_median_run, self._repeat, partial(job, solver=solver, executor=executor))
                for job, solver in product(jobs, self._solvers)
            ]
            try:
                for source in sources:
                    if (instance := self.attempt(partial(load, source), source)) is not None:
                        self._run_source(source, instance, calls, follow_up)
                    if self.code is Exit.INTERRUPTED:
                        break
            except KeyboardInterrupt:
                self.code = Exit.INTERRUPTED

    def finish(self, report: Callable[[Sequence[tuple[str, Result]]], None]) -> Exit:
        """Report and draw. If the results cannot be written, their picture and code still count."""
        try:
            if self.results:
                report(self.results)
        except to.InputError as error:
            self.earn(complain(error))
        if self._plot and self.results and self.code is not Exit.INTERRUPTED:
            self.attempt(partial(pictures.draw, self._to_draw, self._plot), self._plot)
        return self.code

    def attempt(self, action: Callable[[], Value], subject: str) -> Value | None:
        """The action's result, or None after its error has been reported."""
        try:
            with warnings_as_notes(subject):
                return action()
        except EXPECTED_ERRORS as error:
            self.earn(complain(error, subject))
            return None

    def earn(self, code: Exit) -> None:
        self.code = max(self.code, code)

    def _run_source(
        self,
        source: str,
        instance: Instance,
        calls: Sequence[Callable[[Instance], Result]],
        follow_up: Callable[[str, Instance, Result], None] | None,
    ) -> None:
        found: list[Result] = []
        for call in calls:
            if (result := self.attempt(partial(call, instance), source)) is not None:
                found.append(result)
                self.results.append((source, result))
                if self._plot:
                    self._to_draw.append((instance, result))
                self.earn(exit_of(result, source))
                if follow_up is not None:
                    follow_up(source, instance, result)
            if self.code is Exit.INTERRUPTED:
                break
        else:
            _note_idle_solvers(found, source)
        self.earn(report_disagreements(found, source))


def _warm_up(solvers: Sequence[str]) -> None:
    """In a comparison, no solver's time should include the imports."""
    if len(solvers) > 1:
        for solver in solvers:
            with suppress(*EXPECTED_ERRORS):
                to.teach(to.families.polygon_tower(2), solver=solver, presolve=False)


def _median_run(repeat: int, job: Callable[[Instance], Result], instance: Instance) -> Result:
    """The first of several runs, with the median of each time."""
    from statistics import median  # slow to import, and `--help` would wait for it

    first = job(instance)
    runs = [first.stats]
    while len(runs) < repeat and runs[-1]["stopped"] != "interrupt":
        runs.append(job(instance).stats)
    if len(runs) == 1:
        return first
    stages = first.stats["seconds"]
    seconds = {stage: median(run["seconds"].get(stage, 0) for run in runs) for stage in stages}
    stopped = runs[-1]["stopped"] or first.stats["stopped"]
    return replace(first, stats={**first.stats, "stopped": stopped, "seconds": seconds})


def _note_idle_solvers(results: Sequence[Result], source: str) -> None:
    """Say so if one source's results name several solvers, and none of them was called."""
    is_comparison = len({result.stats["solver"] for result in results}) > 1
    if not is_comparison or any(result.stats["decided_by"] != "presolve" for result in results):
        return
    advice = "`teachopt bench` gives each of them the same complete model"
    if results[0].question.get("learner") not in (None, *MODELLED_LEARNERS):
        advice = "A scikit-learn learner has no model, and is taught by a search"
    note(source, f"no solver ran, so these rows do not compare the solvers. {advice}")


def report_disagreements(results: Sequence[Result], source: str) -> Exit:
    """Print each contradiction among one source's results, and return the exit code."""
    code = Exit.ANSWERED
    for one, other in permutations(results, 2):
        (question, _, most), (other_question, least, _) = _claim(one), _claim(other)
        if question == other_question and most * (1 + _TOLERANCE) < least:
            message = (
                f"SOLVERS DISAGREE on {source}: {one.stats['solver']} says at most {most}, "
                f"{other.stats['solver']} at least {least}"
            )
            click.secho(plain(message), err=True, fg="red", bold=True)
            code = Exit.SOLVER
    return code


def _claim(result: "to.Lesson | to.Dimension") -> "tuple[object, Number, Number]":
    """What was asked, and the least and the most that the best value can be.

    Lessons that dropped different states answer different questions.
    """
    from teachopt.lessons.lesson import targets_determined

    if isinstance(result, to.Dimension):
        return result.measure, result.lower_bound, result.upper_bound
    if result.determined is not None:
        # Under a budget, the value is the number of targets that are determined.
        most = math.inf if result.most_determined is None else result.most_determined
        return result.dropped, targets_determined(result), most
    if "learner" in result.question and "budget" in result.question:
        # The value is the agreement. A search that stops short of another's contradicts nothing.
        share = result.agreement or 0
        return result.dropped, share, share if result.status is Status.OPTIMAL else 1
    cost = result.cost if result.status in ANSWERED else math.inf
    return result.dropped, result.lower_bound, cost
