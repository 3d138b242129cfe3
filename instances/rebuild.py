"""Rebuild the files in this folder, and the library's. Needs Gymnasium and scikit-learn."""

from pathlib import Path

import gymnasium
import networkx as nx
import numpy as np
from sklearn import datasets
from sklearn.linear_model import LogisticRegression
from sklearn.utils import Bunch

import teachopt as to

FOLDER = Path(__file__).parent
LIBRARY = FOLDER.parent / "teachopt" / "library" / "data"
STOPS = ("Red", "Green", "Yellow", "Blue")
ACTIONS = ("south", "north", "east", "west", "pick up", "drop off")
FEATURES = ("progress", "bumps", "serves", "fined", *(f"is {action}" for action in ACTIONS))
ABOARD = 4


def taxi() -> to.LinearInstance:
    """Taxi's optimal policy, for a learner that sees progress, bumps, fares and the action."""
    env = gymnasium.make("Taxi-v4").unwrapped
    decoded = {state: tuple(env.decode(state)) for state in env.P}
    states = [state for state, (*_, rider, goal) in decoded.items() if rider != goal]
    roads = nx.Graph(
        (decoded[state][:2], decoded[env.P[state][move][0][1]][:2])
        for state in states
        for move in range(4)
    )
    distance = dict(nx.shortest_path_length(roads))

    features, policy, labels = [], [], []
    for state in states:
        row, column, rider, goal = decoded[state]
        away = distance[env.locs[goal if rider == ABOARD else rider]]
        rows = []
        for action in range(len(ACTIONS)):
            _, after, reward, done = env.P[state][action][0]
            progress = away[row, column] - away[decoded[after][:2]]
            serves = done or decoded[after][2] == ABOARD != rider
            bumps = action < 4 and after == state
            rows.append([progress, bumps, serves, reward == -10, *np.eye(6, dtype=int)[action]])
        features.append(rows)
        # Every step costs the same, so serving, or else the first move on a shortest path, is best.
        policy.append(np.argmax([row[0] + 2 * row[2] for row in rows]))
        where = "aboard" if rider == ABOARD else f"at {STOPS[rider]}"
        labels.append(f"taxi ({row},{column}), passenger {where}, going to {STOPS[goal]}")
    return to.LinearInstance(
        features, policy, states=labels, actions=ACTIONS, feature_names=FEATURES, name="taxi"
    )


def predictions(data: Bunch, name: str) -> to.LinearInstance:
    """What logistic regression predicts for the rows that it was fitted to."""
    # Newton's method converges on unscaled columns, so the labels are those of the optimum.
    model = LogisticRegression(solver="newton-cg", tol=1e-8, max_iter=1000)
    model.fit(data.data, data.target_names[data.target])
    return to.adapters.from_classifier(
        model, data.data, feature_names=data.feature_names, name=name
    )


def write_true_labels(data: Bunch, path: Path, rows: int | None = None) -> None:
    """The arrays of a `Pool`, of the first rows or of all."""
    labels = data.target_names[data.target]
    np.savez_compressed(path, X=data.data[:rows], y=labels[:rows], feature_names=data.feature_names)


def tabular(environment: str, name: str) -> to.LinearInstance:
    """An optimal policy with its MDP, for a learner with a weight for each state and action."""
    env = gymnasium.make(environment)
    states, actions = env.observation_space.n, env.action_space.n
    one_hot = np.eye(states * actions, dtype=int).reshape(states, actions, -1)
    names = [f"action {a} in state {s}" for s in range(states) for a in range(actions)]
    return to.adapters.from_gymnasium(env, one_hot, discount=0.99, feature_names=names, name=name)


if __name__ == "__main__":
    to.write(taxi(), FOLDER / "taxi.json")
    to.write(to.families.diamonds(2), FOLDER / "diamonds2.csv")
    to.write(to.families.polygon_tower(12), FOLDER / "tower12.npz")
    to.write(to.families.warmuth(), FOLDER / "warmuth.csv")
    to.write(to.families.powerset(3), FOLDER / "powerset3.cxt")
    to.write(to.library.load("coins"), FOLDER / "coins.json")

    to.write(taxi(), LIBRARY / "taxi.npz")
    to.write(predictions(datasets.load_iris(), "iris"), LIBRARY / "iris.npz")
    to.write(predictions(datasets.load_wine(), "wine"), LIBRARY / "wine.npz")
    write_true_labels(datasets.load_iris(), LIBRARY / "iris-pool.npz")
    write_true_labels(datasets.load_breast_cancer(), LIBRARY / "cancer-pool.npz")
    write_true_labels(datasets.load_digits(), LIBRARY / "digits-pool.npz", rows=200)
    to.write(tabular("FrozenLake8x8-v1", "frozen-lake"), LIBRARY / "frozen-lake.npz")
    to.write(tabular("CliffWalking-v1", "cliff-walking"), LIBRARY / "cliff-walking.npz")
