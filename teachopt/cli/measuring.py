"""What `dimension` and `teach-learner` share: running their jobs, and reporting dimensions."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import teachopt as to
from teachopt.cli import options, pictures, workers
from teachopt.cli.batch import Batch
from teachopt.cli.report import report
from teachopt.cli.sources import Kind, load


def measure_all(
    sources: Sequence[str],
    kind: Kind,
    jobs: Sequence[Callable[..., "to.Dimension"]],
    *,
    solvers: Sequence[str],
    repeat: int,
    style: str | None,
    output: str | None,
    plot: str | None,
    **flags: Any,
) -> int:
    """Run and report each job on each source with each solver, and return the exit code."""
    pictures.require_drawable(plot)
    solving = options.take_solving(flags)
    where = workers.flags.take(flags)
    read = partial(load, kind=kind, **flags)

    batch: Batch[to.Dimension] = Batch(solvers, repeat, plot, where)
    batch.run(sources, read, [partial(job, **solving) for job in jobs])
    return batch.finish(partial(_report_dimensions, style, output))


def _report_dimensions(
    style: str | None, output: str | None, results: Sequence[tuple[str, "to.Dimension"]]
) -> None:
    from teachopt.results.dimension import dimensions_text

    dimensions = [result for _, result in results]
    rows = [{"source": source, **result.summary()} for source, result in results]
    text = dimensions_text(results)
    if len(results) == 1 and (teacher := dimensions[0].table()).rows:
        text += "\n" + teacher.columns_text("--format json has all")
    report(dimensions, rows, text, style, output)
