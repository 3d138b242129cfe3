"""Run the quick suite, the full one, or the benchmarks whose names start with the given words."""

import math
import sys
from pathlib import Path

import budget
import click
import concepts
import covers
import files
import interfaces
import limits
import linear
import named
import planning
import probabilistic
import races
import rays
import rewards
import search
from measuring import AbsentError, Row, Timing

import teachopt as to
from teachopt.bench.report import profile_svg

CASES = {
    **linear.CASES,
    **limits.CASES,
    **budget.CASES,
    **named.CASES,
    **planning.CASES,
    **concepts.CASES,
    **covers.CASES,
    **files.CASES,
    **interfaces.CASES,
    **probabilistic.CASES,
    **rays.CASES,
    **races.CASES,
    **rewards.CASES,
    **search.CASES,
}
# Each of these takes half a minute or more.
SLOW = (
    *("tie-swissmetro", "redcheck-swissmetro", "lps-all", "chunks", "growth", "cover-limit"),
    *("td-bob", "rtd-bob", "budget", "named", "race-100", "race-200", "race-500"),
    *("limit", "search", "proof-stn45"),
)


def line(row: Row) -> str:
    def cells(timing: Timing) -> list[str]:
        return [
            f"{timing.seconds:.3g}" + ", unfinished" * (not timing.finished),
            str(timing.answer),
        ]

    theirs = [*cells(row.theirs), f"{row.ratio:.3g}"] if row.theirs else [""] * 3
    return "| " + " | ".join([row.work, *cells(row.ours), row.peer, *theirs, row.note]) + " |"


def contest_times(rows: list[Row]) -> dict[str, dict[str, float]]:
    """Every work has peers of its own, so the best of them stands for all."""
    times: dict[str, dict[str, float]] = {"teachopt": {}, "best peer": {}}
    for row in rows:
        for own, timing in zip(times.values(), (row.ours, row.theirs), strict=True):
            seconds = timing.seconds if timing.finished else math.inf
            own[row.work] = min(own.get(row.work, math.inf), seconds)
    return times


@click.command(help=__doc__, epilog=f"Names: {', '.join(CASES)}")
@click.argument("prefixes", nargs=-1)
@click.option("--full", is_flag=True, help="Also run the slow benchmarks.")
@click.option("--plot", default="profile.svg", show_default=True, help="The performance profile.")
def main(prefixes: tuple[str, ...], full: bool, plot: str) -> None:
    names = [name for name in CASES if name.startswith(prefixes or "")]
    if not names:
        raise click.UsageError("no benchmark has such a name; --help lists them")
    # Imports are paid once, and before any clock starts.
    to.teach(to.families.polygon_tower(3), presolve=False)
    click.echo("| Work | Seconds | Answer | Peer | Its seconds | Its answer | Ratio | Note |")
    click.echo("|---" * 8 + "|")
    rows: list[Row] = []
    for name in names:
        if not (full or prefixes) and name.startswith(SLOW):
            continue
        try:
            found = CASES[name]()
        except AbsentError as reason:
            click.echo(f"skipped {name}: {reason}", err=True)
            continue
        for row in found if isinstance(found, list) else [found]:
            rows.append(row)
            click.echo(line(row))
    if contests := [row for row in rows if row.is_contest]:
        Path(plot).write_text(profile_svg(contest_times(contests)), encoding="utf-8")
        click.echo(f"drew {plot}", err=True)
    sys.exit(any("ANSWERS DIFFER" in row.note for row in rows))


if __name__ == "__main__":
    main()
