"""A witness joint distribution, given as a table or by a teacher."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from teachopt.classes.concept_class import ConceptClass, require_concepts
from teachopt.classes.dimension import Witness
from teachopt.classes.examples import Examples, examples_from
from teachopt.classes.teacher import NumberedWitness, Teacher, in_labels, numbering
from teachopt.core.errors import InputError
from teachopt.core.labels import Label, as_label, in_order, jsonable, position
from teachopt.probabilistic.learner import (
    LEARNER_VERSION,
    Key,
    NumberedDistribution,
    ProbabilisticLearner,
    Probability,
    Weight,
    checked_weight,
    checked_witness,
    fitting_witnesses,
    key_of,
    same,
    stored,
)

# --------------------------------------------------------------------------------------------------
# A joint distribution that is listed in full.


class TableDistribution(NumberedDistribution):
    """`table[row][key]` is p(c, w). It sums to 1, and leaves out the zeros."""

    def __init__(
        self, support: ConceptClass, examples: Examples, table: list[dict[Key, Probability]]
    ) -> None:
        super().__init__(support, examples)
        self.table = table

    def prior(self, row: int) -> Probability:
        values = list(self.table[row].values())
        return math.fsum(values) if isinstance(values[0], float) else sum(values, Fraction(0))

    def weight(self, row: int, shown: NumberedWitness) -> Probability:
        return self.table[row].get(key_of(shown), Fraction(0))

    def witnesses(self, max_size: int | None) -> Iterator[NumberedWitness]:
        listed = {key for cells in self.table for key in cells}
        keys = sorted(listed, key=lambda key: (len(key), key))
        return (NumberedWitness(key) for key in keys if max_size is None or len(key) <= max_size)


# --------------------------------------------------------------------------------------------------
# The joint distribution that Proposition 3 builds from any distinct witnesses.


class MatchingDistribution(NumberedDistribution):
    """p(w | c) = 2/3 · [w is c's own witness] + 1/3 · spread(w | c), under a uniform prior."""

    def __init__(self, teacher: Teacher) -> None:
        super().__init__(teacher.concepts, teacher.examples)
        self.own_witness = {row: key_of(shown) for row, shown in teacher.items()}
        self._holder_of = {key: row for row, key in self.own_witness.items()}

    def prior(self, row: int) -> Probability:
        return Fraction(1, len(self.rows))

    def weight(self, row: int, shown: NumberedWitness) -> Probability:
        holds = self.support.matrix[row]
        if not all(holds[column] for column, _ in shown):
            return Fraction(0)
        thirds = self._spread(int(holds.sum()), shown.total())
        if key_of(shown) == self.own_witness[row]:
            thirds += 2
        return thirds / (3 * len(self.rows))

    def guesses(self, witnesses: Sequence[NumberedWitness]) -> list[int | None]:
        # A holder has over two thirds, and anyone else at most one third.
        holders = [self._holder_of.get(key_of(shown)) for shown in witnesses]
        unheld = [shown for shown, row in zip(witnesses, holders, strict=True) if row is None]
        computed = iter(super().guesses(unheld))
        return [next(computed) if row is None else row for row in holders]

    def _spread(self, elements: int, size: int) -> Fraction:
        """The chance of one fitting witness of this size, for a concept with so many elements."""
        if self.examples is Examples.MULTISETS and elements > 0:
            of_this_size = math.comb(elements + size - 1, size)
            return Fraction(1, 2 ** (size + 1) * of_this_size)
        return Fraction(1, 2**elements)


# --------------------------------------------------------------------------------------------------
# The learners that users call.

# A Mapping's keys and a function's arguments are Any here, so that users' narrower types pass.
Table = Mapping[Any, Mapping[Any, Weight]]
Likelihood = Callable[[Any, tuple[Any, ...]], Weight]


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

    _numbered: TableDistribution

    def __init__(
        self,
        table: Table,
        *,
        positive: bool = False,
        multisets: bool = False,
        domain: Iterable[object] | None = None,
        name: str | None = None,
    ) -> None:
        nested = isinstance(table, Mapping) and all(isinstance(r, Mapping) for r in table.values())
        if not nested:
            raise InputError(
                "the table must map each concept to a mapping from witness to probability"
            )
        examples = examples_from(positive, multisets)
        if domain is None:
            domain = _elements_shown(table, examples)
        # A class of empty concepts checks the labels, which are needed to read the witnesses.
        domain = ConceptClass(dict.fromkeys(table, ()), domain=domain).domain
        columns = numbering(domain)
        rows = [_read_row(concept, row, columns, examples) for concept, row in table.items()]
        total = sum(sum(row.values()) for row in rows)
        matrix = np.zeros((len(rows), len(domain)), bool)
        for holds, row in zip(matrix, rows, strict=True):
            holds[[column for key in row for column, label in key if label]] = True
        support = ConceptClass.from_matrix(matrix, concepts=table, domain=domain, name=name)
        scaled = [{key: p / total for key, p in row.items()} for row in rows]
        super().__init__(TableDistribution(support, examples, scaled))

    @classmethod
    def from_class(
        cls,
        concepts: ConceptClass,
        *,
        prior: Mapping[Any, Weight] | None = None,
        likelihood: Likelihood | None = None,
        order: Sequence[Label] | None = None,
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
        table = _likelihoods(concepts, examples_from(positive, multisets), max_size, likelihood)
        if order is not None:
            if prior is not None or likelihood is not None:
                raise InputError(
                    "order= sets the prior and the likelihood, so leave out prior= and likelihood="
                )
            # A uniform likelihood is at least 1 over the most witnesses that a concept has.
            ratio = max(map(len, table.values())) + 1
            prior = {concept: Fraction(1, ratio**rank) for rank, concept in enumerate(order)}
        for concept in prior or ():
            position(concepts.concepts, concept, "concept")  # Refuses an unknown label.
        for concept, row in table.items():
            total = sum(row.values())
            given = 1 if prior is None else prior.get(concept)
            mass = _positive(given, f"the prior of {concept!r}")
            table[concept] = {witness: mass * value / total for witness, value in row.items()}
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
        priors = [self._numbered.prior(row) for row in self._numbered.rows]
        uniform_likelihood = all(
            same(min(row.values()), max(row.values())) for row in self._numbered.table
        )
        uniform_prior = same(min(priors), max(priors))
        return ("UL" if uniform_likelihood else "FL") + ("UP" if uniform_prior else "FP")

    def to_dict(self) -> dict[str, Any]:
        table = [
            [[self._in_labels(key), stored(p)] for key, p in row.items()]
            for row in self._numbered.table
        ]
        return {**_header("joint-distribution", self), "table": jsonable(table)}


class MatchingLearner(ProbabilisticLearner):
    """Proposition 3: a uniform prior, and two thirds of each likelihood on the concept's witness.

    The last third is spread over every witness that fits: evenly over sets; for multisets, evenly
    within each size, with half as much for each further size. Nothing is listed.
    """

    _numbered: MatchingDistribution

    def __init__(self, teacher: Teacher) -> None:
        super().__init__(MatchingDistribution(teacher))

    def to_dict(self) -> dict[str, Any]:
        keys = [key for _, key in sorted(self._numbered.own_witness.items())]
        return {
            **_header("matching-learner", self),
            "members": jsonable([self.support[concept] for concept in self.concepts]),
            "witnesses": jsonable([self._in_labels(key) for key in keys]),
        }


def _header(kind: str, learner: ProbabilisticLearner) -> dict[str, Any]:
    return {
        "kind": kind,
        "version": LEARNER_VERSION,
        "name": learner.name,
        "examples": learner.examples.value,
        "concepts": jsonable(learner.concepts),
        "domain": jsonable(learner.domain),
    }


def _elements_shown(table: Table, examples: Examples) -> list[Label]:
    """The domain that a table implies. A malformed example is refused later, when it is read."""
    seen = {
        as_label(example)
        for row in table.values()
        for witness in row
        for example in _as_examples(witness)
    }
    if examples is Examples.LABELED:
        seen = {pair[0] if isinstance(pair, tuple) and pair else pair for pair in seen}
    return in_order(seen)


def _read_row(
    concept: Label, row: Mapping[Any, Weight], columns: dict[Label, int], examples: Examples
) -> dict[Key, Probability]:
    """A concept's weights that are above zero."""
    cells = {}
    for witness, weight in row.items():
        key = key_of(checked_witness(columns, examples, _as_examples(witness)))
        cells[key] = checked_weight(weight, f"p({concept!r}, {witness!r})")
    if len(cells) < len(row):
        raise InputError(f"concept {concept!r} lists one witness twice, in different orders")
    if not any(cells.values()):
        raise InputError(f"concept {concept!r} needs a witness whose probability is above 0")
    return {key: p for key, p in cells.items() if p}


def _likelihoods(
    concepts: ConceptClass, examples: Examples, max_size: int | None, likelihood: Likelihood | None
) -> dict[Label, dict[Witness, Probability]]:
    """For each concept, the unscaled weight of every witness that fits it."""
    table: dict[Label, dict[Witness, Probability]] = {concept: {} for concept in concepts}
    for shown in fitting_witnesses(concepts, examples, max_size):
        witness = in_labels(concepts.domain, shown, examples)
        columns = [column for column, _ in shown]
        labels = [label for _, label in shown]
        fits = (concepts.matrix[:, columns] == labels).all(axis=1)
        for row in np.flatnonzero(fits).tolist():
            concept = concepts.concepts[row]
            given = 1 if likelihood is None else likelihood(concept, witness)
            what = f"the likelihood of {witness} for {concept!r}"
            table[concept][witness] = _positive(given, what)
    return table


def _as_examples(witness: object) -> tuple[object, ...]:
    if not isinstance(witness, Iterable):
        raise InputError(f"a witness must be a tuple of examples; got {witness!r}")
    return tuple(witness)


def _positive(value: object, what: str) -> Probability:
    checked = checked_weight(value, what)
    if not checked:
        raise InputError(f"{what} must be above 0")
    return checked
