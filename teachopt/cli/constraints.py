"""The flags that constrain a lesson. Each takes numbers or labels, typed or in a file."""

import json
import os
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import click

import teachopt as to
from teachopt.cli.options import Flags
from teachopt.cli.state_labels import StateFinder
from teachopt.core.files import as_path

if TYPE_CHECKING:
    from teachopt.formats.tables.costs import CostTable

_BETWEEN_JSON_LISTS = r"\]\s*,\s*\["
_SLASH_OR_LINE_BREAK = r"/|\s*\n\s*"
_WORD = r"[^\s,;\[\]]+"
_LONGEST_QUOTE = 40
_STATE_FLAGS = ("shown", "forbidden", "targets", "episodes")

flags = Flags(
    click.option("--costs", metavar="C,C,...|FILE", help="One for each state, or a table of them."),
    click.option("--shown", metavar="STATES|FILE", help="Indices of the states already seen."),
    click.option("--forbidden", metavar="STATES|FILE", help="States that may not be shown."),
    click.option("--targets", metavar="STATES|FILE", help="The learner need be right only here."),
    click.option("--budget", type=int, help="Get the most states right with this many."),
    click.option(
        "--episodes",
        metavar="0,1/2,3|FILE|policy",
        help="States that come only whole: typed, a line each, or by following the policy.",
    ),
    click.option("--by-label", is_flag=True, help="STATES are labels, and not indices from 0."),
)


class Constraints:
    """These flags, moved out of a command's values. What names no label is checked at once.

    Attributes
    ----------
    given
        The flags in use, as keywords of `teach`. Those that name labels are still text.
    """

    def __init__(self, values: dict[str, Any], reading: Mapping[str, Any]) -> None:
        self._encoding = reading["encoding"]
        taken = flags.take(values)
        self.by_label: bool = taken.pop("by_label")
        self.given = {name: value for name, value in taken.items() if value is not None}
        self._table: CostTable | None = None
        self._labelled: dict[str, bool] = {}
        for name, value in self.given.items():
            if name == "costs":
                self.given[name] = self._costs(value, reading["decimal"])
            elif name in _STATE_FLAGS and (name, value) != ("episodes", "policy"):
                self.given[name] = self._states(name, value)

    @property
    def needs_labels(self) -> bool:
        return self.by_label or self._table is not None

    def keywords(self, instance: object) -> dict[str, Any]:
        """As `given`, with every state as an index."""
        keywords, states = dict(self.given), getattr(instance, "states", None)
        if states is None or not self.needs_labels:
            return keywords
        finder = StateFinder(states)
        for name, is_file in self._labelled.items():
            lists = labelled_lists(keywords[name], finder, f"--{name}", is_file=is_file)
            keywords[name] = lists if name == "episodes" else [s for row in lists for s in row]
        if self._table is not None:
            keywords["costs"] = self._aligned(self._table, finder)
        return keywords

    def _states(self, name: str, value: str) -> object:
        text = text_of(value, self._encoding)
        if self.by_label:
            self._labelled[name] = os.path.exists(value)
            return text
        lists = _number_lists(name, text)
        return lists if name == "episodes" else _one_list(name, lists)

    def _costs(self, value: str, decimal: str | None) -> list[float]:
        from teachopt.formats.contents import ZIP_MARK, decode, naming, read_bytes
        from teachopt.formats.tables.costs import read_costs

        if not os.path.exists(value):
            return _one_list("costs", _number_lists("costs", value))
        with naming(value):
            data = read_bytes(as_path(value))
            text = "" if data.startswith(ZIP_MARK) else decode(data, self._encoding).strip()
            if text.removeprefix("costs").lstrip().startswith("[") or _is_one_row(text):
                return _one_list("costs", _number_lists("costs", text))
            table = read_costs(data, decimal, self._encoding)
        self._table, self._costs_file = (None if table.states is None else table), value
        return table.costs

    def _aligned(self, table: "CostTable", finder: StateFinder) -> list[float]:
        """A column that counts the states from 0 holds indices, unless there is `--by-label`."""
        assert table.states is not None
        are_indices = not self.by_label and set(table.states) == set(map(str, range(finder.count)))
        could_be_labels = are_indices and all(state in finder for state in table.states)
        if could_be_labels and any(finder.index(s, "--costs") != int(s) for s in table.states):
            raise to.InputError(
                f"{self._costs_file}: its states could be labels or indices; add --by-label, or "
                "give only the costs, in the order of the states"
            )
        costs: dict[int, float] = {}
        for state, cost, line in zip(table.states, table.costs, table.lines, strict=True):
            where = f"{self._costs_file}: line {line}"
            index = int(state) if are_indices else finder.index(state, where)
            if index in costs:
                raise to.InputError(f"{where}: the state {state!r} has a cost already")
            costs[index] = cost
        if len(costs) < finder.count:
            raise to.InputError(
                f"{self._costs_file}: it has costs for {len(costs)} of the {finder.count} states"
            )
        return [costs[index] for index in range(finder.count)]


def text_of(value: str, encoding: str | None = None) -> str:
    """The value, or the text of the file that it names."""
    # Decoding text takes a library that `--help` should not wait for.
    from teachopt.formats.contents import decode, naming, read_bytes

    if not os.path.exists(value):
        return value
    with naming(value):
        return decode(read_bytes(as_path(value)), encoding)


def labelled_lists(text: str, finder: StateFinder, flag: str, *, is_file: bool) -> list[list[int]]:
    """A list for each line of a file, for each list in JSON, or between typed slashes."""
    text = text.strip()
    if text.startswith("[") and text not in finder and (items := _json_list(text)) is not None:
        is_nested = flag == "--episodes" and all(isinstance(item, list) for item in items)
        rows = items if is_nested else [items]
        return [[finder.index(_label_text(item), flag) for item in row] for row in rows]
    lines = text.split("/") if flag == "--episodes" and not is_file else text.splitlines()
    is_header = is_file and lines and lines[0].strip().casefold() in (flag[2:], "state", "states")
    if is_header and lines[0] not in finder:
        lines = lines[1:]
    return [finder.indices(line, flag) for line in lines if line.strip()]


def _json_list(text: str) -> list[Any] | None:
    try:
        return list(json.loads(text))
    except (ValueError, RecursionError):
        return None


def _label_text(item: object) -> str:
    return str(tuple(item) if isinstance(item, list) else item)


def _is_one_row(text: str) -> bool:
    """Of numbers as they are typed, perhaps under the flag's name."""
    row = text.removeprefix("costs").strip()
    return re.fullmatch(r"[-+.eE\d,; \t]+", row) is not None


def _one_list(name: str, lists: list[list[float]]) -> list[float]:
    """Refuses a second column, or a mask, which would otherwise be read as more numbers."""
    if len(lists) > 1 and any(len(row) > 1 for row in lists):
        raise to.InputError(f"--{name} takes one row or one column of numbers, with decimal points")
    numbers = [number for row in lists for number in row]
    if name != "costs" and len(set(numbers)) < len(numbers):
        raise to.InputError(f"--{name} repeats a number; it takes state indices, not a mask")
    return numbers


def _number_lists(name: str, text: str) -> list[list[float]]:
    # A file may have the flag's name as its header.
    text = text.strip().removeprefix(name).strip()
    parts = re.split(_BETWEEN_JSON_LISTS if "[" in text else _SLASH_OR_LINE_BREAK, text)
    try:
        return [[_number(word) for word in re.findall(_WORD, part)] for part in parts]
    except ValueError as error:
        # Python's message ends with the word, in quotes.
        word = str(error).rpartition(": ")[2][:_LONGEST_QUOTE]
        hint = "" if name == "costs" else "; for labels, add --by-label"
        raise to.InputError(
            f"--{name} takes numbers such as 3,5,8, or a file of them; got {word}{hint}"
        ) from None


def _number(word: str) -> float:
    return int(word) if word.lstrip("-").isdecimal() else float(word)
