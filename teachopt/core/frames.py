"""Other libraries' DataFrames and columns, such as those of polars and pyarrow, as pandas's."""

from typing import Any

from teachopt.core.errors import InputError

# Values of these packages are passed on without importing narwhals.
_FAMILIAR = ("builtins", "numpy", "pandas", "scipy", "sklearn", "teachopt")


def as_pandas(value: Any) -> Any:
    """Anything that is no such frame or column is returned as it is."""
    package = type(value).__module__.partition(".")[0]
    if package in _FAMILIAR:
        return value
    import narwhals.stable.v2 as nw

    found = nw.from_native(_in_full_form(value, package), allow_series=True, pass_through=True)
    if isinstance(found, nw.LazyFrame):
        raise InputError(f"a {type(value).__name__} has no rows yet; collect it first")
    if not isinstance(found, nw.DataFrame | nw.Series) or found.implementation.is_pandas():
        return value
    import pandas as pd

    # By way of NumPy, since `to_pandas` would need pyarrow for polars too.
    if isinstance(found, nw.Series):
        return pd.Series(found.to_numpy(), name=found.name or None)
    return pd.DataFrame({column.name: column.to_numpy() for column in found.iter_columns()})


def from_arrow(item: Any) -> Any:
    """pyarrow's columns yield scalars of their own, where others' yield Python's or NumPy's."""
    return item.as_py() if hasattr(item, "as_py") else item


def _in_full_form(value: Any, package: str) -> Any:
    """Of pyarrow's types, narwhals knows only the chunked ones."""
    if package != "pyarrow":
        return value
    import pyarrow as pa

    if isinstance(value, pa.RecordBatch):
        return pa.table(value)
    return pa.chunked_array([value]) if isinstance(value, pa.Array) else value
