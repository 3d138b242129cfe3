"""Measuring every concept class on a few points."""

import math
import warnings
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from teachopt.api.dimension import measured
from teachopt.classes.concept_class import ConceptClass
from teachopt.classes.dimension import Number
from teachopt.core.arguments import one_of, whole_number
from teachopt.core.bits import indices
from teachopt.core.cube import as_matrix
from teachopt.core.errors import LimitError
from teachopt.core.limits import require_within
from teachopt.core.pacing import paced_chunks
from teachopt.extremal.census import (
    BITWISE,
    MOST_POINTS,
    MOST_POINTS_WITHOUT_FLIPS,
    Codes,
    least_codes,
)
from teachopt.registry import MEASURES
from teachopt.solvers.run import Run
from teachopt.solvers.solver import Solver
from teachopt.solvers.workers import for_each

if TYPE_CHECKING:
    import pandas as pd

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
    require_within(points, MOST_POINTS, "points in a census")
    positive = [name for name in names if name.endswith("+")]
    if positive and points > MOST_POINTS_WITHOUT_FLIPS:
        raise LimitError(
            f"{positive[0]} changes when a point's labels are swapped, and without that symmetry "
            f"a census takes at most {MOST_POINTS_WITHOUT_FLIPS} points; got {points}"
        )
    # Few points take no time to list, so even a stop leaves their rows.
    with run.stoppable(), run.stage("classes"):
        return least_codes(points, run.check, flips=not positive)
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
    value = measured(concepts, name, own).value
    if value is not None:
        yield value
    if value is None or own.stopped == "interrupt":
        run.stopped = own.stopped or "solver"
        run.check()
