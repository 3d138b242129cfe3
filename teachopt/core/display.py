"""The one renderer: results as terminal text, HTML and CSV.

A result says what there is to show. Its `summary` is one row, and its `table` has the details.
How wide they may be, where a list is cut, and how a label stays text is decided here.

The command line imports this module for `--help`, so slow libraries are imported on use.
"""

import io
import re
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from html import escape
from numbers import Real
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from teachopt.core.files import csv_text
from teachopt.core.wording import MOST_LISTED

if TYPE_CHECKING:
    from pandas import DataFrame

PAGE_WIDTH = 100
_INDENT = " " * 4
_COLUMN_GAP = 3
# Without these classes, Jupyter typesets whatever stands between two dollar signs.
_NO_MATH = "tex2jax_ignore mathjax_ignore"

Summary = Mapping[str, object]
Item = TypeVar("Item")


@dataclass(frozen=True)
class Abridged:
    """A cell that people read as `text`. CSV and DataFrames have the whole `value`."""

    value: object
    text: str

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Table:
    """A headline, rows under a header, and notes. Text and HTML stop after 20 rows.

    Attributes
    ----------
    line
        How `text` writes a row: a format with the places of its cells.
    """

    headline: str = ""
    header: Sequence[object] = ()
    rows: Sequence[Sequence[object]] = ()
    notes: Sequence[str] = ()
    line: str = "{0}: {1}"

    @classmethod
    def of(cls, summaries: Sequence[Summary], columns: Iterable[str] | None = None) -> "Table":
        """A row for each summary, with these columns or with all."""
        header = list(summaries[0] if columns is None else columns)
        return cls(header=header, rows=[[row[name] for name in header] for row in summaries])

    def without(self, *columns: object) -> "Table":
        kept = [place for place, name in enumerate(self.header) if name not in columns]
        header, *rows = ([row[place] for place in kept] for row in (self.header, *self.rows))
        return replace(self, header=header, rows=rows)

    def text(self) -> str:
        """What `print` shows: the headline, a short line for each row, and the notes."""
        rows, left_out = _cut(self.rows)
        lines = [f"  {line}" for line in (*(self.line.format(*row) for row in rows), *left_out)]
        return "\n".join(map(plain, [self.headline, *lines, *self.notes]))

    def columns_text(self, remedy: str | None = None) -> str:
        """The rows alone, in columns. With a `remedy`, which says how to see all, the first 20."""
        rows, left_out = _cut(self.rows, remedy)
        return table_text(self.header, rows) + paragraph(left_out) if rows else ""

    def html(self) -> str:
        """What a notebook shows."""
        rows, left_out = _cut(self.rows)
        table = ""
        if rows:
            header = f"<tr>{_tagged('th', self.header)}</tr>"
            body = "".join(f"<tr>{_tagged('td', row)}</tr>" for row in rows)
            table = f"<table>{header}{body}</table>"
        headline = _tagged("p", [self.headline])
        notes = _tagged("p", [*left_out, *self.notes])
        return f'<div class="{_NO_MATH}">{headline}{table}{notes}</div>'

    def csv(self) -> str:
        """The header and every row. No cell runs as a formula in a spreadsheet."""
        return csv_text(map(_csv_cell, row) for row in (self.header, *self.rows))

    def to_frame(self) -> "DataFrame":
        """Every row, with each cell as the Python object that it is."""
        import pandas as pd

        rows = [list(map(_whole, row)) for row in self.rows]
        return pd.DataFrame(rows, columns=list(self.header), dtype=object)


class Displayed(ABC):
    """Prints as its `table`, in a terminal and in a notebook."""

    @abstractmethod
    def table(self) -> Table:
        """The details, as they are printed."""

    def __str__(self) -> str:
        return self.table().text()

    def _repr_html_(self) -> str:
        return self.table().html()


def effort(stats: Mapping[str, Any]) -> dict[str, object]:
    """The columns of a summary that say who did the work. A stored result may lack some."""
    seconds = {stage: round(spent, 3) for stage, spent in stats.get("seconds", {}).items()}
    return {
        "decided_by": stats.get("decided_by"),
        "solver_calls": stats.get("solver_calls"),
        "build": seconds.get("build"),
        "solve": seconds.get("solve"),
        "seconds": seconds.get("total"),
    }


def state_text(label: object, index: int) -> str:
    return f"State {index}" if label == index else f"State {label!r} (index {index})"


def plain(value: object) -> str:
    """`printable`, for the modules that must not wait for NumPy when they are imported."""
    from teachopt.core.labels import printable

    return printable(value)


def table_text(
    header: Sequence[object],
    rows: Iterable[Sequence[object]],
    width: int = PAGE_WIDTH,
    *,
    stacked: bool = False,
) -> str:
    """Every row, in columns that are wrapped to the width. A `stacked` header has a word a line."""
    import rich.box
    import rich.table
    from rich.console import Console
    from rich.text import Text

    rows = list(rows)
    table = rich.table.Table(box=rich.box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for place, name in enumerate(header):
        is_numeric = all(isinstance(row[place], Real | None) for row in rows)
        justify: Literal["left", "right"] = "right" if is_numeric else "left"
        title = plain(name).replace(" ", "\n" if stacked else " ")
        table.add_column(Text(title), justify=justify, overflow="fold")
    for row in rows:
        # Text, so that brackets in a label are not read as markup.
        table.add_row(*(Text("-" if cell is None else plain(cell)) for cell in row))
    stream = io.StringIO()
    # Left to itself, rich would write to a notebook's cell, or crop to a dumb terminal's width.
    Console(
        file=stream,
        width=width,
        color_system=None,
        force_terminal=False,
        force_jupyter=False,
        legacy_windows=False,
    ).print(table)
    lines = stream.getvalue().replace("─", "-").splitlines()
    return "".join(f"{line.rstrip()}\n" for line in lines)


def paged_table(table: Table, repeated: int = 1) -> str:
    """The rows in columns that fit the page. Columns that do not go on in another table below.

    Each of those starts with the same `repeated` columns.
    """
    from rich.cells import cell_len

    header, rows = table.header, table.rows
    widths = [
        _COLUMN_GAP + max(cell_len(plain(row[place])) for row in (header, *rows))
        for place in range(len(header))
    ]
    first = list(range(repeated))
    parts = [first.copy()]
    for place in range(repeated, len(header)):
        is_full = sum(widths[at] for at in (*parts[-1], place)) > PAGE_WIDTH + _COLUMN_GAP
        if is_full and parts[-1] != first:
            parts.append(first.copy())
        parts[-1].append(place)
    return "\n".join(
        table_text([header[at] for at in part], ([row[at] for at in part] for row in rows))
        for part in parts
    )


def page_text(results: Sequence[Displayed], remedy: str | None = None) -> str:
    """Results as they print, fitted to the page. With a `remedy`, only the first 20."""
    shown, left_out = _cut(results, remedy)
    return paragraph([*(line for result in shown for line in str(result).split("\n")), *left_out])


def paragraph(lines: Iterable[str]) -> str:
    """The lines, each broken to fit the page."""
    return "".join(map(_wrapped, lines))


def fits_page(text: str) -> bool:
    """Counted in terminal columns, of which some characters take two."""
    from rich.cells import cell_len

    return all(cell_len(line) <= PAGE_WIDTH for line in text.splitlines())


def _wrapped(line: str) -> str:
    """Broken after a comma if that will do, and otherwise between words."""
    first, *items = re.split(r"(?<=,) ", plain(line))
    lines = [first]
    for item in items:
        if fits_page(f"{lines[-1]} {item}"):
            lines[-1] += f" {item}"
        else:
            lines.append(_INDENT + item)
    fill = partial(textwrap.fill, width=PAGE_WIDTH, subsequent_indent=_INDENT)
    return "".join(f"{fill(part)}\n" for part in lines)


def _cut(items: Sequence[Item], remedy: str | None = "") -> tuple[Sequence[Item], list[str]]:
    """The first 20 items and a line that counts the others; or all, if the remedy is None."""
    if remedy is None or len(items) <= MOST_LISTED:
        return items, []
    left_out = f"... and {len(items) - MOST_LISTED} more"
    return items[:MOST_LISTED], [f"{left_out}; {remedy}" if remedy else left_out]


def _whole(cell: object) -> object:
    return cell.value if isinstance(cell, Abridged) else cell


def _csv_cell(cell: object) -> object:
    """Whatever is not a number becomes text here, so that `csv_text` guards it."""
    value = _whole(cell)
    return value if value is None or isinstance(value, Real) else str(value)


def _tagged(tag: str, values: Sequence[object]) -> str:
    """An HTML element for each value."""
    return "".join(
        f'<{tag} style="text-align:left">{escape(plain(value))}</{tag}>' for value in values
    )
