"""Recognizing a solver's option, however the solver lets it be spelled."""

import math
import re

from teachopt.solvers.solver import Solver

_ENGINES = ("highs", "glpk", "cbc", "scip", "gurobi", "cplex", "xpress")


def engine_of(solver: Solver) -> str:
    """The program behind a name such as "appsi_highs" or "gurobi_direct"."""
    word = solver.name.removeprefix("appsi_").partition("_")[0]
    return word if word in _ENGINES else solver.name


def settings(solver: Solver, name: str) -> dict[str, object]:
    """The values that the user gave to the option `name`, by the keys that they wrote."""
    engine, found = engine_of(solver), {}
    for key, value in (solver.options or {}).items():
        # CBC takes "-increment=5" as one word.
        written, equals, attached = str(key).partition("=")
        if _spells(written.strip(" -").lower(), name.lower(), engine):
            found[key] = attached if equals else value
    return found


def as_number(value: object) -> float:
    """NaN, which fails every comparison, for what is no number."""
    try:
        return float(str(value))
    except ValueError:
        return math.nan


def _spells(written: str, name: str, engine: str) -> bool:
    if engine == "cbc":
        required, _, optional = name.rstrip(")").partition("(")
        return written.startswith(required) and (required + optional).startswith(written)
    if engine == "cplex":
        # Each word may be cut short.
        starts, words = re.split(r"[_. ]+", written), re.split(r"[_ ]", name)
        return len(starts) == len(words) and all(map(str.startswith, words, starts))
    return written.replace("_", "") == name.replace("_", "")
