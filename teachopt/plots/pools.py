"""A lesson among the rows that it was chosen from, as points in a plane."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import linalg, sparse

from teachopt.core.arguments import state_indices
from teachopt.core.errors import InputError
from teachopt.core.labels import Label
from teachopt.core.matrices import Floats, Indices, Matrix, column_max, dense, divide_columns
from teachopt.core.wording import by_number
from teachopt.lessons.demonstrations import NamedRows, own_rows
from teachopt.lessons.feature_names import name_at
from teachopt.lessons.lesson import Lesson, states_dropped
from teachopt.lessons.linear_instance import LinearInstance, best_actions
from teachopt.lessons.pool import Pool, class_indices, numeric_rows
from teachopt.plots.canvas import (
    BLUE,
    GRAY,
    GREEN,
    ORANGE,
    PLAIN,
    PURPLE,
    RED,
    SKY,
    Axes,
    Legend,
    add_legend,
    axes_or_new,
    label_ticks,
    mark,
    number_points,
    set_title,
    short,
)
from teachopt.plots.lessons import LessonOrStates, require_own_lesson

if TYPE_CHECKING:
    from matplotlib.artist import Artist

# The components come from a matrix with this many rows and columns. A tuning value.
_MOST_ROWS_FITTED = 1_000
# A component with less than this share of the variance is round-off.
_NO_VARIANCE = 1e-12
_MOST_POINTS = 5_000
# In a sample of a large pool, the rarest classes still have a few rows each.
_LEAST_OF_A_CLASS = 5
_MOST_RARE_CLASSES = 50
_MOST_NUMBERED = 30
_MOST_LEGEND_CHARACTERS = 64
_MOST_LEGEND_COLUMNS = 6
_LONGEST_CLASS_NAME = 24
# The last four colors are from Paul Tol's muted scheme.
_COLORS = (BLUE, ORANGE, GREEN, PURPLE, SKY, RED, "#332288", "#999933", "#882255", "#44AA99")
_MARKERS = ("o", "s", "^", "D", "v", "P", "X", "<", "p", ">")
_OTHER_CLASSES = GRAY, "h"
_KEY_COLOR = "#555555"


def numeric_part(pool: Pool) -> NamedRows | None:
    """The columns that have a finite number in every row, if there are any."""
    with suppress(InputError):
        return NamedRows(numeric_rows(pool), pool.feature_names)
    if sparse.issparse(pool.X):
        columns = np.setdiff1d(range(pool.X.shape[1]), pool.X.indices[~np.isfinite(pool.X.data)])
        values = pool.X[:, columns]
    else:
        values, columns = _finite_columns(pool.X)
    names: list[Label] = [name_at(pool.feature_names, column) for column in columns.tolist()]
    return NamedRows(values, names) if names else None


def _finite_columns(table: object) -> tuple[Floats, Indices]:
    import pandas as pd

    frame = pd.DataFrame(table).infer_objects()
    columns = np.flatnonzero([dtype.kind in "biuf" for dtype in frame.dtypes])
    values = frame.iloc[:, columns].to_numpy(float, na_value=np.nan)
    is_finite = np.isfinite(values).all(axis=0)
    return values[:, is_finite], columns[is_finite]


def _on_one_scale(values: Matrix) -> Matrix:
    """Each column from 0 to 1, so that its unit does not matter. A sparse one keeps its zeros."""
    values = _at_most_one(values)
    return values if sparse.issparse(values) else _at_most_one(values - values.min(axis=0))


def _at_most_one(values: Matrix) -> Matrix:
    largest = column_max(values)
    return divide_columns(values, np.where(largest > 0, largest, 1))


def _principal_components(values: Matrix) -> tuple[Floats, Floats]:
    """Each row's two coordinates, and each component's share of the variance.

    They come from the rows' products, which can be centered without making sparse rows dense.
    """
    count = values.shape[0]
    fitted = values[np.random.default_rng(0).permutation(count)[:_MOST_ROWS_FITTED]]
    products = dense(fitted @ fitted.T)
    round_off = _NO_VARIANCE * products.trace()
    products = products - products.mean(axis=0)
    products -= products.mean(axis=1, keepdims=True)
    variances, mixes = linalg.eigh(products)

    points, shares = np.zeros((count, 2)), np.zeros(2)
    for axis, place in enumerate(np.flatnonzero(variances > round_off)[::-1][:2]):
        direction = fitted.T @ mixes[:, place] / np.sqrt(variances[place])
        # The sign is arbitrary. This one does not depend on the library that found it.
        direction *= np.sign(direction[abs(direction).argmax()])
        points[:, axis] = values @ direction
        shares[axis] = variances[place] / products.trace()
    return points - points.mean(axis=0), shares


@dataclass(frozen=True)
class _Rows:
    features: NamedRows
    class_of: Indices
    classes: Sequence[Label]


@dataclass(frozen=True)
class _Role:
    """Rows that are drawn alike, each in the color and shape of its class."""

    name: str
    rows: Indices
    size: float
    is_hollow: bool = False
    stands_out: bool = False


def pool(pool: Pool | LinearInstance, lesson: LessonOrStates, *, ax: "Axes | None" = None) -> Axes:
    """A `Lesson`, or row indices, among the rows of a `Pool` or of a classifier's instance.

    One or two features are drawn as they are. More are scaled to the same range, and projected on
    their first two principal components. Columns with text or missing values are left out. If the
    lesson has an `order`, its rows are numbered in it.
    """
    rows = _rows_of(pool)
    count = len(rows.class_of)
    if isinstance(lesson, Lesson):
        require_own_lesson(pool, lesson)
    roles = _roles(lesson, rows.class_of)
    drawn = np.sort(np.concatenate([role.rows for role in roles]))
    order = (lesson.order or ()) if isinstance(lesson, Lesson) else ()
    chosen = roles[-1].rows

    ax = axes_or_new(ax)
    points = np.zeros((count, 2))
    points[drawn] = _framed(ax, rows, drawn)
    styled = _styled_classes(rows.class_of, chosen)
    for role in roles:
        _mark_role(ax, role, points[role.rows], rows.class_of[role.rows], styled)
    large = np.concatenate([role.rows for role in roles if role.stands_out])
    number_points(ax, points[list(order[:_MOST_NUMBERED])], points[large])

    legend = _class_legend(rows, styled) + _role_legend(roles, len(order))
    fitting = _MOST_LEGEND_CHARACTERS // max(len(text) for _, text in legend)
    add_legend(ax, legend, min(fitting, _MOST_LEGEND_COLUMNS))
    title = f"{short(pool.name)}  a lesson of {len(chosen):,} from a pool of {count:,}"
    set_title(ax, title.strip(), len(drawn), count, "rows drawn")
    return ax


def can_draw(pool: Pool) -> bool:
    """Whether it has something to put on the axes."""
    return numeric_part(pool) is not None


def _rows_of(instance: object) -> _Rows:
    if isinstance(instance, Pool):
        if (features := numeric_part(instance)) is None:
            raise InputError(
                "plots.pool needs a column with a number in every row, and this pool has none; "
                "draw the lesson on Pool(vectors, pool.y, states=pool.states)"
            )
        return _Rows(features, class_indices(instance), instance.classes)
    if not isinstance(instance, LinearInstance):
        raise InputError(f"plots.pool takes a Pool, got {type(instance).__name__}")
    if (features := own_rows(instance, np.arange(len(instance.states)))) is None:
        raise InputError(
            "plots.pool takes a Pool, or an instance from adapters.from_classifier; "
            "for this one, try plots.cone or plots.coverage"
        )
    return _Rows(features, best_actions(instance).argmax(axis=1), instance.actions)


def _roles(lesson: LessonOrStates, class_of: Indices) -> list[_Role]:
    """From the bottom of the picture to the top, where the lesson is. Each row has at most one."""
    count = len(class_of)

    def indices(states: Any, name: str) -> Indices:
        return np.array(state_indices(states, count, name), np.intp)

    question = lesson.question if isinstance(lesson, Lesson) else {}
    chosen = indices(lesson.states if isinstance(lesson, Lesson) else lesson, "the lesson")
    shown = np.setdiff1d(indices(question.get("shown", ()), "shown"), chosen)
    forbidden = indices(question.get("forbidden", ()), "forbidden")
    dropped = indices(states_dropped(lesson, count), "dropped")
    rest = np.setdiff1d(_sample(class_of), np.union1d(chosen, shown))
    barred = np.intersect1d(rest, np.union1d(forbidden, dropped))
    reasons = [name for name, rows in [("forbidden", forbidden), ("dropped", dropped)] if len(rows)]

    # The markers' areas shrink as they grow many.
    small = float(np.clip(12_000 / count, 5, 22))
    large = float(np.clip(2_500 / max(len(chosen) + len(shown), 1), 1.5 * small, 80))
    return [
        _Role("", np.setdiff1d(rest, barred), small),
        _Role(" or ".join(reasons), barred, small, is_hollow=True),
        _Role("already shown", shown, large, is_hollow=True, stands_out=True),
        _Role("lesson", chosen, large, stands_out=True),
    ]


def _sample(class_of: Indices) -> Indices:
    """At random, since every nth row of a file may be of one kind."""
    shuffled = np.random.default_rng(0).permutation(len(class_of))
    rarest = np.argsort(np.bincount(class_of), kind="stable")[:_MOST_RARE_CLASSES]
    of_each = [shuffled[class_of[shuffled] == label][:_LEAST_OF_A_CLASS] for label in rarest]
    return np.unique(np.concatenate([shuffled[:_MOST_POINTS], *of_each]))


def _framed(ax: Axes, rows: _Rows, drawn: Indices) -> Floats:
    """Label the axes, and return the points. With one feature, each class has a line."""
    values = rows.features.values[drawn].astype(np.float64)
    width = values.shape[1]
    if width <= 2:
        points = dense(values)
        names = [short(name_at(rows.features.names, column)) for column in range(width)]
    else:
        points, shares = _principal_components(_on_one_scale(values))
        names = [
            f"principal component {number} ({share:.1%} of the variance)"
            for number, share in enumerate(shares, 1)
        ]
        ax.set(xticks=[], yticks=[])
    ax.set_xlabel(names[0], **PLAIN)
    ax.margins(0.07)
    if width == 1:
        label_ticks(ax.yaxis, [short(label, _LONGEST_CLASS_NAME) for label in rows.classes])
        ax.set(ylabel="class", ylim=(len(rows.classes) - 0.5, -0.5))
        return np.column_stack([points, rows.class_of[drawn]])
    ax.set_ylabel(names[1], **PLAIN)
    return points


def _styled_classes(class_of: Indices, chosen: Indices) -> list[int]:
    """Those with a color of their own: the lesson's first, and then the largest."""
    sizes = np.bincount(class_of)
    present = np.flatnonzero(sizes)
    ranking = np.lexsort((-sizes[present], ~np.isin(present, class_of[chosen])))
    return sorted(present[ranking][: len(_COLORS)].tolist())


def _mark_role(ax: Axes, role: _Role, points: Floats, labels: Indices, styled: list[int]) -> None:
    groups = [(~np.isin(labels, styled), *_OTHER_CLASSES)]
    groups += zip((labels == label for label in styled), _COLORS, _MARKERS, strict=False)
    for members, color, marker in groups:
        if members.any():
            mark(ax, points[members], role.size, color, marker, **_style(role, color))


def _style(role: _Role, color: str) -> dict[str, Any]:
    if role.stands_out and role.is_hollow:
        return {"facecolors": "white", "edgecolors": color, "linewidths": 1.8, "zorder": 3}
    if role.stands_out:
        return {"edgecolors": "black", "linewidths": min(role.size / 60, 1.2), "zorder": 4}
    if role.is_hollow:
        return {"facecolors": "none", "edgecolors": color, "linewidths": 0.6, "alpha": 0.7}
    return {"alpha": 0.45}


def _class_legend(rows: _Rows, styled: list[int]) -> Legend:
    legend = [
        (_key(marker, 6, color, "none"), short(rows.classes[label], _LONGEST_CLASS_NAME))
        for label, color, marker in zip(styled, _COLORS, _MARKERS, strict=False)
    ]
    if others := len(np.unique(rows.class_of)) - len(styled):
        color, marker = _OTHER_CLASSES
        text = f"{others:,} other {by_number(others, 'class', 'classes')}"
        legend.append((_key(marker, 6, color, "none"), text))
    return legend


def _role_legend(roles: list[_Role], ordered: int) -> Legend:
    _, barred, shown, chosen = roles
    numbers = f", first {_MOST_NUMBERED} in order" if ordered > _MOST_NUMBERED else ", in order"
    keys = [
        (chosen, _key("o", 9, GRAY, "black", 1.2), numbers if ordered else ""),
        (shown, _key("o", 9, "white", _KEY_COLOR, 1.8), ""),
        (barred, _key("o", 4.5, "none", _KEY_COLOR, 0.6), ""),
    ]
    return [(key, role.name + more) for role, key, more in keys if len(role.rows)]


def _key(marker: str, size: float, face: str, edge: str, width: float = 0) -> "Artist":
    from matplotlib.lines import Line2D

    return Line2D([], [], linestyle="", marker=marker, ms=size, mfc=face, mec=edge, mew=width)
