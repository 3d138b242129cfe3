"""Splitting each header into a *stem*, which names a feature, and an action.

A stem keeps the mark that joins it to the action, as in `price.`. Where the action comes first, all
text is read backwards, so that it comes last. Everything is compared in lower case.
"""

import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from teachopt.core.errors import InputError
from teachopt.core.labels import listed

SEPARATORS = (".", "_", " ", "-", ":")
_NAME_THE_ACTIONS = "list the actions with actions=, or --actions"
_NAME_THE_FEATURES = "list the features with features=, or --features"

Stems = dict[str, dict[str, int]]
"""Stem → action → column."""


@dataclass(frozen=True)
class Asked:
    """What the user has said, in lower case.

    Attributes
    ----------
    actions
        Those that were chosen, or all of them if `are_all_actions`.
    features
        None for every stem.
    available
        The stem of the columns that say what was on offer.
    """

    actions: Sequence[str]
    are_all_actions: bool
    features: Sequence[str] | None
    available: str


def key_of(text: object) -> str:
    return " ".join(str(text).casefold().split())


def _without_marks(text: str) -> str:
    return "".join(letter for letter in text if letter not in SEPARATORS)


def _joinings(stem: str, action: str) -> tuple[str, str]:
    """The two in either order, without marks."""
    return _without_marks(stem + action), _without_marks(action + stem)


def could_join(header: str, stem: str, action: str) -> bool:
    """Whether the header is these two, in either order and with any mark."""
    return _without_marks(header) in _joinings(stem, action)


def split_headers(headers: Mapping[int, str], asked: Asked) -> Stems:
    """The stems go by their names. Headers that can be split two ways are refused."""
    best, other = sorted(
        (_Split(headers, asked, asked.actions, first) for first in (False, True)),
        key=lambda split: split.merit,
        reverse=True,
    )
    if other.complete and other.merit == best.merit and other.named() != best.named():
        raise InputError(
            f"the action could come first or last in a header, as in {best.example()!r} and "
            f"{other.example()!r}; {_NAME_THE_FEATURES}"
        )
    if not asked.are_all_actions and (unchosen := best.unchosen_actions()):
        best = _Split(headers, asked, [*asked.actions, *unchosen], best.action_first)
    elif not asked.are_all_actions and len(asked.actions) == 1 and best.stems:
        raise InputError(
            f"only {asked.actions[0]!r} was chosen, and no other action has a column for every "
            f"feature; {_NAME_THE_ACTIONS}"
        )
    best.require_no_stray_column()
    best.require_no_doubtful_stem()
    if asked.features is None and len(asked.actions) > 1:
        _warn_of_other_order(headers, best, other)
    return best.named()


def _warn_of_other_order(headers: Mapping[int, str], best: "_Split", other: "_Split") -> None:
    used = {column for by_action in best.stems.values() for column in by_action.values()}
    unused = [c for stem in other.complete for c in other.stems[stem].values() if c not in used]
    if unused:
        warnings.warn(
            f"the columns {listed(headers[column] for column in unused)} are ignored, since the "
            f"others have the action {'first' if best.action_first else 'last'}",
            stacklevel=2,
        )


class _Split:
    """The headers that end in a known action."""

    def __init__(
        self, headers: Mapping[int, str], asked: Asked, known: Sequence[str], action_first: bool
    ) -> None:
        self.action_first = action_first
        self._headers, self._asked = headers, asked
        self._keys = {column: self._turned(key_of(text)) for column, text in headers.items()}
        self._known = list(dict.fromkeys(map(self._turned, known)))
        self.stems = self._without_accidents(self._by_endings())
        self.complete = [stem for stem in self.stems if len(self.stems[stem]) == len(self._known)]

    def _turned(self, text: str) -> str:
        return text[::-1] if self.action_first else text

    def _name(self, stem: str) -> str:
        return self._turned(stem[:-1] if stem.endswith(SEPARATORS) else stem)

    def named(self) -> Stems:
        """Two stems that differ only in their mark keep it."""
        uses = Counter(map(self._name, self.stems))
        return {
            self._name(stem) if uses[self._name(stem)] == 1 else self._turned(stem): {
                self._turned(action): column for action, column in by_action.items()
            }
            for stem, by_action in self.stems.items()
        }

    def example(self, stem: str | None = None) -> str:
        return self._headers[min(self.stems[stem or self.complete[0]].values())]

    @property
    def merit(self) -> tuple[int, ...]:
        wanted = len(self._wanted()) if self._asked.features is not None else 0
        in_stems = sum(key.startswith(tuple(self.stems)) for key in self._keys.values())
        return wanted, len(self.complete), sum(map(len, self.stems.values())), in_stems

    def _by_endings(self) -> Stems:
        """Where several actions end a header, the stem that has the most columns decides."""
        ways = {
            column: [
                (key.removesuffix(action), action)
                for action in self._known
                if key.endswith(action) and self._name(key.removesuffix(action))
            ]
            for column, key in self._keys.items()
        }
        support = Counter(stem for found in ways.values() for stem, _ in found)
        stems: Stems = {}
        for column, found in ways.items():
            if found:
                stem, action = max(found, key=lambda way: (support[way[0]], len(way[1])))
                if stems.setdefault(stem, {}).setdefault(action, column) != column:
                    raise InputError(f"the column {self._headers[column]!r} appears twice")
        return stems

    def _runs_on(self, stem: str, by_action: Mapping[str, int]) -> bool:
        """Whether nothing shows where the stem ends, as in `sidecar` and `price11`."""
        action, column = next(iter(by_action.items()))
        pair = stem[-1] + action[0]
        stem_name, action_name = self._turned(stem), self._turned(action)
        first, second = (action_name, stem_name) if self.action_first else (stem_name, action_name)
        is_camel_case = first[-1] + second[0].upper() in self._headers[column]
        return pair.isdigit() or (pair.isalpha() and not is_camel_case)

    def _without_accidents(self, stems: Stems) -> Stems:
        """Beside `cost_car`, neither `sidecar` nor `cost_sidecar` is about the action `car`."""
        marked = tuple(stem for stem in stems if stem.endswith(SEPARATORS))

        chosen = set(map(self._turned, self._asked.actions))

        def is_accident(stem: str) -> bool:
            if stem not in marked and chosen.isdisjoint(stems[stem]):
                return True
            is_partial = len(stems[stem]) < max(len(self._known), 2)
            is_unlike = bool(marked) and (is_partial or stem.startswith(marked))
            return is_unlike and self._runs_on(stem, stems[stem])

        return {stem: stems[stem] for stem in stems if not is_accident(stem)}

    def _wanted(self) -> list[str]:
        features = self._asked.features
        if features is None:
            return [stem for stem in self.stems if self._name(stem) != self._asked.available]
        return [s for s in self.stems if self._name(s) in features or self._turned(s) in features]

    def require_no_doubtful_stem(self) -> None:
        """A stem that some actions lack, and that is joined to them unlike the others."""
        if self._asked.features is not None:
            return
        others_are_marked = any(stem.endswith(SEPARATORS) for stem in self.complete)
        others_are_numbered = any(stem[-1].isdigit() for stem in self.complete)
        for stem in self._wanted():
            if stem in self.complete or stem.endswith(SEPARATORS):
                continue
            column, name = self.example(stem), self._name(stem)
            is_like_others = others_are_numbered and stem[-1].isdigit()
            if others_are_marked or (self._runs_on(stem, self.stems[stem]) and not is_like_others):
                raise InputError(
                    f"the column {column!r} could be a feature {name!r} of one action, or about "
                    f"none; {_NAME_THE_FEATURES}"
                )
            if len(self.stems[stem]) == 1:
                warnings.warn(
                    f"the column {column!r} is read as a feature {name!r} of one action; if it is "
                    f"about none, {_NAME_THE_FEATURES}",
                    stacklevel=2,
                )

    def require_no_stray_column(self) -> None:
        """Beside `cost_bus`, a column `car_cost` shows that the car's cost is not 0."""
        by_letters = {_without_marks(key): column for column, key in self._keys.items()}
        for stem in self._wanted():
            name = self._turned(self._name(stem))
            for action in (action for action in self._known if action not in self.stems[stem]):
                for spelling in _joinings(name, action):
                    column = by_letters.get(spelling)
                    if column is not None and not self._has_a_place(column, stem):
                        raise InputError(
                            f"the columns {self.example(stem)!r} and {self._headers[column]!r} "
                            "join feature and action differently; rename one to match the other"
                        )

    def _has_a_place(self, column: int, stem: str) -> bool:
        """Under this stem, or under another that is not just this one with a different mark."""
        return any(
            other == stem or other in self.complete or self._name(other) != self._name(stem)
            for other, by_action in self.stems.items()
            if column in by_action.values()
        )

    def _outer(self, text: str) -> str | None:
        """The longest other stem with which this text begins."""
        return max(
            (s for s in self.stems if text.startswith(s) and s != text), key=len, default=None
        )

    def _could_be_action(self, stem: str, rest: str) -> bool:
        """Beside `time1` and `time2`, `timestamp` has no action."""
        are_numbered = all(map(str.isdigit, self._known))
        return stem.endswith(SEPARATORS) or not are_numbered or rest.isdigit()

    def unchosen_actions(self) -> list[str]:
        """What follows a stem in the other headers, if it has a column for every feature."""
        used = {column for by_action in self.stems.values() for column in by_action.values()}
        candidates: dict[str, int] = {}
        for column, key in self._keys.items():
            stem = None if column in used else self._outer(key)
            if stem is not None and self._could_be_action(stem, key.removeprefix(stem)):
                candidates.setdefault(key.removeprefix(stem), column)
        found = [action for action in candidates if self._has_evidence(action)]
        self._require_one_split(found)
        for action in (action for action in candidates if action not in found):
            self._report_ignored(action, self._headers[candidates[action]])
        return [self._turned(action) for action in found]

    def _has_columns(self, action: str, stems: Sequence[str]) -> bool:
        return bool(stems) and {stem + action for stem in stems} <= set(self._keys.values())

    def _shared_stems(self) -> list[str]:
        """The features that every chosen action has, less those that extend another's name."""
        features = [stem for stem in self.stems if self._name(stem) != self._asked.available]
        plain = [stem for stem in features if self._outer(stem) is None]
        return [stem for stem in plain if stem in self.complete] or plain

    def _has_evidence(self, action: str) -> bool:
        offers = [stem for stem in self.stems if self._name(stem) == self._asked.available]
        wanted = self._wanted()
        return (
            self._has_columns(action, self._shared_stems())
            or self._has_columns(action, offers)
            or (len(wanted) > 1 and self._has_columns(action, wanted))
        )

    def _require_one_split(self, unchosen: Sequence[str]) -> None:
        """`cost_light_rail` may be the cost of `light_rail`, or the `cost_light` of `rail`."""
        wanted = self._wanted()
        for stem, by_action in self.stems.items():
            outer = self._outer(stem)
            is_named = self._asked.features is not None and stem in wanted
            is_whole = all(self._has_columns(a, [stem]) for a in [*self._known, *unchosen])
            if outer not in wanted or is_named or is_whole:
                continue
            assert outer is not None
            action = next(iter(by_action))
            longer = stem.removeprefix(outer) + action
            if self._could_be_action(outer, longer) and self._has_evidence(longer):
                columns = listed(self._headers[column] for column in by_action.values())
                raise InputError(
                    f"{columns} can be split two ways, as the feature {self._name(outer)!r} of an "
                    f"action {self._turned(longer)!r}, or a feature {self._name(stem)!r} of the "
                    f"action {self._turned(action)!r}; {_NAME_THE_ACTIONS}"
                )

    def _report_ignored(self, action: str, header: str) -> None:
        wanted, name = self._wanted(), self._turned(action)
        if self._has_columns(action, wanted):
            raise InputError(
                f"the column {header!r} could be about an action {name!r}, which nobody chose and "
                f"which lacks the table's other features; {_NAME_THE_ACTIONS}"
            )
        if any(self._has_columns(action, [stem]) for stem in wanted):
            warnings.warn(
                f"the column {header!r} is ignored, since nobody chose {name!r} and it lacks some "
                f"features; if it is an action, {_NAME_THE_ACTIONS}",
                stacklevel=2,
            )
