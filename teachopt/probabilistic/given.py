"""The smallest witness for each concept, for one given learner."""

import math
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from itertools import combinations_with_replacement, islice

import numpy as np

from teachopt.classes.check.claims import guesses_on
from teachopt.classes.dimension import GIVEN_LEARNER, Dimension, Evidence
from teachopt.classes.question import STOPPED_EARLY, Answer, Question, Sample
from teachopt.classes.teacher import Teacher
from teachopt.core.arguments import whole_number
from teachopt.core.errors import InputError, SolverError
from teachopt.core.limits import MAX_DRAWN, MAX_WITNESS_SIZE, require_within
from teachopt.core.matrices import EPSILON, Floats, Indices, batches
from teachopt.core.pacing import Check, paced
from teachopt.core.wording import count_of
from teachopt.probabilistic.learner import (
    NumberedDistribution,
    ProbabilisticLearner,
    as_shown,
    logarithm,
    numbered,
)
from teachopt.probabilistic.sampling import Ground, SamplingDistribution
from teachopt.solvers.exact import solve_integer
from teachopt.solvers.run import Run
from teachopt.solvers.solver import Solver
from teachopt.solvers.workers import for_each

_DEFAULT_MOST_DRAWS = 1_000


def teach_learner(
    learner: ProbabilisticLearner,
    *,
    max_size: int | None = None,
    empty_witness: bool = True,
    executor: Executor | None = None,
    solver: str | Solver = "highs",
    presolve: bool = True,
    time_limit: float | None = None,
    seed: int = 0,
    progress: bool = False,
) -> Dimension:
    """Find each concept's smallest witness that makes it the learner's one guess.

    `untaught` says of each other concept either "never", with the reason, or "not within" the
    size that was searched.

    Parameters
    ----------
    learner
        A `WSCLearner` or a `JointDistribution`.
    max_size
        The largest witness to look for. The default is 1,000 with replacement, and 20 without.
    executor
        Searches for several concepts at once.

    Examples
    --------
    >>> from teachopt import WSCLearner
    >>> coins = WSCLearner([[8, 2], [5, 5], [4, 6], [2, 8]], replacement=True, domain="HT")
    >>> ["".join(witness) for witness in teach_learner(coins).teacher.values()]
    ['H', 'HT', 'HTT', 'T']
    """
    run = Run(solver, presolve, time_limit, seed, progress, executor)
    if not isinstance(learner, ProbabilisticLearner):
        raise InputError(f"teach_learner takes a learner, got {type(learner).__name__}")
    if max_size is not None:
        require_within(whole_number(max_size, "max_size"), MAX_WITNESS_SIZE, "max_size")
    question = Question(learner.support, learner.examples, bool(empty_witness), run)
    search, distribution = _Search(question), numbered(learner)
    run.watch("value", search.value_bounds)
    with run.stoppable(), run.stage("witnesses"):
        if isinstance(distribution, SamplingDistribution):
            search.by_sampling(distribution, max_size)
        else:
            search.by_listing(distribution, max_size)
    with run.stage("check"):
        search.keep_checked(learner)
    answer = search.answer()
    answer.learner = learner
    answer.asked = {"max_size": max_size}
    return answer.dimension(question, GIVEN_LEARNER)


class _Search:
    """What is known of each concept so far.

    Attributes
    ----------
    least
        No smaller witness teaches the concept.
    found
        A witness that does.
    never
        Why none of any size does.
    by_solver
        The concepts whose `least` rests on a solver's word.
    """

    def __init__(self, question: Question) -> None:
        self._question = question
        self._run = question.run
        self.least = [question.least] * len(question.matrix)
        self.found: dict[int, Sample] = {}
        self.never: dict[int, str] = {}
        self.by_solver: set[int] = set()

    def waiting(self) -> list[int]:
        return [c for c in range(len(self.least)) if c not in self.found and c not in self.never]

    def value_bounds(self) -> tuple[float, float]:
        all_are_taught = len(self.found) == len(self.least)
        return max(self.least), max(map(len, self.found.values())) if all_are_taught else math.inf

    def by_listing(self, distribution: NumberedDistribution, max_size: int | None) -> None:
        """Try every witness, smallest first."""
        for shown in distribution.witnesses(max_size):
            self._run.check()
            size = shown.total()
            if size < self._question.least:
                continue
            for concept in self.waiting():
                self.least[concept] = size
            guess = distribution.guesses([shown])[0]
            if guess is not None:
                self.found.setdefault(guess, tuple(column for column, _ in shown.elements()))
            if len(self.found) == len(self.least):
                return
        for concept in self.waiting():
            if max_size is None:
                self.never[concept] = "every witness gives another guess, or a tie"
            else:
                self.least[concept] = max_size + 1

    def by_sampling(self, sampling: SamplingDistribution, max_size: int | None) -> None:
        """Use the odds that each element gives, so that few witnesses need be tried."""
        most = _DEFAULT_MOST_DRAWS if max_size is None else max_size
        for concept in sampling.rows:
            self._run.check()
            if (twin := twin_of(sampling, concept)) is not None:
                label = sampling.support.concepts[twin]
                self.never[concept] = f"{label!r} has the same likelihoods, and no smaller prior"
        if sampling.replacement and self._run.presolve:
            self._try_small_multisets(sampling, most)
        self._search_each(sampling, most)
        if not sampling.replacement:
            for concept in self.waiting():
                tried_every_set = self.least[concept] > sampling.support.matrix[concept].sum()
                if tried_every_set:
                    self.never[concept] = "every set of its elements gives another guess, or a tie"

    def keep_checked(self, learner: ProbabilisticLearner) -> None:
        """Run the learner on each witness, and drop those that a stop leaves no time for."""
        concepts, found = learner.support, self.found
        self.found = {}

        def check_each() -> bool:
            teacher = Teacher.of_columns(concepts, found, learner.examples, self._run.check)
            for row, guess in guesses_on(teacher, learner):
                if guess != concepts.concepts[row]:
                    raise SolverError(
                        "the answer failed its check: the learner does not guess every concept"
                    )
                self.found[row] = found[row]
            return True

        self._run.finish(check_each)

    def answer(self) -> Answer:
        question = self._question
        answer = Answer(self.found, question.least)
        for concept in self.waiting():
            not_within = f"not within {count_of(self.least[concept] - 1, 'example')}"
            answer.untaught[concept] = STOPPED_EARLY if self._run.stopped else not_within
        for concept, why in self.never.items():
            answer.untaught[concept] = f"never: {why}"
            labels = question.labels([concept])
            summary = f"{labels[0]!r} is never the guess: {why}"
            answer.raise_bound(math.inf, Evidence("never", summary, labels))
        hardest = int(np.argmax(self.least))
        least = self.least[hardest]
        labels = question.labels([hardest])
        summary = f"it takes at least {count_of(least, 'example')} to make {labels[0]!r} the guess"
        by_solver = hardest in self.by_solver
        answer.raise_bound(least, Evidence("search", summary, labels, (), by_solver))
        return answer

    def _try_small_multisets(self, sampling: SamplingDistribution, most: int) -> None:
        sizes = small_multisets(sampling, self.waiting(), self._question.least, most, self._run)
        for least, found in sizes:
            self.found.update(found)
            for concept in found or self.waiting():
                self.least[concept] = max(self.least[concept], least)

    def _search_each(self, sampling: SamplingDistribution, most: int) -> None:
        starts = [(concept, self.least[concept]) for concept in self.waiting()]
        steps = for_each(partial(_steps, sampling, most), starts, len(starts), self._run)
        begun: set[int] = set()
        for (concept, _), (least, sample) in steps:
            begun.add(concept)
            self._run.report(len(begun), len(starts))
            self.least[concept] = max(self.least[concept], least)
            if sample is not None:
                self.found[concept] = sample
            if sampling.replacement:
                self.by_solver.add(concept)


def _steps(
    sampling: SamplingDistribution, most: int, start: tuple[int, int], run: Run
) -> Iterator[tuple[int, Sample | None]]:
    """Rising lower bounds for a concept, and at the end a witness if one is within `most`."""
    concept, least = start
    if sampling.replacement:
        return _multiset_steps(sampling, concept, least, most, run)
    elements = int(sampling.support.matrix[concept].sum())
    return SetSearch(sampling, concept, run).steps(least, min(most, elements, MAX_DRAWN))


# --------------------------------------------------------------------------------------------------
# How each example moves the odds of one concept against its rivals, in logs.

# Closer than this, a difference of two logs has lost too many digits, and an exact ground gives
# the ratio itself. A tuning value: between logs near 1, it leaves about 11 digits of 16.
_CANCELLED = 1e-5
# Float shares, or priors, that differ by no more than this are taken as equal. It is an allowance
# for the few roundings (a cell, its row's sum, a division, a log) on each side.
_FLOAT_ERROR = 8 * EPSILON


@dataclass(frozen=True)
class Odds:
    """One concept against each of the others.

    Attributes
    ----------
    rivals, elements
        The rows of the other concepts, and the columns that this one holds.
    head_starts
        For each rival, the log of the concept's prior over the rival's.
    gains
        For each rival and element, the log of the concept's share over the rival's. It is +inf
        where the rival lacks the element. Its sign is always right.
    """

    rivals: Indices
    elements: Indices
    head_starts: Floats
    gains: Floats


def odds_of(sampling: SamplingDistribution, concept: int, check: Check) -> Odds:
    ground = sampling.ground
    rivals = np.delete(np.arange(len(sampling.rows)), concept)
    elements = np.flatnonzero(sampling.support.matrix[concept])
    own = ground.log_shares[concept, elements]
    head_starts = ground.log_masses[concept] - ground.log_masses[rivals]
    gains = own - ground.log_shares[rivals][:, elements]
    if ground.exact:
        for rival in paced(np.flatnonzero(abs(head_starts) < _CANCELLED), check):
            head_starts[rival] = logarithm(ground.masses[concept] / ground.masses[rivals[rival]])
        for rival, place in paced(np.argwhere(abs(gains) < _CANCELLED), check):
            column = elements[place]
            ratio = ground.share(concept, column) / ground.share(rivals[rival], column)
            gains[rival, place] = logarithm(ratio)
    else:
        error = ground.rounding + _FLOAT_ERROR * (1 + abs(own))
        gains[abs(gains) <= error] = 0
    return Odds(rivals, elements, head_starts, gains)


def twin_of(sampling: SamplingDistribution, concept: int) -> int | None:
    """A rival with the same shares and no smaller prior.

    With replacement, nothing else keeps a concept from being taught: enough examples in its
    own proportions beat every other rival.
    """
    ground, matrix = sampling.ground, sampling.support.matrix
    holds = matrix[concept]
    own = ground.log_shares[concept, holds]
    same_elements = np.flatnonzero((matrix == holds).all(axis=1))
    gaps = abs(ground.log_shares[same_elements][:, holds] - own) / (1 + abs(own))
    close_shares = gaps.max(axis=1) <= _FLOAT_ERROR + ground.rounding
    candidates: list[int] = same_elements[close_shares].tolist()
    twins = (rival for rival in candidates if rival != concept and _is_twin(ground, concept, rival))
    return next(twins, None)


def _is_twin(ground: Ground, concept: int, rival: int) -> bool:
    """For a rival whose shares are the concept's, as far as floats can tell."""
    mass, rival_mass = ground.masses[concept], ground.masses[rival]
    if not ground.exact:
        return rival_mass >= mass * (1 - _FLOAT_ERROR - ground.rounding)
    columns = range(ground.weights.shape[1])
    return rival_mass >= mass and all(
        ground.share(rival, column) == ground.share(concept, column) for column in columns
    )


def teaches(sampling: SamplingDistribution, concept: int, sample: Iterable[int]) -> bool:
    """Whether the learner itself guesses the concept. Every search leaves it the last word."""
    return sampling.guesses([as_shown(sample)])[0] == concept


# --------------------------------------------------------------------------------------------------
# Presolve for witnesses with replacement: score every multiset of each small size.

# Tuning values, which decide only when the solver takes over. Work is counted in scores added up.
_WORK_OF_A_SOLVER_CALL = 5_000_000
_FIXED_WORK_OF_A_DRAW = 10_000
_MOST_EXAMPLES_LISTED = 10_000_000

# A concept whose score is this near the top, in relative terms, is put to the learner. Too wide
# an allowance only costs time, and this one is some millions of times the rounding of a sum.
_NEAR_TOP = 1e-9


def small_multisets(
    sampling: SamplingDistribution, waiting: list[int], least: int, most: int, run: Run
) -> Iterator[tuple[int, dict[int, Sample]]]:
    """Try each size in turn, while that is the cheap way.

    Yields a size and a concept that it first teaches; or, with no concept, the least size that
    could teach any of the rest.
    """
    concepts, elements = sampling.support.matrix.shape
    wanted = np.zeros(concepts, bool)
    wanted[waiting] = True
    work = 0
    for size in range(least, most + 1):
        count = math.comb(elements + size - 1, size)
        work += (count * concepts + _FIXED_WORK_OF_A_DRAW) * max(size, 1)
        solver_is_cheaper = work > _WORK_OF_A_SOLVER_CALL * wanted.sum()
        if solver_is_cheaper or count * size > _MOST_EXAMPLES_LISTED:
            return
        samples = combinations_with_replacement(range(elements), size)
        for part in batches(count, concepts):
            run.check()
            batch = np.array(list(islice(samples, part.stop - part.start)), np.intp)
            # The large arrays stay in this loop. A helper would free them all at once, and their
            # memory would go back to the system after every batch.
            scores = np.tile(sampling.ground.log_masses, (len(batch), 1))
            for draw in batch.T:
                scores += sampling.log_shares_by_element[draw]
            top = scores.max(axis=1)
            threshold = top - _NEAR_TOP * (1 + size + abs(top))
            may_win = (scores[:, wanted] >= threshold[:, None]) & np.isfinite(top)[:, None]
            near = may_win.any(axis=0)
            candidates = np.flatnonzero(wanted)[near].tolist()
            for concept, places in zip(candidates, may_win.T[near], strict=True):
                for sample in batch[places].tolist():
                    run.check()
                    if teaches(sampling, concept, sample):
                        yield size, {concept: tuple(sample)}
                        wanted[concept] = False
                        break
        yield size + 1, {}


# --------------------------------------------------------------------------------------------------
# Smallest witnesses with replacement. The log odds are linear there, so this is a MILP.

# Each model allows this many draws, or this multiple of the lower bound. A small cap keeps the
# stand-in for log 0 small, and the relaxation tight. Both are tuning values.
_LEAST_CAP = 8
_CAP_GROWTH = 4

# Each row is loosened, so that rounding, ours or the solver's, does not cut off a narrow win. The
# slack is HiGHS's default feasibility tolerance, and as much again for every so many draws, whose
# errors add up. Too much slack only costs cuts.
_ROW_SLACK = 1e-7
_DRAWS_PER_SLACK = 100


def _multiset_steps(
    sampling: SamplingDistribution, concept: int, least: int, most: int, run: Run
) -> Iterator[tuple[int, Sample | None]]:
    """The non-strict relaxation, with a cut for each candidate that the learner does not accept."""
    from teachopt.models.likelihood import likelihood_witness, read_draws

    odds = odds_of(sampling, concept, run.check)
    cuts: list[tuple[Indices, Indices]] = []
    while least <= most:
        cap = min(most, max(_LEAST_CAP, _CAP_GROWTH * least))
        build = partial(likelihood_witness, *scaled(odds, cap), cuts, least, cap, may_fail=True)
        point, bound = solve_integer(build, run)
        # Giving up costs cap + 1, and says nothing about larger witnesses.
        least = int(min(max(least, bound), cap + 1))
        sample = None
        if point is not None and least <= cap:
            counts = read_draws(point)
            candidate = tuple(np.repeat(odds.elements, counts).tolist())
            if len(candidate) >= least and teaches(sampling, concept, candidate):
                sample = candidate
            elif not run.stopped:
                cut = counts, _signs_against_strongest(sampling, odds, candidate)
                if any(np.array_equal(cut, earlier) for earlier in cuts):
                    raise SolverError(
                        f"solver {run.solver.name!r} repeated an excluded witness; try another"
                    )
                cuts.append(cut)
        yield least, sample
        if sample is not None and len(sample) == least:
            return
        run.check()


def _signs_against_strongest(sampling: SamplingDistribution, odds: Odds, failed: Sample) -> Indices:
    """A rival that this witness does not beat is not beaten by anything that helps less."""
    weights = sampling.weights(as_shown(failed))
    rivals_weights = [weights[rival] for rival in odds.rivals.tolist()]
    strongest = rivals_weights.index(max(rivals_weights))
    return np.asarray(np.sign(odds.gains[strongest]), np.intp)


def scaled(odds: Odds, most: int) -> tuple[Floats, Floats]:
    """Finite gains and head starts that exclude no true witness within `most`.

    Each rival's row is scaled so that no true gain is above 1, nor its head start above `most`.
    """
    is_finite = np.isfinite(odds.gains)
    gains = np.where(is_finite, odds.gains, 0)
    scales = np.maximum(abs(gains).max(axis=1, initial=0), abs(odds.head_starts) / max(most, 1))
    scales[scales == 0] = 1
    gains = gains / scales[:, None]
    head_starts = odds.head_starts / scales
    # An element that the rival lacks must outweigh a bad start and `most` of the worst draws.
    deficit = np.maximum(-head_starts, 0)
    worst_loss = np.maximum(-gains, 0).max(axis=1, initial=0)
    decisive = 1 + deficit + most * worst_loss
    slack = _ROW_SLACK * (1 + most / _DRAWS_PER_SLACK)
    return np.where(is_finite, gains, decisive[:, None]), head_starts + slack


# --------------------------------------------------------------------------------------------------
# Smallest witnesses without replacement. The odds are not linear there, so this is a search.

# Added in the concept's favor, so that rounding prunes no witness. Too wide an allowance only
# costs time, and this one is some millions of times the rounding of a sum.
_SLACK = 1e-9
# Stands in for larger and infinite gains when elements are ranked. It sets only the search order.
_LARGEST_RANKED_GAIN = 50


class SetSearch:
    """Tries sets by size, and skips those that some rival surely explains better.

    Each draw raises the chance of the next, as less is left to draw from. For a rival that bonus
    is at least what its lightest elements give, and for the concept at most what its heaviest
    give, which bounds the log odds by a linear sum.
    """

    def __init__(self, sampling: SamplingDistribution, concept: int, run: Run) -> None:
        self._sampling = sampling
        self._concept = concept
        self._run = run
        odds = odds_of(sampling, concept, run.check)
        usefulness = np.minimum(odds.gains, _LARGEST_RANKED_GAIN).sum(axis=0)
        order = np.argsort(-usefulness, kind="stable")
        self._elements = odds.elements[order]
        self._gains = odds.gains[:, order]
        self._head_starts = odds.head_starts
        logs = sampling.ground.log_shares
        # At n: the log of the least that the concept can have left after n draws.
        self._least_left = np.logaddexp.accumulate(np.sort(logs[concept, odds.elements]))[::-1]
        self._rivals_lightest_first = np.sort(np.exp(logs[odds.rivals][:, odds.elements]), axis=1)

    def steps(self, least: int, most: int) -> Iterator[tuple[int, Sample | None]]:
        for size in range(least, most + 1):
            if size > 0:
                sample = self._extend((), 0, self._best_head_starts(size), self._best_gains(size))
            else:
                sample = () if teaches(self._sampling, self._concept, ()) else None
            if sample is not None:
                yield size, sample
                return
            yield size + 1, None

    def _best_head_starts(self, size: int) -> Floats:
        """Against each rival, with the bonuses of `size` draws at their best for the concept."""
        own_bonus = -self._least_left[1:size].sum()
        least_drawn = np.cumsum(self._rivals_lightest_first[:, : size - 1], axis=1)
        rivals_bonus = -np.log(np.maximum(1 - least_drawn, 0) + _SLACK).sum(axis=1)
        slack = _SLACK * (1 + abs(self._head_starts))
        return np.asarray(self._head_starts + own_bonus - rivals_bonus + slack)

    def _best_gains(self, size: int) -> list[Floats]:
        """`best[n][rival, i]`: the most that n elements from place i on can add, for n < size."""
        rivals, width = self._gains.shape
        best = [np.zeros((rivals, width + 1))]
        for count in range(1, size):
            starting_at = self._gains[:, : width - count + 1] + best[-1][:, 1:]
            best.append(np.maximum.accumulate(starting_at[:, ::-1], axis=1)[:, ::-1])
        return best

    def _extend(
        self, sample: Sample, start: int, leads: Floats, best: list[Floats]
    ) -> Sample | None:
        """Fill up to `len(best)` from place `start` on. `leads` bounds the log odds so far."""
        self._run.check()
        missing = len(best) - len(sample)
        stop = len(self._elements) - missing + 1
        leads_after = leads[:, None] + self._gains[:, start:stop]
        final_leads = leads_after + best[missing - 1][:, start + 1 : stop + 1]
        # For each next element, a bound on the final log odds against the hardest rival.
        bounds = final_leads.min(axis=0, initial=np.inf)
        promising = np.argsort(-bounds, kind="stable")[: np.count_nonzero(bounds > 0)]
        for place in promising.tolist():
            longer = (*sample, int(self._elements[start + place]))
            if missing == 1:
                self._run.check()
                if teaches(self._sampling, self._concept, longer):
                    return longer
            elif found := self._extend(longer, start + place + 1, leads_after[:, place], best):
                return found
        return None
