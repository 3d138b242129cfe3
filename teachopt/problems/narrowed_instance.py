"""An instance without the features that are zero everywhere. It has the same lessons."""

from teachopt.core.matrices import Matrix
from teachopt.core.used_columns import UsedColumns, used_columns
from teachopt.problems.linear_instance import LinearInstance


class NarrowedInstance(LinearInstance):
    """`columns` says where its features stand among those of the user."""

    columns: UsedColumns

    def __init__(self, instance: LinearInstance, columns: UsedColumns) -> None:
        features = columns.narrow(instance.features)
        vars(self).update(vars(instance), features=features, feature_names=None, columns=columns)


def narrowed(instance: LinearInstance, *vectors: Matrix) -> LinearInstance:
    """The instance itself, unless it is sparse and wide. Columns that `vectors` use are kept."""
    columns = used_columns(instance.features, *vectors)
    return instance if columns is None else NarrowedInstance(instance, columns)
