"""`teachopt verify`."""

import os
from typing import Any

import click

import teachopt as to
from teachopt.cli import constraints, options
from teachopt.cli.exits import Exit
from teachopt.cli.report import report, require_writable
from teachopt.cli.sources import load


@click.command()
@click.argument("source")
@click.argument("answer")
@click.option("--measure", metavar="M", help="For a teacher: the measure to check it under.")
@options.empty_witness
@options.prior
@constraints.flags
@options.tolerance
@options.one_solver
@options.solving
@options.reporting
@options.reading
def verify(
    source: str,
    answer: str,
    measure: str | None,
    empty_witness: bool | None,
    prior: str | None,
    tolerance: float | None,
    solver: str,
    style: str | None,
    output: str | None,
    **flags: Any,
) -> int:
    """Check that anyone's answer teaches.

    ANSWER is a result saved with -o; or state indices such as 3,5,8, typed or in a file; or a JSON
    object from each concept to its witness.
    """
    from teachopt.core.labels import printable

    require_writable(output, [source, answer])
    keywords = options.given(
        measure=measure, empty_witness=empty_witness, prior=prior, tolerance=tolerance
    )
    keywords.update(solver=solver, **options.take_solving(flags))
    keywords.update(constraints.take_constraints(flags))
    instance = load(source, **flags)
    verdicts = [to.verify(instance, one, **keywords) for one in _answers(answer, instance.name)]
    lines = []
    for verdict in verdicts:
        lines.append(printable(verdict))
        if hasattr(verdict.counterexample, "weights"):
            lines.append(f"weights: {verdict.counterexample.weights.tolist()}")
    rows = [{"valid": verdict.valid, "reason": verdict.reason} for verdict in verdicts]
    report(verdicts, rows, "\n".join(lines) + "\n", style, output)
    return Exit.ANSWERED if all(verdicts) else Exit.NO


def _answers(answer: str, name: str) -> list[Any]:
    from teachopt.formats.answers import read_answers, typed_indices

    if not os.path.exists(answer) and (indices := typed_indices(answer)) is not None:
        return [indices]
    answers = read_answers(answer)
    # A file may hold the results for several sources.
    return [one for one in answers if getattr(one, "name", None) == name] or answers
