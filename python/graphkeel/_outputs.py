"""Answers as DataFrames, files and pages."""

import html
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from . import _core
from ._arrow import arrow_format, file_bytes, import_pyarrow
from ._calls import FilePath, Hooks, as_options, lists_options
from ._frames import Columns, table_columns
from ._ids import Array, IdTypes, Vocabulary
from ._inputs import encode

Frame = Any
"""A pandas DataFrame or, without pandas, a dict of NumPy columns."""


def to_frame(table: list[tuple[str, Any]], vocabulary: Vocabulary) -> Frame:
    types = dict.fromkeys(("node", "source", "target"), vocabulary.nodes)
    types |= {"attribute": vocabulary.attributes}
    types |= dict.fromkeys(("label", "predicted"), vocabulary.labels)
    columns: dict[str, Array] = {}
    for name, values in table:
        if name == "verdict":  # to be filled in, with values of any type
            columns[name] = np.full(len(values[0]), None, dtype=object)
        elif isinstance(values, tuple):
            codes, distinct = values
            columns[name] = types.get(name, IdTypes()).restore(distinct)[codes]
        elif values.ndim == 2:
            columns |= {f"{name}{j}": column for j, column in enumerate(values.T)}
        else:
            columns[name] = values
    try:
        import pandas
    except ImportError:
        return columns
    return pandas.DataFrame(columns)


def as_times(column: Any) -> Any:
    """A column of dates as datetime64. Plain numbers stay as they are."""
    if not isinstance(column, tuple):
        return column
    codes, distinct = column
    return np.array(distinct, "datetime64[us]")[codes]


def with_vectors_joined(columns: Columns) -> Columns:
    """Undoes what `to_frame` did to the embeddings, which some formats hold as one block."""
    names = [name for name, _ in columns[1:]]
    if not names or names != [f"e{j}" for j in range(len(names))]:
        return columns
    (key, ids), vectors = columns[0], np.column_stack([values for _, values in columns[1:]])
    return [(key, ids.astype(object)), ("e", vectors)]  # as objects, ids are written as text


@lists_options(_core.write_options())
def write_table(table: Frame, path: FilePath, **options: Any) -> None:
    """Writes an answer as the command's `-o` does, in the format that the extension names.

    `.parquet` and `.feather` need pyarrow. The file appears whole or not at all.
    """
    columns = table_columns(table, "table")
    if columns is None:
        raise TypeError(f"table must be a DataFrame or a dict, not {type(table).__name__}.")
    if (kind := arrow_format(path)) is None:
        _core.write_table(encode(with_vectors_joined(columns)), path, as_options(options), Hooks())
        return
    if options:
        raise ValueError(f"A {kind.title()} file takes no option {next(iter(options))!r}.")
    # Numbers keep their types; ids of any other type become text.
    arrays = {
        name: encode([(name, values)])[0][1] if values.dtype == object else values
        for name, values in columns
    }
    _core.write_file(path, file_bytes(kind, import_pyarrow().table(arrays)))


@dataclass(frozen=True)
class Report:
    """An HTML page or an SVG figure. A notebook shows it."""

    text: str = field(repr=False)

    def save(self, path: FilePath) -> None:
        _core.write_file(path, self.text.encode())

    def _repr_html_(self) -> str:
        # A frame of its own lets the page's script run, and keeps it away from the notebook.
        return (
            f'<iframe sandbox="allow-scripts" srcdoc="{html.escape(self.text)}" '
            'style="width: 100%; height: 900px; border: 0"></iframe>'
        )
