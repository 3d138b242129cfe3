"""`benchmark`: every solver on every problem, all checked and named before any run."""

import math
import os
import pickle
import sys
import unicodedata
import warnings
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from concurrent.futures import Executor, Future, wait
from contextlib import closing
from dataclasses import asdict, replace
from functools import partial
from numbers import Real
from typing import TypeAlias

import cloudpickle
import pandas as pd

from teachopt.bench.isolation import Failure, Task, in_own_process, stop_servers
from teachopt.bench.judge import Facts, Problem, judged, with_answer
from teachopt.bench.machine import hardware, versions
from teachopt.bench.report import page, scores
from teachopt.bench.results import COLUMNS, Key, Ledger, Row
from teachopt.core.arguments import non_negative, one_of, whole_number
from teachopt.core.contents import naming
from teachopt.core.errors import InputError, SolverError, TeachoptError
from teachopt.core.files import (
    PathLike,
    WriteError,
    as_path,
    require_writable,
    without_gzip,
    write_text,
)
from teachopt.core.labels import printable
from teachopt.core.wording import by_number, count_of
from teachopt.library.entries import PREFIX, entry
from teachopt.models.parts import Model
from teachopt.solvers.portable import PortableModel, from_file, from_model
from teachopt.solvers.pyomo import own_plugin
from teachopt.solvers.solver import Solver, usable_solver

Source: TypeAlias = "Model | PathLike"
Sources: TypeAlias = "Source | Iterable[Source] | Mapping[str, Source]"
Solvers: TypeAlias = str | Solver | Iterable[str | Solver]

_KINDS = f"a Pyomo model, an .lp or .mps path, or {PREFIX}NAME"
_TYPES = {
    **dict.fromkeys(("objective", "bound", "gap", "peak_mb"), float),
    **dict.fromkeys(("load_seconds", "solve_seconds", "cpu_seconds"), float),
    "correct": "boolean",
    "nodes": "Int64",
}
_SECONDS_BETWEEN_LOOKS = 0.1


class UnsavedRunsError(InputError):
    """The results or the report could not be written. `runs` has the rows that were finished."""

    runs: pd.DataFrame


def benchmark(
    problems: Sources,
    solvers: Solvers,
    *,
    time_limit: float | None = 60.0,
    repeat: int = 1,
    results: PathLike | None = None,
    report: PathLike | None = None,
    seed: int | Iterable[int] = 0,
    known: Mapping[str, float] | None = None,
    executor: Executor | None = None,
    progress: bool = False,
) -> pd.DataFrame:
    """Race solvers on the same complete models, each run in a process of its own.

    Parameters
    ----------
    problems
        Linear Pyomo models, `.lp` or `.mps` paths, or `library:` names. A mapping names them.
    solvers
        Names, or `Solver` objects.
    time_limit
        Seconds for each run, or None for no limit. A run that overstays is killed.
    repeat
        How often each run is made.
    results
        A CSV file that gets each row as it comes. Runs that it already holds are not made again.
    report
        An HTML file for the summary, a performance profile, the rows, versions and hardware.
    seed
        The solvers' random seed. With several, each run is made with each.
    known
        A problem's name → its true optimum, to which every answer is then held.
    executor
        Spreads the runs.
    progress
        Print a line for each run on standard error.

    Returns
    -------
    DataFrame
        A row a run. `attrs["summary"]` has each solver's number solved and shifted geometric mean,
        over all seeds and `by_seed`. `attrs["problems"]` has each problem's size and known optimum.
        A wrong answer has `correct` False and its reason in `note`, and raises a warning.

    Examples
    --------
    >>> from teachopt import build_model, families
    >>> runs = benchmark([build_model(families.polygon_tower(6), "set-cover")], ["highs"])
    >>> runs[["problem", "solver", "status", "objective", "correct"]]
         problem solver   status  objective  correct
    0  set-cover  highs  optimal        3.0     True
    """
    limit = math.inf if time_limit is None else non_negative(time_limit, "time_limit")
    repeats = range(1, whole_number(repeat, "repeat", least=1) + 1)
    seeds = _checked_seeds(seed)
    if executor is not None and (isinstance(executor, type) or not hasattr(executor, "submit")):
        raise InputError(f"executor must be a concurrent.futures.Executor; got {executor!r}")
    entrants = named_solvers(solvers)
    plugins = {solver.name: _packed_plugin(solver.name) for solver in entrants.values()}
    by_name = {problem.name: problem for problem in named_problems(problems)}
    by_name |= _with_known(by_name, {} if known is None else known)
    require_writable([results, report], [one.path for one in by_name.values() if one.path])
    ledger = Ledger(None if results is None else as_path(results))
    entrants = {_as_stored(label, solver, ledger): solver for label, solver in entrants.items()}
    plan = [
        Key(problem.name, problem.digest, label, limit, one_seed, number)
        for problem in by_name.values()
        for one_seed in seeds
        for number in repeats
        for label in entrants
    ]
    facts = {name: problem.facts() for name, problem in by_name.items()}
    for problem in by_name.values():
        _judge_again(problem, ledger)
    jobs = [
        partial(run, key, by_name[key.problem].model, entrants[key.solver], plugins)
        for key in plan
        if key not in ledger.rows
    ]
    done = len(plan) - len(jobs)
    if progress and done:
        kept = f"{done} of {count_of(len(plan), 'run')} {by_number(done, 'is', 'are')}"
        print(f"{kept} already in {results}", file=sys.stderr)
    wrong_before = {key for key, row in ledger.rows.items() if row.is_wrong} - set(plan)
    try:
        with closing(_as_they_finish(jobs, executor)) as finished:
            for count, row in enumerate(finished, done + 1):
                problem = by_name[row.problem]
                ledger.add(judged(row, problem, [*_rows_on(problem, ledger), row]))
                _judge_again(problem, ledger)
                if progress:
                    print(f"[{count}/{len(plan)}] {_brief(ledger.rows[row.key])}", file=sys.stderr)
        rows = [ledger.rows[key] for key in plan]
        if report is not None:
            write_text(report, page(rows, facts))
    except WriteError as error:
        unsaved = UnsavedRunsError(str(error))
        unsaved.runs = _frame([ledger.rows[key] for key in plan if key in ledger.rows], facts)
        raise unsaved from error
    finally:
        stop_servers()
        # Also after Ctrl-C, and for an earlier call's row that this call has refuted.
        for key, row in ledger.rows.items():
            if row.is_wrong and key not in wrong_before:
                message = f"WRONG ANSWER from {row.solver} on {row.problem}: {row.note}"
                warnings.warn(message, stacklevel=2)
    return _frame(rows, facts)


def _checked_seeds(seed: object) -> list[int]:
    given = seed if isinstance(seed, Iterable) and not isinstance(seed, str) else [seed]
    seeds = [whole_number(one, "seed") for one in given]
    if not seeds or len(set(seeds)) < len(seeds):
        raise InputError(f"seed must list different seeds, and at least one; got {seeds}")
    return seeds


def _with_known(problems: Mapping[str, Problem], known: Mapping[str, float]) -> dict[str, Problem]:
    if not isinstance(known, Mapping):
        raise InputError(f'known must be a mapping such as {{"mine": 18}}; got {known!r:.60}')
    changed: dict[str, Problem] = {}
    for name, value in known.items():
        problem = problems[one_of(_as_cell(str(name)), problems, "problem in known")]
        if isinstance(value, bool) or not isinstance(value, Real) or math.isnan(value):
            raise InputError(f"the known optimum of {name} must be a number; got {value!r}")
        changed[problem.name] = replace(problem, lower=float(value), upper=float(value))
    return changed


def _frame(rows: list[Row], facts: Mapping[str, Facts]) -> pd.DataFrame:
    frame = pd.DataFrame(map(asdict, rows), columns=COLUMNS).astype(_TYPES)
    frame.attrs["summary"] = {solver: asdict(score) for solver, score in scores(rows).items()}
    frame.attrs["problems"] = {name: asdict(own) for name, own in facts.items()}
    return frame


def _packed_plugin(name: str) -> bytes | None:
    """By value where need be, since a script's or a notebook's class cannot be imported."""
    plugin = own_plugin(name)
    try:
        return None if plugin is None else bytes(cloudpickle.dumps(plugin))
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(
            f"solver {name!r} cannot be sent to another process ({error}); define it in a module"
        ) from error


def _rows_on(problem: Problem, ledger: Ledger) -> list[Row]:
    return [row for row in ledger.rows.values() if row.model == problem.digest]


def _judge_again(problem: Problem, ledger: Ledger) -> None:
    """A new point may refute an old claim."""
    rows = _rows_on(problem, ledger)
    verdicts = [judged(row, problem, rows) for row in rows]
    ledger.revise([new for old, new in zip(rows, verdicts, strict=True) if new != old])


def _brief(row: Row) -> str:
    status = "WRONG" if row.is_wrong else row.status
    seconds = "" if row.solve_seconds is None else f" in {row.solve_seconds:.3f} s"
    return f"{row.problem}, {row.solver}: {status}{seconds}"


def _as_they_finish(
    jobs: Sequence[Callable[[], Row]], executor: Executor | None
) -> Generator[Row, None, None]:
    if executor is None:
        yield from (job() for job in jobs)
        return
    pending: list[Future[Row]] = []
    try:
        for job in jobs:
            pending.append(executor.submit(job))
        while pending:
            # With a timeout, since `wait` does not see a future that was cancelled.
            wait(pending, _SECONDS_BETWEEN_LOOKS, "FIRST_COMPLETED")
            for future in [future for future in pending if future.done()]:
                pending.remove(future)
                yield future.result()
    except TeachoptError:
        raise
    except Exception as error:  # each executor fails in its own way
        reason = " ".join(str(error).split()) or type(error).__name__
        raise SolverError(f"the executor failed: {reason}") from error
    finally:
        for future in pending:
            future.cancel()


def run(key: Key, model: PortableModel, solver: Solver, plugins: Mapping[str, bytes | None]) -> Row:
    """One run, from its task to its row. This is what an executor is given.

    The point is checked here, out of the solver's reach. `correct` is left for the judge.
    """
    task = Task(model.arrays, solver, plugins[solver.name], key.time_limit, key.seed)
    reply, peak = in_own_process(task)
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
        cpu_seconds=round(reply.cpu_seconds, 6),
        nodes=reply.nodes,
    )
    return with_answer(row, reply.outcome, model)


def named_problems(sources: Sources) -> list[Problem]:
    """Each model is built once. A name that repeats gets a number."""
    if isinstance(sources, str | os.PathLike | Model) or not isinstance(sources, Iterable):
        sources = [sources]
    if isinstance(sources, Mapping):
        found = [_problem(source, str(name)) for name, source in sources.items()]
    else:
        found = [_problem(source) for source in sources]
    if not found:
        raise InputError(f"benchmark needs at least one problem: {_KINDS}")
    problems: dict[str, Problem] = {}
    for problem in found:
        name, count = _as_cell(problem.name), 1
        while name in problems:
            count += 1
            name = f"{_as_cell(problem.name)} ({count})"
        problems[name] = replace(problem, name=name)
    return list(problems.values())


def _problem(source: Source, name: str = "") -> Problem:
    if isinstance(source, str) and source.startswith(PREFIX):
        known = entry(source)
        return Problem(name or source, from_model(known.model()), known.lower, known.upper)
    if isinstance(source, str | os.PathLike):
        name, path = name or os.fspath(source), as_path(source)
        with naming(name):
            if without_gzip(path).suffix.lower() not in (".lp", ".mps"):
                raise InputError(f"a problem is {_KINDS}")
            return Problem(name, from_file(path), path=source)
    if not hasattr(source, "component_data_objects"):
        raise InputError(f"a problem is {_KINDS}; got {type(source).__name__} (see build_model)")
    name = name or str(source.local_name)
    with naming(name):
        return Problem(name, from_model(source))


def named_solvers(solvers: Solvers) -> dict[str, Solver]:
    """By a label that spells out the settings, so that two settings of a solver can race."""
    if isinstance(solvers, str | Solver) or not isinstance(solvers, Iterable):
        solvers = [solvers]
    named: dict[str, Solver] = {}
    for solver in map(usable_solver, solvers):
        label = _label(solver)
        if label in named:
            raise InputError(f"solver {label} is given twice; use repeat to run it again")
        named[label] = solver
    if not named:
        raise InputError("benchmark needs at least one solver")
    return named


def _as_cell(name: str) -> str:
    """As it will come back from the results file, or its runs would be made again."""
    return unicodedata.normalize("NFC", printable(name)).strip() or "unnamed"


def _label(solver: Solver, threads_as: str = "threads={}") -> str:
    """The command line takes it in the same spelling."""
    settings = sorted(f"{option}={value}" for option, value in (solver.options or {}).items())
    if solver.threads is not None:
        settings.append(threads_as.format(solver.threads))
    return _as_cell(f"{solver.name} ({', '.join(settings)})" if settings else solver.name)


def _as_stored(label: str, solver: Solver, ledger: Ledger) -> str:
    """Version 1 of the results spelled the threads another way, and its runs still count."""
    first = _label(solver, "threads: {}")
    return first if any(key.solver == first for key in ledger.rows) else label
