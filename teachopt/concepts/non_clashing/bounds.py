"""Lower bounds on non-clashing teaching that need no solver."""

import math

import numpy as np

from teachopt.concepts.answer import Answer, Question
from teachopt.concepts.matching.bounds import counting_bound
from teachopt.concepts.samples import THOROUGH_STEPS, Samples
from teachopt.core.bits import members
from teachopt.results.dimension import Evidence


def raise_clash_bounds(question: Question, answer: Answer) -> None:
    if question.positive:
        # Equal witnesses would clash, so a bound on the matching holds here too.
        answer.raise_bound(*counting_bound(question))
        _by_subconcepts(question, answer)
    else:
        _by_labelled_samples(question, answer)


def _by_labelled_samples(question: Question, answer: Answer) -> None:
    """Padded to k examples, non-clashing witnesses are still distinct. So |C| ≤ 2ᵏ · C(n, k)."""
    count, width = question.matrix.shape
    size = next(k for k in range(width + 1) if count <= 2**k * math.comb(width, k))
    if size > 0:
        summary = f"there are fewer than {count} labelled samples of size {size - 1}"
        answer.raise_bound(size, Evidence("counting", summary))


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
                f"no {found.lower - 1} elements tell {labels[0]!r} from the concepts inside it"
            )
            answer.raise_bound(found.lower, Evidence("subconcepts", summary, labels))
