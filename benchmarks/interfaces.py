"""Many small LPs, where the way to a solver counts for more than the solver."""

from dataclasses import replace
from functools import partial

from measuring import AbsentError, Row, compared, timed

import teachopt as to


def against_highs(name: str) -> Row:
    if name.removeprefix("appsi_") not in to.available_solvers():
        raise AbsentError(f"{name} is not installed")
    tower = to.families.polygon_tower(16)

    def size(solver: str) -> int:
        return to.teach(tower, solver=solver, presolve=False).size

    size(name)  # pays for the import
    ours, theirs = timed(partial(size, "highs")), timed(partial(size, name))
    row = compared("tower:16 without presolve", ours, name, theirs)
    return replace(row, is_contest=False)


CASES = {
    f"interface-{name}": partial(against_highs, name)
    for name in ("appsi_highs", "scip", "gurobi", "cplex", "xpress")
}
