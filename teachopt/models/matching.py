"""Matching concepts to distinct witnesses (Ferri, Hernández-Orallo and Telle, 2022)."""

from collections.abc import Sequence

import numpy as np
import pyomo.environ as pyo
from pyomo.core.expr import LinearExpression
from scipy import sparse

from teachopt.core.matrices import Indices
from teachopt.models.parts import Model, new_model, row_sums, weighted_sum
from teachopt.models.point import Point


def saturating_matching(
    count: int,
    concept: Indices,
    witness: Indices,
    size: Indices,
    *,
    exclusive: Sequence[Indices] = (),
    may_skip: bool = False,
) -> Model:
    """The least size at which every concept has a witness of its own. One entry an edge.

    minimize Σ_k uses[k]  subject to
        Σ_{edges e of c} match[e] = 1 for every concept c
        Σ_{edges e of w} match[e] ≤ 1 for every witness w, and for every `exclusive` set of edges
        Σ_{edges e of c with size ≥ k} match[e] ≤ uses[k] for every c and k ≥ 1

    With `may_skip`, a concept may go unmatched, at a price above any size.
    """
    model = new_model("saturating-matching", "The optimum is the size of the largest witness.")
    edges, sizes = np.arange(len(concept)), range(1, int(size.max(initial=0)) + 1)
    model.match = pyo.Var(range(len(edges)), domain=pyo.Binary)
    model.uses = pyo.Var(sizes, domain=pyo.Binary)
    model.skip = pyo.Var(range(count if may_skip else 0), domain=pyo.Binary)
    matches = list(model.match.values())

    def totals(group: Indices, chosen: Indices, groups: int) -> list[LinearExpression]:
        table = sparse.csr_array(
            (np.ones(len(chosen)), (group, chosen)), shape=(groups, len(edges))
        )
        return list(row_sums(table, matches))

    own = totals(concept, edges, count)
    model.taught = pyo.Constraint(
        range(count), rule=lambda m, c: (own[c] + m.skip[c] if may_skip else own[c], 1)
    )
    takers = totals(witness, edges, int(witness.max(initial=-1)) + 1)
    shared = np.flatnonzero(np.bincount(witness) > 1).tolist()
    model.distinct = pyo.Constraint(shared, rule=lambda _, w: takers[w] <= 1)
    model.exclusive = pyo.Constraint(
        range(len(exclusive)), rule=lambda _, k: sum(matches[e] for e in exclusive[k]) <= 1
    )
    large = {k: totals(concept[size >= k], edges[size >= k], count) for k in sizes}
    model.within = pyo.Constraint(
        sizes,
        range(count),
        rule=lambda m, k, c: (
            large[k][c] <= m.uses[k] if large[k][c].nargs() else pyo.Constraint.Skip
        ),
    )
    penalty = (len(sizes) + 1) * sum(model.skip.values())
    model.objective = pyo.Objective(expr=sum(model.uses.values()) + penalty)
    return model


def smallest_matching(
    concept: Indices, witness: Indices, level: Indices, sizes: Sequence[float], taught: int
) -> Model:
    """Teach so many concepts with small witnesses. `sizes[level[w]]` is the size of witness w.

    minimize Σ_k (sizes[k] − sizes[k − 1])·uses[k]  subject to
        Σ match[e] ≥ taught, and Σ_{edges e of c} match[e] ≤ 1 for every concept c
        Σ_{edges e of w} match[e] ≤ uses[level[w]] for every witness w, and uses[k] ≤ uses[k − 1]
    """
    model = new_model("teaching-size", "The optimum is the size of the largest witness.")
    model.match = pyo.Var(range(len(concept)), domain=pyo.Binary)
    model.uses = pyo.Var(range(len(sizes)), domain=pyo.Binary)
    matches = list(model.match.values())

    def totals(group: Indices) -> dict[int, LinearExpression]:
        groups, place = np.unique(group, return_inverse=True)
        entries = np.ones(len(group)), (place, np.arange(len(group)))
        table = sparse.csr_array(entries, shape=(len(groups), len(group)))
        return dict(zip(groups.tolist(), row_sums(table, matches), strict=True))

    own, takers = totals(concept), totals(witness)
    model.taught = pyo.Constraint(expr=(taught, LinearExpression(matches), None))
    model.one_witness = pyo.Constraint(list(own), rule=lambda _, c: own[c] <= 1)
    model.distinct = pyo.Constraint(list(takers), rule=lambda m, w: takers[w] <= m.uses[level[w]])
    model.in_order = pyo.Constraint(
        range(1, len(sizes)), rule=lambda m, k: m.uses[k] <= m.uses[k - 1]
    )
    steps = np.diff(np.array(sizes, float), prepend=0)
    model.objective = pyo.Objective(expr=weighted_sum(steps, list(model.uses.values())))
    return model


def read_matched_edges(point: Point) -> Indices:
    return np.array(point.chosen("match"), np.intp)
