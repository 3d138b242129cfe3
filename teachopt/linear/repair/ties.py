"""Breaking ties so that the features can express the policy."""

from dataclasses import dataclass

import numpy as np

from teachopt.cones.cone import Cone, pair_differences
from teachopt.cones.proofs import Inside
from teachopt.cones.rays import interior_or_conflict, merge_directions
from teachopt.core.errors import NotRealizableError, SolverError
from teachopt.core.matrices import Indices, distinct_rows
from teachopt.covering.problem import incidence_matrix
from teachopt.problems.linear_instance import LinearInstance, best_actions
from teachopt.solvers.outcome import Ending
from teachopt.solvers.run import Run

_NO_POLICY = "no optimal deterministic policy is realizable"


@dataclass(frozen=True)
class Options:
    """Each best action that could be a state's only target, with its differences from all others.

    Attributes
    ----------
    state, action
        For each option. They are sorted by state.
    cone
        The distinct directions of the differences.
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
    is_other = np.arange(len(instance.actions)) != action[:, None]
    option, other = np.nonzero(instance.available[state] & is_other)
    cone = pair_differences(instance, state[option], action[option], other, tolerance).cone
    # An action with the same features as another can never be ranked above it.
    usable = np.bincount(option[cone.row_scale == 0], minlength=len(state)) == 0
    stuck = np.setdiff1d(state, state[usable])
    if len(stuck):
        raise NotRealizableError(
            f"{_NO_POLICY}: in state {instance.states[stuck[0]]!r}, every best action has the same "
            "features as another action",
            stuck[:1],
        )
    rows = np.flatnonzero(usable[option])
    leaders, direction = merge_directions(cone.rows(rows))
    place_among_usable = np.cumsum(usable) - 1
    return Options(
        state=state[usable],
        action=action[usable],
        cone=cone.rows(rows[leaders]),
        option=place_among_usable[option[rows]],
        direction=direction,
    )


def realizable_policy(instance: LinearInstance, run: Run) -> Indices:
    """One best action for each state, such that some weight ranks them all first."""
    options = options_of(instance, None)
    # Try each state's first option before any model.
    _, taken = np.unique(options.state, return_index=True)
    if not run.presolve or not _is_realizable(options, taken, run):
        taken = _by_model(options, run)
    return options.action[taken]


def _is_realizable(options: Options, taken: Indices, run: Run) -> bool:
    rows = np.unique(options.direction[np.isin(options.option, taken)])
    if len(rows) == 0:
        return True
    return not isinstance(interior_or_conflict(options.cone.rows(rows), run), Inside)


def _by_model(options: Options, run: Run) -> Indices:
    """An option for each state, chosen by the solver and then checked."""
    from teachopt.models.policies import read_options, realizable_choice
    from teachopt.solvers.session import LoadedModel

    # Options with the same directions are of one kind. States that offer the same kinds need only
    # one place in the model.
    state_count = options.state.max() + 1
    shape = len(options.state), len(options.cone)
    _, kind = distinct_rows(incidence_matrix(options.option, options.direction, shape))
    kinds_by_state = incidence_matrix(options.state, kind, (state_count, kind.max() + 1))
    kept_states, _ = distinct_rows(kinds_by_state)
    kept = np.flatnonzero(np.isin(options.state, kept_states))

    rows = np.flatnonzero(np.isin(options.option, kept))
    vectors = options.cone.unit[options.direction[rows]]
    option = np.searchsorted(kept, options.option[rows])
    outcome = LoadedModel(
        lambda: realizable_choice(vectors, option, options.state[kept]), run
    ).solve()
    if outcome.point is not None:
        # Each state takes its first option of a kind that the solver chose.
        chosen_kinds = kind[kept[read_options(outcome.point)]]
        eligible = np.flatnonzero(np.isin(kind, chosen_kinds))
        _, firsts = np.unique(options.state[eligible], return_index=True)
        taken = eligible[firsts]
        if len(taken) == state_count and _is_realizable(options, taken, run):
            return taken
    run.check()
    if outcome.ending is not Ending.OPTIMAL:
        raise SolverError(f"solver {run.solver.name!r} did not settle the ties")
    raise NotRealizableError(
        f"{_NO_POLICY}, as far as the solver can tell; add features, or use ties='all' and "
        "teachopt.realizable_part to see which states conflict"
    )
