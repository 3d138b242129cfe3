"""Running every source with every solver, so that one failure loses no other row."""

import math
import statistics
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import permutations
from typing import Any

import click

import teachopt as to
from teachopt.cli import pictures
from teachopt.cli.exits import EXPECTED_ERRORS, Exit, complain, exit_of, warnings_as_notes
from teachopt.core.status import ANSWERED


@dataclass
class Batch:
    """The results so far, each with its source, and the exit code that they add up to."""

    repeat: int = 1
    plot: str | None = None
    results: list[tuple[str, Any]] = field(default_factory=list)
    code: Exit = Exit.ANSWERED
    source: str = ""
    """The one that is being worked on."""
    _instances: dict[str, Any] = field(default_factory=dict)

    def run(
        self,
        sources: Sequence[str],
        load: Callable[[str], Any],
        jobs: Iterable[Callable[[Any], Any]],
    ) -> None:
        try:
            for source in sources:
                self.source = source
                if (instance := self.attempt(partial(load, source), source)) is not None:
                    if self.plot:
                        self._instances[source] = instance
                    self._run_all(source, [partial(job, instance) for job in jobs])
                if self.code is Exit.INTERRUPTED:
                    return
        except KeyboardInterrupt:
            self.code = Exit.INTERRUPTED

    @staticmethod
    def warm_up(solvers: Sequence[str]) -> None:
        """In a comparison, no solver's time should include the imports."""
        for solver in solvers if len(solvers) > 1 else ():
            with suppress(*EXPECTED_ERRORS):
                to.teach(to.families.polygon_tower(2), solver=solver, presolve=False)

    def draw(self) -> None:
        if self.plot and self.results and self.code is not Exit.INTERRUPTED:
            answers = [(self._instances[source], result) for source, result in self.results]
            self.attempt(partial(pictures.draw, answers, self.plot), self.plot)

    def attempt(self, action: Callable[[], Any], source: str) -> Any:
        """The action's result, or None after its error has been reported."""
        try:
            with warnings_as_notes(source):
                return action()
        except EXPECTED_ERRORS as error:
            self.code = max(self.code, complain(error, source))
            return None

    def _run_all(self, source: str, jobs: Sequence[Callable[[], Any]]) -> None:
        from teachopt.core.labels import printable

        first = len(self.results)
        for job in jobs:
            if (result := self.attempt(partial(self._repeated, job), source)) is not None:
                self.results.append((source, result))
                self.code = max(self.code, exit_of(result, source))
            if self.code is Exit.INTERRUPTED:
                break
        for (_, one), (_, other) in permutations(self.results[first:], 2):
            (question, _, most), (same, least, _) = _claim(one), _claim(other)
            if question == same and most * (1 + 1e-6) < least:
                low, high = one.stats["solver"], other.stats["solver"]
                claims = f"{low} says at most {most}, {high} at least {least}"
                click.secho(
                    printable(f"SOLVERS DISAGREE on {source}: {claims}"),
                    err=True,
                    fg="red",
                    bold=True,
                )
                self.code = max(self.code, Exit.SOLVER)

    def _repeated(self, job: Callable[[], Any]) -> Any:
        """The first result, with the median of each time."""
        results = [job()]
        while len(results) < self.repeat and results[-1].stats["stopped"] != "interrupt":
            results.append(job())
        if len(results) == 1:
            return results[0]
        seconds = {
            stage: statistics.median(result.stats["seconds"].get(stage, 0) for result in results)
            for stage in results[0].stats["seconds"]
        }
        stopped = results[-1].stats["stopped"] or results[0].stats["stopped"]
        return replace(
            results[0], stats={**results[0].stats, "stopped": stopped, "seconds": seconds}
        )


def effort_columns(result: Any) -> dict[str, Any]:
    seconds = result.stats["seconds"]
    return {
        "solver_calls": result.stats["solver_calls"],
        "build": round(seconds["build"], 3),
        "solve": round(seconds["solve"], 3),
        "seconds": round(seconds["total"], 3),
    }


def _claim(result: Any) -> tuple[Any, float, float]:
    """What was asked, and the interval in which the result puts the best value."""
    from teachopt.results.lesson import targets_determined

    if hasattr(result, "measure"):
        return result.measure, result.lower_bound, result.upper_bound
    if result.determined is not None:
        return result.dropped, targets_determined(result), result.most_determined
    found = result.status in ANSWERED
    return result.dropped, result.lower_bound, result.cost if found else math.inf
