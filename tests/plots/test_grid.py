"""A gridworld with its demonstrations."""

import gymnasium
import numpy as np
import pytest

import teachopt as to


@pytest.fixture(scope="module")
def cliff():
    env = gymnasium.make("CliffWalking-v1")
    return to.adapters.from_gymnasium(env, lambda _, action: np.eye(4)[action], discount=0.9)


def test_the_start_is_shown_with_its_arrow_up(ax, cliff):
    to.plots.grid(cliff, [cliff.states.index(36)], (4, 12), ax=ax)
    cells, others, shown = ax.collections
    assert np.bincount(cells.get_array().ravel().astype(int)).tolist() == [11, 36, 1]
    assert (shown.X.tolist(), shown.Y.tolist(), shown.U[0], shown.V[0] < 0) == ([0], [3], 0, True)
    assert cliff.policy.sum() - 1 == others.N


@pytest.mark.parametrize(("shape", "message"), [((3, 12), "no cell of a grid"), (48, "rows, col")])
def test_a_shape_that_does_not_fit_is_refused(ax, cliff, shape, message):
    with pytest.raises(to.InputError, match=message):
        to.plots.grid(cliff, [0], shape, ax=ax)
