"""Budgeted lessons, against random picks and the states nearest the decision boundary."""

from functools import partial

import numpy as np
from measuring import Row, Timing, outside_data, timed
from scipy.optimize import nnls

import teachopt as to

TRAINERS = ("svm", "logistic")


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


def by_margin(vectors: np.ndarray) -> np.ndarray:
    """Many margins tie, and rounding errors would order those differently on each machine."""
    least = margins(vectors)
    return np.argsort((least / least.min()).round(6), kind="stable")


def against_simple_picks(name: str, share: float) -> Row:
    instance = to.read(outside_data(f"linear/{name}.npz"))
    vectors, random = differences(instance), np.random.default_rng(0)
    size = max(1, round(share * to.teach(instance).size))
    ours = timed(lambda: to.teach(instance, budget=size), budget=0.1)
    picks = [random.choice(len(vectors), size, replace=False) for _ in range(20)]
    note = (
        f"determined of {len(vectors)}: ours {determined(vectors, ours.answer.states)}, "
        f"best of 20 random {max(determined(vectors, pick) for pick in picks)}, "
        f"smallest margins {determined(vectors, by_margin(vectors)[:size])}"
    )
    return Row(f"budget {size} on {name}", Timing(ours.seconds, ours.answer.status), note=note)


def for_trained_learners(budget: int) -> Row:
    """Breast cancer, where so few rows determine no other, so the tie-break is all that counts."""
    from sklearn.datasets import load_breast_cancer
    from sklearn.linear_model import LogisticRegression
    from sklearn.preprocessing import scale

    rows, labels = load_breast_cancer(return_X_y=True)
    rows = scale(rows)
    model = LogisticRegression().fit(rows, labels)
    instance, labels = to.adapters.from_classifier(model, rows), model.predict(rows)

    def accuracies(states: list[int]) -> list[float]:
        trained = [1 - to.train(instance, states, name).disagreement for name in TRAINERS]
        return [
            *trained,
            LogisticRegression().fit(rows[states], labels[states]).score(rows, labels),
        ]

    runs = [timed(partial(to.teach, instance, budget=budget, seed=seed), 0.1) for seed in range(5)]
    random = np.random.default_rng(0)
    picks = [random.choice(len(rows), budget, replace=False).tolist() for _ in range(50)]
    ours = np.mean([accuracies(list(run.answer.states)) for run in runs], axis=0)
    by_chance = np.mean([accuracies(pick) for pick in picks], axis=0)
    note = "mean accuracy of 5 seeds, and of 50 random picks: " + "; ".join(
        f"{name} {mine:.3f}, {theirs:.3f}"
        for name, mine, theirs in zip([*TRAINERS, "scikit-learn"], ours, by_chance, strict=True)
    )
    timing = Timing(float(np.median([run.seconds for run in runs])), runs[0].answer.status)
    return Row(f"budget {budget} on breast cancer", timing, note=note)


CASES = {
    f"budget-{name}-{share}": partial(against_simple_picks, name, share)
    for name in ("iris_logreg", "travelmode_clogit", "taxi_path_actionbias")
    for share in (0.25, 0.5)
} | {"budget-breast-cancer": partial(for_trained_learners, 20)}
