"""Lower bounds on non-clashing teaching that need no solver."""

import math
from itertools import combinations, pairwise

import numpy as np
from numpy.typing import NDArray

from teachopt.classes.dimension import Evidence
from teachopt.classes.question import Answer, Question
from teachopt.classes.samples import THOROUGH_STEPS, Samples
from teachopt.classes.witnesses import counting_bound
from teachopt.core.bits import members
from teachopt.core.matrices import Floats, Mask
from teachopt.core.wording import by_number, count_of


def raise_clash_bounds(question: Question, answer: Answer) -> None:
    if question.positive:
        # Equal witnesses would clash, so a bound on the matching holds here too.
        answer.raise_bound(*counting_bound(question))
        _by_subconcepts(question, answer)
    else:
        _by_labelled_samples(question, answer)


def _by_labelled_samples(question: Question, answer: Answer) -> None:
    """Concepts whose witnesses lie in one set of m elements must differ on that set.

    So witnesses of k examples serve at most 2ᵐ · C(n, k) / C(m, k) concepts, which is least at
    m = 2k. At m = k it counts the samples themselves. docs/concepts.md has the proof.
    """
    count, width = question.matrix.shape
    # Past half of the elements, the count allows every concept that there could be.
    for size in range((width + 1) // 2):
        samples = 2**size * math.comb(width, size)
        most = 2**size * samples // math.comb(2 * size, size)
        if count <= most:
            return
        if count > samples:
            supply = by_number(samples, "is only 1 sample", f"are only {samples} samples")
            summary = (
                f"the {count} concepts need different samples, and there {supply} of size {size}"
            )
            answer.raise_bound(size + 1, Evidence("counting", summary))
        else:
            summary = (
                f"the class has {count} concepts, but with {count_of(size, 'example')} each, "
                f"at most {most} concepts on {count_of(width, 'element')} can be taught "
                "without two of them fitting each other's examples"
            )
            answer.raise_bound(size + 1, Evidence("double-counting", summary))


def _by_subconcepts(question: Question, answer: Answer) -> None:
    """A concept fits every witness of its subconcepts, so its own must rule them all out."""
    samples = Samples(question.matrix, question.positive)
    largest_first = np.argsort(-question.matrix.sum(axis=1), kind="stable")
    for concept in largest_first.tolist():
        question.run.check()
        subconcepts = samples.others(concept)
        for element in np.flatnonzero(~question.matrix[concept]).tolist():
            subconcepts &= samples.lackers[element]
        # One example for each subconcept is always enough, so their number caps this bound.
        while answer.lower < subconcepts.bit_count() and answer.lower < answer.upper:
            found = samples.view(concept).at_most(subconcepts, int(answer.lower), THOROUGH_STEPS)
            if found is None or found.sample is not None:
                break
            labels = question.labels([concept, *members(found.core)])
            summary = (
                f"it takes at least {count_of(found.lower, 'positive example')} to tell "
                f"{labels[0]!r} from the concepts that are subsets of it"
            )
            answer.raise_bound(found.lower, Evidence("subconcepts", summary, labels))


# --------------------------------------------------------------------------------------------------
# The LP-dual bound on non-clashing teaching.
#
# Give each pair of concepts a weight. An example of concept c separates pairs of total weight at
# most load(c), its heaviest. Every pair must be separated, so k · Σ load(c) ≥ Σ weights.
#
# Good weights come from a game: pairs gain weight while they are poorly separated, and each concept
# shifts its shares toward its heaviest examples. The game only proposes. The bound is computed from
# its weights rounded to whole numbers, so no constant here can make it wrong.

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
            _try_weights(question, answer, game.summed_weights, game.own.astype(float))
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


def _try_weights(question: Question, answer: Answer, weights: Floats, own: Floats) -> None:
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
            answer.raise_bound(bound, _weighted_pairs(question, whole, bound - 1, load))


def _weighted_pairs(question: Question, whole: Floats, size: int, load: int) -> Evidence:
    ones, others = np.nonzero(whole)
    weights = whole[ones, others].astype(int).tolist()
    pairs = tuple(zip(question.labels(ones), question.labels(others), weights, strict=True))
    summary = (
        f"{count_of(size, 'example')} for each concept cannot tell every pair of concepts apart: "
        f"the proof gives {count_of(len(pairs), 'pair')} a total weight of {sum(weights)}, "
        f"and the pairs that so few examples tell apart weigh at most {size * load}"
    )
    return Evidence("weighted-pairs", summary, pairs=pairs)


# --------------------------------------------------------------------------------------------------
# A lower bound by striking out witnesses that cannot stand together (path consistency).
#
# List the witnesses of one size. Two of them can be in the same teacher only if they do not clash,
# and every other concept has a witness that can be in a teacher with both. Strike out the pairs
# that fail until none does. If no pair is left, the size is too small.

# Tuning values, which keep a round to about a tenth of a second.
_MOST_LISTED_A_CONCEPT = 500
_MOST_KEPT = 1_500
# A round looks at each concept with each pair of witnesses.
_MOST_TRIPLES = 100_000_000


def raise_by_elimination(question: Question, answer: Answer) -> None:
    while answer.lower < answer.upper:
        size = int(answer.lower)
        fits = _best_witnesses(question, size)
        if fits is None or _some_pair_survives(question, fits):
            return
        summary = (
            f"with at most {count_of(size, 'example')} for each concept, every choice of "
            "examples leaves two concepts that fit each other's examples"
        )
        answer.raise_bound(size + 1, Evidence("elimination", summary))


def _best_witnesses(question: Question, size: int) -> list[Mask] | None:
    """For each concept, a row for each witness: who fits it. None if there are too many."""
    matrix = question.matrix
    room = min(_MOST_KEPT, math.isqrt(_MOST_TRIPLES // len(matrix)))
    fits: list[Mask] = []
    for own, usable in zip(matrix, question.usable, strict=True):
        question.run.check()
        elements = np.flatnonzero(usable).tolist()
        # More examples never make a clash, so only the longest witnesses matter.
        length = min(size, len(elements))
        if (
            room < len(matrix) - len(fits)
            or math.comb(len(elements), length) > _MOST_LISTED_A_CONCEPT
        ):
            return None
        samples = np.array(list(combinations(elements, length)), np.intp)
        fits.append(_minimal_rows((matrix == own).T[samples].all(axis=1)))
        room -= len(fits[-1])
    return fits if room >= 0 else None


def _minimal_rows(fitting: Mask) -> Mask:
    """A witness is needless if another is fitted by only some of the same concepts."""
    ones = fitting.astype(np.float32)
    includes = (1 - ones) @ ones.T == 0
    # Of equal rows, the first stays.
    is_earlier = np.tri(len(ones), k=-1, dtype=bool)
    return np.asarray(fitting[~(includes & (~includes.T | is_earlier)).any(axis=1)])


def _some_pair_survives(question: Question, fits: list[Mask]) -> bool:
    owners = np.repeat(np.arange(len(fits)), [len(rows) for rows in fits])
    owner_fits = np.vstack(fits)[:, owners]
    # A concept fits its own witnesses, so this also keeps two of one concept apart.
    together = ~(owner_fits & owner_fits.T)
    np.fill_diagonal(together, True)
    while True:
        before = np.count_nonzero(together)
        for start, stop in pairwise(np.searchsorted(owners, range(len(fits) + 1))):
            question.run.check()
            with_third = together[start:stop].astype(np.float32)
            together &= with_third.T.copy() @ with_third > 0
        after = np.count_nonzero(together)
        if after in (0, before):
            return bool(after)
        alive = together.diagonal()
        together, owners = together[np.ix_(alive, alive)], owners[alive]
