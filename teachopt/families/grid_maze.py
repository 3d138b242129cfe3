"""Visual programming: walk to a goal on an open grid, with turns, moves and repeated moves."""

from functools import partial

import numpy as np
from scipy import sparse

from teachopt.core.arguments import one_of, whole_number
from teachopt.core.labels import ComputedLabels
from teachopt.core.limits import MAX_DIFFERENCES, require_within
from teachopt.core.matrices import Indices, Matrix
from teachopt.families.dynamics import GAME_OVER, deterministic_mdp
from teachopt.lessons.linear_instance import LinearInstance
from teachopt.lessons.mdp import Mdp

HEADINGS = ("north", "east", "south", "west")
STEPS = np.array([(-1, 0), (0, 1), (1, 0), (0, -1)])
"""The change of (row, column) in a step toward each heading."""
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
    count = _state_count(n)
    require_within(count * (n - 1), MAX_DIFFERENCES, f"difference vectors of maze:{n}")
    cell, goal, heading = _decode(n, np.arange(count))
    offset = np.column_stack([goal // n - cell // n, goal % n - cell % n])
    ahead = (offset * STEPS[heading]).sum(axis=1)
    right = (offset * STEPS[(heading + 1) % len(HEADINGS)]).sum(axis=1)
    # R_f has index f, since three actions come before R3. There is no R2: two steps begin with MV.
    forward = np.maximum(ahead, MOVE)
    turn = np.where(right < 0, TURN_LEFT, TURN_RIGHT)
    policy = np.where(ahead > 0, forward, turn)

    if features == "local":
        # The side to turn to (0 or 1), or else how far ahead the goal is (from 2).
        situations = np.where(ahead > 0, ahead + 1, turn)
    else:
        # The goal's compass direction, the heading, and the distance along it, as one number.
        direction = 3 * np.sign(offset[:, 0]) + np.sign(offset[:, 1])
        situations = (direction * len(HEADINGS) + heading) * n + abs(ahead)
    actions = ["TL", "TR", "MV", *(f"R{steps}" for steps in range(3, n))]
    describe = _local_situation if features == "local" else partial(_global_situation, n)
    names = [
        f"{action} if {describe(one)}"
        for one in np.unique(situations).tolist()
        for action in actions
    ]
    return LinearInstance(
        _one_hot(situations, action_count=n),
        policy,
        states=ComputedLabels(count, partial(_describe, n)),
        actions=actions,
        feature_names=names,
        name=f"maze:{n}" if features == "local" else f"maze-global:{n}",
        mdp=partial(_mdp, n),
    )


def _local_situation(situation: int) -> str:
    sides = {TURN_LEFT: "goal to the left", TURN_RIGHT: "goal to the right or straight behind"}
    return sides.get(situation, f"goal {situation - 1} ahead")


def _global_situation(n: int, situation: int) -> str:
    pose, distance = divmod(situation, n)
    direction, heading = divmod(pose, len(HEADINGS))
    # Adding 4 turns the two signs, of −1 to 1, into digits of base 3.
    down, across = divmod(direction + 4, 3)
    compass = ("north", "", "south")[down] + ("west", "", "east")[across]
    return f"goal {compass}, facing {HEADINGS[heading]}, {distance} from level"


def _one_hot(situations: Indices, action_count: int) -> Matrix:
    """Sparse (S·A, d) features, with a column for each distinct situation and action."""
    distinct, rank = np.unique(situations, return_inverse=True)
    columns = (rank[:, None] * action_count + np.arange(action_count)).ravel()
    row_count = len(columns)
    return sparse.csr_array(
        (np.ones(row_count, np.int64), columns, np.arange(row_count + 1)),
        shape=(row_count, len(distinct) * action_count),
    )


def _mdp(n: int) -> Mdp:
    """A simple block costs 1 and a repeat 2. A move stops at the wall; ending on the goal wins."""
    # States run down the rows, and actions along the columns.
    states = np.arange(_state_count(n))[:, None]
    cell, goal, heading = _decode(n, states)
    lengths = np.array([0, 0, 1, *range(3, n)])
    turns = np.zeros(n, np.intp)
    turns[TURN_LEFT] = -1
    turns[TURN_RIGHT] = 1

    row = np.clip(cell // n + STEPS[heading, 0] * lengths, 0, n - 1)
    column = np.clip(cell % n + STEPS[heading, 1] * lengths, 0, n - 1)
    reached = row * n + column
    after = _encode(n, reached, goal, (heading + turns) % len(HEADINGS))
    rewards = np.broadcast_to(np.where(lengths > 1, -2.0, -1.0), after.shape)
    return deterministic_mdp(np.where(reached == goal, GAME_OVER, after), rewards)


def _state_count(n: int) -> int:
    cells = n * n
    return cells * (cells - 1) * len(HEADINGS)


def _encode(n: int, cell: Indices, goal: Indices, heading: Indices) -> Indices:
    """States are ordered by cell, then by the goal among the other cells, then by heading."""
    goal_among_others = np.where(goal > cell, goal - 1, goal)
    pair = cell * (n * n - 1) + goal_among_others
    return pair * len(HEADINGS) + heading


def _decode(n: int, states: Indices) -> tuple[Indices, Indices, Indices]:
    """The cell, goal and heading that `_encode` was given."""
    pair, heading = np.divmod(states, len(HEADINGS))
    cell, goal_among_others = np.divmod(pair, n * n - 1)
    goal = np.where(goal_among_others >= cell, goal_among_others + 1, goal_among_others)
    return cell, goal, heading


def _describe(n: int, state: int) -> str:
    cell, goal, heading = map(int, _decode(n, np.array(state)))
    return f"({cell // n},{cell % n}) facing {HEADINGS[heading]}, goal ({goal // n},{goal % n})"
