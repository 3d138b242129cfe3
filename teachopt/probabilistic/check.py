"""The checker of `teach_learner`'s results.

Beyond its teacher, all that such a result says has one form: that no witness below some size, the
concept's *floor*, makes the concept the guess. Listing those witnesses decides it.
"""

import math
import re
from collections.abc import Iterable
from fractions import Fraction
from itertools import combinations, combinations_with_replacement, count

import numpy as np

from teachopt.classes.check.claims import (
    Sampler,
    draws,
    false_claim,
    least_size,
    not_rechecked,
    positions,
    require_bounds,
    require_evidence,
    require_form,
    require_guesses,
    require_no,
    require_partition,
    rounded_up,
)
from teachopt.classes.check.recounts import Work
from teachopt.classes.check.rules import MATCHING, check_rule
from teachopt.classes.dimension import Aggregate, Dimension, Guesser, Number
from teachopt.classes.examples import Examples
from teachopt.classes.teacher import Teacher, read_witness
from teachopt.core.errors import InputError
from teachopt.core.labels import jsonable, listed
from teachopt.core.pacing import Check, paced
from teachopt.core.verdict import Verdict, require
from teachopt.core.wording import by_number, count_of

Floors = dict[int, Number]

# Rough costs, in the operations of `Work`: of a call to the learner, and of each witness in it.
_CALL_COST = 1_000
_WITNESS_COST = 40
# The learner scores about this many concepts, or sums this many subsets, in one operation.
_SCORES_AT_ONCE = 20
# Float shares this close may be equal but for rounding, even that of float16. They prove nothing.
_NEARLY = 0.02


def check_witnesses(
    teacher: Teacher, learner: Guesser, *, empty_witness: bool, complete: bool
) -> Verdict:
    """Whether the learner guesses each concept from its witness."""
    require_no(check_rule(teacher, MATCHING, empty_witness=empty_witness, complete=complete))
    require_guesses(teacher, learner)
    taught = f"{len(teacher.shown)} of the {count_of(len(teacher.concepts), 'concept')}"
    witnesses = by_number(len(teacher.shown), "its witness", "their witnesses")
    return Verdict(True, f"the learner guesses {taught} from {witnesses}")


def check_learner_result(learner: Guesser, result: Dimension, check: Check) -> Verdict:
    """The verdict on a result that is about this learner."""
    require_form(result)
    teacher, least = Teacher(learner.support, result, learner.examples, check), least_size(result)
    guessed = check_witnesses(teacher, learner, empty_witness=least == 0, complete=False)
    _require_claims(teacher, result)
    hardest = _floor_in_evidence(teacher, result)
    others = {
        row: floor for row, floor in _floors(teacher, result).items() if floor > hardest.get(row, 0)
    }
    # The bound has an allowance of its own, so that the lesser claims cannot use it up.
    bound, rest = _Recount(teacher, learner, least), _Recount(teacher, learner, least)
    bound.require_floors(hardest)
    rest.require_floors(others)

    lower = f"{result.measure} >= {result.lower_bound}"
    claims = [guessed.reason]
    if bound.unchecked:
        claims.append(not_rechecked(lower, by_solver=result.evidence.rests_on_solver))
    elif result.value is None:
        claims.append(f"the evidence shows that {lower}, but the exact value is still open")
    if rest.unchecked:
        names = listed(learner.support.concepts[row] for row in sorted(rest.unchecked))
        claims.append(not_rechecked(f"that nothing smaller teaches {names}", by_solver=False))
    if result.stats.get("stopped"):
        claims.append("the search was stopped, so a witness need not be its concept's smallest")
    return Verdict(True, "; ".join(claims), proved=result.value is not None and not bound.unchecked)


def _require_claims(teacher: Teacher, result: Dimension) -> None:
    require_partition(teacher.concepts, result)
    require(result.plan is None, "a result for a given learner has no plan")
    most = result.question.get("max_size")
    for row in teacher.shown:
        if most is not None and teacher.size(row) > most:
            template = "the witness {witness} of {0} is larger than max_size"
            raise false_claim(teacher, [row], template)
    sizes = [teacher.size(row) for row in teacher.shown]
    require_bounds(result, Aggregate.LARGEST.of(sizes, len(teacher.concepts)))


def _floor_in_evidence(teacher: Teacher, result: Dimension) -> Floors:
    """The claim that the lower bound rests on."""
    kind, bound = result.evidence.kind, rounded_up(result.lower_bound)
    rows = positions(teacher.concepts.concepts, result.evidence.concepts, "evidence")
    if kind == "trivial" and bound <= least_size(result):
        return {}
    require_evidence(kind in ("search", "never") and len(rows) == 1, result)
    return {rows[0]: math.inf if kind == "never" else bound}


def _floors(teacher: Teacher, result: Dimension) -> Floors:
    """What the witnesses and the reasons in `untaught` claim."""
    floors: Floors = {}
    if not result.stats.get("stopped"):
        floors.update({row: teacher.size(row) for row in teacher.shown})
    rows = positions(teacher.concepts.concepts, result.untaught, "result")
    for row, why in zip(rows, result.untaught.values(), strict=True):
        if why.startswith("never"):
            floors[row] = math.inf
        elif within := re.fullmatch(r"not within (\d{1,100}) examples?", why):
            floors[row] = int(within[1]) + 1
        elif not why.startswith("the search stopped"):
            raise InputError(f'a reason in untaught is "never" or "not within"; got {why!r:.60}')
    return floors


class _Recount:
    """Looks for a witness below a floor. `unchecked` has the rows for which that took too long."""

    def __init__(self, teacher: Teacher, learner: Guesser, least: int) -> None:
        self._teacher = teacher
        self._learner = learner
        self._least = least
        self._work = Work(teacher.check)
        self._multisets = learner.examples is Examples.MULTISETS
        self.unchecked: set[int] = set()

    def require_floors(self, floors: Floors) -> None:
        learner = self._learner
        if draws(learner):
            self._by_size(self._without_twins(learner, floors))
        elif (table := learner.to_dict().get("table")) is None:
            self._by_size(floors)
        else:
            self._by_table(floors, table)

    def _without_twins(self, learner: Sampler, floors: Floors) -> Floors:
        """A twin proves that a concept is never the guess, with no search."""
        floors = dict(floors)
        never = [row for row, floor in floors.items() if floor == math.inf]
        for row in paced(never, self._teacher.check):
            twin = _has_twin(learner, row)
            if twin:
                del floors[row]
            elif twin is False and learner.replacement:
                # Enough draws in a concept's own proportions beat every rival but a twin.
                template = "{0} can be taught: no rival has its likelihoods and as large a prior"
                raise false_claim(self._teacher, [row], template)
        return floors

    def _by_table(self, floors: Floors, table: list[list[list[list[object]]]]) -> None:
        """A concept can be the guess only on a witness in its own row of the table."""
        for row, floor in paced(floors.items(), self._teacher.check):
            own = (witness for witness, _ in table[row] if self._least <= len(witness) < floor)
            self._require_no_win(row, own)

    def _by_size(self, floors: Floors) -> None:
        """A concept can be the guess only on its own elements."""
        support = self._learner.support
        choose = combinations_with_replacement if self._multisets else combinations
        pools = {
            row: [support.domain[i] for i in support.matrix[row].nonzero()[0]]
            for row in paced(floors, self._teacher.check)
        }
        for size in count(self._least):
            pools = {
                row: pool
                for row, pool in pools.items()
                if size < floors[row] and row not in self.unchecked and self._count(len(pool), size)
            }
            if not pools:
                break
            for row, pool in pools.items():
                if self._work.spend(_CALL_COST + self._count(len(pool), size) * self._cost(size)):
                    self._require_no_win(row, choose(pool, size))
                else:
                    self.unchecked.add(row)

    def _count(self, elements: int, size: int) -> int:
        """The witnesses of this size over so many elements."""
        return math.comb(elements + size - 1 if self._multisets and elements else elements, size)

    def _cost(self, size: int) -> int:
        """Of running the learner on one witness."""
        concepts = len(self._learner.support)
        if not draws(self._learner):
            return _WITNESS_COST * concepts + size
        if self._multisets:
            return _WITNESS_COST + size + concepts // _SCORES_AT_ONCE
        # Without replacement, a likelihood is a sum over subsets, with a step for each draw.
        return (_WITNESS_COST * (1 + size) + (concepts << size) // _SCORES_AT_ONCE) * (1 + size)

    def _require_no_win(self, row: int, witnesses: Iterable[Iterable[object]]) -> None:
        teacher, tried = self._teacher, list(witnesses)
        for witness, guess in zip(tried, self._learner.guesses(tried), strict=True):
            if guess is not None and guess == teacher.concepts.concepts[row]:
                shown = read_witness(teacher.columns, witness, teacher.examples)
                template = "the learner guesses {0} on {witness}, which the result rules out"
                raise false_claim(teacher, [row], template, shown)


def _has_twin(learner: Sampler, row: int) -> bool | None:
    """Whether a rival has the same shares and no smaller prior; None if rounding may decide."""
    ground, matrix = learner.ground, learner.support.matrix
    holds = matrix[row]
    own = [Fraction(value) for value in ground[row, holds]]
    own_mass, nearly = sum(own), False
    for rival in np.flatnonzero((matrix == holds).all(axis=1)).tolist():
        if rival == row:
            continue
        other = [Fraction(value) for value in ground[rival, holds]]
        mass = sum(other)
        # Each pair is the two shares of an element, times both priors.
        shares = [(a * mass, b * own_mass) for a, b in zip(own, other, strict=True)]
        if mass >= own_mass and all(a == b > 0 for a, b in shares):
            return True
        if ground.dtype.kind == "f" and mass >= own_mass * (1 - _NEARLY):
            nearly = nearly or all(abs(a - b) <= Fraction(_NEARLY) * a for a, b in shares)
    return None if nearly else False


# Reading a table of floats scales it again, which moves its last digits.
_RESCALING = 1e-12


def is_same_learner(one: Guesser, other: Guesser) -> bool:
    """Whether two learners differ in nothing that bears on a guess, as after a trip to a file."""
    if one is other:
        return True
    if draws(one) and draws(other):
        labels, other_labels = (
            jsonable([each.support.concepts, each.support.domain]) for each in (one, other)
        )
        same_draws = one.replacement == other.replacement and labels == other_labels
        return same_draws and np.array_equal(one.ground, other.ground)
    if draws(one) or draws(other):
        return False
    return _alike({**one.to_dict(), "name": ""}, {**other.to_dict(), "name": ""})


def _alike(one: object, other: object) -> bool:
    """Equal JSON values, but for the last digits of floats."""
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(_alike(one[key], other[key]) for key in one)
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(_alike, one, other))
    if isinstance(one, float) and isinstance(other, float):
        return math.isclose(one, other, rel_tol=_RESCALING)
    return one == other
