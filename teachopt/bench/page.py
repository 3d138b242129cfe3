"""The report: one HTML page that loads nothing and runs no script."""

from collections.abc import Sequence
from dataclasses import asdict
from html import escape

import pandas as pd

from teachopt.bench.profile import profile_svg
from teachopt.bench.rows import Row
from teachopt.bench.scores import SHIFT, scores, solve_times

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
