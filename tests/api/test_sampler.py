import pandas as pd
import pytest
from imblearn.pipeline import make_pipeline
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import make_blobs
from sklearn.model_selection import GridSearchCV, cross_validate
from sklearn.neighbors import KNeighborsClassifier

import teachopt as to

X, Y = make_blobs(60, centers=[[0, 0], [9, 0], [0, 9]], random_state=0)


@pytest.fixture
def pipeline():
    return make_pipeline(to.TeachingSampler("nearest-neighbor", budget=3), KNeighborsClassifier(1))


def test_each_fold_is_fitted_on_its_lesson(pipeline):
    folds = cross_validate(clone(pipeline), X, Y, cv=3, return_estimator=True)
    assert folds["test_score"].tolist() == [1, 1, 1]
    assert [fitted[-1].n_samples_fit_ for fitted in folds["estimator"]] == [3, 3, 3]


def test_a_grid_search_tunes_the_budget(pipeline):
    search = GridSearchCV(pipeline, {"teachingsampler__budget": [2, 3]}, cv=2).fit(X, Y)
    assert search.best_params_ == {"teachingsampler__budget": 3}
    assert search.best_estimator_[0].lesson_.size == 3


@pytest.mark.parametrize("form", [pd.DataFrame, sparse.csr_array])
def test_rows_come_back_in_their_form(form):
    sampler = to.TeachingSampler("nearest-neighbor", per_class=1)
    rows, classes = sampler.fit_resample(form(X), pd.Series(Y))
    assert (type(rows), rows.shape, sorted(classes)) == (form, (3, 2), [0, 1, 2])
    assert classes.index.tolist() == sampler.sample_indices_.tolist()
