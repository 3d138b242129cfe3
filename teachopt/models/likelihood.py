"""The fewest draws with replacement after which a concept is at least as likely as each rival."""

from collections.abc import Sequence

import numpy as np
import pyomo.environ as pyo

from teachopt.core.matrices import Floats, Indices
from teachopt.models.parts import Members, Model, for_each, index_set, new_model, row_sums
from teachopt.models.point import Point


def likelihood_witness(
    gains: Floats,
    head_starts: Floats,
    cuts: Sequence[tuple[Indices, Indices]],
    least: int,
    most: int,
    elements: Members = None,
    rivals: Members = None,
    *,
    may_fail: bool = False,
) -> Model:
    """A relaxation: it accepts ties, which only cuts can remove.

    minimize Σ draws[x]  subject to  head_starts[d] + Σ gains[d, x]·draws[x] ≥ 0 for every rival d

    A cut (counts, signs) demands more than `counts` of an element with sign +1, or fewer of one
    with sign −1. With `may_fail`, giving up is allowed, and costs `most` + 1.
    """
    model = new_model(
        "likelihood-witness", "A relaxation: ties pass, so the optimum is a lower bound."
    )
    model.elements = index_set(gains.shape[1], elements)
    model.rivals = index_set(len(head_starts), rivals)
    model.draws = pyo.Var(model.elements, domain=pyo.Integers, bounds=(0, most))
    model.fails = pyo.Var(range(1 if may_fail else 0), domain=pyo.Binary)
    draws, fails = list(model.draws.values()), sum(model.fails.values())
    total = sum(draws) + (most + 1) * fails
    model.at_least = pyo.Constraint(expr=total >= least)
    model.at_most = pyo.Constraint(expr=sum(draws) <= most)
    odds = zip(row_sums(gains, draws), (-head_starts).tolist(), strict=True)
    model.beats = for_each(
        model.rivals, rows=((lag, gain + max(0, lag) * fails, None) for gain, lag in odds)
    )
    model.moves, model.cuts = pyo.VarList(domain=pyo.Binary), pyo.ConstraintList()
    for counts, signs in cuts:
        ways = [draws[x] for x in np.flatnonzero((signs > 0) & (counts == 0))]
        for x in np.flatnonzero((signs != 0) & (counts > 0)):
            moves = model.moves.add()
            ways.append(moves)
            count = int(counts[x])
            if signs[x] > 0:
                model.cuts.add(draws[x] >= (count + 1) * moves)
            else:
                model.cuts.add(draws[x] + (most - count + 1) * moves <= most)
        model.cuts.add(sum(ways) + fails >= 1)
    model.objective = pyo.Objective(expr=total)
    return model


def read_draws(point: Point) -> Indices:
    """How often each of the concept's elements is shown."""
    return np.rint(point["draws"]).astype(np.intp)
