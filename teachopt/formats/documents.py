"""What every JSON file shares: strict parsing, a kind and a version."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from teachopt.core.arguments import one_of
from teachopt.core.errors import InputError, LimitError
from teachopt.core.labels import Label, as_label, jsonable, listed

Document = Mapping[str, Any]


def looks_like_json(text: str) -> bool:
    """Whether the text begins with an object, or with a list of objects."""
    return re.match(r'\s*(\[\s*)?\{\s*"', text) is not None


def parse_json(text: str) -> Any:
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except RecursionError:
        raise LimitError("the JSON is nested too deeply") from None
    except json.JSONDecodeError as error:
        ended = error.pos >= len(text.rstrip()) or error.msg.startswith("Unterminated")
        hint = "; is the file truncated?" if ended else ""
        raise InputError(
            f"not valid JSON at line {error.lineno}, column {error.colno}: {error.msg}{hint}"
        ) from None
    except InputError:
        raise
    except ValueError:
        raise LimitError("the JSON holds a number with thousands of digits") from None


def json_text(value: Any) -> str:
    """A line for each key of an object: readable, without a line for each number."""
    if isinstance(value, Mapping):
        lines = (f"  {_compact(key)}: {_compact(item)}" for key, item in value.items())
        return "{\n" + ",\n".join(lines) + "\n}\n"
    return "[" + ", ".join(json_text(item).rstrip() for item in value) + "]\n"


def kind_of(document: object, versions: Mapping[str, int]) -> str:
    """The document's kind, once its version is known to be readable."""
    if not isinstance(document, Mapping) or "kind" not in document:
        raise InputError(
            f'expected a JSON object with a "version" and a "kind": {", ".join(versions)}'
        )
    kind = one_of(document["kind"], versions, "kind")
    version: Any = document.get("version")
    is_number = isinstance(version, int | float) and not isinstance(version, bool)
    if not is_number or version % 1 != 0 or version < 1:
        raise InputError(f'"version" must be a whole number, such as 1; got {version!r}')
    if version > versions[kind]:
        raise InputError(
            f"this {kind} has version {version}, and this teachopt reads up to version "
            f"{versions[kind]}; upgrade teachopt"
        )
    return kind


def require_keys(document: Document, required: Collection[str], optional: Collection[str]) -> None:
    if missing := [key for key in required if key not in document]:
        raise InputError(f"the JSON lacks {listed(missing)}")
    for key in document:
        # A misspelled "available" would otherwise change the answer without a word.
        if not key.startswith(("_", "$")):
            one_of(key, [*required, *optional, "kind", "version", "name", "source"], "key")


@contextmanager
def well_formed(what: str) -> Iterator[None]:
    """Report a missing key, or a value of the wrong shape, as bad input."""
    try:
        yield
    except KeyError as error:
        raise InputError(f"the {what} lacks {error}") from None
    except (ValueError, TypeError, AttributeError, ArithmeticError) as error:
        raise InputError(f"the {what} is malformed: {error}") from None


def stored_labels(labels: Sequence[Label]) -> list[Any] | None:
    """Labels as JSON values, or None for the default 0, 1, 2…"""
    if isinstance(labels, range) and labels == range(len(labels)):
        return None
    stored: list[Any] = jsonable(labels)
    if len(set(map(as_label, stored))) < len(stored):
        raise InputError("some labels would be equal in JSON; use text, numbers or tuples")
    return stored


def _compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, allow_nan=False)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        key = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise InputError(f"the JSON key {key!r} appears twice in one object")
    return mapping
