"""Policies from the literature: two games with their MDPs, and two constructions on a circle.

The games are Pick the Right Diamond, and visual programming in a maze. In the polygon tower and the
set cover, the differences lie on a circle, so that every direction is an extreme ray.
"""

from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import partial

import numpy as np
from scipy import sparse

from teachopt.core.arguments import one_of, whole_number
from teachopt.core.errors import InputError
from teachopt.core.labels import ComputedLabels
from teachopt.core.limits import MAX_CHUNKED_STATES, MAX_DIFFERENCES, capped_power, require_within
from teachopt.core.matrices import Floats, Indices, Matrix
from teachopt.lessons.chunked_instance import CHUNK_CELLS, ChunkedInstance
from teachopt.lessons.linear_instance import LinearInstance
from teachopt.lessons.mdp import Mdp

GAME_OVER = -1
_DISCOUNT = 0.9

EDGES = (0, 3, 4, 5, 6)
"""What a slot may hold. Read as base-5 digits, the slots of state s spell s + 1."""
_FEATURE_COUNT = 2
_SLOT_FEATURE, _EDGES_FEATURE = range(_FEATURE_COUNT)

HEADINGS = ("north", "east", "south", "west")
STEPS = np.array([(-1, 0), (0, 1), (1, 0), (0, -1)])
"""The change of (row, column) in a step toward each heading."""
TURN_LEFT, TURN_RIGHT, MOVE = range(3)

# With more elements, neighboring rays are closer to a line than float64 can tell.
_MOST_ELEMENTS = 1_000_000
# The third entry of each element's ray. Any positive height keeps the rays in one half-space.
_RAY_HEIGHT = 10.0


def _game_mdp(after: Indices, rewards: Floats) -> Mdp:
    """`after[s, a]` is the next state, or `GAME_OVER`. The start is uniform."""
    rows = np.flatnonzero(after != GAME_OVER)
    moves = sparse.csr_array(
        (np.ones(len(rows)), (rows, after.ravel()[rows])), shape=(after.size, len(after))
    )
    return Mdp(moves, rewards, _DISCOUNT, start=np.ones(len(after)))


def diamonds(n: int) -> LinearInstance:
    """Boards of `n` slots, each empty or holding a diamond with 3 to 6 edges.

    The target picks the diamond with the most edges, and the rightmost on a tie. The features of
    a slot are its number and its edges. A board's label lists the edges, as in "0-3-6".

    Examples
    --------
    >>> diamonds(6)
    LinearInstance('diamonds:6', states=15624, actions=6, features=2)
    """
    n = whole_number(n, "the number of slots", least=1)
    count = _board_count(n)
    require_within(count * (n - 1), MAX_DIFFERENCES, f"difference vectors of diamonds:{n}")
    return _boards(n, 0, count, mdp=partial(_diamonds_mdp, n))


def diamonds_in_chunks(n: int) -> ChunkedInstance:
    """The same boards as `diamonds`, built a chunk at a time, for sizes past memory."""
    n = whole_number(n, "the number of slots", least=1)
    count = _board_count(n)
    require_within(count, MAX_CHUNKED_STATES, f"states of diamonds:{n}")
    step = CHUNK_CELLS // (n * _FEATURE_COUNT)
    chunks = []
    for start in range(0, count, step):
        stop = min(start + step, count)
        chunks.append((stop - start, partial(_boards, n, start, stop)))
    return ChunkedInstance(chunks, f"diamonds:{n}")


def _board_count(n: int) -> int:
    """The empty board is no state."""
    return capped_power(len(EDGES), n) - 1


def _boards(n: int, start: int, stop: int, mdp: Callable[[], Mdp] | None = None) -> LinearInstance:
    """The states from `start` up to `stop`."""
    features = np.empty((stop - start, n, _FEATURE_COUNT), np.int64)
    boards = np.arange(start + 1, stop + 1)
    for slot in reversed(range(n)):
        boards, digit = np.divmod(boards, len(EDGES))
        features[:, slot, _SLOT_FEATURE] = slot + 1
        features[:, slot, _EDGES_FEATURE] = np.take(EDGES, digit)
    # argmax takes the first of a tie, so the slots are searched from the right.
    best_from_right = features[:, ::-1, _EDGES_FEATURE].argmax(axis=1)
    return LinearInstance(
        features,
        n - 1 - best_from_right,
        states=ComputedLabels(stop - start, partial(_board_label, n, start)),
        actions=[f"slot {slot + 1}" for slot in range(n)],
        feature_names=("slot", "edges"),
        name=f"diamonds:{n}",
        mdp=mdp,
    )


def _diamonds_mdp(n: int) -> Mdp:
    """The right pick costs 1 and removes its diamond. Any other costs 2 and changes nothing."""
    game = diamonds(n)
    picked = game.policy
    states = np.arange(len(game.states))
    digit = np.searchsorted(EDGES, game.features[states, picked, _EDGES_FEATURE])
    place_value = len(EDGES) ** (n - 1 - picked)
    after = np.repeat(states[:, None], n, axis=1)
    # Removing the last diamond leads to state −1, which is `GAME_OVER`.
    after[states, picked] -= digit * place_value
    rewards = np.full(after.shape, -2.0)
    rewards[states, picked] = -1
    return _game_mdp(after, rewards)


def _board_label(n: int, start: int, state: int) -> str:
    digits = np.base_repr(start + state + 1, len(EDGES)).zfill(n)
    return "-".join(str(EDGES[int(digit)]) for digit in digits)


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
    count = _maze_state_count(n)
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
        states=ComputedLabels(count, partial(_maze_label, n)),
        actions=actions,
        feature_names=names,
        name=f"maze:{n}" if features == "local" else f"maze-global:{n}",
        mdp=partial(_maze_mdp, n),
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


def _maze_mdp(n: int) -> Mdp:
    """A simple block costs 1 and a repeat 2. A move stops at the wall; ending on the goal wins."""
    # States run down the rows, and actions along the columns.
    states = np.arange(_maze_state_count(n))[:, None]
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
    return _game_mdp(np.where(reached == goal, GAME_OVER, after), rewards)


def _maze_state_count(n: int) -> int:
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


def _maze_label(n: int, state: int) -> str:
    cell, goal, heading = map(int, _decode(n, np.array(state)))
    return f"({cell // n},{cell % n}) facing {HEADINGS[heading]}, goal ({goal // n},{goal % n})"


def polygon_tower(n: int) -> LinearInstance:
    """States 2 … `n`, where the differences of state s are the corners of a regular s-gon.

    A smallest lesson shows the states that divide no other state.

    Examples
    --------
    >>> polygon_tower(6)
    LinearInstance('tower:6', states=5, actions=7, features=3)
    """
    n = whole_number(n, "the height of the tower", least=2)
    require_within((n - 1) * n, MAX_DIFFERENCES, f"difference vectors of tower:{n}")
    sides = np.arange(2, n + 1)[:, None]
    # The last action is the target. The others go round the polygon, as often as they need.
    corners = np.arange(1, n + 1) % sides
    angles = 2 * np.pi * (corners / sides)
    features = np.zeros((n - 1, n + 1, 3))
    features[:, :n, 0] = -sides * np.cos(angles)
    features[:, :n, 1] = -sides * np.sin(angles)
    features[:, n, 2] = sides[:, 0]
    return LinearInstance(
        features,
        np.full(n - 1, n),
        states=range(2, n + 1),
        actions=range(1, n + 2),
        name=f"tower:{n}",
    )


def from_set_cover(
    subsets: Iterable[Iterable[Hashable]] | Mapping[Hashable, Iterable[Hashable]],
) -> LinearInstance:
    """The instance whose lessons are the covers of the union of `subsets`: a state for each.

    This is the reduction that makes optimal teaching NP-hard. A mapping's keys label the states.

    Examples
    --------
    >>> from_set_cover([{1, 2}, {2, 3}, {3}])
    LinearInstance('set cover', states=3, actions=3, features=3)
    """
    labels = list(subsets) if isinstance(subsets, Mapping) else None
    members, element_count = _numbered(
        subsets.values() if isinstance(subsets, Mapping) else subsets
    )
    if not members:
        raise InputError("subsets is empty; give at least one")
    widest = max(map(len, members))
    require_within(element_count, _MOST_ELEMENTS, "elements to cover")
    require_within(len(members) * widest, MAX_DIFFERENCES, "difference vectors of the set cover")

    angles = 2 * np.pi * np.arange(1, element_count + 1) / max(element_count, 1)
    rays = np.column_stack([np.cos(angles), np.sin(angles), np.full(element_count, _RAY_HEIGHT)])
    # The last action is the target, at the origin, so the other actions' differences are the rays.
    features = np.zeros((len(members), widest + 1, 3))
    available = np.ones(features.shape[:2], bool)
    for state, elements in enumerate(members):
        if elements:
            padding = [elements[-1]] * (widest - len(elements))
            features[state, :widest] = -rays[elements + padding]
        else:
            available[state, :widest] = False
    policy = np.full(len(members), widest)
    return LinearInstance(features, policy, available=available, states=labels, name="set cover")


def _numbered(subsets: Iterable[Iterable[Hashable]]) -> tuple[list[list[int]], int]:
    """Each subset as sorted numbers, given in order of first sight; and how many there are."""
    number_of: dict[Hashable, int] = {}
    try:
        members = [
            sorted({number_of.setdefault(element, len(number_of)) for element in subset})
            for subset in subsets
        ]
    except TypeError:
        raise InputError("subsets must be a list of sets, such as [{1, 2}, {2, 3}]") from None
    return members, len(number_of)
