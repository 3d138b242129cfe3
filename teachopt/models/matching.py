"""Matching concepts to distinct witnesses (Ferri, Hernández-Orallo and Telle, 2022)."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import pyomo.environ as pyo
from pyomo.core.expr import LinearExpression
from scipy import sparse

from teachopt.core.matrices import Indices, Mask
from teachopt.models.parts import (
    Members,
    Model,
    for_each,
    index_set,
    new_model,
    row_sums,
    total,
    weighted_sum,
)
from teachopt.models.point import Point


@dataclass(frozen=True)
class Graph:
    """Edge e joins `concept[e]`, one of `count`, to `witness[e]`.

    With labels for the `concepts` and the `witnesses`, an edge is indexed by its two ends.
    """

    count: int
    concept: Indices
    witness: Indices
    concepts: Members = None
    witnesses: Members = None


def saturating_matching(
    graph: Graph, size: Indices, *, exclusive: Sequence[Indices] = (), may_skip: bool = False
) -> Model:
    """The least size at which every concept has a witness of its own. `size` is each edge's.

    minimize Σ_k uses[k]  subject to
        Σ_{edges e of c} match[e] = 1 for every concept c
        Σ_{edges e of w} match[e] ≤ 1 for every witness w, and for every `exclusive` set of edges
        Σ_{edges e of c with size ≥ k} match[e] ≤ uses[k] for every c and k ≥ 1

    With `may_skip`, a concept may go unmatched, at a price above any size.
    """
    model = _matching_model("saturating-matching", graph)
    model.sizes = pyo.Set(initialize=range(1, int(size.max(initial=0)) + 1))
    model.exclusions = index_set(len(exclusive))
    model.uses = pyo.Var(model.sizes, domain=pyo.Binary)
    own, cost = _totals(model, graph.concept, graph.count), total(model.uses.values())
    if may_skip:
        model.skip = pyo.Var(model.concepts, domain=pyo.Binary)
        own = [taken + skip for taken, skip in zip(own, model.skip.values(), strict=True)]
        cost += (len(model.sizes) + 1) * total(model.skip.values())
    model.taught = for_each(model.concepts, rows=((taken, 1) for taken in own))
    takers = _totals(model, graph.witness, len(model.witnesses))
    model.distinct = for_each(
        model.witnesses, rows=(t <= 1 if t.nargs() > 1 else pyo.Constraint.Skip for t in takers)
    )
    matches = list(model.match.values())
    model.exclusive = for_each(
        model.exclusions, rows=(total(matches[e] for e in edges) <= 1 for edges in exclusive)
    )
    large = {k: _totals(model, graph.concept, graph.count, size >= k) for k in model.sizes}
    model.within = for_each(
        model.sizes,
        model.concepts,
        rows=(
            large[k][c] <= model.uses[k] if large[k][c].nargs() else pyo.Constraint.Skip
            for k, c in product(model.sizes, range(graph.count))
        ),
    )
    model.objective = pyo.Objective(expr=cost)
    return model


def smallest_matching(graph: Graph, level: Indices, sizes: Sequence[float], taught: int) -> Model:
    """Teach so many concepts with small witnesses. `sizes[level[w]]` is the size of witness w.

    minimize Σ_k (sizes[k] − sizes[k − 1])·uses[k]  subject to
        Σ match[e] ≥ taught, and Σ_{edges e of c} match[e] ≤ 1 for every concept c
        Σ_{edges e of w} match[e] ≤ uses[level[w]] for every witness w, and uses[k] ≤ uses[k − 1]
    """
    model = _matching_model("teaching-size", graph)
    model.levels = index_set(len(sizes))
    model.uses = uses = pyo.Var(model.levels, domain=pyo.Binary)
    own = _totals(model, graph.concept, graph.count)
    takers = zip(_totals(model, graph.witness, len(model.witnesses)), level.tolist(), strict=False)
    skip = pyo.Constraint.Skip
    model.taught = pyo.Constraint(expr=(taught, total(model.match.values()), None))
    model.one_witness = for_each(model.concepts, rows=(t <= 1 if t.nargs() else skip for t in own))
    model.distinct = for_each(
        model.witnesses, rows=(t <= uses[k] if t.nargs() else skip for t, k in takers)
    )
    model.in_order = for_each(
        model.levels, rows=(uses[k] <= uses[k - 1] if k else skip for k in model.levels)
    )
    steps = np.diff(np.array(sizes, float), prepend=0)
    model.objective = pyo.Objective(expr=weighted_sum(steps, list(uses.values())))
    return model


def read_matched_edges(point: Point) -> Indices:
    return point.places("match")


def _matching_model(formulation: str, graph: Graph) -> Model:
    model = new_model(formulation, "The optimum is the size of the largest witness.")
    model.concepts = index_set(graph.count, graph.concepts)
    model.witnesses = index_set(int(graph.witness.max(initial=-1)) + 1, graph.witnesses)
    edges = None
    if graph.concepts is not None and graph.witnesses is not None:
        ends = zip(graph.concept.tolist(), graph.witness.tolist(), strict=True)
        edges = [(graph.concepts[c], graph.witnesses[w]) for c, w in ends]
    model.edges = index_set(len(graph.concept), edges)
    model.match = pyo.Var(model.edges, domain=pyo.Binary)
    return model


def _totals(
    model: Model, node: Indices, count: int, counted: Mask | slice = slice(None)
) -> list[LinearExpression]:
    """For each of `count` nodes, the sum of `match` over those of its edges that are `counted`."""
    edges = np.arange(len(node))[counted]
    table = sparse.csr_array((np.ones(len(edges)), (node[edges], edges)), shape=(count, len(node)))
    return list(row_sums(table, list(model.match.values())))
