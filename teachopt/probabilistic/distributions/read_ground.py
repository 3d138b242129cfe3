"""Validating a user's ground distribution."""

import math
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Any, TypeAlias, cast

import numpy as np

from teachopt.core.alignment import own_labels, with_labels
from teachopt.core.errors import InputError, LimitError
from teachopt.core.labels import Label, checked_labels
from teachopt.core.matrices import Floats
from teachopt.core.precision import table_precision
from teachopt.probabilistic.distributions.ground import LARGEST_FLOAT, SMALLEST_FLOAT, Ground
from teachopt.probabilistic.distributions.numbers import Probability, checked_weight
from teachopt.problems.concept_class import ConceptClass, require_class_within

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
        unknown = seen.keys() - set(domain)
        if unknown:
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
            "an exact cell is beyond the range of the floats beside it; make them exact too"
        )
    weights = np.array(table, float)
    rounding = _input_rounding(given, weights)
    _, exponent = math.frexp(weights.max())
    if exponent > _LARGEST_EXPONENT:
        weights = np.ldexp(weights, _LARGEST_EXPONENT - exponent)
    masses = [math.fsum(row) for row in weights.tolist()]
    return Ground(weights, masses, rounding)


def _input_rounding(given: GroundTable, weights: Floats) -> float:
    """The relative error of the weights if they came as shorter floats, and otherwise 0."""
    has_own_type = hasattr(given, "dtype") or hasattr(given, "columns")
    original = np.asarray(given) if has_own_type else weights
    precision = table_precision(original if original.dtype.kind == "f" else weights)
    return precision.error if precision.is_short else 0.0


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
