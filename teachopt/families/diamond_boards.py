"""Pick the Right Diamond."""

from collections.abc import Callable
from functools import partial

import numpy as np

from teachopt.core.arguments import whole_number
from teachopt.core.labels import ComputedLabels
from teachopt.core.limits import MAX_CHUNKED_STATES, MAX_DIFFERENCES, capped_power, require_within
from teachopt.families.dynamics import deterministic_mdp
from teachopt.lessons.chunked_instance import CHUNK_CELLS, ChunkedInstance
from teachopt.lessons.linear_instance import LinearInstance
from teachopt.lessons.mdp import Mdp

EDGES = (0, 3, 4, 5, 6)
"""What a slot may hold. Read as base-5 digits, the slots of state s spell s + 1."""
_FEATURE_COUNT = 2
_SLOT_FEATURE, _EDGES_FEATURE = range(_FEATURE_COUNT)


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
    count = _board_count(n)
    require_within(count * (n - 1), MAX_DIFFERENCES, f"difference vectors of diamonds:{n}")
    return _boards(n, 0, count, mdp=partial(_mdp, n))


def diamonds_in_chunks(n: int) -> ChunkedInstance:
    """The same boards as `diamonds`, built a chunk at a time, for sizes past memory."""
    n = whole_number(n, "the number of slots", least=1)
    count = _board_count(n)
    require_within(count, MAX_CHUNKED_STATES, f"states of diamonds:{n}")
    step = CHUNK_CELLS // (n * _FEATURE_COUNT)
    chunks = []
    for start in range(0, count, step):
        stop = min(start + step, count)
        chunks.append((stop - start, partial(_boards, n, start, stop)))
    return ChunkedInstance(chunks, f"diamonds:{n}")


def _board_count(n: int) -> int:
    """The empty board is no state."""
    return capped_power(len(EDGES), n) - 1


def _boards(n: int, start: int, stop: int, mdp: Callable[[], Mdp] | None = None) -> LinearInstance:
    """The states from `start` up to `stop`."""
    features = np.empty((stop - start, n, _FEATURE_COUNT), np.int64)
    boards = np.arange(start + 1, stop + 1)
    for slot in reversed(range(n)):
        boards, digit = np.divmod(boards, len(EDGES))
        features[:, slot, _SLOT_FEATURE] = slot + 1
        features[:, slot, _EDGES_FEATURE] = np.take(EDGES, digit)
    # argmax takes the first of a tie, so the slots are searched from the right.
    best_from_right = features[:, ::-1, _EDGES_FEATURE].argmax(axis=1)
    return LinearInstance(
        features,
        n - 1 - best_from_right,
        states=ComputedLabels(stop - start, partial(_board_label, n, start)),
        actions=[f"slot {slot + 1}" for slot in range(n)],
        feature_names=("slot", "edges"),
        name=f"diamonds:{n}",
        mdp=mdp,
    )


def _mdp(n: int) -> Mdp:
    """The right pick costs 1 and removes its diamond. Any other costs 2 and changes nothing."""
    game = diamonds(n)
    picked = game.policy
    states = np.arange(len(game.states))
    digit = np.searchsorted(EDGES, game.features[states, picked, _EDGES_FEATURE])
    place_value = len(EDGES) ** (n - 1 - picked)
    after = np.repeat(states[:, None], n, axis=1)
    # Removing the last diamond leads to state −1, which is `GAME_OVER`.
    after[states, picked] -= digit * place_value
    rewards = np.full(after.shape, -2.0)
    rewards[states, picked] = -1
    return deterministic_mdp(after, rewards)


def _board_label(n: int, start: int, state: int) -> str:
    digits = np.base_repr(start + state + 1, len(EDGES)).zfill(n)
    return "-".join(str(EDGES[int(digit)]) for digit in digits)
