"""Pick the Right Diamond."""

from collections.abc import Callable
from functools import partial

import numpy as np

from teachopt.core.arguments import whole_number
from teachopt.core.labels import ComputedLabels
from teachopt.core.limits import MAX_CHUNKED_STATES, MAX_DIFFERENCES, require_within
from teachopt.families.dynamics import deterministic_mdp
from teachopt.problems.chunked_instance import CHUNK_CELLS, ChunkedInstance
from teachopt.problems.linear_instance import LinearInstance
from teachopt.problems.mdp import Mdp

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
    return _boards(n, 0, count, mdp=partial(_mdp, n))


def diamonds_in_chunks(n: int) -> ChunkedInstance:
    """The same boards as `diamonds`, built a chunk at a time, for sizes past memory."""
    n = whole_number(n, "the number of slots", least=1)
    count, step = len(EDGES) ** min(n, 64) - 1, CHUNK_CELLS // (2 * min(n, 64))
    require_within(count, MAX_CHUNKED_STATES, f"states of diamonds:{n}")
    spans = ((start, min(start + step, count)) for start in range(0, count, step))
    return ChunkedInstance([(b - a, partial(_boards, n, a, b)) for a, b in spans], f"diamonds:{n}")


def _boards(n: int, start: int, stop: int, mdp: Callable[[], Mdp] | None = None) -> LinearInstance:
    features = np.empty((stop - start, n, 2), np.int64)
    boards = np.arange(start + 1, stop + 1)
    for slot in reversed(range(n)):
        boards, digit = np.divmod(boards, len(EDGES))
        features[:, slot, 0], features[:, slot, 1] = slot + 1, np.take(EDGES, digit)
    return LinearInstance(
        features,
        n - 1 - features[:, ::-1, 1].argmax(axis=1),
        states=ComputedLabels(stop - start, partial(_board, n, start)),
        actions=[f"slot {slot + 1}" for slot in range(n)],
        name=f"diamonds:{n}",
        mdp=mdp,
    )


def _mdp(n: int) -> Mdp:
    """The right pick costs 1 and removes its diamond. Any other costs 2 and changes nothing."""
    game = diamonds(n)
    count, picked = len(game.states), game.policy
    states, rewards = np.arange(count), np.full((count, n), -2.0)
    after = np.repeat(states[:, None], n, axis=1)
    digit = np.searchsorted(EDGES, game.features[states, picked, 1])
    after[states, picked] -= digit * len(EDGES) ** (n - 1 - picked)
    rewards[states, picked] = -1
    return deterministic_mdp(after, rewards)


def _board(n: int, start: int, state: int) -> str:
    digits = np.base_repr(start + state + 1, len(EDGES)).zfill(n)
    return "-".join(str(EDGES[int(digit)]) for digit in digits)
