"""`read` and `write`, which choose a format by the file's name and contents."""

import gzip
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from teachopt.data.arguments import one_of
from teachopt.data.lesson import LESSON_VERSION, Lesson
from teachopt.data.linear_instance import LinearInstance
from teachopt.errors import InputError, LimitError
from teachopt.files import PathLike, as_path, replacing
from teachopt.formats.choices import choices_text, read_choices
from teachopt.formats.contents import ZIP_MARK, decode, read_bytes
from teachopt.formats.documents import Document, json_text, kind_of, parse_json
from teachopt.formats.linear_json import (
    INSTANCE_VERSION,
    instance_document,
    instance_from,
    lesson_from,
)
from teachopt.formats.npz import read_npz, write_npz
from teachopt.formats.table import parse_table

_KINDS: dict[str, tuple[int, Callable[[Document, str], Any]]] = {
    "linear-instance": (INSTANCE_VERSION, instance_from),
    "lesson": (LESSON_VERSION, lesson_from),
}
_TEXT_WRITERS: dict[type, dict[str, Callable[[Any], str]]] = {
    LinearInstance: {
        ".json": lambda instance: json_text(instance_document(instance)),
        ".csv": choices_text,
    },
    Lesson: {".json": lambda lesson: json_text(lesson.to_dict())},
}


def read(path: PathLike, *, decimal: str | None = None) -> Any:
    """Read an instance or a result from an `.npz`, JSON or CSV file, gzipped or not.

    A JSON list, as the command line writes, gives a list.

    Parameters
    ----------
    decimal
        "." or ",": the decimal mark of a table. Needed only where its cells leave that open.
    """
    file = as_path(path)
    if decimal is not None:
        one_of(decimal, (".", ","), "decimal mark")
    plain = _without_gzip(file)
    with naming(path):
        data = read_bytes(file)
        if plain.suffix.lower() in (".npz", ".npy") or data.startswith(ZIP_MARK):
            return read_npz(data, plain.stem)
        text = decode(data)
        if plain.suffix.lower() == ".json" or looks_like_json(text):
            return from_json(parse_json(text), plain.stem)
        return read_choices(parse_table(text), plain.stem, decimal)


def write(obj: Any, path: PathLike) -> None:
    """Write an instance or a result, in the format that the file's suffix names.

    The file is replaced only once the new one is complete. A further `.gz` compresses it.
    """
    file = as_path(path)
    suffix = _without_gzip(file).suffix.lower()
    if isinstance(obj, LinearInstance) and file.suffix.lower() == ".npz":
        with replacing(path) as stream:
            write_npz(obj, stream)
        return
    writers = next((w for kind, w in _TEXT_WRITERS.items() if isinstance(obj, kind)), None)
    if writers is None:
        raise InputError(f"write takes an instance or a result, got {type(obj).__name__}")
    if suffix not in writers:
        suffixes = " or ".join([*writers, *[".npz"] * isinstance(obj, LinearInstance)])
        raise InputError(
            f"cannot write a {type(obj).__name__} to {path}; end the name with {suffixes}"
        )
    data = writers[suffix](obj).encode(errors="backslashreplace")
    with replacing(path) as stream:
        stream.write(gzip.compress(data, mtime=0) if file.suffix.lower() == ".gz" else data)


def from_json(value: Any, name: str) -> Any:
    versions = {kind: version for kind, (version, _) in _KINDS.items()}
    documents = value if isinstance(value, list) and value else [value]
    objects = [_KINDS[kind_of(document, versions)][1](document, name) for document in documents]
    return objects if isinstance(value, list) else objects[0]


def looks_like_json(text: str) -> bool:
    return re.match(r'\s*(\[\s*)?\{\s*"', text) is not None


@contextmanager
def naming(path: PathLike) -> Iterator[None]:
    """Say which file an error is about."""
    try:
        yield
    except (InputError, LimitError) as error:
        raise type(error)(f"{path}: {error}") from error.__cause__


def _without_gzip(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path
