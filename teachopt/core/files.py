"""Writing files safely: whole or not at all, and with no cell that runs as a formula."""

import csv
import gzip
import io
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO

from teachopt.core.errors import InputError

PathLike = str | os.PathLike[str]


class WriteError(InputError):
    """A file could not be written, as on a full disk."""


def as_path(path: PathLike) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"expected a file path, got {type(path).__name__}")
    return Path(os.path.expanduser(path))


def require_writable(outputs: Iterable[PathLike | None], inputs: Iterable[PathLike]) -> None:
    """Fail before the work, and not after it. An output never replaces an input or another."""
    files = [path for path in map(as_path, inputs) if os.path.isfile(path)]
    taken = set()
    for output in outputs:
        if output is None:
            continue
        path = as_path(output)
        if path.is_dir():
            raise InputError(f"cannot write {output}: it is a folder")
        if not path.parent.is_dir():
            raise InputError(f"cannot write {output}: its folder does not exist")
        if path.is_file() and any(map(path.samefile, files)):
            raise InputError(f"cannot write {output}: it is also an input; choose another name")
        if path.resolve() in taken:
            raise InputError(f"cannot write {output}: two outputs need a file each")
        taken.add(path.resolve())


@contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """Open a scratch file that takes the place of `path` once it is complete."""
    target = as_path(path)
    try:
        # A pipe or a device cannot be replaced, and holds nothing to lose.
        is_special = target.exists() and not target.is_file()
        with target.open("wb") if is_special else _scratch_file(target.resolve()) as stream:
            yield stream
    except OSError as error:
        raise WriteError(f"cannot write {path}: {error.strerror or error}") from error


# Ours, as safer does not sync, atomicwrites drops the mode, and boltons litters a full disk.
@contextmanager
def _scratch_file(target: Path) -> Iterator[BinaryIO]:
    scratch = target.with_name(f".teachopt-{secrets.token_hex(6)}.part")
    # Whoever opens it while its mode is wide can read all that is written later.
    is_replacement = target.exists()
    opener = partial(os.open, mode=0o600 if is_replacement else 0o666)
    try:
        with open(scratch, "xb", opener=opener) as stream:
            if is_replacement:
                shutil.copymode(target, scratch)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


def append_bytes(path: Path, data: bytes) -> None:
    """All of the data is on the disk when this returns, and none of it when this fails."""
    try:
        size = path.stat().st_size
        try:
            with path.open("ab") as stream:
                stream.write(data)
                stream.flush()
                os.fsync(stream.fileno())
        except OSError:
            os.truncate(path, size)
            raise
    except OSError as error:
        raise WriteError(f"cannot write {path}: {error.strerror or error}") from error


def write_text(path: PathLike, text: str) -> None:
    """As UTF-8, and compressed if the name ends in `.gz`."""
    data = text.encode("utf-8", errors="backslashreplace")
    if _is_gzip(as_path(path)):
        data = gzip.compress(data, mtime=0)
    with replacing(path) as stream:
        stream.write(data)


def without_gzip(path: Path) -> Path:
    return path.with_suffix("") if _is_gzip(path) else path


def _is_gzip(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """CSV in which text stays text, even when it begins like a formula."""
    stream = io.StringIO()
    csv.writer(stream, lineterminator="\n").writerows(
        [spreadsheet_safe(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return stream.getvalue()


def spreadsheet_safe(text: str) -> str:
    """Put an apostrophe before a CSV cell that a spreadsheet would run as a formula."""
    return f"'{text}" if _starts_formula(text) else text


def spreadsheet_plain(text: str) -> str:
    """Undo `spreadsheet_safe`."""
    return text[1:] if text.startswith("'") and _starts_formula(text) else text


def _starts_formula(text: str) -> bool:
    if not text.lstrip("' ").startswith(("=", "+", "-", "@", "\t", "\r")):
        return False
    is_signed_number = text[0] in "+-" and text[1:].replace(".", "", 1).isdecimal()
    return not is_signed_number
