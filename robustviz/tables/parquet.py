"""Parquet files, whose columns already have names and types."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from robustviz.tables import limits
from robustviz.tables.grid import unique_names
from robustviz.tables.records import Grid, ReadOptions, TableError


def split_parquet(raw: bytes, options: ReadOptions) -> Grid:
    try:
        metadata = pq.read_metadata(pa.BufferReader(raw))
        _check_unpacked(metadata)
        # Text stays in its dictionary until its size in full is known.
        paths = [metadata.schema.column(index).path for index in range(metadata.num_columns)]
        table = pq.ParquetFile(pa.BufferReader(raw), read_dictionary=paths).read()
        limits.check_unpacked_size(sum(map(_decoded_size, table.columns)))
        columns = [_decoded(column) for column in table.columns]
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise TableError("The Parquet file cannot be opened: it is damaged or cut off.") from error
    if not len(table) or not columns:
        raise TableError("The file has column names but no rows of data.")
    notes: list[str] = []
    # pandas stores an index that has no name under this one.
    names = ["" if name.startswith("__index_level_") else name for name in table.column_names]
    cells = pa.table(columns, names=unique_names(names, notes))
    return Grid(cells, np.arange(len(cells)) + 1, options, tuple(notes))


def _check_unpacked(metadata: pq.FileMetaData) -> None:
    limits.check_shape(metadata.num_rows, metadata.num_columns)
    size = 0
    for group in map(metadata.row_group, range(metadata.num_row_groups)):
        for index in range(group.num_columns):
            chunk = group.column(index)
            value_size = max(metadata.schema.column(index).length, 8)
            size += max(chunk.total_uncompressed_size, chunk.num_values * value_size)
    limits.check_unpacked_size(size)


def _decoded_size(column: pa.ChunkedArray) -> int:
    if not pa.types.is_dictionary(column.type) or pa.types.is_primitive(column.type.value_type):
        return int(column.nbytes)
    return sum(
        pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices)).as_py() or 0
        for chunk in column.chunks
    )


def _decoded(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if pa.types.is_nested(column.type):
        raise TableError(
            "The Parquet file has a column of lists or records. Save it with one value a cell."
        )
    if pa.types.is_binary(column.type) or pa.types.is_fixed_size_binary(column.type):
        texts = [cell and cell.decode(errors="backslashreplace") for cell in column.to_pylist()]
        return pa.chunked_array([texts], pa.string())
    return column.cast(pa.string()) if pa.types.is_large_string(column.type) else column
