"""The LP-dual bound on non-clashing teaching.

Give each pair of concepts a weight. An example of concept c separates pairs of total weight at
most load(c), its heaviest. Every pair must be separated, so k · Σ load(c) ≥ Σ weights.

Good weights come from a game: pairs gain weight while they are poorly separated, and each concept
shifts its shares toward its heaviest examples. The game only proposes. The bound is computed from
its weights rounded to whole numbers, so no constant here can make it wrong.
"""

import numpy as np
from numpy.typing import NDArray

from teachopt.concepts.answer import Answer, Question
from teachopt.core.matrices import Floats
from teachopt.core.wording import count_of
from teachopt.results.dimension import Evidence

# Tuning values. A round takes time in proportion to the square of the class.
_MOST_CONCEPTS = 1_000
_ROUNDS = 400
_ROUNDS_A_TRY = 20
# The heaviest pair's whole weight. The coarsest that proves the bound makes the shortest evidence.
_PRECISIONS = (10, 1000)

# Scores are logarithms. This floor keeps their exponentials clear of float32's underflow.
_LOWEST_SCORE = -30
# The score of an example that is not the concept's own: far below any that play can reach.
_FOREIGN_SCORE = -1e9
# In place of a divisor of zero.
_TINY = 1e-30


def raise_by_pair_weights(question: Question, answer: Answer) -> None:
    """Play the game, and try its weights as a proof every few rounds."""
    if len(question.matrix) > _MOST_CONCEPTS:
        return
    game = _Game(question)
    while game.rounds < _ROUNDS:
        question.run.check()
        game.play_round(max(int(answer.lower), 1))
        if game.rounds % _ROUNDS_A_TRY == 0:
            _prove(question, answer, game.summed_weights, game.own.astype(float))
            # Fractional witnesses of the present size leave no better bound to find.
            if answer.lower == answer.upper or game.separates_every_pair(int(answer.lower)):
                return


class _Game:
    """Pairs against examples, both playing optimistic multiplicative weights.

    Optimistic play counts the latest payoff twice, and takes back the one before.

    Attributes
    ----------
    own
        A row for each concept and a column for each example: 1 where the example is the concept's.
    summed_weights
        The weights of the pairs over all rounds, with round t counted t times.
    """

    def __init__(self, question: Question) -> None:
        matrix = question.matrix
        count = len(matrix)
        examples = matrix if question.positive else np.hstack([matrix, ~matrix])
        self.own: NDArray[np.float32] = examples.astype(np.float32)
        self._rules_out = 1 - self.own
        self._pair_scores = np.zeros((count, count), np.float32)
        np.fill_diagonal(self._pair_scores, -np.inf)
        self._example_scores = _FOREIGN_SCORE * self._rules_out
        # Each concept's distribution over its own examples.
        self._shares = self.own / np.maximum(self.own.sum(axis=1, keepdims=True), 1)
        self._last_separation = np.zeros_like(self._pair_scores)
        self._last_load = np.zeros_like(self.own)
        self.rounds = 0
        self.summed_weights = np.zeros((count, count))
        self._summed_shares = np.zeros(self.own.shape)

    def play_round(self, size: int) -> None:
        self.rounds += 1
        weights = self._move_pairs(size)
        self._move_examples(weights)
        self.summed_weights += weights * (self.rounds / weights.sum())
        self._summed_shares += self.rounds * self._shares

    def _move_pairs(self, size: int) -> NDArray[np.float32]:
        """Weigh most the pairs that `size` examples a concept, in its shares, separate least."""
        one_way = self._shares @ self._rules_out.T
        separation = (one_way + one_way.T) * np.float32(size)
        self._pair_scores -= 2 * separation - self._last_separation
        self._pair_scores -= self._pair_scores.max()
        self._last_separation = separation
        return np.exp(np.maximum(self._pair_scores, _LOWEST_SCORE))

    def _move_examples(self, weights: NDArray[np.float32]) -> None:
        """Give the largest shares to the examples that separate the most weight."""
        load = (weights @ self._rules_out) * self.own
        load /= np.maximum(load.max(axis=1, keepdims=True), _TINY)
        self._example_scores += 2 * load - self._last_load
        self._last_load = load
        scores = self._example_scores - self._example_scores.max(axis=1, keepdims=True)
        self._shares = np.exp(np.maximum(scores, _LOWEST_SCORE)) * self.own
        self._shares /= np.maximum(self._shares.sum(axis=1, keepdims=True), _TINY)

    def separates_every_pair(self, size: int) -> bool:
        """Whether the mean shares, times `size`, are a fractional non-clashing teacher."""
        times_counted = self.rounds * (self.rounds + 1) / 2
        one_way = self._summed_shares @ self._rules_out.T * size / times_counted
        # A concept needs no separating from itself.
        separation = one_way + one_way.T + np.eye(len(one_way))
        return bool(separation.min() >= 1)


def _prove(question: Question, answer: Answer, weights: Floats, own: Floats) -> None:
    """Round the weights, so that the sums are exact, and keep the bound if it is better."""
    for precision in _PRECISIONS:
        # Each pair once, above the diagonal.
        whole = np.rint(np.triu(weights, 1) * (precision / weights.max()))
        total = int(whole.sum())
        separated = ((whole + whole.T) @ (1 - own)) * own
        load = int(separated.max(axis=1).sum())
        if load == 0:
            continue
        bound = (total + load - 1) // load  # rounded up
        if bound > answer.lower:
            answer.raise_bound(bound, _evidence(question, whole, total, load))


def _evidence(question: Question, whole: Floats, total: int, load: int) -> Evidence:
    ones, others = np.nonzero(whole)
    weights = whole[ones, others].astype(int).tolist()
    pairs = tuple(zip(question.labels(ones), question.labels(others), weights, strict=True))
    summary = (
        f"{count_of(len(pairs), 'pair weighs', 'pairs weigh')} {total} in all, "
        f"and one example a concept separates at most {load} of that"
    )
    return Evidence("weighted-pairs", summary, pairs=pairs)
