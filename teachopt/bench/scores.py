"""Who won: the number solved, the shifted geometric mean, and performance profiles."""

import math
import statistics
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from teachopt.bench.rows import Row

SHIFT = 1.0
"""Seconds added to each time in the mean, so that the easiest problems do not decide it."""
# Shorter times are noise, and zero has no ratio.
_SHORTEST_SECONDS = 1e-3


@dataclass(frozen=True)
class Score:
    """`solved` and `wrong` count problems. `mean_seconds` is the shifted geometric mean."""

    solved: int
    problems: int
    wrong: int
    mean_seconds: float


def solve_times(rows: Sequence[Row]) -> dict[str, dict[str, float]]:
    """Solver → problem → median seconds. Infinite if most repeats failed, or any was wrong."""
    repeats: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for row in rows:
        repeats[row.solver, row.problem].append(row)
    times: dict[str, dict[str, float]] = defaultdict(dict)
    for (solver, problem), runs in repeats.items():
        median = statistics.median(map(_seconds, runs))
        times[solver][problem] = math.inf if any(run.is_wrong for run in runs) else median
    return dict(times)


def _seconds(row: Row) -> float:
    return (row.solve_seconds or 0.0) if row.is_solved else math.inf


def scores(rows: Sequence[Row]) -> dict[str, Score]:
    """The best solver comes first. A problem that is not solved is charged the time limit."""
    limits = {row.problem: row.time_limit for row in rows}
    found = {}
    for solver, times in solve_times(rows).items():
        charged = [min(seconds, limits[problem]) for problem, seconds in times.items()]
        found[solver] = Score(
            solved=sum(map(math.isfinite, times.values())),
            problems=len(times),
            wrong=len({row.problem for row in rows if row.solver == solver and row.is_wrong}),
            mean_seconds=statistics.geometric_mean(time + SHIFT for time in charged) - SHIFT,
        )
    return dict(sorted(found.items(), key=lambda item: (-item[1].solved, item[1].mean_seconds)))


def ratios(times: Mapping[str, Mapping[str, float]]) -> dict[str, list[float]]:
    """Each time over the fastest on its problem (Dolan and Moré, 2002); infinite if unsolved."""
    problems = list(dict.fromkeys(problem for own in times.values() for problem in own))
    found: dict[str, list[float]] = {name: [] for name in times}
    for problem in problems:
        seconds = {
            name: max(own.get(problem, math.inf), _SHORTEST_SECONDS) for name, own in times.items()
        }
        fastest = min(seconds.values())
        for name, own in seconds.items():
            found[name].append(own / fastest if math.isfinite(own) else math.inf)
    return found
