"""One run, from its task to its row. This is what an executor is given."""

import math
from dataclasses import replace

from teachopt.bench.child import Failure, Task
from teachopt.bench.isolation import in_own_process
from teachopt.bench.judging import is_below
from teachopt.bench.machine import hardware, versions
from teachopt.bench.rows import Key, Row
from teachopt.core.labels import printable
from teachopt.core.matrices import Floats
from teachopt.solvers.outcome import Ending, Outcome
from teachopt.solvers.portable import PortableModel
from teachopt.solvers.solver import Solver


def run(key: Key, model: PortableModel, solver: Solver, plugin: bytes | None) -> Row:
    """The point is checked here, out of the solver's reach. `correct` is left for the judge."""
    reply, peak = in_own_process(Task(model.arrays, solver, plugin, key.time_limit, key.seed))
    row = Row(
        **key._asdict(),
        status="unknown",
        peak_mb=round(peak / 1e6, 1),
        versions=printable(versions(solver.name)),
        machine=printable(hardware()),
    )
    if isinstance(reply, Failure):
        return replace(row, status=reply.status, note=printable(reply.reason))
    row = replace(
        row,
        load_seconds=round(reply.load_seconds, 6),
        solve_seconds=round(reply.solve_seconds, 6),
        nodes=reply.nodes,
    )
    return _with_answer(row, reply.outcome, model)


def _with_answer(row: Row, outcome: Outcome[Floats], model: PortableModel) -> Row:
    """A row that is "optimal" or "feasible" with no objective had a point that failed."""
    ending, sense, offset = outcome.ending, model.sense, model.arrays.offset
    if ending is Ending.INFEASIBLE:
        return replace(row, status="infeasible")
    if ending is Ending.UNBOUNDED:
        return replace(row, status="unbounded")
    least = float(outcome.bound + offset) if math.isfinite(outcome.bound) else -math.inf
    objective = None if outcome.point is None else model.objective_at(outcome.point)
    # No bound is a blank, since a spreadsheet takes "-inf" for a formula.
    bound = None if least == -math.inf else sense * least + 0.0
    row = replace(row, objective=objective, bound=bound)
    if ending is Ending.OPTIMAL:
        if objective is None:
            return replace(row, status="optimal")
        if bound is None:
            return replace(row, status="optimal", bound=objective)
        if is_below(least, sense * objective, offset):
            return replace(row, status="feasible", note="it said optimal, with a gap left")
        return replace(row, status="optimal")
    if ending is Ending.TIME_LIMIT:
        # A solver that is cut short may hand over a point that it does not claim to be feasible.
        status = "unknown" if objective is None else "feasible"
        return replace(row, status=status, note="time limit")
    status = "unknown" if outcome.point is None else "feasible"
    return replace(row, status=status, note="it stopped without a proof")
