"""How learners fare after a lesson: one that is trained, and the worst consistent one."""

import math
import warnings
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Protocol

import numpy as np

from teachopt.core.arguments import one_of, whole_number
from teachopt.core.errors import InputError, NotRealizableError, missing_extra
from teachopt.core.matrices import (
    EPSILON,
    Floats,
    Indices,
    Mask,
    dense,
    distinct_rows,
    largest,
    take_rows,
)
from teachopt.core.precision import DOUBLE_TOLERANCE, best_within
from teachopt.geometry.cone import Cone, product_error
from teachopt.geometry.differences import Differences, differences, pair_differences
from teachopt.geometry.lp import lifted
from teachopt.geometry.presolve.certificates import is_interior
from teachopt.geometry.proofs import Inside, settle
from teachopt.geometry.rays import interior_or_conflict
from teachopt.geometry.ties import Quotient, ties_of
from teachopt.learners.by_name import learner_on, resolved, with_seed
from teachopt.learners.check import own_learner
from teachopt.learners.learner import RefusalError, Task
from teachopt.learners.max_margin import MaxMargin
from teachopt.lessons.lesson import Lesson, learner_text, states_counted, states_seen, tolerance_of
from teachopt.lessons.linear_instance import LinearInstance, best_actions, feature_rows
from teachopt.lessons.mdp import Mdp, discounted
from teachopt.lessons.pool import Pool, linear_view
from teachopt.lessons.question import Question
from teachopt.policies.assessments import Trained, WorstCase
from teachopt.policies.planning import optimal_actions
from teachopt.solvers.run import Run
from teachopt.solvers.solver import Solver

# Trainers: the paper's ways to pick one weight, each pressed to fit every demonstration.

TRAINERS = ("sample", "perceptron", "svm", "logistic")

# Tuning values: the steps of the walk between two samples, and how many ever weaker
# regularizations to try. Every weight is checked against the demonstrations, whatever they are.
_STEPS_PER_FEATURE = 20
_MOST_STEPS = 400
_EFFORTS = 4
_FEWEST_PASSES = 50
# A fit cannot be stopped. So the SVM gains this many cells of examples at a time, and the
# perceptron reads about this many in each fit. Tuning values.
_WORKING_CELLS = 5_000
_CELLS_A_FIT = 10_000_000
# scikit-learn takes only seeds below this.
_SEED_LIMIT = 2**32


class _Estimator(Protocol):
    """What we use of a linear classifier of scikit-learn."""

    coef_: Floats

    def fit(self, rows: Floats, labels: Indices, /) -> object: ...


def version_space_samples(cone: Cone, interior: Floats, run: Run) -> Iterator[Floats]:
    """Hit-and-run over the consistent weights for unit rows, within the unit ball."""
    # Start halfway to the surface. With nothing shown, `interior` is zero and stays so.
    length = np.linalg.norm(interior)
    weight = interior / (2 * length if length else 1)
    steps = min(_STEPS_PER_FEATURE * cone.width, _MOST_STEPS)
    while True:
        for _ in range(steps):
            run.check()
            direction = run.random.standard_normal(cone.width)
            direction /= np.linalg.norm(direction)
            # The line weight + t·direction is in the ball for t within middle ± half_chord.
            middle = -weight @ direction
            half_chord = np.sqrt(middle**2 + 1 - weight @ weight)
            # Each row cuts the chord short where its product reaches zero.
            products = cone.unit @ weight
            slopes = cone.unit @ direction
            rising, falling = slopes > 0, slopes < 0
            low = (-products[rising] / slopes[rising]).max(initial=middle - half_chord)
            high = (-products[falling] / slopes[falling]).min(initial=middle + half_chord)
            moved = weight + (low + (high - low) * run.random.random()) * direction
            if is_interior(cone, moved):
                weight = moved
        yield weight


def fitted_weights(shown: Differences, trainer: str, run: Run) -> Floats:
    """Weights for raw rows, from one of scikit-learn's trainers.

    They are those of the first attempt that fits every demonstration, or else of the one that
    gives up the fewest.
    """
    cone = shown.cone
    if len(cone) == 0:
        return np.zeros(cone.width)
    failed = []
    for weights in _attempts(cone, trainer, run):
        if is_interior(cone, weights * cone.column_scale):
            return weights
        failed.append(weights)
    return min(failed, key=lambda weights: _misfits(shown, weights))


def _misfits(shown: Differences, weights: Floats) -> tuple[int, int]:
    """How many demonstrations these weights get wrong, and how many they do not surely fit."""
    weight = weights * shown.cone.column_scale
    products = shown.cone.unit @ weight
    wrong = shown.state[products <= 0]
    unsure = shown.state[products <= product_error(shown.cone, weight)]
    return len(np.unique(wrong)), len(np.unique(unsure))


def _attempts(cone: Cone, trainer: str, run: Run) -> Iterator[Floats]:
    """Ever weaker regularization, and then the same with the features brought to one scale."""
    for rows, scale in ((cone.raw, 1.0), (cone.unit, cone.column_scale)):
        vectors = dense(rows).astype(float)
        size = abs(vectors).max()
        # A perceptron stops at any positive product, even a rounded zero. Dividing by a power of
        # two keeps the sums of whole numbers exact.
        vectors /= 2.0 ** np.ceil(np.log2(size)) if trainer == "perceptron" else size
        for effort in range(_EFFORTS):
            estimator, fits = _estimator(trainer, effort, run.seed % _SEED_LIMIT, 2 * vectors.size)
            fit = _fit_on_working_set if trainer == "svm" else _fit
            for _ in range(fits):
                weights = fit(estimator, vectors, run)
            yield np.asarray(weights / scale)


def _fit(estimator: _Estimator, vectors: Floats, run: Run) -> Floats:
    run.check()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about convergence, which the caller checks
        # A classifier needs two classes: the differences, and their negatives.
        estimator.fit(np.vstack([vectors, -vectors]), np.repeat([1, 0], len(vectors)))
    return np.asarray(estimator.coef_[0])


def _fit_on_working_set(svm: _Estimator, vectors: Floats, run: Run) -> Floats:
    """As `_fit`, in short fits: an example with a margin of 1 or more has no say in an SVM."""
    count, width = vectors.shape
    batch = max(width, _WORKING_CELLS // width)
    is_working = np.arange(count) < batch
    while True:
        weights = _fit(svm, vectors[is_working], run)
        margins = vectors @ weights
        short = np.flatnonzero((margins < 1) & ~is_working)
        if len(short) == 0:
            return weights
        is_working[short[largest(-margins[short], batch)]] = True


def _estimator(trainer: str, effort: int, seed: int, cells: int) -> tuple[_Estimator, int]:
    """Each further `effort` means weaker regularization, or for the perceptron more passes.

    Also how often to fit it to examples of so many `cells`: each fit goes on from the last.
    """
    try:
        from sklearn import linear_model, svm
    except ImportError:
        raise missing_extra(f"the {trainer} learner", "scikit-learn", "learn") from None
    error_cost = 10.0 ** (4 + 3 * effort)
    estimator: _Estimator
    fits = 1
    if trainer == "perceptron":
        passes = _FEWEST_PASSES * 10**effort
        passes_a_fit = min(passes, math.ceil(_CELLS_A_FIT / cells))
        fits = math.ceil(passes / passes_a_fit)
        estimator = linear_model.Perceptron(
            fit_intercept=False, tol=None, max_iter=passes_a_fit, random_state=seed, warm_start=True
        )
    elif trainer == "svm":
        estimator = svm.LinearSVC(
            C=error_cost, fit_intercept=False, dual=False, tol=1e-12, max_iter=10_000
        )
    else:
        estimator = linear_model.LogisticRegression(
            C=error_cost, fit_intercept=False, solver="newton-cg", tol=1e-14, max_iter=500
        )
    return estimator, fits


# The actions that some consistent weight ranks first, ties included.

# Above this margin the solver's weight is taken at its word, and no proof to the contrary is
# sought. A tuning value: a wrong yes only keeps an action in, which loosens the upper bound.
_CLEAR_MARGIN = 1e-7


def weights_ranking_first(
    space: "_VersionSpace", undecided: Mask
) -> Iterator[tuple[int, int, Floats | None]]:
    """For each undecided (state, action): a raw weight that nearly picks it; None if none can."""
    instance, shown, run = space.instance, space.shown, space.run
    state, action = np.nonzero(undecided)
    is_other = np.arange(undecided.shape[1]) != action[:, None]
    pair, other = np.nonzero(instance.available[state] & is_other)
    # One cone, so that all rows share their scales: first the demonstrations, then each pair's
    # action against the other actions of its state.
    pairs = pair_differences(
        instance,
        np.append(shown.state, state[pair]),
        np.append(shown.best, action[pair]),
        np.append(shown.other, other),
        space.tolerance,
    )
    known = space.ties_known(pairs)
    cone = (pairs if known is None else known.found).cone
    shown_count = len(shown.state)
    first_rows = shown_count + np.searchsorted(pair, np.arange(len(state) + 1))
    _, kind = distinct_rows(cone.unit)
    program = _MarginProgram(cone, shown_count, run)
    # Pairs with equal rows ask the same question.
    answers: dict[frozenset[int], Floats | None] = {}
    for number in range(len(state)):
        run.report(number, len(state))
        rows = np.arange(first_rows[number], first_rows[number + 1])
        rows = rows[cone.row_scale[rows] > 0]
        key = frozenset(kind[rows].tolist())
        if key not in answers:
            weight = program.weight_for(rows)
            answers[key] = weight if weight is None or known is None else known.lifted(weight)
        yield int(state[number]), int(action[number]), answers[key]


class _MarginProgram:
    """One persistent LP for the widest margin on the demonstrations, the cone's first rows."""

    def __init__(self, cone: Cone, shown_count: int, run: Run) -> None:
        from teachopt.models.cones import realizability
        from teachopt.solvers.session import LoadedModel

        self._cone = cone
        self._run = run
        self._shown_count = shown_count
        self._row_count = shown_count
        self._model = LoadedModel(
            lambda: realizability(take_rows(cone.unit, np.arange(shown_count))), run
        )

    def weight_for(self, rows: Indices) -> Floats | None:
        """The best raw weight that is negative on none of these rows. None only with a proof."""
        from teachopt.models.cones import read_margin, read_weight

        self._model.add_rows({"weight": take_rows(self._cone.unit, rows)}, 0)
        point = self._model.solve().point
        self._run.check()
        # The rows stay in the model, but bind nothing.
        for row in range(self._row_count, self._row_count + len(rows)):
            self._model.set_row_bound(row, -math.inf)
        self._row_count += len(rows)

        is_clear = point is not None and read_margin(point) > _CLEAR_MARGIN
        if not is_clear and self._cancels_a_demonstration(rows):
            return None
        if point is None:
            return np.zeros(self._cone.width)
        return read_weight(point) / self._cone.column_scale

    def _cancels_a_demonstration(self, rows: Indices) -> bool:
        """Whether a combination of these rows and at least one demonstration sums to zero."""
        part = self._cone.rows(np.append(np.arange(self._shown_count), rows))
        with_apex = lifted(part, strict=np.arange(len(part)) < self._shown_count)
        apex = len(part)
        allowed = np.arange(len(with_apex)) < apex
        return isinstance(settle(with_apex, apex, allowed, np.arange(apex), self._run), Inside)


# The risks of a trained weight, and bounds on those of the worst one.

# Tuning values: how many of the worst weights found are valued in the MDP; for how many such
# valuations the search leaves time; and the upper bound's share of the time after the search.
_MOST_VALUED_WEIGHTS = 50
_VALUATIONS_AFTER = 3
_UPPER_RISK_SHARE = 0.5
# The relative error allowed in each term of a score, so that round-off does not break a tie. A
# working allowance: the worst case for a sum grows with the number of features.
_SCORE_ERROR = 2 * EPSILON
# Returns closer than this share differ by round-off alone. A working allowance, too.
_RETURN_ERROR = 1e-12


class _VersionSpace:
    """The learners that fit a lesson, and how each of them fares.

    Attributes
    ----------
    shown, interior
        The differences of the states `seen`, and a weight for their unit rows that fits them all.
    counted
        The states in which a learner is judged.
    known
        The equal ties that were seen, if the instance has any. The differences are modulo those,
        and a learner errs also by breaking a tie.
    """

    def __init__(self, instance: LinearInstance, lesson: Lesson | Iterable[int], run: Run) -> None:
        self.instance, self.run, self.tolerance = instance, run, tolerance_of(lesson)
        count = len(instance.states)
        self.counted = states_counted(lesson, count)
        self.seen = np.isin(np.arange(count), states_seen(lesson, count))
        shown = differences(instance, self.tolerance, np.flatnonzero(~self.seen).tolist())
        self.known = self.ties_known(shown)
        self.shown = shown if self.known is None else self.known.found
        self.interior = self._fitting_weight()

    def ties_known(self, found: Differences) -> Quotient | None:
        ties = ties_of(self.instance, found, self.tolerance)
        return None if ties is None else ties.given(self.seen)

    def judged(self, weights: Floats) -> Trained:
        played, fits = self.behavior(weights)
        disagreement = self.disagreement(played, weights)
        weights = weights if self.known is None else self.known.lifted(weights)
        return Trained(weights, disagreement, _value_risk(self.instance, played, self.run), fits)

    def behavior(self, weights: Floats) -> tuple[Mask, bool]:
        """The actions that these weights may play, and whether they fit the lesson."""
        instance, shown = self.instance, self.shown
        weights = weights if self.known is None else self.known.lifted(weights)
        rows = feature_rows(instance).astype(float)
        scores = (rows @ weights).reshape(instance.available.shape)
        errors = _SCORE_ERROR * (abs(rows) @ abs(weights)).reshape(scores.shape)
        top = best_within(scores, errors, instance.available)
        least_best = (scores - errors)[shown.state, shown.best]
        most_other = (scores + errors)[shown.state, shown.other]
        return self.where_counted(top), bool((least_best > most_other).all())

    def where_counted(self, actions: Mask) -> Mask:
        """These actions in the states that count, and the target's in the others."""
        return np.where(self.counted[:, None], actions, best_actions(self.instance))

    def disagreement(self, played: Mask, weights: Floats | None = None) -> float:
        """Among the states that count, the share where a wrong action may be played.

        A tie is an error too if these weights break it, or with none given, if any could.
        """
        errs = (played & ~best_actions(self.instance)).any(axis=1)
        if (known := self.known) is not None:
            errs |= known.open_states if weights is None else known.broken_by(weights)
        return float(np.mean(errs, where=self.counted)) if self.counted.any() else 0.0

    def _fitting_weight(self) -> Floats:
        cone = self.shown.cone
        if len(cone) == 0:
            return np.zeros(cone.width)
        # A zero difference is a conflict all by itself.
        zero_rows = np.flatnonzero(cone.row_scale == 0)
        answer = Inside(zero_rows[:1]) if len(zero_rows) else interior_or_conflict(cone, self.run)
        if isinstance(answer, Inside):
            states = np.unique(self.shown.state[answer.support])
            raise NotRealizableError("no weight fits these demonstrations", states)
        return answer


def train(
    instance: LinearInstance | Pool,
    lesson: Lesson | Iterable[int],
    learner: object = None,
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
        The default is a named lesson's own learner, and otherwise "svm". For such a lesson, it may
        also be any learner that `teach` takes.

    Examples
    --------
    >>> from teachopt import families, teach
    >>> boards = families.diamonds(3)
    >>> train(boards, teach(boards), "sample")
    Trained(disagreement=0.0, value_risk=0.0)
    """
    run = Run(solver, presolve, time_limit, seed, progress)
    is_trainer = isinstance(learner, str) and learner in TRAINERS
    if isinstance(lesson, Lesson) and learner_text(lesson) is not None and not is_trainer:
        return _train_named(instance, lesson, learner, run)
    learner = one_of("svm" if learner is None else learner, TRAINERS, "learner")
    instance = linear_view(instance, "train")
    with run.stoppable(), run.stage("training"):
        space = _VersionSpace(instance, lesson, run)
        cone = space.shown.cone
        if learner == "sample":
            weights = next(version_space_samples(cone, space.interior, run)) / cone.column_scale
        else:
            weights = fitted_weights(space.shown, trainer=learner, run=run)
        return space.judged(weights)
    raise run.unfinished("the learner was trained")


def _train_named(
    instance: LinearInstance | Pool, lesson: Lesson, learner: object, run: Run
) -> Trained:
    question = Question.of(instance, lesson.question)
    task = Task(instance, question)
    chosen = own_learner(lesson) if learner is None else resolved(learner)
    named = learner_on(task, with_seed(chosen, run.seed), run)
    seen = np.array(states_seen(lesson, question.count), np.intp)
    with named.fitting():
        try:
            is_right, model = named.margins(seen).ravel() > 0, named.fitted(seen)
        except RefusalError as refusal:
            raise InputError(f"the learner refuses this lesson: {refusal}") from None
    disagreement = 1 - float(is_right[task.targets].mean()) if len(task.targets) else 0.0
    fits = bool(is_right[seen].all())
    if not isinstance(named, MaxMargin):
        return Trained(np.zeros(0), disagreement, None, fits, model)
    weights = MaxMargin(instance).fitted(seen)  # `named` leaves out the features that are all zero
    if isinstance(instance, Pool):
        return Trained(weights, disagreement, None, fits)
    return _VersionSpace(instance, lesson, run).judged(weights)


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
        space = _VersionSpace(instance, lesson, run)
        # One learner is judged first, so that a stop always has one to report.
        started = run.elapsed
        first = space.judged(space.interior / space.shown.cone.column_scale)
        target_return = _return_of(instance.mdp, instance.policy, run) if instance.mdp else 0.0
        search = _WorstSearch(space, first)
        valuing_seconds = _VALUATIONS_AFTER * (run.elapsed - started)
        with run.stoppable(keep=min(valuing_seconds, run.remaining / 2)):
            search.explore(count)
        bracket = None if run.stopped == "interrupt" else search.bracket(target_return)
        # The result has no way to tell of a Ctrl-C.
        if bracket and run.stopped != "interrupt":
            return bracket
    raise run.unfinished("the risk was bounded")


class _WorstSearch:
    """Raw weights that fit the lesson, and the actions that have not been ruled out."""

    def __init__(self, space: _VersionSpace, first: Trained) -> None:
        self._instance, self._space, self._first = space.instance, space, first
        self._possible = space.where_counted(space.instance.available)
        self._possible[space.shown.state] = best_actions(space.instance)[space.shown.state]
        # Each with its disagreement. Keyed by their bytes, so that none is judged twice.
        self._found: dict[bytes, tuple[float, Floats]] = {}
        self._offer(first.weights)

    def explore(self, samples: int) -> None:
        space, possible = self._space, self._possible
        cone = space.shown.cone
        for weight in islice(version_space_samples(cone, space.interior, space.run), samples):
            self._offer(weight / cone.column_scale)
        has_a_choice = possible.sum(axis=1) > 1
        undecided = possible & (space.counted & has_a_choice)[:, None]
        for state, action, raw in weights_ranking_first(space, undecided):
            if raw is None:
                possible[state, action] = False
            elif is_interior(cone, raw * cone.column_scale):
                self._offer(raw)

    def bracket(self, target_return: float) -> WorstCase:
        """From below by the worst weight found, and from above by playing any possible action."""
        space, run = self._space, self._space.run
        upper = space.disagreement(self._possible)
        upper_risk = self._upper_risk(target_return)
        ranked = sorted(self._found.values(), key=lambda pair: -pair[0])
        worst_first = (pair for pair in ranked if self._is_evidence(pair[1]))
        if (top := next(worst_first, None)) is None:
            value_risk = None if upper_risk is None else (min(0.0, upper_risk), upper_risk)
            return WorstCase((0.0, upper), value_risk, self._first)
        lower, weight = top
        if upper_risk is None:
            return WorstCase((lower, upper), None, space.judged(weight))

        judged = []
        # What the search found is worth little until it is valued, even past the limit.
        with run.finishing():
            for _, weight in islice(chain([top], worst_first), _MOST_VALUED_WEIGHTS):
                judged.append(space.judged(weight))
                run.check()
        if self._is_evidence(self._first.weights):
            judged.append(self._first)
        worst = max(judged, key=lambda trained: trained.value_risk or 0, default=self._first)
        lower_risk = (worst.value_risk or 0.0) if judged else min(0.0, upper_risk)
        return WorstCase((lower, upper), (lower_risk, max(upper_risk, lower_risk)), worst)

    def _upper_risk(self, target_return: float) -> float | None:
        mdp, run = self._instance.mdp, self._space.run
        if mdp is None:
            return None
        with run.finishing(_UPPER_RISK_SHARE):
            return _value_risk(self._instance, self._possible, run)
        # With no time to plan: no policy earns less than the least reward at every step.
        least_reward = float(mdp.rewards[self._possible].min(initial=0))
        return target_return - least_reward / (1 - mdp.discount)

    def _offer(self, weight: Floats) -> None:
        if weight.tobytes() not in self._found:
            played, fits = self._space.behavior(weight)
            if fits:
                self._found[weight.tobytes()] = self._space.disagreement(played, weight), weight

    def _is_evidence(self, weight: Floats) -> bool:
        """Not if rounding leads it to miss a demonstration, or to play what was ruled out."""
        played, fits = self._space.behavior(weight)
        return fits and not (played & ~self._possible & ~best_actions(self._instance)).any()


def _value_risk(instance: LinearInstance, played: Mask, run: Run) -> float | None:
    """The return lost by the worst policy that keeps to these actions. None with no MDP."""
    mdp = instance.mdp
    if mdp is None:
        return None
    # Tied best actions are equally good, even where their computed values differ in a last digit.
    if not (played & ~best_actions(instance)).any():
        return 0.0
    negated = Mdp(mdp.transitions, -mdp.rewards, mdp.discount, mdp.start)
    worst_actions = optimal_actions(negated, played, DOUBLE_TOLERANCE, run)
    target_return = _return_of(mdp, instance.policy, run)
    loss = target_return - _return_of(mdp, worst_actions, run)
    return 0.0 if abs(loss) <= _RETURN_ERROR * abs(target_return) else loss


def _return_of(mdp: Mdp, policy: Indices | Mask, run: Run) -> float:
    return float(mdp.start @ discounted(mdp, policy, mdp.rewards, run.check))
