"""The instances that only the library builds. None depends on a package's random stream."""

import hashlib
from itertools import combinations, permutations, product

import numpy as np
from numpy.typing import NDArray

from teachopt import families
from teachopt.classes.concept_class import ConceptClass
from teachopt.core.matrices import Mask
from teachopt.lessons.linear_instance import LinearInstance
from teachopt.lessons.pool import Pool
from teachopt.probabilistic.wsc import WSCLearner

Triple = tuple[int, ...]
_LEVELS = range(3)


def steiner_triples(points: int) -> list[Triple]:
    """A Steiner triple system, for an odd multiple of 3: each two points lie in one triple.

    It is Bose's system, tripled for each further factor of 3. So for 3ⁿ points the triples are the
    lines of the affine space AG(n, 3).
    """
    third = points // 3
    inner = _tripled(steiner_triples(third), third) if third % 3 == 0 else _bose(third)
    across = [(point, point + third, point + 2 * third) for point in range(third)]
    return inner + across


def _bose(order: int) -> list[Triple]:
    """Two points of a level, and their mean (modulo the odd `order`) on the next level."""
    half = pow(2, -1, order)
    return [
        (level * order + x, level * order + y, (level + 1) % 3 * order + (x + y) * half % order)
        for level in _LEVELS
        for x, y in combinations(range(order), 2)
    ]


def _tripled(triples: list[Triple], order: int) -> list[Triple]:
    """Each triple within each of three levels, and across them in every order."""
    placings = [(level,) * 3 for level in _LEVELS] + list(permutations(_LEVELS))
    return [
        tuple(level * order + point for level, point in zip(placing, triple, strict=True))
        for placing in placings
        for triple in triples
    ]


def steiner_cover(points: int) -> LinearInstance:
    """The fewest points that meet every triple."""
    triples = np.array(steiner_triples(points))
    incidence = np.zeros((points, len(triples)), bool)
    incidence[triples.T, np.arange(len(triples))] = True
    return _cover(incidence)


def covering_code(letters: int, length: int) -> LinearInstance:
    """The fewest words such that every word differs from one of them in at most one place."""
    words = np.array(list(product(range(letters), repeat=length)))
    return _cover((words[:, None] != words).sum(axis=2) <= 1)


def queens(side: int) -> LinearInstance:
    """The fewest queens that hold or attack every square."""
    row, column = np.divmod(np.arange(side * side), side)
    down, across = abs(row[:, None] - row), abs(column[:, None] - column)
    return _cover((down == 0) | (across == 0) | (down == across))


def random_cover(sets: int, elements: int, one_in: int) -> LinearInstance:
    """Each set holds each element with a chance of about 1 / `one_in`."""
    return _cover(_random_mask(sets, elements, one_in))


def random_class(concepts: int, elements: int) -> ConceptClass:
    """The distinct rows among those of fair coin tosses."""
    return ConceptClass.from_matrix(np.unique(_random_mask(concepts, elements, 2), axis=0))


def stripes(count: int, width: int) -> Pool:
    """The points 0, 1, 2… of a line, whose class changes after every `width` of them."""
    points = np.arange(count * width)
    return Pool(points[:, None], np.where(points // width % 2, "white", "black"))


def checkers(count: int) -> Pool:
    """Random points of a 256 × 256 square, colored as a board of 3 × 3 fields."""
    points = _random_bytes(count, 2).astype(int)
    return Pool(points, np.where((3 * points // 256).sum(axis=1) % 2, "white", "black"))


def four_coins() -> WSCLearner:
    """The learner of Table 4 in Ferri, Hernández-Orallo and Telle (2022)."""
    tosses = {"heads": [8, 2], "fair": [5, 5], "leans tails": [4, 6], "tails": [2, 8]}
    return WSCLearner(tosses, replacement=True, domain="HT", name="coins")


def _random_mask(rows: int, columns: int, one_in: int) -> Mask:
    return np.asarray(_random_bytes(rows, columns) % one_in == 0)


def _random_bytes(rows: int, columns: int) -> NDArray[np.uint8]:
    """From SHAKE-128, which a standard fixes for good."""
    stream = hashlib.shake_128(f"{rows}x{columns}".encode()).digest(rows * columns)
    return np.frombuffer(stream, np.uint8).reshape(rows, columns)


def _cover(incidence: Mask) -> LinearInstance:
    """A state for each row, which covers the columns that it marks."""
    return families.from_set_cover(np.flatnonzero(row).tolist() for row in incidence)
