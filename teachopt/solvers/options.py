"""What a user's solver options mean for the proof and for the clock. Nothing here solves."""

import math
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from teachopt.solvers.solver import Solver

# Each pattern matches an option's name in lower case, without "_", "." or spaces.
# CBC and CPLEX let a name be cut short.
_TIME_LIMITS = {
    "highs": "timelimit",
    "glpk": "tmlim",
    "cbc": "sec(o|on|ond|onds)?",
    "scip": "limits/time",
    "cp-sat": "maxtimeinseconds",
    "gurobi": "timelimit",
    "cplex": "tim.*",
    "xpress": "timelimit|maxtime",
}
# Threads, seeds, logs, limits that the solver reports as limits, and the choice of presolve,
# heuristics, cuts, branching and LP method. Under any other option, its word proves nothing.
_HARMLESS = {
    "highs": "threads|parallel|randomseed|outputflag|log.*|mipmax(nodes|leaves|improvingsols)"
    "|.*iterationlimit|presolve|mipheuristic.*|mipdetectsymmetry|simplex.*strategy|runcrossover"
    "|allowunboundedorinfeasible",
    "glpk": "seed|log|memlim|(no)?(presol|intopt|scale)|fpump|cuts|gomory|mir|cover|clique"
    "|first|last|mostf|drtom|pcost|dfs|bfs|bestb|bestp|primal|dual|exact|xcheck",
    "cbc": "threads?|random(cbc)?seed|s?log(level)?|timemode|maxn(odes)?|maxso(lutions)?"
    "|presolve|preprocess|heur.*|feas(ibilitypump)?|rins|.*cuts(onoff)?|strategy|nodestrategy",
    "scip": "lp/threads|parallel/.*|randomization/.*|display/.*|limits/(.*nodes|solutions|memory)"
    "|.*/(maxrounds|maxroundsroot|maxrestarts|priority)|(heuristics|separating)/.*|misc/usesymmetry",
    "cp-sat": "num(search)?workers|randomseed|log.*|max(numberofconflicts|deterministictime)"
    "|cpmodelpresolve|searchbranching|.*subsolvers|(linearization|symmetry|cpmodelprobing)level",
    "gurobi": "threads|seed|outputflag|log.*|(node|iteration|solution|work|softmem)limit|presolve"
    "|heuristics|.*cuts|mipfocus|method|symmetry|numericfocus|wls.*|licenseid",
    "cplex": "threads|parallel|randomseed|.*display|miplimits(nodes|solutions)|dettimelimit"
    "|preprocessing(presolve|symmetry)|mipstrategy.*|mipcuts.*|emphasis.*|lpmethod",
    "xpress": "threads|randomseed|.*log|maxnode|maxmipsol|presolve|heur(emphasis|strategy)"
    "|cutstrategy|symmetry|defaultalg",
}
# A tolerance is harmless up to its default.
_TOLERANCES = {
    "highs": {"(primal|dual)feasibilitytolerance": 1e-7, "mipfeasibilitytolerance": 1e-6},
    "cbc": {"(primal|dual|integer)t(olerance)?": 1e-7},
    "scip": {"numerics/feastol": 1e-6, "numerics/dualfeastol": 1e-7},
    "gurobi": {"(feasibility|optimality)tol": 1e-6, "intfeastol": 1e-5},
    "cplex": {"simplextolerances(feasibility|optimality)": 1e-6, "miptolerancesintegrality": 1e-5},
    "xpress": {"(feas|optimality)tol": 1e-6, "miptol": 5e-6},
}
_GAP = re.compile(
    r"gap(tolerance)?(abs)?$|^(ratio|allow)(g|ga|a|ab|abl|able|ableg|ablega)?$|mip(rel|abs)stop"
    r"|^(absolute|relative)gaplimit$",
    re.IGNORECASE,
)
# Solvers stop a little early, by this share of the limit at most.
_EARLY = 0.1
# CBC can end its preprocessing well before its limit, so it gets a wide margin.
_EARLY_CBC = 0.6


def engine_of(solver: "Solver") -> str:
    """The program behind a name such as "appsi_highs" or "gurobi_direct"."""
    word = solver.name.removeprefix("appsi_").partition("_")[0]
    return word if word in _HARMLESS else solver.name


def is_gap(option: str) -> bool:
    """Whether the option lets a solver stop short of a proof. `Solver` holds those at zero."""
    return bool(_GAP.search(str(option).replace("_", "")))


def loosening_options(solver: "Solver") -> list[str]:
    """The options that are not known to leave the proof whole, as the user wrote them."""
    engine = engine_of(solver)
    harmless = {key for key, _, _ in _matching(solver, _HARMLESS.get(engine))}
    harmless.update(own_limits(solver))
    for pattern, default in _TOLERANCES.get(engine, {}).items():
        harmless.update(key for key, _, value in _matching(solver, pattern) if value <= default)
    return [key for key in solver.options or {} if key not in harmless and not is_gap(key)]


def own_limits(solver: "Solver") -> dict[str, float]:
    """The time limits among the solver's options, in seconds, by the keys that the user wrote."""
    limits = {}
    for key, name, seconds in _matching(solver, _TIME_LIMITS.get(engine_of(solver))):
        if name == "maxtime":  # Xpress takes either sign, and 0 for no limit
            seconds = abs(seconds) or math.inf
        limits[key] = seconds if seconds >= 0 else math.inf
    return limits


def earliest_stop(solver: "Solver", remaining: float) -> float:
    """The seconds into a solve from which its clock may have ended it, whatever it then says."""
    own = min(own_limits(solver).values(), default=math.inf)
    if engine_of(solver) != "cbc":
        return min(remaining, own) * (1 - _EARLY)
    # CBC's own limit counts CPU time, which passes faster with more threads.
    threads = max(1, solver.threads or 1, *(count for _, _, count in _matching(solver, "threads?")))
    return min(remaining, own / threads) * (1 - _EARLY_CBC)


def as_number(value: object) -> float:
    """NaN, which fails every comparison, for what is no number."""
    try:
        return float(str(value))
    except ValueError:
        return math.nan


def _matching(solver: "Solver", pattern: str | None) -> Iterator[tuple[str, str, float]]:
    """Each option that matches: its key as written, its plain name, and its value as a number."""
    for key, value in (solver.options or {}).items():
        # CBC takes "-seconds=5" as one word.
        written, equals, attached = str(key).partition("=")
        name = re.sub(r"[_. ]", "", written.strip(" -").lower())
        if pattern and re.fullmatch(pattern, name):
            yield key, name, as_number(attached if equals else value)
