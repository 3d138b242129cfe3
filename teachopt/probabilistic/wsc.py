"""Witness sampling composition: a witness is drawn from its concept, an element at a time."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any, TypeAlias, cast

import numpy as np
from numpy.typing import NDArray

from teachopt.classes.concept_class import ConceptClass, require_class_within
from teachopt.classes.teacher import listed_examples
from teachopt.core.alignment import own_labels, with_labels
from teachopt.core.arguments import whole_number
from teachopt.core.errors import InputError, LimitError
from teachopt.core.frozen import ReadOnlyArrays, read_only
from teachopt.core.labels import Label, as_label, checked_labels, jsonable
from teachopt.core.precision import table_precision
from teachopt.probabilistic.learner import (
    LEARNER_VERSION,
    ProbabilisticLearner,
    Probability,
    Weight,
    as_shown,
    checked_weight,
    logarithm,
    stored,
)
from teachopt.probabilistic.sampling import (
    LARGEST_FLOAT,
    SMALLEST_FLOAT,
    Ground,
    SamplingDistribution,
)

# --------------------------------------------------------------------------------------------------
# Validating a user's ground distribution.

GroundTable: TypeAlias = Any
"""A matrix, a DataFrame, or a mapping from each concept to its row or to a mapping."""
_Labels = Iterable[object] | None

# Weights are scaled to below 2^900. Floats end at 2^1024, so no sum of weights can overflow.
_LARGEST_EXPONENT = 900


def read_ground(
    ground: GroundTable, concepts: _Labels, domain: _Labels, name: str | None
) -> tuple[Ground, ConceptClass]:
    """The distribution and its support. One float among the cells makes it all floats."""
    ground, concepts, domain = _rows_and_labels(ground, concepts, domain)
    cells = np.asarray(ground, dtype=object)
    if cells.ndim != 2 or 0 in cells.shape:
        raise InputError("ground must be a table with a row for each concept, all of one length")
    require_class_within(*cells.shape)
    concepts = checked_labels(concepts, cells.shape[0], "concepts")
    domain = checked_labels(domain, cells.shape[1], "domain")
    table = [
        [_cell(value, concept, element) for element, value in zip(domain, row, strict=True)]
        for concept, row in zip(concepts, cells.tolist(), strict=True)
    ]
    for concept, row in zip(concepts, table, strict=True):
        if not any(row):
            raise InputError(f"concept {concept!r} has only zeros; it needs an element to show")
    holds = np.array(table, object) > 0
    support = ConceptClass.from_matrix(holds, concepts=concepts, domain=domain, name=name)
    if any(isinstance(value, float) for row in table for value in row):
        return _float_ground(table, ground), support
    return _exact_ground(cast("list[list[int | Fraction]]", table)), support


def _rows_and_labels(
    ground: GroundTable, concepts: _Labels, domain: _Labels
) -> tuple[GroundTable, _Labels, _Labels]:
    """The rows, with any labels that a DataFrame or a mapping brings."""
    if not isinstance(ground, Mapping):
        return with_labels(ground, "ground", concepts, domain)
    if concepts is not None:
        raise InputError("the keys of ground name the concepts; leave out concepts=")
    rows = [row.to_dict() if own_labels([row], 0) else row for row in ground.values()]
    if all(isinstance(row, Mapping) for row in rows):
        seen = dict.fromkeys(element for row in rows for element in row)
        domain = checked_labels(seen if domain is None else domain, None, "domain")
        if unknown := seen.keys() - set(domain):
            element = next(iter(unknown))
            raise InputError(f"ground has the element {element!r}, which is not in the domain")
        require_class_within(len(rows), len(domain))
        rows = [[row.get(element, 0) for element in domain] for row in rows]
    return rows, list(ground), domain


def _cell(value: Any, concept: Label, element: Label) -> Probability:
    # Most cells are plain numbers, and need neither a Fraction nor the text of a message.
    if type(value) in (int, float) and 0 <= value < math.inf:
        plain: float = value
        return plain
    return checked_weight(value, f"q({concept!r}, {element!r})")


def _float_ground(table: list[list[Probability]], given: GroundTable) -> Ground:
    exact_cells = (
        value for row in table for value in row if value and not isinstance(value, float)
    )
    if not all(SMALLEST_FLOAT < value < LARGEST_FLOAT for value in exact_cells):
        raise LimitError(
            "ground mixes floats with a number that is too large or too small for a float; "
            "give every cell as an integer or a Fraction"
        )
    weights = np.array(table, float)
    # Weights that came as shorter floats keep the relative error of those.
    has_own_type = hasattr(given, "dtype") or hasattr(given, "columns")
    original = np.asarray(given) if has_own_type else weights
    precision = table_precision(original if original.dtype.kind == "f" else weights)
    _, exponent = math.frexp(weights.max())
    if exponent > _LARGEST_EXPONENT:
        weights = np.ldexp(weights, _LARGEST_EXPONENT - exponent)
    masses = [math.fsum(row) for row in weights.tolist()]
    return Ground(weights, masses, precision.error if precision.is_short else 0.0)


def _exact_ground(table: list[list[int | Fraction]]) -> Ground:
    """Each row in whole numbers, over its own common denominator."""
    weights = []
    masses = []
    for row in table:
        denominator = math.lcm(*(value.denominator for value in row))
        whole = [int(value * denominator) for value in row]
        weights.append(whole)
        masses.append(Fraction(sum(whole), denominator))
    return Ground(np.array(weights, object), masses)


# --------------------------------------------------------------------------------------------------
# The learner that users call.

SizePrior = Sequence[Weight] | Mapping[int, Weight] | Callable[[int], Weight] | None
_CheckedSizePrior = dict[int, Probability] | Callable[[int], Weight] | None

# How far above 1 the rounding of its terms may take the sum of a size prior. An allowance.
_SUM_TOLERANCE = 1e-9


class WSCLearner(ProbabilisticLearner, ReadOnlyArrays):
    """The learner that a ground distribution q(c, x) composes (equation 1 of the paper).

    Integers and Fractions are computed exactly. Floats are computed in logs, and two concepts
    that differ by no more than rounding are tied.

    Parameters
    ----------
    ground
        `ground[c][x]` is q(c, x), as probabilities or counts: a matrix, a DataFrame, or a
        mapping of mappings. It is scaled to sum to 1.
    replacement
        Whether a witness is a multiset drawn with replacement, or a set drawn without.
    size_prior
        r(n), the probability of a witness of size n: a list, a mapping or a function. The default
        is 1/2, 1/4, 1/8… It changes `joint`, and never a posterior or a guess.

    Examples
    --------
    >>> coins = WSCLearner([[4, 1], [1, 1], [2, 3]], replacement=True, domain="HT")
    >>> coins.guess("HH"), coins.posterior("T")[2]
    (0, Fraction(3, 5))
    """

    _numbered: SamplingDistribution
    _size_prior: _CheckedSizePrior = None

    def __init__(
        self,
        ground: GroundTable,
        *,
        replacement: bool,
        size_prior: SizePrior = None,
        concepts: Iterable[object] | None = None,
        domain: Iterable[object] | None = None,
        name: str | None = None,
    ) -> None:
        if not isinstance(replacement, bool | np.bool_):
            raise InputError(f"replacement must be True or False; got {replacement!r}")
        checked, support = read_ground(ground, concepts, domain, name)
        super().__init__(SamplingDistribution(checked, support, replacement=bool(replacement)))
        vars(self).update(_size_prior=_checked_size_prior(size_prior))

    @property
    def replacement(self) -> bool:
        return self._numbered.replacement

    @cached_property
    def ground(self) -> NDArray[Any]:
        """q as a matrix that sums to 1: Fractions if the learner is exact, otherwise floats."""
        ground = self._numbered.ground
        dtype = object if ground.exact else float
        scales = [ground.prior(row) / total for row, total in enumerate(ground.totals)]
        scaled = ground.weights.astype(dtype) * np.array(scales, dtype)[:, None]
        return read_only(np.asarray(scaled))

    def joint(
        self, concept: Label, witness: Iterable[object], *, ordered: bool = False
    ) -> Probability:
        """p(c, w), or with `ordered` the probability of the examples in just this order."""
        sampling = self._numbered
        if not sampling.ground.exact:
            return math.exp(self.log_joint(concept, witness, ordered=ordered))
        row = self._row(concept)
        sequence = self._sequence(witness)
        shown = as_shown(sequence)
        chance = sampling.chance_in_order(row, sequence) if ordered else sampling.chance(row, shown)
        return self._size_probability(len(sequence)) * sampling.prior(row) * chance

    def log_joint(
        self, concept: Label, witness: Iterable[object], *, ordered: bool = False
    ) -> float:
        """The natural logarithm of `joint`, which does not underflow."""
        sampling = self._numbered
        row = self._row(concept)
        sequence = self._sequence(witness)
        log_chance = sampling.log_chance(row, sequence, ordered=ordered)
        if log_chance == -math.inf:
            return -math.inf
        log_of_size = logarithm(self._size_probability(len(sequence)))
        return log_of_size + logarithm(sampling.prior(row)) + log_chance

    def to_dict(self) -> dict[str, Any]:
        if callable(self._size_prior):
            raise InputError("a size_prior that is a function cannot be saved; give it as a list")
        size_prior = None
        if self._size_prior is not None:
            size_prior = {str(size): stored(p) for size, p in self._size_prior.items()}
        # Floats are saved unscaled, since scaling would round them.
        ground = self._numbered.ground
        matrix = self.ground if ground.exact else ground.weights
        return {
            "kind": "wsc-learner",
            "version": LEARNER_VERSION,
            "name": self.name,
            "replacement": self.replacement,
            "concepts": jsonable(self.concepts),
            "domain": jsonable(self.domain),
            "ground": [list(map(stored, row)) for row in matrix.tolist()],
            "size_prior": size_prior,
        }

    def _sequence(self, witness: Iterable[object]) -> list[int]:
        """The columns of the examples, in the order given."""
        given = tuple(listed_examples(self._columns, witness, self.examples))
        self._read(given)  # Refuses an unknown element, and a repeat in a set.
        return [self._columns[as_label(example)] for example in given]

    def _size_probability(self, size: int) -> Probability:
        if self._size_prior is None:
            return Fraction(1, 2 ** (size + 1))
        if callable(self._size_prior):
            return checked_weight(self._size_prior(size), f"size_prior({size})")
        return self._size_prior.get(size, Fraction(0))


def learner_of(distribution: SamplingDistribution) -> WSCLearner:
    """Wrap a distribution of our own making, without reading and checking each cell again."""
    learner = WSCLearner.__new__(WSCLearner)
    ProbabilisticLearner.__init__(learner, distribution)
    return learner


def _checked_size_prior(size_prior: SizePrior) -> _CheckedSizePrior:
    if size_prior is None or callable(size_prior):
        return size_prior
    if not isinstance(size_prior, Iterable):
        raise InputError(f"size_prior must be a list, a mapping or a function; got {size_prior!r}")
    pairs = size_prior.items() if isinstance(size_prior, Mapping) else enumerate(size_prior)
    sizes = {whole_number(n, "a size"): checked_weight(p, f"size_prior[{n}]") for n, p in pairs}
    total = sum(map(float, sizes.values()))
    if not 0 < total <= 1 + _SUM_TOLERANCE:
        raise InputError(f"size_prior must sum to more than 0 and at most 1; it sums to {total:g}")
    return sizes
