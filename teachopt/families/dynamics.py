"""What the games' MDPs share: one successor an action, a discount of 0.9 and a uniform start."""

import numpy as np
from scipy import sparse

from teachopt.core.matrices import Floats, Indices
from teachopt.lessons.mdp import Mdp

GAME_OVER = -1
_DISCOUNT = 0.9


def deterministic_mdp(after: Indices, rewards: Floats) -> Mdp:
    """`after[s, a]` is the next state, or `GAME_OVER`."""
    rows = np.flatnonzero(after != GAME_OVER)
    moves = sparse.csr_array(
        (np.ones(len(rows)), (rows, after.ravel()[rows])), shape=(after.size, len(after))
    )
    return Mdp(moves, rewards, _DISCOUNT, start=np.ones(len(after)))
