"""The flags that ask a lesson's question. States are numbers or labels, typed or in a file."""

import csv
import json
import os
import re
from collections.abc import Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import click

import teachopt as to
from teachopt.cli.options import Flags
from teachopt.core.files import as_path
from teachopt.lessons.methods import SCORINGS

if TYPE_CHECKING:
    from teachopt.formats.tables.costs import CostTable

_LIMITS = re.compile(r"\s*(\d{0,18})\s*,\s*(\d{0,18})\s*")
_WORD = r"[^\s,;\[\]]+"
_TUPLE = r"\([^()]*\)"
_STATE_FLAGS = ("shown", "forbidden", "targets", "episodes")
_FOR_ANY_POLICY = "max-margin"


def _limits(
    _context: click.Context, _option: click.Parameter, text: str | None
) -> int | tuple[int, int | None] | None:
    if text is None:
        return None
    if re.fullmatch(r"\s*\d{1,18}\s*", text):
        return int(text)
    found = _LIMITS.fullmatch(text)
    if found is None:
        raise click.BadParameter(
            "expected a number, or LEAST,MOST such as 1,3; for no limit write 1, or ,3"
        )
    least, most = int(found[1] or 0), int(found[2]) if found[2] else None
    if most is not None and most < least:
        raise click.BadParameter(f"the least, {least}, is above the most, {most}")
    return least, most


learner = click.option(
    "--learner",
    metavar="NAME",
    multiple=True,
    callback=lambda _context, _option, names: (
        f"[{', '.join(names)}]" if names[1:] else "".join(names) or None
    ),
    help="Teach only this learner: max-margin, nearest-neighbor, or a scikit-learn classifier like "
    "LogisticRegression or 'SVC(C=10)'. Repeat for one lesson that teaches several.",
)
goal_flags = Flags(
    click.option(
        "--accuracy",
        type=float,
        metavar="SHARE",
        help="The learner must get this share right, such as 0.95. Default: 1.",
    ),
    click.option(
        "--per-class",
        metavar="K|LEAST,MOST",
        callback=_limits,
        help="Show exactly K rows of each class, or a number between two limits.",
    ),
    click.option(
        "--scoring",
        type=click.Choice(SCORINGS),
        help="With balanced_accuracy, each class counts equally.",
    ),
)
flags = Flags(
    click.option("--costs", metavar="C,C,...|FILE", help="What it costs to show each state."),
    click.option("--shown", metavar="STATES|FILE", help="The states already seen, such as 0,3,5."),
    click.option("--forbidden", metavar="STATES|FILE", help="The states that may not be shown."),
    click.option("--targets", metavar="STATES|FILE", help="The only states that must be learned."),
    click.option(
        "--budget", type=int, help="Show at most this many states, and teach as much as they can."
    ),
    click.option(
        "--episodes",
        metavar="0,1/2,3|FILE|policy",
        help="Lists of states that are shown whole or not at all. 'policy' makes them by playing.",
    ),
    click.option(
        "--by-label", is_flag=True, help="Give STATES by their names, not their places from 0."
    ),
)


def require_coherent(values: Mapping[str, Any]) -> None:
    """Refuse flags that do not go with `--learner`, or without it, before any source is read."""
    from teachopt.lessons.question import ONLY_FOR_THE_FAMILY, given_keywords

    if values["learner"] is None:
        require_no_goal(values)
        return
    for name, value in given_keywords(values).items():
        if name in ONLY_FOR_THE_FAMILY or (name == "explain" and value):
            raise to.InputError(
                f"{_flag(name)} is for a lesson that teaches every consistent learner; "
                "it does not combine with --learner"
            )


def require_no_goal(values: Mapping[str, Any]) -> None:
    """Where no learner is named."""
    for name in goal_flags.names:
        if values.get(name) is not None:
            raise to.InputError(f"{_flag(name)} needs --learner, such as --learner max-margin")


def require_rows(instance: object, name: str | None) -> None:
    if name not in (None, _FOR_ANY_POLICY) and isinstance(instance, to.LinearInstance):
        raise to.InputError(
            f"a policy takes only --learner {_FOR_ANY_POLICY}; "
            "the others need a table of labelled rows, read with --label COLUMN"
        )


def with_prior(keywords: Mapping[str, Any]) -> dict[str, Any]:
    """With the numbers of a noisy learner's `--prior` in place of its text."""
    if keywords.get("prior", "uniform") == "uniform":
        return dict(keywords)
    return {**keywords, "prior": Listing("--prior", keywords["prior"]).numbers()}


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


class Asked:
    """The `flags`, moved out of a command's values. What names no label is checked at once.

    Attributes
    ----------
    given
        The flags in use, as keywords of `teach`. Those that name labels are still text.
    """

    def __init__(self, values: dict[str, Any], reading: Mapping[str, Any]) -> None:
        taken = flags.take(values)
        self.by_label: bool = taken.pop("by_label")
        self.given = {name: value for name, value in taken.items() if value is not None}
        self._listings = {
            name: Listing(f"--{name}", value, reading["encoding"])
            for name, value in self.given.items()
            if name in _STATE_FLAGS and (name, value) != ("episodes", "policy")
        }
        if not self.by_label:
            self.given |= {name: listing.numbers() for name, listing in self._listings.items()}
        self._table: CostTable | None = None
        if "costs" in self.given:
            self._costs_file = self.given["costs"]
            self.given["costs"] = self._costs(self._costs_file, reading)

    @property
    def needs_labels(self) -> bool:
        return self.by_label or self._table is not None

    def keywords(self, instance: object) -> dict[str, Any]:
        """As `given`, with every state as an index."""
        keywords, states = dict(self.given), getattr(instance, "states", None)
        if states is None or not self.needs_labels:
            return keywords
        finder = StateFinder(states)
        if self.by_label:
            keywords |= {name: listing.labelled(finder) for name, listing in self._listings.items()}
        if self._table is not None:
            keywords["costs"] = self._aligned(self._table, finder)
        return keywords

    def _costs(self, value: str, reading: Mapping[str, Any]) -> list[float]:
        """One row of numbers, or else a table, which is kept if it names its states."""
        from teachopt.core.contents import ZIP_MARK, decode, naming, read_bytes
        from teachopt.formats.tables.costs import read_costs

        encoding = reading["encoding"]
        if not os.path.exists(value):
            return Listing("--costs", value).numbers()
        with naming(value):
            data = read_bytes(as_path(value))
            text = "" if data.startswith(ZIP_MARK) else decode(data, encoding).strip()
            row = text.removeprefix("costs").strip()
            if row.startswith("[") or re.fullmatch(r"[-+.eE\d,; \t]+", row):
                return Listing("--costs", value, encoding).numbers()
            table = read_costs(data, reading["decimal"], encoding)
        self._table = None if table.states is None else table
        return table.costs

    def _aligned(self, table: "CostTable", finder: "StateFinder") -> list[float]:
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


class Listing:
    """What a flag lists: typed, or in the file that it names.

    The text is a list in JSON, or has rows: the lines of a file, or for typed episodes the parts
    between slashes. `--episodes` gives a list for each row, and any other flag one list.
    """

    def __init__(self, flag: str, value: str, encoding: str | None = None) -> None:
        self._flag, self._is_file = flag, os.path.exists(value)
        self._text = text_of(value, encoding).strip()
        self._is_nested, self._has_states = flag == "--episodes", flag not in ("--costs", "--prior")

    def numbers(self) -> list[Any]:
        """Refuses a second column, or a mask, which would otherwise be read as more numbers."""
        rows = [[self._number(cell) for cell in row] for row in self._rows(None)]
        if self._is_nested:
            return rows
        if len(rows) > 1 and any(len(row) > 1 for row in rows):
            raise to.InputError(
                f"{self._flag} takes one row or one column of numbers, with decimal points"
            )
        numbers = [number for row in rows for number in row]
        if self._has_states and len(set(numbers)) < len(numbers):
            raise to.InputError(
                f"{self._flag} repeats a number; it takes state indices, not a mask"
            )
        return numbers

    def labelled(self, finder: "StateFinder") -> list[Any]:
        """The indices of the states with these labels."""
        rows = [[finder.index(cell, self._flag) for cell in row] for row in self._rows(finder)]
        return rows if self._is_nested else [state for row in rows for state in row]

    def _rows(self, finder: "StateFinder | None") -> list[list[str]]:
        text, labels = self._text, finder or ()
        if text.startswith("[") and text not in labels and (items := _json_list(text)) is not None:
            has_rows = self._is_nested and all(isinstance(item, list) for item in items)
            return [list(map(_cell_text, row)) for row in (items if has_rows else [items])]
        if self._is_file:
            lines = [line for line in text.splitlines() if line.strip()]
            headers = self._flag.removeprefix("--"), "state", "states"
            if lines and lines[0].strip().casefold() in headers and lines[0] not in labels:
                del lines[0]
        else:
            lines = text.split("/") if self._is_nested else text.splitlines()
        return [re.findall(_WORD, line) if finder is None else finder.cells(line) for line in lines]

    def _number(self, cell: str) -> float:
        word = cell.strip('"')
        try:
            return int(word) if word.lstrip("-").isdecimal() else float(word)
        except ValueError:
            hint = "; for labels, add --by-label" if self._has_states else ""
            raise to.InputError(
                f"{self._flag} takes numbers such as 3,5,8, or a file of them; "
                f"got {word!r:.40}{hint}"
            ) from None


def text_of(value: str, encoding: str | None = None) -> str:
    """The value, or the text of the file that it names."""
    # Decoding text takes a library that `--help` should not wait for.
    from teachopt.core.contents import decode, naming, read_bytes

    if not os.path.exists(value):
        return value
    with naming(value):
        return decode(read_bytes(as_path(value)), encoding)


def _json_list(text: str) -> list[Any] | None:
    try:
        return list(json.loads(text))
    except (ValueError, RecursionError):
        return None


def _cell_text(item: object) -> str:
    return str(tuple(item) if isinstance(item, list) else item)


class StateFinder:
    """States by their labels, as they are typed."""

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

    def cells(self, line: str) -> list[str]:
        """The line is one label, several tuples, or a row of CSV."""
        if line in self:
            texts = [line]
        elif re.fullmatch(rf"\s*{_TUPLE}(\s*,\s*{_TUPLE})*\s*", line):
            texts = re.findall(_TUPLE, line)
        else:
            texts = next(csv.reader([line], skipinitialspace=True), [])
        return [text for text in texts if text.strip()]


def _key(text: str) -> str:
    """A tuple may be typed with or without its quotation marks and spaces."""
    text = text.strip()
    if text.startswith("(") and text.endswith(")"):
        return ",".join(part.strip().strip("'") for part in text[1:-1].split(",")).join("()")
    return text
