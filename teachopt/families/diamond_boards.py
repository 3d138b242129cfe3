"""Pick the Right Diamond."""

from functools import partial

import numpy as np

from teachopt.data.arguments import whole_number
from teachopt.data.labels import ComputedLabels
from teachopt.data.limits import MAX_DIFFERENCES, require_within
from teachopt.data.linear_instance import LinearInstance

EDGES = (0, 3, 4, 5, 6)


def diamonds(n: int) -> LinearInstance:
    """Boards of `n` slots, each empty or holding a diamond with 3 to 6 edges.

    The target picks the diamond with the most edges, and the rightmost on a tie. The features of
    a slot are its number and its edges. A board's label lists the edges, as in "0-3-6".

    Examples
    --------
    >>> diamonds(6)
    LinearInstance('diamonds:6', states=15624, actions=6, features=2)
    """
    n = whole_number(n, "the number of slots", least=1)
    count = len(EDGES) ** min(n, 64) - 1
    require_within(count * (n - 1), MAX_DIFFERENCES, f"difference vectors of diamonds:{n}")
    features = np.empty((count, n, 2), np.int64)
    boards = np.arange(1, count + 1)
    for slot in reversed(range(n)):
        boards, digit = np.divmod(boards, len(EDGES))
        features[:, slot, 0], features[:, slot, 1] = slot + 1, np.take(EDGES, digit)
    return LinearInstance(
        features,
        n - 1 - features[:, ::-1, 1].argmax(axis=1),
        states=ComputedLabels(count, partial(_board, n)),
        actions=[f"slot {slot + 1}" for slot in range(n)],
        name=f"diamonds:{n}",
    )


def _board(n: int, state: int) -> str:
    digits = np.base_repr(state + 1, len(EDGES)).zfill(n)
    return "-".join(str(EDGES[int(digit)]) for digit in digits)
