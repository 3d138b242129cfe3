"""Every sample over a few elements, in one array.

It has an axis for each element, whose places are 0 and 1 for the two labels, and `UNSEEN`.
"""

import numpy as np
from numpy.typing import NDArray

from teachopt.core.matrices import Mask
from teachopt.core.pacing import Check

UNSEEN = 2
MOST_ELEMENTS = 16
"""3¹⁶ bytes are 43 MB."""


def _specifying(matrix: Mask, check: Check) -> Mask:
    """Whether each sample leaves at most one concept. The concepts must differ."""
    width = matrix.shape[1]
    fitting = np.zeros((2,) * width, np.uint8)
    fitting[tuple(matrix.T.astype(np.intp))] = 1
    for axis in reversed(range(width)):
        check()
        either = np.minimum(fitting.take([0], axis) + fitting.take([1], axis), 2)
        fitting = np.concatenate([fitting, either], axis)
    return fitting <= 1


def hardest_labelling(matrix: Mask, check: Check) -> tuple[Mask, int]:
    """The labelling that needs the most examples to leave at most one concept, and how many."""
    width = matrix.shape[1]
    # Each axis in turn becomes a label, which costs one example where it is shown.
    needed = np.where(_specifying(matrix, check), np.uint8(0), np.uint8(width + 1))
    for axis in range(width):
        check()
        needed = np.minimum(needed.take([0, 1], axis) + 1, needed.take([UNSEEN], axis))
    place = np.unravel_index(needed.argmax(), needed.shape)
    return np.array(place, bool), int(needed.max())


def minimal_samples(matrix: Mask, check: Check) -> NDArray[np.intp]:
    """Those that leave at most one concept, and have no example to spare. A row for each."""
    specifying = _specifying(matrix, check)
    minimal = specifying.copy()
    for axis in range(matrix.shape[1]):
        np.moveaxis(minimal, axis, 0)[:UNSEEN] &= ~np.moveaxis(specifying, axis, 0)[UNSEEN]
    return np.argwhere(minimal)
