"""Teaching a chunk at a time.

A ray of the whole is a ray of its own chunk. So a chunk can be replaced by a few of its states:
the cheapest allowed one for each way of covering its rays, and any that keep a ray in sight.
"""

from collections.abc import Callable, Iterator, Sized
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from teachopt.core.errors import InputError, NotRealizableError
from teachopt.core.matrices import Indices
from teachopt.geometry.cover import CoverProblem, distinct_columns
from teachopt.lessons.chunked_instance import (
    ChunkedInstance,
    PlacedChunk,
    merged_instance,
    placed_chunks,
)
from teachopt.lessons.lesson import Lesson
from teachopt.lessons.linear_instance import LinearInstance, best_actions, sub_instance
from teachopt.lessons.question import Question, States
from teachopt.policies.menu import REMEDY, TeachingProblem, teaching_problem
from teachopt.policies.teach import find_lesson, unknown_lesson
from teachopt.solvers.run import Run
from teachopt.solvers.workers import spread


@dataclass(frozen=True)
class _Remnant:
    """The `states` that are kept of a chunk that stops before `end`. Both count in the whole."""

    states: Indices
    instance: LinearInstance
    end: int


def teach_in_chunks(chunked: ChunkedInstance, question: Question, run: Run) -> Lesson:
    """Reduce each chunk, and teach what is left."""
    total = len(chunked.chunks) if isinstance(chunked.chunks, Sized) else None
    remnants = []
    with run.stoppable(), run.stage("chunks"):
        for remnant in spread(_jobs(chunked, question, run), run):
            remnants.append(remnant)
            run.report(len(remnants), total)
        run.check()
    if run.stopped:
        return unknown_lesson(chunked.name, question, run)
    if not remnants:
        raise InputError("the ChunkedInstance has no chunks; give it at least one")
    # Only now is the number of states known, to check the indices and the costs against.
    question = question.counted(remnants[-1].end)

    ids = np.concatenate([remnant.states for remnant in remnants])
    parts = [remnant.instance for remnant in remnants]
    labels = [label for part in parts for label in part.states]
    merged = merged_instance(parts, labels, chunked.name)
    try:
        lesson = find_lesson(merged, _restricted(question, ids), run, has_every_state=False)
    except NotRealizableError as error:
        raise _in_the_whole(error, ids) from None
    return replace(
        lesson,
        states=tuple(ids[list(lesson.states)].tolist()),
        undetermined={int(ids[state]): label for state, label in lesson.undetermined.items()},
        question=question.remembered(),
        stats={**lesson.stats, "chunks": len(remnants)},
    )


def _jobs(
    chunked: ChunkedInstance, question: Question, run: Run
) -> Iterator[Callable[[Run], _Remnant]]:
    """Each has all that a worker needs to reduce one chunk."""
    for chunk in placed_chunks(chunked):
        run.check()
        if question.costs is not None and len(question.costs) < chunk.start + chunk.size:
            raise InputError(
                f"costs needs one number for each state; it has {len(question.costs)}, "
                "and the chunks have more states than that"
            )
        yield partial(_reduced, chunk, _restricted(question, chunk.ids))


def _reduced(placed: PlacedChunk, question: Question, run: Run) -> _Remnant:
    """`question` counts the chunk's states from 0."""
    chunk, ids = placed.built(), placed.ids
    try:
        problem = teaching_problem(chunk, question.tolerance, run)
    except NotRealizableError as error:
        raise _in_the_whole(error, ids) from None
    kept = _worth_keeping(chunk, question, problem)
    return _Remnant(ids[kept], sub_instance(chunk, kept), end=placed.start + placed.size)


def _in_the_whole(error: NotRealizableError, ids: Indices) -> NotRealizableError:
    """The same conflict, by indices in the whole. States cannot be set aside in chunks."""
    return NotRealizableError(str(error).removesuffix(REMEDY), ids[list(error.states)])


def _worth_keeping(
    chunk: LinearInstance, question: Question, problem: TeachingProblem | None
) -> Indices:
    if problem is None:
        return np.arange(question.count)
    # Of the states that show the same rays, the cheapest is kept. These costs make that one that
    # is already shown if there is any, and a forbidden one only if there is no other.
    costs = np.ones(question.count) if question.costs is None else np.array(question.costs)
    costs[list(question.forbidden)] = np.inf
    costs[list(question.shown)] = -1
    cheapest = distinct_columns(CoverProblem(problem.incidence(problem.directions.alive), costs))
    # Some state must stay, and one with ties keeps the form of the demonstrations.
    most_tied = best_actions(chunk).sum(axis=1).argmax() if chunk.policy.ndim == 2 else 0
    return np.union1d(cheapest, [most_tied])


def _restricted(question: Question, ids: Indices) -> Question:
    """The question for these states, counted from 0."""

    def places(states: States) -> States:
        return tuple(np.flatnonzero(np.isin(ids, states)).tolist()) if states else ()

    costs = question.costs
    if costs is not None:
        costs = tuple([costs[state] for state in ids.tolist()])
    shown, forbidden = places(question.shown), places(question.forbidden)
    return replace(question, count=len(ids), costs=costs, shown=shown, forbidden=forbidden)
