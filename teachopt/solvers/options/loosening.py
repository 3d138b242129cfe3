"""The options under which a solver's "optimal" or "infeasible" proves nothing.

Each table maps an option to a test of the values that are harmless. A tolerance is harmless up to
its default. Limits on nodes, iterations or solutions are absent where the solver reports them as
limits. Gaps are refused outright, by `Solver`.
"""

import math
from collections.abc import Callable

from teachopt.solvers.options.option_names import as_number, engine_of, settings
from teachopt.solvers.solver import Solver

_IsHarmless = Callable[[object], bool]


def _at_most(default: float) -> _IsHarmless:
    return lambda value: as_number(value) <= default


def _at_least(default: float) -> _IsHarmless:
    return lambda value: as_number(value) >= default


def _equal_to(default: float) -> _IsHarmless:
    return lambda value: as_number(value) == default


def _other_than(*words: str) -> _IsHarmless:
    return lambda value: str(value).lower() not in words


def _off(value: object) -> bool:
    return str(value).lower() in ("false", "f", "off", "0")


def _on(value: object) -> bool:
    return str(value).lower() in ("true", "t", "on", "1")


def _never(_value: object) -> bool:
    return False


# Source: `Highs.writeOptions` and `HighsOptions` in highspy 1.16.
_HIGHS = {
    "kkt_tolerance": _at_most(1e-7),
    "primal_feasibility_tolerance": _at_most(1e-7),
    "dual_feasibility_tolerance": _at_most(1e-7),
    "primal_residual_tolerance": _at_most(1e-7),
    "dual_residual_tolerance": _at_most(1e-7),
    "optimality_tolerance": _at_most(1e-7),
    "ipm_optimality_tolerance": _at_most(1e-8),
    "start_crossover_tolerance": _at_most(1e-8),
    "pdlp_optimality_tolerance": _at_most(1e-7),
    "mip_feasibility_tolerance": _at_most(1e-6),
    "objective_bound": _at_least(math.inf),
    "objective_target": _at_most(-math.inf),
    "solve_relaxation": _off,
    "solver": _other_than("pdlp", "hipdlp"),  # first-order methods, with relative tolerances
    "small_matrix_value": _at_most(1e-12),  # our default, which is below HiGHS's
    "infinite_cost": _at_least(1e20),
    "infinite_bound": _at_least(1e20),
    # Scaling down widens the absolute tolerances.
    "user_objective_scale": _at_least(0),
    "user_cost_scale": _at_least(0),  # its name in earlier versions
    "user_bound_scale": _equal_to(0),
}

# Source: `glpsol --help` in GLPK 5.0, which has no option for a tolerance.
_GLPK: dict[str, _IsHarmless] = {
    "min": _never,
    "max": _never,
    "nomip": _never,
    "interior": _never,  # ignores integrality
    "minisat": _never,  # ignores the objective
    "objbnd": _never,
    "check": _never,  # solves nothing
    "read": _never,  # takes the answer from a file
}

# Source: `???` and `name??` in CBC 2.10. The part in brackets may be cut short.
_CBC = {
    "primalT(olerance)": _at_most(1e-7),
    "dualT(olerance)": _at_most(1e-7),
    "integerT(olerance)": _at_most(1e-7),
    "preT(olerance)": _at_most(1e-8),
    "zeroT(olerance)": _at_most(1e-20),
    "inc(rement)": _at_most(1e-5),
    "allow(ableGap)": _at_most(0),
    "ratio(Gap)": _at_most(0),
    "cuto(ff)": _at_least(1e50),
    # These fix variables or tighten bounds by guesswork.
    "fix(OnDj)": _equal_to(-1),
    "tighten(Factor)": _equal_to(-1),
    "fakeB(ound)": _never,
    "dextra3": _equal_to(0),
    "dextra4": _equal_to(0),
    "vub(heuristic)": _equal_to(-1),
    "local(TreeSearch)": _off,
    # A stop at this limit can be reported as "infeasible".
    "maxIt(erations)": _at_least(2**31 - 1),
    "objective(Scale)": _equal_to(1),
    "reallyO(bjectiveScale)": _equal_to(1),
    "rhs(Scale)": _equal_to(1),
    "reallyS(cale)": _never,
    "direction": _never,
    "max(imize)": _never,
    "min(imize)": _never,
    "reverse": _never,
    # These take a model, cuts, a solution or further options from elsewhere.
    "import": _never,
    "restore(Model)": _never,
    "restoreS(olution)": _never,
    "readSt(ored)": _never,
    "para(metrics)": _never,
    "environ(ment)": _never,
    "error(sAllowed)": _off,
}

# Source: `Model.getParams` in PySCIPOpt 6.3 (SCIP 10).
_SCIP = {
    "numerics/epsilon": _at_most(1e-9),
    "numerics/sumepsilon": _at_most(1e-6),
    "numerics/feastol": _at_most(1e-6),
    "numerics/dualfeastol": _at_most(1e-7),
    "numerics/barrierconvtol": _at_most(1e-10),
    "numerics/checkfeastolfac": _at_most(1),
    "numerics/lpfeastolfactor": _at_most(1),
    "numerics/recomputefac": _at_most(1e7),  # the larger of the defaults of versions 9 and 10
    "numerics/infinity": _at_least(1e20),
    "propagating/obbt/dualfeastol": _at_most(1e-9),
    "constraints/components/feastolfactor": _at_most(1),
    "constraints/linear/checkrelmaxabs": _off,
    "constraints/countsols/active": _off,  # rejects every solution that it counts
    "lp/checkstability": _on,
    "lp/checkprimfeas": _on,
    "lp/checkdualfeas": _on,
    "lp/checkfarkas": _on,
    "relax_integrality": _off,  # Pyomo's own
    "limits/primal": _equal_to(1e99),
    "limits/dual": _equal_to(1e99),
    "limits/objectivestop": _equal_to(1e99),  # "limits/primal" in earlier versions
}

# Source: `SatParameters` in OR-Tools 9.15. Its proofs are in integers, so no LP tolerance counts.
_CP_SAT = {
    "fix_variables_to_their_hinted_value": _off,
    # These govern how fractional costs become whole ones.
    "mip_wanted_precision": _at_most(1e-6),
    "mip_drop_tolerance": _at_most(1e-16),
    "mip_max_activity_exponent": _at_least(53),
    "mip_compute_true_objective_bound": _on,
}

# Source: `Model.getParamInfo` in gurobipy 14.0.
_GUROBI = {
    "FeasibilityTol": _at_most(1e-6),
    "OptimalityTol": _at_most(1e-6),
    "IntFeasTol": _at_most(1e-5),
    "BarConvTol": _at_most(1e-8),
    "PDHGAbsTol": _at_most(1e-6),
    "PDHGConvTol": _at_most(1e-6),
    "PDHGRelTol": _at_most(1e-6),
    "ObjScale": _equal_to(0),
    "Cutoff": _never,
    "BestObjStop": _never,
    "BestBdStop": _never,
    "relax_integrality": _off,  # Pyomo's own
    "ReadParams": _never,
}

# Source: `Cplex.parameters` in CPLEX 22.2, under the Interactive Optimizer's names.
_CPLEX = {
    "simplex tolerances feasibility": _at_most(1e-6),
    "simplex tolerances optimality": _at_most(1e-6),
    "network tolerances feasibility": _at_most(1e-6),
    "network tolerances optimality": _at_most(1e-6),
    "barrier convergetol": _at_most(1e-8),
    "mip tolerances integrality": _at_most(1e-5),
    "mip tolerances mipgap": _at_most(0),
    "mip tolerances absmipgap": _at_most(0),
    "mip tolerances objdifference": _equal_to(0),
    "mip tolerances relobjdifference": _equal_to(0),
    "mip tolerances uppercutoff": _at_least(1e75),
    "mip tolerances lowercutoff": _at_most(-1e75),
    "mip limits upperobjstop": _never,
    "mip limits lowerobjstop": _never,
    "simplex limits upperobj": _at_least(1e75),
    "simplex limits lowerobj": _at_most(-1e75),
    "relax_integrality": _off,  # Pyomo's own
}

# Source: `problem.getControl` in Xpress 9.9.
_XPRESS = {
    "feastol": _at_most(1e-6),
    "optimalitytol": _at_most(1e-6),
    "miptol": _at_most(5e-6),
    "matrixtol": _at_most(1e-9),
    "inputtol": _at_most(0),
    "bargapstop": _at_most(0),
    "barprimalstop": _at_most(0),
    "bardualstop": _at_most(0),
    "mipabscutoff": _never,
    "mipaddcutoff": lambda value: -1e-5 <= as_number(value) <= 0,
    "miprelcutoff": _at_most(0),  # our default, which is below Xpress's
    "barhgreltol": _at_most(0),
    "mipstopstage": _equal_to(0),
    "objscalefactor": _at_least(0),
    "relax_integrality": _off,  # Pyomo's own
}

_TABLES: dict[str, dict[str, _IsHarmless]] = {
    "highs": _HIGHS,
    "glpk": _GLPK,
    "cbc": _CBC,
    "scip": _SCIP,
    "cp-sat": _CP_SAT,
    "gurobi": _GUROBI,
    "cplex": _CPLEX,
    "xpress": _XPRESS,
}


def loosening_options(solver: Solver) -> list[str]:
    """The solver's options that loosen its proof or change the problem, as the user wrote them."""
    if not solver.options:
        return []
    return [
        written
        for name, is_harmless in _TABLES.get(engine_of(solver), {}).items()
        for written, value in settings(solver, name).items()
        if not is_harmless(value)
    ]
