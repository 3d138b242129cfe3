"""Feature names as the headers of a long table.

A name that would not read back as itself is spelled out in JSON, as in `feature 2: "state"`.
"""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from teachopt.core.files import spreadsheet_plain
from teachopt.core.labels import Label, as_label, jsonable
from teachopt.formats.tables.options import ROLES
from teachopt.problems.feature_names import default_name, made_distinct

UNNAMED = ("", "unnamed: 0")
"""A column without a name is empty, or the row number that pandas and R add."""

_CHOICE_ROLES = (*ROLES, "available")
_SPELLED_OUT = re.compile(r"feature \d+: (.+)")


def headers_of(
    names: Sequence[Label] | None, count: int, roles: Sequence[str] = _CHOICE_ROLES
) -> list[str]:
    """`roles` are the headers of the table's other columns."""
    if names is None:
        return [default_name(column) for column in range(count)]
    uses = Counter([*roles, *UNNAMED, *(str(name).casefold() for name in names)])
    return [
        name
        if isinstance(name, str) and uses[name.casefold()] == 1 and _reads_back(name)
        else f"feature {column + 1}: {json.dumps(jsonable(name))}"
        for column, name in enumerate(names)
    ]


def names_of(headers: Sequence[Label]) -> list[Label]:
    return made_distinct(map(_name_of, headers))


def _reads_back(name: str) -> bool:
    is_clean = name.isprintable() and name == unicodedata.normalize("NFC", name.strip())
    return is_clean and not _SPELLED_OUT.fullmatch(name)


def _name_of(header: Label) -> Label:
    if not isinstance(header, str):
        return as_label(header)
    if spelled := _SPELLED_OUT.fullmatch(header):
        try:
            return as_label(json.loads(spelled[1]))
        except (ValueError, RecursionError):
            return header
    return spreadsheet_plain(header)
