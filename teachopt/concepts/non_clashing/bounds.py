"""Lower bounds on non-clashing teaching that need no solver."""

import math

import numpy as np

from teachopt.concepts.answer import Answer, Question
from teachopt.concepts.matching.bounds import counting_bound
from teachopt.concepts.samples import THOROUGH_STEPS, Samples
from teachopt.core.bits import members
from teachopt.core.wording import count_of
from teachopt.results.dimension import Evidence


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
            summary = f"there are fewer than {count} labelled samples of size {size}"
            answer.raise_bound(size + 1, Evidence("counting", summary))
        else:
            summary = (
                f"witnesses of size {size} on {count_of(width, 'element')} "
                f"keep at most {most} concepts from clashing"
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
                f"it takes at least {count_of(found.lower, 'element')} to tell {labels[0]!r} "
                "from the concepts inside it"
            )
            answer.raise_bound(found.lower, Evidence("subconcepts", summary, labels))
