"""Teaching a chunk at a time.

A ray of the whole is a ray of its own chunk. So a chunk can be replaced by a few of its states:
the cheapest allowed one for each way of covering its rays, and any that keep a ray in sight.
"""

from collections.abc import Callable, Iterator, Sized
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from teachopt.core.arrays import numeric_array
from teachopt.core.errors import InputError, NotRealizableError
from teachopt.core.labels import listed
from teachopt.core.matrices import Indices
from teachopt.core.precision import resolve_tolerance
from teachopt.core.status import Status
from teachopt.covering.greedy import distinct_columns
from teachopt.covering.problem import CoverProblem
from teachopt.linear.lessons import find_lesson
from teachopt.linear.problem import teaching_problem
from teachopt.problems.chunked_instance import Chunk, ChunkedInstance, sized_chunks
from teachopt.problems.constraints import Constraints, States, checked_constraints
from teachopt.problems.linear_instance import LinearInstance, best_actions, feature_rows, of_states
from teachopt.results.lesson import Lesson
from teachopt.solvers.run import Run
from teachopt.solvers.workers import spread

_UNKNOWN_COUNT = 2**62


@dataclass(frozen=True)
class _Task:
    """All that a worker needs. `constraints` count the chunk's states from 0."""

    chunk: Chunk
    start: int
    size: int
    constraints: Constraints
    tolerance: float | None


@dataclass(frozen=True)
class _Remnant:
    states: Indices
    instance: LinearInstance
    end: int
    precision: float


def teach_in_chunks(
    chunked: ChunkedInstance,
    asked: dict[str, Any],
    method: str,
    tolerance: float | None,
    run: Run,
) -> Lesson:
    count = (
        _UNKNOWN_COUNT if asked["costs"] is None else numeric_array(asked["costs"], "costs").size
    )
    constraints = checked_constraints(count, **asked)
    total, remnants = len(chunked.chunks) if isinstance(chunked.chunks, Sized) else None, []
    with run.stoppable(), run.stage("chunks"):
        tasks = _tasks(chunked, constraints, tolerance, run)
        for remnant in spread((partial(_reduced, task) for task in tasks), run):
            remnants.append(remnant)
            run.report(len(remnants), total)
        run.check()
    question = {"tolerance": tolerance, **constraints.question()}
    if run.stopped:
        nothing: dict[str, Any] = {"states": (), "demonstrations": (), "cost": 0, "lower_bound": 0}
        return Lesson(
            name=chunked.name,
            method=method,
            status=Status.UNKNOWN,
            question=question,
            stats=run.stats(),
            **nothing,
        )
    if not remnants:
        raise InputError("there are no chunks")
    checked_constraints(remnants[-1].end, **asked)
    ids = np.concatenate([remnant.states for remnant in remnants])
    precision = max(remnant.precision for remnant in remnants)
    merged = _merged([remnant.instance for remnant in remnants], chunked.name, exact=not precision)
    if resolve_tolerance(feature_rows(merged), tolerance) < precision:
        # Too few states are left to show how coarse the chunks were.
        tolerance = question["tolerance"] = precision
    try:
        lesson = find_lesson(merged, _among(constraints, ids), method, tolerance, "error", run)
    except NotRealizableError as error:
        raise _conflict(
            of_states(merged, np.array(error.states)), ids[list(error.states)]
        ) from None
    return replace(
        lesson,
        states=tuple(ids[list(lesson.states)].tolist()),
        undetermined={int(ids[state]): label for state, label in lesson.undetermined.items()},
        question=question,
        stats={**lesson.stats, "chunks": len(remnants)},
    )


def _tasks(
    chunked: ChunkedInstance, constraints: Constraints, tolerance: float | None, run: Run
) -> Iterator[_Task]:
    start = 0
    for size, chunk in sized_chunks(chunked):
        run.check()
        if constraints.costs is not None and len(constraints.costs) < start + size:
            raise InputError(
                f"costs needs a number a state; there are more than {len(constraints.costs)}"
            )
        own = _among(constraints, np.arange(start, start + size))
        yield _Task(chunk, start, size, own, tolerance)
        start += size


def _reduced(task: _Task, run: Run) -> _Remnant:
    try:
        chunk = task.chunk() if callable(task.chunk) else task.chunk
    except InputError as error:
        raise InputError(f"in the chunk that starts at state {task.start}: {error}") from error
    if not isinstance(chunk, LinearInstance) or len(chunk.states) != task.size:
        raise InputError(
            f"the chunk at state {task.start} should be a LinearInstance of {task.size} states"
        )
    first_label = task.start if chunk.states == range(task.size) else None
    try:
        kept = _worth_keeping(chunk, task, run)
    except NotRealizableError as error:
        states = np.array(error.states)
        raise _conflict(of_states(chunk, states, first_label), task.start + states) from None
    precision = resolve_tolerance(feature_rows(chunk), task.tolerance)
    return _Remnant(
        task.start + kept, of_states(chunk, kept, first_label), task.start + task.size, precision
    )


def _conflict(part: LinearInstance, states: Indices) -> NotRealizableError:
    where = f"state{'s' * (len(states) > 1)} {listed(part.states)}"
    return NotRealizableError(
        f"the policy is not realizable: no weight picks the target in {where}", states
    )


def _worth_keeping(chunk: LinearInstance, task: _Task, run: Run) -> Indices:
    problem = teaching_problem(chunk, task.tolerance, run)
    if problem is None:
        return np.arange(task.size)
    incidence, constraints = problem.incidence(problem.directions.alive), task.constraints
    costs = np.ones(task.size) if constraints.costs is None else np.array(constraints.costs)
    costs[list(constraints.forbidden)] = np.inf
    costs[list(constraints.shown)] = -1
    # Some state must stay, and one with ties keeps the form of the demonstrations.
    most_tied = best_actions(chunk).sum(axis=1).argmax() if chunk.policy.ndim == 2 else 0
    return np.union1d(distinct_columns(CoverProblem(incidence, costs)), [most_tied])


def _among(constraints: Constraints, ids: Indices) -> Constraints:
    """The constraints on these states, counted from 0."""

    def places(states: States) -> States:
        return tuple(np.flatnonzero(np.isin(ids, states)).tolist()) if states else ()

    costs = constraints.costs and tuple(map(constraints.costs.__getitem__, ids.tolist()))
    return Constraints(costs, places(constraints.shown), places(constraints.forbidden))


def _merged(parts: list[LinearInstance], name: str, *, exact: bool) -> LinearInstance:
    width, actions = parts[0].features.shape[-1], parts[0].actions
    for number, part in enumerate(parts):
        if part.features.shape[-1] != width or list(part.actions) != list(actions):
            raise InputError(f"chunk {number} has other actions or features than chunk 0")
    rows = [feature_rows(part).astype(np.int64) if exact else feature_rows(part) for part in parts]
    join: Callable[[Any], Any] = np.concatenate
    if any(map(sparse.issparse, rows)):
        join, rows = partial(sparse.vstack, format="csr"), list(map(sparse.csr_array, rows))
    features = join(rows)
    return LinearInstance(
        features if sparse.issparse(features) else features.reshape(-1, len(actions), width),
        np.concatenate(list(map(best_actions, parts))),
        available=np.concatenate([part.available for part in parts]),
        states=[label for part in parts for label in part.states],
        actions=actions,
        name=name,
    )
