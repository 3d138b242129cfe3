"""Print the table of the largest classes, and save each class with its teacher."""

from pathlib import Path

import click

import teachopt as to

# Measure → the most points, and the largest limit.
TABLES = {"nctd": (8, 3), "td": (6, 5)}


def cell(measure: str, points: int, limit: int, folder: Path | None, **solving: object) -> str:
    if limit >= points:
        return ""
    found = to.find_class(points, at_most={measure: limit}, size="largest", **solving)
    if folder is not None:
        to.write(found, folder / f"{measure}-{points}-{limit}.json")
    is_open = found.lower_bound < found.upper_bound
    return f"{found.lower_bound}–{found.upper_bound}" if is_open else str(found.size)


@click.command(help=__doc__)
@click.option("--solver", default="cp-sat", show_default=True)
@click.option("--time-limit", default=180.0, show_default=True, help="Seconds for each cell.")
@click.option("--save", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(solver: str, time_limit: float, save: Path | None) -> None:
    for measure, (most_points, most_limit) in TABLES.items():
        counts = range(2, most_points + 1)
        click.echo(f"\n| `{measure}` | " + " | ".join(f"n = {n}" for n in counts) + " |")
        click.echo("|---" * (len(counts) + 1) + "|")
        for limit in range(1, most_limit + 1):
            cells = [
                cell(measure, n, limit, save, solver=solver, time_limit=time_limit) for n in counts
            ]
            click.echo(f"| d = {limit} | " + " | ".join(cells) + " |")


if __name__ == "__main__":
    main()
