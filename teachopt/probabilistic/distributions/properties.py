"""Monotonicity and collusion-freeness of a probabilistic learner, over all its witnesses."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

from teachopt.checks.guesses import check_guesses
from teachopt.core.arguments import whole_number
from teachopt.core.errors import InputError
from teachopt.core.labels import Label
from teachopt.core.verdict import Verdict
from teachopt.probabilistic.distributions.base import ProbabilisticLearner
from teachopt.probabilistic.distributions.joint import Key, key_of
from teachopt.probabilistic.distributions.numbers import Probability, same
from teachopt.results.dimension import Witness, witness_text
from teachopt.results.teacher import NumberedWitness, Teacher


@dataclass(frozen=True)
class Setback:
    """`witness` fits `concept` and holds `smaller`, yet the concept fares worse on it."""

    concept: Label
    smaller: Witness
    witness: Witness


def monotone(learner: ProbabilisticLearner, *, max_size: int | None = None) -> Verdict:
    """Whether more examples that fit a concept never lower its posterior.

    The counterexample has the `concept`, a `witness`, and the `smaller` one that it extends.

    Examples
    --------
    >>> from teachopt import WSCLearner
    >>> coins = WSCLearner([[3, 1], [1, 3]], replacement=True, domain="HT")
    >>> monotone(coins, max_size=2).counterexample
    Setback(concept=1, smaller=(), witness=('H',))
    """
    posteriors: dict[Key, list[Probability]] = {}
    for shown in _witnesses(learner, max_size):
        now = posteriors[key_of(shown)] = learner._posterior(shown) or []
        for smaller in _nearest_parts(shown, posteriors):
            for row, (before, after) in enumerate(zip(posteriors[smaller], now, strict=True)):
                if 0 < after < before and not same(before, after):
                    change = f"falls from {float(before):.4g} to {float(after):.4g}"
                    return _setback(learner, row, smaller, shown, f"the posterior of {{}} {change}")
    return Verdict(True, f"no posterior falls{_scope(max_size)}")


def never_changes_mind(
    learner: ProbabilisticLearner, teacher: Any, max_size: int | None
) -> Verdict:
    """With a teacher, only the guesses on its witnesses must last; without, every guess."""
    kept: dict[Key, int | None] = {}
    if teacher is not None:
        given = Teacher(learner.support, teacher, learner.examples)
        if (fault := check_guesses(given, learner)) is not None:
            return fault
        for row, shown in given.shown.items():
            kept[key_of(shown)] = row
    for shown in _witnesses(learner, max_size):
        guess = learner._guesses([shown])[0]
        if teacher is None:
            kept[key_of(shown)] = guess
        for smaller in _parts(shown):
            held = kept.get(smaller)
            if held is not None and held != guess and (learner._posterior(shown) or [])[held] > 0:
                return _setback(learner, held, smaller, shown, "the guess {} is lost")
    return Verdict(True, f"no further example that fits changes a guess{_scope(max_size)}")


def _witnesses(learner: ProbabilisticLearner, max_size: int | None) -> Iterator[NumberedWitness]:
    if not isinstance(learner, ProbabilisticLearner):
        raise InputError(f"expected a learner, got {type(learner).__name__}")
    return learner._witnesses(None if max_size is None else whole_number(max_size, "max_size"))


def _parts(shown: NumberedWitness) -> Iterator[Key]:
    """The witness and everything inside it."""
    examples = sorted(shown)
    for counts in product(*(range(shown[example] + 1) for example in examples)):
        yield tuple(e for e, count in zip(examples, counts, strict=True) for _ in range(count))


def _nearest_parts(shown: NumberedWitness, known: dict[Key, Any]) -> list[Key]:
    """One example fewer is enough, unless a table leaves some of those out."""
    parts = [key_of(shown - NumberedWitness([example])) for example in shown]
    return (
        parts if all(part in known for part in parts) else [p for p in _parts(shown) if p in known]
    )


def _setback(
    learner: ProbabilisticLearner, row: int, smaller: Key, shown: NumberedWitness, what: str
) -> Verdict:
    found = Setback(
        learner.concepts[row], learner._witness(NumberedWitness(smaller)), learner._witness(shown)
    )
    growth = f"{witness_text(found.smaller)} grows to {witness_text(found.witness)}"
    return Verdict(False, f"{what.format(repr(found.concept))} when {growth}", found)


def _scope(max_size: int | None) -> str:
    return "" if max_size is None else f", up to {max_size} examples"
