"""Breaking ties so that the features can express the policy."""

from dataclasses import dataclass

import numpy as np

from teachopt.cones.cone import Cone
from teachopt.cones.differences import pair_differences
from teachopt.cones.directions import merge_directions
from teachopt.cones.proofs import Inside
from teachopt.cones.realizability import interior_or_conflict
from teachopt.core.errors import NotRealizableError, SolverError
from teachopt.core.matrices import Indices, distinct_rows
from teachopt.covering.problem import incidence_matrix
from teachopt.problems.linear_instance import LinearInstance, best_actions
from teachopt.solvers.run import Run

_NO_POLICY = "no optimal deterministic policy is realizable"


@dataclass(frozen=True)
class Options:
    """Each best action that could be a state's only target, with its differences from all others.

    Attributes
    ----------
    option, direction
        For each difference: its option, and its row of `cone`.
    """

    state: Indices
    action: Indices
    cone: Cone
    option: Indices
    direction: Indices


def options_of(instance: LinearInstance, tolerance: float | None) -> Options:
    state, action = np.nonzero(best_actions(instance))
    option, other = np.nonzero(
        instance.available[state] & (np.arange(len(instance.actions)) != action[:, None])
    )
    cone = pair_differences(instance, state[option], action[option], other, tolerance).cone
    # An action with the same features as another can never be ranked above it.
    usable = np.bincount(option[cone.row_scale == 0], minlength=len(state)) == 0
    if len(stuck := np.setdiff1d(state, state[usable])):
        raise NotRealizableError(
            f"{_NO_POLICY}: in state {instance.states[stuck[0]]!r}, every best action has the same "
            "features as another action",
            stuck[:1],
        )
    rows = np.flatnonzero(usable[option])
    leaders, direction = merge_directions(cone.rows(rows))
    place = np.cumsum(usable) - 1
    return Options(
        state[usable], action[usable], cone.rows(rows[leaders]), place[option[rows]], direction
    )


def realizable_policy(instance: LinearInstance, run: Run) -> Indices:
    """One best action for each state, such that some weight ranks them all first."""
    options = options_of(instance, None)
    taken = np.unique(options.state, return_index=True)[1]
    if not run.presolve or not _fits(options, taken, run):
        taken = _by_model(options, run)
    return options.action[taken]


def _fits(options: Options, taken: Indices, run: Run) -> bool:
    rows = np.unique(options.direction[np.isin(options.option, taken)])
    return len(rows) == 0 or not isinstance(
        interior_or_conflict(options.cone.rows(rows), run), Inside
    )


def _by_model(options: Options, run: Run) -> Indices:
    from teachopt.models.policies import read_options, realizable_choice
    from teachopt.solvers.gateway import LoadedModel
    from teachopt.solvers.outcome import Ending

    # States that offer the same choices need only one place in the model.
    shape = len(options.state), len(options.cone)
    kind = distinct_rows(incidence_matrix(options.option, options.direction, shape))[1]
    menus = incidence_matrix(options.state, kind, (options.state.max() + 1, kind.max() + 1))
    kept = np.flatnonzero(np.isin(options.state, distinct_rows(menus)[0]))
    rows = np.flatnonzero(np.isin(options.option, kept))
    vectors, option = (
        options.cone.unit[options.direction[rows]],
        np.searchsorted(kept, options.option[rows]),
    )
    outcome = LoadedModel(
        lambda: realizable_choice(vectors, option, options.state[kept]), run
    ).solve()
    if outcome.point is not None:
        offered = np.flatnonzero(np.isin(kind, kind[kept[read_options(outcome.point)]]))
        states, first = np.unique(options.state[offered], return_index=True)
        if len(states) == menus.shape[0] and _fits(options, offered[first], run):
            return offered[first]
    run.check()
    if outcome.ending is not Ending.OPTIMAL:
        raise SolverError(f"solver {run.solver.name!r} did not settle the ties")
    raise NotRealizableError(
        f"{_NO_POLICY}, as far as the solver can tell; add features, or use ties='all' and "
        "teachopt.realizable_part to see which states conflict"
    )
