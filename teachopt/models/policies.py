"""Models that choose or repair a policy."""

import numpy as np
import pyomo.environ as pyo
from scipy import sparse

from teachopt.core.matrices import Floats, Indices, Matrix
from teachopt.models.parts import (
    Members,
    Model,
    at_least,
    for_each,
    index_set,
    new_model,
    row_sums,
    weighted_sum,
)
from teachopt.models.point import Point

ENOUGH_MARGIN = 1e-3
"""Any positive margin settles the question, so the solver need not look for a wider one."""


def optimal_values(
    transitions: Matrix,
    rewards: Floats,
    state: Indices,
    discount: float,
    start: Floats,
    *,
    states: Members = None,
    moves: Members = None,
) -> Model:
    """The optimal return of an MDP. Each row is a move: one available action of `state[row]`.

    minimize Σ start[s]·value[s]  subject to  value[s] − γ Σ P(s′ | s, a)·value[s′] ≥ r(s, a)
    """
    model = new_model("optimal-values", "The optimum is the optimal policy's expected return.")
    model.states, model.moves = index_set(len(start), states), index_set(len(state), moves)
    model.value = pyo.Var(model.states)
    values = list(model.value.values())
    gaps = row_sums(_one_hot(state, len(start)) - discount * transitions, values)
    model.bellman = for_each(
        model.moves,
        rows=(gap >= reward for gap, reward in zip(gaps, rewards.tolist(), strict=True)),
    )
    model.objective = pyo.Objective(expr=weighted_sum(start, values))
    return model


def least_violation(
    vectors: Matrix,
    state: Indices,
    costs: Floats,
    *,
    features: Members = None,
    states: Members = None,
) -> Model:
    """A weight that nearly fits every state: the LP heuristic for which states to set aside.

    minimize Σ cost[s]·slack[s]  subject to  ψ·w + slack[s] ≥ 1 for every ψ of state s
    """
    model = new_model("least-violation", "The optimum is 0 exactly when the policy is realizable.")
    model.features = index_set(vectors.shape[1], features)
    model.states, model.differences = index_set(len(costs), states), index_set(len(state))
    model.weight = pyo.Var(model.features)
    model.slack = pyo.Var(model.states, bounds=(0, None))
    slacks = list(model.slack.values())
    table = sparse.hstack([sparse.csr_array(vectors), _one_hot(state, len(costs))])
    model.fits = at_least(model.differences, table, [*model.weight.values(), *slacks], 1)
    model.objective = pyo.Objective(expr=weighted_sum(costs, slacks))
    return model


def realizable_choice(
    vectors: Matrix,
    option: Indices,
    state: Indices,
    *,
    features: Members = None,
    states: Members = None,
    options: Members = None,
) -> Model:
    """One optimal action a state, such that some weight ranks it first.

    minimize −t  subject to  Σ_{options o of s} take[o] = 1 for every state s
        ψ·w − t ≥ −M·(1 − take[o]) for every ψ of option o,  −1 ≤ w ≤ 1,  0 ≤ t ≤ 0.001

    `option[row]` is each vector's option, and `state[option]` each option's state.
    """
    model = new_model(
        "realizable-choice", "Some optimal policy is realizable if the optimum is negative."
    )
    numbers, state = np.unique(state, return_inverse=True)
    model.features = index_set(vectors.shape[1], features)
    model.states, model.options = index_set(len(numbers), states), index_set(len(state), options)
    model.differences = index_set(len(option))
    model.weight = pyo.Var(model.features, bounds=(-1, 1))
    model.margin = pyo.Var(bounds=(0, ENOUGH_MARGIN))
    model.take = pyo.Var(model.options, domain=pyo.Binary)
    takes = list(model.take.values())
    products = row_sums(vectors, list(model.weight.values()))
    big_m = (abs(vectors).sum(axis=1) + ENOUGH_MARGIN).tolist()
    model.fits = for_each(
        model.differences,
        rows=(
            product - model.margin - big * takes[own] >= -big
            for product, big, own in zip(products, big_m, option.tolist(), strict=True)
        ),
    )
    totals = row_sums(_one_hot(state, len(numbers)).T, takes)
    model.one = for_each(model.states, rows=(taken == 1 for taken in totals))
    model.objective = pyo.Objective(expr=-model.margin)
    return model


def read_values(point: Point) -> Floats:
    """Of `optimal_values`: the value of each state."""
    return point["value"]


def read_slacks(point: Point) -> Floats:
    """Of `least_violation`: how far each state falls short."""
    return np.maximum(point["slack"], 0)


def read_options(point: Point) -> Indices:
    """Of `realizable_choice`: the options that were taken."""
    return point.places("take")


def _one_hot(columns: Indices, width: int) -> Matrix:
    return sparse.csr_array(
        (np.ones(len(columns)), (np.arange(len(columns)), columns)), shape=(len(columns), width)
    )
