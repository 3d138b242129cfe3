"""Reproduce both papers: tables on standard output, and figures in a folder."""

from importlib.util import find_spec
from pathlib import Path

import click
import cloning
import non_cheating
from report import Report


@click.command(help=__doc__)
@click.option("--figures", type=Path, default="figures", show_default=True, help="Their folder.")
@click.option("--trials", type=click.IntRange(min=2), default=400, help="Of Teach-Random.")
def main(figures: Path, trials: int) -> None:
    if not (find_spec("matplotlib") and find_spec("sklearn")):
        raise click.ClickException('this needs: pip install ".[learn,plot]"')
    figures.mkdir(parents=True, exist_ok=True)
    report = Report(figures)
    cloning.example_2(report)
    cloning.diamonds(report, trials)
    cloning.mazes(report, trials)
    cloning.tower(report)
    cloning.trained_learners(report)
    non_cheating.tables_2_and_3(report)
    non_cheating.table_4(report)
    non_cheating.figure_2(report)
    non_cheating.figure_1(report)


main()
