"""What every probabilistic learner does with its joint distribution p(c, w), in users' labels."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol, TypeVar

from teachopt.core.errors import InputError
from teachopt.core.labels import Label, as_label
from teachopt.probabilistic.distributions.numbered import NumberedDistribution
from teachopt.probabilistic.distributions.numbers import Probability
from teachopt.problems.concept_class import ConceptClass
from teachopt.problems.examples import Examples
from teachopt.results.dimension import Witness, witness_text
from teachopt.results.teacher import (
    NumberedWitness,
    in_labels,
    listed_examples,
    numbering,
    read_witness,
)

LEARNER_VERSION = 1


@dataclass(frozen=True)
class Step:
    """A learner's beliefs after the first examples of a witness."""

    witness: Witness
    guess: Label | None
    posterior: dict[Label, Probability]
    changed_mind: bool


class WitnessReader:
    """Turns a user's witness into column numbers, and back."""

    def __init__(self, domain: Sequence[Label], examples: Examples) -> None:
        self._domain = domain
        self._examples = examples
        self._columns = numbering(domain)

    def read(self, witness: Iterable[object]) -> NumberedWitness:
        shown = read_witness(self._columns, witness, self._examples)
        if self._examples is not Examples.MULTISETS and shown.total() > len(shown):
            raise InputError(f"{witness_text(self.in_labels(shown))} repeats an example, in a set")
        return shown

    def listed(self, witness: Iterable[object]) -> Witness:
        """Its examples one by one, in the order given."""
        return tuple(listed_examples(self._columns, witness, self._examples))

    def read_sequence(self, witness: Iterable[object]) -> tuple[list[int], NumberedWitness]:
        """The columns of positive examples in the order given, and the witness that they make."""
        given = self.listed(witness)
        shown = self.read(given)
        return [self._columns[as_label(example)] for example in given], shown

    def in_labels(self, shown: NumberedWitness) -> Witness:
        return in_labels(self._domain, shown, self._examples)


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

    @abstractmethod
    def joint(self, concept: Label, witness: Iterable[object]) -> Probability:
        """p(c, w)."""

    def likelihood(self, concept: Label, witness: Iterable[object]) -> Probability:
        """p(w | c)."""
        return self.joint(concept, witness) / self.prior(concept)

    def posterior(self, witness: Iterable[object]) -> dict[Label, Probability]:
        """p(c | w) for each concept."""
        shown = self._reader.read(witness)
        posterior = self._numbered.posterior(shown)
        if posterior is None:
            text = witness_text(self._reader.in_labels(shown))
            raise InputError(f"no concept can produce {text}")
        return dict(zip(self.concepts, posterior, strict=True))

    def guess(self, witness: Iterable[object]) -> Label | None:
        """The most probable concept, or None on a tie or if none fits."""
        return self.guesses([witness])[0]

    def guesses(self, witnesses: Iterable[Iterable[object]]) -> list[Label | None]:
        """`guess` for many witnesses at once."""
        rows = self._numbered.guesses([self._reader.read(witness) for witness in witnesses])
        return [None if row is None else self.concepts[row] for row in rows]

    def trace(self, examples: Iterable[object]) -> list[Step]:
        """The beliefs after no example, the first, the first two, and so on."""
        sequence = self._reader.listed(examples)
        steps = []
        last_guess = None
        for length in range(len(sequence) + 1):
            witness = sequence[:length]
            guess = self.guess(witness)
            changed_mind = False
            # A tie is no change of mind, and the guess before it still counts.
            if guess is not None:
                changed_mind = last_guess is not None and guess != last_guess
                last_guess = guess
            steps.append(Step(witness, guess, self.posterior(witness), changed_mind))
        return steps

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """The learner as strict JSON values. Fractions are text, such as "1/3"."""

    def _row(self, concept: Label) -> int:
        if concept not in self._rows:
            raise InputError(f"there is no concept {concept!r}")
        return self._rows[concept]

    @cached_property
    def _rows(self) -> dict[Label, int]:
        return numbering(self.concepts)

    @cached_property
    def _reader(self) -> WitnessReader:
        return WitnessReader(self.domain, self.examples)


_Distribution_co = TypeVar("_Distribution_co", bound=NumberedDistribution, covariant=True)


class _Wraps(Protocol[_Distribution_co]):
    """Lets `numbered` return each kind of learner's own kind of distribution."""

    @property
    def _numbered(self) -> _Distribution_co: ...


def numbered(learner: _Wraps[_Distribution_co]) -> _Distribution_co:
    """The learner's distribution in row and column numbers.

    It is a function because every plain attribute of a learner is a promise to users.
    """
    return learner._numbered  # noqa: SLF001
