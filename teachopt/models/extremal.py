"""The whole model of a search, and the reading of its point."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import combinations, permutations
from typing import Any

import numpy as np
import pyomo.environ as pyo

from teachopt.core.cube import Symmetry, cells, point_sets
from teachopt.core.limits import MAX_SEARCH_NONZEROS, require_within
from teachopt.core.matrices import Indices
from teachopt.core.pacing import Check, never_stop, paced
from teachopt.models.class_search import ClassSearch
from teachopt.models.parts import (
    Members,
    Model,
    for_each,
    index_set,
    new_model,
    total,
    weighted_sum,
)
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


Key = int | tuple[int, int]
"""A concept or a set of points, as its bits; or a pair of them."""


class _Builder:
    """Adds components by the numbers of their indices, whatever stands for those in the model.

    A set of points is indexed like the concept that holds just those points.
    """

    def __init__(self, model: Model, check: Check = never_stop) -> None:
        self.model, self._check = model, check
        self._names = list(model.concepts)
        self.points = len(self._names).bit_length() - 1
        self.keep: list[Any] = list(model.keep.values())

    def variables(self, name: str, over: str, keys: Iterable[Key]) -> dict[Any, Any]:
        """Binary variables, `over` the Set of that name."""
        keys = list(keys)
        self.model.add_component(name, pyo.Var(self._set(over, keys), domain=pyo.Binary))
        return dict(zip(keys, self.model.component(name).values(), strict=True))

    def rows(self, name: str, over: str, rows: Iterable[tuple[Key, Any]]) -> None:
        """Each row comes after its key."""
        by_key = dict(paced(rows, self._check))
        self.model.add_component(name, for_each(self._set(over, by_key), rows=by_key.values()))

    def _set(self, name: str, keys: Iterable[Key]) -> pyo.Set:
        if self.model.component(name) is None:
            names = self._names
            members = [names[k] if isinstance(k, int) else (names[k[0]], names[k[1]]) for k in keys]
            self.model.add_component(name, pyo.Set(initialize=members))
        return self.model.component(name)


def extremal_class(
    search: ClassSearch, least: int, most: int, check: Check = never_stop, concepts: Members = None
) -> Model:
    """The best class of `least` to `most` concepts. Every symmetry of the cube maps it to itself.

    minimize or maximize Σ keep[c]  subject to the rows of each limit
    """
    _require_model_within(search)
    model = new_model("extremal-class", "The optimum is the number of concepts in the class.")
    model.concepts = index_set(2**search.points, concepts)
    model.keep = pyo.Var(model.concepts, domain=pyo.Binary)
    builder, size = _Builder(model, check), total(model.keep.values())
    for measure, limit in search.at_most.items():
        AT_MOST[measure](builder, limit)
    for measure, limit in search.at_least.items():
        AT_LEAST[measure](builder, limit)
    model.enough = pyo.Constraint(expr=size >= least)
    model.few_enough = pyo.Constraint(expr=size <= most)
    sense = pyo.maximize if search.largest else pyo.minimize
    model.objective = pyo.Objective(expr=size, sense=sense)
    return model


def limit_witnesses_avoiding_a_point(model: Model, measure: str, points: int, most: int) -> None:
    """The concepts whose witnesses avoid a point are a class on the other points."""
    witnesses = model.component(WITNESSES[measure]).items()
    pairs = [(seen, variable) for (_, seen), variable in witnesses]
    model.points = index_set(points)
    model.avoiding = for_each(
        model.points,
        rows=(
            total(variable for seen, variable in pairs if not (seen >> point) & 1) <= most
            for point in range(points)
        ),
    )


def read_kept(point: Point) -> Kept:
    teachers = {
        measure: dict(point.chosen(name))
        for measure, name in WITNESSES.items()
        if name in point.layout.columns
    }
    return Kept(np.array(point.chosen("keep"), np.intp), teachers)


def _require_model_within(search: ClassSearch) -> None:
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


def _vcd_at_most(cube: _Builder, most: int) -> None:
    """Any d + 1 points T miss a pattern p.

    keep[c] + misses[p, T] ≤ 1 for each c with the pattern p on T, and Σ_p misses[p, T] ≥ 1
    """
    patterns = {seen: cells(cube.points, seen) for seen in point_sets(cube.points, most + 1)}
    misses = cube.variables("misses", "patterns", ((p, T) for T in patterns for p in patterns[T]))
    missed = (
        ((concept, seen), keep + misses[concept & seen, seen] <= 1)
        for seen in patterns
        for concept, keep in enumerate(cube.keep)
    )
    cube.rows("missed", "concepts_on_sets", missed)
    some = ((seen, total(misses[p, seen] for p in patterns[seen]) >= 1) for seen in patterns)
    cube.rows("not_shattered", "large_sets", some)


def _td_at_most(cube: _Builder, most: int) -> None:
    """No other kept concept fits a witness (Goldman and Kearns, 1995).

    keep[c] + Σ witness[e, S] ≤ 1 for each c and S, over the e ≠ c that agree with c on S
    """
    witness = _non_clashing_teacher("td", cube, most)
    alone = (
        ((c, seen), cube.keep[c] + total(witness[other, seen] for other in others) <= 1)
        for c, seen, others in _cell_mates(cube.points, most)
    )
    cube.rows("alone", "td_samples", alone)


def _cell_mates(points: int, size: int) -> Iterator[tuple[int, int, list[int]]]:
    """Each concept and set of so many points, with the other concepts that agree with it there."""
    for seen in point_sets(points, size):
        for cell in cells(points, seen).values():
            for concept in cell:
                yield concept, seen, [other for other in cell if other != concept]


def _rtd_at_most(cube: _Builder, most: int) -> None:
    """A kept concept e that fits the witness of c is set aside at an earlier stage.

    stage[c] − stage[e] ≥ 1 − 2ⁿ·(2 − keep[e] − Σ witness[c, S]), over the S where they agree
    """
    witness = _non_clashing_teacher("rtd", cube, most)
    count, sets = len(cube.keep), point_sets(cube.points, most)
    cube.model.stage = pyo.Var(cube.model.concepts, domain=pyo.Integers, bounds=(0, count - 1))
    stage = list(cube.model.stage.values())

    def in_order() -> Iterator[tuple[Key, Any]]:
        for concept, other in permutations(range(count), 2):
            if fitted := [witness[concept, s] for s in sets if not (concept ^ other) & s]:
                slack = count * (2 - total([cube.keep[other], *fitted]))
                yield (concept, other), stage[concept] - stage[other] + slack >= 1

    cube.rows("in_order", "pairs", in_order())


def _non_clashing_teacher(measure: str, cube: _Builder, most: int) -> dict[Any, Any]:
    """Two concepts clash if they agree on the points U of both their witnesses.

    Σ_S witness[c, S] = keep[c] for each c
    Σ witness[c, S] ≤ 1 for each set U and pattern on it, over those c and S ⊆ U

    The teachers of `td` and `rtd` have no clash either, and these rows tighten their models.
    """
    name, positive = WITNESSES[measure], measure.endswith("+")
    choices = _choices(cube.points, most, positive=positive)
    witness = cube.variables(name, f"{name}es", ((c, seen) for c in choices for seen in choices[c]))
    one_each = ((c, total(witness[c, s] for s in choices[c]) == cube.keep[c]) for c in choices)
    cube.rows(f"one_{name}", "concepts", one_each)
    cliques = _cliques(witness, cube.points, most, positive)
    cube.rows(f"no_clash_of_{name}", f"{name}_cliques", cliques)
    return witness


def _cliques(
    witness: dict[Any, Any], points: int, most: int, positive: bool
) -> Iterator[tuple[Key, Any]]:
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
        for pattern in [union] if positive else by_pattern:
            if len(by_pattern[pattern]) > 1:
                yield (pattern, union), total(by_pattern[pattern]) <= 1


def _choices(points: int, most: int, *, positive: bool) -> dict[int, list[int]]:
    """Each concept → the sets of points that it may show."""
    sets = point_sets(points, most)
    if not positive:
        return dict.fromkeys(range(2**points), sets)
    # A concept with fewer points shows them all.
    return {c: [seen for seen in sets if seen & c == seen] or [c] for c in range(2**points)}


AT_MOST: dict[str, Callable[[_Builder, int], object]] = {
    "vcd": _vcd_at_most,
    "td": _td_at_most,
    "rtd": _rtd_at_most,
    "nctd": partial(_non_clashing_teacher, "nctd"),
    "nctd+": partial(_non_clashing_teacher, "nctd+"),
}


# --------------------------------------------------------------------------------------------------
# Rows that hold a measure of the kept concepts to at least k, where 1 ≤ k ≤ n.


def _vcd_at_least(cube: _Builder, least: int) -> None:
    """Some k points T are shattered.

    shatters[T] ≤ Σ keep[c] for each pattern on T, over the c that have it, and Σ shatters[T] ≥ 1
    """
    shatters = cube.variables("shatters", "shatterable_sets", point_sets(cube.points, least))
    occurs = (
        ((pattern, seen), shatters[seen] <= total(cube.keep[concept] for concept in cell))
        for seen in shatters
        for pattern, cell in cells(cube.points, seen).items()
    )
    cube.rows("occurs", "needed_patterns", occurs)
    cube.model.some_shattered = pyo.Constraint(expr=total(shatters.values()) >= 1)


def _td_at_least(cube: _Builder, least: int) -> None:
    """Some kept concept is `hard`: no k − 1 examples single it out."""
    _never_alone(cube, "td", _kept_part(cube, "hard"), cube.keep, least)


def _td_min_at_least(cube: _Builder, least: int) -> None:
    """No k − 1 examples single out any kept concept."""
    _never_alone(cube, "td_min", cube.keep, cube.keep, least)


def _rtd_at_least(cube: _Builder, least: int) -> None:
    """In some subclass, the `core`, no k − 1 examples single out any concept."""
    core = _kept_part(cube, "core")
    _never_alone(cube, "rtd", core, core, least)


def _kept_part(cube: _Builder, name: str) -> list[Any]:
    """Some of the kept concepts, and at least one."""
    part = cube.variables(name, "concepts", range(len(cube.keep)))
    cube.rows(f"{name}_is_kept", "concepts", ((c, part[c] <= cube.keep[c]) for c in part))
    cube.model.add_component(f"some_{name}", pyo.Constraint(expr=total(part.values()) >= 1))
    return list(part.values())


def _never_alone(
    cube: _Builder, measure: str, own: list[Any], rival: list[Any], least: int
) -> None:
    """own[c] ≤ Σ rival[e] for each c and k − 1 points, over the e ≠ c that agree with c there."""
    rows = (
        ((concept, seen), own[concept] <= total(rival[other] for other in others))
        for concept, seen, others in _cell_mates(cube.points, least - 1)
    )
    cube.rows(f"{measure}_rivals", f"{measure}_small_samples", rows)


AT_LEAST: dict[str, Callable[[_Builder, int], None]] = {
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
        empty, first_points = model.concepts.first(), model.concepts.at(2**shown)
        model.anchor = pyo.Constraint(expr=witness[empty, first_points] >= 1)
        swaps = [(one, other) for one, other in swaps if (one < shown) == (other < shown)]
    elif flips:
        model.anchor = pyo.Constraint(expr=leader[0] >= 1)
        reflections = [Symmetry(tuple(range(points)), flipped) for flipped in range(1, 2**points)]
    return _largest_image(model, leader, [*(_swap(points, *pair) for pair in swaps), *reflections])


def hardness(search: ClassSearch) -> int:
    """The k for which the model has a subclass with td-min ≥ k, or 0."""
    return search.at_least.get("rtd", search.at_least.get("td-min", 0))


def assume_none_on_fewer_points(model: Model, search: ClassSearch) -> Model:
    """In place of `break_symmetry`, if no class on n − 1 points is within this vcd and rtd ≥ k.

    Without the last point, k − 1 examples single out some concept of the subclass with td-min ≥ k.
    So with it, they leave just two concepts, which differ only there. By symmetry those are ∅ and
    {n}, and the examples say that the first k − 1 points are absent. docs/search.md has more.
    """
    points, shown = search.points, hardness(search) - 1
    leader = _named(model, "core") or _named(model, "keep")
    twins = 0, 2 ** (points - 1)
    fitting = [concept for concept in leader if concept % 2**shown == 0]
    model.fitting = pyo.Set(initialize=[model.concepts.at(concept + 1) for concept in fitting])
    model.anchor = for_each(model.fitting, rows=(leader[c] == int(c in twins) for c in fitting))
    pairs = [*combinations(range(shown), 2), *combinations(range(shown, points - 1), 2)]
    flip = Symmetry(tuple(range(points)), twins[1])
    return _largest_image(model, leader, [*(_swap(points, *pair) for pair in pairs), flip])


def _largest_image(model: Model, leader: dict[int, Any], moves: list[Symmetry]) -> Model:
    model.symmetries = index_set(len(moves))
    model.largest_image = for_each(
        model.symmetries, rows=(_no_smaller_than_image(leader, move) for move in moves)
    )
    return model


def _named(model: Model, name: str) -> dict[int, Any]:
    variable = model.component(name)
    return {} if variable is None else dict(enumerate(variable.values()))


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
