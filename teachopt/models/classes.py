"""Integer programs over a concept class, given as a 0/1 matrix with a row for each concept."""

from collections.abc import Sequence

import numpy as np
import pyomo.environ as pyo
from pyomo.core.base.var import VarData
from pyomo.core.expr import LinearExpression
from scipy import sparse

from teachopt.core.matrices import Indices, Mask, Matrix
from teachopt.models.parts import Model, new_model
from teachopt.models.point import Point


def teaching_sets(matrix: Mask, *, positive: bool) -> Model:
    """The classical teaching dimension (Goldman and Kearns, 1995).

    minimize size  subject to  Σ_{i where c and d differ} show[c, i] ≥ 1 for every c ≠ d
    """
    model = _witnesses("teaching-set", matrix, positive, 0, None)
    separators = _Separators(model, matrix, positive)
    model.separates = pyo.Constraint(
        _ordered_pairs(len(matrix)), rule=lambda _, c, d: _some(separators.against(c, d))
    )
    return model


def preference_order(matrix: Mask, *, positive: bool) -> Model:
    """The preference-based, or recursive, teaching dimension (Gao et al., 2017).

    minimize size  subject to, for every c ≠ d:
        Σ_{i where c and d differ} show[c, i] + beats[c, d] ≥ 1
        rank[c] − rank[d] ≥ 1 − |C|·(1 − beats[c, d])
    """
    model = _witnesses("preference-order", matrix, positive, 0, None)
    separators = _Separators(model, matrix, positive)
    count, pairs = len(matrix), _ordered_pairs(len(matrix))
    model.beats = pyo.Var(pairs, domain=pyo.Binary)
    model.rank = pyo.Var(range(count), bounds=(0, count - 1))
    model.separates = pyo.Constraint(
        pairs, rule=lambda m, c, d: _some([*separators.against(c, d), m.beats[c, d]])
    )
    model.ranks = pyo.Constraint(
        pairs, rule=lambda m, c, d: m.rank[c] - m.rank[d] - count * m.beats[c, d] >= 1 - count
    )
    model.one_way = pyo.Constraint(
        [(c, d) for c, d in pairs if c < d], rule=lambda m, c, d: m.beats[c, d] + m.beats[d, c] <= 1
    )
    return model


def non_clashing(
    matrix: Mask,
    pairs: Indices | None = None,
    *,
    positive: bool,
    least: int = 0,
    most: int | None = None,
) -> Model:
    """The non-clashing teaching dimension (Kirkpatrick, Simon and Zilles, 2019).

    minimize size  subject to  Σ_{i where c and d differ} (show[c, i] + show[d, i]) ≥ 1 for c < d

    With only some `pairs`, it is a relaxation.
    """
    model = _witnesses("non-clashing", matrix, positive, least, most)
    separators = _Separators(model, matrix, positive)
    listed = np.column_stack(np.triu_indices(len(matrix), 1)) if pairs is None else pairs
    model.separates = pyo.Constraint(
        list(map(tuple, listed.tolist())),
        rule=lambda _, c, d: _some([*separators.against(c, d), *separators.against(d, c)]),
    )
    return model


def separating(matrix: Mask, usable: Mask, pairs: Indices) -> Matrix:
    """`rows @ show >= 1` adds these pairs to `non_clashing`. `show` has the `usable` cells."""
    column_of = np.cumsum(usable).reshape(usable.shape) - 1
    differ = matrix[pairs[:, 0]] != matrix[pairs[:, 1]]
    pair, side, element = np.nonzero(usable[pairs] & differ[:, None])
    places = pair, column_of[pairs[pair, side], element]
    return sparse.csr_array((np.ones(len(pair)), places), shape=(len(pairs), int(usable.sum())))


def shattered_set(matrix: Mask, slots: int) -> Model:
    """The VC dimension, if it is at most `slots`.

    maximize Σ pick[j, i]  where slot j picks at most one element i, in increasing order, and each
    pattern p of bits has a mixture `mix[p, ·]` of concepts that all agree with p on the picks:
        pick[j, i] ≤ share[p, i] if bit j of p is 1, else 1 − share[p, i]
        share[p, i] = Σ_{c holds i} mix[p, c]
    """
    model = new_model("shattered-set", "The optimum is the VC dimension.")
    concepts, elements = range(matrix.shape[0]), range(matrix.shape[1])
    places, patterns = range(slots), range(2**slots)
    holders = [np.flatnonzero(column).tolist() for column in matrix.T]
    model.pick = pyo.Var(places, elements, domain=pyo.Binary)
    model.mix = pyo.Var(patterns, concepts, bounds=(0, 1))
    model.share = pyo.Var(patterns, elements, bounds=(0, 1))
    model.one_pick = pyo.Constraint(
        places, rule=lambda m, j: sum(m.pick[j, i] for i in elements) <= 1
    )
    model.in_order = pyo.Constraint(
        places[1:],
        elements,
        rule=lambda m, j, i: (
            sum(m.pick[j, k] for k in elements[: i + 1])
            <= sum(m.pick[j - 1, k] for k in elements[:i])
        ),
    )
    model.mixes = pyo.Constraint(
        patterns, rule=lambda m, p: sum(m.mix[p, c] for c in concepts) == 1
    )
    model.shares = pyo.Constraint(
        patterns,
        elements,
        rule=lambda m, p, i: m.share[p, i] == sum(m.mix[p, c] for c in holders[i]),
    )
    model.agrees = pyo.Constraint(
        patterns,
        places,
        elements,
        rule=lambda m, p, j, i: (
            m.pick[j, i] <= (m.share[p, i] if (p >> j) & 1 else 1 - m.share[p, i])
        ),
    )
    model.objective = pyo.Objective(expr=sum(model.pick.values()), sense=pyo.maximize)
    return model


def read_witnesses(point: Point) -> dict[int, tuple[int, ...]]:
    """Of the models with `show[c, i]`: the elements that are shown for each concept."""
    witnesses: dict[int, tuple[int, ...]] = dict.fromkeys(point.layout.model.within, ())
    for concept, element in point.chosen("show"):
        witnesses[concept] += (element,)
    return witnesses


def read_shattered_set(point: Point) -> tuple[int, ...]:
    return tuple(element for _slot, element in point.chosen("pick"))


def _witnesses(name: str, matrix: Mask, positive: bool, least: int, most: int | None) -> Model:
    """`show[c, i]` for each example that fits c, at most `size` of them, and `size` minimized."""
    model = new_model(name, "The optimum is the teaching dimension.")
    usable = matrix if positive else np.ones_like(matrix)
    model.show = pyo.Var(list(map(tuple, np.argwhere(usable).tolist())), domain=pyo.Binary)
    model.size = pyo.Var(
        domain=pyo.Integers, bounds=(least, max(least, matrix.shape[1]) if most is None else most)
    )
    model.within = pyo.Constraint(
        range(len(matrix)),
        rule=lambda m, c: sum(m.show[c, i] for i in np.flatnonzero(usable[c]).tolist()) <= m.size,
    )
    model.objective = pyo.Objective(expr=model.size)
    return model


def forbid_empty_witnesses(model: Model, count: int) -> None:
    shows: list[list[VarData]] = [[] for _ in range(count)]
    for (concept, _), variable in model.show.items():
        shows[concept].append(variable)
    model.not_empty = pyo.Constraint(range(count), rule=lambda _, c: _some(shows[c]))


class _Separators:
    """The `show` variables as a table, from which a row of the model is one lookup."""

    def __init__(self, model: Model, matrix: Mask, positive: bool) -> None:
        self._matrix, self._positive = matrix, positive
        self._show = np.empty(matrix.shape, object)
        for index, variable in model.show.items():
            self._show[index] = variable

    def against(self, concept: int, rival: int) -> list[VarData]:
        """The variables of the concept's examples that the rival does not fit."""
        own, other = self._matrix[concept], self._matrix[rival]
        return list(self._show[concept, own > other if self._positive else own != other])


def _some(variables: Sequence[VarData]) -> tuple[int, LinearExpression, None]:
    """The row Σ variables ≥ 1. In this form Pyomo takes an empty sum too."""
    return (1, LinearExpression(list(variables)), None)


def _ordered_pairs(count: int) -> list[tuple[int, int]]:
    return [(c, d) for c in range(count) for d in range(count) if c != d]
