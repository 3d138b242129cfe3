"""The two models of the extended teaching dimension (Hegedűs, 1995)."""

import pyomo.environ as pyo
from scipy import sparse

from teachopt.core.matrices import Floats, Mask
from teachopt.models.parts import Model, add_rows, at_least, new_model, row_sums, total
from teachopt.models.point import Point


def hard_labelling(holding: Mask, lacking: Mask) -> Model:
    """Each row of the two arrays is a sample s that leaves at most one concept.

    maximize Σ exceeds[k]  subject to  exceeds[k] ≤ exceeds[k − 1], and for each s:
        Σ_{s holds i} (1 − label[i]) + Σ_{s lacks i} label[i] ≥ exceeds[|s|]
    """
    model = new_model("hard-labelling", "The optimum is the extended teaching dimension.")
    width = holding.shape[1]
    model.label = pyo.Var(range(width), domain=pyo.Binary)
    model.exceeds = pyo.Var(range(width + 1), domain=pyo.Binary)
    rows, bounds = disagreeing(holding, lacking)
    sizes = (holding | lacking).sum(axis=1).tolist()
    triples = zip(row_sums(rows, list(model.label.values())), sizes, bounds.tolist(), strict=True)
    add_rows(model, "disagrees", (row + 1 - model.exceeds[k] >= low for row, k, low in triples))
    add_rows(model, "in_order", (model.exceeds[k + 1] <= model.exceeds[k] for k in range(width)))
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
    model.show = pyo.Var(range(width), domain=pyo.Binary)
    model.spared = pyo.Var(range(count), domain=pyo.Binary)
    rows = sparse.hstack([sparse.csr_array(differs, dtype=float), sparse.eye_array(count)])
    model.ruled_out = at_least(rows, [*model.show.values(), *model.spared.values()], 1)
    model.one_spared = pyo.Constraint(expr=total(model.spared.values()) <= 1)
    model.objective = pyo.Objective(expr=total(model.show.values()))
    return model
