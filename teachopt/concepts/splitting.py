"""A quick recursive teacher from a decision tree: at most log₂|C| labelled examples."""

import numpy as np

from teachopt.concepts.answer import Question, Sample
from teachopt.data.matrices import Indices


def tree_teacher(question: Question, rows: Indices) -> dict[int, Sample]:
    """Witnesses in plan order: each rules out every later concept that differs from its own.

    The smaller side of each split shows the splitting element, and is taught first.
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
