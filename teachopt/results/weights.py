"""A weight vector in words."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from teachopt.core.labels import Label
from teachopt.problems.feature_names import name_at

_MOST_NAMED = 6


def weights_text(weights: NDArray[Any], names: Sequence[Label] | None) -> str:
    """Each feature with its weight; of many, those that are largest in size."""
    columns = np.arange(len(weights)) if len(weights) <= _MOST_NAMED else np.flatnonzero(weights)
    largest = columns[np.argsort(-abs(weights[columns]), kind="stable")[:_MOST_NAMED]]
    terms = [f"{name_at(names, c)} = {_rounded(weights[c])}" for c in sorted(largest.tolist())]
    if len(largest) < len(columns):
        terms.append(f"and {len(columns) - len(largest)} more, none larger")
    elif len(columns) < len(weights):
        terms.append("and 0 elsewhere" if terms else "all 0")
    return ", ".join(terms)


def _rounded(weight: Any) -> str:
    # An exact weight can be too large for a float.
    return f"{Decimal(weight) if isinstance(weight, int) else weight + 0:.6g}"
