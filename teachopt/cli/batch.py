"""Running every source with every solver, so that one failure loses no other row."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Generic, TypeVar

import teachopt as to
from teachopt.cli import pictures
from teachopt.cli.disagreements import report_disagreements
from teachopt.cli.exits import EXPECTED_ERRORS, Exit, complain, exit_of, note, warnings_as_notes
from teachopt.cli.sources import Instance
from teachopt.problems.methods import MODELLED_LEARNERS

Result = TypeVar("Result", "to.Lesson", "to.Dimension")
Value = TypeVar("Value")


class Batch(Generic[Result]):
    """The results so far, each with its source, and the exit code that they add up to."""

    def __init__(self, repeat: int, plot: str | None) -> None:
        self.results: list[tuple[str, Result]] = []
        self.code = Exit.ANSWERED
        self._repeat = repeat
        self._plot = plot
        self._instances_to_draw: dict[str, Instance] = {}

    @property
    def interrupted(self) -> bool:
        return self.code is Exit.INTERRUPTED

    def run(
        self,
        sources: Sequence[str],
        load: Callable[[str], Instance],
        jobs: Sequence[Callable[..., Result]],
        follow_up: Callable[[str, Instance, Result], None] | None = None,
    ) -> None:
        """Call each job with the instance of each source, and `follow_up` on each result."""
        try:
            for source in sources:
                instance = self.attempt(partial(load, source), source)
                if instance is not None:
                    self._run_jobs(source, instance, jobs, follow_up)
                if self.interrupted:
                    return
        except KeyboardInterrupt:
            self.code = Exit.INTERRUPTED

    @staticmethod
    def warm_up(solvers: Sequence[str]) -> None:
        """In a comparison, no solver's time should include the imports."""
        if len(solvers) < 2:
            return
        for solver in solvers:
            with suppress(*EXPECTED_ERRORS):
                to.teach(to.families.polygon_tower(2), solver=solver, presolve=False)

    def report(self, write: Callable[[], None]) -> None:
        """If the results cannot be written, their picture and their exit code still count."""
        try:
            write()
        except to.InputError as error:
            self.code = max(self.code, complain(error))

    def draw(self) -> None:
        if self._plot and self.results and not self.interrupted:
            answers = [(self._instances_to_draw[source], result) for source, result in self.results]
            self.attempt(partial(pictures.draw, answers, self._plot), self._plot)

    def attempt(self, action: Callable[[], Value], subject: str) -> Value | None:
        """The action's result, or None after its error has been reported."""
        try:
            with warnings_as_notes(subject):
                return action()
        except EXPECTED_ERRORS as error:
            self.code = max(self.code, complain(error, subject))
            return None

    def _run_jobs(
        self,
        source: str,
        instance: Instance,
        jobs: Sequence[Callable[..., Result]],
        follow_up: Callable[[str, Instance, Result], None] | None,
    ) -> None:
        if self._plot:
            self._instances_to_draw[source] = instance
        found: list[Result] = []
        for job in jobs:
            result = self.attempt(partial(self._repeated, job, instance), source)
            if result is not None:
                found.append(result)
                self.results.append((source, result))
                self.code = max(self.code, exit_of(result, source))
                if follow_up is not None:
                    follow_up(source, instance, result)
            if self.interrupted:
                break
        if not self.interrupted:
            _note_idle_solvers(found, source)
        self.code = max(self.code, report_disagreements(found, source))

    def _repeated(self, job: Callable[..., Result], instance: Instance) -> Result:
        runs = [job(instance)]
        while len(runs) < self._repeat and runs[-1].stats["stopped"] != "interrupt":
            runs.append(job(instance))
        return runs[0] if len(runs) == 1 else _with_median_times(runs)


def _note_idle_solvers(results: Sequence[Result], source: str) -> None:
    """Say so if one source's results name several solvers, and none of them was called."""
    is_comparison = len({result.stats["solver"] for result in results}) > 1
    if not is_comparison or any(result.stats["decided_by"] != "presolve" for result in results):
        return
    advice = "`teachopt bench` gives each of them the same complete model"
    if results[0].question.get("learner") not in (None, *MODELLED_LEARNERS):
        advice = "A scikit-learn learner has no model, and is taught by a search"
    note(source, f"no solver ran, so these rows do not compare the solvers. {advice}")


def _with_median_times(runs: Sequence[Result]) -> Result:
    """The first result, with the median of each time."""
    from statistics import median  # slow to import, and `--help` would wait for it

    first, last = runs[0], runs[-1]
    seconds = {
        stage: median(run.stats["seconds"].get(stage, 0) for run in runs)
        for stage in first.stats["seconds"]
    }
    stopped = last.stats["stopped"] or first.stats["stopped"]
    return replace(first, stats={**first.stats, "stopped": stopped, "seconds": seconds})
