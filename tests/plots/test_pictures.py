"""The pictures show the right things, whatever the labels."""

import io
import sys
from xml.etree import ElementTree

import numpy as np
import pytest

import teachopt as to

matplotlib = pytest.importorskip("matplotlib")
AWKWARD = ["$\\frac{$", "_hidden", "a $5 and $6 fare", "<b>&", "two\nlines"]


def drawn_texts(ax):
    stream = io.BytesIO()
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        ax.figure.savefig(stream, format="svg")
    return {text.strip() for text in ElementTree.fromstring(stream.getvalue()).itertext()}


def points(collection):
    return sorted(map(tuple, collection.get_offsets().tolist()))


def of_vectors(vectors, **labels):
    return to.LinearInstance([[v, [0] * len(v)] for v in vectors], [0] * len(vectors), **labels)


@pytest.mark.parametrize("shown", [None, [0], [0, 1], [1, 2], []])
@pytest.mark.parametrize("scale", [1, 1000])
def test_the_version_space_holds_exactly_the_weights_that_fit(ax, shown, scale):
    vectors = np.array([[3, 1], [1, 2], [-2, 1]]) * [scale, 1]
    assert to.plots.cone(of_vectors(vectors.tolist()), shown, ax=ax) is ax
    space = next(patch for patch in ax.patches if patch.get_hatch()).get_path()
    corners = np.array([ax.get_xlim(), ax.get_ylim()]).T
    weights = np.random.default_rng(0).uniform(*corners, (500, 2))
    fits = (weights @ vectors[slice(None) if shown is None else shown].T > 0).all(axis=1)
    assert (space.contains_points(weights) == fits).all()


def test_the_slice_of_the_tower_is_a_circle(ax):
    to.plots.cone(to.families.polygon_tower(4), ax=ax)
    rays = np.array(points(ax.collections[0]))
    assert len(rays) == 6
    assert np.ptp(np.linalg.norm(rays, axis=1)) < 0.2


@pytest.mark.parametrize("vectors", [[[1, 0, 0]], [[1, 0, 0], [0, 1, 0], [1, 1, 0]], [[2, 0]]])
def test_flat_cones(ax, vectors):
    to.plots.cone(of_vectors(vectors), [0], ax=ax)
    assert "demonstrated" in drawn_texts(ax)


def test_coverage_counts_each_polygons_corners(ax):
    to.plots.coverage(to.families.polygon_tower(6), [0, 2, 4], ax=ax)
    rows = [y for collection in ax.collections for _, y in points(collection)]
    # The 2-, 4- and 6-gon; the fifths, four of the twelve rays, are left.
    assert np.bincount(np.array(rows, int)).tolist() == [2, 4, 6, 4]
    assert "8 of 12" in ax.get_title()


def test_coverage_of_sparse_features(ax):
    maze = to.families.maze(4)
    assert "15 of 15" in to.plots.coverage(maze, to.teach(maze), ax=ax).get_title()


def test_boards(ax):
    maze = to.families.maze(5)
    to.plots.boards(maze, to.teach(maze), ax=ax)
    assert sorted(text.get_text() for text in ax.texts) == ["MV", "MV", "R3", "R4", "TL", "TR"]
    ax.clear()
    boards = to.families.diamonds(3)
    to.plots.boards(boards, [list(boards.states).index("3-0-6")], ax=ax)
    assert [len(patch.get_xy()) - 1 for patch in ax.patches] == [4, 3, 4, 4, 6]


def test_budget_curve(ax):
    to.plots.budget_curve(to.teach(to.families.polygon_tower(6), budget=2), ax=ax)
    assert ax.lines[0].get_ydata().tolist() == pytest.approx([3 / 5, 4 / 5])


def test_witnesses_and_matching(ax):
    concepts = to.ConceptClass({"none": [], "x": ["x"], "y": ["y"]})
    result = to.dimension(concepts, "td")
    to.plots.witnesses(concepts, result, ax=ax)
    assert [points(marks) for marks in ax.collections[1:]] == [[(0, 1), (1, 2)], [(0, 0), (1, 0)]]
    ax.clear()
    to.plots.matching(concepts, result, ax=ax)
    # Each concept fits the empty witness, two single examples and one pair.
    assert (len(ax.lines), sum(line.get_linewidth() > 1 for line in ax.lines)) == (12, 3)


def test_posteriors(ax):
    to.plots.posteriors(
        to.WSCLearner([[3, 1], [1, 3]], replacement=True, domain="HT"), "HHT", ax=ax
    )
    assert ax.lines[0].get_ydata().tolist() == pytest.approx([0.5, 0.75, 0.9, 0.75])


def test_labels_stay_text(ax):
    expected = {label.replace("\n", "\\n") for label in AWKWARD}
    concepts = to.ConceptClass({label: {label} for label in AWKWARD}, name=AWKWARD[0])
    learner = to.WSCLearner(np.eye(5) + 1, replacement=True, concepts=AWKWARD, domain=AWKWARD)
    policy = of_vectors(np.eye(5).tolist(), states=AWKWARD, name=AWKWARD[0])
    for plot, *arguments in [
        (to.plots.witnesses, concepts, to.dimension(concepts, "td+")),
        (to.plots.matching, concepts, to.dimension(concepts, "td+")),
        (to.plots.posteriors, learner, AWKWARD),
        (to.plots.coverage, policy, range(5)),
    ]:
        ax.clear()
        assert drawn_texts(plot(*arguments, ax=ax)) >= expected


def test_a_large_class_says_what_it_leaves_out(ax):
    concepts = to.families.powerset(9)
    to.plots.witnesses(concepts, to.dimension(concepts, "lbtd"), ax=ax)
    assert (len(ax.get_yticks()), "25 of 512" in ax.get_title()) == (25, True)


def test_new_axes_need_no_screen():
    from matplotlib import pyplot

    ax = to.plots.cone(to.families.diamonds(3))
    assert "version space" in drawn_texts(ax)
    pyplot.close(ax.figure)


def test_what_cannot_be_drawn():
    tower, maze, ring = to.families.polygon_tower(4), to.families.maze(3), to.families.warmuth()
    for message, plot, *arguments in [
        ("2 or 3 features", to.plots.cone, maze),
        ("diamonds or", to.plots.boards, tower, [0]),
        ("budget=", to.plots.budget_curve, to.teach(tower)),
        ("another instance", to.plots.coverage, maze, to.teach(tower)),
        ("another class", to.plots.matching, to.families.powerset(2), to.dimension(ring, "td")),
        (
            "another instance",
            to.plots.cone,
            to.families.diamonds(4),
            to.teach(to.families.diamonds(3)),
        ),
        ("no demonstration", to.plots.boards, maze, []),
        ("no teacher", to.plots.matching, ring, to.dimension(ring, "vcd")),
        ("takes a learner", to.plots.posteriors, ring, [1]),
    ]:
        with pytest.raises(to.InputError, match=message):
            plot(*arguments)


@pytest.mark.parametrize(
    ("command", "name", "start"),
    [
        ("teach diamonds:3", "a.PNG", b"\x89PNG"),
        ("teach maze:3 tower:5 --budget 2", "a.svg", b"<?xml"),
        ("dimension coins:3 --measure wsctd++", "a.pdf", b"%PDF"),
        ("dimension coins:2 --measure td --measure vcd", "a.pdf", b"%PDF"),
    ],
)
def test_the_plot_flag(cli, tmp_path, command, name, start):
    assert cli(*command.split(), "--plot", tmp_path / name)[0] == 0
    assert (tmp_path / name).read_bytes().startswith(start)


def test_a_bad_plot_flag_is_refused_before_the_work(cli, tmp_path, monkeypatch):
    code, out, error = cli("teach", "maze:3", "--plot", tmp_path / "a.gif")
    assert (code, out, ".png" in error) == (2, "", True)
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    monkeypatch.setitem(sys.modules, "matplotlib.axes", None)
    code, out, error = cli("teach", "maze:3", "--plot", tmp_path / "a.png")
    assert (code, out, "pip install matplotlib" in error) == (4, "", True)
    with pytest.raises(to.TeachoptError, match="pip install matplotlib"):
        to.plots.cone(to.families.diamonds(2))
    monkeypatch.setitem(sys.modules, "matplotlib.ticker", None)
    lesson = to.teach(to.Pool([[0], [1]], [0, 1]), learner="nearest-neighbor")
    with pytest.raises(to.TeachoptError, match="pip install matplotlib"):
        to.plots.agreement(lesson)


def test_coverage_is_exact_on_large_integers(ax):
    n = 10**8
    close = of_vectors([[n, n + 1], [n + 1, n + 2], [1, 0]])
    assert "1 of 2" in to.plots.coverage(close, [1, 2], ax=ax).get_title()


def test_the_budgets_bound_leaves_out_dropped_states(ax):
    instance = of_vectors([[1, 0], [2, 1], [2, -1], [-1, 0], [1, 1]])
    curve, bound = to.plots.budget_curve(
        to.teach(instance, budget=2, on_conflict="drop"), ax=ax
    ).lines
    assert curve.get_ydata()[-1] == bound.get_ydata()[0] == 1


def test_untaught_concepts_and_shattered_sets_are_shown(ax):
    twins = to.ConceptClass([*({n} for n in range(40)), {39}])
    assert "40 (not taught)" in drawn_texts(
        to.plots.matching(twins, to.dimension(twins, "td"), ax=ax)
    )
    ax.clear()
    intervals = to.families.intervals(4)
    assert len(to.plots.witnesses(intervals, to.dimension(intervals, "vcd"), ax=ax).patches) == 2


def test_no_lesson_no_picture(cli, tmp_path):
    code, _, error = cli("teach", "tower:5", "--forbidden", 3, "--plot", tmp_path / "a.png")
    assert (code, "nothing to draw" in error, list(tmp_path.iterdir())) == (1, True, [])
