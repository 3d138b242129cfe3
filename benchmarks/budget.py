"""Budgeted lessons, against random picks and the states nearest the decision boundary."""

from functools import partial

import numpy as np
from measuring import Row, Timing, outside_data, timed
from scipy.optimize import nnls

import teachopt as to


def differences(instance: to.LinearInstance) -> np.ndarray:
    """(S, A − 1, d), for an instance without ties."""
    features, policy = instance.features, instance.policy
    others = np.arange(features.shape[1]) != policy[:, None]
    gaps = features[np.arange(len(policy)), policy][:, None] - features
    return gaps[others].reshape(len(policy), -1, features.shape[2])


def determined(vectors: np.ndarray, states: np.ndarray) -> int:
    """Counted by plain least squares, the same way for every pick."""
    shown = vectors[list(states)].reshape(-1, vectors.shape[2]).T

    def inside(vector: np.ndarray) -> bool:
        return np.linalg.norm(shown @ nnls(shown, vector)[0] - vector) < 1e-8

    return sum(all(map(inside, rows)) for rows in vectors)


def margins(vectors: np.ndarray) -> np.ndarray:
    """Each state's least margin under the hard-margin weight, by least-distance programming."""
    rows = vectors.reshape(-1, vectors.shape[2])
    lifted = np.column_stack([rows, np.ones(len(rows))]).T
    shares = nnls(lifted, np.eye(len(lifted))[-1], maxiter=100_000)[0]
    return (vectors @ (rows.T @ shares)).min(axis=1)


def against_simple_picks(name: str, share: float) -> Row:
    instance = to.read(outside_data(f"linear/{name}.npz"))
    vectors, random = differences(instance), np.random.default_rng(0)
    size = max(1, round(share * to.teach(instance).size))
    ours = timed(lambda: to.teach(instance, budget=size), budget=0.1)
    picks = [random.choice(len(vectors), size, replace=False) for _ in range(20)]
    note = (
        f"determined of {len(vectors)}: ours {determined(vectors, ours.answer.states)}, "
        f"best of 20 random {max(determined(vectors, pick) for pick in picks)}, "
        f"smallest margins {determined(vectors, np.argsort(margins(vectors))[:size])}"
    )
    return Row(f"budget {size} on {name}", Timing(ours.seconds, ours.answer.status), note=note)


CASES = {
    f"budget-{name}-{share}": partial(against_simple_picks, name, share)
    for name in ("iris_logreg", "travelmode_clogit", "taxi_path_actionbias")
    for share in (0.25, 0.5)
}
