"""A folder of Parquet files as one table, in pieces that can be read one at a time."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from robustviz.records import Indices
from robustviz.tables.records import TableError
from robustviz.tables.wording import counted, listed, quoted

# Row groups are joined into pieces of about this size. Smaller ones cost more in scheduling.
PIECE_BYTES = 16_000_000
SUFFIXES = (".parquet", ".parq", ".pq")
# The names under which pandas and Dask store an index that has none.
UNNAMED_INDEX = re.compile(r"__index_level_\d+__|__null_dask_index__")
NO_KEY = "__HIVE_DEFAULT_PARTITION__"


class File(NamedTuple):
    path: Path
    name: str
    """Within the folder."""
    keys: dict[str, str | None]
    """The columns that its subfolders stand for, as in site=north."""


class RowGroup(NamedTuple):
    file: File
    number: int


@dataclass(frozen=True)
class Reader:
    """Reads any piece with the same types, so that whole numbers with gaps stay whole."""

    schema: pa.Schema
    index: list[str]

    def __call__(
        self, piece: Sequence[RowGroup], columns: Sequence[str] | None = None
    ) -> pd.DataFrame:
        # Arrow's own pool holds on to freed memory, and Dask halts a worker that seems full.
        pa.set_memory_pool(pa.system_memory_pool())
        names = self.schema.names if columns is None else [*columns, *self.index]
        schema = pa.schema(map(self.schema.field, names))
        tables = [schema.empty_table()]
        for file, groups in groupby(piece, lambda group: group.file):
            with _naming(file), pq.ParquetFile(file.path) as parquet:
                numbers = [group.number for group in groups]
                table = parquet.read_row_groups(numbers, names, use_threads=False)
                for key, value in file.keys.items():
                    table = table.append_column(key, pa.repeat(value, len(table)))
                table.validate(full=True)
                tables.append(table.select(names).cast(schema))
        frame = pa.concat_tables(tables).to_pandas(
            types_mapper=_pandas_type, split_blocks=True, use_threads=False
        )
        return frame.set_index(self.index) if self.index else frame


@dataclass(frozen=True)
class Folder:
    files: list[File]
    starts: Indices
    """The position in the table of each file's first row."""
    pieces: list[tuple[RowGroup, ...]]
    read: Reader
    notes: list[str]

    def places(self, rows: Indices) -> list[tuple[str, int]]:
        """Each row's file, and its number there from 1."""
        at = np.searchsorted(self.starts, rows, side="right") - 1
        numbers = (rows - self.starts[at] + 1).tolist()
        return [(self.files[k].name, number) for k, number in zip(at, numbers, strict=True)]


def open_folder(path: Path) -> Folder:
    """Read the files' footers alone. One Parquet file passes for a folder of one."""
    found, others = _find_files(path)
    files, schemas, sizes, groups, weights = [], [], [], [], []
    for file in found:
        with _naming(file), pq.ParquetFile(file.path) as parquet:
            schema, metadata = parquet.schema_arrow, parquet.metadata
        file = file._replace(keys={k: v for k, v in file.keys.items() if k not in schema.names})
        files.append(file)
        schemas.append(pa.schema([*map(_decoded, schema), *((k, pa.string()) for k in file.keys)]))
        sizes.append(metadata.num_rows)
        for number in range(metadata.num_row_groups):
            group = metadata.row_group(number)
            groups.append(RowGroup(file, number))
            weights.append(max(group.total_byte_size, 8 * group.num_rows * len(schema)))
    if not sum(sizes):
        raise TableError("The files have column names but no rows of data.")

    turns = zip((np.cumsum(weights) - weights) // PIECE_BYTES, groups, strict=True)
    pieces = [tuple(group for _, group in run) for _, run in groupby(turns, lambda pair: pair[0])]
    notes = [f"Read {counted(len(files), 'Parquet file')}."]
    if others:
        notes.append(f"Left out as not Parquet: {listed('file', [*map(quoted, others)])}.")
    return Folder(files, np.cumsum([0, *sizes[:-1]]), pieces, _reader(files, schemas), notes)


def _find_files(folder: Path) -> tuple[list[File], list[str]]:
    """The Parquet files, in an order that has part-9 before part-10, and the other files."""
    if not folder.is_dir():
        return [File(folder.absolute(), folder.name, {})], []
    files, others = [], []
    for path in sorted(_visible_files(folder), key=_natural):
        within = path.relative_to(folder)
        pairs = (part.split("=", 1) for part in within.parent.parts if "=" in part)
        keys = {unquote(key): None if value == NO_KEY else unquote(value) for key, value in pairs}
        file = File(path.absolute(), within.as_posix(), keys)
        with _naming(file), path.open("rb") as opened:
            is_parquet = path.suffix.lower() in SUFFIXES or opened.read(4) == b"PAR1"
        if is_parquet:
            files.append(file)
        else:
            others.append(file.name)
    if not files:
        raise TableError(f"The folder {folder} holds no Parquet files.")
    return files, others


def _visible_files(folder: Path) -> Iterator[Path]:
    """Writers keep their own records under names that begin with . or _."""
    try:
        for path in folder.iterdir():
            if path.name.startswith((".", "_")) and "=" not in path.name:
                continue
            if path.is_symlink() and folder.resolve().is_relative_to(path.resolve()):
                continue  # a link back up
            if path.is_dir():
                yield from _visible_files(path)
            elif path.is_file() or not path.exists():  # a broken link is reported, a pipe is not
                yield path
    except OSError as error:
        raise TableError(f"Cannot open the folder {folder}: {error.strerror}.") from error


def _natural(path: Path) -> list[str | int]:
    return [int(run) if k % 2 else run for k, run in enumerate(re.split(r"(\d+)", str(path)))]


def _reader(files: list[File], schemas: list[pa.Schema]) -> Reader:
    """Columns may come in any order, and a type may widen, as from whole numbers to floats."""
    everywhere = set.intersection(*(set(schema.names) for schema in schemas))
    for file, schema in zip(files, schemas, strict=True):
        if len(set(schema.names)) < len(schema):
            raise TableError(f"{file.name} has two columns of one name.")
        for name in schema.names:
            if name not in everywhere and not UNNAMED_INDEX.fullmatch(name):
                lacking = next(
                    f for f, s in zip(files, schemas, strict=True) if name not in s.names
                )
                raise TableError(
                    f"The files have different columns: {quoted(name)} is in {file.name} "
                    f"but not in {lacking.name}."
                )
    common = pa.schema([])
    for file, schema in zip(files, schemas, strict=True):
        own = pa.schema(field for field in schema if field.name in everywhere)
        try:
            common = pa.unify_schemas([common, own], promote_options="permissive")
        except pa.ArrowException as error:
            raise TableError(f"{file.name} does not match the files before it. {error}") from error
    return Reader(common, list(filter(UNNAMED_INDEX.fullmatch, common.names)))


def _decoded(field: pa.Field) -> pa.Field:
    is_coded = pa.types.is_dictionary(field.type)
    return pa.field(field.name, field.type.value_type if is_coded else field.type)


def _pandas_type(kind: pa.DataType) -> pd.ArrowDtype | None:
    return None if pa.types.is_floating(kind) else pd.ArrowDtype(kind)


@contextmanager
def _naming(file: File) -> Iterator[None]:
    try:
        yield
    except (FileNotFoundError, PermissionError) as error:
        cause = "it is not there" if isinstance(error, FileNotFoundError) else "access is denied"
        raise TableError(f"Cannot open {file.path}: {cause}.") from error
    except MemoryError:
        raise
    except (pa.ArrowException, OSError, ValueError, KeyError) as error:
        cause = str(error).partition("\n")[0]
        raise TableError(f"{file.name} cannot be read as Parquet: {cause}") from error
