"""A lesson's demonstrations with their features, as a DataFrame."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import sparse

from teachopt.core.errors import InputError
from teachopt.core.labels import Label, are_same_actions, is_same_label, listed
from teachopt.core.limits import MAX_ARRAY_CELLS, require_within
from teachopt.core.matrices import Indices, dense
from teachopt.core.used_columns import UsedColumns
from teachopt.core.wording import count_of
from teachopt.problems.chunked_instance import ChunkedInstance, gathered_states
from teachopt.problems.feature_names import made_distinct, name_at
from teachopt.problems.linear_instance import LinearInstance, best_actions, feature_rows
from teachopt.problems.named_rows import NamedRows, own_rows
from teachopt.problems.pool import Pool, class_indices, rows_at

if TYPE_CHECKING:
    from teachopt.results.lesson import Lesson

# Sparse features with more columns than this keep only those that the lesson's rows use.
_MOST_SPARSE_COLUMNS = 1000
_ANOTHER = "the lesson is for another instance"


def lesson_frame(
    lesson: "Lesson", instance: object, width: int, *, alternatives: bool
) -> pd.DataFrame:
    """`width` is the number of features that the lesson was made for, or 0 if it does not say."""
    states = np.array(lesson.states, np.intp)
    if isinstance(instance, Pool):
        _require_states(lesson, len(instance.states))
        labels = [[instance.classes[place]] for place in class_indices(instance)[states]]
        _require_demonstrations(lesson, [instance.states[state] for state in states], labels)
        return _demonstrations(lesson, _pool_features(instance, states))
    if isinstance(instance, ChunkedInstance):
        part, count = gathered_states(instance, states)
        _require_states(lesson, count)
        return _linear_frame(lesson, part, np.arange(len(states)), width, alternatives)
    if isinstance(instance, LinearInstance):
        _require_states(lesson, len(instance.states))
        return _linear_frame(lesson, instance, states, width, alternatives)
    raise InputError(
        f"to_frame takes the LinearInstance or Pool that was taught; got {type(instance).__name__}"
    )


def _linear_frame(
    lesson: "Lesson", instance: LinearInstance, places: Indices, width: int, alternatives: bool
) -> pd.DataFrame:
    """`places` say where the lesson's states are in `instance`."""
    if width not in (0, instance.features.shape[-1]):
        raise InputError(
            f"{_ANOTHER}: it is for {count_of(width, 'feature')}, "
            f"and this one has {instance.features.shape[-1]}"
        )
    best = best_actions(instance)[places]
    _require_demonstrations(
        lesson,
        [instance.states[place] for place in places.tolist()],
        [[instance.actions[action] for action in np.flatnonzero(row).tolist()] for row in best],
    )
    if (own := own_rows(instance, places)) is not None:
        return _demonstrations(lesson, _numbers(own))

    owner, action = np.nonzero(instance.available[places] if alternatives else best)
    rows = feature_rows(instance)[places[owner] * len(instance.actions) + action]
    features = _numbers(NamedRows(rows, instance.feature_names))
    if not alternatives:
        return _demonstrations(lesson, _with_ties_joined(features, owner))
    leading = {
        "state": _labels([lesson.demonstrations[row][0] for row in owner]),
        "action": _labels([instance.actions[place] for place in action.tolist()]),
        "chosen": pd.Series(best[owner, action]),
    }
    frame = _joined(np.array(lesson.states, np.intp)[owner], leading, features)
    # A feature may be called "chosen" too, so the columns do not tell.
    frame.attrs["alternatives"] = True
    return frame


def _require_states(lesson: "Lesson", count: int) -> None:
    if lesson.states and max(lesson.states) >= count:
        raise InputError(
            f"{_ANOTHER}: it shows state {max(lesson.states)}, "
            f"and this one has {count_of(count, 'state')}"
        )
    for each_state in lesson.determined, lesson.question.get("costs"):
        if each_state is not None and len(each_state) != count:
            raise InputError(
                f"{_ANOTHER}: it is for {count_of(len(each_state), 'state')}, "
                f"and this one has {count}"
            )


def _require_demonstrations(
    lesson: "Lesson", labels: Sequence[Label], best: Sequence[Sequence[Label]]
) -> None:
    if len(lesson.demonstrations) != lesson.size:
        raise InputError("the lesson needs one demonstration for each of its states")
    for index, (state, action), label, actions in zip(
        lesson.states, lesson.demonstrations, labels, best, strict=True
    ):
        if not is_same_label(state, label):
            raise InputError(f"{_ANOTHER}: it calls state {index} {state!r}, not {label!r}")
        if not are_same_actions(action, actions):
            raise InputError(
                f"{_ANOTHER}: in state {state!r} it shows {action!r}, not {listed(actions)}"
            )


def _pool_features(pool: Pool, states: Indices) -> pd.DataFrame:
    rows = rows_at(pool.X, states)
    if sparse.issparse(rows):
        return _numbers(NamedRows(rows, pool.feature_names))
    frame = pd.DataFrame(rows).reset_index(drop=True).infer_objects()
    if pool.feature_names is not None:
        names = list(pool.feature_names)
    elif hasattr(rows, "columns"):
        names = made_distinct(rows.columns)
    elif rows.ndim == 1:
        names = [getattr(rows, "name", None) or "text"]
    else:
        names = [name_at(None, column) for column in range(rows.shape[1])]
    return frame.set_axis(_header(names), axis="columns")


def _numbers(rows: NamedRows) -> pd.DataFrame:
    values = rows.values
    if sparse.issparse(values) and values.shape[1] > _MOST_SPARSE_COLUMNS:
        columns = np.unique(values.indices)
        values = UsedColumns(columns, values.shape[1]).narrow(values)
    else:
        columns = np.arange(values.shape[1])
    require_within(values.shape[0] * len(columns), MAX_ARRAY_CELLS, "cells in the frame")
    names = [name_at(rows.names, column) for column in columns.tolist()]
    return pd.DataFrame(dense(values), columns=_header(names))


def _with_ties_joined(features: pd.DataFrame, owner: Indices) -> pd.DataFrame:
    """From a row for each best action, a row for each state. Values that differ make a tuple."""
    _, firsts, sizes = np.unique(owner, return_index=True, return_counts=True)
    joined = features.iloc[firsts].reset_index(drop=True)
    values = features.to_numpy()
    differs = values != values[firsts][owner]
    for column in np.flatnonzero(differs.any(axis=0)).tolist():
        groups = (
            values[start : start + size, column] for start, size in zip(firsts, sizes, strict=True)
        )
        cells = [
            tuple(group.tolist()) if len(set(group)) > 1 else group[0].item() for group in groups
        ]
        joined.isetitem(column, np.fromiter(cells, object))
    return joined


def _demonstrations(lesson: "Lesson", features: pd.DataFrame) -> pd.DataFrame:
    leading = {
        "state": _labels([state for state, _ in lesson.demonstrations]),
        "action": _labels([action for _, action in lesson.demonstrations]),
    }
    return _joined(np.array(lesson.states, np.intp), leading, features)


def _joined(index: Indices, leading: Mapping[str, Any], features: pd.DataFrame) -> pd.DataFrame:
    """The features keep their names, so it is our columns that give way."""
    taken = set(features.columns)

    def free(name: str) -> str:
        return free(f"{name}_") if name in taken else name

    ours = pd.DataFrame({free(name): column for name, column in leading.items()})
    return pd.concat([ours, features], axis="columns").set_axis(pd.Index(index, name=free("index")))


def _labels(labels: Sequence[Label]) -> Any:
    column = pd.Series(np.fromiter(labels, object))
    # A common type would turn the 1 beside a 2.5 into a float.
    return column.infer_objects() if len(set(map(type, labels))) == 1 else column


def _header(names: Sequence[Label]) -> Any:
    return pd.Index(names, dtype=object, tupleize_cols=False)
