"""`teach --explain`: the reasons for each lesson, or a note of why there are none."""

from collections.abc import Hashable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

import teachopt as to
from teachopt.cli.batch import Batch
from teachopt.cli.exits import note, note_stop
from teachopt.cli.sources import Instance
from teachopt.core.status import ANSWERED, Status

if TYPE_CHECKING:
    from teachopt.results.reason import Reason

_NOT_RUN = "--explain could not run: "


class Explanations:
    """A lesson is explained once, however many solvers find it. Failures go to the batch's code."""

    def __init__(self, batch: "Batch[to.Lesson]", solving: Mapping[str, Any]) -> None:
        self._batch = batch
        self._solving = solving
        self._reasons: dict[Hashable, list[Reason] | None] = {}

    def of(self, source: str, lesson: "to.Lesson") -> "list[Reason] | None":
        return self._reasons.get(_key(source, lesson))

    def add(self, source: str, instance: Instance, lesson: "to.Lesson") -> None:
        stopped = lesson.stats["stopped"]
        # Explaining has a time limit of its own, but it would have to finish the lesson's search.
        finished_in_time = stopped == "time_limit" and lesson.status == Status.OPTIMAL
        if lesson.status == Status.INFEASIBLE:
            note(source, _NOT_RUN + "no lesson is possible")
        elif self.of(source, lesson) is not None:
            return
        elif stopped and not finished_in_time:
            self._note_stop(source, stopped)
        elif lesson.status not in ANSWERED:
            note(source, _NOT_RUN + "no lesson was found")
        else:
            self._explain(source, instance, lesson)

    def _explain(self, source: str, instance: Instance, lesson: "to.Lesson") -> None:
        assert isinstance(instance, to.LinearInstance | to.Pool)
        solver = lesson.stats["solver"]
        explain = partial(to.explain, instance, lesson, solver=solver, **self._solving)
        try:
            reasons = self._batch.attempt(explain, f"{source}: --explain")
        except KeyboardInterrupt:
            self._note_stop(source, "interrupt")
        else:
            self._reasons[_key(source, lesson)] = reasons

    def _note_stop(self, source: str, stopped: str) -> None:
        self._batch.code = max(self._batch.code, note_stop(source, stopped, _NOT_RUN))


def _key(source: str, lesson: "to.Lesson") -> Hashable:
    dropped = lesson.dropped.states if lesson.dropped else ()
    return source, lesson.status in ANSWERED, lesson.states, lesson.episodes, dropped
