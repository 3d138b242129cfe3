"""The whole model of a search, and the reading of its point."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pyomo.environ as pyo

from teachopt.core.cube import Symmetry, cells, point_sets
from teachopt.core.limits import MAX_SEARCH_NONZEROS, require_within
from teachopt.core.matrices import Indices
from teachopt.core.pacing import Check, never_stop
from teachopt.models.class_search import ClassSearch
from teachopt.models.parts import Model, add_rows, checking, new_model, total, weighted_sum
from teachopt.models.point import Point


@dataclass(frozen=True)
class Kept:
    """A class of the cube.

    Attributes
    ----------
    teachers
        Measure → concept → the set of points that its witness shows.
    """

    concepts: Indices
    teachers: dict[str, dict[int, int]]


def extremal_class(search: ClassSearch, least: int, most: int, check: Check = never_stop) -> Model:
    """The best class of `least` to `most` concepts. Every symmetry of the cube maps it to itself.

    minimize or maximize Σ keep[c]  subject to the rows of each limit
    """
    require_model_within(search)
    model = new_model("extremal-class", "The optimum is the number of concepts in the class.")
    model.keep = pyo.Var(range(2**search.points), domain=pyo.Binary)
    size = total(model.keep.values())
    with checking(model, check):
        for measure, limit in search.at_most.items():
            AT_MOST[measure](model, search.points, limit)
        for measure, limit in search.at_least.items():
            AT_LEAST[measure](model, search.points, limit)
    add_rows(model, "counted", [size >= least, size <= most])
    model.objective = pyo.Objective(
        expr=size, sense=pyo.maximize if search.largest else pyo.minimize
    )
    return model


def limit_witnesses_avoiding_a_point(model: Model, measure: str, points: int, most: int) -> None:
    """The concepts whose witnesses avoid a point are a class on the other points."""
    witnesses = model.component(WITNESSES[measure]).items()
    pairs = [(seen, variable) for (_, seen), variable in witnesses]
    rows = (
        total(variable for seen, variable in pairs if not (seen >> point) & 1) <= most
        for point in range(points)
    )
    add_rows(model, "avoiding", rows)


def read_kept(point: Point) -> Kept:
    teachers = {
        measure: dict(point.chosen(name))
        for measure, name in WITNESSES.items()
        if name in point.layout.columns
    }
    return Kept(np.array(point.chosen("keep"), np.intp), teachers)


def require_model_within(search: ClassSearch) -> None:
    points = search.points

    def cliques(size: int) -> int:
        unions = range(size, min(2 * size + 1, points) + 1)
        return sum(math.comb(points, union) * math.comb(union, size) for union in unions)

    def cell_mates(size: int) -> int:
        return int(math.comb(points, size) * 2 ** (points - size))

    # Each term counts the nonzeros of the largest block of rows, for one concept.
    each = sum(cell_mates(limit - 1) for m, limit in search.at_least.items() if m != "vcd")
    for measure, limit in search.at_most.items():
        each += 2 * math.comb(points, limit + 1) if measure == "vcd" else cliques(limit)
        each += cell_mates(limit) if measure in ("td", "rtd") else 0
    require_within(each * 2**points, MAX_SEARCH_NONZEROS, "nonzeros in the model of this search")


# --------------------------------------------------------------------------------------------------
# Rows that hold a measure of the kept concepts to at most d.
#
# S is a set of d points. Where a measure has a teacher, `witness[c, S]` is 1 if concept c is taught
# by its labels on S. A further example never hurts, so smaller witnesses need no variables.

WITNESSES = {
    "td": "td_witness",
    "rtd": "rtd_witness",
    "nctd": "nctd_witness",
    "nctd+": "positive_witness",
}
"""Measure → the name of its teacher's variable."""


def _vcd_at_most(model: Model, points: int, most: int) -> None:
    """Any d + 1 points T miss a pattern p.

    keep[c] + misses[p, T] ≤ 1 for each c with the pattern p on T, and Σ_p misses[p, T] ≥ 1
    """
    patterns = {seen: cells(points, seen) for seen in point_sets(points, most + 1)}
    model.misses = pyo.Var(
        [(pattern, seen) for seen in patterns for pattern in patterns[seen]], domain=pyo.Binary
    )
    missed = (
        model.keep[concept] + model.misses[concept & seen, seen] <= 1
        for seen in patterns
        for concept in model.keep
    )
    add_rows(model, "missed", missed)
    some = (total(model.misses[p, seen] for p in patterns[seen]) >= 1 for seen in patterns)
    add_rows(model, "not_shattered", some)


def _td_at_most(model: Model, points: int, most: int) -> None:
    """No other kept concept fits a witness (Goldman and Kearns, 1995).

    keep[c] + Σ witness[e, S] ≤ 1 for each c and S, over the e ≠ c that agree with c on S
    """
    witness = _non_clashing_teacher(model, "td", points, most)
    alone = (
        model.keep[concept] + total(witness[other, seen] for other in cell if other != concept) <= 1
        for seen in point_sets(points, most)
        for cell in cells(points, seen).values()
        for concept in cell
    )
    add_rows(model, "alone", alone)


def _rtd_at_most(model: Model, points: int, most: int) -> None:
    """A kept concept e that fits the witness of c is set aside at an earlier stage.

    stage[c] − stage[e] ≥ 1 − 2ⁿ·(2 − keep[e] − Σ witness[c, S]), over the S where they agree
    """
    witness = _non_clashing_teacher(model, "rtd", points, most)
    count, sets = 2**points, point_sets(points, most)
    model.stage = pyo.Var(range(count), domain=pyo.Integers, bounds=(0, count - 1))

    def in_order() -> Iterator[Any]:
        for concept in range(count):
            for other in range(count):
                fitted = [witness[concept, s] for s in sets if not (concept ^ other) & s]
                if fitted and other != concept:
                    slack = count * (2 - total([model.keep[other], *fitted]))
                    yield model.stage[concept] - model.stage[other] + slack >= 1

    add_rows(model, "in_order", in_order())


def _nctd_at_most(model: Model, points: int, most: int) -> None:
    _non_clashing_teacher(model, "nctd", points, most)


def _positive_nctd_at_most(model: Model, points: int, most: int) -> None:
    _non_clashing_teacher(model, "nctd+", points, most)


def _non_clashing_teacher(model: Model, measure: str, points: int, most: int) -> pyo.Var:
    """Two concepts clash if they agree on the points U of both their witnesses.

    Σ_S witness[c, S] = keep[c] for each c
    Σ witness[c, S] ≤ 1 for each set U and pattern on it, over those c and S ⊆ U

    The teachers of `td` and `rtd` have no clash either, and these rows tighten their models.
    """
    name, positive = WITNESSES[measure], measure.endswith("+")
    choices = _choices(points, most, positive=positive)
    witness = pyo.Var([(c, seen) for c in choices for seen in choices[c]], domain=pyo.Binary)
    model.add_component(name, witness)
    one_each = (total(witness[c, s] for s in choices[c]) == model.keep[c] for c in choices)
    add_rows(model, f"one_{name}", one_each)
    add_rows(model, f"no_clash_of_{name}", _cliques(witness, points, most, positive))
    return witness


def _cliques(witness: pyo.Var, points: int, most: int, positive: bool) -> Iterator[Any]:
    showing = defaultdict(list)
    for (concept, seen), variable in witness.items():
        showing[seen].append((concept, variable))
    # Sets of 2d points would do. Those of 2d + 1 halve the time to prove M(5, 2).
    for union in (union for union in range(2**points) if union.bit_count() <= 2 * most + 1):
        by_pattern = defaultdict(list)
        for seen in (seen for seen in showing if seen & union == seen):
            for concept, variable in showing[seen]:
                by_pattern[concept & union].append(variable)
        # A concept holds every point of a positive witness that it fits.
        cliques = [by_pattern[union]] if positive else by_pattern.values()
        yield from (total(clique) <= 1 for clique in cliques if len(clique) > 1)


def _choices(points: int, most: int, *, positive: bool) -> dict[int, list[int]]:
    """Each concept → the sets of points that it may show."""
    sets = point_sets(points, most)
    if not positive:
        return dict.fromkeys(range(2**points), sets)
    # A concept with fewer points shows them all.
    return {c: [seen for seen in sets if seen & c == seen] or [c] for c in range(2**points)}


AT_MOST: dict[str, Callable[[Model, int, int], None]] = {
    "vcd": _vcd_at_most,
    "td": _td_at_most,
    "rtd": _rtd_at_most,
    "nctd": _nctd_at_most,
    "nctd+": _positive_nctd_at_most,
}


# --------------------------------------------------------------------------------------------------
# Rows that hold a measure of the kept concepts to at least k, where 1 ≤ k ≤ n.


def _vcd_at_least(model: Model, points: int, least: int) -> None:
    """Some k points T are shattered.

    shatters[T] ≤ Σ keep[c] for each pattern on T, over the c that have it, and Σ shatters[T] ≥ 1
    """
    sets = point_sets(points, least)
    model.shatters = pyo.Var(sets, domain=pyo.Binary)
    occurs = (
        model.shatters[seen] <= total(model.keep[concept] for concept in cell)
        for seen in sets
        for cell in cells(points, seen).values()
    )
    add_rows(model, "occurs", occurs)
    model.some_shattered = pyo.Constraint(expr=total(model.shatters.values()) >= 1)


def _td_at_least(model: Model, points: int, least: int) -> None:
    """Some kept concept is `hard`: no k − 1 examples single it out."""
    _never_alone(model, "td_rivals", _kept_part(model, "hard"), model.keep, points, least)


def _td_min_at_least(model: Model, points: int, least: int) -> None:
    """No k − 1 examples single out any kept concept."""
    _never_alone(model, "td_min_rivals", model.keep, model.keep, points, least)


def _rtd_at_least(model: Model, points: int, least: int) -> None:
    """In some subclass, the `core`, no k − 1 examples single out any concept."""
    core = _kept_part(model, "core")
    _never_alone(model, "rtd_rivals", core, core, points, least)


def _kept_part(model: Model, name: str) -> pyo.Var:
    """Some of the kept concepts, and at least one."""
    part = pyo.Var(list(model.keep), domain=pyo.Binary)
    model.add_component(name, part)
    add_rows(model, f"{name}_is_kept", (part[c] <= model.keep[c] for c in part))
    model.add_component(f"some_{name}", pyo.Constraint(expr=total(part.values()) >= 1))
    return part


def _never_alone(
    model: Model, name: str, own: pyo.Var, rival: pyo.Var, points: int, least: int
) -> None:
    """own[c] ≤ Σ rival[e] for each c and k − 1 points, over the e ≠ c that agree with c there."""
    rows = (
        own[concept] <= total(rival[other] for other in cell if other != concept)
        for seen in point_sets(points, least - 1)
        for cell in cells(points, seen).values()
        for concept in cell
    )
    add_rows(model, name, rows)


AT_LEAST: dict[str, Callable[[Model, int, int], None]] = {
    "vcd": _vcd_at_least,
    "td": _td_at_least,
    "td-min": _td_min_at_least,
    "rtd": _rtd_at_least,
}


# --------------------------------------------------------------------------------------------------
# What the cube's symmetries do to the model's variables, and rows that break them.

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
