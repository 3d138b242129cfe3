"""Extreme rays, against cddlib, Qhull and one warm-started LP a vector."""

import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import highspy
import numpy as np
from linear import distinct_directions
from measuring import AbsentError, Row, Timing, compared, outside_data, timed, versus
from scipy import sparse
from scipy.spatial import ConvexHull

import teachopt as to

_LONGEST_WAIT = 120


def directions_of(name: str) -> np.ndarray:
    is_family = name == "tower:44"
    instance = (
        to.families.polygon_tower(44) if is_family else to.read(outside_data(f"linear/{name}.npz"))
    )
    return distinct_directions(instance)[0]


def count_rays(vectors: np.ndarray) -> int | str:
    rays = to.extreme_rays(vectors)
    return len(rays) if rays.status == "optimal" else rays.status


def against_redcheck(name: str) -> Row:
    if shutil.which("redcheck") is None:
        raise AbsentError("apt-get install libcdd-tools")
    vectors = directions_of(name)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "cone.ext")
        header = f"V-representation\nbegin\n{len(vectors)} {vectors.shape[1] + 1} real"
        np.savetxt(
            path, np.pad(vectors, ((0, 0), (1, 0))), header=header, footer="end", comments=""
        )

        def redcheck() -> int | None:
            try:
                done = subprocess.run(
                    ["redcheck", path], capture_output=True, text=True, timeout=_LONGEST_WAIT
                )
            except subprocess.TimeoutExpired:
                return None
            return int(re.findall(r"begin\s+(\d+)", done.stdout)[-1])

        ours, theirs = timed(lambda: count_rays(vectors)), timed(redcheck)
    theirs = replace(theirs, finished=theirs.answer is not None)
    return compared(f"rays of {name}", ours, "redcheck", theirs)


def against_qhull(work: str, make: Callable[[], tuple[np.ndarray, np.ndarray]]) -> Row:
    vectors, points = make()
    return versus(
        f"rays of {work}",
        lambda: count_rays(vectors),
        "Qhull",
        lambda: len(ConvexHull(points).vertices),
    )


def cloud(width: int) -> tuple[np.ndarray, np.ndarray]:
    points = np.random.default_rng(0).standard_normal((10**6, width - 1))
    return np.column_stack([points, np.ones(len(points))]), points


def tower(n: int) -> tuple[np.ndarray, np.ndarray]:
    features = to.families.polygon_tower(n).features
    vectors = (features[:, -1:] - features[:, :-1]).reshape(-1, 3)
    points = vectors[:, :2] / vectors[:, 2:]
    return vectors, points[np.unique(points.round(11), axis=0, return_index=True)[1]]


def warm_lps(vectors: np.ndarray, tested: np.ndarray) -> int:
    """How many tested rows are outside the others' cone, by one LP whose right side changes."""
    count, width = vectors.shape
    highs, columns = highspy.Highs(), sparse.csr_array(vectors)
    highs.setOptionValue("output_flag", False)
    highs.addRows(width, np.zeros(width), np.zeros(width), 0, [], [], [])
    bounds = np.zeros(count), np.full(count, np.inf)
    highs.addCols(
        count, np.zeros(count), *bounds, columns.nnz, columns.indptr, columns.indices, columns.data
    )
    extreme = 0
    for row in tested.tolist():
        highs.changeColBounds(row, 0, 0)
        for place, value in enumerate(vectors[row].tolist()):
            highs.changeRowBounds(place, value, value)
        highs.run()
        if highs.getModelStatus() != highspy.HighsModelStatus.kOptimal:
            extreme += 1
            highs.changeColBounds(row, 0, np.inf)
    return extreme


def against_warm_lps(name: str, sample: int | None = None) -> Row:
    vectors, work = directions_of(name), f"rays of {name}"
    if sample is None:
        everything = np.arange(len(vectors))
        return versus(
            work, lambda: count_rays(vectors), "warm LPs", lambda: warm_lps(vectors, everything)
        )
    tested = np.sort(np.random.default_rng(0).choice(len(vectors), sample, replace=False))
    part, scale = timed(lambda: warm_lps(vectors, tested), budget=0.1), len(vectors) / sample
    estimate = Timing(part.seconds * scale, f"about {part.answer * scale:.0f}")
    instance = to.read(outside_data(f"linear/{name}.npz"))

    def whole_lesson() -> str:
        lesson = to.teach(instance)
        return f"{len(lesson.rays)}, and {lesson!r}"

    return Row(
        work,
        timed(whole_lesson, budget=0.1),
        "warm LPs",
        estimate,
        f"the peer is estimated from {sample} vectors",
        is_contest=True,
    )


CASES = {
    "redcheck-tower": partial(against_redcheck, "tower:44"),
    "redcheck-iris": partial(against_redcheck, "iris_logreg"),
    "redcheck-swissmetro": partial(against_redcheck, "swissmetro_clogit_allavail"),
    "qhull-3": partial(against_qhull, "a million points in 3 dimensions", partial(cloud, 3)),
    "qhull-5": partial(against_qhull, "a million points in 5 dimensions", partial(cloud, 5)),
    "qhull-tower": partial(against_qhull, "tower:200", partial(tower, 200)),
    "lps-digits200": partial(against_warm_lps, "digits200_pca5_logreg"),
    "lps-all-digits": partial(against_warm_lps, "digits_pca5_logreg", 150),
}
