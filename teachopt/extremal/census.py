"""Every concept class on a few points, with its measures."""

import math
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from functools import partial
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from numpy.typing import NDArray

from teachopt.classes.concept_class import ConceptClass
from teachopt.classes.dimension import Number
from teachopt.classes.measuring import measured
from teachopt.core.arguments import one_of, whole_number
from teachopt.core.bits import indices
from teachopt.core.cube import Symmetry, as_matrix, cells, point_sets, symmetries
from teachopt.core.errors import LimitError
from teachopt.core.limits import require_within
from teachopt.core.matrices import Indices
from teachopt.core.pacing import Check, paced_chunks
from teachopt.registry import MEASURES
from teachopt.solvers.run import Run
from teachopt.solvers.solver import Solver
from teachopt.solvers.workers import for_each

if TYPE_CHECKING:
    import pandas as pd

Codes: TypeAlias = NDArray[np.uint32]
"""A class is its code, whose bit c says whether it has concept c."""

# Tuning values. So many codes fit in a processor's cache; and a worker's share of so many classes
# takes under a second, which keeps the progress line moving.
_CODES_AT_ONCE = 2**16
_CLASSES_AT_ONCE = 2**13


def census(
    points: int,
    measures: Iterable[str] = ("vcd", "td", "rtd"),
    *,
    executor: Executor | None = None,
    solver: str | Solver = "highs",
    presolve: bool = True,
    time_limit: float | None = None,
    seed: int = 0,
    progress: bool = False,
) -> "pd.DataFrame":
    """Every non-empty class on up to 5 points, up to symmetry, with its measures.

    Classes that differ by permuting the points, or by swapping a point's two labels, are one row.
    With a `+` measure only permuting counts, and there may be up to 4 points.

    Parameters
    ----------
    measures
        `vcd`, `td`, `td-min`, `rtd` and `pbtd` are found for all classes at once. Any other takes
        a call of `dimension` for each class.
    executor
        Makes those calls.
    solver, presolve, time_limit, seed, progress
        As for `teach`. After an early stop there is a warning, the values not reached are NaN, and
        `attrs["stopped"]` says why. A stop before the classes are listed raises an error.

    Returns
    -------
    DataFrame
        The columns are `code`, `size` and the measures. `families.from_code` rebuilds a class.

    Examples
    --------
    >>> census(2, ["td"]).values.tolist()
    [[1, 1, 0], [3, 2, 1], [6, 2, 1], [7, 3, 2], [15, 4, 2]]
    """
    import pandas as pd

    run = Run(solver, presolve, time_limit, seed, progress, executor)
    names = [measures] if isinstance(measures, str) else measures
    names = list(dict.fromkeys(one_of(name, MEASURES, "measure") for name in names))
    points = whole_number(points, "points", least=1)
    codes = _classes(points, names, run)
    columns: dict[str, list[Number]] = {name: [] for name in names}
    with run.stoppable():
        for name in sorted(names, key=lambda name: name not in BITWISE):
            with run.stage(name):
                _fill(columns[name], name, codes, points, run)
    frame = pd.DataFrame({"code": codes, "size": np.bitwise_count(codes)}, dtype=np.int64)
    for name, values in columns.items():
        frame[name] = values + [math.nan] * (len(codes) - len(values))
    frame.attrs["stopped"] = run.stopped
    if run.stopped:
        missing = int(frame.isna().any(axis=1).sum())
        warnings.warn(
            f"the census stopped early, and {missing:,} classes lack a value", stacklevel=2
        )
    return frame


def _classes(points: int, names: list[str], run: Run) -> Codes:
    """The least codes of the non-empty classes, in increasing order."""
    require_within(points, MOST_POINTS, "points in a census")
    positive = [name for name in names if name.endswith("+")]
    if positive and points > MOST_POINTS_WITHOUT_FLIPS:
        raise LimitError(
            f"{positive[0]} changes when a point's labels are swapped, and without that symmetry "
            f"a census takes at most {MOST_POINTS_WITHOUT_FLIPS} points; got {points}"
        )
    # Few points take no time to list, so even a stop leaves their rows.
    with run.stoppable(), run.stage("classes"):
        if points > MOST_POINTS_WITHOUT_FLIPS:
            return by_halves(points, run.check)
        least = _image_table(points, symmetries(points, flips=not positive)).min(axis=0)
        return np.unique(least)[1:].astype(np.uint32)
    raise run.unfinished("the classes were listed")


def _fill(values: list[Number], name: str, codes: Codes, points: int, run: Run) -> None:
    """Append each class's value, so that a stop keeps those before it."""
    if run.presolve and name in BITWISE:
        for start in range(0, len(codes), _CODES_AT_ONCE):
            run.check()
            values += BITWISE[name](codes[start : start + _CODES_AT_ONCE], points).tolist()
        return
    job = partial(_value, name, points)
    listed = codes.tolist()
    for chunk in paced_chunks(listed, run.check, _CLASSES_AT_ONCE):
        for code, value in for_each(job, chunk, len(chunk), run):
            # After a stop, a later worker may still hand in its part.
            if code == listed[len(values)]:
                values.append(value)
                run.report(len(values), len(codes))


def _value(name: str, points: int, code: int, run: Run) -> Iterator[Number]:
    concepts = ConceptClass.from_matrix(as_matrix(indices(code), points))
    own = Run(run.solver, run.presolve, run.remaining, run.seed)
    value = measured(concepts, MEASURES[name], own).value
    if value is not None:
        yield value
    if value is None or own.stopped == "interrupt":
        run.stopped = own.stopped or "solver"
        run.check()


# --------------------------------------------------------------------------------------------------
# One class out of each set that the cube's symmetries map to each other.
# The least code stands for its set.


MOST_POINTS = 5
MOST_POINTS_WITHOUT_FLIPS = 4
"""Up to here, every image of every class fits in a table."""


def _image_table(points: int, moves: Iterable[Symmetry]) -> NDArray[np.uint16]:
    """`table[move, code]` is the code of the class's image."""
    images = np.array([move.of_concepts(np.arange(2**points)) for move in moves])
    table = np.zeros((len(images), 1), np.uint16)
    for bits in (1 << images.T).astype(np.uint16):
        table = np.hstack([table, table | bits[:, None]])
    return table


def by_halves(points: int, check: Check) -> Codes:
    """Orderly generation. A point splits a class into two halves, classes on the other points.

    The code's upper bits are one half and its lower bits the other. A symmetry chooses the point
    and the half that goes up, and then moves both halves alike. So in a least code the upper half
    is itself least, no other half has a lesser image, and ties go to the least lower half.
    """
    table = _image_table(points - 1, symmetries(points - 1, flips=True))
    least, to_least = table.min(axis=0), table.argmin(axis=0)
    width = 2 ** (points - 1)
    found = []
    for upper in np.unique(least).tolist():
        check()
        # The least image of each lower half, among the moves that leave the upper one as it is.
        best_lower = table[table[:, upper] == upper].min(axis=0)
        lowers = np.flatnonzero(best_lower == np.arange(2**width)).astype(np.uint32)
        codes = np.uint32(upper << width) | lowers
        for point in reversed(range(points)):
            for label in (0, 1):
                up = _half(codes, points, point, label)
                down = _half(codes, points, point, 1 - label)
                is_lesser_tie = best_lower[table[to_least[up], down]] < codes % 2**width
                codes = codes[(least[up] > upper) | ((least[up] == upper) & ~is_lesser_tie)]
        found.append(codes)
    return np.concatenate(found)[1:]


def _half(codes: Codes, points: int, point: int, label: int) -> Codes:
    """The concepts that have this label at the point, as a class on the other points."""
    half = np.zeros_like(codes)
    concepts = [concept for concept in range(2**points) if (concept >> point) & 1 == label]
    # Neighbors in the cube's order move together, in runs as long as the point's bit.
    run = 2**point
    for place in range(0, len(concepts), run):
        half |= ((codes >> concepts[place]) & (2**run - 1)) << place
    return half


# --------------------------------------------------------------------------------------------------
# Measures of many tiny classes at once, by arithmetic on their codes.


def _cell_codes(points: int, seen: int) -> list[int]:
    """For each sample on these points, the code of all the concepts that fit it."""
    return [sum(1 << concept for concept in cell) for cell in cells(points, seen).values()]


def _singled_out(codes: Codes, points: int, size: int) -> Codes:
    """The concepts of each class that have a teaching set of this size."""
    taught = np.zeros_like(codes)
    for seen in point_sets(points, size):
        for cell in _cell_codes(points, seen):
            fitting = codes & cell
            taught |= fitting * (np.bitwise_count(fitting) == 1)
    return taught


def _vc_dimension(codes: Codes, points: int) -> Indices:
    values = np.zeros(len(codes), np.intp)
    for size in range(1, points + 1):
        for seen in point_sets(points, size):
            occurring = [(codes & cell) != 0 for cell in _cell_codes(points, seen)]
            values[np.logical_and.reduce(occurring)] = size
    return values


def _hardest(codes: Codes, points: int) -> Indices:
    too_small = [_singled_out(codes, points, size) != codes for size in range(points)]
    return np.asarray(np.sum(too_small, axis=0, dtype=np.intp))


def _easiest(codes: Codes, points: int) -> Indices:
    too_small = [_singled_out(codes, points, size) == 0 for size in range(points)]
    return np.asarray(np.sum(too_small, axis=0, dtype=np.intp))


def _recursive(codes: Codes, points: int) -> Indices:
    """At each size in turn, set aside whatever it singles out, for as long as there is any."""
    values = np.zeros(len(codes), np.intp)
    left = codes.copy()
    for size in range(points + 1):
        shrinking = np.flatnonzero(left)
        values[shrinking] = size
        while len(shrinking):
            taught = _singled_out(left[shrinking], points, size)
            left[shrinking] ^= taught
            shrinking = shrinking[taught != 0]
    return values


BITWISE: dict[str, Callable[[Codes, int], Indices]] = {
    "vcd": _vc_dimension,
    "td": _hardest,
    "td-min": _easiest,
    "rtd": _recursive,
    "pbtd": _recursive,
}
