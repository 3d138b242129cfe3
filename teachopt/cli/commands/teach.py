"""`teachopt teach`.

An option that `teach` neither names as a parameter nor takes out with its group is passed on to
`teachopt.teach` as a keyword. So a new one needs only its decorator.
"""

from functools import partial
from typing import TYPE_CHECKING, Any

import click

import teachopt as to
from teachopt.cli import options, pictures, question, workers
from teachopt.cli.batch import Batch
from teachopt.cli.demonstrations import require_showable, shown_frame
from teachopt.cli.explaining import Explanations
from teachopt.cli.lesson_report import Taught, report_lessons
from teachopt.cli.sources import POLICY, Instance, chunked_family, load
from teachopt.problems.methods import METHODS, ON_CONFLICT

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from pandas import DataFrame

_NOT_LINEAR = "With --learner, such as nearest-neighbor, the labels need not be linear"


@click.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option(
    "--method",
    type=click.Choice(METHODS),
    default="exact",
    show_default=True,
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
    help="If no weight fits the policy, drop as few states as possible, and list them.",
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
    """Find the fewest demonstrations that teach a policy, or a table's labels.

    \b
    Try: teachopt teach iris.csv --label species --learner LogisticRegression --budget 6
    """
    # It loads SciPy, which `--help` should not wait for.
    from teachopt.problems.question import needs_every_state

    question.require_coherent({**flags, "explain": explain})
    pictures.require_drawable(plot)
    if show:
        require_showable(len(sources) * len(solvers), style, output)
    reading = options.reading_policies.take(flags)
    solving = options.take_solving(flags)
    where = workers.flags.take(flags)
    limits = question.Asked(flags, reading)
    asked = limits.given | flags

    batch: Batch[to.Lesson] = Batch(repeat, plot)
    explanations = Explanations(batch, solving)
    needs_whole = explain or limits.needs_labels or needs_every_state(asked, "taught in chunks")
    chunks_will_do = not needs_whole

    def read(source: str) -> Instance:
        chunks = chunked_family(source) if chunks_will_do else None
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

    frames: dict[int, DataFrame | None] = {}

    def follow_up(source: str, instance: Instance, lesson: "to.Lesson") -> None:
        if show:
            framing = partial(shown_frame, lesson, instance)
            frames[id(lesson)] = batch.attempt(framing, f"{source}: --show")
        if explain:
            explanations.add(source, instance, lesson)

    batch.warm_up(solvers)
    with workers.executor_for(**where) as executor:
        jobs = [partial(job, solver=solver, executor=executor) for solver in solvers]
        batch.run(sources, read, jobs, follow_up)
    results = [
        Taught(source, lesson, explanations.of(source, lesson), frames.get(id(lesson)))
        for source, lesson in batch.results
    ]
    if results:
        with_labels = limits.by_label or asked["on_conflict"] == "drop"
        batch.report(partial(report_lessons, results, style, output, with_labels=with_labels))
    batch.draw()
    return batch.code
