"""The LP-dual bound on non-clashing teaching.

Give each pair of concepts a weight. An example of concept c separates pairs of total weight at
most load(c), its heaviest. Every pair must be separated, so k · Σ load(c) ≥ Σ weights.
"""

import numpy as np
from scipy import sparse

from teachopt.concepts.answer import Answer, Question
from teachopt.data.dimension import Evidence
from teachopt.data.matrices import Floats, Indices, batches

_ALL_PAIRS = 5_000
_ROUNDS = 150
_PRECISION = 10**6


def nearest_pairs(question: Question, each: int | None = None) -> Indices:
    """Each concept with its nearest, who clash first. By default, every pair of a small class."""
    count, width = question.matrix.shape
    if each is None and (count * (count - 1) // 2 <= _ALL_PAIRS or not question.run.presolve):
        return np.column_stack(np.triu_indices(count, 1))
    signs, found = np.where(question.matrix, 1, -1).astype(np.float32), []
    each = min(count - 1, each or max(4, min(2 * width, 2 * _ALL_PAIRS // count)))
    for part in batches(count, count):
        question.run.check()
        nearest = np.argpartition(-(signs[part] @ signs.T), each, axis=1)[:, : each + 1]
        found.append(
            np.column_stack([np.repeat(np.arange(count)[part], each + 1), nearest.ravel()])
        )
    pairs = np.sort(np.vstack(found), axis=1)
    return np.unique(pairs[pairs[:, 0] < pairs[:, 1]], axis=0)


class PairWeights:
    """Proposes weights for some pairs, and raises the answer's bound by those that prove more."""

    def __init__(self, question: Question, pairs: Indices) -> None:
        self._question, self._pairs = question, pairs
        matrix, usable = question.matrix, question.usable
        differing = matrix[pairs[:, 0]] != matrix[pairs[:, 1]]
        pair, side, element = np.nonzero(differing[:, None] & usable[pairs])
        cells = pair, pairs[pair, side] * matrix.shape[1] + element
        ones = np.ones(len(pair), np.int64)
        self._separates = sparse.csr_array((ones, cells), shape=(len(pairs), matrix.size))
        self._loads = self._separates.T.tocsr()

    def by_multiplicative_weights(self, answer: Answer) -> None:
        """Concepts lean toward their heaviest examples; pairs left uncovered grow heavier."""
        count, width = self._question.matrix.shape
        separates, loads = self._separates.astype(float), self._loads.astype(float)
        weights = 1.0 / np.diff(separates.indptr) ** 3
        lean, mean = np.zeros((count, width)), np.zeros(len(weights))
        for step in range(1, _ROUNDS + 1):
            self._question.run.check()
            load = (loads @ weights).reshape(count, width)
            lean += load / np.maximum(load.max(axis=1, keepdims=True), 1e-300)
            shares = np.exp(lean - lean.max(axis=1, keepdims=True))
            covered = separates @ (shares / shares.sum(axis=1, keepdims=True)).ravel()
            weights = weights * np.exp(-0.5 * np.minimum(covered * max(answer.lower, 1), 2.5))
            weights /= weights.sum()
            mean += step * weights
            if step % 15 == 0:
                self._prove(mean, answer)

    def by_model(self, answer: Answer) -> None:
        """The duals of the model's LP relaxation are the best weights."""
        from teachopt.models.concepts import non_clashing
        from teachopt.models.parts import relaxed
        from teachopt.solvers.gateway import LoadedModel

        question = self._question
        outcome = LoadedModel(
            lambda: relaxed(non_clashing(question.matrix, self._pairs, positive=question.positive)),
            question.run,
        ).solve()
        if outcome.duals is not None:
            self._prove(np.maximum(outcome.duals[-len(self._pairs) :], 0), answer)

    def _prove(self, weights: Floats, answer: Answer) -> None:
        # The coarsest whole weights that prove the bound make the shortest evidence.
        for precision in (10, 1000, _PRECISION):
            whole = np.rint(weights / (weights.max() or 1) * precision).astype(np.int64)
            load = (self._loads @ whole).reshape(self._question.matrix.shape).max(axis=1).sum()
            if load and (bound := -int(-whole.sum() // load)) > answer.lower:
                used = np.flatnonzero(whole)
                labels = map(self._question.labels, self._pairs[used])
                summary = (
                    f"{len(used)} pairs weigh {whole.sum()} in all, and one example a concept "
                    f"separates at most {load} of that"
                )
                pairs = tuple(
                    (*pair, w) for pair, w in zip(labels, whole[used].tolist(), strict=True)
                )
                answer.raise_bound(bound, Evidence("weighted-pairs", summary, pairs=pairs))
