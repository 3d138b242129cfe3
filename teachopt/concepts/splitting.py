"""Quick teachers from a decision tree, which splits the class by one element at a time."""

from collections.abc import Iterator
from typing import TypeAlias, TypeVar

import numpy as np

from teachopt.concepts.answer import Question, Sample
from teachopt.core.bits import row_bits
from teachopt.core.matrices import Indices, Mask
from teachopt.core.pacing import paced

_Node = TypeVar("_Node")
_Path: TypeAlias = "tuple[int, _Path] | None"
"""The splitting elements from a node up to the root. It is linked, so that nodes share it."""


def tree_teacher(question: Question, wanted: list[int]) -> dict[int, Sample]:
    """Witnesses in plan order: each rules out every later concept that differs from its own.

    The smaller side of each split shows the splitting element, and is taught first. So a labelled
    witness has at most log₂|C| examples. With positive examples, it is the holders that show it.
    """
    matrix = question.matrix
    teacher = {}
    rows = np.array(wanted, np.intp)
    # A node: its concepts, how many of them hold each element, and what they have shown so far.
    pending: list[tuple[Indices, Indices, Sample]] = [(rows, matrix[rows].sum(axis=0), ())]
    for rows, holders, sample in _popped(pending, question):
        if len(rows) == 1:
            teacher[int(rows[0])] = question.padded(int(rows[0]), sample, question.least)
            continue
        splitting = np.flatnonzero((holders > 0) & (holders < len(rows)))
        if len(splitting) == 0:
            for row in rows.tolist():
                teacher[row] = question.padded(row, sample, question.least)
            continue
        showing = holders if question.positive else np.minimum(holders, len(rows) - holders)
        element = int(splitting[showing[splitting].argmin()])
        holders_show = showing[element] == holders[element]
        shows = matrix[rows, element] == holders_show
        holders_showing = matrix[rows[shows]].sum(axis=0)
        pending.append((rows[~shows], holders - holders_showing, sample))
        pending.append((rows[shows], holders_showing, (*sample, element)))
    return teacher


def fallback_samples(question: Question, wanted: list[int]) -> dict[int, Sample]:
    """A sample that fits each wanted concept alone. It is for when no time is left to choose.

    With positive examples it is the whole concept. Otherwise it comes from the concept's path in
    a tree of the most even splits.
    """
    matrix = question.matrix
    if question.positive:
        in_turn = paced(wanted, question.run.check)
        return {row: tuple(np.flatnonzero(matrix[row]).tolist()) for row in in_turn}
    is_wanted = set(wanted)
    holder_bits = row_bits(matrix.T)
    samples = {}
    # A node: its concepts, how many of them hold each element, and its path.
    root = (np.arange(len(matrix)), matrix.sum(axis=0), None)
    pending: list[tuple[Indices, Indices, _Path]] = [root]
    for rows, holders, path in _popped(pending, question):
        minority = np.minimum(holders, len(rows) - holders)
        if minority.any():
            element = int(minority.argmax())
            holders_are_fewer = minority[element] == holders[element]
            in_minority = matrix[rows, element] == holders_are_fewer
            holders_in_minority = matrix[rows[in_minority]].sum(axis=0)
            pending.append((rows[~in_minority], holders - holders_in_minority, (element, path)))
            pending.append((rows[in_minority], holders_in_minority, (element, path)))
            continue
        row = int(rows[0])
        if row in is_wanted:
            sample = _last_splits(matrix, holder_bits, row, path)
            samples[row] = question.padded(row, sample, question.least)
    return samples


def _popped(pending: list[_Node], question: Question) -> Iterator[_Node]:
    """The last node of a stack that may grow meanwhile, until it is empty."""
    # A binary tree has fewer than twice as many nodes as leaves.
    for _ in paced(range(2 * len(question.matrix)), question.run.check):
        if not pending:
            return
        yield pending.pop()


def _last_splits(matrix: Mask, holder_bits: list[int], row: int, path: _Path) -> Sample:
    """Climb from a concept's leaf until no rival is left. The last splits say the most."""
    everyone = (1 << len(matrix)) - 1
    rivals = everyone ^ (1 << row)
    sample = []
    while rivals and path:
        element, path = path
        sample.append(element)
        rivals &= holder_bits[element] if matrix[row, element] else ~holder_bits[element]
    return tuple(sample)
