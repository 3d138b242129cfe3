"""What `teach` prints and saves."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import teachopt as to
from teachopt.cli.exits import note
from teachopt.cli.report import Row, effort_columns, report, table_text
from teachopt.core.status import ANSWERED

if TYPE_CHECKING:
    from teachopt.results.reason import Reason

_ONLY_IN_CSV = ("cost", "states")
_REASON_HEADER = (
    "index",
    "in every best lesson",
    "could be replaced by",
    "else errs in",
    "with the weights",
)
_MOST_LISTED = 4


class Taught(NamedTuple):
    """A lesson, with its source, and its reasons if they were asked for and found."""

    source: str
    lesson: "to.Lesson"
    reasons: "Sequence[Reason] | None"


def report_lessons(results: Sequence[Taught], style: str | None, output: str | None) -> None:
    from teachopt.results.lesson import dropped_text

    for source, lesson, _ in results:
        if lesson.dropped:
            note(source, dropped_text(lesson.dropped, most=len(lesson.dropped.states)))
    rows = [_row(source, lesson) for source, lesson, _ in results]
    header = [name for name in rows[0] if name not in (*_ONLY_IN_CSV, "decided_by")]
    # The CSV has it last, so that its other columns keep their places.
    header.insert(header.index("solver_calls"), "decided_by")
    text = table_text(header, [[row[name] for name in header] for row in rows])
    text += "".join(_details(taught, alone=len(results) == 1) for taught in results)
    report([_document(taught) for taught in results], rows, text, style, output)


def _row(source: str, lesson: "to.Lesson") -> Row:
    found = lesson.status in ANSWERED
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
    }


def _details(taught: Taught, *, alone: bool) -> str:
    """What follows the table. Only a lesson that stands alone lists its demonstrations."""
    from teachopt.core.labels import printable
    from teachopt.results.lesson import lesson_notes

    source, lesson, reasons = taught
    paragraphs = []
    if alone and lesson.size:
        paragraphs.append(_demonstration_table(lesson))
    if notes := "".join(f"{line}\n" for line in lesson_notes(lesson)):
        paragraphs.append(notes)
    if reasons:
        paragraphs.append(table_text(_REASON_HEADER, map(_reason_row, reasons)))
    if paragraphs and not alone:
        paragraphs.insert(0, f"{printable(source)}, by {lesson.stats['solver']}:")
    return "".join(f"\n{paragraph}" for paragraph in paragraphs)


def _demonstration_table(lesson: "to.Lesson") -> str:
    rows = [
        (index, state, action)
        for index, (state, action) in zip(lesson.states, lesson.demonstrations, strict=True)
    ]
    return table_text(["index", "state", "action"], rows)


def _reason_row(reason: "Reason") -> Sequence[object]:
    from teachopt.core.labels import listed

    weights = None
    if reason.weights is not None:
        weights = " ".join(f"{weight:.6g}" for weight in reason.weights)
    return (
        reason.index,
        "yes" if reason.necessary else "no",
        listed(reason.replacements, _MOST_LISTED) or None,
        listed(reason.errs_in, _MOST_LISTED) or None,
        weights,
    )


def _document(taught: Taught) -> "to.Lesson | dict[str, Any]":
    if not taught.reasons:
        return taught.lesson
    return {**taught.lesson.to_dict(), "reasons": [reason.to_dict() for reason in taught.reasons]}
