"""A probabilistic learner: its numbers, its arithmetic, what users call, and its properties."""

import heapq
import math
from abc import ABC, abstractmethod
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from itertools import combinations, combinations_with_replacement, groupby, product
from numbers import Rational, Real
from typing import Any, SupportsFloat

import numpy as np

from teachopt.classes.check.claims import require_guesses
from teachopt.classes.concept_class import ConceptClass
from teachopt.classes.dimension import Witness, witness_text
from teachopt.classes.examples import Examples
from teachopt.classes.teacher import (
    NumberedWitness,
    Teacher,
    in_labels,
    listed_examples,
    numbering,
    read_witness,
)
from teachopt.classes.witnesses import count_up_to
from teachopt.core.arguments import whole_number
from teachopt.core.errors import InputError
from teachopt.core.labels import Label
from teachopt.core.limits import MAX_MODEL_SIZE, require_within
from teachopt.core.verdict import Verdict, gives_verdict
from teachopt.core.wording import count_of

# --------------------------------------------------------------------------------------------------
# Probabilities as users give them: exact if they can be.

Probability = Fraction | float
Weight = SupportsFloat
"""A probability or a count as a user gives it: any real number, or a Decimal."""

# Floats this close are taken as equal, so that rounding does not break a tie. It is an allowance,
# of about 45 times the spacing of floats near 1.
FLOAT_TIE = 1e-14
# A ratio between about 2^−1000 and 2^1000 is a float with all its digits: those end at 2^−1022.
_FLOAT_RANGE_BITS = 1000


def checked_weight(value: object, what: str) -> Probability:
    """A finite, non-negative number: a Fraction unless it was a float."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, Decimal):
        value = Fraction(value) if value.is_finite() else math.nan
    if isinstance(value, Real) and not value < 0:
        if isinstance(value, Rational):
            return Fraction(value)
        if math.isfinite(value):
            return float(value)
    raise InputError(f"{what} must be a finite number, at least 0; got {value!r:.40}")


def logarithm(value: Probability) -> float:
    """Also of a Fraction that is too small, or too close to 1, for a float."""
    if not value:
        return -math.inf
    if isinstance(value, float):
        return math.log(value)
    top, bottom = value.as_integer_ratio()
    if abs(top.bit_length() - bottom.bit_length()) > _FLOAT_RANGE_BITS:
        return math.log(top) - math.log(bottom)
    if 2 * top > bottom:
        # Subtracting 1 in integers keeps the digits of a ratio that is close to it.
        return math.log1p((top - bottom) / bottom)
    return math.log(top / bottom)


def same(one: Probability, other: Probability) -> bool:
    """Equal, up to rounding if either is a float."""
    if isinstance(one, float) or isinstance(other, float):
        return math.isclose(one, other, rel_tol=FLOAT_TIE)
    return one == other


def sole_largest(values: Sequence[Probability]) -> int | None:
    """The place of the largest value, unless it is tied or zero."""
    best = max(range(len(values)), key=values.__getitem__)
    as_large = [value for value in values if same(value, values[best])]
    return None if len(as_large) > 1 or values[best] == 0 else best


def stored(value: Probability) -> int | float | str:
    """A JSON value that reads back to the same number."""
    if isinstance(value, float):
        return value
    return value.numerator if value.denominator == 1 else str(value)


# --------------------------------------------------------------------------------------------------
# A learner's arithmetic: concepts are rows, elements are columns, and nothing is validated.
#
# The public learners read labels and hand the numbers to one of these. The searches work on them
# directly, through `numbered`.

Key = tuple[tuple[int, bool], ...]
"""A witness that can be hashed: its (column, label) pairs, sorted, with their repeats."""


def key_of(shown: NumberedWitness) -> Key:
    return tuple(sorted(shown.elements()))


def as_shown(columns: Iterable[int]) -> NumberedWitness:
    """The witness of these positive examples."""
    return NumberedWitness((int(column), True) for column in columns)


class NumberedDistribution(ABC):
    """What follows from p(c, w): priors, posteriors and guesses."""

    def __init__(self, support: ConceptClass, examples: Examples) -> None:
        self.support = support
        self.examples = examples
        self.rows = range(len(support))

    @abstractmethod
    def prior(self, row: int) -> Probability:
        """p(c)."""

    @abstractmethod
    def weight(self, row: int, shown: NumberedWitness) -> Probability:
        """p(c, w). Witness sampling leaves out a factor that is the same for every concept."""

    def weights(self, shown: NumberedWitness) -> Sequence[Probability]:
        """Proportional to p(·, w)."""
        return [self.weight(row, shown) for row in self.rows]

    def posterior(self, shown: NumberedWitness) -> list[Probability] | None:
        """p(· | w), or None if no concept can produce the witness."""
        weights = self.weights(shown)
        total = sum(weights)
        return [weight / total for weight in weights] if total else None

    def guesses(self, witnesses: Sequence[NumberedWitness]) -> list[int | None]:
        """For each witness the most probable row, or None on a tie or if none fits."""
        return [sole_largest(self.weights(shown)) for shown in witnesses]

    def witnesses(self, max_size: int | None) -> Iterator[NumberedWitness]:
        """Every witness that some concept can produce, smallest first."""
        return fitting_witnesses(self.support, self.examples, max_size)


def fitting_witnesses(
    concepts: ConceptClass, examples: Examples, max_size: int | None
) -> Iterator[NumberedWitness]:
    """Every witness that fits some concept, smallest first."""
    multisets = examples is Examples.MULTISETS
    usable = np.ones_like(concepts.matrix) if examples is Examples.LABELED else concepts.matrix
    # For each distinct concept, the examples that it may show.
    pools = {
        tuple(zip(np.flatnonzero(may_show).tolist(), row[may_show].tolist(), strict=True))
        for row, may_show in zip(concepts.matrix, usable, strict=True)
    }
    largest = max(map(len, pools))
    if max_size is not None:
        largest = max_size if multisets else min(largest, max_size)
    elif multisets:
        raise InputError("there are infinitely many multisets; give a max_size")
    require_within(largest, MAX_MODEL_SIZE, "examples in a witness")
    total = sum(count_up_to(len(pool), 0, largest, multisets) for pool in pools)
    require_within(total, MAX_MODEL_SIZE, "witnesses to list (lower max_size)")
    choose = combinations_with_replacement if multisets else combinations
    for size in range(largest + 1):
        # Each pool's witnesses come sorted, so the first is ready before the rest are listed.
        for key, _ in groupby(heapq.merge(*(choose(pool, size) for pool in pools))):
            yield NumberedWitness(key)


# --------------------------------------------------------------------------------------------------
# What every probabilistic learner does with its joint distribution p(c, w), in users' labels.

LEARNER_VERSION = 1


@dataclass(frozen=True)
class Step:
    """A learner's beliefs after the first examples of a witness."""

    witness: Witness
    guess: Label | None
    posterior: dict[Label, Probability]
    changed_mind: bool


def checked_witness(
    columns: dict[Label, int], examples: Examples, witness: Iterable[object]
) -> NumberedWitness:
    """A user's witness in column numbers. `columns` is the numbering of the domain."""
    shown = read_witness(columns, witness, examples)
    if examples is not Examples.MULTISETS and shown.total() > len(shown):
        text = witness_text(in_labels(list(columns), shown, examples))
        raise InputError(f"{text} repeats an example, but this learner takes each one at most once")
    return shown


class ProbabilisticLearner(ABC):
    """Guesses the one concept with the largest posterior.

    Attributes
    ----------
    support
        The concept class: a concept holds the elements that it can produce.
    examples
        "labeled", "sets" or "multisets".
    """

    support: ConceptClass
    examples: Examples
    _numbered: NumberedDistribution

    def __init__(self, distribution: NumberedDistribution) -> None:
        vars(self).update(
            support=distribution.support, examples=distribution.examples, _numbered=distribution
        )

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"a {type(self).__name__} is read-only")

    def __repr__(self) -> str:
        sizes = f"concepts={len(self.concepts)}, elements={len(self.domain)}"
        return f"{type(self).__name__}({sizes}, examples={self.examples.value!r})"

    @property
    def name(self) -> str:
        return self.support.name

    @property
    def concepts(self) -> Sequence[Label]:
        return self.support.concepts

    @property
    def domain(self) -> Sequence[Label]:
        return self.support.domain

    def prior(self, concept: Label) -> Probability:
        """p(c)."""
        return self._numbered.prior(self._row(concept))

    def joint(self, concept: Label, witness: Iterable[object]) -> Probability:
        """p(c, w)."""
        return self._numbered.weight(self._row(concept), self._read(witness))

    def likelihood(self, concept: Label, witness: Iterable[object]) -> Probability:
        """p(w | c)."""
        return self.joint(concept, witness) / self.prior(concept)

    def posterior(self, witness: Iterable[object]) -> dict[Label, Probability]:
        """p(c | w) for each concept."""
        shown = self._read(witness)
        posterior = self._numbered.posterior(shown)
        if posterior is None:
            raise InputError(f"no concept can produce {witness_text(self._in_labels(shown))}")
        return dict(zip(self.concepts, posterior, strict=True))

    def guess(self, witness: Iterable[object]) -> Label | None:
        """The most probable concept, or None on a tie or if none fits."""
        return self.guesses([witness])[0]

    def guesses(self, witnesses: Iterable[Iterable[object]]) -> list[Label | None]:
        """`guess` for many witnesses at once."""
        rows = self._numbered.guesses([self._read(witness) for witness in witnesses])
        return [None if row is None else self.concepts[row] for row in rows]

    def trace(self, examples: Iterable[object]) -> list[Step]:
        """The beliefs after no example, the first, the first two, and so on."""
        sequence = tuple(listed_examples(self._columns, examples, self.examples))
        steps = []
        last_guess = None
        for length in range(len(sequence) + 1):
            witness = sequence[:length]
            guess = self.guess(witness)
            # A tie is no change of mind, and the guess before it still counts.
            changed_mind = guess is not None and last_guess is not None and guess != last_guess
            last_guess = last_guess if guess is None else guess
            steps.append(Step(witness, guess, self.posterior(witness), changed_mind))
        return steps

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """The learner as strict JSON values. Fractions are text, such as "1/3"."""

    def _row(self, concept: Label) -> int:
        if concept not in self._rows:
            raise InputError(f"there is no concept {concept!r}")
        return self._rows[concept]

    def _read(self, witness: Iterable[object]) -> NumberedWitness:
        return checked_witness(self._columns, self.examples, witness)

    def _in_labels(self, shown: NumberedWitness | Key) -> Witness:
        return in_labels(self.domain, NumberedWitness(shown), self.examples)

    @cached_property
    def _rows(self) -> dict[Label, int]:
        return numbering(self.concepts)

    @cached_property
    def _columns(self) -> dict[Label, int]:
        return numbering(self.domain)


def numbered(learner: ProbabilisticLearner) -> NumberedDistribution:
    """The learner's distribution in row and column numbers.

    It is a function because every plain attribute of a learner is a promise to users.
    """
    return learner._numbered  # noqa: SLF001


# --------------------------------------------------------------------------------------------------
# Monotonicity and collusion-freeness of a probabilistic learner, over all its witnesses.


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
        raise InputError(f"monotone takes a probabilistic learner, got {type(learner).__name__}")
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
    return Verdict(True, f"no posterior falls as fitting examples are added{_scope(max_size)}")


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
    return Verdict(True, f"no guess changes as fitting examples are added{_scope(max_size)}")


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
