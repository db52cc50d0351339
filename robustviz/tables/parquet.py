"""Parquet files, whose columns already have names and types."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from robustviz.tables import limits
from robustviz.tables.grid import unique_names
from robustviz.tables.records import Grid, ReadOptions, TableError
from robustviz.tables.wording import quoted


def split_parquet(file: pa.NativeFile, options: ReadOptions) -> Grid:
    try:
        table = _unpack(file)
        columns = [_decoded(column) for column in table.columns]
        # pandas stores an index that has no name under this one.
        names = ["" if name.startswith("__index_level_") else name for name in table.column_names]
    except TableError:
        raise
    except (pa.ArrowException, OSError, ValueError) as error:
        raise TableError("The Parquet file cannot be opened: it is damaged or cut off.") from error
    if not len(table) or not columns:
        raise TableError("The file has column names but no rows of data.")
    notes: list[str] = []
    cells = pa.table(columns, names=unique_names(names, notes))
    return Grid(cells, np.arange(len(cells)) + 1, options, tuple(notes))


def _unpack(file: pa.NativeFile) -> pa.Table:
    """Each size is checked before it is spent.

    A column chunk's own metadata is never asked for: if it is damaged, pyarrow ends the process.
    """
    parquet = pq.ParquetFile(file)
    metadata = parquet.metadata
    groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
    rows = sum(abs(group.num_rows) for group in groups)
    limits.check_shape(rows, metadata.num_columns)
    for field in parquet.schema_arrow:
        if pa.types.is_nested(getattr(field.type, "storage_type", field.type)):
            raise TableError(
                f"Column {quoted(field.name)} holds lists or records. Save one value a cell."
            )
    leaves = [metadata.schema.column(index) for index in range(metadata.num_columns)]
    sizes = [abs(group.total_byte_size) for group in groups]
    limits.check_unpacked_size(max(sum(sizes), rows * sum(max(leaf.length, 8) for leaf in leaves)))
    try:
        # Text stays in its dictionary until its size in full is known.
        table = pq.ParquetFile(file, read_dictionary=[leaf.path for leaf in leaves]).read()
    except (pa.ArrowNotImplementedError, OSError):  # delta-coded text has no dictionary
        table = _in_batches(parquet, longest_row=max([1, *sizes]))
    limits.check_unpacked_size(sum(map(_decoded_size, table.columns)))
    table.validate(full=True)
    return table


def _in_batches(parquet: pq.ParquetFile, longest_row: int) -> pa.Table:
    batches, size = [], 0
    for batch in parquet.iter_batches(limits.MAX_UNPACKED_BYTES // longest_row, use_threads=False):
        size += batch.get_total_buffer_size()
        limits.check_unpacked_size(size)
        batches.append(batch)
    return pa.Table.from_batches(batches, parquet.schema_arrow).combine_chunks()


def _decoded_size(column: pa.ChunkedArray) -> int:
    if not pa.types.is_dictionary(column.type) or pa.types.is_primitive(column.type.value_type):
        return int(column.nbytes)
    return sum(
        pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices)).as_py() or 0
        for chunk in column.chunks
    )


def _decoded(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Numbers, truth values and moments in time as they are, and all else as text."""
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    kind, types = column.type, pa.types
    if types.is_time(kind) or types.is_date(kind) or types.is_large_string(kind):
        return column.cast(pa.string())
    if types.is_duration(kind) or str(kind).startswith("extension<pandas"):
        return pa.chunked_array([pa.array(column.to_pandas().astype("str"))]).cast(pa.string())
    if types.is_primitive(kind) or types.is_decimal(kind) or types.is_string(kind):
        return column
    return pa.chunked_array([[_as_text(cell) for cell in column.to_pylist()]], pa.string())


def _as_text(cell: object) -> str | None:
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    return None if cell is None else str(cell)
