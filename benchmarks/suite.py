"""Race the free solvers on a suite of the library, and print the table of docs/performance.md."""

import sys
from concurrent.futures import ThreadPoolExecutor

import click
import pandas as pd

import teachopt as to

SOLVERS = ("highs(threads=1)", "scip", "cbc", "glpk", "cp-sat(threads=1)", "cadical")


def table(header: list[str], rows: list[list[object]]) -> str:
    lines = ["| " + " | ".join(map(str, cells)) + " |" for cells in [header, *rows]]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])


def summary(runs: pd.DataFrame) -> str:
    refused = runs[runs["status"] == "unsupported"].groupby("solver")["problem"].nunique()
    rows = [
        [
            solver,
            f"{own['solved']} of {own['problems']}",
            refused.get(solver, 0),
            own["wrong"],
            f"{own['mean_seconds']:.3g} s",
            ", ".join(f"{one['mean_seconds']:.3g}" for one in own["by_seed"].values()),
        ]
        for solver, own in runs.attrs["summary"].items()
    ]
    return table(["Solver", "Solved", "Refused", "Wrong", "Mean time", "For each seed"], rows)


@click.command(help=__doc__)
@click.argument("names", nargs=-1)
@click.option("--suite", default="standard", show_default=True, help="Unless NAMES are given.")
@click.option("--solver", "solvers", multiple=True, default=SOLVERS, show_default=True)
@click.option("--time-limit", default=10.0, show_default=True, help="Seconds for each run.")
@click.option("--seed", type=int, multiple=True, default=(0, 1, 2), show_default=True)
@click.option("--workers", default=1, show_default=True, help="How many runs to make at once.")
@click.option("--results", help="A CSV file to keep the rows in, and to resume from.")
@click.option("--report", help="An HTML file for the report, which has each problem's times.")
def main(
    names: tuple[str, ...], suite: str, solvers: tuple[str, ...], workers: int, **options
) -> None:
    try:
        problems = {name: f"library:{name}" for name in names or to.library.names(suite)}
        with ThreadPoolExecutor(workers) as executor:
            runs = to.benchmark(problems, solvers, executor=executor, progress=True, **options)
    except to.TeachoptError as error:
        raise click.ClickException(str(error)) from error
    click.echo(f"{summary(runs)}\n")
    click.echo("\n".join([*runs["versions"].unique(), *runs["machine"].unique()]))
    sys.exit(not runs["correct"].all())


if __name__ == "__main__":
    main()
