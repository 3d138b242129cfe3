"""A lower bound by counting: concepts cannot outnumber the witnesses that fit any of them."""

import numpy as np

from teachopt.concepts.answer import TRIVIAL, Question
from teachopt.concepts.matching.witnesses import count_up_to
from teachopt.core.matrices import Indices
from teachopt.core.wording import count_of
from teachopt.problems.examples import Examples
from teachopt.results.dimension import Evidence


def counting_bound(question: Question) -> tuple[int, Evidence]:
    """The smallest concepts cannot outnumber the witnesses over the elements that they hold."""
    matrix, least = question.matrix, question.least
    multisets = question.examples is Examples.MULTISETS
    smallest_first = np.argsort(matrix.sum(axis=1), kind="stable")
    best, evidence = least, TRIVIAL
    for count, examples in _prefixes(question, smallest_first):
        # Beyond this size there is no new witness, or there are already enough for the class.
        largest = len(matrix) if multisets and examples > 0 else examples
        size = best
        while size < largest and count_up_to(examples, least, size, multisets) < count:
            size += 1
        if size > best:
            shared = count_up_to(examples, least, size - 1, multisets)
            summary = (
                f"{count_of(count, 'concept has', 'concepts share')} at most "
                f"{count_of(shared, 'witness', 'witnesses')} of size {size - 1} or less"
            )
            labels = question.labels(np.sort(smallest_first[:count]))
            best, evidence = size, Evidence("hall-violator", summary, labels)
    return best, evidence


def _prefixes(question: Question, order: Indices) -> list[tuple[int, int]]:
    """Pairs (n, m) such that the first n concepts have at most m examples among them.

    For each m, only the largest n is worth trying.
    """
    matrix = question.matrix
    count, width = matrix.shape
    if not question.positive:
        # Each element has two labels.
        return [(count, 2 * width)]
    first_holder = matrix[order].argmax(axis=0)[matrix.any(axis=0)]
    held_so_far = np.cumsum(np.bincount(first_holder, minlength=count))
    before_new_element = np.flatnonzero(np.diff(held_so_far)).tolist()
    return [(last + 1, int(held_so_far[last])) for last in [*before_new_element, count - 1]]
