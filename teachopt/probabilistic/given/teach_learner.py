"""The smallest witness for each concept, for one given learner."""

import math
from collections.abc import Iterator
from concurrent.futures import Executor
from functools import partial

import numpy as np

from teachopt.checks.guesses import guesses_on
from teachopt.concepts.answer import STOPPED_EARLY, Answer, Question, Sample
from teachopt.core.arguments import whole_number
from teachopt.core.errors import InputError, SolverError
from teachopt.core.limits import MAX_DRAWN, MAX_WITNESS_SIZE, require_within
from teachopt.core.wording import count_of
from teachopt.probabilistic.distributions.base import ProbabilisticLearner, numbered
from teachopt.probabilistic.distributions.numbered import NumberedDistribution
from teachopt.probabilistic.distributions.sampling import SamplingDistribution
from teachopt.probabilistic.distributions.wsc import WSCLearner
from teachopt.probabilistic.given.multiset_search import MultisetSearch
from teachopt.probabilistic.given.odds import twin_of
from teachopt.probabilistic.given.set_search import SetSearch
from teachopt.probabilistic.given.small_multisets import small_multisets
from teachopt.results.dimension import GIVEN_LEARNER, Dimension, Evidence
from teachopt.results.teacher import NumberedWitness, Teacher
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
    search = _Search(question)
    run.watch("value", search.value_bounds)
    with run.stoppable(), run.stage("witnesses"):
        if isinstance(learner, WSCLearner):
            search.by_sampling(numbered(learner), max_size)
        else:
            search.by_listing(numbered(learner), max_size)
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
                self.found.setdefault(guess, _columns(shown))
            if len(self.found) == len(self.least):
                return
        for concept in self.waiting():
            if max_size is None:
                self.never[concept] = "it is the guess on no witness"
            else:
                self.least[concept] = max_size + 1

    def by_sampling(self, sampling: SamplingDistribution, max_size: int | None) -> None:
        """Use the odds that each element gives, so that few witnesses need be tried."""
        most = _DEFAULT_MOST_DRAWS if max_size is None else max_size
        self._rule_out_twins(sampling)
        if sampling.replacement and self._run.presolve:
            self._try_small_multisets(sampling, most)
        self._search_each(sampling, most)
        if not sampling.replacement:
            for concept in self.waiting():
                tried_every_set = self.least[concept] > sampling.support.matrix[concept].sum()
                if tried_every_set:
                    self.never[concept] = "it is the guess on no set of its elements"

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
            if self._run.stopped:
                answer.untaught[concept] = STOPPED_EARLY
            else:
                answer.untaught[concept] = (
                    f"not within {count_of(self.least[concept] - 1, 'example')}"
                )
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

    def _rule_out_twins(self, sampling: SamplingDistribution) -> None:
        for concept in sampling.rows:
            self._run.check()
            twin = twin_of(sampling, concept)
            if twin is not None:
                label = sampling.support.concepts[twin]
                self.never[concept] = f"{label!r} draws the same way, and has no smaller prior"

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
    """From a concept and its least size: better bounds, and any witness that is found."""
    concept, least = start
    if sampling.replacement:
        return MultisetSearch(sampling, concept, run).steps(least, most)
    elements = int(sampling.support.matrix[concept].sum())
    return SetSearch(sampling, concept, run).steps(least, min(most, elements, MAX_DRAWN))


def _columns(shown: NumberedWitness) -> Sample:
    return tuple(column for column, _ in shown.elements())
