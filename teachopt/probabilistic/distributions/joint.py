"""A witness joint distribution, given as a table or by a teacher."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from teachopt.core.errors import InputError
from teachopt.core.labels import Label, as_label, in_order, jsonable, position
from teachopt.probabilistic.distributions.base import (
    LEARNER_VERSION,
    ProbabilisticLearner,
    fitting_witnesses,
)
from teachopt.probabilistic.distributions.numbers import Probability, checked_weight, same, stored
from teachopt.problems.concept_class import ConceptClass, require_concepts
from teachopt.problems.examples import Examples, examples_from
from teachopt.results.teacher import NumberedWitness, Teacher, in_labels

Key = tuple[tuple[int, bool], ...]


def key_of(shown: NumberedWitness) -> Key:
    return tuple(sorted(shown.elements()))


class JointDistribution(ProbabilisticLearner):
    """A learner with a finite table of p(c, w).

    Parameters
    ----------
    table
        Concept → witness → probability. It is scaled to sum to 1, and what is absent is 0.
    positive, multisets
        Witnesses are sets, or multisets, of elements. Otherwise they are (element, bool) pairs.

    Examples
    --------
    >>> p = JointDistribution({"a": {(): 1, (1,): 3}, "b": {(): 2, (1,): 2}}, positive=True)
    >>> p.case, p.guess([]), p.posterior([1])["a"]
    ('FLUP', 'b', Fraction(3, 5))
    """

    _table: list[dict[Key, Probability]]

    def __init__(
        self,
        table: Mapping[Any, Mapping[Any, Any]],
        *,
        positive: bool = False,
        multisets: bool = False,
        domain: Iterable[Any] | None = None,
        name: str | None = None,
    ) -> None:
        if not isinstance(table, Mapping) or not all(
            isinstance(row, Mapping) for row in table.values()
        ):
            raise InputError(
                "the table must map each concept to a mapping from witness to probability"
            )
        examples = examples_from(positive, multisets)
        if domain is None:
            seen = {as_label(e) for row in table.values() for w in row for e in _as_examples(w)}
            labeled = examples is Examples.LABELED
            domain = in_order({e[0] if labeled and isinstance(e, tuple) and e else e for e in seen})
        blank = ConceptClass(dict.fromkeys(table, ()), domain=domain)
        vars(self).update(support=blank, examples=examples)
        rows: list[dict[Key, Probability]] = []
        for concept, row in table.items():
            cells = {
                key_of(self._shown(_as_examples(w))): checked_weight(p, f"p({concept!r}, {w!r})")
                for w, p in row.items()
            }
            if len(cells) < len(row):
                raise InputError(
                    f"concept {concept!r} lists one witness twice, in different orders"
                )
            if not any(cells.values()):
                raise InputError(f"concept {concept!r} has no probability at all")
            rows.append({key: p for key, p in cells.items() if p})
        total: Any = sum(sum(row.values()) for row in rows)
        matrix = np.zeros(blank.matrix.shape, bool)
        for index, cells in enumerate(rows):
            matrix[index, [column for key in cells for column, label in key if label]] = True
        vars(self).update(
            support=ConceptClass.from_matrix(
                matrix, concepts=table, domain=blank.domain, name=name
            ),
            _table=[{key: p / total for key, p in row.items()} for row in rows],
        )

    @classmethod
    def from_class(
        cls,
        concepts: ConceptClass,
        *,
        prior: Mapping[Any, Any] | None = None,
        likelihood: Callable[[Any, tuple[Any, ...]], Any] | None = None,
        order: Sequence[Any] | None = None,
        positive: bool = False,
        multisets: bool = False,
        max_size: int | None = None,
    ) -> "JointDistribution":
        """Probability exactly where a witness fits a concept. By default all is uniform.

        Parameters
        ----------
        prior
            A weight for each concept.
        likelihood
            A weight for each (concept, witness) that fit.
        order
            A preference, most preferred first, in place of `prior`. Each prior is then so much
            larger than the next that no uniform likelihood can outweigh it.
        """
        require_concepts(concepts, "from_class")
        examples, matrix = examples_from(positive, multisets), concepts.matrix
        table: dict[Label, dict[Any, Probability]] = {concept: {} for concept in concepts}
        for shown in fitting_witnesses(concepts, examples, max_size):
            witness = in_labels(concepts.domain, shown, examples)
            fits = (matrix[:, [i for i, _ in shown]] == [label for _, label in shown]).all(axis=1)
            for concept in (concepts.concepts[row] for row in np.flatnonzero(fits).tolist()):
                value = 1 if likelihood is None else likelihood(concept, witness)
                table[concept][witness] = _positive(
                    value, f"the likelihood of {witness} for {concept!r}"
                )
        if order is not None:
            if prior is not None or likelihood is not None:
                raise InputError(
                    "an order takes the place of the prior, and needs a uniform likelihood"
                )
            ratio = max(map(len, table.values())) + 1
            prior = {concept: Fraction(1, ratio**rank) for rank, concept in enumerate(order)}
        for concept in prior or ():
            position(concepts.concepts, concept, "concept")
        for concept, row in table.items():
            total: Any = sum(row.values())
            share = _positive(
                1 if prior is None else prior.get(concept), f"the prior of {concept!r}"
            )
            table[concept] = {witness: share * value / total for witness, value in row.items()}
        return cls(
            table,
            positive=positive,
            multisets=multisets,
            domain=concepts.domain,
            name=concepts.name,
        )

    @property
    def case(self) -> str:
        """ULUP, ULFP, FLUP or FLFP: Uniform or Free Likelihood, then Uniform or Free Prior."""
        priors = [self._prior(row) for row in range(len(self.concepts))]
        flat = all(same(min(row.values()), max(row.values())) for row in self._table)
        return f"{'U' if flat else 'F'}L{'U' if same(min(priors), max(priors)) else 'F'}P"

    def to_dict(self) -> dict[str, Any]:
        table = [
            [[self._witness(NumberedWitness(key)), stored(p)] for key, p in row.items()]
            for row in self._table
        ]
        return {**_header("joint-distribution", self), "table": jsonable(table)}

    def _prior(self, row: int) -> Probability:
        values = list(self._table[row].values())
        return math.fsum(values) if isinstance(values[0], float) else sum(values, Fraction(0))

    def _joint(self, row: int, shown: NumberedWitness) -> Probability:
        return self._table[row].get(key_of(shown), Fraction(0))

    def _witnesses(self, max_size: int | None) -> Iterator[NumberedWitness]:
        keys = sorted({key for row in self._table for key in row}, key=lambda key: (len(key), key))
        return (NumberedWitness(key) for key in keys if max_size is None or len(key) <= max_size)


class MatchingLearner(ProbabilisticLearner):
    """Proposition 3: a uniform prior, and two thirds of each likelihood on the concept's witness.

    The last third is spread over every witness that fits: evenly over sets; for multisets, evenly
    within each size, with half as much for each further size. Nothing is listed.
    """

    _own: dict[int, Key]

    def __init__(self, teacher: Teacher) -> None:
        own = {row: key_of(shown) for row, shown in teacher.shown.items()}
        vars(self).update(support=teacher.concepts, examples=teacher.examples, _own=own)

    def to_dict(self) -> dict[str, Any]:
        return {
            **_header("matching-learner", self),
            "members": jsonable([self.support[concept] for concept in self.concepts]),
            "witnesses": jsonable(
                [self._witness(NumberedWitness(key)) for _, key in sorted(self._own.items())]
            ),
        }

    def _prior(self, row: int) -> Probability:
        return Fraction(1, len(self.concepts))

    def _joint(self, row: int, shown: NumberedWitness) -> Probability:
        elements, size = self.support.matrix[row], shown.total()
        if not all(elements[column] for column, _ in shown):
            return Fraction(0)
        count = int(elements.sum())
        spread = Fraction(1, 2**count)
        if self.examples is Examples.MULTISETS and count:
            spread = Fraction(1, 2 ** (size + 1) * math.comb(count + size - 1, size))
        return (2 * (key_of(shown) == self._own[row]) + spread) / (3 * len(self.concepts))

    def _guesses(self, witnesses: Sequence[NumberedWitness]) -> list[int | None]:
        # A holder has over two thirds, and anyone else at most one third.
        holders = {key: row for row, key in self._own.items()}
        found = [holders.get(key_of(shown)) for shown in witnesses]
        others = iter(
            super()._guesses([w for w, row in zip(witnesses, found, strict=True) if row is None])
        )
        return [next(others) if row is None else row for row in found]


def _header(kind: str, learner: ProbabilisticLearner) -> dict[str, Any]:
    return {
        "kind": kind,
        "version": LEARNER_VERSION,
        "name": learner.name,
        "examples": learner.examples.value,
        "concepts": jsonable(learner.concepts),
        "domain": jsonable(learner.domain),
    }


def _as_examples(witness: Any) -> tuple[Any, ...]:
    if not isinstance(witness, Iterable):
        raise InputError(f"a witness must be a tuple of examples; got {witness!r}")
    return tuple(witness)


def _positive(value: Any, what: str) -> Probability:
    if not (checked := checked_weight(value, what)):
        raise InputError(f"{what} must be above 0")
    return checked
