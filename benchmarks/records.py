"""Print the table of the largest classes, and save each class with its teacher."""

import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path

import click
import pyomo.environ as pyo

import teachopt as to

# Measure → the most points, and the largest limit.
TABLES = {"nctd": (8, 3), "td": (6, 5)}
# The sizes to reach on the way to a class with nctd ≤ 2, each from the one before.
STEPS = {5: 25, 6: 37, 7: 50}
SECONDS_A_TRY = 10
Teacher = dict[int, int]
"""Each concept → the points of its witness, both as bits."""


def extended(points: int, smaller: Teacher, seed: int) -> Teacher | None:
    """A large class in which the `smaller` one keeps its witnesses, with any new labels."""
    limits = {"at_most": {"nctd": 2}, "size": "largest", "symmetric": bool(smaller)}
    model = to.build_model(to.families.powerset(points), "extremal-class", **limits)
    witness, new_point = model.nctd_witness, 2 ** (points - 1)
    model.wanted = pyo.ConstraintList()
    model.wanted.add(sum(model.keep.values()) >= STEPS[points])
    for concept, shown in smaller.items():
        model.wanted.add(witness[concept, shown] + witness[concept + new_point, shown] == 1)
    model.objective.set_value(0 * model.keep[0])
    solver = to.Solver("cp-sat", threads=2)
    found = to.solve_model(model, solver=solver, seed=seed, time_limit=SECONDS_A_TRY)
    return None if found.objective is None else dict(found.chosen["nctd_witness"])


def teachers(points: int, deadline: float) -> Iterator[Teacher]:
    """Ever new classes of the size in `STEPS`, each grown from one on a point fewer."""
    fewer = teachers(points - 1, deadline) if points - 1 in STEPS else iter(dict, None)
    for seed, smaller in zip(count(), fewer, strict=False):
        if time.monotonic() > deadline:
            return
        if (teacher := extended(points, smaller, seed)) is not None:
            yield teacher


def with_extension(found, points: int, seconds: float):
    """The result of `find_class`, with a larger class if extending finds one in time."""
    teacher = next(teachers(points, time.monotonic() + seconds), {})
    if len(teacher) <= found.lower_bound:
        return found
    cube = to.families.powerset(points)
    concepts = cube.subclass(cube.concepts[concept] for concept in teacher)
    start = {
        cube.concepts[c]: [(i + 1, bool(c >> i & 1)) for i in range(points) if shown >> i & 1]
        for c, shown in teacher.items()
    }
    nctd = to.dimension(concepts, "nctd", start=start)
    status = to.Status.OPTIMAL if len(concepts) == found.upper_bound else to.Status.FEASIBLE
    better = {"concepts": concepts, "lower_bound": len(concepts), "dimensions": {"nctd": nctd}}
    return replace(found, **better, status=status)


def cell(measure: str, points: int, limit: int, folder: Path | None, **solving) -> str:
    if limit >= points:
        return ""
    found = to.find_class(points, at_most={measure: limit}, size="largest", **solving)
    if (measure, limit) == ("nctd", 2) and points in STEPS and found.status != "optimal":
        found = with_extension(found, points, solving["time_limit"])
    assert to.verify(found.concepts, found)
    if folder is not None:
        to.write(found, folder / f"{measure}-{points}-{limit}.json")
    is_open = found.lower_bound < found.upper_bound
    return f"{found.lower_bound}–{found.upper_bound}" if is_open else str(found.size)


@click.command(help=__doc__)
@click.option("--solver", default="cp-sat", show_default=True)
@click.option("--time-limit", default=180.0, show_default=True, help="Seconds for each cell.")
@click.option("--save", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--cell", "only", type=(str, int, int), help="Just this one, such as: nctd 6 2")
def main(solver: str, time_limit: float, save: Path | None, only: tuple | None) -> None:
    if only is not None:
        click.echo(cell(*only, save, solver=solver, time_limit=time_limit))
        return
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
