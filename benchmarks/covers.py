"""Set cover through the reduction, against highspy called directly with arrays."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import highspy
import numpy as np
from measuring import Row, compared, outside_data, timed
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


def like_scp41(seed: int) -> Cover:
    random = np.random.default_rng(seed)
    matrix = random.random((1000, 200)) < 0.02
    matrix[range(1000), random.integers(200, size=1000)] |= ~matrix.any(axis=1)
    return [np.flatnonzero(row).tolist() for row in matrix], random.integers(1, 101, 1000).tolist()


def covering_model(
    table: sparse.csc_array, least: np.ndarray, costs: np.ndarray, most: np.ndarray, integer: bool
) -> highspy.Highs:
    """minimize costs·x subject to table·x ≥ least and 0 ≤ x ≤ most, in highspy directly."""
    highs, (rows, count) = highspy.Highs(), table.shape
    highs.setOptionValue("output_flag", False)
    highs.setOptionValue("mip_rel_gap", 0.0)
    highs.addRows(rows, least, np.full(rows, np.inf), 0, [], [], [])
    entries = table.nnz, table.indptr, table.indices, table.data
    highs.addCols(count, costs, np.zeros(count), most, *entries)
    highs.changeColsIntegrality(count, np.arange(count), np.full(count, integer, np.uint8))
    return highs


def against_highspy(work: str, load: Callable[[], Cover], time_limit: float = 60.0) -> Row:
    subsets, costs = load()
    starts = np.cumsum([0, *map(len, subsets)])
    table = sparse.csr_array((np.ones(starts[-1]), np.concatenate(subsets), starts)).T
    instance = to.families.from_set_cover(subsets)

    def by_highspy() -> int:
        rows, count = table.shape
        highs = covering_model(table, np.ones(rows), np.array(costs, float), np.ones(count), True)
        highs.setOptionValue("time_limit", time_limit)
        highs.run()
        return round(highs.getObjectiveValue())

    ours = timed(lambda: to.teach(instance, costs=costs, time_limit=time_limit).cost)
    ours, theirs = (
        replace(timing, finished=timing.seconds < 0.98 * time_limit)
        for timing in (ours, timed(by_highspy))
    )
    greedy = to.teach(instance, costs=costs, method="greedy").cost
    note = f"greedy gives {greedy}" + ", OURS IS WORSE" * (ours.answer > min(greedy, theirs.answer))
    return compared(f"cover {work}", ours, "highspy", theirs, note)


CASES = {
    **{
        f"cover-{name}": partial(against_highspy, name, partial(published, name))
        for name in ("scp41", "scpe1", "stn27")
    },
    **{
        f"cover-random-{seed}": partial(
            against_highspy, f"like scp41, seed {seed}", partial(like_scp41, seed)
        )
        for seed in range(5)
    },
    "cover-million": partial(against_highspy, "a million nonzeros", arcs),
    **{
        f"cover-limit-{name}": partial(
            against_highspy, f"{name} in 10 s", partial(published, name), 10.0
        )
        for name in ("scpclr10", "stn45")
    },
}
