"""A lesson among its pool, and its agreement beside random picks."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import teachopt as to
from teachopt.cli import pictures
from tests.plots.test_pictures import AWKWARD, drawn_texts, points

X = np.array([[0, 0], [1, 3], [2, 1], [7, 5], [8, 9], [9, 6]])
Y = list("aaabbb")
POOL = to.Pool(X, Y, feature_names=["width", "height"], name="toy")
NEAREST = "nearest-neighbor"


@pytest.fixture(scope="module")
def lesson():
    return to.teach(POOL, learner=NEAREST)


def marks(ax, zorder=None):
    """The lesson is at 4, and the rows already shown at 3."""
    layers = [layer for layer in ax.collections if zorder in (None, layer.get_zorder())]
    return sorted(point for layer in layers for point in points(layer))


def rows(indices):
    return sorted(map(tuple, X[list(indices)].tolist()))


def test_two_features_are_the_axes_and_the_lesson_is_numbered(ax, lesson):
    backwards = replace(lesson, order=lesson.states[::-1])
    assert to.plots.pool(POOL, backwards, ax=ax) is ax
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("width", "height")
    assert (marks(ax), marks(ax, 4)) == (rows(range(6)), rows(lesson.states))
    numbers = {text.get_text(): list(text.xy) for text in ax.texts}
    assert numbers == {"1": X[lesson.states[1]].tolist(), "2": X[lesson.states[0]].tolist()}


def test_shown_and_forbidden_rows(ax):
    to.plots.pool(POOL, to.teach(POOL, learner=NEAREST, shown=[0], forbidden=[3, 4]), ax=ax)
    hollow = [layer for layer in ax.collections if len(layer.get_facecolor()) == 0]
    assert [points(layer) for layer in hollow] == [rows([3, 4])]
    assert (marks(ax, 3), marks(ax, 4)) == (rows([0]), rows([5]))
    assert drawn_texts(ax) >= {"already shown", "forbidden"}


def test_one_feature_has_a_line_for_each_class(ax):
    to.plots.pool(to.Pool([[5], [6], [9]], list("aba")), [1], ax=ax)
    assert (marks(ax), marks(ax, 4)) == ([(5, 0), (6, 1), (9, 0)], [(6, 1)])


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize("shape", [(20, 4), (6, 30)])
def test_the_projection_is_on_principal_components_whatever_the_units(ax, form, shape):
    unit = np.random.default_rng(0).random(shape)
    unit = (unit - unit.min(axis=0)) / np.ptp(unit, axis=0)
    left, lengths, _ = np.linalg.svd(unit - unit.mean(axis=0))
    units = np.logspace(-200, 200, shape[1])
    to.plots.pool(to.Pool(form(unit * units), [0] * shape[0]), [], ax=ax)
    drawn = np.array(ax.collections[0].get_offsets())
    assert abs(drawn) == pytest.approx(abs(left[:, :2] * lengths[:2]))
    assert f"{lengths[0] ** 2 / (lengths**2).sum():.1%}" in ax.get_xlabel()


@pytest.mark.parametrize(
    ("table", "distinct"),
    [
        (np.ones((3, 4)), 1),
        (sparse.csr_array((3, 4)), 1),
        ([[1, 2, 3]], 1),
        (np.outer(range(3), [1, 2, 3]), 3),
        (np.eye(3, dtype=bool), 3),
    ],
)
def test_flat_pools(ax, table, distinct):
    to.plots.pool(to.Pool(table, [0] * np.shape(table)[0]), [0], ax=ax)
    assert len(set(marks(ax))) == distinct
    assert "lesson" in drawn_texts(ax)


def test_a_large_pool_keeps_its_lesson_and_its_rare_class(ax):
    count = 100_000
    labels = np.where(np.arange(count) == 777, "rare", "common")
    to.plots.pool(to.Pool(np.arange(2 * count).reshape(-1, 2), labels), [5], ax=ax)
    assert len(marks(ax)) < 5_100
    assert {(10, 11), (1554, 1555)} <= set(marks(ax))
    assert "of 100,000 rows drawn" in ax.get_title()


def test_many_classes(ax):
    to.plots.pool(to.Pool(np.eye(40), [f"class {n:02}" for n in range(40)]), [39], ax=ax)
    assert len(marks(ax)) == 40
    assert drawn_texts(ax) >= {"class 39", "30 other classes"}


def test_labels_stay_text(ax):
    awkward = to.Pool(X[:5], AWKWARD, feature_names=AWKWARD[:2], name=AWKWARD[0])
    taught = to.teach(awkward, learner=NEAREST)
    expected = {label.replace("\n", "\\n") for label in AWKWARD}
    assert drawn_texts(to.plots.pool(awkward, taught, ax=ax)) >= expected
    ax.clear()
    assert f"{AWKWARD[0]}  {NEAREST}" in drawn_texts(to.plots.agreement(taught, ax=ax))


def test_columns_with_text_or_gaps_are_left_out(ax):
    gaps = pd.array([1, None] * 3, "Int64")
    frame = pd.DataFrame({"town": Y, "width": X[:, 0], "age": gaps, "height": X[:, 1]})
    with_nan = sparse.csr_array(np.column_stack([np.full(6, np.nan), X]))
    for table, name in [(frame, "height"), (frame.to_numpy(), "x4"), (with_nan, "x3")]:
        ax.clear()
        to.plots.pool(to.Pool(table, Y), [0], ax=ax)
        assert (marks(ax), ax.get_ylabel()) == (rows(range(6)), name)


def test_a_classifiers_instance_and_a_familys_lesson(ax):
    instance = to.adapters.from_classifier(Y, X, feature_names=["width", "height"])
    taught = to.teach(instance)
    to.plots.pool(instance, taught, ax=ax)
    assert (marks(ax, 4), ax.get_xlabel()) == (rows(taught.states), "width")


def test_agreement(ax):
    taught = to.teach(POOL, learner=NEAREST, accuracy=0.9)
    assert to.plots.agreement(taught, ax=ax) is ax
    curve, picks, goal = ax.lines
    assert curve.get_xydata().tolist() == [[1, 0.5], [2, 1]]
    assert dict(picks.get_xydata().tolist()) == taught.random_curve
    assert goal.get_ydata()[0] == 0.9


def test_agreement_after_a_stop_and_with_a_budget(ax):
    taught = to.teach(POOL, learner=NEAREST, budget=1)
    stopped = replace(taught, order=None, curve=None, random_curve={})
    (point,) = to.plots.agreement(stopped, ax=ax).lines
    assert point.get_xydata().tolist() == [[1, 0.5]]
    assert len(to.plots.pool(POOL, stopped, ax=ax).texts) == 0


def test_an_empty_lesson(ax):
    taught = to.teach(POOL, learner=NEAREST, shown=[0, 5])
    assert to.plots.agreement(taught, ax=ax).lines[0].get_xydata().tolist() == [[0, 1]]
    assert marks(to.plots.pool(POOL, taught, ax=ax), 4) == []


def test_the_familys_pictures_of_a_named_lesson(ax):
    tower, boards = to.families.polygon_tower(4), to.families.diamonds(2)
    taught = to.teach(tower, learner="max-margin")
    # The n-gon has n of the tower's six corners.
    ((corners, _),) = taught.demonstrations
    assert f"{corners} of 6" in to.plots.coverage(tower, taught, ax=ax).get_title()
    assert "extreme rays: 6" in to.plots.cone(tower, taught, ax=ax).get_title()
    taught = to.teach(boards, learner="max-margin")
    assert "a lesson of 1" in to.plots.boards(boards, taught, ax=ax).get_title()


def test_what_cannot_be_drawn(lesson):
    tower = to.families.polygon_tower(4)
    for message, plot, *arguments in [
        ("a number in every row", to.plots.pool, to.Pool(Y, Y), lesson),
        ("takes a Pool, got ndarray", to.plots.pool, X, lesson),
        ("from_classifier", to.plots.pool, tower, [0]),
        ("another instance", to.plots.pool, to.Pool(X, Y[::-1]), lesson),
        ("another instance", to.plots.pool, to.Pool(X[:2], Y[:2]), lesson),
        ("not a state index", to.plots.pool, POOL, [6]),
        ("learner=", to.plots.agreement, to.teach(tower, budget=1)),
        ("of type Lesson", to.plots.agreement, [0]),
        ("plots.agreement", to.plots.budget_curve, lesson),
        ("takes a LinearInstance, got Pool", to.plots.coverage, POOL, lesson),
    ]:
        with pytest.raises(to.InputError, match=message):
            plot(*arguments)


def test_the_panels_of_the_plot_flag(tmp_path, lesson):
    def panels(instance, taught):
        pictures.draw([(instance, taught)], str(tmp_path / "a.svg"))
        text = (tmp_path / "a.svg").read_text("utf-8")
        return [word for word in ("from a pool", "agreement", "out of reach") if word in text]

    tower = to.families.polygon_tower(4)
    missed = to.teach(POOL, learner=NEAREST, forbidden=[0, 1, 2])
    assert panels(POOL, lesson) == ["from a pool", "agreement"]
    assert panels(POOL, missed) == ["from a pool", "agreement", "out of reach"]
    assert panels(POOL, to.teach(POOL)) == ["from a pool"]
    assert panels(to.Pool(Y, Y), lesson) == ["agreement"]
    assert panels(tower, to.teach(tower, learner="max-margin")) == ["agreement"]
