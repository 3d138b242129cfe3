"""A wide table of choices: a row for each state, and columns such as `price.bus`.

Such a header joins a *stem*, which names a feature, and an action. The actions are the chosen ones,
unless the user lists them. The features are the stems that have a column for every action.
"""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from teachopt.core.arrays import common_type
from teachopt.core.errors import InputError
from teachopt.core.labels import Label, listed
from teachopt.core.limits import EXACT_INTEGER_LIMIT, MAX_ARRAY_CELLS, require_within
from teachopt.core.matrices import Mask, Matrix
from teachopt.core.wording import MOST_LISTED
from teachopt.formats.tables.cells import key_of, number, text_labels
from teachopt.formats.tables.choice_rows import ChoiceRows
from teachopt.formats.tables.features import (
    AVAILABILITY_HEADER,
    ID_HEADER,
    availability_error,
    report_dropped,
    stays_sparse,
)
from teachopt.formats.tables.options import TableOptions, find_column, has_column, state_names
from teachopt.formats.tables.table import Column, Table, is_unnamed, joint_labels

_LOG = logging.getLogger(__name__)
_OPTIONS = ("state", "chosen", "available", "features", "weights", "decimal", "actions", "missing")
_JOINTS = "._-: "
_LIST_ACTIONS = "list the actions with actions=, or --actions"
_LIST_FEATURES = "list the features with features=, or --features"

_Stems = dict[str, dict[str, int]]
"""Stem → action → column, by their keys."""


class _Split(NamedTuple):
    """One way to read a header. In `sidecar`, nothing shows where the stem would end."""

    stem: str
    action: str
    is_marked: bool


def wide_rows(table: Table, options: TableOptions) -> ChoiceRows:
    options.refuse_all_but([*_OPTIONS, "wide"], "a wide table")
    if options.missing not in (None, "drop"):
        raise InputError("in a wide table, missing can only be 'drop'")
    has_states = options.state is not None or has_column(table.names, "state")
    wanted = state_names(table.names, options) if has_states else []
    naming = [find_column(table.names, name) for name in wanted]
    actions, chosen, choosing = _choices(table, options)
    kept = np.ones(table.count, bool)
    if options.missing == "drop":
        report_dropped(kept := np.asarray(chosen.any(axis=1)), "no known choice")
    columns = [column.at(kept) for column in table.columns]
    headers = {
        place: str(name)
        for place, name in enumerate(table.names)
        if place not in [*naming, *choosing] and not is_unnamed(name)
    }
    layout = _Layout(headers, actions, options)
    if options.wanted_features is None:
        for name, by_action in zip(layout.names, layout.features, strict=True):
            is_offer = all(columns[place].holds_truths for place in by_action.values())
            if AVAILABILITY_HEADER.fullmatch(name) and is_offer:
                raise availability_error(name)
    layout.report()

    count, width = int(kept.sum()), len(actions)
    offered = np.ones((count, width), bool)
    for action, place in layout.available.items():
        offered[:, layout.order.index(action)] = columns[place].truths()
    states: Sequence[Label] = range(count) if kept.all() else np.flatnonzero(kept).tolist()
    state = np.arange(count)
    if naming:
        states, state = joint_labels([columns[place] for place in naming])
    return ChoiceRows(
        states=(states, np.repeat(state, width)),
        actions=([actions[key] for key in layout.order], np.tile(np.arange(width), count)),
        chosen=chosen[kept][:, list(map(list(actions).index, layout.order))].ravel(),
        offered=offered.ravel(),
        features=layout.names,
        feature_names=layout.names,
        values=_feature_values(table, columns, layout, offered),
        locate=lambda row: columns[0].row_name(row // width),
    )


def _choices(table: Table, options: TableOptions) -> tuple[dict[str, Label], Mask, list[int]]:
    """The actions by their keys, which of them each row chose, and the columns that say so."""
    name, given = options.column("chosen"), options.actions
    pairs = given.items() if isinstance(given, Mapping) else ((x, x) for x in given or ())
    by_code = {key_of(_whole(code)): action for code, action in pairs}
    if not has_column(table.names, name) and len(marks := _marking_columns(table, name)) > 1:
        found = list(marks)
        actions = {_key(action): action for action in by_code.values() or found}
        places = [marks[found[find_column(found, action)]] for action in actions.values()]
        chosen = [table.columns[place].truths(blank_is_false=True) for place in places]
        return actions, np.column_stack(chosen), list(marks.values())

    place = find_column(table.names, name)
    column = table.columns[place]
    known = ~column.missing
    if by_code:
        known = column.where(lambda text: key_of(_whole(text)) in by_code)
    if options.missing is None:
        problem = f"is not among the choices {listed(by_code)}" if by_code else "is a missing value"
        column.refuse(~known, problem, "missing='drop', or --missing drop, leaves out such rows")
    values, codes = column.at(known).labels()
    taken = [by_code[key_of(_whole(x))] if by_code else _as_in_headers(x, table) for x in values]
    actions = {}
    for action in by_code.values() or taken:
        actions.setdefault(_key(action), action)
    require_within(table.count * len(actions), MAX_ARRAY_CELLS, "rows times chosen actions")
    place_of = {key: index for index, key in enumerate(actions)}
    is_chosen = np.zeros((table.count, len(actions)), bool)
    is_chosen[known, np.array([place_of[_key(action)] for action in taken], np.intp)[codes]] = True
    return actions, is_chosen, [place]


def _marking_columns(table: Table, stem: Label) -> dict[Label, int]:
    """Each action's column, among those such as `picked_bus` or `bus_picked`."""
    found = {
        split.action: place
        for place, name in enumerate(table.names)
        for split in _splits(str(name))
        if _key(split.stem) == _key(stem)
    }
    return dict(zip(text_labels(list(found)), found.values(), strict=True))


def _as_in_headers(value: Label, table: Table) -> Label:
    """A choice saved as 1.0 is the action 1, unless the headers spell it so too."""
    whole, key = _whole(value), key_of(value)
    if key_of(whole) == key:
        return value
    keys = map(key_of, table.names)
    return value if any(name.startswith(key) or name.endswith(key) for name in keys) else whole


def _whole(value: Label) -> Label:
    """The integer that a value such as 1.0 or "1,00" is, or else the value."""
    text = str(value).strip()
    found = number(text, "," if "," in text else ".")
    return value if found is None or abs(found) >= EXACT_INTEGER_LIMIT or found % 1 else int(found)


def _key(name: Label) -> str:
    return key_of(_tidy(str(name)))


def _tidy(header: str) -> str:
    """With one character between any two parts."""
    return re.sub(r" ?([._:-]) ?", r"\1", " ".join(header.split()))


def _splits(header: str) -> Iterator[_Split]:
    """Every way to cut a header in two, with the action last or first."""
    text = _tidy(header)
    for cut in range(1, len(text)):
        left, right = text[:cut], text[cut:]
        if right[0] in _JOINTS:
            right, is_marked = right[1:], True
        elif left[-1] in _JOINTS:
            continue
        else:
            is_camel_case = left[-1].islower() and right[0].isupper()
            is_marked = is_camel_case or not (left[-1] + right[0]).isalpha()
        if right:
            yield _Split(left, right, is_marked)
            yield _Split(right, left, is_marked)


class _Layout:
    """Which column holds what. A column that fits only in part is refused.

    Attributes
    ----------
    order
        The actions' keys, as the user listed them or else as their columns stand.
    names, features
        Each feature's stem, and its column for each action. An action without one has 0.
    available
        For some actions, the column that says when they were on offer.
    """

    def __init__(
        self, headers: Mapping[int, str], actions: Mapping[str, Label], options: TableOptions
    ) -> None:
        self._headers, self._actions = headers, actions
        self._splits = {place: list(_splits(header)) for place, header in headers.items()}
        self._stems: _Stems = {}
        self._spellings: dict[str, str] = {}
        self._repeated: set[str] = set()
        for place, splits in self._splits.items():
            for split in (split for split in splits if _key(split.action) in actions):
                stem = _key(split.stem)
                self._spellings.setdefault(stem, split.stem)
                if self._stems.setdefault(stem, {}).setdefault(_key(split.action), place) != place:
                    self._repeated.add(stem)
        self._require_columns(are_listed=options.actions is not None)

        offer = _key(options.column("available"))
        if options.available is not None:
            offer = self._find(options.available)
        # Columns such as `choice_bus` beside `choice` would explain any choices.
        special = [stem for stem in (offer, _key(options.column("chosen"))) if stem in self._stems]
        if options.wanted_features is None:
            stems = [
                stem for stem in self._stems if not self._lacking(stem) and stem not in special
            ]
        else:
            stems = list(map(self._find, options.wanted_features))
        self.names = [self._spellings[stem] for stem in stems]
        self.features = [self._stems[stem] for stem in stems]
        self.available = self._stems.get(offer, {})
        self._others = self._other_columns([*stems, *special])

        if options.actions is None:
            self._refuse_other_actions([*stems, *special])
        if options.wanted_features is None:
            self._refuse_partial_features(stems)
            self._refuse_doubtful_stems(stems)
        present = dict.fromkeys(action for by_action in self.features for action in by_action)
        if lacking := [label for key, label in actions.items() if key not in present]:
            raise InputError(f"the action {lacking[0]!r} has no feature column")
        self.order = list(present if options.actions is None else actions)

    def report(self) -> None:
        ignored = [self._headers[place] for place in self._others]
        _LOG.info(
            "actions %s; features %s; %s",
            listed((self._actions[key] for key in self.order), MOST_LISTED),
            listed(self.names, MOST_LISTED),
            f"ignored columns {listed(ignored, MOST_LISTED)}" if ignored else "no column ignored",
        )

    def _lacking(self, stem: str) -> list[str]:
        return [action for action in self._actions if action not in self._stems[stem]]

    def _find(self, name: Label) -> str:
        """A stem may be given with the mark that joins it to the action."""
        for key in (_key(name), _key(name).strip(_JOINTS)):
            if key in self._stems:
                return key
        return list(self._stems)[find_column(list(self._spellings.values()), name)]

    def _require_columns(self, *, are_listed: bool) -> None:
        labels = list(self._actions.values())
        if not self._stems:
            raise InputError(
                f"no column is named for a feature and one of the actions {listed(labels)}, such "
                f"as 'price.{labels[0]}'; if the headers call them otherwise, say how with "
                f"actions=, or as in --actions {labels[0]}=NAME"
            )
        present = set().union(*self._stems.values())
        if lacking := [label for key, label in self._actions.items() if key not in present]:
            hint = (
                "; if the headers call it otherwise, map each chosen value to its name with "
                "actions=. To leave out its rows, list the others with actions=, and add "
                "missing='drop'"
            )
            raise InputError(
                f"the action {lacking[0]!r} has no feature column{'' if are_listed else hint}"
            )
        if len(labels) == 1 and not are_listed:
            raise InputError(
                f"only {labels[0]!r} was chosen, so the other actions are unknown; {_LIST_ACTIONS}"
            )

    def _other_columns(self, stems: Sequence[str]) -> list[int]:
        """Those that belong to none of these stems. No column may belong to two."""
        owner: dict[int, str] = {}
        for stem in stems:
            if stem in self._repeated:
                raise InputError(f"the feature {self._spellings[stem]!r} appears twice")
            for place in self._stems[stem].values():
                if owner.setdefault(place, stem) != stem:
                    raise InputError(
                        f"the column {self._headers[place]!r} could hold the feature "
                        f"{owner[place]!r} or {stem!r}; {_LIST_FEATURES}, or rename it"
                    )
        return [place for place in self._headers if place not in owner]

    def _fitting(self, stems: Sequence[str]) -> Iterator[tuple[int, _Split]]:
        """The other columns' splits. An unmarked one counts only where features are joined so."""
        runs_on = not stems or any(
            not split.is_marked and _key(split.stem) == stem
            for stem in stems
            for place in self._stems[stem].values()
            for split in self._splits[place]
        )
        for place in self._others:
            yield from ((place, x) for x in self._splits[place] if x.is_marked or runs_on)

    def _refuse_partial_features(self, stems: Sequence[str]) -> None:
        named = [
            place for place, split in self._fitting(stems) if _key(split.action) in self._actions
        ]
        for place in self._others:
            if not self._actions.keys().isdisjoint(re.split(r"[\W_]+", _key(self._headers[place]))):
                named.append(place)
        if named:
            headers = listed(self._headers[place] for place in sorted(set(named)))
            raise InputError(
                f"a feature needs a column for every action, and that leaves over {headers}; "
                f"correct the headers, or {_LIST_FEATURES}. A listed feature is 0 for an action "
                "without its column"
            )

    def _refuse_doubtful_stems(self, stems: Sequence[str]) -> None:
        """Beside `price1` and `price2`, `price11` and `price12` may be about two more actions."""
        are_numbered = all(map(str.isdecimal, self._actions))
        for stem in stems:
            shorter = stem.rstrip("0123456789")
            is_extended = are_numbered and shorter != stem and shorter in stems
            if is_extended or ID_HEADER.fullmatch(self._spellings[stem]):
                headers = listed(self._headers[place] for place in self._stems[stem].values())
                raise InputError(
                    f"the columns {headers} could hold ids, or belong to other actions, and so may "
                    f"not be a feature; {_LIST_FEATURES}"
                )

    def _refuse_other_actions(self, stems: Sequence[str]) -> None:
        complete = [self._stems[stem] for stem in self._stems if not self._lacking(stem)]
        placed = set().union(*(by_action.values() for by_action in complete))
        for place, split in self._fitting(stems):
            if _key(split.stem) in stems and place not in placed:
                raise InputError(
                    f"the column {self._headers[place]!r} could be about an action "
                    f"{split.action!r}, which nobody chose; {_LIST_ACTIONS}"
                )


def _feature_values(table: Table, columns: list[Column], layout: _Layout, offered: Mask) -> Matrix:
    """A row for each state and offered action. The cells of the other actions are not read."""
    place_of = {key: index for index, key in enumerate(layout.order)}
    places = [
        (place_of[action], feature, columns[place])
        for feature, by_action in enumerate(layout.features)
        for action, place in by_action.items()
    ]
    parts = table.numbers([column.at(offered[:, action]) for action, _, column in places])
    shape, dtype = (int(offered.sum()), len(layout.features)), common_type(parts)
    row_of = offered.cumsum().reshape(offered.shape) - 1
    rows = [row_of[offered[:, action], action] for action, _, _ in places]
    features = [feature for _, feature, _ in places]
    if stays_sparse(sum(map(len, parts)), shape[0] * shape[1], dtype):
        cells = np.concatenate(parts, dtype=dtype, casting="unsafe")
        where = np.concatenate(rows), np.repeat(features, list(map(len, parts)))
        return sparse.csr_array((cells, where), shape=shape)
    require_within(shape[0] * shape[1], MAX_ARRAY_CELLS, "cells in features")
    values = np.zeros(shape, dtype)
    for row, feature, part in zip(rows, features, parts, strict=True):
        values[row, feature] = part
    return values
