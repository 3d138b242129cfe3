"""Searching over classes, against the SAT script that one would write first."""

import tempfile
import time
from functools import partial
from itertools import combinations
from pathlib import Path

from measuring import AbsentError, Row, Timing, compared, timed

import teachopt as to
from teachopt.library.entries import ENTRIES

CENSUS_SAMPLE = 300


def cadical_smallest(points: int, vcd: int, rtd: int) -> int | None:
    """Ask for ever smaller classes in which no rtd − 1 examples single out a concept."""
    try:
        from pysat.card import ITotalizer
        from pysat.solvers import Cadical195
    except ImportError:
        raise AbsentError("pip install python-sat") from None
    cube, top = range(2**points), 2**points
    # Flips can make any one concept the empty one.
    solver = Cadical195(bootstrap_with=[[1]])

    def masks(size: int) -> list[int]:
        return [sum(1 << i for i in chosen) for chosen in combinations(range(points), size)]

    for seen in masks(vcd + 1):
        missed = {pattern: top + 1 + i for i, pattern in enumerate({c & seen for c in cube})}
        top += len(missed)
        solver.add_clause(list(missed.values()))
        solver.append_formula([[-c - 1, -missed[c & seen]] for c in cube])
    for seen in masks(rtd - 1):
        for c in cube:
            solver.add_clause([-c - 1, *(e + 1 for e in cube if e != c and not (e ^ c) & seen)])
    counter = ITotalizer([c + 1 for c in cube], ubound=len(cube), top_id=top)
    solver.append_formula(counter.cnf.clauses)
    size = None
    while solver.solve():
        size = sum(literal > 0 for literal in solver.get_model()[: len(cube)])
        solver.add_clause([-counter.rhs[size - 1]])
    return size


def smallest(points: int, vcd: int, rtd: int, solver: str) -> Row:
    if solver not in to.available_solvers():
        raise AbsentError(f"{solver} is not installed")
    limits = {"at_most": {"vcd": vcd}, "at_least": {"rtd": rtd}}
    ours = timed(lambda: to.find_class(points, **limits, solver=solver).size)
    theirs = timed(partial(cadical_smallest, points, vcd, rtd))
    return compared(
        f"{points} points, vcd <= {vcd}, rtd >= {rtd}, {solver}", ours, "CaDiCaL", theirs
    )


def decided(points: int, measure: str, least: int) -> Row:
    limits = {"at_most": {"vcd": 2}, "at_least": {measure: least}}
    found = timed(lambda: to.find_class(points, **limits, solver="cadical").status)
    return Row(f"{points} points, vcd <= 2, {measure} >= {least}, cadical", found)


def proved(name: str) -> Row:
    """Building the model, solving it with CaDiCaL, and writing the proof."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "proof.drat")
        found = timed(lambda: to.prove(ENTRIES[name].model(), path, solver="cadical").status)
        return Row(f"proof of {name}", found, note=f"{path.stat().st_size / 1e6:.2g} MB")


def largest(points: int, measure: str, limit: int) -> Row:
    found = timed(lambda: to.find_class(points, at_most={measure: limit}, size="largest").size)
    return Row(f"largest on {points} points, {measure} <= {limit}", found)


def census() -> Row:
    started = time.perf_counter()
    rows = to.census(5)
    ours = Timing(time.perf_counter() - started, len(rows))
    sample = rows.sample(CENSUS_SAMPLE, random_state=0)
    started = time.perf_counter()
    for row in sample.to_dict("records"):
        found = to.profile(to.families.from_code(row["code"], 5), ["vcd", "td", "rtd"])
        assert all(result.value == row[measure] for measure, result in found.items())
    theirs = Timing((time.perf_counter() - started) * len(rows) / len(sample), len(rows))
    return Row("census of 5 points", ours, "dimension on each class, estimated", theirs)


CASES = {
    "search-census": census,
    **{
        f"search-{points}-{vcd}-{rtd}-{solver}": partial(smallest, points, vcd, rtd, solver)
        for points, vcd, rtd in [(5, 2, 3), (5, 3, 4), (5, 2, 4)]
        for solver in ("highs", "cadical")
    },
    **{f"search-{n}-2-4-cadical": partial(smallest, n, 2, 4, "cadical") for n in (6, 7)},
    "search-8-rtd": partial(decided, 8, "rtd", 4),
    "search-6-nctd": partial(decided, 6, "nctd", 3),
    **{f"proof-{name}": partial(proved, name) for name in ("stn27", "stn45", "smallest-6-rtd-4")},
    **{
        f"search-{measure}-{points}-{limit}": partial(largest, points, measure, limit)
        for points, measure, limit in [(5, "nctd", 2), (7, "nctd", 3), (6, "td", 2), (6, "td", 5)]
    },
}
