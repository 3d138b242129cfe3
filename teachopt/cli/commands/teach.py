"""`teachopt teach`."""

from functools import partial
from typing import Any

import click

import teachopt as to
from teachopt.cli import constraints, options, pictures, workers
from teachopt.cli.batch import Batch, effort_columns
from teachopt.cli.exits import note
from teachopt.cli.report import Row, report, require_writable, table_text
from teachopt.cli.sources import chunked_family, load
from teachopt.core.status import ANSWERED
from teachopt.problems.methods import METHODS, ON_CONFLICT, needs_every_state


@click.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option(
    "--method",
    type=click.Choice(METHODS),
    default="exact",
    show_default=True,
)
@constraints.flags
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
    explain: bool,
    solvers: tuple[str, ...],
    style: str | None,
    output: str | None,
    plot: str | None,
    **flags: Any,
) -> int:
    """Find the fewest demonstrations that teach a policy."""
    require_writable(output, sources)
    pictures.require_drawable(plot, sources, output)
    solving = options.take_solving(flags)
    reasons: dict[Any, Any] = {}
    asked = {name: flags.pop(name) for name in ("method", "on_conflict", "tolerance")}
    asked.update(constraints.take_constraints(flags))

    def job(instance: "to.LinearInstance", solver: str) -> "to.Lesson":
        lesson = to.teach(instance, solver=solver, executor=executor, **asked, **solving)
        key, found = _key(batch.source, lesson), lesson.status in ANSWERED
        if explain and found and not lesson.stats["stopped"] and key not in reasons:
            why = partial(to.explain, instance, lesson, solver=solver, **solving)
            reasons[key] = batch.attempt(why, instance.name)
        return lesson

    batch = Batch(flags.pop("repeat"), plot)
    whole = explain or needs_every_state(asked)

    def instance_of(source: str) -> Any:
        return (not whole and chunked_family(source)) or load(source, kind="policy", **flags)

    batch.warm_up(solvers)
    with workers.executor_for(flags.pop("workers"), flags.pop("scheduler")) as executor:
        batch.run(sources, instance_of, [partial(job, solver=solver) for solver in solvers])
    if batch.results:
        _report(batch, reasons, style, output)
    batch.draw()
    return batch.code


def _key(source: str, lesson: "to.Lesson") -> tuple[Any, ...]:
    return source, lesson.states, lesson.episodes


def _report(batch: Batch, reasons: dict[Any, Any], style: str | None, output: str | None) -> None:
    from teachopt.core.labels import printable
    from teachopt.results.lesson import dropped_text, lesson_notes

    rows = [_row(source, lesson) for source, lesson in batch.results]
    names = [name for name in rows[0] if name not in ("cost", "states")]
    text, documents = table_text(names, [[row[name] for name in names] for row in rows]), []
    for source, lesson in batch.results:
        if lesson.dropped:
            note(source, dropped_text(lesson.dropped, most=len(lesson.dropped.states)))
        why = reasons.get(_key(source, lesson))
        parts = [_demonstrations(lesson)] if len(rows) == 1 and lesson.size else []
        parts += [
            "".join(f"{line}\n" for line in lesson_notes(lesson)),
            _reasons(why) if why else "",
        ]
        if any(parts) and len(rows) > 1:
            text += f"\n{printable(source)}, by {lesson.stats['solver']}:"
        text += "".join(f"\n{part}" for part in parts if part)
        documents.append(
            {**lesson.to_dict(), "reasons": [one.to_dict() for one in why]} if why else lesson
        )
    report(documents, rows, text, style, output)


def _row(source: str, lesson: "to.Lesson") -> Row:
    found = lesson.status in ANSWERED
    return {
        "source": source,
        "method": lesson.method,
        "solver": lesson.stats["solver"],
        "status": lesson.status,
        "size": lesson.size if found else None,
        "cost": lesson.cost if found else None,
        "lower_bound": lesson.lower_bound,
        "rays": lesson.stats.get("rays"),
        **effort_columns(lesson),
        "states": " ".join(map(str, lesson.states)),
    }


def _demonstrations(lesson: "to.Lesson") -> str:
    rows = [
        (index, *pair) for index, pair in zip(lesson.states, lesson.demonstrations, strict=True)
    ]
    return table_text(["index", "state", "action"], rows)


def _reasons(reasons: list[Any]) -> str:
    from teachopt.core.labels import listed

    rows = [
        (
            reason.index,
            "yes" if reason.necessary else "no",
            listed(reason.replacements, 4) or None,
            listed(reason.errs_in, 4) or None,
            None
            if reason.weights is None
            else " ".join(f"{weight:.6g}" for weight in reason.weights),
        )
        for reason in reasons
    ]
    return table_text(
        [
            "index",
            "in every best lesson",
            "could be replaced by",
            "else errs in",
            "with the weights",
        ],
        rows,
    )
