import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression

import teachopt as to

FRAME = pd.DataFrame({"height": [1.0, 2.0, 4.0]}, index=list("xyz"))


def test_a_frame_gives_its_names_and_is_copied():
    frame = FRAME.copy()
    pool = to.Pool(frame, pd.Series(["b", "a", "b"], index=frame.index, dtype="category"))
    frame.iloc[0, 0] = 9
    assert (pool.states, pool.feature_names, pool.classes) == (
        tuple("xyz"),
        ("height",),
        ("a", "b"),
    )
    assert pool.X.iloc[0, 0] == 1
    assert pool.y.tolist() == ["b", "a", "b"]


def test_a_class_that_the_model_never_predicts_is_no_class_of_the_pool():
    model = LogisticRegression().fit([[-90], [0], [90]], list("abc"))
    assert to.Pool([[-90], [90]], model).classes == ("a", "c")


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([1, 2, 3], [0, 1, 0], "shape"),
        ([], [], "shape"),
        ([[1], [2, 3]], [0, 1], "rectangular"),
        ([[1], [2]], [0], "one label for each"),
        ([[1], [2]], [0, None], "row 1 is missing"),
        ([[1], [2]], [0.25, 0.5], "must hold classes"),
        ([[1], [2]], LinearRegression().fit([[0], [3]], [0, 1]), "must hold classes"),
        ([[1], [2]], LogisticRegression(), "cannot predict"),
        (FRAME, pd.Series([0, 1, 1], index=list("zyw")), "y has no entry for 'x'"),
        (np.ma.masked_equal([[1], [2]], 2), [0, 1], "masked"),
    ],
)
def test_what_is_no_pool(X, y, message):
    with pytest.raises(to.InputError, match=message):
        to.Pool(X, y)
