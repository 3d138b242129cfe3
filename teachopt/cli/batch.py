"""Running every source with every solver, so that one failure loses no other row."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from teachopt.cli.exits import EXPECTED_ERRORS, Exit, complain, exit_of


@dataclass
class Batch:
    """The results so far, each with its source, and the exit code that they add up to."""

    results: list[tuple[str, Any]] = field(default_factory=list)
    code: Exit = Exit.ANSWERED

    def run(
        self,
        sources: Sequence[str],
        load: Callable[[str], Any],
        jobs: Iterable[Callable[[Any], Any]],
    ) -> None:
        try:
            for source in sources:
                if (instance := self.attempt(partial(load, source), source)) is None:
                    continue
                for job in jobs:
                    if (result := self.attempt(partial(job, instance), source)) is not None:
                        self.results.append((source, result))
                        self.code = max(self.code, exit_of(result, source))
                    if self.code is Exit.INTERRUPTED:
                        return
        except KeyboardInterrupt:
            self.code = Exit.INTERRUPTED

    def attempt(self, action: Callable[[], Any], source: str) -> Any:
        """The action's result, or None after its error has been reported."""
        try:
            return action()
        except EXPECTED_ERRORS as error:
            self.code = max(self.code, complain(error, source))
            return None
