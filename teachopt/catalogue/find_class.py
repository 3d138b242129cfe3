"""Searching over concept classes."""

import math
from collections.abc import Mapping
from functools import partial

from teachopt.catalogue.dimension import measured
from teachopt.catalogue.measures import MEASURES
from teachopt.core.bits import members
from teachopt.core.cube import as_matrix
from teachopt.core.errors import SolverError
from teachopt.core.labels import Label
from teachopt.core.matrices import Indices
from teachopt.core.status import Status
from teachopt.extremal.limits import checked_search
from teachopt.extremal.search import search_classes
from teachopt.extremal.standing import Standing
from teachopt.models.extremal.model import Kept
from teachopt.problems.class_search import ClassSearch
from teachopt.problems.concept_class import ConceptClass, named_by_elements
from teachopt.results.dimension import Dimension, Number, Witness, headline
from teachopt.results.found_class import FoundClass
from teachopt.solvers.run import Run
from teachopt.solvers.solver import Solver

# For a measure's exact value. Its limits are always checked, however long that takes.
_SECONDS_A_MEASURE = 0.3


def find_class(
    points: int,
    *,
    at_most: Mapping[str, int] | None = None,
    at_least: Mapping[str, int] | None = None,
    size: str = "smallest",
    solver: str | Solver = "highs",
    presolve: bool = True,
    time_limit: float | None = None,
    seed: int = 0,
    progress: bool = False,
) -> FoundClass:
    """Find the smallest or the largest class on so many points whose measures are within limits.

    Parameters
    ----------
    at_most, at_least
        Measure → a whole number. docs/search.md says which measures each takes.
    size
        "smallest" or "largest": the fewest concepts, or the most.
    solver, presolve, time_limit, seed, progress
        As for `teach`. An early stop gives true bounds, and the best class so far.

    Examples
    --------
    >>> find_class(4, at_most={"nctd": 1}, size="largest").size
    8
    >>> find_class(4, at_most={"vcd": 2}, at_least={"rtd": 3}).status
    'infeasible'
    """
    run = Run(solver, presolve, time_limit, seed, progress)
    search = checked_search(points, at_most, at_least, size, MEASURES)
    with run.stage("search"):
        standing = search_classes(search, partial(_value_of, search.points, run), run)
    concepts, dimensions = None, {}
    if standing.best is not None:
        concepts = _as_class(standing.best.concepts, search.points)
        with run.stage("check"):
            dimensions = {
                measure: _measured_again(concepts, standing.best, measure, search, run)
                for measure in search.measures
            }
    lower, upper = standing.bounds()
    return FoundClass(
        concepts=concepts,
        lower_bound=lower,
        upper_bound=upper,
        status=_status(standing),
        evidence=standing.evidence,
        dimensions=dimensions,
        question={
            "points": search.points,
            "at_most": search.at_most,
            "at_least": search.at_least,
            "size": size,
        },
        stats=run.stats(nodes=run.nodes),
    )


def _status(standing: Standing) -> Status:
    if standing.best is None:
        return Status.INFEASIBLE if standing.is_settled else Status.UNKNOWN
    return Status.OPTIMAL if standing.is_settled else Status.FEASIBLE


def _as_class(concepts: Indices, points: int) -> ConceptClass:
    return named_by_elements(as_matrix(concepts, points), "")


def _value_of(points: int, run: Run, concepts: Indices, measure: str) -> Number:
    """By the default solver, since a measure may need linear programs, which not all take."""
    run.check()
    own = Run(time_limit=run.remaining, seed=run.seed)
    value = measured(_as_class(concepts, points), measure, own).value
    if value is None or own.stopped == "interrupt":
        run.stopped = own.stopped or "solver"
        run.check()
    assert value is not None
    return value


def _measured_again(
    concepts: ConceptClass, kept: Kept, measure: str, search: ClassSearch, run: Run
) -> Dimension:
    start = _teacher(concepts, kept, measure)
    least, most = search.at_least.get(measure, 0), search.at_most.get(measure, math.inf)
    for seconds in (_SECONDS_A_MEASURE, None):
        own = Run(time_limit=seconds, seed=run.seed)
        result = measured(concepts, measure, own, start=start)
        if own.stopped == "interrupt":
            run.stopped = own.stopped
        if least <= result.lower_bound and result.upper_bound <= most:
            return result
    if run.stopped == "interrupt":
        raise KeyboardInterrupt
    raise SolverError(f"the class that was found failed its check: {headline(result)}")


def _teacher(concepts: ConceptClass, kept: Kept, measure: str) -> dict[Label, Witness] | None:
    """The model's own teacher. Finding another can take far longer than checking this one."""
    if measure not in kept.teachers:
        return None
    teacher = {}
    for label, concept in zip(concepts, kept.concepts.tolist(), strict=True):
        shown = members(kept.teachers[measure].get(concept, 0))
        examples = {concepts.domain[point]: bool((concept >> point) & 1) for point in shown}
        teacher[label] = tuple(examples if measure.endswith("+") else examples.items())
    return teacher
