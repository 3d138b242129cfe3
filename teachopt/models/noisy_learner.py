"""The noisy Bayesian learner of Singla et al. (ICML 2014), as rows added to a cover."""

import numpy as np
import pyomo.environ as pyo

from teachopt.core.limits import MAX_MODEL_SIZE, require_within
from teachopt.core.matrices import Floats, Mask
from teachopt.models.cover import Side, set_cover
from teachopt.models.parts import Model, for_each, pair_set, row_sums, total

# The goal is eased by this much, so that no solver's tolerance can cut off a true lesson.
_SLACK = 1e-6
# A term below this counts as 0, which also only eases the goal.
_NEGLIGIBLE = 1e-7


def noisy_learner(
    differs: Mask, worth: Floats, noise: float, elements: Side, rivals: Side
) -> Model:
    """The fewest examples after which Σ worth[h]·noise^t[h] ≤ 0.

    t[h] counts the examples that refute concept h, and worth[h] is prior[h]·(e[h] − error), scaled
    so that the negative ones sum to −1. A term with positive worth is convex in t, so it is the
    largest of its secants. One with negative worth is a product, built a factor at a time:

    minimize    Σ show[i]
    subject to  t[h] ≥ the least t at which worth[h]·noise^t ≤ 1         for each concept h
                excess[h] ≥ worth[h]·noise^k·(1 − (1 − noise)·(t[h] − k))  if worth[h] > 0, each k
                kept[h, k] ≤ kept[h, k − 1],  where kept[h, 0] = 1       if worth[h] < 0, for the
                kept[h, k] ≤ noise·kept[h, k − 1] + (1 − noise)·(1 − show[i])  k-th i that refutes h
                surplus = Σ excess[h] + Σ worth[h]·kept[h, last] ≤ 0
    """
    worth = worth / -worth[worth < 0].sum()
    distances, steps = differs.sum(axis=1), np.log(np.maximum(worth, _NEGLIGIBLE)) / -np.log(noise)
    least = np.clip(np.ceil(steps - _SLACK), 0, distances + 1).astype(int)
    most = np.clip(np.ceil(steps + np.log(_NEGLIGIBLE) / np.log(noise)), least, distances)
    counts = np.where(worth > 0, most.astype(int) + 1 - least, (worth < 0) * distances)
    require_within(int(counts.sum()), MAX_MODEL_SIZE, "rows in the model")

    model = set_cover(differs, np.ones(differs.shape[1]), elements, rivals, least.astype(float))
    model.name, model.doc = "noisy-learner", "The optimum is the size of the smallest lesson."
    shows, names = list(model.show.values()), list(model.rivals)
    poor, good = np.flatnonzero(worth > 0).tolist(), np.flatnonzero(worth < 0).tolist()
    model.poor = pyo.Set(initialize=[names[h] for h in poor], dimen=1)
    model.refuted = pyo.Var(model.poor, bounds=(0, None))
    model.excess = pyo.Var(model.poor, bounds=(0, None))
    sums = zip(model.refuted.values(), row_sums(differs[poor], shows), strict=True)
    model.count = for_each(model.poor, rows=(refuted == shown for refuted, shown in sums))
    secants = [(h, k) for h in poor for k in range(least[h], least[h] + counts[h])]
    model.secants = pair_set([(names[h], k) for h, k in secants])
    model.secant = for_each(
        model.secants,
        rows=(
            model.excess[names[h]]
            >= worth[h] * noise**k * (1 - (1 - noise) * (model.refuted[names[h]] - k))
            for h, k in secants
        ),
    )

    model.factors = pair_set([(names[h], k + 1) for h in good for k in range(distances[h])])
    model.kept = pyo.Var(model.factors, bounds=(0, 1))
    falling, cut, terms = [], [], [total(model.excess.values())]
    for h in good:
        before = 1
        for k, element in enumerate(np.flatnonzero(differs[h]).tolist(), 1):
            kept = model.kept[names[h], k]
            falling.append(kept <= before)
            cut.append(kept <= noise * before + (1 - noise) * (1 - shows[element]))
            before = kept
        terms.append(float(worth[h]) * before)
    model.falls = for_each(model.factors, rows=falling)
    model.is_cut = for_each(model.factors, rows=cut)
    model.surplus = pyo.Var(bounds=(-1, _SLACK))
    model.goal = pyo.Constraint(expr=model.surplus >= pyo.quicksum(terms))
    return model
