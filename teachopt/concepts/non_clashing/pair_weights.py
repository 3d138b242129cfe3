"""The LP-dual bound on non-clashing teaching.

Give each pair of concepts a weight. An example of concept c separates pairs of total weight at
most load(c), its heaviest. Every pair must be separated, so k · Σ load(c) ≥ Σ weights.
"""

import numpy as np

from teachopt.concepts.answer import Answer, Question
from teachopt.core.matrices import Floats
from teachopt.results.dimension import Evidence

_MOST_CONCEPTS = 1_000
_ROUNDS, _ROUNDS_A_TRY = 400, 20


def raise_by_pair_weights(question: Question, answer: Answer) -> None:
    """Play the game between pairs and examples by optimistic multiplicative weights."""
    matrix, count = question.matrix, len(question.matrix)
    if count > _MOST_CONCEPTS:
        return
    # Columns are examples: `own` says whose they are, and `rules_out` whom they exclude.
    own = (matrix if question.positive else np.hstack([matrix, ~matrix])).astype(np.float32)
    rules_out = 1 - own
    pair_scores, example_scores = np.zeros((count, count), np.float32), -1e9 * rules_out
    np.fill_diagonal(pair_scores, -np.inf)
    shares = own / np.maximum(own.sum(axis=1, keepdims=True), 1)
    last_cover, last_load = np.zeros_like(pair_scores), np.zeros_like(own)
    mean, mean_shares = np.zeros((count, count)), np.zeros(own.shape)
    for step in range(1, _ROUNDS + 1):
        question.run.check()
        cover = shares @ rules_out.T
        cover = (cover + cover.T) * np.float32(max(answer.lower, 1))
        pair_scores -= 2 * cover - last_cover
        pair_scores -= pair_scores.max()
        weights = np.exp(np.maximum(pair_scores, -30))
        load = (weights @ rules_out) * own
        load /= np.maximum(load.max(axis=1, keepdims=True), 1e-30)
        example_scores += 2 * load - last_load
        shares = (
            np.exp(np.maximum(example_scores - example_scores.max(axis=1, keepdims=True), -30))
            * own
        )
        shares /= np.maximum(shares.sum(axis=1, keepdims=True), 1e-30)
        last_cover, last_load = cover, load
        mean += weights * (step / weights.sum())
        mean_shares += step * shares
        if step % _ROUNDS_A_TRY == 0:
            _prove(question, answer, mean, own.astype(float))
            # Fractional witnesses of the present size leave no better bound to find.
            cover = mean_shares @ rules_out.T * int(answer.lower) / (step * (step + 1) / 2)
            if answer.lower == answer.upper or (cover + cover.T + np.eye(count)).min() >= 1:
                return


def _prove(question: Question, answer: Answer, weights: Floats, own: Floats) -> None:
    # The coarsest whole weights that prove the bound make the shortest evidence.
    for precision in (10, 1000):
        half = np.rint(np.triu(weights, 1) * (precision / weights.max()))
        total, load = int(half.sum()), int((((half + half.T) @ (1 - own)) * own).max(axis=1).sum())
        if load and (bound := -(-total // load)) > answer.lower:
            ones, others = np.nonzero(half)
            sides = (
                question.labels(ones),
                question.labels(others),
                half[ones, others].astype(int).tolist(),
            )
            summary = (
                f"{len(ones)} pairs weigh {total} in all, and one example a concept "
                f"separates at most {load} of that"
            )
            answer.raise_bound(
                bound, Evidence("weighted-pairs", summary, pairs=tuple(zip(*sides, strict=True)))
            )
