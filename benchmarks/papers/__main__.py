"""Reproduce the papers: tables on standard output, and figures in a folder.

PAPER is `cloning` (Bharti et al., 2024) or `non-cheating` (Ferri et al., 2022). By default, both.
Nearly all the time goes to the random baseline of the first, so --trials 10 makes a quick run.
"""

from functools import partial
from importlib.util import find_spec
from pathlib import Path

import click
import cloning
import non_cheating
from report import Report


@click.command(help=__doc__)
@click.argument("paper", type=click.Choice(["cloning", "non-cheating"]), required=False)
@click.option("--figures", type=Path, default="figures", show_default=True, help="Their folder.")
@click.option(
    "--trials",
    type=click.IntRange(min=2),
    default=400,
    show_default=True,
    help="How many random lessons to draw for each size.",
)
def main(paper: str | None, figures: Path, trials: int) -> None:
    if not (find_spec("matplotlib") and find_spec("sklearn")):
        raise click.ClickException('this needs: pip install ".[learn,plot]"')
    steps = {}
    if paper != "non-cheating":
        steps |= {
            "Example 2": cloning.example_2,
            "the diamonds": partial(cloning.diamonds, trials=trials),
            "the mazes, which take longest": partial(cloning.mazes, trials=trials),
            "the polygon tower": cloning.tower,
            "trained learners": cloning.trained_learners,
        }
    if paper != "cloning":
        steps |= {
            "Tables 2 and 3": non_cheating.tables_2_and_3,
            "Table 4": non_cheating.table_4,
            "Figure 2": non_cheating.figure_2,
            "the chain of Figure 1": non_cheating.figure_1,
        }
    figures.mkdir(parents=True, exist_ok=True)
    for number, (name, step) in enumerate(steps.items(), 1):
        click.echo(f"Step {number} of {len(steps)}: {name}", err=True)
        step(Report(figures))


main()
