"""Searching over concept classes."""

import math
from collections.abc import Mapping

import numpy as np

from teachopt.classes.concept_class import ConceptClass
from teachopt.classes.dimension import Dimension, Number, Witness, headline
from teachopt.classes.measuring import check_dimension, measured
from teachopt.core.bits import members
from teachopt.core.errors import SolverError
from teachopt.core.labels import Label
from teachopt.core.status import Status
from teachopt.core.verdict import Verdict, gives_verdict, require
from teachopt.extremal.found_class import FoundClass
from teachopt.extremal.search import as_class, checked_search, search_classes
from teachopt.models.class_search import ClassSearch
from teachopt.models.extremal import Kept
from teachopt.registry import MEASURES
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
    search = checked_search(points, at_most, at_least, size)
    with run.stage("search"):
        standing = search_classes(search, run)
    concepts, dimensions = None, {}
    if standing.best is not None:
        concepts = as_class(standing.best.concepts, search.points)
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
        status=_status(concepts is not None, standing.is_settled),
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


@gives_verdict
def verify_found(given: ConceptClass | None, found: FoundClass, run: Run) -> Verdict:
    """That the class is within the limits. That none is better cannot be rechecked."""
    asked, concepts = found.question, found.concepts
    search = checked_search(asked["points"], asked["at_most"], asked["at_least"], asked["size"])
    lower, upper = found.lower_bound, found.upper_bound
    size: Number = 0 if search.largest else math.inf
    if concepts is not None:
        require(
            given is not None and np.array_equal(concepts.matrix, given.matrix),
            "the result is not about this class",
        )
        size = len(concepts.merge_repeats())
        require(
            (size, search.points) == concepts.matrix.shape,
            "the result's class repeats a concept, or has the wrong number of points",
        )
    require(
        size == (lower if search.largest else upper), "the bounds misstate the size of the class"
    )
    require(
        lower <= upper and found.status == _status(concepts is not None, lower == upper),
        f"the result's bounds do not fit its status, {found.status}",
    )
    measures = {name: result.measure for name, result in found.dimensions.items()}
    require(
        measures == {name: name for name in search.measures if concepts is not None},
        "the result's dimensions are not the measures that its question limits",
    )
    if concepts is None:
        require(
            given is None or not _refutes(given, found, search, run),
            "this class is within the limits, but the result's bounds rule out its size",
        )
        return Verdict(True, "the result has no class to check, and its bounds were not rechecked")
    for result in found.dimensions.values():
        check_dimension(MEASURES[result.measure], concepts, result, run.check)
        require(
            _is_within(result, search) and result.question.get("empty_witness", True),
            f"{headline(result)}, which is not within its limit",
        )
    return Verdict(True, "the class is within the limits; that none is better was not rechecked")


def _refutes(given: ConceptClass, found: FoundClass, search: ClassSearch, run: Run) -> bool:
    """Whether a quick measuring shows this class to be one that the bounds rule out."""
    given = given.merge_repeats()
    beats = len(given) > found.upper_bound if search.largest else len(given) < found.lower_bound
    if len(given.domain) != search.points or not beats:
        return False
    results = (
        measured(given, MEASURES[name], Run(time_limit=_SECONDS_A_MEASURE, seed=run.seed))
        for name in search.measures
    )
    return all(_is_within(result, search) for result in results)


def _is_within(result: Dimension, search: ClassSearch) -> bool:
    least = search.at_least.get(result.measure, 0)
    most = search.at_most.get(result.measure, math.inf)
    return least <= result.lower_bound and result.upper_bound <= most


def _status(has_class: bool, is_settled: bool) -> Status:
    if not has_class:
        return Status.INFEASIBLE if is_settled else Status.UNKNOWN
    return Status.OPTIMAL if is_settled else Status.FEASIBLE


def _measured_again(
    concepts: ConceptClass, kept: Kept, measure: str, search: ClassSearch, run: Run
) -> Dimension:
    start = _teacher(concepts, kept, measure)
    for seconds in (_SECONDS_A_MEASURE, None):
        own = Run(time_limit=seconds, seed=run.seed)
        result = measured(concepts, MEASURES[measure], own, start=start)
        if own.stopped == "interrupt":
            run.stopped = own.stopped
        if _is_within(result, search):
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
