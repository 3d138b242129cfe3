"""Integer programs over a concept class, given as a 0/1 matrix with a row for each concept."""

from collections.abc import Iterable, Sequence
from itertools import combinations, permutations, product
from typing import NamedTuple

import numpy as np
import pyomo.environ as pyo
from pyomo.core.base.var import VarData
from pyomo.core.expr import LinearExpression
from scipy import sparse

from teachopt.core.matrices import Indices, Mask, Matrix
from teachopt.models.parts import Members, Model, for_each, index_set, new_model, pair_set, total
from teachopt.models.point import Point


class Names(NamedTuple):
    """What indexes the concepts and the elements."""

    concepts: Members = None
    elements: Members = None


NUMBERED = Names()


def teaching_sets(matrix: Mask, *, positive: bool, names: Names = NUMBERED) -> Model:
    """The classical teaching dimension (Goldman and Kearns, 1995).

    minimize size  subject to  Σ_{i where c and d differ} show[c, i] ≥ 1 for every c ≠ d
    """
    model = _class_model("teaching-set", "the teaching dimension", matrix, names)
    witnesses = _Witnesses(model, matrix, positive)
    pairs = list(permutations(range(len(matrix)), 2))
    model.pairs = _concept_pairs(model, pairs)
    model.separates = for_each(model.pairs, rows=(_some(witnesses.against(c, d)) for c, d in pairs))
    return model


def preference_order(matrix: Mask, *, positive: bool, names: Names = NUMBERED) -> Model:
    """The preference-based, or recursive, teaching dimension (Gao et al., 2017).

    minimize size  subject to, for every c ≠ d:
        Σ_{i where c and d differ} show[c, i] + beats[c, d] ≥ 1
        rank[c] − rank[d] ≥ 1 − |C|·(1 − beats[c, d])
    """
    model = _class_model("preference-order", "the teaching dimension", matrix, names)
    witnesses = _Witnesses(model, matrix, positive)
    count = len(matrix)
    pairs, unordered = list(permutations(range(count), 2)), list(combinations(range(count), 2))
    model.pairs = _concept_pairs(model, pairs)
    model.unordered_pairs = _concept_pairs(model, unordered)
    model.beats = pyo.Var(model.pairs, domain=pyo.Binary)
    model.rank = pyo.Var(model.concepts, bounds=(0, count - 1))
    beats, rank = dict(zip(pairs, model.beats.values(), strict=True)), list(model.rank.values())
    model.separates = for_each(
        model.pairs, rows=(_some([*witnesses.against(c, d), beats[c, d]]) for c, d in pairs)
    )
    model.ranks = for_each(
        model.pairs, rows=(rank[c] - rank[d] - count * beats[c, d] >= 1 - count for c, d in pairs)
    )
    model.one_way = for_each(
        model.unordered_pairs, rows=(beats[c, d] + beats[d, c] <= 1 for c, d in unordered)
    )
    return model


def non_clashing(
    matrix: Mask,
    pairs: Indices | None = None,
    *,
    positive: bool,
    least: int = 0,
    most: int | None = None,
    names: Names = NUMBERED,
) -> Model:
    """The non-clashing teaching dimension (Kirkpatrick, Simon and Zilles, 2019).

    minimize size  subject to  Σ_{i where c and d differ} (show[c, i] + show[d, i]) ≥ 1 for c < d

    With only some `pairs`, it is a relaxation.
    """
    model = _class_model("non-clashing", "the teaching dimension", matrix, names)
    witnesses = _Witnesses(model, matrix, positive, least, most)
    listed = list(combinations(range(len(matrix)), 2)) if pairs is None else pairs.tolist()
    model.pairs = _concept_pairs(model, listed)
    model.separates = for_each(
        model.pairs,
        rows=(_some([*witnesses.against(c, d), *witnesses.against(d, c)]) for c, d in listed),
    )
    return model


def separating(matrix: Mask, usable: Mask, pairs: Indices) -> Matrix:
    """`rows @ show >= 1` adds these pairs to `non_clashing`. `show` has the `usable` cells."""
    column_of = np.cumsum(usable).reshape(usable.shape) - 1
    differ = matrix[pairs[:, 0]] != matrix[pairs[:, 1]]
    pair, side, element = np.nonzero(usable[pairs] & differ[:, None])
    places = pair, column_of[pairs[pair, side], element]
    return sparse.csr_array((np.ones(len(pair)), places), shape=(len(pairs), int(usable.sum())))


def forbid_empty_witnesses(model: Model) -> None:
    shows: dict[object, list[VarData]] = {concept: [] for concept in model.concepts}
    for (concept, _), variable in model.show.items():
        shows[concept].append(variable)
    model.not_empty = for_each(model.concepts, rows=map(_some, shows.values()))


def read_witnesses(point: Point, usable: Mask) -> dict[int, tuple[int, ...]]:
    """Of the models whose `show` has the `usable` cells: the elements that each concept shows."""
    witnesses: dict[int, tuple[int, ...]] = dict.fromkeys(range(len(usable)), ())
    for concept, element in np.argwhere(usable)[point.places("show")].tolist():
        witnesses[concept] += (element,)
    return witnesses


def shattered_set(matrix: Mask, slots: int, names: Names = NUMBERED) -> Model:
    """The VC dimension, if it is at most `slots`.

    maximize Σ pick[j, i]  where slot j picks at most one element i, in increasing order, and each
    pattern p of bits has a mixture `mix[p, ·]` of concepts that all agree with p on the picks:
        pick[j, i] ≤ share[p, i] if bit j of p is 1, else 1 − share[p, i]
        share[p, i] = Σ_{c holds i} mix[p, c]
    """
    model = _class_model("shattered-set", "the VC dimension", matrix, names)
    model.slots, model.patterns = index_set(slots), index_set(2**slots)
    model.later_slots = pyo.Set(initialize=range(1, slots))
    model.pick = pyo.Var(model.slots, model.elements, domain=pyo.Binary)
    model.mix = pyo.Var(model.patterns, model.concepts, bounds=(0, 1))
    model.share = pyo.Var(model.patterns, model.elements, bounds=(0, 1))
    pick, mix, share = map(_table, (model.pick, model.mix, model.share))
    elements = range(matrix.shape[1])
    model.one_pick = for_each(model.slots, rows=(total(picks) <= 1 for picks in pick))
    model.in_order = for_each(
        model.later_slots,
        model.elements,
        rows=(
            total(pick[j, : i + 1]) <= total(pick[j - 1, :i])
            for j, i in product(model.later_slots, elements)
        ),
    )
    model.mixes = for_each(model.patterns, rows=(total(mixture) == 1 for mixture in mix))
    model.shares = for_each(
        model.patterns,
        model.elements,
        rows=(
            share[p, i] == total(mix[p, matrix[:, i]]) for p, i in product(model.patterns, elements)
        ),
    )
    model.agrees = for_each(
        model.patterns,
        model.slots,
        model.elements,
        rows=(
            pick[j, i] <= (share[p, i] if (p >> j) & 1 else 1 - share[p, i])
            for p, j, i in product(model.patterns, model.slots, elements)
        ),
    )
    model.objective = pyo.Objective(expr=total(model.pick.values()), sense=pyo.maximize)
    return model


def read_shattered_set(point: Point, width: int) -> tuple[int, ...]:
    """The elements that were picked, among so many."""
    return tuple(place % width for place in point.places("pick").tolist())


def _class_model(formulation: str, optimum: str, matrix: Mask, names: Names) -> Model:
    model = new_model(formulation, f"The optimum is {optimum}.")
    model.concepts = index_set(matrix.shape[0], names.concepts)
    model.elements = index_set(matrix.shape[1], names.elements)
    return model


class _Witnesses:
    """Adds `show[c, i]` for each example that fits c, and minimizes the most that any shows."""

    def __init__(
        self, model: Model, matrix: Mask, positive: bool, least: int = 0, most: int | None = None
    ) -> None:
        self._matrix, self._positive = matrix, positive
        usable = matrix if positive else np.ones_like(matrix)
        if positive:
            concepts, elements = list(model.concepts), list(model.elements)
            held = [(concepts[c], elements[i]) for c, i in np.argwhere(matrix).tolist()]
            model.examples = pyo.Set(initialize=held, within=model.concepts * model.elements)
            model.show = pyo.Var(model.examples, domain=pyo.Binary)
        else:
            model.show = pyo.Var(model.concepts, model.elements, domain=pyo.Binary)
        most = max(least, matrix.shape[1]) if most is None else most
        model.size = pyo.Var(domain=pyo.Integers, bounds=(least, most))
        self._show = np.empty(matrix.shape, object)
        self._show[usable] = np.fromiter(model.show.values(), object)
        shown = (row[cells] for row, cells in zip(self._show, usable, strict=True))
        model.within = for_each(model.concepts, rows=(sum(own) <= model.size for own in shown))
        model.objective = pyo.Objective(expr=model.size)

    def against(self, concept: int, rival: int) -> list[VarData]:
        """The variables of the concept's examples that the rival does not fit."""
        own, other = self._matrix[concept], self._matrix[rival]
        return list(self._show[concept, own > other if self._positive else own != other])


def _table(variable: pyo.Var) -> np.ndarray:
    """A variable over two Sets, to be looked up by number."""
    shape = [len(axis) for axis in variable.index_set().subsets()]
    return np.fromiter(variable.values(), object).reshape(shape)


def _concept_pairs(model: Model, pairs: Iterable[Sequence[int]]) -> pyo.Set:
    concepts = list(model.concepts)
    return pair_set([(concepts[c], concepts[d]) for c, d in pairs])


def _some(variables: Sequence[VarData]) -> tuple[int, LinearExpression, None]:
    """The row Σ variables ≥ 1. In this form Pyomo takes an empty sum too."""
    return (1, total(variables), None)
