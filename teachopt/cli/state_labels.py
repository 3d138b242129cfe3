"""States by their labels, as they are typed."""

import csv
import re
from collections.abc import Hashable, Sequence

import teachopt as to

_TUPLE = r"\([^()]*\)"


class StateFinder:
    def __init__(self, states: Sequence[Hashable]) -> None:
        self.count = len(states)
        self._example = str(states[0])
        self._indices: dict[str, list[int]] = {}
        for index, label in enumerate(states):
            self._indices.setdefault(_key(str(label)), []).append(index)

    def __contains__(self, text: str) -> bool:
        return _key(text) in self._indices

    def index(self, text: str, where: str) -> int:
        found = self._indices.get(_key(text), [])
        if len(found) != 1:
            problem = "several states are" if found else "no state is"
            raise to.InputError(
                f"{where}: {problem} labelled {text!r:.60}; the first is {self._example!r:.60}"
            )
        return found[0]

    def indices(self, line: str, where: str) -> list[int]:
        """The line is one label, several tuples, or a row of CSV."""
        if line in self:
            texts = [line]
        elif re.fullmatch(rf"\s*{_TUPLE}(\s*,\s*{_TUPLE})*\s*", line):
            texts = re.findall(_TUPLE, line)
        else:
            texts = next(csv.reader([line], skipinitialspace=True), [])
        return [self.index(text, where) for text in texts if text.strip()]


def _key(text: str) -> str:
    """A tuple may be typed with or without its quotation marks and spaces."""
    text = text.strip()
    if text.startswith("(") and text.endswith(")"):
        return ",".join(part.strip().strip("'") for part in text[1:-1].split(",")).join("()")
    return text
