"""Successor features, and the ties that void their guarantee for learners of a reward.

Let ψ be the successor features of a policy π. Under the reward φ·w, the action values of π are
ψ·w. After a full lesson, any w that fits scores each best action above each other action. If a
state's best actions share one ψ, they also share one score, so no action improves on π: it is
optimal for that reward, and no other action is. If they do not, w may prefer one of them. That
raises the state's value, and can make a wrong action the best on the way there.
"""

from collections.abc import Sequence

import numpy as np

from teachopt.core.errors import InputError
from teachopt.core.labels import Label, listed
from teachopt.core.matrices import Floats, Indices, Mask
from teachopt.core.precision import DOUBLE_TOLERANCE
from teachopt.lessons.mdp import Mdp, discounted
from teachopt.solvers.run import Run

_MOST_NAMED = 20
_CONSEQUENCE = "so a reward can fit the lesson and still make another policy optimal"


def successors(mdp: Mdp, policy: Indices | Mask, features: Floats, run: Run) -> Floats:
    """The expected discounted sum of (S, A, d) features, on acting and then following a policy."""
    return features + mdp.ahead(discounted(mdp, policy, features, run.check))


def unequal_ties(
    mdp: Mdp, best: Mask, sums: Floats, sizes: Floats, precision: float, run: Run
) -> Mask:
    """The states whose best actions differ in their successor features `sums`, beyond rounding.

    `sizes` bound the absolute features of one step, and `precision` is the input's relative error.
    """
    # Our own rounding builds up over the horizon.
    allowance = precision + DOUBLE_TOLERANCE / (1 - mdp.discount)
    return differ(sums, allowance * successors(mdp, best, sizes, run), best)


def differ(features: Floats, errors: Floats, actions: Mask) -> Mask:
    """The states in which these actions have unequal features, by more than the errors."""
    among = actions[:, :, None]
    highest = np.where(among, features - errors, -np.inf).max(axis=1)
    lowest = np.where(among, features + errors, np.inf).min(axis=1)
    return np.asarray((highest > lowest).any(axis=1))


def refuse_ties(states: Sequence[Label]) -> None:
    if states:
        raise InputError(
            f"tied best actions have unequal successor features in {_named(states)}, "
            f"{_CONSEQUENCE}; break the ties in rewards. ties='first' teaches one policy "
            "instead, if some other reward makes that policy the only optimal one"
        )


def refuse_terminal_ties(states: Sequence[Label]) -> None:
    if states:
        raise InputError(
            f"tied actions have unequal features in the terminal {_named(states)}, which no "
            f"lesson shows, {_CONSEQUENCE}; leave one action available in each, or give its "
            "actions equal features"
        )


def _named(states: Sequence[Label]) -> str:
    return f"{'states' if len(states) > 1 else 'state'} {listed(states, _MOST_NAMED)}"
