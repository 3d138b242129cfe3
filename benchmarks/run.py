"""Run the benchmarks whose names start with the given words, or all of them."""

import budget
import click
import concepts
import covers
import files
import linear
import probabilistic
import rays
from measuring import AbsentError, Row

import teachopt as to

CASES = {
    **linear.CASES,
    **budget.CASES,
    **concepts.CASES,
    **covers.CASES,
    **files.CASES,
    **probabilistic.CASES,
    **rays.CASES,
}


def line(row: Row) -> str:
    cells = [row.work, f"{row.ours.seconds:.3g}", str(row.ours.answer), row.peer, "", "", ""]
    if row.theirs:
        cells[4:] = f"{row.theirs.seconds:.3g}", str(row.theirs.answer), f"{row.ratio:.3g}"
    return "| " + " | ".join([*cells, row.note]) + " |"


@click.command(help=__doc__, epilog=f"Names: {', '.join(CASES)}")
@click.argument("prefixes", nargs=-1)
def main(prefixes: tuple[str, ...]) -> None:
    # Imports are paid once, and before any clock starts.
    to.teach(to.families.polygon_tower(3), presolve=False)
    click.echo("| Work | Seconds | Answer | Peer | Its seconds | Its answer | Ratio | Note |")
    click.echo("|---" * 8 + "|")
    for name, case in CASES.items():
        if name.startswith(prefixes or ""):
            try:
                click.echo(line(case()))
            except AbsentError as reason:
                click.echo(f"skipped {name}: {reason}", err=True)


if __name__ == "__main__":
    main()
