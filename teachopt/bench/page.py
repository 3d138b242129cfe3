"""The report: one HTML page that loads nothing and runs no script."""

from collections.abc import Iterable, Sequence
from html import escape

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
.number { text-align: right; white-space: nowrap; }
.wrong { background: #fde3e0; color: #8a1408; }
div.wrong { padding: .1rem 1rem; border-left: 4px solid; }
"""
_NUMERIC = {
    *("Solved", "Wrong", "Mean seconds", "Repeat", "Objective", "Bound"),
    *("Load s", "Solve s", "Nodes", "Peak MB"),
}
_VERDICTS = {True: "yes", False: "WRONG", None: ""}

Cells = dict[str, str]


def page(rows: Sequence[Row]) -> str:
    """For the rows of one call, which share a time limit and a seed."""
    summary = [
        {
            "Solver": solver,
            "Solved": f"{score.solved} of {score.problems}",
            "Wrong": str(score.wrong),
            "Mean seconds": f"{score.mean_seconds:.3f}",
        }
        for solver, score in scores(rows).items()
    ]
    setups = dict.fromkeys((row.solver, row.versions, row.machine) for row in rows)
    setup_columns = ("Solver", "Versions", "Hardware")
    return f"""<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Solver benchmark</title><style>{_STYLE}</style></head><body>
<h1>Solver benchmark</h1>
<p>Runs: {len(rows)}. Time limit: {rows[0].time_limit:g} s. Seed: {rows[0].seed}.
Every solver got the same complete model, in a process of its own.</p>
{_alarm(rows)}
<h2>Summary</h2>
{_table(summary)}
<p>The mean is the geometric mean of the solve times, shifted by {SHIFT:g} s. A problem that was not
solved, or was answered wrongly, is charged the time limit. Repeats count by their median.</p>
<h2>Performance profile</h2>
<p>Higher is better. The left edge shows how often a solver was fastest, and the right edge how
much it solved.</p>
{profile_svg(solve_times(rows))}
<h2>Every run</h2>
{_table(map(_cells, rows))}
<h2>Versions and hardware</h2>
{_table(dict(zip(setup_columns, setup, strict=True)) for setup in setups)}
</body></html>
"""


def _alarm(rows: Sequence[Row]) -> str:
    faults = dict.fromkeys(
        f"{row.solver} on {row.problem}: {row.note}" for row in rows if row.is_wrong
    )
    items = "".join(f"<li>{escape(fault)}</li>" for fault in faults)
    return f'<div class="wrong"><p><b>Wrong answers</b></p><ul>{items}</ul></div>' if items else ""


def _cells(row: Row) -> Cells:
    def number(value: float | None, style: str) -> str:
        return "" if value is None else format(value, style)

    return {
        "Problem": row.problem,
        "Solver": row.solver,
        "Repeat": str(row.repeat),
        "Status": row.status,
        "Objective": number(row.objective, ".9g"),
        "Bound": number(row.bound, ".9g"),
        "Correct": _VERDICTS[row.correct],
        "Load s": number(row.load_seconds, ".3f"),
        "Solve s": number(row.solve_seconds, ".3f"),
        "Nodes": number(row.nodes, ","),
        "Peak MB": number(row.peak_mb, ".0f"),
        "Note": row.note,
    }


def _table(records: Iterable[Cells]) -> str:
    def cell(tag: str, column: str, text: str) -> str:
        style = ' class="number"' if column in _NUMERIC else ""
        return f"<{tag}{style}>{escape(text)}</{tag}>"

    records = list(records)
    lines = ["<tr>" + "".join(cell("th", column, column) for column in records[0]) + "</tr>"]
    for record in records:
        style = ' class="wrong"' if record.get("Correct") == _VERDICTS[False] else ""
        cells = "".join(cell("td", column, text) for column, text in record.items())
        lines.append(f"<tr{style}>{cells}</tr>")
    return '<div class="scroll"><table>\n' + "\n".join(lines) + "\n</table></div>"
