"""How learners fare after a lesson: one that is trained, and the worst of them all."""

from itertools import islice
from typing import Any

import numpy as np

from teachopt.cones.differences import Differences, differences
from teachopt.cones.presolve.certificates import is_interior
from teachopt.cones.proofs import Inside
from teachopt.cones.realizability import interior_or_conflict
from teachopt.core.arguments import one_of, whole_number
from teachopt.core.errors import NotRealizableError
from teachopt.core.matrices import EPSILON, Floats, Mask
from teachopt.core.precision import DOUBLE_TOLERANCE, best_within
from teachopt.linear.assess.possible_actions import first_rankers
from teachopt.linear.assess.trainers import TRAINERS, fitted, version_space_samples
from teachopt.linear.planning import optimal_actions
from teachopt.problems.linear_instance import (
    LinearInstance,
    best_actions,
    feature_rows,
    require_linear,
)
from teachopt.problems.mdp import Mdp
from teachopt.results.lesson import states_seen, tolerance_of
from teachopt.results.risk import Trained, WorstCase
from teachopt.solvers.run import Run
from teachopt.solvers.solver import Solver

_VALUED_LEARNERS = 50


def train(
    instance: LinearInstance,
    lesson: Any,
    learner: str = "svm",
    *,
    solver: str | Solver = "highs",
    presolve: bool = True,
    time_limit: float | None = None,
    seed: int = 0,
    progress: bool = False,
) -> Trained:
    """Train one learner on a `Lesson`, or on state indices, so that it fits every demonstration.

    Parameters
    ----------
    learner
        "sample" draws from the version space. "perceptron", "svm" and "logistic" need scikit-learn.

    Examples
    --------
    >>> from teachopt import families, teach
    >>> boards = families.diamonds(3)
    >>> train(boards, teach(boards), "sample")
    Trained(disagreement=0.0, value_risk=0.0)
    """
    run = Run(solver, presolve, time_limit, seed, progress)
    one_of(learner, TRAINERS, "learner")
    with run.stoppable(), run.stage("training"):
        shown, interior, _ = _version_space(instance, lesson, run)
        cone = shown.cone
        if learner == "sample":
            return _judged(
                instance, next(version_space_samples(cone, interior, run)) / cone.column_scale, run
            )
        return _judged(instance, fitted(cone, learner, run), run)
    raise run.unfinished("the learner was trained")


def worst_case(
    instance: LinearInstance,
    lesson: Any,
    *,
    samples: int = 20,
    solver: str | Solver = "highs",
    presolve: bool = True,
    time_limit: float | None = None,
    seed: int = 0,
    progress: bool = False,
) -> WorstCase:
    """Bracket the worst risk among all learners that fit a `Lesson`, or some state indices.

    From below: the worst learner found, among `samples` of the version space and those that pick
    each wrong action. From above: any action may be played that some consistent weight ranks
    first. At the time limit, the actions not yet ruled out stay in.

    Examples
    --------
    >>> from teachopt import families
    >>> worst_case(families.polygon_tower(3), [0]).disagreement
    (0.5, 0.5)
    """
    run = Run(solver, presolve, time_limit, seed, progress)
    count = whole_number(samples, "samples", least=1)
    with run.stoppable(), run.stage("risk"):
        shown, interior, tolerance = _version_space(instance, lesson, run)
        cone, possible, best = shown.cone, instance.available.copy(), best_actions(instance)
        found = {b"": interior / cone.column_scale}
        with run.sharing(0.8):
            for weight in islice(version_space_samples(cone, interior, run), count):
                found[weight.tobytes()] = weight / cone.column_scale
            possible[shown.state] = best[shown.state]
            doubtful = possible & (possible.sum(axis=1) > 1)[:, None]
            for state, action, raw in first_rankers(instance, shown, doubtful, tolerance, run):
                possible[state, action] = raw is not None
                if raw is not None and is_interior(cone, raw * cone.column_scale):
                    found[raw.tobytes()] = raw
        ranked = sorted(
            found.values(), key=lambda w: -_disagreement(instance, _top_actions(instance, w))
        )
        learners = [
            _judged(instance, weight, run)
            for weight in ranked[: _VALUED_LEARNERS if instance.mdp else 1]
        ]
        worst, upper = (
            max(learners, key=lambda one: one.value_risk or 0),
            _value_risk(instance, possible, run),
        )
        lower = learners[0].disagreement
        return WorstCase(
            (lower, max(lower, _disagreement(instance, possible))),
            None
            if upper is None
            else (worst.value_risk or 0.0, max(upper, worst.value_risk or 0.0)),
            worst,
        )
    raise run.unfinished("the risk was bounded")


def _version_space(
    instance: LinearInstance, lesson: Any, run: Run
) -> tuple[Differences, Floats, float | None]:
    """The differences that are shown, and a weight that fits them."""
    require_linear(instance, "a learner's risk")
    tolerance, count = tolerance_of(lesson), len(instance.states)
    hidden = np.setdiff1d(np.arange(count), states_seen(lesson, count)).tolist()
    shown = differences(instance, tolerance, hidden)
    if len(shown.cone) == 0:
        return shown, np.zeros(shown.cone.width), tolerance
    zero = np.flatnonzero(shown.cone.row_scale == 0)
    interior = Inside(zero[:1]) if len(zero) else interior_or_conflict(shown.cone, run)
    if isinstance(interior, Inside):
        raise NotRealizableError(
            "no weight fits these demonstrations", np.unique(shown.state[interior.support])
        )
    return shown, interior, tolerance


def _judged(instance: LinearInstance, weights: Floats, run: Run) -> Trained:
    played = _top_actions(instance, weights)
    return Trained(weights, _disagreement(instance, played), _value_risk(instance, played, run))


def _top_actions(instance: LinearInstance, weights: Floats) -> Mask:
    rows, shape = feature_rows(instance).astype(float), instance.available.shape
    errors = 2 * EPSILON * (abs(rows) @ abs(weights)).reshape(shape)
    return best_within((rows @ weights).reshape(shape), errors, instance.available)


def _disagreement(instance: LinearInstance, played: Mask) -> float:
    return float((played & ~best_actions(instance)).any(axis=1).mean())


def _value_risk(instance: LinearInstance, played: Mask, run: Run) -> float | None:
    if (mdp := instance.mdp) is None:
        return None
    opposite = Mdp(mdp.transitions, -mdp.rewards, mdp.discount, mdp.start)
    worst = optimal_actions(opposite, played, DOUBLE_TOLERANCE, run)
    target, own = mdp.value(instance.policy), mdp.value(worst)
    return 0.0 if abs(target - own) <= 1e-12 * abs(target) else target - own
