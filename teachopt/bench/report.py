"""Who won, and the report that shows it: one HTML page that loads nothing and runs no script."""

import io
import math
import statistics
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from html import escape
from itertools import cycle
from typing import Any

from teachopt.bench.judge import Facts
from teachopt.bench.results import FAILURES, Row
from teachopt.core.display import Table
from teachopt.core.wording import by_number

SHIFT = 1.0
"""Seconds added to each time in the mean, so that the easiest problems do not decide it."""
# Shorter times are noise, and zero has no ratio.
_SHORTEST_SECONDS = 1e-3


@dataclass(frozen=True)
class Score:
    """`solved` and `wrong` count problems. `mean_seconds` is the shifted geometric mean.

    Seeds count by their median, as repeats do. With several, `by_seed` has the score of each alone.
    """

    solved: int
    problems: int
    wrong: int
    mean_seconds: float
    by_seed: dict[int, "Score"]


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
    seeds = list(dict.fromkeys(row.seed for row in rows))
    alone = {s: scores([row for row in rows if row.seed == s]) for s in seeds if len(seeds) > 1}
    found = {}
    for solver, times in solve_times(rows).items():
        charged = [min(seconds, limits[problem]) for problem, seconds in times.items()]
        found[solver] = Score(
            solved=sum(map(math.isfinite, times.values())),
            problems=len(times),
            wrong=len({row.problem for row in rows if row.solver == solver and row.is_wrong}),
            mean_seconds=statistics.geometric_mean(time + SHIFT for time in charged) - SHIFT,
            by_seed={seed: own[solver] for seed, own in alone.items() if solver in own},
        )
    return dict(sorted(found.items(), key=lambda item: (-item[1].solved, item[1].mean_seconds)))


def ratios(times: Mapping[str, Mapping[str, float]]) -> dict[str, list[float]]:
    """Each time over the fastest on its problem (Dolan and Moré, 2002); infinite if unsolved."""
    found: dict[str, list[float]] = {name: [] for name in times}
    for problem in dict.fromkeys(problem for own in times.values() for problem in own):
        seconds = [max(own.get(problem, math.inf), _SHORTEST_SECONDS) for own in times.values()]
        for name, own in zip(times, seconds, strict=True):
            found[name].append(own / min(seconds) if math.isfinite(own) else math.inf)
    return found


# Okabe and Ito's colours, which the colour-blind can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_DASHES = ("-", "--", ":", "-.")
# A name is plain text, whatever it contains.
_PLAIN_TEXT: Any = {"svg.fonttype": "none", "text.parse_math": False, "text.usetex": False}


def profile_svg(times: Mapping[str, Mapping[str, float]]) -> str:
    """From contestant → problem → seconds, which are infinite where it was not solved."""
    import matplotlib
    from matplotlib.figure import Figure

    factors = ratios(times)
    finite = [factor for own in factors.values() for factor in own if math.isfinite(factor)]
    steps = sorted({1, *finite, 2 * max(finite, default=1)})
    picture = io.StringIO()
    with matplotlib.rc_context(_PLAIN_TEXT):
        figure = Figure(figsize=(7.5, 3.6))
        axes = figure.subplots()
        for (name, own), colour, dashes in zip(factors.items(), cycle(_COLOURS), cycle(_DASHES)):
            shares = [sum(factor <= step for factor in own) / len(own) for step in steps]
            axes.step(steps, shares, dashes, where="post", color=colour, linewidth=2, label=name)
        axes.set_xscale("log", base=2)
        axes.set(xlim=(1, steps[-1]), xlabel="within this factor of the fastest")
        axes.set(ylim=(-0.03, 1.03), ylabel="problems solved")
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.yaxis.set_major_formatter("{x:.0%}")
        axes.grid(color="#dddddd")
        axes.legend(loc="upper left", bbox_to_anchor=(0, -0.17), frameon=False)
        figure.savefig(picture, format="svg", bbox_inches="tight", metadata={"Date": None})
    svg = picture.getvalue()
    return svg[svg.index("<svg") :]


_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1b1b1b; background: white;
       max-width: 76rem; margin: 2rem auto; padding: 0 1rem; }
h2 { margin: 2rem 0 .5rem; font-size: 1.2rem; }
p { max-width: 48rem; }
svg { max-width: 100%; height: auto; }
.scroll { overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; font-size: 14px; }
th, td { padding: .25rem .6rem; text-align: left; border-bottom: 1px solid #ddd; }
th { border-bottom: 2px solid #888; }
.wrong { background: #fde3e0; color: #8a1408; padding: .1rem 1rem; border-left: 4px solid; }
"""


def summary_table(rows: Sequence[Row]) -> Table:
    """A line for each solver, and with several seeds, one more for each of those."""
    lines: list[tuple[object, ...]] = []
    for solver, score in scores(rows).items():
        for name, own in [("median", score), *score.by_seed.items()]:
            solved = f"{own.solved} of {own.problems}"
            lines.append((solver, str(name), solved, own.wrong, round(own.mean_seconds, 3)))
    table = Table(
        header=("solver", "seed", "solved", "wrong", "shifted geometric mean"), rows=lines
    )
    return table if len({row.seed for row in rows}) > 1 else table.without("seed")


def problems_table(rows: Sequence[Row], facts: Mapping[str, Facts]) -> Table:
    """Each problem, with each solver's median seconds, or with why it has none."""
    runs: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for row in rows:
        runs[row.problem, row.solver].append(row)
    solvers = list(dict.fromkeys(row.solver for row in rows))
    lines = [
        (
            *(name, own.variables, own.rows, own.nonzeros, own.sense, _known_text(own)),
            *(_outcome_text(runs[name, solver]) for solver in solvers),
        )
        for name, own in facts.items()
    ]
    header = ("problem", "variables", "rows", "nonzeros", "sense", "known", *solvers)
    return Table(header=header, rows=lines)


def _known_text(facts: Facts) -> str | None:
    if facts.lower != facts.upper:
        is_unknown = math.isinf(facts.lower) and math.isinf(facts.upper)
        return None if is_unknown else f"{facts.lower:.6g} to {facts.upper:.6g}"
    has_no_point = facts.lower == (math.inf if facts.sense == "min" else -math.inf)
    return "infeasible" if has_no_point else f"{facts.lower:.6g}"


def _outcome_text(runs: Sequence[Row]) -> str | None:
    if not runs:
        return None
    if any(run.is_wrong for run in runs):
        return "WRONG"
    if math.isfinite(seconds := statistics.median(map(_seconds, runs))):
        return f"{seconds:.3g}"
    unsolved = [run for run in runs if not run.is_solved]
    if gaps := [run.gap for run in unsolved if run.gap]:
        return f"gap {statistics.median(gaps):.0%}"
    return unsolved[0].status if unsolved[0].status in FAILURES else "unsolved"


# The heading of each column of the runs that is shown, and its significant digits.
_SHOWN = {
    "problem": ("problem", 0),
    "solver": ("solver", 0),
    "seed": ("seed", 0),
    "repeat": ("repeat", 0),
    "status": ("status", 0),
    "objective": ("objective", 9),
    "bound": ("bound", 9),
    "correct": ("correct", 0),
    "gap": ("gap", 2),
    "load_seconds": ("load s", 2),
    "solve_seconds": ("solve s", 3),
    "cpu_seconds": ("CPU s", 3),
    "nodes": ("nodes", 0),
    "peak_mb": ("peak MB", 4),
    "note": ("note", 0),
}
_VERDICTS = {True: "yes", False: "WRONG", None: None}


def runs_table(rows: Sequence[Row]) -> Table:
    def cells(row: Row) -> list[object]:
        values = asdict(row) | {"correct": _VERDICTS[row.correct]}
        return [
            float(f"{values[name]:.{digits}g}") if digits and values[name] else values[name]
            for name, (_, digits) in _SHOWN.items()
        ]

    table = Table(header=[heading for heading, _ in _SHOWN.values()], rows=list(map(cells, rows)))
    alike = [name for name in ("seed", "repeat") if len({getattr(row, name) for row in rows}) == 1]
    return table.without(*alike)


def page(rows: Sequence[Row], facts: Mapping[str, Facts]) -> str:
    """For the rows of one call, which share a time limit."""
    seeds = list(dict.fromkeys(row.seed for row in rows))
    setups = list(dict.fromkeys((row.solver, row.versions, row.machine) for row in rows))
    return f"""<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Solver benchmark</title><style>{_STYLE}</style></head><body>
<h1>Solver benchmark</h1>
<p>Runs: {len(rows)}. Time limit: {rows[0].time_limit:g} s.
{by_number(len(seeds), "Seed", "Seeds")}: {", ".join(map(str, seeds))}.
Every solver got the same complete model, in a process of its own.</p>
{_alarm(rows)}
<h2>Summary</h2>
{_table(summary_table(rows))}
<p>The mean is the geometric mean of the solve times, shifted by {SHIFT:g} s. A problem that was not
solved, or was answered wrongly, is charged the time limit.
Seeds and repeats count by their median.</p>
<h2>Problems</h2>
<p>A solver's column has its median solve time in seconds, or the gap that it left.</p>
{_table(problems_table(rows, facts))}
<h2>Performance profile</h2>
{_picture(rows)}
<h2>Every run</h2>
{_table(runs_table(rows))}
<h2>Versions and hardware</h2>
{_table(Table(header=("solver", "versions", "hardware"), rows=setups))}
</body></html>
"""


def _alarm(rows: Sequence[Row]) -> str:
    faults = dict.fromkeys(
        f"{row.solver} on {row.problem}: {row.note}" for row in rows if row.is_wrong
    )
    items = "".join(f"<li>{escape(fault)}</li>" for fault in faults)
    return f'<div class="wrong"><p><b>Wrong answers</b></p><ul>{items}</ul></div>' if items else ""


def _picture(rows: Sequence[Row]) -> str:
    try:
        svg = profile_svg(solve_times(rows))
    except ImportError:
        return (
            "<p>This picture needs Matplotlib. Install it with <code>pip install matplotlib</code> "
            "(the teachopt[plot] extra), and write the report again.</p>"
        )
    return (
        "<p>Higher is better. The left edge shows how often a solver was fastest, and the right "
        f"edge how much it solved.</p>"
        f'<div role="img" aria-label="Performance profile">{svg}</div>'
    )


def _table(table: Table) -> str:
    frame = table.to_frame()
    frame = frame.where(frame.notna(), "")
    return f'<div class="scroll">{frame.to_html(index=False, border=0, escape=True)}</div>'
