"""A ground distribution q(c, x), kept as each concept's prior and its shares of the elements."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from teachopt.core.errors import InputError, LimitError
from teachopt.core.labels import checked_labels
from teachopt.core.matrices import Floats
from teachopt.core.precision import DOUBLE_TOLERANCE, resolve_tolerance
from teachopt.probabilistic.distributions.numbers import Probability, checked_weight, logarithm
from teachopt.problems.concept_class import ConceptClass, require_class_within


@dataclass(frozen=True)
class Ground:
    """q(c, x) is proportional to `masses[c] · weights[c, x] / weights[c].sum()`.

    The weights are integers when the distribution is exact, and otherwise floats.
    """

    weights: NDArray[Any]
    masses: Sequence[Probability]
    rounding: float = 0.0
    """The relative error of a weight, if it came from a shorter float than float64."""

    @property
    def exact(self) -> bool:
        return self.weights.dtype.kind != "f"

    @cached_property
    def totals(self) -> list[Any]:
        return list(self.weights.sum(axis=1).tolist())

    @cached_property
    def total_mass(self) -> Probability:
        return sum(self.masses, Fraction(0)) if self.exact else math.fsum(self.masses)

    def prior(self, row: int) -> Probability:
        return self.masses[row] / self.total_mass

    def share(self, row: int, column: int) -> Probability:
        """q(x | c)."""
        value, total = self.weights[row, column], self.totals[row]
        return Fraction(int(value), total) if self.exact else float(value / total)

    @cached_property
    def log_masses(self) -> Floats:
        """Relative to the first, so that priors that are alike have small, precise logs."""
        first = self.masses[0]
        return np.array([0.0 if mass is first else logarithm(mass / first) for mass in self.masses])

    @cached_property
    def log_shares(self) -> Floats:
        """−inf where the concept lacks the element."""
        shares = (self.weights / np.array(self.totals, self.weights.dtype)[:, None]).astype(float)
        with np.errstate(divide="ignore"):
            logs = np.log(shares)
        for row, column in np.argwhere((shares < 1e-300) & (self.weights > 0)).tolist():
            logs[row, column] = math.log(self.weights[row, column]) - math.log(self.totals[row])
        return np.asarray(logs)


def read_ground(
    ground: Any, concepts: Iterable[Any] | None, domain: Iterable[Any] | None, name: str | None
) -> tuple[Ground, ConceptClass]:
    """Validate a matrix, a DataFrame or a mapping of mappings."""
    ground, concepts, domain = _unpacked(ground, concepts, domain)
    cells = np.asarray(ground, dtype=object)
    if cells.ndim != 2 or 0 in cells.shape:
        raise InputError("ground must be a table with a row for each concept, all of one length")
    require_class_within(*cells.shape)
    rows = checked_labels(concepts, cells.shape[0], "concepts")
    columns = checked_labels(domain, cells.shape[1], "domain")
    table = [
        [_cell(value, concept, element) for element, value in zip(columns, row, strict=True)]
        for concept, row in zip(rows, cells.tolist(), strict=True)
    ]
    for concept, row in zip(rows, table, strict=True):
        if not any(row):
            raise InputError(f"concept {concept!r} has only zeros; it needs an element to show")
    support = ConceptClass.from_matrix(
        np.array(table, object) > 0, concepts=rows, domain=columns, name=name
    )
    if any(isinstance(value, float) for row in table for value in row):
        return _float_ground(table, ground), support
    return _exact_ground(table), support


def _unpacked(ground: Any, concepts: Any, domain: Any) -> tuple[Any, Any, Any]:
    """The rows, with any labels that a DataFrame or a mapping brings."""
    if hasattr(ground, "columns"):
        concepts = ground.index if concepts is None else concepts
        domain = ground.columns if domain is None else domain
    elif isinstance(ground, Mapping):
        if concepts is not None:
            raise InputError("the keys of ground name the concepts; leave out concepts=")
        concepts, ground = list(ground), list(ground.values())
        if all(isinstance(row, Mapping) for row in ground):
            seen = dict.fromkeys(x for row in ground for x in row)
            domain = checked_labels(seen if domain is None else domain, None, "domain")
            for element in seen.keys() - set(domain):
                raise InputError(f"ground has the element {element!r}, which is not in the domain")
            ground = [[row.get(x, 0) for x in domain] for row in ground]
    return ground, concepts, domain


def _float_ground(table: list[list[Any]], ground: Any) -> Ground:
    if not all(
        1e-300 < value < 1e300
        for row in table
        for value in row
        if value and not isinstance(value, float)
    ):
        raise LimitError(
            "an exact cell is beyond the range of the floats beside it; make them exact too"
        )
    weights = np.array(table, float)
    given = (
        np.asarray(ground) if hasattr(ground, "dtype") or hasattr(ground, "columns") else weights
    )
    error = resolve_tolerance(given if given.dtype.kind == "f" else weights, None)
    weights = np.ldexp(weights, -max(0, math.frexp(weights.max())[1] - 900))
    return Ground(
        weights,
        [math.fsum(row) for row in weights.tolist()],
        error * (error > DOUBLE_TOLERANCE),
    )


def _exact_ground(table: list[list[Any]]) -> Ground:
    scales = [math.lcm(*(value.denominator for value in row)) for row in table]
    whole = [
        [int(value * scale) for value in row] for row, scale in zip(table, scales, strict=True)
    ]
    masses = [Fraction(sum(row), scale) for row, scale in zip(whole, scales, strict=True)]
    return Ground(np.array(whole, object), masses)


def _cell(value: Any, concept: Any, element: Any) -> Any:
    if type(value) in (int, float) and 0 <= value < math.inf:
        return value
    return checked_weight(value, f"q({concept!r}, {element!r})")
