"""Race the free solvers on a suite of the library, and print the tables of docs/performance.md."""

import sys

import click
import pandas as pd

import teachopt as to

SOLVERS = ("highs", "scip", "cbc", "glpk", "cp-sat", "cadical")


def table(header: list[str], rows: list[list[object]]) -> str:
    lines = ["| " + " | ".join(map(str, cells)) + " |" for cells in [header, *rows]]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])


def summary(runs: pd.DataFrame) -> str:
    refused = runs[runs["status"] == "unsupported"]["solver"].value_counts()
    rows = [
        [
            solver,
            f"{own['solved']} of {own['problems']}",
            refused.get(solver, 0),
            own["wrong"],
            f"{own['mean_seconds']:.3g} s",
        ]
        for solver, own in runs.attrs["summary"].items()
    ]
    return table(["Solver", "Solved", "Refused", "Wrong", "Shifted geometric mean"], rows)


def cell(run: dict) -> str:
    if run["correct"] is False:
        return "WRONG"
    if run["status"] in ("feasible", "unknown"):
        return "unsolved"
    if run["status"] != "optimal":
        return run["status"]
    return f"{run['solve_seconds']:.3g} s" + ", late" * (run["solve_seconds"] > run["time_limit"])


def by_problem(runs: pd.DataFrame) -> str:
    rows = [
        [f"`{problem}`", *map(cell, own.to_dict("records"))]
        for problem, own in runs.groupby("problem", sort=False)
    ]
    return table(["Problem", *runs["solver"].unique()], rows)


@click.command(help=__doc__)
@click.argument("names", nargs=-1)
@click.option("--suite", default="standard", show_default=True, help="Unless NAMES are given.")
@click.option("--solver", "solvers", multiple=True, default=SOLVERS, show_default=True)
@click.option("--time-limit", default=10.0, show_default=True, help="Seconds for each run.")
@click.option("--results", help="A CSV file to keep the rows in, and to resume from.")
@click.option("--report", help="An HTML file for the report.")
def main(names: tuple[str, ...], suite: str, solvers: tuple[str, ...], **options) -> None:
    try:
        problems = {name: f"library:{name}" for name in names or to.library.names(suite)}
        runs = to.benchmark(problems, solvers, progress=True, **options)
    except to.TeachoptError as error:
        raise click.ClickException(str(error)) from error
    click.echo(f"{summary(runs)}\n\n{by_problem(runs)}\n")
    click.echo("\n".join([*runs["versions"].unique(), *runs["machine"].unique()]))
    sys.exit(not runs["correct"].all())


if __name__ == "__main__":
    main()
