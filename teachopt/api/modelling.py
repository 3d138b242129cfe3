"""Building a problem as a Pyomo model, and solving one. The pages under models/ describe them."""

from contextlib import suppress
from dataclasses import replace

import networkx as nx

from teachopt.classes import formulations as classes
from teachopt.classes.concept_class import ConceptClass
from teachopt.classes.dimension import Dimension
from teachopt.classes.witnesses import consistency_graph
from teachopt.core.arguments import one_of
from teachopt.core.errors import InputError, TimeLimitError
from teachopt.core.frozen import frozen_mapping
from teachopt.core.status import Status
from teachopt.extremal import formulations as extremal
from teachopt.learners import formulations as learners
from teachopt.lessons.lesson import Lesson
from teachopt.lessons.linear_instance import LinearInstance
from teachopt.lessons.pool import Pool, as_linear_instance
from teachopt.models.origin import origin_of, source_of, with_origin
from teachopt.models.parts import Model
from teachopt.models.point import Point
from teachopt.policies import formulations as policies
from teachopt.probabilistic import formulations as probabilistic
from teachopt.solvers import any_model
from teachopt.solvers.formulation import Formulation, Solved
from teachopt.solvers.run import Run
from teachopt.solvers.solution import Solution
from teachopt.solvers.solver import Solver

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
        The formulation's own keywords, which its page under models/ lists.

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
    return with_origin(record.build(instance, **options), record.name)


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
    is no time left to read and check the `answer`, it is None.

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


def _answer(model: Model, solution: Solution, run: Run) -> Lesson | Dimension | None:
    origin = origin_of(model)
    if origin is None or (reading := FORMULATIONS[origin.formulation].answer) is None:
        return None
    changed = not origin.is_unchanged(model)
    if solution.status is Status.INFEASIBLE and not changed:
        point = None
    elif solution.objective is not None and origin.holds_a_choice(model):
        point = Point.of(model)
    else:
        return None
    return reading(source_of(model), Solved(solution, point, changed, run))
