"""Answers to verify: our own results, or a list that someone typed."""

import re
from collections.abc import Mapping
from typing import Any

from teachopt.core.contents import decode, naming, read_bytes
from teachopt.core.errors import InputError
from teachopt.core.files import PathLike, as_path
from teachopt.formats.by_suffix import from_json
from teachopt.formats.documents import looks_like_json, parse_json
from teachopt.formats.tables.options import find_column, has_column
from teachopt.formats.tables.sheet import TextSheet

_INDICES = re.compile(r"[\s,;\[\]0-9]*")
# Any longer number is out of range as well, and int() refuses thousands of digits.
_MOST_DIGITS = 30


def typed_indices(text: str) -> list[int] | None:
    """The numbers in text such as "3, 5, 8", or None if it holds anything else."""
    if not _INDICES.fullmatch(text):
        return None
    return [int(digits[:_MOST_DIGITS]) for digits in re.findall(r"\d+", text)]


def read_answers(path: PathLike) -> list[Any]:
    """Each answer in a file: results, lists of state indices, or teachers."""
    with naming(path):
        text = decode(read_bytes(as_path(path)))
        if (indices := typed_indices(text)) is not None:
            return [indices]
        if looks_like_json(text) or as_path(path).suffix.lower() == ".json":
            value = parse_json(text)
            is_list_of_documents = isinstance(value, list) and looks_like_json(text)
            items = value if is_list_of_documents else [value]
            return [_from_document(item) for item in items]
        return _from_table(TextSheet(text))


def _from_table(sheet: TextSheet) -> list[list[int] | None]:
    """The lessons in a column `states`."""
    start = sheet.header_with(["states"])
    header = sheet.header(start)
    if has_column(header, "states"):
        cells = sheet.table(start).columns[find_column(header, "states")].row_texts()
        answers = [typed_indices(cell) for cell in cells]
        if None not in answers:
            # A lone column lists one lesson, a state to a row.
            return answers if len(header) > 1 else [typed_indices(" ".join(cells))]
    raise InputError("expected state indices such as 3,5,8, or a result saved as JSON or CSV")


def _from_document(document: object) -> object:
    if not isinstance(document, Mapping):
        return document
    is_result = "kind" in document and "status" in document
    if is_result:
        return from_json(document, "")
    lists_shown_states = "states" in document and "features" not in document
    if lists_shown_states:
        return document["states"]
    if "kind" in document and "version" in document:
        raise InputError(
            f"this is a {document['kind']}; expected an answer, such as a saved result"
        )
    return document["teacher"] if isinstance(document.get("teacher"), Mapping) else document
