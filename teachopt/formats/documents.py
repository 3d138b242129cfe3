"""What every JSON file shares: strict parsing, a kind and a version, and declared keys."""

import json
import re
import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import msgspec

from teachopt.core.arguments import one_of
from teachopt.core.errors import InputError, LimitError
from teachopt.core.labels import Label, as_label, jsonable

Document = Mapping[str, Any]

_Declared = TypeVar("_Declared", bound=msgspec.Struct)
_FREE_KEYS = ("kind", "version", "name", "source")
# msgspec names Python's types, and whoever edits a file thinks in JSON's.
_TYPE_WORDS = {
    "array": "a list",
    "bool": "true or false",
    "float": "a number",
    "int": "a whole number",
    "null": "null",
    "object": "an object",
    "str": "text",
}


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


def converted(document: Document, declared: type[_Declared], within: str = "") -> _Declared:
    """The document's values, once each has its declared type. Other keys are ignored.

    A value that is declared as a `Label` goes through `as_label`. `within` is the document's own
    key, if it is part of another.
    """
    try:
        return msgspec.convert(document, declared, dec_hook=lambda _, value: as_label(value))
    except msgspec.ValidationError as error:
        raise InputError(_in_json_words(str(error), within)) from None
    except UnicodeEncodeError as error:
        # msgspec cannot look at a text with a lone surrogate, which `json.loads` lets through.
        raise InputError(f"the text {error.object!r:.60} is not valid Unicode") from None


def _in_json_words(message: str, within: str) -> str:
    """msgspec's message has the form "Expected `int`, got `str` - at `$.states[0]`"."""
    cause, _, path = message.partition(" - at `$")
    key = (within + path.removesuffix("`")).removeprefix(".")
    if missing := re.fullmatch(r"Object missing required field `(\w+)`", cause):
        return f"{repr(key) if key else 'the JSON'} lacks {missing[1]!r}"
    if str(sys.float_info.max) in cause:
        cause = "expected a finite number"
    elif cause.startswith("Expected"):
        cause = cause.lower().replace("int | float", "float")
        cause = cause.replace("got `float`", "got a number with a decimal point")
        cause = re.sub(r"`(.*?)`", _type_words, cause)
    return f"{key!r}: {cause}" if key else cause


def _type_words(types: re.Match[str]) -> str:
    return " or ".join(_TYPE_WORDS.get(name, name) for name in types[1].split(" | "))


def require_known_keys(document: Document, declared: type[msgspec.Struct]) -> None:
    """A misspelled "available" would otherwise change the answer without a word."""
    known = dict.fromkeys([*declared.__struct_fields__, *_FREE_KEYS])
    for key in document:
        if not key.startswith(("_", "$")):
            one_of(key, known, "key")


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
