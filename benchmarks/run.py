"""Run the quick suite, the full one, or the benchmarks whose names start with the given words."""

import sys
from importlib.util import find_spec

import budget
import click
import concepts
import covers
import files
import interfaces
import linear
import probabilistic
import profiles
import races
import rays
import solvers
from measuring import AbsentError, Row, Timing

import teachopt as to

CASES = {
    **linear.CASES,
    **budget.CASES,
    **concepts.CASES,
    **covers.CASES,
    **files.CASES,
    **interfaces.CASES,
    **probabilistic.CASES,
    **rays.CASES,
    **solvers.CASES,
    **races.CASES,
}
# Each of these takes half a minute or more.
SLOW = (
    *("tie-swissmetro", "redcheck-swissmetro", "lps-all", "chunks", "growth", "cover-limit"),
    *("td-bob", "rtd-bob", "budget", "race-100", "race-200", "race-500"),
)


def line(row: Row) -> str:
    def cells(timing: Timing) -> list[str]:
        return [
            f"{timing.seconds:.3g}" + ", unfinished" * (not timing.finished),
            str(timing.answer),
        ]

    theirs = [*cells(row.theirs), f"{row.ratio:.3g}"] if row.theirs else [""] * 3
    return "| " + " | ".join([row.work, *cells(row.ours), row.peer, *theirs, row.note]) + " |"


@click.command(help=__doc__, epilog=f"Names: {', '.join(CASES)}")
@click.argument("prefixes", nargs=-1)
@click.option("--full", is_flag=True, help="Also run the slow benchmarks.")
@click.option("--plot", default="profile.png", show_default=True, help="The performance profile.")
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
    if find_spec("matplotlib") is None:
        click.echo('skipped the profile: pip install ".[plot]"', err=True)
    elif profiles.draw(rows, plot):
        click.echo(f"drew {plot}", err=True)
    sys.exit(any("ANSWERS DIFFER" in row.note for row in rows))


if __name__ == "__main__":
    main()
