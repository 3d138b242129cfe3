"""What `teach` prints and saves."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import teachopt as to
from teachopt.cli.demonstrations import frame_csv, frame_text
from teachopt.cli.exits import note
from teachopt.cli.report import (
    Row,
    chosen_style,
    deliver,
    effort_columns,
    hidden_note,
    report,
    short_table,
    table_text,
    wrapped,
)
from teachopt.core.status import ANSWERED
from teachopt.core.wording import MOST_LISTED

if TYPE_CHECKING:
    from pandas import DataFrame

    from teachopt.results.reason import Reason

_ONLY_IN_CSV = ("cost", "states")
_NAMED_COLUMNS = (
    *("source", "learner", "method", "solver", "status"),
    *("size", "lower_bound", "agreement", "solver_calls", "seconds"),
)
_WHOLE = "--show lists all"


class Taught(NamedTuple):
    """A lesson, with its source, and its reasons and features if they were asked for and found."""

    source: str
    lesson: "to.Lesson"
    reasons: "Sequence[Reason] | None"
    frame: "DataFrame | None" = None


def report_lessons(
    results: Sequence[Taught], style: str | None, output: str | None, *, with_labels: bool
) -> None:
    from teachopt.results.lesson import dropped_text

    for source, lesson, *_ in results:
        if lesson.dropped:
            note(source, dropped_text(lesson.dropped))
    rows = [_row(source, lesson) for source, lesson, *_ in results]
    is_named = "learner" in results[0].lesson.question
    text = _named_summary(results, rows) if is_named else _summary(results, rows)
    text += "".join(_details(taught, alone=len(results) == 1) for taught in results)
    if results[0].frame is not None and chosen_style(style, output) == "csv":
        deliver(frame_csv(results[0].frame), text, output)
        return
    if with_labels:
        rows = [{**row, **_labels(t.lesson)} for row, t in zip(rows, results, strict=True)]
    report([_document(taught) for taught in results], rows, text, style, output)


def _summary(results: Sequence[Taught], rows: Sequence[Row]) -> str:
    header = [name for name in rows[0] if name not in (*_ONLY_IN_CSV, "decided_by")]
    # The CSV has it last, so that its other columns keep their places.
    header.insert(header.index("solver_calls"), "decided_by")
    cells = [[row[name] for name in header] for row in rows]
    if any(taught.lesson.episodes for taught in results):
        # Without costs, the lower bound counts these, and the size counts their states.
        place = header.index("lower_bound")
        header.insert(place, "episodes")
        for line, taught in zip(cells, results, strict=True):
            line.insert(place, len(taught.lesson.episodes or ()) or None)
    return table_text(header, cells)


def _named_summary(results: Sequence[Taught], rows: Sequence[Row]) -> str:
    """The learner's settings are left to the notes, and the solvers to a comparison of them."""
    is_comparison = len({row["solver"] for row in rows}) > 1
    header = [name for name in _NAMED_COLUMNS if is_comparison or not name.startswith("solver")]
    cells = []
    for (_, lesson, *_), row in zip(results, rows, strict=True):
        short = {
            **row,
            "learner": lesson.question["learner"].partition("(")[0],
            "agreement": _short_share(lesson.agreement or 0),
        }
        cells.append([short[name] for name in header])
    return table_text(header, cells)


def _short_share(share: float) -> float:
    """Never 1 unless it is."""
    return share if share == 1 else min(round(share, 3), 0.999)


def _row(source: str, lesson: "to.Lesson") -> Row:
    learner = lesson.question.get("learner")
    # A named learner's lesson that misses its goal still has the best rows found.
    found = lesson.status in ANSWERED or learner is not None
    return {
        "source": source,
        "method": lesson.method,
        "solver": lesson.stats["solver"],
        "status": lesson.status,
        "size": lesson.size if found else None,
        "cost": lesson.cost if found else None,
        "lower_bound": lesson.lower_bound,
        "rays": lesson.stats.get("rays"),
        **effort_columns(lesson),
        "states": " ".join(map(str, lesson.states)),
        "decided_by": lesson.stats["decided_by"],
        **({} if learner is None else {"learner": learner, "agreement": lesson.agreement}),
    }


def _labels(lesson: "to.Lesson") -> Row:
    """Beside `states`, which has indices."""
    return {
        "state_labels": _json_list([label for label, _ in lesson.demonstrations]),
        "dropped_states": " ".join(map(str, lesson.dropped.states if lesson.dropped else ())),
        "dropped_labels": _json_list(lesson.dropped.labels if lesson.dropped else ()),
    }


def _json_list(labels: Sequence[object]) -> str:
    """A label may hold any mark that could stand between two of them."""
    from teachopt.core.labels import jsonable

    return json.dumps(jsonable(labels), ensure_ascii=False)


def _details(taught: Taught, *, alone: bool) -> str:
    """What follows the table. Unasked, only a lone lesson lists its demonstrations."""
    from teachopt.core.labels import printable
    from teachopt.results.lesson import lesson_notes

    source, lesson, reasons, frame = taught
    paragraphs = []
    if frame is not None and lesson.size:
        paragraphs.append(frame_text(frame))
    elif alone and lesson.size:
        paragraphs.append(_demonstration_table(lesson))
    if notes := "".join(map(wrapped, lesson_notes(lesson))):
        paragraphs.append(notes)
    if reasons:
        paragraphs.append(_reasons_text(reasons, whole=frame is not None))
    if paragraphs and not alone:
        paragraphs.insert(0, f"{printable(source)}, by {lesson.stats['solver']}:")
    return "".join(f"\n{paragraph}" for paragraph in paragraphs)


def _demonstration_table(lesson: "to.Lesson") -> str:
    from teachopt.results.showing import printed_demonstrations

    rows = [(index, *pair) for index, pair in printed_demonstrations(lesson).items()]
    return short_table(["index", "state", "action"], rows, _WHOLE)


def _reasons_text(reasons: "Sequence[Reason]", *, whole: bool) -> str:
    listed = reasons if whole else reasons[:MOST_LISTED]
    text = "".join(wrapped(line) for reason in listed for line in str(reason).split("\n"))
    return text if whole else text + hidden_note(len(reasons), _WHOLE)


def _document(taught: Taught) -> "to.Lesson | dict[str, Any]":
    if not taught.reasons:
        return taught.lesson
    return {**taught.lesson.to_dict(), "reasons": [reason.to_dict() for reason in taught.reasons]}
