"""Teaching dimensions, against the encodings that one would write first."""

import math
from functools import partial
from itertools import combinations

import highspy
import numpy as np
from covers import covering_model
from measuring import AbsentError, Row, compared, in_own_process, outside_data, timed, versus
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse.csgraph import maximum_bipartite_matching

import teachopt as to


def clash_rows(matrix: np.ndarray, positive: bool = False) -> list[np.ndarray]:
    """For each pair, the variables c·n + i that would separate it."""
    width, usable = matrix.shape[1], (matrix | (not positive)).ravel()
    rows = (
        (np.array([[c], [d]]) * width + np.flatnonzero(matrix[c] != matrix[d])).ravel()
        for c, d in combinations(range(len(matrix)), 2)
    )
    return [row[usable[row]] for row in rows]


def clash_model(matrix: np.ndarray, positive: bool = False, integer: bool = True) -> highspy.Highs:
    rows, (count, width) = clash_rows(matrix, positive), matrix.shape
    starts = np.cumsum([0, *map(len, rows)])
    pairs = sparse.csr_array(
        (np.ones(starts[-1]), np.concatenate(rows), starts), (len(rows), matrix.size)
    )
    sizes = sparse.kron(sparse.eye(count), -np.ones((1, width)))
    return covering_model(
        sparse.block_array([[pairs, None], [sizes, np.ones((count, 1))]], format="csc"),
        least=np.append(np.ones(len(rows)), np.zeros(count)),
        costs=np.append(np.zeros(matrix.size), 1),
        most=np.append(np.ones(matrix.size), width),
        integer=integer,
    )


def lp_bound(matrix: np.ndarray) -> int:
    highs = clash_model(matrix, integer=False)
    highs.run()
    return math.ceil(highs.getObjectiveValue() - 1e-6)


def cadical_for(clauses: list[list[int]], shape: tuple[int, int], size: int):
    """A solver that is asked for a teacher with at most `size` examples a concept."""
    try:
        from pysat.card import CardEnc
        from pysat.solvers import Cadical195
    except ImportError:
        raise AbsentError("pip install python-sat") from None
    solver, top = Cadical195(bootstrap_with=clauses), math.prod(shape)
    for literals in (np.arange(top) + 1).reshape(shape).tolist():
        limit = CardEnc.atmost(literals, size, top_id=top)
        solver.append_formula(limit.clauses)
        top = max(top, limit.nv)
    return solver


def cadical_nctd(matrix: np.ndarray, size: int, positive: bool = False) -> int:
    clauses = [(row + 1).tolist() for row in clash_rows(matrix, positive)]
    while not cadical_for(clauses, matrix.shape, size).solve():
        size += 1
    return size


def against_cadical(name: str) -> Row:
    concepts = to.read(outside_data(f"classes/{name}.csv"))
    bound = timed(lambda: lp_bound(concepts.matrix))
    return compared(
        f"nctd of {name}",
        timed(lambda: to.dimension(concepts, "nctd").value),
        "CaDiCaL",
        timed(lambda: cadical_nctd(concepts.matrix, bound.answer)),
        f"the peer's LP bound took a further {bound.seconds:.2g} s",
    )


def against_plain_cadical(concepts: to.ConceptClass, measure: str) -> Row:
    """The peer tries each size from 1."""
    return versus(
        f"{measure} of {concepts.name}",
        lambda: to.dimension(concepts, measure).value,
        "CaDiCaL",
        lambda: cadical_nctd(concepts.matrix, 1, positive=measure.endswith("+")),
    )


def animals() -> Row:
    path = outside_data("contexts/animals_with_attributes.csv")
    return against_plain_cadical(to.read(path), "nctd+")


def crowded(count: int, width: int) -> Row:
    """So many distinct random concepts that a count decides. `random_class` would merge some."""
    codes = np.random.default_rng(0).choice(2**width, count, replace=False)
    concepts = to.ConceptClass.from_matrix((codes[:, None] >> np.arange(width)) & 1)

    def proved_value() -> int | None:
        result = to.dimension(concepts, "nctd", time_limit=60)
        return result.value if to.verify(concepts, result).proved else None

    return Row(f"nctd of random {count} × {width}", timed(proved_value), note="with verify's proof")


def listing_lbtd(matrix: np.ndarray) -> int:
    """Every witness of every concept, as a number, for SciPy's matching."""
    count, base = len(matrix), matrix.shape[1] + 1
    members = [np.flatnonzero(row) + 1 for row in matrix]
    codes = [np.zeros(1, np.int64)] * count
    for size in range(1, base):
        picks = {
            n: np.array(list(combinations(range(n), size)), int).reshape(-1, size)
            for n in set(map(len, members))
        }
        powers = base ** np.arange(size)
        codes = [
            np.append(old, m[picks[len(m)]] @ powers) for old, m in zip(codes, members, strict=True)
        ]
        columns, starts = np.concatenate(codes), np.cumsum([0, *map(len, codes)])
        graph = sparse.csr_array((np.ones(len(columns), bool), columns, starts))
        if (maximum_bipartite_matching(graph, perm_type="column") >= 0).all():
            return size
    raise ValueError("no matching")


def against_listing() -> Row:
    concepts = to.read(outside_data("contexts/mushroom.cxt"))
    return versus(
        "lbtd+ of mushroom",
        lambda: to.dimension(concepts, "lbtd+").value,
        "list all, then match",
        lambda: listing_lbtd(concepts.matrix),
    )


def teaching_set_sizes(matrix: np.ndarray) -> np.ndarray:
    ones, sizes = np.ones(matrix.shape[1]), []
    for row, concept in enumerate(matrix):
        rivals = LinearConstraint(np.delete(matrix != concept, row, 0), lb=1)
        sizes.append(
            round(milp(ones, constraints=rivals, integrality=ones, bounds=Bounds(0, 1)).fun)
        )
    return np.array(sizes)


def milp_rtd(matrix: np.ndarray) -> int:
    """Each round removes every concept that is no harder than the hardest removed so far."""
    largest = 0
    while len(matrix) > 1:
        sizes = teaching_set_sizes(matrix)
        largest = max(largest, sizes.min())
        matrix = matrix[sizes > largest]
    return largest


def against_milps(measure: str) -> Row:
    concepts = to.read(outside_data("contexts/bob-ross.cxt")).merge_repeats()
    peer = milp_rtd if measure == "rtd" else lambda matrix: teaching_set_sizes(matrix).max()
    return versus(
        f"{measure} of bob-ross",
        lambda: to.dimension(concepts, measure).value,
        "a MILP a concept",
        lambda: peer(concepts.matrix),
    )


def mushroom_memory() -> Row:
    path = str(outside_data("contexts/mushroom.cxt"))
    return in_own_process(
        "lbtd+ of mushroom", f"print(to.dimension(to.read({path!r}), 'lbtd+').value)"
    )


CASES = {
    "nctd-cct": partial(against_cadical, "chen_cheng_tang"),
    "nctd-warmuth": partial(against_cadical, "warmuth_squared"),
    "nctd-tournament": lambda: against_plain_cadical(to.families.tournament(30), "nctd"),
    "nctd-animals": animals,
    "nctd-180x12": partial(crowded, 180, 12),
    "nctd-390x10": partial(crowded, 390, 10),
    "nctd-710x12": partial(crowded, 710, 12),
    "lbtd-mushroom": against_listing,
    "td-bob-ross": partial(against_milps, "td"),
    "rtd-bob-ross": partial(against_milps, "rtd"),
    "memory-mushroom": mushroom_memory,
}
