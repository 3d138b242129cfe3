"""What every probabilistic learner does with its joint distribution p(c, w)."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, combinations_with_replacement
from typing import Any

import numpy as np

from teachopt.concepts.matching.witnesses import count_up_to
from teachopt.core.errors import InputError
from teachopt.core.labels import Label
from teachopt.core.limits import MAX_MODEL_SIZE, require_within
from teachopt.probabilistic.distributions.numbers import Probability, sole_largest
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

    def __setattr__(self, name: str, value: Any) -> None:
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
        return self._prior(self._row(concept))

    def joint(self, concept: Label, witness: Iterable[Any]) -> Probability:
        """p(c, w)."""
        return self._joint(self._row(concept), self._shown(witness))

    def likelihood(self, concept: Label, witness: Iterable[Any]) -> Probability:
        """p(w | c)."""
        return self.joint(concept, witness) / self.prior(concept)

    def posterior(self, witness: Iterable[Any]) -> dict[Label, Probability]:
        """p(c | w) for each concept."""
        shown = self._shown(witness)
        if (posterior := self._posterior(shown)) is None:
            raise InputError(f"no concept can produce {witness_text(self._witness(shown))}")
        return dict(zip(self.concepts, posterior, strict=True))

    def guess(self, witness: Iterable[Any]) -> Label | None:
        """The most probable concept, or None on a tie or if none fits."""
        return self.guesses([witness])[0]

    def guesses(self, witnesses: Iterable[Iterable[Any]]) -> list[Label | None]:
        """`guess` for many witnesses at once."""
        rows = self._guesses([self._shown(witness) for witness in witnesses])
        return [None if row is None else self.concepts[row] for row in rows]

    def trace(self, examples: Iterable[Any]) -> list[Step]:
        """The beliefs after no example, the first, the first two, and so on."""
        sequence = tuple(listed_examples(self._columns, examples, self.examples))
        steps, held = [], None
        for witness in (sequence[:length] for length in range(len(sequence) + 1)):
            guess = self.guess(witness)
            changed = None not in (guess, held) and guess != held
            steps.append(Step(witness, guess, self.posterior(witness), changed))
            held = held if guess is None else guess
        return steps

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """The learner as strict JSON values. Fractions are text, such as "1/3"."""

    @abstractmethod
    def _prior(self, row: int) -> Probability: ...

    @abstractmethod
    def _joint(self, row: int, shown: NumberedWitness) -> Probability: ...

    def _weights(self, shown: NumberedWitness) -> Sequence[Probability]:
        """Proportional to p(·, w)."""
        return [self._joint(row, shown) for row in range(len(self.concepts))]

    def _posterior(self, shown: NumberedWitness) -> list[Probability] | None:
        weights = self._weights(shown)
        total: Any = sum(weights)
        return [weight / total for weight in weights] if total else None

    def _guesses(self, witnesses: Sequence[NumberedWitness]) -> list[int | None]:
        return [sole_largest(self._weights(shown)) for shown in witnesses]

    def _witnesses(self, max_size: int | None) -> Iterator[NumberedWitness]:
        """Every witness that some concept can produce, smallest first."""
        return fitting_witnesses(self.support, self.examples, max_size)

    def _row(self, concept: Label) -> int:
        if concept not in self._rows:
            raise InputError(f"there is no concept {concept!r}")
        return self._rows[concept]

    def _shown(self, witness: Iterable[Any]) -> NumberedWitness:
        shown = read_witness(self._columns, witness, self.examples)
        if self.examples is not Examples.MULTISETS and shown.total() > len(shown):
            raise InputError(f"{witness_text(self._witness(shown))} repeats an example, in a set")
        return shown

    def _witness(self, shown: NumberedWitness) -> Witness:
        return in_labels(self.domain, shown, self.examples)

    @cached_property
    def _rows(self) -> dict[Label, int]:
        return numbering(self.concepts)

    @cached_property
    def _columns(self) -> dict[Label, int]:
        return numbering(self.domain)


def fitting_witnesses(
    concepts: ConceptClass, examples: Examples, max_size: int | None
) -> Iterator[NumberedWitness]:
    """Every witness that fits some concept, smallest first."""
    multisets, matrix = examples is Examples.MULTISETS, concepts.matrix
    if max_size is None and multisets:
        raise InputError("there are infinitely many multisets; give a max_size")
    options = {
        tuple((int(i), bool(row[i])) for i in np.flatnonzero(row | (examples is Examples.LABELED)))
        for row in matrix
    }
    size = (
        max_size
        if multisets and max_size is not None
        else min(max(map(len, options)), matrix.shape[1] if max_size is None else max_size)
    )
    require_within(size, MAX_MODEL_SIZE, "examples in a witness")
    total = sum(count_up_to(len(choices), 0, size, multisets) for choices in options)
    require_within(total, MAX_MODEL_SIZE, "witnesses to list (lower max_size)")
    choose = combinations_with_replacement if multisets else combinations
    for length in range(size + 1):
        yield from map(
            NumberedWitness, sorted({w for choices in options for w in choose(choices, length)})
        )
