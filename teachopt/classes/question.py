"""A question about a class, its answer in rows and columns, and the record of a measure."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from typing import SupportsInt

import numpy as np

from teachopt.classes.check.claims import Checker
from teachopt.classes.concept_class import ConceptClass
from teachopt.classes.dimension import (
    Aggregate,
    Dimension,
    Evidence,
    Guesser,
    Number,
    Witness,
    status_of,
)
from teachopt.classes.examples import Examples
from teachopt.core.labels import Label, listed
from teachopt.core.matrices import Mask, distinct_rows
from teachopt.core.pacing import Check, never_stop, paced
from teachopt.core.wording import count_of
from teachopt.solvers.run import Run

TRIVIAL = Evidence("trivial", "the lower bound is the smallest size that a witness may have")
MERGE_REMEDY = "use merge_repeats() or --merge-repeats to keep one copy of each concept"
STOPPED_EARLY = "the search stopped before it had a witness"
# Of the overtime, for a quick teacher after a stop. The rest is for its check. A tuning value.
_QUICK_TEACHER_SHARE = 0.5

Sample = tuple[int, ...]
"""The columns of a witness. The concept's own row gives their labels."""


@dataclass(frozen=True)
class Question:
    """What an algorithm is asked. To it a concept is a row of `matrix`, and an element a column.

    Attributes
    ----------
    start
        The user's checked teacher, if any. It takes the place of a worse answer.
    """

    concepts: ConceptClass
    examples: Examples
    empty_witness: bool
    run: Run
    aggregate: Aggregate = Aggregate.LARGEST
    prior: str = "free"
    start: Mapping[int, Sample] = field(default_factory=dict)

    @property
    def start_value(self) -> Number:
        return self.aggregate.of(list(map(len, self.start.values())), len(self.matrix))

    @property
    def matrix(self) -> Mask:
        return self.concepts.matrix

    @property
    def positive(self) -> bool:
        return self.examples is not Examples.LABELED

    @property
    def usable(self) -> Mask:
        """The elements that each concept may show."""
        return self.matrix if self.positive else np.ones_like(self.matrix)

    @property
    def least(self) -> int:
        """The size of the smallest witness allowed."""
        return 0 if self.empty_witness else 1

    def labels(self, rows: Iterable[SupportsInt]) -> tuple[Label, ...]:
        return tuple(self.concepts.concepts[int(row)] for row in rows)

    def padded(self, concept: int, sample: Sample, size: int) -> Sample:
        """With further examples that fit the concept, up to `size`."""
        if len(sample) >= size:
            return sample
        row = self.matrix[concept]
        spare = (i for i in range(len(row)) if i not in sample and (row[i] or not self.positive))
        return (*sample, *islice(spare, size - len(sample)))

    def witness(self, concept: int, sample: Sample) -> Witness:
        domain = self.concepts.domain
        if self.positive:
            return tuple(domain[column] for column in sorted(sample))
        return tuple((domain[i], bool(self.matrix[concept, i])) for i in sorted(sample))


QuickTeacher = Callable[[Question, list[int]], dict[int, Sample]]
"""Gives witnesses to these rows, with no search for small ones."""


@dataclass
class Answer:
    """The best teacher and lower bound so far.

    Attributes
    ----------
    samples
        Concept → its witness.
    evidence
        Why the value is at least `lower`.
    untaught
        Concept → why it has no witness.
    plan
        For recursive measures: the concepts, stage by stage.
    fixed_upper
        The upper bound, for a measure that is not the size of the largest witness.
    counts
        What the result's `stats` should also hold.
    asked
        The keywords, beyond `empty_witness`, that this answer depends on.
    """

    samples: dict[int, Sample] = field(default_factory=dict)
    lower: Number = 0
    evidence: Evidence = TRIVIAL
    untaught: dict[int, str] = field(default_factory=dict)
    plan: Sequence[Sequence[int]] | None = None
    fixed_upper: Number | None = None
    learner: Guesser | None = None
    counts: Mapping[str, object] = field(default_factory=dict)
    asked: Mapping[str, object] = field(default_factory=dict)

    @property
    def upper(self) -> Number:
        if self.fixed_upper is not None:
            return self.fixed_upper
        if self.untaught:
            return math.inf
        return max(map(len, self.samples.values()), default=0)

    def raise_bound(self, lower: Number, evidence: Evidence) -> None:
        if lower > self.lower:
            self.lower, self.evidence = lower, evidence

    def raise_by_solver(self, lower: float) -> None:
        examples = count_of(lower, "example")
        summary = f"the solver's search shows that some concept needs at least {examples}"
        self.raise_bound(lower, Evidence("solver", summary, rests_on_solver=True))

    def set_aside(self, rows: Iterable[int], evidence: Evidence) -> None:
        """Record that these concepts can have no witness, which makes the measure infinite."""
        self.untaught.update(dict.fromkeys(rows, evidence.summary))
        self.raise_bound(math.inf, evidence)

    def complete(self, question: Question, teach: QuickTeacher) -> dict[int, Sample]:
        """Add witnesses for the concepts not yet reached, and return them, if there is time."""
        rows = set(range(len(question.matrix))).difference(self.samples, self.untaught)
        if not rows:
            return {}
        job = partial(teach, question, sorted(rows))
        added = question.run.finish(job, _QUICK_TEACHER_SHARE) or {}
        self.samples.update(added)
        self.leave_untaught(rows.difference(added))
        return added

    def leave_untaught(self, rows: Iterable[int]) -> None:
        """Record that a stop left these concepts without a witness."""
        self.untaught = dict.fromkeys(rows, STOPPED_EARLY) | self.untaught

    def without_teacher(self) -> "Answer":
        """What stands if there is no time to check the witnesses."""
        bare = replace(self, samples={}, fixed_upper=None, plan=None)
        bare.leave_untaught(self.samples)
        return bare

    def dimension(self, question: Question, measure: str, check: Check = never_stop) -> Dimension:
        labels = question.concepts.concepts
        samples = paced(sorted(self.samples.items()), check)
        return Dimension(
            name=question.concepts.name,
            measure=measure,
            lower_bound=self.lower,
            upper_bound=self.upper,
            status=status_of(self.lower, self.upper),
            teacher={labels[c]: question.witness(c, s) for c, s in samples},
            untaught={labels[c]: self.untaught[c] for c in sorted(self.untaught)},
            evidence=self.evidence,
            plan=None if self.plan is None else tuple(map(question.labels, self.plan)),
            learner=self.learner,
            question={"empty_witness": question.empty_witness, **self.asked},
            stats=question.run.stats(**self.counts),
        )


AddLearner = Callable[[Question, Answer, Check], Answer]
"""Adds the learner that the answer's teacher teaches, once that has passed its rule."""


@dataclass(frozen=True)
class Measure:
    """The `algorithm` finds an answer, and the `checker`, which shares no code with it, judges it.

    Attributes
    ----------
    formulation
        The name, for `build_model`, of a complete model whose optimum is this measure.
    aggregate
        How the sizes of the witnesses add up to the value.
    learner
        For a measure whose result has a learner.
    in_profile
        Whether `profile` computes it by default. It leaves out the measures that suit only tiny
        classes, and those that are about probabilistic learners.
    """

    name: str
    examples: Examples
    algorithm: Callable[[Question], Answer]
    checker: Checker
    summary: str
    formulation: str | None = None
    aggregate: Aggregate = Aggregate.LARGEST
    learner: AddLearner | None = None
    in_profile: bool = True


def watched(question: Question, answer: Answer) -> Answer:
    """Show its bounds as progress. It has an upper one only once every concept has a witness."""

    def bounds() -> tuple[float, float]:
        is_whole = len(answer.samples) == len(question.matrix) or answer.fixed_upper is not None
        return float(answer.lower), float(answer.upper) if is_whole else math.inf

    question.run.watch("value", bounds)
    return answer


def starting_answer(question: Question) -> Answer:
    """Set aside the concepts that no witness can single out: repeats, and those with no example."""
    answer = watched(question, Answer(lower=question.least))
    _, group = distinct_rows(np.packbits(question.matrix, axis=1))
    is_repeated = np.bincount(group)[group] > 1
    repeats: dict[int, list[int]] = {}
    for row in np.flatnonzero(is_repeated).tolist():
        repeats.setdefault(group[row], []).append(row)
    for rows in repeats.values():
        labels = question.labels(rows)
        why = f"no example tells {listed(labels)} apart, as they are equal; {MERGE_REMEDY}"
        answer.set_aside(rows, Evidence("pair", why, labels[:2]))
    if not question.empty_witness:
        for row in np.flatnonzero(~question.usable.any(axis=1)).tolist():
            labels = question.labels([row])
            why = f"{labels[0]!r} has no example to show, and an empty witness is not allowed"
            answer.set_aside([row], Evidence("hall-violator", why, labels))
    return answer
