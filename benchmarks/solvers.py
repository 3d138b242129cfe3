"""The same models in every solver, with presolve off so that the solvers do all the work."""

from collections.abc import Callable
from functools import partial

from measuring import AbsentError, Row, Timing, timed

import teachopt as to

SECONDS = 20.0


def lesson(family: Callable[[int], to.LinearInstance], size: int, **solving) -> tuple:
    result = to.teach(family(size), **solving)
    return result.size, result.status


def measure(family: Callable[[], to.ConceptClass], name: str, **solving) -> tuple:
    result = to.dimension(family(), name, **solving)
    return result.value, result.status


WORK = {
    "diamonds:5": partial(lesson, to.families.diamonds, 5),
    "maze:5": partial(lesson, to.families.maze, 5),
    "tower:16": partial(lesson, to.families.polygon_tower, 16),
    "td of monomials:4": partial(measure, partial(to.families.monomials, 4), "td"),
    "rtd of warmuth": partial(measure, to.families.warmuth, "rtd"),
    "nctd of powerset:4": partial(measure, partial(to.families.powerset, 4), "nctd"),
    "lbtd+ of powerset:6": partial(measure, partial(to.families.powerset, 6), "lbtd+"),
    "vcd of warmuth": partial(measure, to.families.warmuth, "vcd"),
}


def against_highs(solver: str) -> list[Row]:
    if solver not in to.available_solvers():
        raise AbsentError(f"{solver} is not installed; see: teachopt list solvers")

    def by(name: str, work: str) -> Timing:
        run = timed(partial(WORK[work], solver=name, presolve=False, time_limit=SECONDS), 1.0)
        return Timing(run.seconds, run.answer[0], finished=run.answer[1] == "optimal")

    rows = []
    for work in WORK:
        highs, other = by("highs", work), by(solver, work)
        differ = highs.finished and other.finished and highs.answer != other.answer
        rows.append(Row(work, highs, solver, other, "ANSWERS DIFFER" * differ, contest="solvers"))
    return rows


CASES = {f"solver-{name}": partial(against_highs, name) for name in ("glpk", "cbc", "scip")}
