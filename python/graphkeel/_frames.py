"""pandas, Arrow, Polars and Parquet tables as named NumPy columns.

A library is recognised by looking among the loaded modules, so none is ever imported for nothing.
"""

import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from . import _core
from ._arrow import arrow_format, read_table
from ._ids import Array, object_array

Columns = list[tuple[str, Array]]

ID_NAME = re.compile(r"(?i:.*[_ ]id)|.*[a-z]I[dD]")


def is_a(value: object, module: str, *classes: str) -> bool:
    loaded = sys.modules.get(module)
    return loaded is not None and isinstance(value, tuple(getattr(loaded, c) for c in classes))


def is_sparse(value: object) -> bool:
    sparse = sys.modules.get("scipy.sparse")
    return sparse is not None and bool(sparse.issparse(value))


class CategoricalName(str):
    """The name of a column whose type says that it holds categories."""

    categorical = True


def is_categorical(values: Any) -> bool:
    if is_a(values, "pyarrow", "Array", "ChunkedArray"):
        return bool(sys.modules["pyarrow"].types.is_dictionary(values.type))
    if is_a(getattr(values, "dtype", None), "pandas", "ArrowDtype"):
        return bool(sys.modules["pyarrow"].types.is_dictionary(values.dtype.pyarrow_dtype))
    if is_a(values, "pandas", "Series", "Categorical") or is_a(values, "polars", "Series"):
        return type(values.dtype).__name__ in ("CategoricalDtype", "Categorical", "Enum")
    return False


def column_name(name: object, values: Any) -> str:
    return CategoricalName(name) if is_categorical(values) else str(name)


def as_array(values: Any) -> Array:
    """Any column or matrix. Missing values are NaN among floats, and None elsewhere."""
    if is_a(values, "pandas", "Series", "Index"):
        plain = isinstance(values.dtype, np.dtype) and values.dtype.kind != "O"
        values = values.to_numpy() if plain else values.to_numpy(dtype=object, copy=True)
    elif is_a(values, "pyarrow", "Array", "ChunkedArray"):
        plain = values.null_count == 0 and sys.modules["pyarrow"].types.is_primitive(values.type)
        values = np.asarray(values) if plain else object_array(values.to_pylist())
    elif is_a(values, "polars", "Series"):
        plain = values.null_count() == 0 and values.dtype.is_numeric()
        plain &= type(values.dtype).__name__ not in ("Decimal", "Int128", "UInt128")
        values = values.to_numpy() if plain else object_array(values.to_list())
    elif is_a(values, "torch", "Tensor"):
        values = values.detach().cpu().to_dense()
        narrow = values.is_floating_point() and values.element_size() < 4  # NumPy lacks bfloat16
        values = (values.float() if narrow else values).numpy()
    elif isinstance(values, np.ma.MaskedArray):
        values = np.where(np.ma.getmaskarray(values), np.array(None), values.data.astype(object))
    elif not hasattr(values, "__array__"):
        values = object_array(list(values))
    array = np.asarray(values)
    if array.dtype.kind == "M":
        return array.astype("datetime64[us]").astype(object)
    if array.dtype.kind == "m":
        return np.asarray(array / np.timedelta64(1, "s"))
    if array.dtype.kind in "cV":
        raise TypeError(f"Values of type {array.dtype} are neither ids nor real numbers.")
    return array


def instants(values: Any) -> Array | None:
    """A column of a date or time type as datetime64 in UTC, and None for any other."""
    if is_a(values, "pandas", "Series", "Index") and values.dtype.kind == "M":
        values = sys.modules["pandas"].DatetimeIndex(values)
        values = values if values.tz is None else values.tz_convert(None)
    elif is_a(values, "pyarrow", "Array", "ChunkedArray"):
        if not sys.modules["pyarrow"].types.is_temporal(values.type):
            return None
    elif is_a(values, "polars", "Series"):
        if not values.dtype.is_temporal():
            return None
        values = values.to_numpy()
    elif type(values) is not np.ndarray:
        return None
    array = np.asarray(values)
    return array.astype("datetime64[us]") if array.dtype.kind == "M" else None


def time_array(values: Any) -> Array:
    """A column of times, with no Python object a row where numbers can stand for them."""
    times = instants(values)
    if times is None:
        return as_array(values)
    # The library takes numbers for Unix times only within these years. NaT is in no range.
    if ((times >= np.datetime64("1980")) & (times < np.datetime64("2100"))).all():
        return times.view(np.int64)
    return as_array(times)


def place_called(names: Sequence[str], wanted: str) -> int | None:
    """The column that an option names, by the library's rule."""
    for spell in (str, str.lower):
        if wanted and spell(wanted) in (spelled := [spell(name) for name in names]):
            return spelled.index(spell(wanted))
    return int(wanted) - 1 if wanted.isdecimal() and 0 < int(wanted) <= len(names) else None


def as_columns(named: Iterable[tuple[object, Any]], time: str) -> Columns:
    """`time` is that option."""
    columns = [(column_name(name, values), values) for name, values in named]
    times = place_called([name for name, _ in columns], time)
    return [
        (name, time_array(values) if place == times else as_array(values))
        for place, (name, values) in enumerate(columns)
    ]


def index_holds_ids(frame: Any, role: str) -> bool:
    """Whether the ids of a DataFrame of one row a node are in its index or its first column."""
    index, first = frame.index, next(iter(frame.columns), None)
    if any(index.names):
        return not set(index.names) <= set(frame.columns)
    if not isinstance(first, str):
        return True
    if ID_NAME.fullmatch(first) or any(
        _core.means(str(name), _core.Meaning.node) for name in frame
    ):
        return False
    if index.dtype.kind not in "iu" or frame.shape[1] == 1:
        return True
    if frame.dtypes.iloc[0].kind not in "iufb":
        return False
    raise ValueError(
        f"The ids of {role} could be in the index or in column {first!r}. Pass "
        f"{role}.set_index({first!r}) for the column, or {role}.rename_axis('node') for the index."
    )


def pandas_columns(frame: Any, role: str, keyed: bool, time: str) -> Columns:
    columns = list(frame.items())
    index = frame.index
    if index.nlevels > 1 and (any(index.names) or not keyed):
        levels = [index.get_level_values(level) for level in range(index.nlevels)]
        columns = [(level.name, level) for level in levels] + columns
    elif keyed and index_holds_ids(frame, role):
        columns.insert(0, ("node", index.to_flat_index()))
    elif time and time == index.name and time not in frame:
        columns.append((time, index))
    return as_columns(columns, time)


def table_columns(table: Any, role: str, keyed: bool = False, time: str = "") -> Columns | None:
    """None if `table` is no table. With `keyed` it describes nodes, maybe by its index."""
    if arrow_format(table):
        table = read_table(table)
    if is_a(table, "pyarrow", "Table", "RecordBatch"):
        # pandas stores its index behind the other columns.
        index = (table.schema.pandas_metadata or {}).get("index_columns", [])
        if any(isinstance(name, str) or name.get("name") for name in index):
            return pandas_columns(table.to_pandas(), role, keyed, time)
        return as_columns(zip(table.column_names, table.columns, strict=True), time)
    if is_a(table, "polars", "LazyFrame"):
        table = table.collect()
    if is_a(table, "polars", "DataFrame"):
        return as_columns(((series.name, series) for series in table.get_columns()), time)
    if is_a(table, "pandas", "DataFrame"):
        return pandas_columns(table, role, keyed, time)
    if isinstance(table, Mapping) and not (keyed and "node" not in table):
        return as_columns(table.items(), time)
    return None
