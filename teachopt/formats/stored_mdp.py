"""An instance's MDP as named arrays, for JSON and for archives alike."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from teachopt.formats.documents import well_formed
from teachopt.formats.sparse_parts import SPARSE_PARTS, NamedArrays, sparse_from, sparse_parts
from teachopt.problems.mdp import Mdp

MDP_PARTS = ("rewards", "discount", "start", *SPARSE_PARTS)


def mdp_parts(mdp: Mdp) -> NamedArrays:
    return {
        "rewards": mdp.rewards,
        "discount": np.array(mdp.discount),
        "start": mdp.start,
        **sparse_parts(mdp.transitions),
    }


def mdp_from(parts: Mapping[str, Any] | None) -> Mdp | None:
    if not parts:
        return None
    with well_formed("MDP"):
        return Mdp(sparse_from(parts), parts["rewards"], float(parts["discount"]), parts["start"])
