"""`teachopt teach`.

An option that `teach` neither names as a parameter nor takes out with its group is passed on to
`teachopt.teach` as a keyword. So a new one needs only its decorator.
"""

from collections.abc import Hashable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import click

import teachopt as to
from teachopt.cli import options, pictures, question, workers
from teachopt.cli.batch import Batch
from teachopt.cli.output import chosen_style, deliver, note, note_stop, report
from teachopt.cli.sections import Command
from teachopt.cli.sources import POLICY, Instance, chunked_family, load
from teachopt.core.display import page_text, paragraph, plain
from teachopt.core.status import ANSWERED, Status
from teachopt.lessons.methods import METHODS, ON_CONFLICT

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from pandas import DataFrame

    from teachopt.policies.assessments import Reason

_NOT_LINEAR = "With --learner, such as nearest-neighbor, the labels need not be linear"
_NOT_EXPLAINED = "--explain could not run: "
_WHOLE = "--show lists all"


@click.command(cls=Command)
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option(
    "--method",
    type=click.Choice(METHODS),
    default="exact",
    show_default=True,
    help="The smallest lesson, a quick greedy one, states drawn at random, or every state.",
)
@question.learner
@question.goal_flags
@question.flags
@click.option("--show", is_flag=True, help="List every demonstration with its features.")
@click.option("--explain", is_flag=True, help="Say why each demonstration is there.")
@click.option(
    "--on-conflict",
    type=click.Choice(ON_CONFLICT),
    default="error",
    help="If no linear learner can follow the whole policy, fail, or leave out the fewest states.",
)
@workers.flags
@options.tolerance
@options.many_solvers
@options.solving
@options.reporting
@pictures.flag
@options.reading_policies
def teach(
    sources: tuple[str, ...],
    show: bool,
    explain: bool,
    solvers: tuple[str, ...],
    repeat: int,
    style: str | None,
    output: str | None,
    plot: str | None,
    **flags: Any,
) -> int:
    """Find the smallest lesson for a policy or a table.

    A policy names the best action in each state, and a lesson shows a few such actions.
    A SOURCE is a file, a family such as maze:5, or a problem of the library such as library:taxi.

    \b
    Try: teachopt teach iris.csv --label species --learner LogisticRegression --budget 6
    """
    # It loads SciPy, which `--help` should not wait for.
    from teachopt.lessons.question import needs_every_state

    question.require_coherent({**flags, "explain": explain})
    pictures.require_drawable(plot)
    if show:
        _require_showable(len(sources) * len(solvers), style, output)
    reading = options.reading_policies.take(flags)
    solving = options.take_solving(flags)
    where = workers.flags.take(flags)
    limits = question.Asked(flags, reading)
    asked = limits.given | flags

    batch: Batch[to.Lesson] = Batch(solvers, repeat, plot, where)
    details = _Details(batch, solving, show=show, explain=explain)
    needs_whole = explain or limits.needs_labels or needs_every_state(asked, "taught in chunks")

    def read(source: str) -> Instance:
        chunks = None if needs_whole else chunked_family(source)
        return chunks or load(source, POLICY, **reading)

    def job(
        instance: "to.LinearInstance | to.Pool", solver: str, executor: "Executor | None"
    ) -> "to.Lesson":
        question.require_rows(instance, asked["learner"])
        keywords = asked | limits.keywords(instance)
        try:
            return to.teach(instance, solver=solver, executor=executor, **keywords, **solving)
        except to.NotRealizableError as error:
            if not isinstance(instance, to.Pool):
                raise
            raise to.NotRealizableError(f"{error}. {_NOT_LINEAR}", error.states) from None

    batch.run(sources, read, [job], details.add)
    with_labels = limits.by_label or asked["on_conflict"] == "drop"
    return batch.finish(partial(_report, details, style, output, with_labels))


def _require_showable(lesson_count: int, style: str | None, output: str | None) -> None:
    if style == "json" and output is None:
        raise to.InputError("--show prints a table or CSV; save the JSON beside it with -o FILE")
    if chosen_style(style, output) == "csv" and lesson_count > 1:
        raise to.InputError("with --show, a CSV holds one lesson; give one source and one solver")


class _Details:
    """What `--show` and `--explain` add to each lesson. Failures go to the batch's exit code."""

    def __init__(
        self, batch: "Batch[to.Lesson]", solving: Mapping[str, Any], *, show: bool, explain: bool
    ) -> None:
        self._batch = batch
        self._solving = solving
        self._wants_frames = show
        self._wants_reasons = explain
        self.frames: dict[to.Lesson, DataFrame | None] = {}
        self._reasons: dict[Hashable, list[Reason] | None] = {}

    def add(self, source: str, instance: Instance, lesson: "to.Lesson") -> None:
        if self._wants_frames:
            framing = partial(_shown_frame, lesson, instance)
            self.frames[lesson] = self._batch.attempt(framing, f"{source}: --show")
        if self._wants_reasons:
            self._add_reasons(source, instance, lesson)

    def reasons(self, source: str, lesson: "to.Lesson") -> "list[Reason] | None":
        return self._reasons.get(_content(source, lesson))

    def _add_reasons(self, source: str, instance: Instance, lesson: "to.Lesson") -> None:
        stopped = lesson.stats["stopped"]
        # Explaining has a time limit of its own, but it would have to finish the lesson's search.
        finished_in_time = stopped == "time_limit" and lesson.status == Status.OPTIMAL
        if lesson.status == Status.INFEASIBLE:
            note(source, _NOT_EXPLAINED + "no lesson is possible")
        elif self.reasons(source, lesson) is not None:
            return
        elif stopped and not finished_in_time:
            self._batch.earn(note_stop(source, stopped, _NOT_EXPLAINED))
        elif lesson.status not in ANSWERED:
            note(source, _NOT_EXPLAINED + "no lesson was found")
        else:
            self._reasons[_content(source, lesson)] = self._explain(source, instance, lesson)

    def _explain(
        self, source: str, instance: Instance, lesson: "to.Lesson"
    ) -> "list[Reason] | None":
        assert isinstance(instance, to.LinearInstance | to.Pool)
        solver = lesson.stats["solver"]
        explain = partial(to.explain, instance, lesson, solver=solver, **self._solving)
        try:
            return self._batch.attempt(explain, f"{source}: --explain")
        except KeyboardInterrupt:
            self._batch.earn(note_stop(source, "interrupt", _NOT_EXPLAINED))
            return None


def _content(source: str, lesson: "to.Lesson") -> Hashable:
    """Lessons that agree in this are explained once, however many solvers find them."""
    dropped = lesson.dropped.states if lesson.dropped else ()
    return source, lesson.status in ANSWERED, lesson.states, lesson.episodes, dropped


def _shown_frame(lesson: "to.Lesson", instance: Instance) -> "DataFrame":
    """With the actions that were passed over, in the order of showing."""
    from teachopt.lessons.lesson import showing_order

    return lesson.to_frame(instance, alternatives=True).loc[showing_order(lesson)]


def _report(
    details: _Details,
    style: str | None,
    output: str | None,
    with_labels: bool,
    lessons: Sequence[tuple[str, "to.Lesson"]],
) -> None:
    from teachopt.lessons.lesson import dropped_text, label_columns, lessons_text

    text, rows, documents = lessons_text(lessons), [], []
    for source, lesson in lessons:
        if lesson.dropped:
            note(source, dropped_text(lesson.dropped))
        text += _details_text(details, source, lesson, alone=len(lessons) == 1)
        labels = label_columns(lesson) if with_labels else {}
        rows.append({"source": source, **lesson.summary(), **labels})
        documents.append(_document(lesson, details.reasons(source, lesson)))
    frame = details.frames.get(lessons[0][1])
    if frame is not None and chosen_style(style, output) == "csv":
        from teachopt.lessons.demonstrations import frame_table

        deliver(frame_table(frame).csv(), text, output)
    else:
        report(documents, rows, text, style, output)


def _details_text(details: _Details, source: str, lesson: "to.Lesson", *, alone: bool) -> str:
    """What follows the summaries. Unasked, only a lone lesson lists its demonstrations."""
    from teachopt.lessons.lesson import lesson_notes

    frame = details.frames.get(lesson)
    if frame is not None and lesson.size:
        from teachopt.lessons.demonstrations import frame_text

        shown = frame_text(frame)
    else:
        shown = lesson.table().columns_text(_WHOLE) if alone else ""
    reasons = page_text(details.reasons(source, lesson) or (), _WHOLE if frame is None else None)
    parts = list(filter(None, [shown, paragraph(lesson_notes(lesson)), reasons]))
    if parts and not alone:
        parts.insert(0, f"{plain(source)}, by {lesson.stats['solver']}:")
    return "".join(f"\n{part}" for part in parts)


def _document(lesson: "to.Lesson", reasons: "list[Reason] | None") -> "to.Lesson | dict[str, Any]":
    if not reasons:
        return lesson
    return {**lesson.to_dict(), "reasons": [reason.to_dict() for reason in reasons]}
