"""The features of some states, as a person would read them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from teachopt.core.labels import Label
from teachopt.core.matrices import Indices, Matrix, batches, dense
from teachopt.lessons.feature_names import BIAS, block_stems
from teachopt.lessons.linear_instance import LinearInstance, feature_rows, rows_of_states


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
