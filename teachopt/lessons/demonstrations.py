"""A lesson's demonstrations with their features, as a DataFrame and as text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import sparse

from teachopt.core.display import PAGE_WIDTH, Table, fits_page, paragraph, state_text, table_text
from teachopt.core.errors import InputError
from teachopt.core.labels import Label, are_same_actions, is_same_label, listed, printable
from teachopt.core.limits import MAX_ARRAY_CELLS, require_within
from teachopt.core.matrices import Indices, Matrix, batches, dense
from teachopt.core.used_columns import UsedColumns
from teachopt.core.wording import count_of, cut_short
from teachopt.lessons.chunked_instance import ChunkedInstance, gathered_states
from teachopt.lessons.feature_names import BIAS, block_stems, made_distinct, name_at
from teachopt.lessons.linear_instance import (
    LinearInstance,
    best_actions,
    feature_rows,
    rows_of_states,
)
from teachopt.lessons.pool import Pool, class_indices, rows_at

if TYPE_CHECKING:
    from teachopt.lessons.lesson import Lesson


@dataclass(frozen=True)
class NamedRows:
    values: Matrix
    names: Sequence[Label] | None


def own_rows(instance: LinearInstance, states: Indices) -> NamedRows | None:
    """Each state's own features, if the instance repeats them in a block for each action.

    That is a classifier's layout. Its names show it, or without names, the bias that ends a block.
    """
    action_count = len(instance.actions)
    width, rest = divmod(instance.features.shape[-1], action_count)
    if rest or not instance.available.all():
        return None
    first_blocks = feature_rows(instance)[::action_count][:, :width]
    ends_in_ones = width > 1 and (dense(first_blocks[:, width - 1 :]) == 1).all()
    if instance.feature_names is None:
        names, is_classifier, has_bias = None, ends_in_ones, ends_in_ones
    else:
        names = block_stems(instance.feature_names, instance.actions)
        is_classifier = names is not None
        has_bias = ends_in_ones and names is not None and names[-1] == BIAS
    if not is_classifier or not _repeats_in_blocks(instance, first_blocks):
        return None
    return NamedRows(first_blocks[states][:, : width - int(has_bias)], names)


def _repeats_in_blocks(instance: LinearInstance, rows: Matrix) -> bool:
    action_count = len(instance.actions)
    count, width = rows.shape
    features = feature_rows(instance)
    parts = [slice(0, count)] if sparse.issparse(rows) else batches(count, width * action_count**2)
    for part in parts:
        found = _sparse(features[rows_of_states(np.arange(count)[part], action_count)])
        own = _sparse(rows[part])
        if found.nnz != own.nnz * action_count:
            return False
        for action in range(action_count):
            block = found[action::action_count][:, action * width : (action + 1) * width]
            if (block != own).nnz:
                return False
    return True


def _sparse(matrix: Matrix) -> Matrix:
    """In floats, as SciPy has no sparse float16."""
    return sparse.csr_array(matrix.astype(np.float64))


# Sparse features with more columns than this keep only those that the lesson's rows use.
_MOST_SPARSE_COLUMNS = 1000
_ANOTHER = "the lesson is for another instance"
_MOST_ALTERNATIVES = 5
_MOST_FEATURES = 40
_LONGEST_CELL = 300
# A row has the index, the state and the action. With alternatives, `chosen` follows.
_CHOSEN = 3

Row = Sequence[Any]


def lesson_frame(
    lesson: "Lesson", instance: object, width: int, alternatives: bool
) -> pd.DataFrame:
    """See `Lesson.to_frame`. `width` is the lesson's number of features, or 0 if it has none."""
    states = np.array(lesson.states, np.intp)
    if isinstance(instance, Pool):
        _require_states(lesson, len(instance.states))
        labels = [[instance.classes[place]] for place in class_indices(instance)[states]]
        _require_pairs(lesson, [instance.states[state] for state in states], labels)
        return _beside(lesson, _pool_features(instance, states))
    if isinstance(instance, ChunkedInstance):
        part, count = gathered_states(instance, states)
        _require_states(lesson, count)
        return _linear_frame(lesson, part, np.arange(len(states)), width, alternatives)
    if isinstance(instance, LinearInstance):
        _require_states(lesson, len(instance.states))
        return _linear_frame(lesson, instance, states, width, alternatives)
    kind = type(instance).__name__
    raise InputError(f"to_frame takes the LinearInstance or Pool that was taught; got {kind}")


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
    _require_pairs(
        lesson,
        [instance.states[place] for place in places.tolist()],
        [[instance.actions[action] for action in np.flatnonzero(row).tolist()] for row in best],
    )
    if (own := own_rows(instance, places)) is not None:
        return _beside(lesson, _numbers(own))

    owner, action = np.nonzero(instance.available[places] if alternatives else best)
    rows = feature_rows(instance)[places[owner] * len(instance.actions) + action]
    features = _numbers(NamedRows(rows, instance.feature_names))
    if not alternatives:
        return _beside(lesson, _with_ties_joined(features, owner))
    leading = {
        "state": _labels([lesson.demonstrations[row][0] for row in owner.tolist()]),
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
    for by_state in (lesson.determined, lesson.question.get("costs")):
        if by_state is not None and len(by_state) != count:
            own = count_of(len(by_state), "state")
            raise InputError(f"{_ANOTHER}: it is for {own}, and this one has {count}")


def _require_pairs(
    lesson: "Lesson", labels: Sequence[Label], best: Sequence[Sequence[Label]]
) -> None:
    if len(lesson.demonstrations) != lesson.size:
        raise InputError("the lesson needs one demonstration for each of its states")
    each_state = zip(lesson.states, lesson.demonstrations, labels, best, strict=True)
    for index, (state, action), label, actions in each_state:
        if not is_same_label(state, label):
            raise InputError(f"{_ANOTHER}: it calls state {index} {state!r}, not {label!r}")
        if not are_same_actions(action, actions):
            raise InputError(
                f"{_ANOTHER}: in state {state!r} it shows {action!r}, not {listed(actions)}"
            )


def _beside(lesson: "Lesson", features: pd.DataFrame) -> pd.DataFrame:
    """Each demonstration, followed by its row of the features."""
    leading = {
        "state": _labels([state for state, _ in lesson.demonstrations]),
        "action": _labels([action for _, action in lesson.demonstrations]),
    }
    return _joined(np.array(lesson.states, np.intp), leading, features)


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
    _, firsts = np.unique(owner, return_index=True)
    joined = features.iloc[firsts].reset_index(drop=True)
    values = features.to_numpy()
    differs = values != values[firsts][owner]
    for column in np.flatnonzero(differs.any(axis=0)).tolist():
        groups = np.split(values[:, column], firsts[1:])
        cells = [
            tuple(group.tolist()) if len(set(group)) > 1 else group[0].item() for group in groups
        ]
        joined.isetitem(column, np.fromiter(cells, object))
    return joined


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


def frame_table(frame: pd.DataFrame) -> Table:
    """Every row and feature, with None for a missing value."""
    cells = frame.astype(object).where(frame.notna(), None)
    return Table(header=[frame.index.name, *frame.columns], rows=_rows(cells))


def frame_text(frame: pd.DataFrame) -> str:
    """A table if that fits the page, and otherwise a paragraph for each demonstration."""
    header = [str(name) for name in (frame.index.name, *frame.columns)]
    has_rivals = "alternatives" in frame.attrs
    first_feature = _CHOSEN + has_rivals
    groups: dict[int, list[Row]] = {}
    for row in _rows(frame):
        groups.setdefault(row[0], []).append(row)
    hidden = 0
    if has_rivals:
        groups = {index: _chosen_and_some_others(rows) for index, rows in groups.items()}
        hidden = len(frame) - sum(map(len, groups.values()))

    shown = list(groups.values())
    text = _table(header, shown, first_feature) or _paragraphs(header, shown, first_feature)
    if hidden:
        text += f"... and {count_of(hidden, 'more action')} not chosen; --format csv has all\n"
    return text


def _rows(frame: pd.DataFrame) -> list[Row]:
    cells = frame.astype(object).to_numpy().tolist()
    return [[index, *row] for index, row in zip(frame.index.tolist(), cells, strict=True)]


def _chosen_and_some_others(rows: Sequence[Row]) -> list[Row]:
    others = [row for row in rows if not row[_CHOSEN]]
    return [row for row in rows if row[_CHOSEN]] + others[:_MOST_ALTERNATIVES]


def _table(
    header: Sequence[str], groups: Sequence[Sequence[Row]], first_feature: int
) -> str | None:
    """None if it cannot fit the page. A state is named once, on the row of its first action."""
    if len(header) > first_feature + _MOST_FEATURES:
        return None
    lines = []
    for rows in groups:
        for place, row in enumerate(rows):
            state = [str(row[0]), row[1]] if place == 0 else ["", ""]
            chosen = ["yes" if cell else "" for cell in row[_CHOSEN:first_feature]]
            lines.append([*state, row[2], *chosen, *map(_rounded, row[first_feature:])])
    tables = (
        table_text(header, lines, 10 * PAGE_WIDTH, stacked=stacked) for stacked in (False, True)
    )
    return next((text for text in tables if fits_page(text)), None)


def _paragraphs(header: Sequence[str], groups: Sequence[Sequence[Row]], first_feature: int) -> str:
    names = header[first_feature:]
    has_rivals = first_feature > _CHOSEN
    omits_zeros = len(names) > _MOST_FEATURES or has_rivals
    lines = ["Features that are 0 are left out."] if omits_zeros else []
    for rows in groups:
        index, state, action = rows[0][:_CHOSEN]
        title = state_text(state, index)
        lines.append(title if has_rivals else f"{title} -> {action}")
        for row in rows:
            terms = [
                f"{name} = {_rounded(value)}"
                for name, value in zip(names, row[first_feature:], strict=True)
                if not (omits_zeros and isinstance(value, Real) and value == 0)
            ]
            lead = f"{'chosen' if row[_CHOSEN] else 'over'} {row[2]!s}: " if has_rivals else ""
            lines.append(f"  {lead}{cut_short(terms, _MOST_FEATURES) or 'all 0'}")
    return paragraph(lines)


def _rounded(value: object) -> object:
    if isinstance(value, float):
        return int(value) if value.is_integer() and abs(value) < 10**15 else float(f"{value:.6g}")
    if isinstance(value, Real):
        return value
    text = printable(value)
    return text if len(text) <= _LONGEST_CELL else f"{text[:_LONGEST_CELL]}..."
