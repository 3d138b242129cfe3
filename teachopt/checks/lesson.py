"""Does a set of states teach? It does when every difference lies in the cone of those shown."""

from collections.abc import Sequence

import numpy as np

from teachopt.checks.containment import ShownCone
from teachopt.checks.weights import erring_weights
from teachopt.cones.differences import differences
from teachopt.cones.interior import find_interior
from teachopt.cones.proofs import Inside, Outside
from teachopt.core.labels import listed
from teachopt.core.matrices import distinct_rows, take_rows
from teachopt.core.verdict import Verdict
from teachopt.problems.constraints import Constraints
from teachopt.problems.linear_instance import LinearInstance
from teachopt.results.counterexamples import ErringWeights
from teachopt.solvers.run import Run


def check_allowed(
    instance: LinearInstance, states: Sequence[int], constraints: Constraints
) -> Verdict | None:
    """A fault in what is shown, whatever it teaches."""
    added = set(states) - set(constraints.shown)
    if banned := sorted(added & set(constraints.forbidden)):
        return Verdict(
            False, f"it shows the forbidden {listed(instance.states[s] for s in banned)}"
        )
    if constraints.budget is not None and len(added) > constraints.budget:
        return Verdict(
            False, f"it shows {len(added)} states, and the budget is {constraints.budget}"
        )
    if constraints.episodes is not None:
        seen = (added | set(constraints.shown)) - set(constraints.forbidden)
        whole_episodes = filter(seen.issuperset, constraints.episodes)
        if loose := sorted(added.difference(*whole_episodes)):
            names = listed(instance.states[state] for state in loose)
            return Verdict(False, f"it shows {names} outside any whole episode")
    return None


def check_lesson(
    instance: LinearInstance,
    states: Sequence[int],
    tolerance: float | None,
    ignored: Sequence[int],
    run: Run,
) -> Verdict:
    """`ignored` are the states where the learner need not be right."""
    found = differences(instance, tolerance, ignored)
    is_shown = np.isin(found.state, states)
    shown_first = np.argsort(~is_shown, kind="stable")
    rows = shown_first[distinct_rows(take_rows(found.cone.raw, shown_first))[0]]
    cone, shown = found.cone.rows(rows), is_shown[rows]

    interior: Inside | Outside = Outside(np.zeros(cone.width))
    if shown.any():
        interior = find_interior(cone.rows(np.flatnonzero(shown)), run)
    if isinstance(interior, Inside):
        conflict = np.unique(found.state[rows[interior.support]])
        names = listed(instance.states[state] for state in conflict)
        return Verdict(False, f"no weight fits the demonstrations: they conflict in {names}")

    escape = ShownCone(cone, shown, interior.weight, run).first_outside()
    if escape is None:
        where = (
            f", in the {len(instance.states) - len(ignored)} states that count" if ignored else ""
        )
        return Verdict(True, f"every weight that fits the demonstrations plays the policy{where}")
    target, separator = escape
    row = rows[target]
    state, best, other = int(found.state[row]), found.best[row], int(found.other[row])
    return Verdict(
        False,
        f"a weight fits the demonstrations, yet in state {instance.states[state]!r} it does not "
        f"prefer {instance.actions[best]!r} to {instance.actions[other]!r}",
        ErringWeights(state, other, erring_weights(cone, shown, target, separator, interior)),
    )
