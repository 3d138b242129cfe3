import numpy as np
import pytest

import teachopt as to


@pytest.fixture
def little_effort(monkeypatch):
    """A search of 60 fits for scikit-learn, in place of 2,000."""
    monkeypatch.setattr("teachopt.learners.teach.EFFORT", 600)


@pytest.fixture
def blobs():
    random = np.random.default_rng(0)
    y = np.arange(90) % 3
    X = random.normal(size=(90, 2)) + 2.5 * np.column_stack([y == 1, y == 2])
    return to.Pool(X, np.array(["ash", "birch", "cedar"])[y])
