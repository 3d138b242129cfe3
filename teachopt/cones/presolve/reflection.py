"""Proposals from Douglas–Rachford steps. Nothing here is trusted until it is certified.

With Q an orthonormal basis for the columns of some rays, we want λ > 0 with λQ = y. A step is

    w = y − |z| Q,  p = |z| + w Qᵀ,  z ← max(z, 0) + w Qᵀ.

Each p solves the equations, so the first positive one is a combination. If there is none, w settles
on a direction that separates y from the rays. A batch of targets takes two matrix products a step.
"""

from typing import NamedTuple

import numpy as np

from teachopt.core.matrices import Floats, Mask
from teachopt.solvers.run import Run

# Tuning values, all of them.

_STEPS_PER_LOOK = 8
# A target that is given up goes to least squares, which costs more the more columns there are.
_COLUMNS_PER_LOOK = 4
_LEAST_LOOKS = 8
# Each axis is taken to have at least this share of the widest one's variance.
_LEAST_VARIANCE = 1e-12


class Proposals(NamedTuple):
    """For each target, where its steps ended.

    Attributes
    ----------
    inside
        Its `shares` are positive, and combine the rays to about the target.
    shares
        Where not `inside`, the largest ones mark the rays that are closest to the target.
    directions
        Where not `inside`, a direction that leads from the rays toward the target.
    """

    inside: Mask
    shares: Floats
    directions: Floats


def reflect(rays: Floats, targets: Floats, run: Run) -> Proposals:
    """Seek each target in the cone of the rays. All of them have the same last coordinate."""
    lengths = np.linalg.norm(rays, axis=1)
    scaled = rays / lengths[:, None]
    variances, axes = np.linalg.eigh(scaled.T @ scaled)
    to_basis = axes / np.sqrt(np.maximum(variances, _LEAST_VARIANCE * variances[-1]))
    basis = (scaled @ to_basis).astype(np.float32)
    transposed = basis.T.copy()
    goals = (targets @ to_basis).astype(np.float32)
    short_lengths = lengths.astype(np.float32)

    inside = np.zeros(len(targets), bool)
    shares = np.zeros((len(targets), len(rays)))
    directions = np.zeros(targets.shape)
    moving = np.arange(len(targets))
    state = goals @ transposed
    for looks_left in reversed(range(max(_LEAST_LOOKS, rays.shape[1] // _COLUMNS_PER_LOOK))):
        run.check()
        # NumPy's maximum is several times faster with an array than with a scalar.
        sizes, moves, zeros = np.zeros((3, *state.shape), np.float32)
        for _ in range(_STEPS_PER_LOOK):
            residuals = goals - np.abs(state, out=sizes) @ basis
            np.maximum(state, zeros, out=state)
            state += np.matmul(residuals, transposed, out=moves)
        sizes += moves
        positive = sizes.min(axis=1) > 0
        beyond = np.einsum("ij,ij->i", residuals, goals) > (moves * short_lengths).max(axis=1)
        ended = positive | beyond | (looks_left == 0)
        inside[moving[positive]] = True
        shares[moving[ended]] = np.where(positive[ended, None], sizes[ended], state[ended])
        directions[moving[ended]] = residuals[ended]
        moving, state, goals = moving[~ended], state[~ended], goals[~ended]
        if len(moving) == 0:
            break
    return Proposals(inside, shares / lengths, directions @ to_basis.T)
