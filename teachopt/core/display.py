"""One layout for a result in a terminal and in a notebook."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

from teachopt.core.labels import printable
from teachopt.core.wording import MOST_LISTED

# Without these classes, Jupyter typesets whatever stands between two dollar signs.
_NO_MATH = "tex2jax_ignore mathjax_ignore"


@dataclass(frozen=True)
class Table:
    """A headline, a table of pairs, and notes. In a terminal, `joint` stands between a pair."""

    headline: str
    header: tuple[str, str] = ("", "")
    rows: Sequence[tuple[object, object]] = ()
    joint: str = ": "
    notes: Sequence[str] = ()

    def text(self) -> str:
        lines = [f"  {left}{self.joint}{right}" for left, right in self.rows[:MOST_LISTED]]
        lines += [f"  {line}" for line in self._hidden_rows_note()]
        return "\n".join(map(printable, [self.headline, *lines, *self.notes]))

    def html(self) -> str:
        table = ""
        if self.rows:
            header = f"<tr>{_tagged('th', self.header)}</tr>"
            body = "".join(f"<tr>{_tagged('td', row)}</tr>" for row in self.rows[:MOST_LISTED])
            table = f"<table>{header}{body}</table>"
        headline = _tagged("p", [self.headline])
        notes = _tagged("p", [*self._hidden_rows_note(), *self.notes])
        return f'<div class="{_NO_MATH}">{headline}{table}{notes}</div>'

    def _hidden_rows_note(self) -> list[str]:
        hidden = len(self.rows) - MOST_LISTED
        return [f"... and {hidden} more"] if hidden > 0 else []


class Displayed(ABC):
    """Prints as its `table`."""

    @abstractmethod
    def table(self) -> Table: ...

    def __str__(self) -> str:
        return self.table().text()

    def _repr_html_(self) -> str:
        return self.table().html()


def _tagged(tag: str, values: Sequence[object]) -> str:
    """An HTML element for each value."""
    return "".join(
        f'<{tag} style="text-align:left">{escape(printable(value))}</{tag}>' for value in values
    )
