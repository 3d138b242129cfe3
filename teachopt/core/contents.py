"""A file's bytes and text, however it was compressed or encoded."""

import gzip
import io
import math
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import charset_normalizer

from teachopt.core.errors import InputError, LimitError
from teachopt.core.files import PathLike
from teachopt.core.limits import MAX_FILE_BYTES, require_within

ZIP_MARK = b"PK\x03\x04"
_GZIP_MARK = b"\x1f\x8b"
_OLD_EXCEL_MARK = b"\xd0\xcf\x11\xe0"
_PICKLE_MARKS = (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05")
_PIECE_BYTES = 2**24
_BLOCK_CHARACTERS = 2**16
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_DOS_END_OF_FILE = "\x1a"


def read_bytes(path: Path) -> bytes:
    try:
        require_within(path.stat().st_size, MAX_FILE_BYTES, "bytes in the file")
        with path.open("rb") as stream:
            data = _read_within_limit(stream)
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror or error}") from error
    if data.startswith(_GZIP_MARK):
        try:
            with gzip.open(io.BytesIO(data)) as unpacked:
                data = _read_within_limit(unpacked)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"the gzip file is truncated or damaged ({error})") from error
    if not data or data.isspace():
        raise InputError("the file is empty")
    if data.startswith(_OLD_EXCEL_MARK):
        raise InputError("this is an old or encrypted Excel file; save it as .xlsx or CSV")
    if data.startswith(_PICKLE_MARKS):
        raise InputError("this is a pickle, which could run code; save it as .npz or .json")
    return data


def decode(data: bytes, encoding: str | None = None) -> str:
    """Text with plain line feeds."""
    try:
        text = _detected(data) if encoding is None else data.decode(encoding)
    except (LookupError, TypeError):
        raise InputError(f"unknown encoding {encoding!r}; try one such as 'utf-8'") from None
    except UnicodeError as error:
        raise InputError(f"this is not text in {encoding}: {error}") from None
    # Nearly any bytes decode as Windows-1252, even binary data or damaged "UTF-8 with BOM".
    if text is None or "\0" in text or text.startswith("ï»¿"):
        raise InputError(
            f"this is not text in {encoding or 'UTF-8, UTF-16 or Windows-1252'}; if it is not "
            "damaged, name its encoding with encoding=, or --encoding"
        )
    return _with_line_feeds(text).lstrip("\ufeff").removesuffix(_DOS_END_OF_FILE)


def _detected(data: bytes) -> str | None:
    # With no sample to score, the first encoding that fits wins. The library's scores are for
    # prose, and would take some UTF-8 tables of symbols for another encoding.
    match = charset_normalizer.from_bytes(
        data,
        cp_isolation=_ENCODINGS,
        steps=1,
        chunk_size=0,
        threshold=math.inf,
        preemptive_behaviour=False,  # a cell such as "encoding: cp1252" declares nothing
    ).best()
    return None if match is None else str(match)


def lines_of(text: str) -> Iterator[str]:
    """Each with its line feed. A `StringIO` of the whole text would take four bytes a character."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + _BLOCK_CHARACTERS) + 1 or len(text)
        yield from io.StringIO(text[start:end])
        start = end


def _with_line_feeds(text: str) -> str:
    if "\r" not in text:
        return text
    # Python's csv module ends rows like this on Windows, in a file opened without newline="".
    text = text.replace("\r\r\n", "\n")
    return io.IncrementalNewlineDecoder(None, translate=True).decode(text, final=True)


def _read_within_limit(stream: IO[bytes] | gzip.GzipFile) -> bytes:
    # Joining a list of pieces would hold the file twice.
    whole = io.BytesIO()
    while piece := stream.read(_PIECE_BYTES):
        require_within(whole.tell() + len(piece), MAX_FILE_BYTES, "bytes in the file")
        whole.write(piece)
    return whole.getvalue()


@contextmanager
def naming(path: PathLike) -> Iterator[None]:
    """Say which file an error is about."""
    try:
        yield
    except (InputError, LimitError) as error:
        raise type(error)(f"{path}: {error}") from error.__cause__
