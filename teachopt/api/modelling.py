"""Building a problem as a Pyomo model, and solving one. The pages under models/ describe them."""

import math
from contextlib import suppress
from dataclasses import replace
from typing import cast

import networkx as nx

from teachopt.classes import formulations as classes
from teachopt.classes.concept_class import ConceptClass
from teachopt.classes.witnesses import consistency_graph
from teachopt.core.arguments import one_of
from teachopt.core.errors import InputError, TimeLimitError
from teachopt.core.files import PathLike
from teachopt.core.frozen import frozen_mapping
from teachopt.core.labels import listed
from teachopt.core.status import Status
from teachopt.extremal import formulations as extremal
from teachopt.learners import formulations as learners
from teachopt.lessons.linear_instance import LinearInstance
from teachopt.lessons.pool import Pool, as_linear_instance
from teachopt.models.origin import Origin, instance_name, origin_of, source_of, with_origin
from teachopt.models.parts import Model, without_empty_parts
from teachopt.models.point import Point
from teachopt.policies import formulations as policies
from teachopt.probabilistic import formulations as probabilistic
from teachopt.solvers import any_model
from teachopt.solvers.formulation import Formulation, Solved
from teachopt.solvers.proofs import Claim
from teachopt.solvers.run import Run
from teachopt.solvers.solution import Answer, Solution
from teachopt.solvers.solver import Solver
from teachopt.solvers.values import load_solution, require_solved

_SUBJECTS = (policies, learners, classes, extremal, probabilistic)
FORMULATIONS: dict[str, Formulation] = {
    record.name: record for subject in _SUBJECTS for record in subject.FORMULATIONS
}


def build_model(instance: object, formulation: str, **options: object) -> Model:
    """Build one of the problems as a Pyomo `ConcreteModel`, to change, solve or export.

    Parameters
    ----------
    formulation
        A name from `teachopt list formulations`.
    **options
        The formulation's own keywords, which its page under models/ lists. With `by_label=True`,
        which they all take, your labels index the model in place of numbers.

    Examples
    --------
    >>> from teachopt import families
    >>> model = build_model(families.polygon_tower(4), "set-cover")
    >>> len(model.show), len(model.cover)
    (3, 6)
    """
    record = FORMULATIONS[one_of(formulation, FORMULATIONS, "formulation")]
    if isinstance(instance, Pool) and record.takes is LinearInstance:
        instance = as_linear_instance(instance)
    if isinstance(instance, ConceptClass) and record.takes is nx.Graph:
        instance = consistency_graph(instance, len(instance.domain))
    if not isinstance(instance, record.takes):
        expected, given = record.takes.__name__, type(instance).__name__
        raise InputError(f"{formulation} takes a {expected}, got {given}")
    for option in options:
        one_of(option, record.options, f"option of {formulation}")
    model = without_empty_parts(record.build(instance, **options))
    return with_origin(model, record.name, str(getattr(instance, "name", "")))


# The answer may be read this long after the time limit: in seconds, or as a share of it.
_LEAST_GRACE = 0.7
_GRACE_SHARE = 0.15


def solve_model(
    model: Model,
    *,
    solver: str | Solver = "highs",
    presolve: bool = True,
    time_limit: float | None = None,
    seed: int = 0,
    progress: bool = False,
) -> Solution:
    """Solve a linear Pyomo model, such as one from `build_model` with constraints of your own.

    The variables take the values that were found, or None without any. The keywords are those of
    `teach`; `presolve` changes nothing here, since the whole model goes to the solver. If there
    is no time left to read and check the `answer`, it is None. A Suffix named `dual` is filled
    with an LP's duals; a model or a solver that has none is refused.

    Examples
    --------
    >>> from teachopt import build_model, families
    >>> solution = solve_model(build_model(families.polygon_tower(6), "set-cover"))
    >>> solution.chosen["show"], solution.answer
    ((2, 3, 4), Lesson(size=3, lower_bound=3, status='optimal'))
    """
    solution = any_model.solve_model(
        model, solver=solver, presolve=presolve, time_limit=time_limit, seed=seed, progress=progress
    )
    # The check may need linear programs, which not every solver takes. It uses the default one.
    seconds = None
    if time_limit is not None:
        grace = max(_LEAST_GRACE, _GRACE_SHARE * time_limit)
        seconds = max(0, time_limit + grace - solution.stats["seconds"]["total"])
    if solution.stats["stopped"] == "interrupt":
        seconds = _LEAST_GRACE
    run = Run(time_limit=seconds, seed=seed, progress=progress)
    with run.stoppable(), suppress(TimeLimitError):
        return replace(solution, answer=_answer(model, solution, run))
    return replace(solution, stats=frozen_mapping({**solution.stats, "stopped": run.stopped}))


def _answer(model: Model, solution: Solution, run: Run) -> "Answer | None":
    if (origin := origin_of(model)) is None:
        return None
    changed = not (origin.has_own_rows(model) and origin.has_own_objective(model))
    if solution.status is Status.INFEASIBLE and not changed:
        point = None
    elif solution.objective is not None and origin.holds_a_choice(model):
        point = Point.of(model)
    else:
        return None
    return _read(model, origin, Solved(solution, point, changed, run, origin.changed_costs()))


def prove(
    model: Model,
    name: PathLike,
    *,
    solver: str | Solver = "highs",
    presolve: bool = True,
    time_limit: float | None = None,
    seed: int = 0,
    progress: bool = False,
) -> Solution:
    """Solve a model of bounded integers, and write a proof of its optimum that anyone can check.

    `NAME.cnf` has clauses that say "a better point exists", or for an infeasible model "a point
    exists". `NAME.drat` refutes them, as `drat-trim NAME.cnf NAME.drat` confirms. That still trusts
    our encoding of the model, and any of the model's rows that break symmetry.

    The `solver` finds the optimum, and CaDiCaL makes the proof. It comes with the extra `sat`.
    `time_limit` is for both together.

    Raises
    ------
    TimeLimitError
        At the time limit. Then, as after any other stop, no file is written.
    """
    run = Run(solver, presolve, time_limit, seed, progress)
    with run.stoppable():
        claim = Claim(model, name, run)
        seconds = run.remaining if run.has_time_limit else None
        solution = solve_model(
            model, solver=run.solver, time_limit=seconds, seed=seed, progress=progress
        )
        if solution.stats["stopped"] == "interrupt" or solution.status is Status.UNKNOWN:
            run.stopped = solution.stats["stopped"]
        run.check()
        claim.write_refutation(solution)
        if solution.status is Status.FEASIBLE:
            # The proof has closed a gap that the solver left.
            return replace(solution, status=Status.OPTIMAL, bound=cast(float, solution.objective))
        return solution
    raise run.unfinished("the proof was complete")


def read_answer(model: Model, solution: PathLike | None = None) -> "Answer | None":
    """The checked result in the values of a model from `build_model`, whoever solved it.

    It claims only the bounds that `verify` can recheck, so a solver's own proof is not counted. It
    is None where the `answer` of `solve_model` would be: if the formulation has no such reading,
    or if the point keeps the model's constraints and yet does not teach.

    Parameters
    ----------
    model
        It may be a Block of a larger model.
    solution
        A solution file of HiGHS, CBC, SCIP or Gurobi, for the file that `write_model` wrote. Its
        values are loaded into the model.

    Raises
    ------
    InputError
        If the model holds no solution, or the file is for another model.

    Examples
    --------
    >>> import pyomo.environ as pyo
    >>> from teachopt import families
    >>> model = build_model(families.polygon_tower(6), "set-cover")
    >>> _ = pyo.SolverFactory("highs").solve(model)
    >>> read_answer(model)
    Lesson(size=3, lower_bound=3, status='optimal')
    """
    model = _own_block(model)
    if solution is None:
        require_solved(model)
    else:
        load_solution(model.model(), solution)
    if (origin := origin_of(model)) is None:
        return None
    if not origin.holds_a_choice(model):
        raise InputError("the model's binary variables must still be there, and each be 0 or 1")
    run = Run()
    stats = {"solver": "unknown", "decided_by": "solver"}
    unproved = Solution(
        status=Status.FEASIBLE, objective=None, bound=-math.inf, chosen={}, stats=stats
    )
    changed, costs = not origin.has_own_rows(model), origin.changed_costs()
    with run.stoppable():
        return _read(
            model, origin, Solved(unproved, Point.of(model), changed, run, costs, seeks_bound=True)
        )
    raise run.unfinished("the answer was checked")


def has_reading(model: Model) -> bool:
    """Whether a point of this model can stand for a result."""
    return origin_of(model) is not None


def _own_block(model: Model) -> Model:
    """The model itself, or else the one Block inside it that `build_model` made."""
    if not hasattr(model, "block_data_objects"):
        raise InputError(f"read_answer takes a Pyomo model, got {type(model).__name__}")
    blocks = [block for block in model.block_data_objects() if instance_name(block) is not None]
    if not blocks:
        raise InputError("read_answer takes a model from build_model, or a Block that holds one")
    if len(blocks) > 1 and blocks[0] is not model:
        names = listed(block.name for block in blocks)
        raise InputError(f"this model holds several Blocks from build_model; pass one of {names}")
    return blocks[0]


def _read(model: Model, origin: Origin, solved: Solved) -> "Answer | None":
    reading = FORMULATIONS[origin.formulation].answer
    return None if reading is None else reading(source_of(model), solved)
