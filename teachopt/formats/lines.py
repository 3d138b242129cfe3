"""The lines of a text, without a copy of it all."""

import io
from collections.abc import Iterator

_BLOCK_CHARACTERS = 2**16


def lines_of(text: str) -> Iterator[str]:
    """Each with its line feed. A `StringIO` of the whole text would take four bytes a character."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + _BLOCK_CHARACTERS) + 1 or len(text)
        yield from io.StringIO(text[start:end])
        start = end
