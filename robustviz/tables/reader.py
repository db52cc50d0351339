"""The one way in for a file: bytes, then cells, then a frame."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO

import pandas as pd
import pyarrow as pa

from robustviz.tables import limits
from robustviz.tables.columns import make_frame
from robustviz.tables.delimited import split_text
from robustviz.tables.parquet import split_parquet
from robustviz.tables.records import Kind, ReadOptions, Table, TableError
from robustviz.tables.wording import quoted
from robustviz.tables.workbook import sheet_names, split_workbook

Source = str | os.PathLike[str] | bytes | IO[bytes] | IO[str]

# With fewer rows, a column's text weighs too little to repay the time of replacing it.
FEWEST_ROWS_TO_SHARE = 1000
_NOT_TABLES = {
    (b"\x1f\x8b", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd", b"7z\xbc\xaf"): "compressed. Unpack it first",
    (b"%PDF-",): "a PDF document. Save the table as CSV or xlsx",
    (b"\x89PNG", b"\xff\xd8\xff"): "a picture. Save the table as CSV or xlsx",
}


def read_table(
    source: Source,
    *,
    separator: str | None = None,
    decimal: str | None = None,
    header_line: int | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> pd.DataFrame:
    """Read a CSV, TSV, Excel or Parquet file, given as a path, an open file or bytes.

    Options that are left out are worked out from the file; see `ReadOptions`. Numeric columns
    come as numbers. One with a few cells of text has dtype object and holds both. Codes such as
    "007" stay text. `frame.attrs["notes"]` says what was left out or interpreted.

    Raises `TableError`, with the cause, if the file is not a table or can be read in two ways.
    """
    options = ReadOptions(separator, decimal, header_line, encoding, sheet)
    table = load_table(source, options, as_typed=False)
    frame = table.frame
    frame.attrs["notes"] = list(table.notes)
    del table
    pa.default_memory_pool().release_unused()  # the cells as text outweigh the numbers
    return frame


def load_table(
    source: Source, options: ReadOptions | None = None, name: str = "", as_typed: bool = True
) -> Table:
    """Like `read_table`, but keeps the cells, their lines and the options in force.

    Without `as_typed`, the cells may hold numbers in place of their text. That saves time and
    memory when the table is not to be written back.
    """
    options = options or ReadOptions()
    with _opened(source) as file:
        kind = _file_kind(file.read_at(8, 0))
        if kind == "text":
            grid = split_text(file, options, as_typed)
        elif kind == "parquet":
            grid = split_parquet(file, options)
        else:
            grid = split_workbook(file.read_at(file.size(), 0), options)
    frame, decimal, notes = make_frame(grid)
    return Table(
        name=name or _name_of(source),
        kind=kind,
        frame=frame,
        cells=grid.cells if as_typed else _sharing_numbers(grid.cells, frame),
        lines=grid.lines,
        options=replace(grid.options, decimal=decimal),
        notes=(*grid.notes, *notes),
        sheets=grid.sheets,
    )


def _sharing_numbers(cells: pa.Table, frame: pd.DataFrame) -> pa.Table:
    if len(cells) < FEWEST_ROWS_TO_SHARE:
        return cells
    columns = [
        pa.array(column) if column.dtype.kind in "if" else typed
        for (_, column), typed in zip(frame.items(), cells.columns, strict=True)
    ]
    return pa.table(columns, names=cells.column_names)


def outline(content: bytes) -> tuple[Kind | None, tuple[str, ...]]:
    """What is known of a file whose table was refused: its kind, and its sheets to try instead."""
    try:
        kind = _file_kind(content)
        return kind, sheet_names(content) if kind == "workbook" else ()
    except TableError:
        return None, ()


def _file_kind(start: bytes) -> Kind:
    """Told from the first bytes, because many a ".xls" is really text."""
    for signatures, cause in _NOT_TABLES.items():
        if start.startswith(signatures):
            raise TableError(f"The file is {cause}.")
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return "workbook"
    return "parquet" if start.startswith(b"PAR1\x15") else "text"


@contextmanager
def _opened(source: Source) -> Iterator[pa.NativeFile]:
    if not isinstance(source, str | os.PathLike):
        yield pa.BufferReader(_content(source))
        return
    path = Path(source).expanduser()
    try:
        with path.open("rb") as file:
            if not path.is_file():  # a pipe can be read only once
                yield pa.BufferReader(_content(file))
                return
        with pa.OSFile(os.fsencode(path)) as file:
            limits.check_file_size(file.size())
            yield file
    except OSError as error:
        raise TableError(f"Cannot open {quoted(path.name)}: {error.strerror}.") from error


def _content(source: bytes | IO[bytes] | IO[str]) -> bytes:
    try:
        content = source if isinstance(source, bytes) else source.read(limits.MAX_FILE_BYTES + 1)
    except UnicodeError as error:
        raise TableError("The file was opened in the wrong encoding. Open it with 'rb'.") from error
    limits.check_file_size(len(content))
    return content.encode(errors="replace") if isinstance(content, str) else content


def _name_of(source: Source) -> str:
    name = source if isinstance(source, str | os.PathLike) else getattr(source, "name", None)
    return Path(name).name if isinstance(name, str | os.PathLike) else "table"
