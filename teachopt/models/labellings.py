"""The two models of the extended teaching dimension (Hegedűs, 1995)."""

import pyomo.environ as pyo
from scipy import sparse

from teachopt.core.matrices import Floats, Mask
from teachopt.models.parts import (
    Members,
    Model,
    at_least,
    for_each,
    index_set,
    new_model,
    row_sums,
    total,
)
from teachopt.models.point import Point


def hard_labelling(holding: Mask, lacking: Mask, elements: Members = None) -> Model:
    """Each row of the two arrays is a sample s that leaves at most one concept.

    maximize Σ exceeds[k]  subject to  exceeds[k] ≤ exceeds[k − 1], and for each s:
        Σ_{s holds i} (1 − label[i]) + Σ_{s lacks i} label[i] ≥ exceeds[|s|]
    """
    model = new_model("hard-labelling", "The optimum is the extended teaching dimension.")
    count, width = holding.shape
    model.elements, model.sizes = index_set(width, elements), index_set(width + 1)
    model.samples = index_set(count)
    model.label = pyo.Var(model.elements, domain=pyo.Binary)
    model.exceeds = exceeds = pyo.Var(model.sizes, domain=pyo.Binary)
    rows, bounds = disagreeing(holding, lacking)
    sizes = (holding | lacking).sum(axis=1).tolist()
    triples = zip(row_sums(rows, list(model.label.values())), sizes, bounds.tolist(), strict=True)
    model.disagrees = for_each(
        model.samples, rows=(row + 1 - exceeds[k] >= low for row, k, low in triples)
    )
    model.in_order = for_each(
        model.sizes,
        rows=(exceeds[k] <= exceeds[k - 1] if k else pyo.Constraint.Skip for k in model.sizes),
    )
    model.objective = pyo.Objective(expr=total(model.exceeds.values()), sense=pyo.maximize)
    return model


def disagreeing(holding: Mask, lacking: Mask) -> tuple[Floats, Floats]:
    """`rows @ label >= bounds` says that the labelling disagrees with each sample."""
    return lacking.astype(float) - holding, 1.0 - holding.sum(axis=1)


def read_labelling(point: Point) -> Mask:
    return point["label"] > 0.5


def specifying_sample(differs: Mask) -> Model:
    """The fewest examples of one labelling that leave at most one concept.

    minimize Σ show[i]  subject to  Σ spared[c] ≤ 1, and for each concept c:
        Σ_{i where c differs from the labelling} show[i] + spared[c] ≥ 1
    """
    model = new_model("specifying-sample", "The optimum is the size of the sample.")
    count, width = differs.shape
    model.concepts, model.elements = index_set(count), index_set(width)
    model.show = pyo.Var(model.elements, domain=pyo.Binary)
    model.spared = pyo.Var(model.concepts, domain=pyo.Binary)
    rows = sparse.hstack([sparse.csr_array(differs, dtype=float), sparse.eye_array(count)])
    model.ruled_out = at_least(
        model.concepts, rows, [*model.show.values(), *model.spared.values()], 1
    )
    model.one_spared = pyo.Constraint(expr=total(model.spared.values()) <= 1)
    model.objective = pyo.Objective(expr=total(model.show.values()))
    return model
