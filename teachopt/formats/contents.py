"""A file's bytes and text, however it was compressed or encoded."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from teachopt.core.errors import InputError, LimitError
from teachopt.core.files import PathLike
from teachopt.core.limits import MAX_FILE_BYTES, require_within

ZIP_MARK = b"PK\x03\x04"
_GZIP_MARK = b"\x1f\x8b"
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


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
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError("this is an old or encrypted Excel file; save it as .xlsx or CSV")
    if data[0] == 0x80 and data[1:2] in (b"\x02", b"\x03", b"\x04", b"\x05"):
        raise InputError("this is a pickle, which could run code; save it as .npz or .json")
    return data


def decode(data: bytes) -> str:
    """Text with plain line feeds."""
    marked = next((name for mark, name in _BYTE_ORDER_MARKS if data.startswith(mark)), None)
    head = data[:200]
    if marked is None and head.count(0) >= len(head) // 4 > 0:
        marked = "utf-16-le" if head[1::2].count(0) > head[::2].count(0) else "utf-16-be"
    for encoding in [marked] if marked else ["utf-8", "cp1252"]:
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            if "\r" in text:
                text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
            return text.lstrip("\ufeff").removesuffix("\x1a")
    raise InputError("this is not text in UTF-8, UTF-16 or Windows-1252; is it damaged?")


def _read_within_limit(stream: IO[bytes] | gzip.GzipFile) -> bytes:
    pieces, size = [], 0
    while piece := stream.read(2**24):
        pieces.append(piece)
        size += len(piece)
        require_within(size, MAX_FILE_BYTES, "bytes in the file")
    return b"".join(pieces)


@contextmanager
def naming(path: PathLike) -> Iterator[None]:
    """Say which file an error is about."""
    try:
        yield
    except (InputError, LimitError) as error:
        raise type(error)(f"{path}: {error}") from error.__cause__
