"""`teach --show`: a lesson's demonstrations with their features, as text and as CSV."""

from collections.abc import Sequence
from numbers import Real
from typing import TYPE_CHECKING, Any

import teachopt as to
from teachopt.cli.report import PAGE_WIDTH, chosen_style, table_text, text_width, wrapped
from teachopt.core.wording import count_of, cut_short

if TYPE_CHECKING:
    from pandas import DataFrame

_MOST_ALTERNATIVES = 5
_MOST_FEATURES = 40
_LONGEST_CELL = 300
# A row has the index, the state and the action. With alternatives, `chosen` follows.
_CHOSEN = 3

Row = Sequence[Any]


def require_showable(lesson_count: int, style: str | None, output: str | None) -> None:
    if style == "json" and output is None:
        raise to.InputError("--show prints a table or CSV; save the JSON beside it with -o FILE")
    if chosen_style(style, output) == "csv" and lesson_count > 1:
        raise to.InputError("with --show, a CSV holds one lesson; give one source and one solver")


def shown_frame(lesson: "to.Lesson", instance: Any) -> "DataFrame":
    """With the actions that were passed over, in the order of showing."""
    from teachopt.results.showing import showing_order

    return lesson.to_frame(instance, alternatives=True).loc[showing_order(lesson)]


def frame_csv(frame: "DataFrame") -> str:
    from teachopt.core.files import csv_text

    def cell(value: object) -> object:
        return value if value is None or isinstance(value, Real) else str(value)

    cells = frame.astype(object).where(frame.notna(), None)
    rows = [[frame.index.name, *frame.columns], *_rows(cells)]
    return csv_text(map(cell, row) for row in rows)


def frame_text(frame: "DataFrame") -> str:
    """A table if that fits the page, and otherwise a paragraph for each demonstration."""
    header = [str(name) for name in (frame.index.name, *frame.columns)]
    has_rivals = "alternatives" in frame.attrs
    first_feature = _CHOSEN + has_rivals
    groups: dict[int, list[Row]] = {}
    for row in _rows(frame):
        groups.setdefault(row[0], []).append(row)
    hidden = 0
    if has_rivals:
        groups = {index: _chosen_and_some_others(rows) for index, rows in groups.items()}
        hidden = len(frame) - sum(map(len, groups.values()))

    shown = list(groups.values())
    text = _table(header, shown, first_feature) or _paragraphs(header, shown, first_feature)
    if hidden:
        text += f"... and {count_of(hidden, 'more action')} not chosen; --format csv has all\n"
    return text


def _rows(frame: "DataFrame") -> list[Row]:
    cells = frame.astype(object).to_numpy().tolist()
    return [[index, *row] for index, row in zip(frame.index.tolist(), cells, strict=True)]


def _chosen_and_some_others(rows: Sequence[Row]) -> list[Row]:
    others = [row for row in rows if not row[_CHOSEN]]
    return [row for row in rows if row[_CHOSEN]] + others[:_MOST_ALTERNATIVES]


def _table(
    header: Sequence[str], groups: Sequence[Sequence[Row]], first_feature: int
) -> str | None:
    """None if it cannot fit the page. A state is named once, on the row of its first action."""
    if len(header) > first_feature + _MOST_FEATURES:
        return None
    lines = []
    for rows in groups:
        for place, row in enumerate(rows):
            state = [str(row[0]), row[1]] if place == 0 else ["", ""]
            chosen = ["yes" if cell else "" for cell in row[_CHOSEN:first_feature]]
            lines.append([*state, row[2], *chosen, *map(_rounded, row[first_feature:])])
    tables = (table_text(header, lines, stacked=stacked) for stacked in (False, True))
    return next((text for text in tables if text_width(text) <= PAGE_WIDTH), None)


def _paragraphs(header: Sequence[str], groups: Sequence[Sequence[Row]], first_feature: int) -> str:
    from teachopt.core.labels import printable
    from teachopt.results.showing import state_text

    names = header[first_feature:]
    has_rivals = first_feature > _CHOSEN
    omits_zeros = len(names) > _MOST_FEATURES or has_rivals
    text = "Features that are 0 are left out.\n" if omits_zeros else ""
    for rows in groups:
        index, state, action = rows[0][:_CHOSEN]
        title = state_text(state, index)
        text += wrapped(title if has_rivals else f"{title} -> {action}")
        for row in rows:
            terms = [
                f"{printable(name)} = {_rounded(value)}"
                for name, value in zip(names, row[first_feature:], strict=True)
                if not (omits_zeros and isinstance(value, Real) and value == 0)
            ]
            lead = (
                f"{'chosen' if row[_CHOSEN] else 'over'} {printable(row[2])}: "
                if has_rivals
                else ""
            )
            text += wrapped(f"  {lead}{cut_short(terms, _MOST_FEATURES) or 'all 0'}")
    return text


def _rounded(value: object) -> object:
    from teachopt.core.labels import printable

    if isinstance(value, float):
        return int(value) if value.is_integer() and abs(value) < 10**15 else float(f"{value:.6g}")
    if isinstance(value, Real):
        return value
    text = printable(value)
    return text if len(text) <= _LONGEST_CELL else f"{text[:_LONGEST_CELL]}..."
