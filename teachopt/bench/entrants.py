"""The problems and the solvers of a benchmark, checked and named before any run."""

import math
import os
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TypeAlias

from teachopt.core.errors import InputError, TeachoptError
from teachopt.core.files import PathLike, as_path, without_gzip
from teachopt.core.labels import printable
from teachopt.core.matrices import Floats
from teachopt.formats.contents import naming
from teachopt.library.entries import PREFIX, entry
from teachopt.models.parts import Model
from teachopt.solvers.compiled import Compiled
from teachopt.solvers.one_solve import solve_once
from teachopt.solvers.outcome import Ending
from teachopt.solvers.portable import PortableModel, from_file, from_model
from teachopt.solvers.solver import Solver
from teachopt.solvers.usable import usable_solver

Source: TypeAlias = "Model | PathLike"
Sources: TypeAlias = "Source | Iterable[Source] | Mapping[str, Source]"
Solvers: TypeAlias = str | Solver | Iterable[str | Solver]

_KINDS = f"a Pyomo model, an .lp or .mps path, or {PREFIX}NAME"


@dataclass(frozen=True)
class Problem:
    """A model, whose optimum is known to lie from `lower` to `upper`."""

    name: str
    model: PortableModel
    lower: float = -math.inf
    upper: float = math.inf
    path: PathLike | None = None
    _recessions: dict[float, tuple[bool, bool]] = field(default_factory=dict, init=False)

    @cached_property
    def digest(self) -> str:
        return self.model.digest()

    def recession(self, time_limit: float) -> tuple[bool, bool]:
        """Whether HiGHS finds a feasible point, and then an improving ray, that pass the checks."""
        if time_limit not in self._recessions:
            model = self.model
            point = _proposed(model.arrays.without_objective(), time_limit)
            has_point = point is not None and model.objective_at(point) is not None
            ray = _proposed(model.arrays.directions(), time_limit) if has_point else None
            self._recessions[time_limit] = (
                has_point,
                ray is not None and model.is_improving_ray(ray),
            )
        return self._recessions[time_limit]


def _proposed(arrays: Compiled, time_limit: float) -> Floats | None:
    try:
        outcome = solve_once(arrays, Solver("highs"), time_limit, 0, list).outcome
    except TeachoptError:
        return None
    if outcome.ending is Ending.INTERRUPT:
        raise KeyboardInterrupt
    return outcome.point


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
        name = name or os.fspath(source)
        with naming(name):
            return Problem(name, _from_path(as_path(source)), path=source)
    if not hasattr(source, "component_data_objects"):
        raise InputError(f"a problem is {_KINDS}; got {type(source).__name__} (see build_model)")
    name = name or str(source.local_name)
    with naming(name):
        return Problem(name, from_model(source))


def _from_path(path: Path) -> PortableModel:
    if without_gzip(path).suffix.lower() not in (".lp", ".mps"):
        raise InputError(f"a problem is {_KINDS}")
    return from_file(path)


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


def _label(solver: Solver) -> str:
    settings = sorted(f"{option}={value}" for option, value in (solver.options or {}).items())
    if solver.threads is not None:
        settings.append(f"threads: {solver.threads}")
    return _as_cell(f"{solver.name} ({', '.join(settings)})" if settings else solver.name)
