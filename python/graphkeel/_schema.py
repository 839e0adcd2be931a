"""Graphs of several tables: a schema file, a schema as a dict, or just the tables."""

import json
import os
from collections.abc import Mapping
from datetime import timedelta
from pathlib import Path
from typing import Any

import numpy as np

from . import _core
from ._calls import Hooks, option_text
from ._frames import is_a, table_columns
from ._inputs import Source, encode, is_file

DeclaredKeys = tuple[str, list[tuple[str, str, str]]]
"""The primary key, and each foreign key as (columns, table, its columns). Several are "a,b"."""


def is_table(value: object) -> bool:
    return (
        isinstance(value, str | os.PathLike | Mapping)
        or is_a(value, "pandas", "DataFrame")
        or is_a(value, "pyarrow", "Table", "RecordBatch")
        or is_a(value, "polars", "DataFrame", "LazyFrame")
    )


def is_schema_file(value: Any) -> bool:
    return is_file(value) and str(os.fspath(value)).lower().endswith(".toml")


def is_schema_dict(value: object) -> bool:
    sections = map(value.get, ("nodes", "links", "events")) if isinstance(value, Mapping) else []
    return any(
        isinstance(entries, list | tuple) and all(isinstance(each, Mapping) for each in entries)
        for entries in sections
    )


def has_several_tables(value: Any) -> bool:
    of_tables = isinstance(value, Mapping) and bool(value) and all(map(is_table, value.values()))
    return of_tables or is_schema_file(value) or is_schema_dict(value)


def table_source(table: Any, name: str) -> Source:
    if isinstance(table, str | os.PathLike):
        return str(os.fspath(table))
    if is_a(table, "pandas", "DataFrame") and any(table.index.names):
        table = table.reset_index(drop=set(table.index.names) <= set(table.columns))
    columns = table_columns(table, name)
    if columns is None:
        raise TypeError(f"{name} must be a path or a table, not {type(table).__name__}.")
    return encode(columns)


def toml_value(value: object) -> str:
    if isinstance(value, Mapping):
        pairs = (f"{json.dumps(str(key))} = {toml_value(each)}" for key, each in value.items())
        return f"{{ {', '.join(pairs)} }}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(toml_value, value))}]"
    if isinstance(value, timedelta | np.timedelta64):
        return json.dumps(option_text(value))
    plain = value.item() if isinstance(value, np.generic) else value
    return json.dumps(plain if isinstance(plain, bool | int) else str(plain), ensure_ascii=False)


def schema_text(schema: Mapping[str, Any]) -> tuple[str, dict[str, Source]]:
    """The TOML of a dict, and the tables that stood in it for files."""
    names: dict[int, str] = {}
    tables: dict[str, Source] = {}
    lines = []
    for section, entries in schema.items():
        for entry in [entries] if isinstance(entries, Mapping) else entries:
            lines.append("[labels]" if section == "labels" else f"[[{json.dumps(section)}]]")
            for key, value in entry.items():
                if key == "file" and not isinstance(value, str | os.PathLike):
                    if id(value) not in names:
                        named = entry.get("type") or entry.get("relation")
                        name = str(named if named and section != "labels" else section)
                        names[id(value)] = f"{name}_{len(names)}" if name in tables else name
                        tables[names[id(value)]] = table_source(value, name)
                    lines.append(f"file = {toml_value(names[id(value)])}")
                elif value is not None:
                    lines.append(f"{json.dumps(key)} = {toml_value(value)}")
    return "\n".join(lines) + "\n", tables


def is_dated(options: Mapping[str, object]) -> bool:
    """Whether the options ask for dated labels, or for labels on links."""
    return any(options.get(name) for name in ("predict", "horizon", "link_label"))


def read_tables(
    given: Any,
    options: dict[str, str],
    hooks: Hooks,
    sources: Mapping[str, Source] | None = None,
    keys: dict[str, DeclaredKeys] | None = None,
    labels: Any = None,
) -> tuple[_core.Graph, str]:
    """The graph, and the text of its schema. `sources` stand for files of their names."""
    name, folder, tables = "The schema", Path(), dict(sources or {})
    if is_schema_file(given):
        name, folder = os.fspath(given), Path(given).parent
        text = Path(given).read_text(encoding="utf-8")
    elif is_schema_dict(given):
        text, inline = schema_text(given)
        tables |= inline
    else:
        tables = {str(key): table_source(table, str(key)) for key, table in given.items()}
        has_own_labels = labels is not None or is_dated(options)
        of_column = () if has_own_labels else ("label_column", "label_kind")
        drafted = {k: v for k, v in options.items() if labels is None or k != "label_column"}
        text = _core.draft_schema(tables, keys or {}, drafted, hooks)
        options = {k: v for k, v in options.items() if k not in of_column}
    source = None if labels is None else table_source(labels, "labels")
    return _core.read_tables(text, name, folder, tables, (source,), options, hooks), text
