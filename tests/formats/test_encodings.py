"""Text comes back exactly, however little it resembles prose."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

import teachopt as to
from teachopt.core.contents import decode

TEXTS = [
    "1",
    "é",
    "ß,€\n",
    "name,±,°,½\n£,+,-,+\n",
    "name,ÉTÉ,é\n✓,1,0\n",
    "状态,価格\n한국,✓\n",
    "# encoding: cp1252\nname,café\n",
]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_short_texts_and_symbols(encoding):
    for text in TEXTS:
        with suppress(UnicodeEncodeError):
            assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_one_accent_at_the_end_of_a_large_file(encoding):
    text = "a,1,0\n" * 2_000_000 + "café,0,1\n"
    is_exact = decode(text.encode(encoding)) == text
    assert is_exact


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\x1a\ufeff")))
def test_valid_utf8_is_never_taken_for_anything_else(text):
    assert decode(text.encode()) == text


def test_every_line_end_is_one_line_feed():
    assert decode(b"a\r\nb\rc\r\r\nd\n\x1a") == "a\nb\nc\nd\n"


@pytest.mark.parametrize("suffix", ["csv", "cxt", "json"])
def test_labels_survive_our_own_files(tmp_path, suffix):
    concepts = to.ConceptClass({"Ã©": ["€"], "✓": ["€", "ß"], "状态": []})
    to.write(concepts, tmp_path / f"a.{suffix}")
    back = to.read(tmp_path / f"a.{suffix}")
    assert (back.concepts, back.domain) == (concepts.concepts, concepts.domain)
