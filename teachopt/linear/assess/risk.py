"""How learners fare after a lesson: one that is trained, and the worst of them all."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

import numpy as np

from teachopt.cones.differences import Differences, differences
from teachopt.cones.presolve.certificates import is_interior
from teachopt.cones.proofs import Inside
from teachopt.cones.realizability import interior_or_conflict
from teachopt.core.arguments import one_of, whole_number
from teachopt.core.errors import NotRealizableError
from teachopt.core.matrices import EPSILON, Floats, Mask
from teachopt.core.precision import DOUBLE_TOLERANCE, best_within
from teachopt.linear.assess.possible_actions import weights_ranking_first
from teachopt.linear.assess.trainers import TRAINERS, fitted_weights, version_space_samples
from teachopt.linear.planning import optimal_actions
from teachopt.problems.linear_instance import (
    LinearInstance,
    best_actions,
    feature_rows,
)
from teachopt.problems.mdp import Mdp
from teachopt.problems.pool import Pool, linear_view
from teachopt.results.lesson import Lesson, states_counted, states_seen, tolerance_of
from teachopt.results.risk import Trained, WorstCase
from teachopt.solvers.run import Run
from teachopt.solvers.solver import Solver

# A tuning value: how many of the worst weights found are valued in the MDP.
_MOST_VALUED_WEIGHTS = 50
# The relative error allowed in each term of a score, so that round-off does not break a tie. A
# working allowance: the worst case for a sum grows with the number of features.
_SCORE_ERROR = 2 * EPSILON
# Returns closer than this share differ by round-off alone. A working allowance, too.
_RETURN_ERROR = 1e-12


@dataclass(frozen=True)
class _VersionSpace:
    """The differences that are shown, and a weight for their unit rows that fits them all.

    `counted` are the states in which these learners are judged.
    """

    shown: Differences
    interior: Floats
    tolerance: float | None
    counted: Mask


def train(
    instance: LinearInstance | Pool,
    lesson: Lesson | Iterable[int],
    learner: str = "svm",
    *,
    solver: str | Solver = "highs",
    presolve: bool = True,
    time_limit: float | None = None,
    seed: int = 0,
    progress: bool = False,
) -> Trained:
    """Train one learner on a `Lesson`, or on state indices.

    It is judged in the lesson's targets, less any dropped states. If the trainer cannot fit every
    demonstration, the result has its best weights, and `fits` is False.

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
    instance = linear_view(instance, "train")
    with run.stoppable(), run.stage("training"):
        space = _version_space(instance, lesson, run)
        cone = space.shown.cone
        if learner == "sample":
            weights = next(version_space_samples(cone, space.interior, run)) / cone.column_scale
        else:
            weights = fitted_weights(space.shown, trainer=learner, run=run)
        return _judged(instance, space, weights, run)
    raise run.unfinished("the learner was trained")


def worst_case(
    instance: LinearInstance | Pool,
    lesson: Lesson | Iterable[int],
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
    first. At the time limit, the actions not yet ruled out stay in. The states that count are as
    for `train`.

    Examples
    --------
    >>> from teachopt import families
    >>> worst_case(families.polygon_tower(3), [0]).disagreement
    (0.5, 0.5)
    """
    run = Run(solver, presolve, time_limit, seed, progress)
    count = whole_number(samples, "samples", least=1)
    instance = linear_view(instance, "worst_case")
    with run.stoppable(), run.stage("risk"):
        space = _version_space(instance, lesson, run)
        weights, possible = _explore(instance, space, count, run)
        if run.stopped != "interrupt":
            valued = 1 if run.stopped or not instance.mdp else _MOST_VALUED_WEIGHTS
            # What the search found is worth little until it is valued, even past the limit.
            with run.regardless():
                return _bracket(instance, space, weights, possible, valued, run)
    raise run.unfinished("the risk was bounded")


def _version_space(
    instance: LinearInstance, lesson: Lesson | Iterable[int], run: Run
) -> _VersionSpace:
    tolerance = tolerance_of(lesson)
    count = len(instance.states)
    counted = states_counted(lesson, count)
    unseen = np.setdiff1d(np.arange(count), states_seen(lesson, count)).tolist()
    shown = differences(instance, tolerance, unseen)
    if len(shown.cone) == 0:
        return _VersionSpace(shown, np.zeros(shown.cone.width), tolerance, counted)
    # A zero difference is a conflict all by itself.
    zero_rows = np.flatnonzero(shown.cone.row_scale == 0)
    answer = Inside(zero_rows[:1]) if len(zero_rows) else interior_or_conflict(shown.cone, run)
    if isinstance(answer, Inside):
        raise NotRealizableError(
            "no weight fits these demonstrations", np.unique(shown.state[answer.support])
        )
    return _VersionSpace(shown, answer, tolerance, counted)


def _explore(
    instance: LinearInstance, space: _VersionSpace, samples: int, run: Run
) -> tuple[list[Floats], Mask]:
    """Raw weights that fit the lesson, and the actions that have not been ruled out."""
    shown = space.shown
    cone = shown.cone
    possible = _target_elsewhere(instance, instance.available, space.counted)
    # Keyed by their bytes, so that a weight found twice is judged once.
    found = {b"": space.interior / cone.column_scale}
    with run.stoppable():
        for weight in islice(version_space_samples(cone, space.interior, run), samples):
            found[weight.tobytes()] = weight / cone.column_scale
        possible[shown.state] = best_actions(instance)[shown.state]
        has_a_choice = possible.sum(axis=1) > 1
        undecided = possible & (space.counted & has_a_choice)[:, None]
        answers = weights_ranking_first(instance, shown, undecided, space.tolerance, run)
        for state, action, raw in answers:
            if raw is None:
                possible[state, action] = False
            elif is_interior(cone, raw * cone.column_scale):
                found[raw.tobytes()] = raw
    return list(found.values()), possible


def _bracket(
    instance: LinearInstance,
    space: _VersionSpace,
    weights: list[Floats],
    possible: Mask,
    valued: int,
    run: Run,
) -> WorstCase:
    """From below by the worst of these weights, and from above by playing any possible action."""
    upper = _disagreement(instance, possible, space.counted)
    upper_risk = _value_risk(instance, possible, run)
    worst_first = _worst_first(instance, space, weights, possible)
    if not worst_first:
        value_risk = None if upper_risk is None else (min(0.0, upper_risk), upper_risk)
        return WorstCase((0.0, upper), value_risk, _judged(instance, space, weights[0], run))

    judged = [_judged(instance, space, weight, run) for weight in worst_first[:valued]]
    worst = max(judged, key=lambda trained: trained.value_risk or 0)
    disagreement = judged[0].disagreement, upper
    if upper_risk is None:
        return WorstCase(disagreement, None, worst)
    lower_risk = worst.value_risk or 0.0
    return WorstCase(disagreement, (lower_risk, max(upper_risk, lower_risk)), worst)


def _worst_first(
    instance: LinearInstance, space: _VersionSpace, weights: list[Floats], possible: Mask
) -> list[Floats]:
    """The weights that bound the risk from below, by falling disagreement.

    One that rounding leads to miss a demonstration, or to play what was ruled out, shows nothing.
    """
    ruled_out = ~possible & ~best_actions(instance)
    rated = []
    for weight in weights:
        played, fits = _behavior(instance, space, weight)
        if fits and not (played & ruled_out).any():
            rated.append((_disagreement(instance, played, space.counted), weight))
    return [weight for _, weight in sorted(rated, key=lambda pair: -pair[0])]


def _judged(instance: LinearInstance, space: _VersionSpace, weights: Floats, run: Run) -> Trained:
    played, fits = _behavior(instance, space, weights)
    disagreement = _disagreement(instance, played, space.counted)
    return Trained(weights, disagreement, _value_risk(instance, played, run), fits)


def _behavior(instance: LinearInstance, space: _VersionSpace, weights: Floats) -> tuple[Mask, bool]:
    """The actions that these weights may play, ties included, and whether they fit the lesson."""
    rows = feature_rows(instance).astype(float)
    shape = instance.available.shape
    scores = (rows @ weights).reshape(shape)
    errors = _SCORE_ERROR * (abs(rows) @ abs(weights)).reshape(shape)
    top = best_within(scores, errors, instance.available)
    shown = space.shown
    least_best = (scores - errors)[shown.state, shown.best]
    most_other = (scores + errors)[shown.state, shown.other]
    return _target_elsewhere(instance, top, space.counted), bool((least_best > most_other).all())


def _target_elsewhere(instance: LinearInstance, actions: Mask, counted: Mask) -> Mask:
    """These actions in the states that count, and the target's in the others."""
    return np.where(counted[:, None], actions, best_actions(instance))


def _erring_states(instance: LinearInstance, played: Mask) -> Mask:
    return np.asarray((played & ~best_actions(instance)).any(axis=1))


def _disagreement(instance: LinearInstance, played: Mask, counted: Mask) -> float:
    """Among the states that count, the share where a wrong action may be played."""
    return float(_erring_states(instance, played)[counted].mean()) if counted.any() else 0.0


def _value_risk(instance: LinearInstance, played: Mask, run: Run) -> float | None:
    """The return lost by the worst policy that keeps to these actions. None with no MDP."""
    mdp = instance.mdp
    if mdp is None:
        return None
    # Tied best actions are equally good, even where their computed values differ in a last digit.
    if not _erring_states(instance, played).any():
        return 0.0
    negated = Mdp(mdp.transitions, -mdp.rewards, mdp.discount, mdp.start)
    worst_actions = optimal_actions(negated, played, DOUBLE_TOLERANCE, run)
    target_return = mdp.value(instance.policy)
    loss = target_return - mdp.value(worst_actions)
    return 0.0 if abs(loss) <= _RETURN_ERROR * abs(target_return) else loss
