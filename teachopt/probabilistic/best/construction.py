"""A ground distribution under which a given teacher teaches. docs/wsctd.md gives the proofs.

Each concept puts nearly all of its probability on its own witness. How nearly is found by
halving, with a trial of the learner at each step, so that the small probabilities stay large.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from teachopt.core.errors import LimitError
from teachopt.core.matrices import Indices
from teachopt.probabilistic.distributions.ground import Ground
from teachopt.probabilistic.distributions.wsc import WSCLearner
from teachopt.problems.examples import Examples
from teachopt.results.teacher import Teacher

_MOST_HALVINGS = 44
_GRID = 2**56


def sampling_learner(teacher: Teacher) -> WSCLearner:
    """For a teacher that has passed its measure's rule. The prior is uniform if that can teach."""
    counts = np.zeros(teacher.concepts.matrix.shape, np.int64)
    for row, shown in teacher.shown.items():
        for (column, _), count in shown.items():
            counts[row, column] = count
    replacement = teacher.examples is Examples.MULTISETS
    waiting = sorted(teacher.shown)
    for ground in (_with_replacement if replacement else _without_replacement)(teacher, counts):
        learner = WSCLearner._of(ground, teacher.concepts, replacement)
        # Those who failed last time, or a few, will most likely fail again.
        for rows in (waiting[:24], sorted(teacher.shown)):
            guesses = learner._guesses([teacher.shown[row] for row in rows])
            if waiting := [row for row, guess in zip(rows, guesses, strict=True) if guess != row]:
                break
        else:
            return learner
    raise LimitError("these witnesses are too long, or too alike, to build a learner for")


def _without_replacement(teacher: Teacher, counts: Indices) -> Iterator[Ground]:
    """The witness's elements weigh `heavy` and the others 1. Priors differ by less than 2."""
    matrix, sizes = teacher.concepts.matrix, teacher.concepts.matrix.sum(axis=1)
    equal_to = defaultdict(list)
    for row, elements in enumerate(matrix):
        equal_to[elements.tobytes()].append(row)
    # A concept that equals the witness has likelihood 1, so the holder needs a larger prior.
    levels = [0] * len(matrix)
    for row in np.lexsort(((counts > 0).sum(axis=1) == sizes, sizes)).tolist():
        beaten = [other for other in equal_to.get((counts[row] > 0).tobytes(), ()) if other != row]
        levels[row] = max((levels[other] + 1 for other in beaten), default=0)
    for row in np.flatnonzero(~counts.any(axis=1)).tolist():
        levels[row] = max(levels) + (len(matrix) > 1)
    masses = {level: 1 + Fraction(level, 2 * max(levels) + 1) for level in set(levels)}
    for halvings in range(1, _MOST_HALVINGS):
        yield Ground(np.where(counts > 0, 2**halvings, matrix), [masses[level] for level in levels])


def _with_replacement(teacher: Teacher, counts: Indices) -> Iterator[Ground]:
    """Near the witness's frequencies. Among multiples, the shorter is further off and likelier."""
    matrix, sizes = teacher.concepts.matrix, counts.sum(axis=1)
    lowest = counts // np.maximum(np.gcd.reduce(counts, axis=1), 1)[:, None]
    chains = defaultdict(list)
    for row in np.argsort(-sizes, kind="stable").tolist():
        chains[lowest[row].tobytes()].append(row)
    multiples = [chain for chain in chains.values() if len(chain) > 1]
    distance = np.ones(len(matrix))
    for chain in multiples:
        distance[chain] = np.arange(1, len(chain) + 1) / len(chain)
    frequencies = counts / np.maximum(sizes, 1)[:, None]
    outside = matrix & (counts == 0)
    spare = outside / np.maximum(outside.sum(axis=1), 1)[:, None]
    for halvings in range(1, _MOST_HALVINGS):
        losses = distance / 2**halvings
        shares = np.where(
            outside.any(axis=1)[:, None],
            frequencies + losses[:, None] * (spare - frequencies),
            frequencies,
        )
        gains = np.zeros(len(matrix))
        for chain in multiples:
            for row in chain:
                if not outside[row].any():
                    _tilt(shares[row], losses[row])
            used = counts[chain[0]] > 0
            lost = (
                -np.log(shares[chain][:, used] / frequencies[chain[0], used])
                @ frequencies[chain[0], used]
            )
            # Each prior makes up for the loss at a length halfway between two neighbors.
            gains[chain[1:]] = np.cumsum(np.diff(lost) * (sizes[chain[1:]] + sizes[chain[:-1]]) / 2)
        for row in np.flatnonzero(sizes == 0).tolist():
            # No witness has these frequencies: its first element is rarer than one example in it.
            shares[row, matrix[row].argmax()] = 1 / (matrix[row].sum() * (sizes.max() + 1))
            gains[row] = gains.max() + losses[row] / 2 * (len(matrix) > 1)
        yield _on_grid(shares, matrix, gains, halvings)


def _tilt(shares: np.ndarray, loss: float) -> None:
    """Move probability between two elements, to lose about `loss` in log-likelihood an example."""
    if len(held := np.flatnonzero(shares)) > 1:
        one, other = shares[held[:2]]
        moved = min(math.sqrt(2 * loss / (1 / one + 1 / other)), other / 2)
        shares[held[:2]] += moved, -moved


def _on_grid(shares: np.ndarray, matrix: np.ndarray, gains: np.ndarray, halvings: int) -> Ground:
    """Exact numbers, no longer than the construction's fineness needs."""
    grid = min(_GRID, 2 ** (halvings + 16))
    weights = np.maximum(np.rint(shares * grid).astype(np.int64), matrix)
    masses = {
        gain: Fraction(round(math.exp(min(gain, 30)) * grid), grid) for gain in set(gains.tolist())
    }
    return Ground(weights, [masses[gain] for gain in gains.tolist()])
