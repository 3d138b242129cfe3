"""The conditions that each model of teaching puts on a teacher."""

from collections.abc import Callable
from graphlib import CycleError, TopologicalSorter

from teachopt.checks.teacher import Shown, Teacher
from teachopt.data.bits import indices, members
from teachopt.data.dimension import witness_text
from teachopt.data.labels import listed
from teachopt.data.measures import Examples
from teachopt.data.verdict import Clash, Verdict


def check_rule(teacher: Teacher, rule: str, *, empty_witness: bool) -> Verdict | None:
    """The first fault among the concepts that have a witness, if any."""
    for row, shown in teacher.shown.items():
        if not teacher.fits(row, shown):
            return fault(teacher, [row], "{witness} does not fit {0}")
        if not shown and not empty_witness:
            return fault(teacher, [row], "the witness of {0} is empty")
        if teacher.examples is not Examples.MULTISETS and shown.total() > len(shown):
            return fault(teacher, [row], "the witness {witness} of {0} repeats an example")
    return _RULES[rule](teacher)


def fault(teacher: Teacher, rows: list[int], template: str, shown: Shown | None = None) -> Verdict:
    labels = tuple(teacher.concepts.concepts[row] for row in rows)
    witness = teacher.in_labels(teacher.shown.get(rows[0], Shown()) if shown is None else shown)
    reason = template.format(*map(repr, labels), witness=witness_text(witness), all=listed(labels))
    return Verdict(False, reason, Clash(labels, witness))


def _classical(teacher: Teacher) -> Verdict | None:
    for row in teacher.shown:
        for other in members(teacher.others_fitting(row)):
            return fault(teacher, [row, other], "{1} also fits the witness {witness} of {0}")
    return None


def _balbach(teacher: Teacher) -> Verdict | None:
    for row in teacher.shown:
        for other in members(teacher.others_fitting(row)):
            if other not in teacher.shown or teacher.size(other) >= teacher.size(row):
                template = "{1} also fits the witness {witness} of {0}, and its own is no smaller"
                return fault(teacher, [row, other], template)
    return None


def _preference(teacher: Teacher) -> Verdict | None:
    beaten = {row: indices(teacher.others_fitting(row)).tolist() for row in teacher.shown}
    try:
        TopologicalSorter(beaten).prepare()
    except CycleError as error:
        template = "no preference order works: in {all}, each fits the witness of the one before"
        return fault(teacher, error.args[1][:0:-1], template)
    return None


def _non_clashing(teacher: Teacher) -> Verdict | None:
    fitting = {row: teacher.others_fitting(row) for row in teacher.shown}
    for row, bits in fitting.items():
        for other in indices(bits).tolist():
            if fitting.get(other, 0) >> row & 1:
                template = "{0} and {1} clash: both fit {witness}, which holds both their witnesses"
                return fault(
                    teacher, [row, other], template, teacher.shown[row] | teacher.shown[other]
                )
    return None


def _matching(teacher: Teacher) -> Verdict | None:
    holders: dict[frozenset[object], int] = {}
    for row, shown in teacher.shown.items():
        if (other := holders.setdefault(frozenset(shown.items()), row)) != row:
            return fault(teacher, [other, row], "{0} and {1} have the same witness {witness}")
    return None


_RULES: dict[str, Callable[[Teacher], Verdict | None]] = {
    "classical": _classical,
    "balbach": _balbach,
    "preference": _preference,
    "non-clashing": _non_clashing,
    "matching": _matching,
}
