"""The tables and the declared keys of a database, through ADBC."""

import re
import tempfile
import uuid
from collections.abc import Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from . import _core
from ._arrow import import_pyarrow
from ._calls import Hooks
from ._schema import DeclaredKeys, is_schema_dict, is_schema_file, read_tables, schema_text


def quoted(name: str, mark: str) -> str:
    return mark + name.replace(mark, 2 * mark) + mark


def current(connection: Any, option: str) -> str | None:
    """The connection's catalog or schema, if its driver has such things."""
    try:
        return str(getattr(connection, option)) or None
    except connection.Error:
        return None


def keys_of(table: Mapping[str, Any]) -> DeclaredKeys:
    primary, foreign = "", []
    for constraint in table["table_constraints"] or []:
        columns = ",".join(constraint["constraint_column_names"])
        usage = constraint["constraint_column_usage"]
        if constraint["constraint_type"] == "PRIMARY KEY":
            primary = columns
        elif constraint["constraint_type"] == "FOREIGN KEY" and usage:
            to = ",".join(filter(None, (each["fk_column_name"] for each in usage)))
            foreign.append((columns, usage[0]["fk_table"], to))
    return primary, foreign


def described_tables(connection: Any) -> dict[str, Any]:
    """The tables and views of the current schema, as ADBC describes them."""
    objects = connection.adbc_get_objects(
        catalog_filter=current(connection, "adbc_current_catalog"),
        db_schema_filter=current(connection, "adbc_current_db_schema"),
    )
    return {
        table["table_name"]: table
        for catalog in objects.read_all().to_pylist()
        for schema in catalog["catalog_db_schemas"] or []
        for table in schema["db_schema_tables"] or []
        if not table["table_name"].startswith("sqlite_")
    }


def plain_column(column: Any, field: Any) -> Any:
    """PostgreSQL's driver gives a uuid as bytes, and a numeric as text."""
    arrow = import_pyarrow()
    declared = (field.metadata or {}).get(b"ADBC:postgresql:typname", b"").decode()
    declared = getattr(field.type, "type_name", declared)
    column = getattr(column, "storage", column) if declared else column
    if declared == "uuid" and not arrow.types.is_string(column.type):
        values = (each and str(uuid.UUID(bytes=each)) for each in column.to_pylist())
        return arrow.array(values, arrow.string())
    if declared == "numeric":
        # A key then has no fraction of zeros, and no digit is lost.
        return import_module("pyarrow.compute").replace_substring_regex(column, r"\.0*$", "")
    return column


def copy_table(connection: Any, name: str, file: Path) -> None:
    """To a file of Arrow, batch by batch, which the library then reads in place."""
    arrow = import_pyarrow()
    vendor = connection.adbc_get_info().get("vendor_name") or ""
    mark = "`" if re.search("(?i)mysql|mariadb|bigquery|databricks", vendor) else '"'
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT * FROM {quoted(name, mark)}")
        reader = cursor.fetch_record_batch()

        def plain(batch: Any) -> Any:
            columns = list(map(plain_column, batch.columns, reader.schema))
            return arrow.record_batch(columns, names=reader.schema.names)

        empty = arrow.record_batch(
            [arrow.nulls(0, each.type) for each in reader.schema], reader.schema
        )
        with arrow.ipc.new_file(str(file), plain(empty).schema) as writer:
            for batch in reader:
                writer.write_batch(plain(batch))


def read_database(
    connection: Any,
    names: Sequence[str] | None,
    schema: Any,
    labels: Any,
    options: dict[str, str],
    hooks: Hooks,
) -> tuple[_core.Graph, str]:
    if not hasattr(connection, "adbc_get_objects"):
        raise TypeError(f"Expected an ADBC connection, not {type(connection).__name__}.")
    described = described_tables(connection)
    if schema is not None:
        if not (is_schema_file(schema) or is_schema_dict(schema)):
            raise TypeError("schema must be the path of a .toml file, or a dict with its keys.")
        text = schema_text(schema)[0] if is_schema_dict(schema) else Path(schema).read_text("utf-8")
        names = [name for name in _core.schema_files(text) if name in described]
    elif names is None:
        kinds = ("table", "base table", "partitioned_table")
        names = sorted(
            name for name, each in described.items() if each["table_type"].lower() in kinds
        )
    names = [names] if isinstance(names, str) else names
    if unknown := [name for name in names if name not in described]:
        raise ValueError(f"The database has no table {unknown[0]!r}. It has {sorted(described)}.")
    if not names:
        raise ValueError(f"There is no table to read. The database has {sorted(described)}.")
    with tempfile.TemporaryDirectory() as folder:
        files = {name: f"{folder}/{k}.arrow" for k, name in enumerate(dict.fromkeys(names))}
        for name, file in files.items():
            copy_table(connection, name, Path(file))
        keys = {name: keys_of(described[name]) for name in files}
        return read_tables(files if schema is None else schema, options, hooks, files, keys, labels)
