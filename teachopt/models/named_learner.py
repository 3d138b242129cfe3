"""A lesson for one named learner, from facts about where that learner errs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyomo.environ as pyo
from scipy import sparse

from teachopt.core.matrices import Floats, Indices, Matrix
from teachopt.models.parts import Model, new_model, row_sums, weighted_sum


@dataclass(frozen=True)
class Facts:
    """The rows `show @ show + missed @ missed ≥ least`."""

    show: Matrix
    missed: Matrix
    least: Floats


def named_lesson(
    formulation: str,
    facts: Facts,
    *,
    ids: Sequence[int],
    targets: Sequence[int],
    budget: int | None,
    most_missed: int,
) -> Model:
    """The fewest rows that miss at most so many targets; or within a budget, the fewest missed.

    minimize    Σ show[s], or with a budget Σ missed[t]
    subject to  Σ missed[t] ≤ most_missed, or with a budget Σ show[s] ≤ budget
                e·(Σ_{helpers} show[s] + Σ_{rivals} (1 − show[s])) + Σ_{t ∈ T} missed[t] ≥ e

    A fact says that with all its rivals and none of its helpers shown, the learner errs on at least
    e of the targets T. `targets` index `missed`, and are empty where none may be missed.
    """
    counted = "rows in the lesson" if budget is None else "targets that the learner gets wrong"
    model = new_model(formulation, f"It minimizes the number of {counted}.")
    model.show = pyo.Var(ids, domain=pyo.Binary)
    model.missed = pyo.Var(targets, domain=pyo.Binary)
    shows, misses = list(model.show.values()), list(model.missed.values())
    totals = list(row_sums(sparse.hstack([facts.show, facts.missed]), shows + misses))
    least = facts.least.tolist()
    model.taught = pyo.Constraint(
        range(len(totals)), rule=lambda _, row: (least[row], totals[row], None)
    )
    size = weighted_sum(np.ones(len(shows)), shows)
    errors = weighted_sum(np.ones(len(misses)), misses)
    if budget is not None:
        model.budget = pyo.Constraint(expr=(None, size, budget))
    elif misses:
        model.accuracy = pyo.Constraint(expr=(None, errors, most_missed))
    model.objective = pyo.Objective(expr=size if budget is None else errors)
    return model


def with_per_class(model: Model, members: dict[int, Indices], least: int, most: int) -> Model:
    """least ≤ Σ_{s in the class} show[s] ≤ most, for each class with these `members`."""

    def within_limits(model: Model, label: int) -> object:
        shows = [model.show[row] for row in members[label].tolist()]
        return least, weighted_sum(np.ones(len(shows)), shows), most

    model.per_class = pyo.Constraint(list(members), rule=within_limits)
    return model
