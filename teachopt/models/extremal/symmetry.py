"""What the cube's symmetries do to the model's variables, and rows that break them."""

from collections.abc import Callable
from itertools import combinations
from typing import Any

import numpy as np
import pyomo.environ as pyo

from teachopt.core.cube import Symmetry
from teachopt.core.matrices import Indices
from teachopt.models.extremal.at_most import WITNESSES
from teachopt.models.parts import Model, add_rows, weighted_sum
from teachopt.problems.class_search import ClassSearch

# Places compared in a lexicographic row. Its weights double, and large ones trouble solvers.
_PLACES = 10


def break_symmetry(model: Model, search: ClassSearch, *, flips: bool) -> Model:
    """Add rows that at least one image of every class satisfies.

    Flips can make any one concept the empty one, and a permutation can make its witness the first
    d points. Among the symmetries that are left, take the image that is lexicographically largest.
    """
    points = search.points
    swaps = list(combinations(range(points), 2))
    reflections: list[Symmetry] = []
    leader = next(part for name in ("core", "hard", "keep") if (part := _named(model, name)))
    teachers = [measure for measure in search.at_most if measure in WITNESSES]
    if flips and teachers and not search.at_least:
        shown = search.at_most[teachers[0]]
        witness = model.component(WITNESSES[teachers[0]])
        model.anchor = pyo.Constraint(expr=witness[0, 2**shown - 1] >= 1)
        swaps = [(one, other) for one, other in swaps if (one < shown) == (other < shown)]
    elif flips:
        model.anchor = pyo.Constraint(expr=leader[0] >= 1)
        reflections = [Symmetry(tuple(range(points)), flipped) for flipped in range(1, 2**points)]
    moves = [*(_swap(points, *pair) for pair in swaps), *reflections]
    add_rows(model, "largest_image", (_no_smaller_than_image(leader, move) for move in moves))
    return model


def _named(model: Model, name: str) -> dict[int, Any]:
    variable = model.component(name)
    return {} if variable is None else dict(variable.items())


def _swap(points: int, one: int, other: int) -> Symmetry:
    order = list(range(points))
    order[one], order[other] = other, one
    return Symmetry(tuple(order))


def _no_smaller_than_image(variables: dict[int, Any], move: Symmetry) -> Any:
    """The move exchanges pairs of concepts. Small concepts come first in the order."""
    images = move.of_concepts(np.arange(len(variables))).tolist()

    def place(concept: int) -> tuple[int, int]:
        return concept.bit_count(), concept

    firsts = [c for c in sorted(variables, key=place) if place(c) < place(images[c])][:_PLACES]
    weights = 2.0 ** np.arange(len(firsts))[::-1]
    terms = [variables[c] for c in firsts] + [variables[images[c]] for c in firsts]
    return weighted_sum(np.append(weights, -weights), terms) >= 0


def column_images(model: Model) -> Callable[[Symmetry], Indices]:
    """A function from a symmetry to the column that each of the model's columns becomes."""
    count = len(model.keep)
    blocks = [(part.name, np.array(list(part))) for part in model.component_objects(pyo.Var)]

    def keys(symmetry: Symmetry) -> Indices:
        """A number for the image of each variable, which tells it from all the others."""
        return np.concatenate(
            [
                block * count**2 + _moved_index(name, indices, symmetry, count)
                for block, (name, indices) in enumerate(blocks)
            ]
        )

    own = keys(Symmetry(tuple(range(count.bit_length() - 1))))
    by_key = np.argsort(own)
    return lambda symmetry: by_key[np.searchsorted(own, keys(symmetry), sorter=by_key)]


def _moved_index(name: str, indices: Indices, symmetry: Symmetry, count: int) -> Indices:
    if name == "shatters":
        return symmetry.of_points(indices)
    if indices.ndim == 1:
        return symmetry.of_concepts(indices)
    concepts, seen = symmetry.of_concepts(indices[:, 0]), symmetry.of_points(indices[:, 1])
    return (concepts & seen if name == "misses" else concepts) * count + seen
