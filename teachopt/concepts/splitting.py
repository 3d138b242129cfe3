"""Quick teachers from a decision tree."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from teachopt.concepts.answer import Question, Sample
from teachopt.core.bits import row_bits
from teachopt.core.matrices import Indices


def tree_teacher(question: Question, rows: Indices) -> dict[int, Sample]:
    """Witnesses in plan order: each rules out every later concept that differs from its own.

    The smaller side of each split shows the splitting element, and is taught first. So a labelled
    witness has at most log₂|C| examples.
    """
    matrix, teacher = question.matrix, {}
    pending: list[tuple[Indices, Indices, Sample]] = [(rows, matrix[rows].sum(axis=0), ())]
    while pending:
        rows, holders, sample = pending.pop()
        sides = holders if question.positive else np.minimum(holders, len(rows) - holders)
        splits = np.flatnonzero((holders > 0) & (holders < len(rows)))
        if len(splits) == 0:
            teacher.update(
                {row: question.padded(row, sample, question.least) for row in rows.tolist()}
            )
            continue
        element = int(splits[sides[splits].argmin()])
        shows = matrix[rows, element] == (sides[element] == holders[element])
        counts = matrix[rows[shows]].sum(axis=0)
        pending.append((rows[~shows], holders - counts, sample))
        pending.append((rows[shows], counts, (*sample, element)))
    return teacher


def hurried_samples(question: Question, wanted: Iterable[int]) -> dict[int, Sample]:
    """A sample that fits each wanted concept alone. It is for when no time is left to choose."""
    matrix, wanted = question.matrix, set(wanted)
    if question.positive or not wanted:
        return {row: tuple(np.flatnonzero(matrix[row]).tolist()) for row in wanted}
    holders, samples = row_bits(matrix.T), {}
    pending: list[tuple[Indices, Indices, Any]] = [
        (np.arange(len(matrix)), matrix.sum(axis=0), None)
    ]
    while pending:
        rows, counts, path = pending.pop()
        sides = np.minimum(counts, len(rows) - counts)
        if sides.any():
            element = int(sides.argmax())
            fewer = matrix[rows, element] == (sides[element] == counts[element])
            part = matrix[rows[fewer]].sum(axis=0)
            pending += [
                (rows[~fewer], counts - part, (element, path)),
                (rows[fewer], part, (element, path)),
            ]
        elif (row := int(rows[0])) in wanted:
            # The last splits say the most, and often enough.
            rivals, sample = (1 << len(matrix)) - 1 ^ 1 << row, []
            while rivals and path:
                element, path = path
                sample.append(element)
                rivals &= holders[element] if matrix[row, element] else ~holders[element]
            samples[row] = question.padded(row, tuple(sample), question.least)
    return samples
