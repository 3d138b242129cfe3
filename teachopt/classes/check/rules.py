"""The conditions that each model of teaching puts on a teacher."""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, reduce
from itertools import starmap
from operator import and_, or_
from typing import Any

import numpy as np

from teachopt.classes.dimension import witness_text
from teachopt.classes.examples import Examples
from teachopt.classes.teacher import NumberedWitness, Teacher
from teachopt.core.bits import bits_at, lowest, members
from teachopt.core.labels import Label, listed
from teachopt.core.pacing import paced
from teachopt.core.verdict import Verdict


@dataclass(frozen=True)
class Clash:
    """The concepts that a teacher fails to tell apart, and the witness where it happens."""

    concepts: tuple[Label, ...]
    witness: tuple[Any, ...]


@dataclass(frozen=True)
class Rule:
    """What one model of teaching demands of a teacher whose witnesses fit their concepts.

    Attributes
    ----------
    first_fault
        Takes the teacher and the kind of prior, and returns None if the teacher obeys.
    evidence
        The kinds of evidence that bound such teachers from below.
    """

    first_fault: Callable[[Teacher, str], Verdict | None]
    evidence: frozenset[str]


def check_rule(
    teacher: Teacher,
    rule: Rule,
    *,
    empty_witness: bool = True,
    prior: str = "free",
    complete: bool = False,
) -> Verdict | None:
    """The first fault, if any. Unless `complete`, concepts may lack a witness."""
    missing = [row for row in range(len(teacher.concepts)) if row not in teacher.shown]
    if complete and missing:
        return fault(teacher, missing, "there is no witness for {all}")
    if (misfit := teacher.misfit()) is not None:
        return fault(teacher, [misfit], "{witness} does not fit {0}")
    for row, shown in teacher.items():
        if not shown and not empty_witness:
            return fault(teacher, [row], "the witness of {0} is empty")
        repeats_an_example = shown.total() > len(shown)
        if repeats_an_example and teacher.examples is not Examples.MULTISETS:
            return fault(teacher, [row], "the witness {witness} of {0} repeats an example")
    return rule.first_fault(teacher, prior)


def fault(
    teacher: Teacher, rows: list[int], template: str, shown: NumberedWitness | None = None
) -> Verdict:
    """A verdict on these concepts, and on `shown` or else the first one's witness."""
    labels = tuple(teacher.concepts.concepts[row] for row in rows)
    witness = teacher.in_labels(
        teacher.shown.get(rows[0], NumberedWitness()) if shown is None else shown
    )
    reason = template.format(*map(repr, labels), witness=witness_text(witness), all=listed(labels))
    return Verdict(False, reason, Clash(labels, witness))


def _classical(teacher: Teacher, prior: str) -> Verdict | None:
    for row, _ in teacher.items():
        if others := teacher.others_fitting(row):
            return fault(
                teacher, [row, lowest(others)], "{1} also fits the witness {witness} of {0}"
            )
    return None


def _balbach(teacher: Teacher, prior: str) -> Verdict | None:
    for row, _ in teacher.items():
        for other in members(teacher.others_fitting(row)):
            if other not in teacher.shown or teacher.size(other) >= teacher.size(row):
                template = "{1} also fits the witness {witness} of {0}, and its own is no smaller"
                return fault(teacher, [row, other], template)
    return None


def _preference(teacher: Teacher, prior: str) -> Verdict | None:
    """Depth-first search for a cycle of concepts that each fit the last one's witness."""
    unseen, on_path = bits_at(teacher.shown, len(teacher.concepts)), 0
    path: list[tuple[int, int]] = []
    # Each concept joins the path once, and leaves it once.
    for _ in paced(range(2 * len(teacher.shown)), teacher.check):
        onward = unseen & path[-1][1] if path else unseen
        if not onward:
            on_path ^= 1 << path.pop()[0]
            continue
        row = lowest(onward)
        path.append((row, teacher.others_fitting(row)))
        unseen, on_path = unseen ^ (1 << row), on_path | (1 << row)
        if closing := path[-1][1] & on_path:
            rows = [step for step, _ in path]
            template = (
                "no preference order works: in {all}, each fits the witness of the one before"
            )
            return fault(teacher, rows[rows.index(lowest(closing)) :], template)
    return None


def _showing(teacher: Teacher) -> dict[tuple[int, bool], int]:
    """For each example, the concepts whose witnesses have it, as bits."""
    showing: dict[tuple[int, bool], int] = defaultdict(int)
    for row, shown in teacher.items():
        for example in shown:
            showing[example] |= 1 << row
    return showing


def _non_clashing(teacher: Teacher, prior: str) -> Verdict | None:
    showing = _showing(teacher)
    columns = sorted({column for column, _ in showing})
    packed = np.packbits(teacher.concepts.matrix[:, columns], axis=1, bitorder="little")

    @cache
    def ruling_out(place: int, byte: int) -> int:
        """The concepts that show an example against this byte of a packed row."""
        eight = enumerate(columns[8 * place : 8 * place + 8])
        return reduce(or_, (showing[column, not (byte >> bit) & 1] for bit, column in eight))

    taught = bits_at(teacher.shown, len(teacher.concepts))
    for row, shown in teacher.items():
        clashing = teacher.others_fitting(row) & taught
        if clashing:
            clashing &= ~reduce(or_, starmap(ruling_out, enumerate(packed[row].tolist())), 0)
        if clashing:
            other = lowest(clashing)
            template = "{0} and {1} clash: both fit {witness}, which holds both their witnesses"
            return fault(teacher, [row, other], template, shown | teacher.shown[other])
    return None


def _matching(teacher: Teacher, prior: str) -> Verdict | None:
    holders: dict[frozenset[object], int] = {}
    for row, shown in teacher.items():
        if (other := holders.setdefault(frozenset(shown.items()), row)) != row:
            return fault(teacher, [other, row], "{0} and {1} have the same witness {witness}")
    return None


def _subsets(teacher: Teacher, prior: str) -> Verdict | None:
    """No witness lies inside another. Subset teaching asks more, which `SubsetChecker` checks."""
    showing = _showing(teacher)
    taught = bits_at(teacher.shown, len(teacher.concepts))
    for row, shown in teacher.items():
        if around := reduce(and_, map(showing.__getitem__, shown), taught ^ (1 << row)):
            template = "the witness {witness} of {0} lies inside that of {1}"
            return fault(teacher, [row, lowest(around)], template)
    return None


def _sampling(teacher: Teacher, prior: str) -> Verdict | None:
    """What no ground distribution can do, beyond giving two concepts one witness."""
    if (shared := _matching(teacher, prior)) is not None:
        return shared
    matrix, uniform = teacher.concepts.matrix, prior == "uniform"
    if len(teacher.shown) < len(matrix):
        return None
    if empty := np.flatnonzero(~matrix.any(axis=1)).tolist():
        return fault(teacher, empty[:1], "{0} has no element to draw")
    for row, shown in teacher.items():
        if uniform and not shown and len(matrix) > 1:
            return fault(teacher, [row], "under a uniform prior, the empty witness of {0} is a tie")
    if teacher.examples is Examples.MULTISETS:
        return _drawn_again(teacher, uniform)
    return _drawn_once(teacher, uniform)


def _drawn_once(teacher: Teacher, uniform: bool) -> Verdict | None:
    """Without replacement, a concept draws all of itself for sure. Only a prior beats that."""
    holders = {frozenset(i for i, _ in shown): row for row, shown in teacher.items()}
    for row, elements in paced(enumerate(teacher.concepts.matrix), teacher.check):
        holder = holders.get(frozenset(np.flatnonzero(elements).tolist()), row)
        if holder != row and (uniform or not teacher.shown[row]):
            template = "the witness {witness} of {0} is all of {1}, which is at least as likely"
            return fault(teacher, [holder, row], template)
    return None


def _drawn_again(teacher: Teacher, uniform: bool) -> Verdict | None:
    """With replacement, only a prior tells multiples apart, and one element explains any run."""
    matrix = teacher.concepts.matrix
    singles: dict[int, list[int]] = {}
    for row in np.flatnonzero(matrix.sum(axis=1) == 1).tolist():
        singles.setdefault(int(matrix[row].argmax()), []).append(row)
    holders: dict[frozenset[object], int] = {}
    for row, shown in teacher.items():
        if uniform:
            divisor = math.gcd(*shown.values())
            proportions = frozenset((example, count // divisor) for example, count in shown.items())
            if (other := holders.setdefault(proportions, row)) != row:
                return fault(
                    teacher, [other, row], "the witnesses of {0} and {1} have the same proportions"
                )
        if len(shown) == 1:
            element = next(iter(shown))[0]
            for single in singles.get(element, ()):
                if teacher.size(single) < shown.total():
                    template = (
                        "the witness {witness} of {0} is taken for {1}, which has one element"
                    )
                    return fault(teacher, [row, single], template)
    return None


# Each rule is stricter than the one before, so it inherits that one's arguments. A solver's search,
# and Balbach's stages, are about one rule alone.
_DISTINCT = frozenset({"trivial", "hall-violator"})
_SEPARATED = _DISTINCT | {
    "pair",
    "counting",
    "double-counting",
    "elimination",
    "dense-subclass",
    "weighted-pairs",
    "subconcepts",
}
_ORDERED = _SEPARATED | {"hard-subclass"}

MATCHING = Rule(_matching, _DISTINCT | {"solver"})
NON_CLASHING = Rule(_non_clashing, _SEPARATED | {"solver"})
PREFERENCE = Rule(_preference, _ORDERED | {"solver"})
BALBACH = Rule(_balbach, _ORDERED | {"stages"})
CLASSICAL = Rule(_classical, _ORDERED | {"hard-concept", "each-concept", "solver"})

SUBSETS = Rule(_subsets, _DISTINCT | {"pair"})
SAMPLING = Rule(_sampling, MATCHING.evidence | {"restricted-hall-violator", "no-variety"})
