"""The smallest witness for each concept, for one given learner."""

import math
from collections.abc import Iterator
from concurrent.futures import Executor
from functools import partial

import numpy as np

from teachopt.concepts.answer import STOPPED_EARLY, Answer, Question, Sample
from teachopt.core.arguments import whole_number
from teachopt.core.errors import InputError, SolverError
from teachopt.core.limits import MAX_DRAWN, MAX_WITNESS_SIZE, require_within
from teachopt.probabilistic.distributions.base import ProbabilisticLearner
from teachopt.probabilistic.distributions.wsc import WSCLearner
from teachopt.probabilistic.given.multiset_search import MultisetSearch, small_multisets
from teachopt.probabilistic.given.odds import Odds
from teachopt.probabilistic.given.set_search import SetSearch
from teachopt.results.dimension import GIVEN_LEARNER, Dimension, Evidence
from teachopt.results.teacher import NumberedWitness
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
    with run.stoppable(), run.stage("witnesses"):
        if isinstance(learner, WSCLearner):
            search.by_sampling(learner, max_size)
        else:
            search.by_listing(learner, max_size)
    answer = search.answer()
    answer.learner, answer.asked = learner, {"max_size": max_size}
    result = answer.dimension(question, GIVEN_LEARNER)
    if learner.guesses(result.teacher.values()) != list(result.teacher):
        raise SolverError("the answer failed its check: the learner does not guess every concept")
    return result


class _Search:
    """`least[c]`: no smaller witness teaches c. `never[c]`: why none of any size does."""

    def __init__(self, question: Question) -> None:
        self._question, self._run = question, question.run
        self.least = [question.least] * len(question.matrix)
        self.found: dict[int, Sample] = {}
        self.never: dict[int, str] = {}
        self.by_solver: set[int] = set()

    def waiting(self) -> list[int]:
        return [c for c in range(len(self.least)) if c not in self.found and c not in self.never]

    def by_listing(self, learner: ProbabilisticLearner, max_size: int | None) -> None:
        for shown in learner._witnesses(max_size):
            self._run.check()
            if shown.total() >= self._question.least:
                for concept in self.waiting():
                    self.least[concept] = shown.total()
                if (concept_found := learner._guesses([shown])[0]) is not None:
                    self.found.setdefault(concept_found, _columns(shown))
            if len(self.found) == len(self.least):
                return
        for concept in self.waiting():
            if max_size is None:
                self.never[concept] = "it is the guess on no witness"
            else:
                self.least[concept] = max_size + 1

    def by_sampling(self, learner: WSCLearner, max_size: int | None) -> None:
        odds, run = Odds(learner), self._run
        for concept in range(len(self.least)):
            run.check()
            if (twin := odds.twin(concept)) is not None:
                label = learner.concepts[twin]
                self.never[concept] = f"{label!r} draws the same way, and has no smaller prior"
        most = max_size if max_size is not None else _DEFAULT_MOST_DRAWS
        if learner.replacement and run.presolve:
            for size, found in small_multisets(
                learner, self.waiting(), self._question.least, most, run
            ):
                for concept in self.waiting():
                    self.least[concept] = max(
                        self.least[concept], size if concept in found else size + 1
                    )
                self.found.update(found)
        starts = [(concept, self.least[concept]) for concept in self.waiting()]
        begun: set[int] = set()
        for (concept, _), (least, sample) in for_each(
            partial(_steps, odds, most), starts, len(starts), run
        ):
            begun.add(concept)
            run.report(len(begun), len(starts))
            self.least[concept] = max(self.least[concept], least)
            if sample is not None:
                self.found[concept] = sample
            if learner.replacement:
                self.by_solver.add(concept)
        if not learner.replacement:
            for concept in self.waiting():
                if self.least[concept] > learner.support.matrix[concept].sum():
                    self.never[concept] = "it is the guess on no set of its elements"

    def answer(self) -> Answer:
        question, answer = self._question, Answer(self.found, self._question.least)
        for concept in self.waiting():
            answer.untaught[concept] = f"not within {self.least[concept] - 1} examples"
            if self._run.stopped:
                answer.untaught[concept] = STOPPED_EARLY
        for concept, why in self.never.items():
            answer.untaught[concept] = f"never: {why}"
            labels = question.labels([concept])
            answer.raise_bound(
                math.inf, Evidence("never", f"{labels[0]!r} is never the guess: {why}", labels)
            )
        hardest = int(np.argmax(self.least))
        labels, least = question.labels([hardest]), self.least[hardest]
        summary = f"no {least - 1} examples or fewer make {labels[0]!r} the guess"
        answer.raise_bound(
            least, Evidence("search", summary, labels, (), hardest in self.by_solver)
        )
        return answer


def _steps(
    odds: Odds, most: int, start: tuple[int, int], run: Run
) -> Iterator[tuple[int, Sample | None]]:
    """From a concept and its least size: better bounds, and any witness that is found."""
    concept, least = start
    if odds.learner.replacement:
        return MultisetSearch(odds, concept, run).steps(least, most)
    elements = int(odds.learner.support.matrix[concept].sum())
    return SetSearch(odds, concept, run).steps(least, min(most, elements, MAX_DRAWN))


def _columns(shown: NumberedWitness) -> Sample:
    return tuple(column for column, _ in shown.elements())
