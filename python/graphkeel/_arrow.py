"""Parquet and Feather through pyarrow. bindings/pyarrow.cpp is the library's side."""

import os
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

FORMATS = {".parquet": "parquet", ".pq": "parquet", ".feather": "feather", ".arrow": "feather"}
BATCH_ROWS = 1 << 18


def arrow_format(value: object) -> str | None:
    """Of a path, by its extension."""
    return FORMATS.get(Path(value).suffix.lower()) if isinstance(value, str | os.PathLike) else None


def import_pyarrow() -> Any:
    try:
        import pyarrow.ipc
        import pyarrow.parquet
    except ImportError as error:
        raise ImportError("Parquet and Feather files need pyarrow: pip install pyarrow") from error
    return pyarrow


def open_batches(kind: str, file: Any, rows: int = BATCH_ROWS) -> tuple[Any, Iterable[Any]]:
    """The schema and the batches."""
    arrow = import_pyarrow()
    if kind == "parquet":
        # As nanoseconds, Spark's times would overflow after the year 2262.
        reader = arrow.parquet.ParquetFile(file, coerce_int96_timestamp_unit="us")
        return reader.schema_arrow, reader.iter_batches(rows)
    if kind == "stream":
        reader = arrow.ipc.open_stream(file)
        return reader.schema, reader
    reader = arrow.ipc.open_file(file)
    return reader.schema, map(reader.get_batch, range(reader.num_record_batches))


def read_table(path: Any, rows: int | None = None) -> Any:
    """All of a file or of a folder of Parquet files; or the first `rows` of a file."""
    arrow = import_pyarrow()
    if os.path.isdir(path):
        return arrow.parquet.read_table(path, coerce_int96_timestamp_unit="us")
    with open(path, "rb") as file:
        kind = {b"ARRO": "feather", b"\xff" * 4: "stream"}.get(file.read(4), "parquet")
        file.seek(0)
        schema, batches = open_batches(kind, file, rows or BATCH_ROWS)
        taken = batches if rows is None else islice(batches, 1)
        return arrow.Table.from_batches(taken, schema).slice(0, rows)


def file_bytes(kind: str, table: Any) -> bytes:
    arrow = import_pyarrow()
    sink = arrow.BufferOutputStream()
    if kind == "parquet":
        arrow.parquet.write_table(table, sink)
    else:
        with arrow.ipc.new_file(sink, table.schema) as writer:
            writer.write_table(table)
    return bytes(sink.getvalue().to_pybytes())


def export_batches(kind: str, address: int, size: int, stream: int) -> None:
    """From a file's bytes, which the library keeps, to the ArrowArrayStream at `stream`."""
    arrow = import_pyarrow()
    schema, batches = open_batches(kind, arrow.BufferReader(arrow.foreign_buffer(address, size)))

    def validated() -> Iterator[Any]:
        for batch in batches:
            batch.validate(full=True)
            yield batch

    arrow.RecordBatchReader.from_batches(schema, validated())._export_to_c(stream)


def imported_bytes(kind: str, schema: int, batch: int) -> bytes:
    """The file for the ArrowSchema and the ArrowArray at these addresses."""
    arrow = import_pyarrow()
    table = arrow.Table.from_batches([arrow.RecordBatch._import_from_c(batch, schema)])
    table.validate(full=True)
    return file_bytes(kind, table)
