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

import pandas as pd

from teachopt.bench.results import Row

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
# The heading and the format of each column of the runs that the page shows.
_SHOWN = {
    "problem": ("Problem", ""),
    "solver": ("Solver", ""),
    "repeat": ("Repeat", ""),
    "status": ("Status", ""),
    "objective": ("Objective", ".9g"),
    "bound": ("Bound", ".9g"),
    "correct": ("Correct", ""),
    "load_seconds": ("Load s", ".3f"),
    "solve_seconds": ("Solve s", ".3f"),
    "nodes": ("Nodes", ","),
    "peak_mb": ("Peak MB", ".0f"),
    "note": ("Note", ""),
}
_VERDICTS = {True: "yes", False: "WRONG", None: ""}


def page(rows: Sequence[Row]) -> str:
    """For the rows of one call, which share a time limit and a seed."""
    summary = [
        {
            "Solver": solver,
            "Solved": f"{score.solved} of {score.problems}",
            "Wrong": score.wrong,
            "Mean seconds": f"{score.mean_seconds:.3f}",
        }
        for solver, score in scores(rows).items()
    ]
    setups = pd.DataFrame(
        [(row.solver, row.versions, row.machine) for row in rows],
        columns=["Solver", "Versions", "Hardware"],
    )
    return f"""<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Solver benchmark</title><style>{_STYLE}</style></head><body>
<h1>Solver benchmark</h1>
<p>Runs: {len(rows)}. Time limit: {rows[0].time_limit:g} s. Seed: {rows[0].seed}.
Every solver got the same complete model, in a process of its own.</p>
{_alarm(rows)}
<h2>Summary</h2>
{_table(pd.DataFrame(summary))}
<p>The mean is the geometric mean of the solve times, shifted by {SHIFT:g} s. A problem that was not
solved, or was answered wrongly, is charged the time limit. Repeats count by their median.</p>
<h2>Performance profile</h2>
{_picture(rows)}
<h2>Every run</h2>
{_table(pd.DataFrame(map(_cells, rows)))}
<h2>Versions and hardware</h2>
{_table(setups.drop_duplicates())}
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


def _cells(row: Row) -> dict[str, str]:
    values = asdict(row) | {"correct": _VERDICTS[row.correct]}
    return {
        heading: "" if values[column] is None else format(values[column], style)
        for column, (heading, style) in _SHOWN.items()
    }


def _table(frame: pd.DataFrame) -> str:
    return f'<div class="scroll">{frame.to_html(index=False, border=0, escape=True)}</div>'
