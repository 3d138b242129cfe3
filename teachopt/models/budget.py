"""The most states that a few demonstrations can determine."""

from collections.abc import Sequence

import pyomo.environ as pyo

from teachopt.core.matrices import Floats, Indices
from teachopt.models.parts import Model, new_model, weighted_sum


def budget_cover(
    ids: Sequence[int], sizes: Floats, cuts: Sequence[tuple[Indices, Indices]], budget: int
) -> Model:
    """A relaxation: it knows only the wrong weights in `cuts`.

    minimize Σ size[g]·missed[g]  subject to  Σ show[s] ≤ budget, and for each wrong weight:
        missed[g] + Σ_{s that rule it out} show[s] ≥ 1 for every group g of states where it errs

    A cut is (places in `ids` that rule the weight out, groups where it errs).
    """
    model = new_model("budget-cover", "A relaxation: at least this many states stay undetermined.")
    model.show = pyo.Var(ids, domain=pyo.Binary)
    model.missed = pyo.Var(range(len(sizes)), bounds=(0, 1))
    model.survives = pyo.Var(range(len(cuts)), bounds=(0, 1))
    shows = list(model.show.values())
    model.budget = pyo.Constraint(expr=sum(shows) <= budget if shows else pyo.Constraint.Skip)
    model.refuted = pyo.Constraint(
        range(len(cuts)), rule=lambda m, w: m.survives[w] + sum(shows[i] for i in cuts[w][0]) >= 1
    )
    model.errs = pyo.Constraint(
        [(w, group) for w, (_, groups) in enumerate(cuts) for group in groups.tolist()],
        rule=lambda m, w, group: m.missed[group] >= m.survives[w],
    )
    model.objective = pyo.Objective(expr=weighted_sum(sizes, list(model.missed.values())))
    return model
