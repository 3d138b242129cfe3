"""Several measures of a class, within the width of a page."""

from collections.abc import Mapping, Sequence

from teachopt.cli.report import PAGE_WIDTH, Row, table_text, wrapped

_WITH_EVIDENCE = ("measure", "status", "value", "decided_by", "evidence")
_WITH_EFFORT = (
    *("measure", "solver", "status", "value", "decided_by"),
    *("solver_calls", "build", "solve", "seconds"),
)


def profile_text(rows: Sequence[Row]) -> str:
    """A table for each source: with the evidence, or to compare solvers, with their effort."""
    by_source: dict[object, list[Row]] = {}
    for row in rows:
        by_source.setdefault(row["source"], []).append({**row, "value": _value(row)})
    return "\n".join(_profile(source, own) for source, own in by_source.items())


def _profile(source: object, rows: Sequence[Mapping[str, object]]) -> str:
    solvers = {row["solver"] for row in rows}
    header = _WITH_EVIDENCE if len(solvers) == 1 else _WITH_EFFORT
    seconds = sum(float(str(row["seconds"])) for row in rows)
    title = f"{source}, by {solvers.pop()} in {seconds:.3f} s" if len(solvers) == 1 else source
    cells = [[row[name] for name in header] for row in rows]
    return wrapped(f"{title}:") + table_text(header, cells, PAGE_WIDTH)


def _value(row: Row) -> object:
    is_open = row["value"] is None
    return f"{row['lower_bound']} to {row['upper_bound']}" if is_open else row["value"]
