"""Non-clashing teaching of random classes: whose interval is narrowest when time is up?"""

import multiprocessing
import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec

import highspy
import numpy as np
from concepts import cadical_for, clash_model, clash_rows
from measuring import AbsentError, Row, Timing, timed

import teachopt as to

SECONDS = 20.0
Interval = tuple[int, int]


def by_cadical(matrix: np.ndarray, positive: bool) -> Iterator[Interval]:
    """Attack each end of the interval in turn, with growing budgets of conflicts."""
    clauses = [(row + 1).tolist() for row in clash_rows(matrix, positive)]
    lower, upper, conflicts, solvers = 1, matrix.shape[1], 1_000, {}
    yield lower, upper
    while lower < upper:
        before = lower, upper
        for size in {lower, upper - 1, (lower + upper) // 2}:
            if not lower <= size < upper:
                continue
            if size not in solvers:
                solvers[size] = cadical_for(clauses, matrix.shape, size)
            solvers[size].conf_budget(conflicts)
            if (found := solvers[size].solve_limited()) is not None:
                lower, upper = (lower, size) if found else (size + 1, upper)
                yield lower, upper
        conflicts *= 2 if before == (lower, upper) else 1


def by_milp(matrix: np.ndarray, positive: bool) -> Iterator[Interval]:
    highs = clash_model(matrix, positive)
    highs.setOptionValue("time_limit", SECONDS)
    yield 1, matrix.shape[1]
    highs.run()
    info, width = highs.getInfo(), matrix.shape[1]
    has_point = info.primal_solution_status == highspy.SolutionStatus.kSolutionStatusFeasible
    yield (
        int(np.ceil(max(1, info.mip_dual_bound - 1e-6))),
        round(info.objective_function_value) if has_point else width,
    )


def _report(peer: Callable, matrix: np.ndarray, positive: bool, pipe) -> None:
    for interval in peer(matrix, positive):
        pipe.send(interval)


def within_limit(peer: Callable, matrix: np.ndarray, positive: bool, grace: float) -> Timing:
    """The peer's last interval. It runs in a process of its own, since it cannot be interrupted."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe(duplex=False)
    process = context.Process(target=_report, args=(peer, matrix, positive, theirs))
    process.start()
    theirs.close()
    # The clock starts once the peer has built its model.
    interval, started = ours.recv(), time.perf_counter()
    try:
        while ours.poll(max(0, started + SECONDS + grace - time.perf_counter())):
            interval = ours.recv()
    except EOFError:
        pass
    seconds = time.perf_counter() - started
    process.kill()
    process.join()
    return Timing(seconds, interval, finished=interval[0] == interval[1])


def race(shape: tuple[int, int], seed: int, measure: str) -> list[Row]:
    if find_spec("pysat") is None:
        raise AbsentError("pip install python-sat")
    matrix = np.unique(np.random.default_rng(seed).random(shape) < 0.5, axis=0)
    concepts = to.ConceptClass.from_matrix(matrix)
    run = timed(lambda: to.dimension(concepts, measure, time_limit=SECONDS), budget=0.1)
    lower, upper = run.answer.lower_bound, run.answer.upper_bound
    ours, rows = Timing(run.seconds, (lower, upper), finished=lower == upper), []
    # HiGHS keeps its own limit, and reports only at the end.
    for name, peer, grace in [("CaDiCaL", by_cadical, 0), ("plain MILP", by_milp, SECONDS)]:
        theirs = within_limit(peer, matrix, measure.endswith("+"), grace)
        least, most = theirs.answer
        note = ["same width", "ours narrower", "OURS WIDER"][np.sign(most - least - upper + lower)]
        if least > upper or most < lower:
            note = "ANSWERS DIFFER"
        work = f"{measure} of {shape[0]} x {shape[1]}, seed {seed}"
        rows.append(Row(work, ours, name, theirs, note, is_contest=True))
    return rows


CASES = {
    f"race-{shape[0]}-{measure}-{seed}": partial(race, shape, seed, measure)
    for shape in [(60, 12), (100, 16), (200, 20), (500, 30)]
    for measure in ("nctd", "nctd+")
    for seed in range(3)
}
