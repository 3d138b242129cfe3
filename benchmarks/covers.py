"""Set cover through the reduction, against highspy called directly with arrays."""

from collections.abc import Callable
from functools import partial

import highspy
import numpy as np
from measuring import Row, outside_data, timed
from scipy import sparse

import teachopt as to

Cover = tuple[list[list[int]], list[int]]
"""Each column's rows, and its cost."""


def published(name: str) -> Cover:
    numbers = iter(map(int, outside_data(f"setcover/{name}.txt").read_text().split()))
    is_steiner = name.startswith("stn")
    rows, columns = (next(numbers), next(numbers))[:: -1 if is_steiner else 1]
    costs = [1 if is_steiner else next(numbers) for _ in range(columns)]
    subsets: list[list[int]] = [[] for _ in costs]
    for row in range(rows):
        for _ in range(3 if is_steiner else next(numbers)):
            subsets[next(numbers) - 1].append(row)
    return subsets, costs


def arcs() -> Cover:
    """20,000 arcs of 50 points on a circle of 4,000: a million nonzeros."""
    random = np.random.default_rng(0)
    starts = random.integers(4000, size=(20_000, 1))
    return ((starts + np.arange(50)) % 4000).tolist(), random.integers(1, 100, 20_000).tolist()


def by_highspy(matrix: sparse.csr_array, costs: list[int], time_limit: float) -> int:
    highs, (count, rows) = highspy.Highs(), matrix.shape
    for option, value in {
        "output_flag": False,
        "mip_rel_gap": 0.0,
        "time_limit": time_limit,
    }.items():
        highs.setOptionValue(option, value)
    highs.addRows(rows, np.ones(rows), np.full(rows, np.inf), 0, [], [], [])
    bounds = np.zeros(count), np.ones(count)
    highs.addCols(
        count,
        np.array(costs, float),
        *bounds,
        matrix.nnz,
        matrix.indptr,
        matrix.indices,
        matrix.data,
    )
    highs.changeColsIntegrality(count, np.arange(count), np.ones(count, np.uint8))
    highs.run()
    return round(highs.getObjectiveValue())


def against_highspy(work: str, load: Callable[[], Cover], time_limit: float = 60.0) -> Row:
    subsets, costs = load()
    starts = np.cumsum([0, *map(len, subsets)])
    matrix = sparse.csr_array((np.ones(starts[-1]), np.concatenate(subsets), starts))
    instance = to.families.from_set_cover(subsets)
    ours = timed(lambda: to.teach(instance, costs=costs, time_limit=time_limit).cost)
    theirs = timed(lambda: by_highspy(matrix, costs, time_limit))
    greedy = to.teach(instance, costs=costs, method="greedy").cost
    return Row(f"cover {work}", ours, "highspy", theirs, f"greedy gives {greedy}")


CASES = {
    **{
        f"cover-{name}": partial(against_highspy, name, partial(published, name))
        for name in ("scp41", "scpe1", "stn27")
    },
    "cover-million": partial(against_highspy, "a million nonzeros", arcs),
    **{
        f"cover-limit-{name}": partial(
            against_highspy, f"{name} in 10 s", partial(published, name), 10.0
        )
        for name in ("scpclr10", "stn45")
    },
}
