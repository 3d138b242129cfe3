"""Visual programming: walk to a goal on an open grid, with turns, moves and repeated moves."""

from functools import partial

import numpy as np
from scipy import sparse

from teachopt.core.arguments import one_of, whole_number
from teachopt.core.labels import ComputedLabels
from teachopt.core.limits import MAX_DIFFERENCES, require_within
from teachopt.core.matrices import Indices
from teachopt.families.dynamics import deterministic_mdp
from teachopt.problems.linear_instance import LinearInstance
from teachopt.problems.mdp import Mdp

HEADINGS = ("north", "east", "south", "west")
STEPS = np.array([(-1, 0), (0, 1), (1, 0), (0, -1)])
TURN_LEFT, TURN_RIGHT, MOVE = range(3)


def maze(n: int, *, features: str = "local") -> LinearInstance:
    """An `n` × `n` grid. A state is the agent's cell and heading, and the goal's cell.

    The actions are TL and TR (turn), MV (one step) and R3 … R(n−1) (that many steps). The target
    goes forward until the goal is level, and otherwise turns toward it. Features are one-hot in
    (situation, action), and sparse.

    Parameters
    ----------
    features
        "local": the situation is the goal as the agent sees it. "global": as the map shows it.

    Examples
    --------
    >>> maze(3).states[0]
    '(0,0) facing north, goal (0,1)'
    """
    n = whole_number(n, "the side of the maze", least=3)
    one_of(features, ("local", "global"), "maze features")
    count = 4 * (n**4 - n**2)
    require_within(count * (n - 1), MAX_DIFFERENCES, f"difference vectors of maze:{n}")
    cell, goal, heading = _decode(n, np.arange(count))
    offset = np.column_stack([goal // n - cell // n, goal % n - cell % n])
    ahead = (offset * STEPS[heading]).sum(axis=1)
    right = (offset * STEPS[(heading + 1) % 4]).sum(axis=1)
    # R_f has index f, since three actions come before R3.
    policy = np.where(
        ahead > 0, np.maximum(ahead, MOVE), np.where(right < 0, TURN_LEFT, TURN_RIGHT)
    )

    if features == "local":
        key = np.where(ahead > 0, ahead + 1, right >= 0)
    else:
        key = ((np.sign(offset) @ [3, 1]) * 4 + heading) * n + abs(ahead)
    situations, situation = np.unique(key, return_inverse=True)
    columns = (situation[:, None] * n + np.arange(n)).ravel()
    one_hot = sparse.csr_array(
        (np.ones(count * n, np.int64), columns, np.arange(count * n + 1)),
        shape=(count * n, len(situations) * n),
    )
    return LinearInstance(
        one_hot,
        policy,
        states=ComputedLabels(count, partial(_describe, n)),
        actions=["TL", "TR", "MV", *(f"R{steps}" for steps in range(3, n))],
        name=f"maze:{n}" if features == "local" else f"maze-global:{n}",
        mdp=partial(_mdp, n),
    )


def _mdp(n: int) -> Mdp:
    """A simple block costs 1 and a repeat 2. A move stops at the wall; ending on the goal wins."""
    cell, goal, heading = (part[:, None] for part in _decode(n, np.arange(4 * (n**4 - n**2))))
    lengths, turns = np.array([0, 0, 1, *range(3, n)]), np.array([-1, 1, *[0] * (n - 2)])
    row = np.clip(cell // n + STEPS[heading, 0] * lengths, 0, n - 1)
    reached = row * n + np.clip(cell % n + STEPS[heading, 1] * lengths, 0, n - 1)
    after = (reached * (n * n - 1) + goal - (goal > reached)) * 4 + (heading + turns) % 4
    rewards = np.broadcast_to(np.where(lengths > 1, -2.0, -1.0), after.shape)
    return deterministic_mdp(np.where(reached == goal, -1, after), rewards)


def _decode(n: int, states: Indices) -> tuple[Indices, Indices, Indices]:
    pair, heading = np.divmod(states, 4)
    cell, other = np.divmod(pair, n * n - 1)
    return cell, other + (other >= cell), heading


def _describe(n: int, state: int) -> str:
    cell, goal, heading = (int(part[0]) for part in _decode(n, np.array([state])))
    return f"({cell // n},{cell % n}) facing {HEADINGS[heading]}, goal ({goal // n},{goal % n})"
