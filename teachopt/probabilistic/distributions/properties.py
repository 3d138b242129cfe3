"""Monotonicity and collusion-freeness of a probabilistic learner, over all its witnesses."""

from collections.abc import Container, Iterator
from dataclasses import dataclass
from itertools import product

from teachopt.checks.claims import (
    gives_verdict,
)
from teachopt.checks.guesses import require_guesses
from teachopt.core.arguments import whole_number
from teachopt.core.errors import InputError
from teachopt.core.labels import Label
from teachopt.core.verdict import Verdict
from teachopt.core.wording import count_of
from teachopt.probabilistic.distributions.base import ProbabilisticLearner, numbered
from teachopt.probabilistic.distributions.numbered import Key, key_of
from teachopt.probabilistic.distributions.numbers import Probability, same
from teachopt.results.dimension import Witness, witness_text
from teachopt.results.teacher import NumberedWitness, Teacher, in_labels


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
    if not isinstance(learner, ProbabilisticLearner):
        raise InputError(f"expected a learner, got {type(learner).__name__}")
    distribution = numbered(learner)
    posteriors: dict[Key, list[Probability]] = {}
    for shown in distribution.witnesses(_checked_size(max_size)):
        now = distribution.posterior(shown) or []
        posteriors[key_of(shown)] = now
        for smaller in _nearest_parts(shown, posteriors):
            for row, (before, after) in enumerate(zip(posteriors[smaller], now, strict=True)):
                # A posterior of 0 means that the witness no longer fits the concept.
                if 0 < after < before and not same(before, after):
                    change = f"falls from {float(before):.4g} to {float(after):.4g}"
                    what = f"the posterior of {learner.concepts[row]!r} {change}"
                    return _setback(learner, row, smaller, shown, what)
    return Verdict(True, f"no posterior falls{_scope(max_size)}")


@gives_verdict
def never_changes_mind(
    learner: ProbabilisticLearner, teacher: object, max_size: int | None
) -> Verdict:
    """With a teacher, only the guesses on its witnesses must last; without, every guess."""
    distribution = numbered(learner)
    must_last: dict[Key, int | None] = {}
    if teacher is not None:
        given = Teacher(learner.support, teacher, learner.examples)
        require_guesses(given, learner)
        must_last = {key_of(shown): row for row, shown in given.shown.items()}
    for shown in distribution.witnesses(_checked_size(max_size)):
        guess = distribution.guesses([shown])[0]
        if teacher is None:
            must_last[key_of(shown)] = guess
        for smaller in _parts(shown):
            earlier = must_last.get(smaller)
            if earlier is None or earlier == guess:
                continue
            posterior = distribution.posterior(shown) or []
            still_fits = posterior[earlier] > 0
            if still_fits:
                what = f"the guess {learner.concepts[earlier]!r} is lost"
                return _setback(learner, earlier, smaller, shown, what)
    return Verdict(True, f"no further example that fits changes a guess{_scope(max_size)}")


def _checked_size(max_size: int | None) -> int | None:
    return None if max_size is None else whole_number(max_size, "max_size")


def _parts(shown: NumberedWitness) -> Iterator[Key]:
    """The witness and everything inside it."""
    examples = sorted(shown)
    for counts in product(*(range(shown[example] + 1) for example in examples)):
        pairs = zip(examples, counts, strict=True)
        yield tuple(example for example, count in pairs for _ in range(count))


def _nearest_parts(shown: NumberedWitness, known: Container[Key]) -> list[Key]:
    """One example fewer is enough, unless a table leaves some of those out."""
    one_fewer = [key_of(shown - NumberedWitness([example])) for example in shown]
    if all(part in known for part in one_fewer):
        return one_fewer
    return [part for part in _parts(shown) if part in known]


def _setback(
    learner: ProbabilisticLearner, row: int, smaller: Key, shown: NumberedWitness, what: str
) -> Verdict:
    before = in_labels(learner.domain, NumberedWitness(smaller), learner.examples)
    after = in_labels(learner.domain, shown, learner.examples)
    reason = f"{what} when {witness_text(before)} grows to {witness_text(after)}"
    return Verdict(False, reason, Setback(learner.concepts[row], before, after))


def _scope(max_size: int | None) -> str:
    return "" if max_size is None else f", up to {count_of(max_size, 'example')}"
