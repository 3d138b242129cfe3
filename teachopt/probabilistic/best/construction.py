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
from teachopt.core.matrices import Floats, Indices, Mask
from teachopt.core.pacing import SCORES_A_CHECK, paced_chunks
from teachopt.probabilistic.distributions.ground import Ground
from teachopt.probabilistic.distributions.sampling import SamplingDistribution
from teachopt.probabilistic.distributions.wsc import WSCLearner, learner_of
from teachopt.problems.examples import Examples
from teachopt.results.teacher import Teacher

# Every ground is tried on the whole teacher, so these constants decide only whether one is found.
# Where to give up. A tuning value: a loss of 2^−43 is 9 bits above the spacing of floats near 1.
_HALVINGS = range(1, 44)
# Shares are rounded to a grid this many bits finer than the loss. A tuning value.
_GUARD_BITS = 16
# A row's weights sum to about the grid, and must fit in 64-bit integers.
_FINEST_GRID = 2**56
# Keeps a prior from overflowing while the losses are still large. A tuning value.
_LARGEST_LOG_PRIOR = 30
# How many concepts are tried before all of them are. A tuning value.
_QUICK_TRIAL = 24


def sampling_learner(teacher: Teacher) -> WSCLearner:
    """For a teacher that has passed its measure's rule. The prior is uniform if that can teach."""
    matrix = teacher.concepts.matrix
    counts = np.zeros(matrix.shape, np.int64)
    for row, shown in teacher.items():
        for (column, _), count in shown.items():
            counts[row, column] = count
    replacement = teacher.examples is Examples.MULTISETS
    grounds = _with_replacement if replacement else _without_replacement
    every_row = sorted(teacher.shown)
    failed = every_row
    for ground in grounds(matrix, counts):
        teacher.check()
        sampling = SamplingDistribution(ground, teacher.concepts, replacement=replacement)
        # Those who failed last time will most likely fail again.
        failed = _untaught(sampling, teacher, failed[:_QUICK_TRIAL])
        if not failed:
            failed = _untaught(sampling, teacher, every_row)
        if not failed:
            return learner_of(sampling)
    raise LimitError("these witnesses are too long, or too alike, to build a learner for")


def _untaught(sampling: SamplingDistribution, teacher: Teacher, rows: list[int]) -> list[int]:
    """Rows that are not the guess on their own witness: all, or enough for a quick trial."""
    failed = []
    for chunk in paced_chunks(rows, teacher.check, SCORES_A_CHECK // len(teacher.concepts)):
        guesses = sampling.guesses([teacher.shown[row] for row in chunk])
        failed += [row for row, guess in zip(chunk, guesses, strict=True) if guess != row]
        if len(failed) >= _QUICK_TRIAL:
            break
    return failed


def _without_replacement(matrix: Mask, counts: Indices) -> Iterator[Ground]:
    """The witness's elements weigh 2, then 4, 8…, and the concept's others 1."""
    in_witness = counts > 0
    levels = _prior_levels(matrix, in_witness)
    # The priors lie between 1 and 3/2, and so differ by less than the factor 2 of the proof.
    denominator = 2 * max(levels) + 1
    mass_at = {level: 1 + Fraction(level, denominator) for level in set(levels)}
    masses = [mass_at[level] for level in levels]
    light = matrix.astype(np.int64)
    for halvings in _HALVINGS:
        yield Ground(np.where(in_witness, 2**halvings, light), masses)


def _prior_levels(matrix: Mask, in_witness: Mask) -> list[int]:
    """A rank for each concept's prior, from 0.

    A concept that equals a witness has likelihood 1 on it, so the holder needs a larger prior.
    The holder of ∅ needs the largest of all.
    """
    equal_to = defaultdict(list)
    for row, elements in enumerate(matrix):
        equal_to[elements.tobytes()].append(row)
    sizes = matrix.sum(axis=1)
    shows_whole_set = in_witness.sum(axis=1) == sizes
    levels = [0] * len(matrix)
    # By size, and within a size those that show their whole set last: each after all it must beat.
    for row in np.lexsort((shows_whole_set, sizes)).tolist():
        beaten = [other for other in equal_to.get(in_witness[row].tobytes(), ()) if other != row]
        levels[row] = max((levels[other] + 1 for other in beaten), default=0)
    if len(matrix) > 1:
        for row in np.flatnonzero(~in_witness.any(axis=1)).tolist():
            levels[row] = max(levels) + 1
    return levels


def _with_replacement(matrix: Mask, counts: Indices) -> Iterator[Ground]:
    """Near the witness's frequencies. Among multiples, the shorter is further off and likelier.

    A concept's *loss* is the log-likelihood that it gives up on each example of its witness, by
    not drawing in just the witness's frequencies.
    """
    sizes = counts.sum(axis=1)
    frequencies = counts / np.maximum(sizes, 1)[:, None]
    chains = _chains_of_multiples(counts)
    relative_losses = np.ones(len(matrix))
    for chain in chains:
        relative_losses[chain] = np.arange(1, len(chain) + 1) / len(chain)
    unshown = matrix & (counts == 0)
    has_unshown = unshown.any(axis=1)
    evenly_unshown = unshown / np.maximum(unshown.sum(axis=1), 1)[:, None]
    for halvings in _HALVINGS:
        losses = relative_losses / 2**halvings
        mixed = frequencies + losses[:, None] * (evenly_unshown - frequencies)
        shares = np.where(has_unshown[:, None], mixed, frequencies)
        log_priors = np.zeros(len(matrix))
        for chain in chains:
            for row in chain:
                if not has_unshown[row]:
                    _tilt(shares[row], losses[row])
            rises = _log_prior_rises(shares[chain], frequencies[chain[0]], sizes[chain])
            log_priors[chain[1:]] = np.cumsum(rises)
        for row in np.flatnonzero(sizes == 0).tolist():
            shares[row] = _unlike_any_witness(matrix[row], int(sizes.max()))
            if len(matrix) > 1:
                log_priors[row] = log_priors.max() + losses[row] / 2
        yield _on_grid(shares, matrix, log_priors, halvings)


def _unlike_any_witness(elements: Mask, longest: int) -> Floats:
    """Shares for the holder of ∅: even, but with one element rarer than one example in `longest`.

    They stay put as the losses shrink, so that its larger prior wins on no other witness.
    """
    weights = elements.astype(float)
    weights[elements.argmax()] = 1 / (longest + 1)
    return np.asarray(weights / weights.sum())


def _chains_of_multiples(counts: Indices) -> list[list[int]]:
    """The groups of two or more rows whose witnesses have the same frequencies, longest first."""
    divisors = np.maximum(np.gcd.reduce(counts, axis=1), 1)
    lowest_terms = counts // divisors[:, None]
    chains = defaultdict(list)
    for row in np.argsort(-counts.sum(axis=1), kind="stable").tolist():
        chains[lowest_terms[row].tobytes()].append(row)
    return [chain for chain in chains.values() if len(chain) > 1]


def _log_prior_rises(shares: Floats, frequencies: Floats, sizes: Indices) -> Floats:
    """From each holder in a chain to the next, so that they tie halfway between their sizes."""
    used = frequencies > 0
    losses = -np.log(shares[:, used] / frequencies[used]) @ frequencies[used]
    return np.asarray(np.diff(losses) * (sizes[1:] + sizes[:-1]) / 2)


def _tilt(shares: Floats, loss: float) -> None:
    """Move probability between two elements, to lose about `loss` in log-likelihood an example."""
    held = np.flatnonzero(shares)
    if len(held) < 2:
        return
    one, other = held[:2]
    # To second order, moving m between the shares a and b loses m²·(1/a + 1/b)/2.
    wanted = math.sqrt(2 * loss / (1 / shares[one] + 1 / shares[other]))
    moved = min(wanted, shares[other] / 2)
    shares[one] += moved
    shares[other] -= moved


def _on_grid(shares: Floats, matrix: Mask, log_priors: Floats, halvings: int) -> Ground:
    """Exact numbers, no longer than the construction's fineness needs."""
    grid = min(_FINEST_GRID, 2 ** (halvings + _GUARD_BITS))
    weights = np.rint(shares * grid).astype(np.int64)
    # No element of a concept may be rounded away.
    weights[matrix & (weights == 0)] = 1
    mass_at = {
        log_prior: Fraction(round(math.exp(min(log_prior, _LARGEST_LOG_PRIOR)) * grid), grid)
        for log_prior in set(log_priors.tolist())
    }
    return Ground(weights, [mass_at[log_prior] for log_prior in log_priors.tolist()])
