"""Rebuild the files in this folder. Needs Gymnasium."""

from pathlib import Path

import gymnasium
import networkx as nx
import numpy as np

import teachopt as to

FOLDER = Path(__file__).parent
STOPS = ("Red", "Green", "Yellow", "Blue")
ACTIONS = ("south", "north", "east", "west", "pick up", "drop off")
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
    return to.LinearInstance(features, policy, states=labels, actions=ACTIONS, name="taxi")


if __name__ == "__main__":
    to.write(taxi(), FOLDER / "taxi.json")
    to.write(to.families.diamonds(2), FOLDER / "diamonds2.csv")
    to.write(to.families.polygon_tower(12), FOLDER / "tower12.npz")
    to.write(to.families.warmuth(), FOLDER / "warmuth.csv")
    to.write(to.families.powerset(3), FOLDER / "powerset3.cxt")
    tosses = {"heads": [8, 2], "fair": [5, 5], "leans tails": [4, 6], "tails": [2, 8]}
    to.write(
        to.WSCLearner(tosses, replacement=True, domain="HT", name="coins"), FOLDER / "coins.json"
    )
