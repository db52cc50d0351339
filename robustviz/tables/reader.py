"""The one way in for a file: bytes, then cells, then a frame."""

import os
from dataclasses import replace
from pathlib import Path
from typing import IO, Literal

import pandas as pd
import pyarrow as pa

from robustviz.tables import limits
from robustviz.tables.columns import make_frame
from robustviz.tables.delimited import split_text
from robustviz.tables.parquet import split_parquet
from robustviz.tables.records import ReadOptions, Table, TableError
from robustviz.tables.wording import quoted
from robustviz.tables.workbook import split_workbook

Source = str | os.PathLike[str] | bytes | IO[bytes] | IO[str]

_SPLITTERS = {"text": split_text, "workbook": split_workbook, "parquet": split_parquet}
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
    table = load_table(source, ReadOptions(separator, decimal, header_line, encoding, sheet))
    frame = table.frame
    frame.attrs["notes"] = list(table.notes)
    del table
    pa.default_memory_pool().release_unused()  # the cells as text outweigh the numbers
    return frame


def load_table(source: Source, options: ReadOptions | None = None, name: str = "") -> Table:
    """Like `read_table`, but keeps the cells as typed, their lines and the options in force."""
    options = options or ReadOptions()
    raw = _read_bytes(source)
    kind = file_kind(raw)
    grid = _SPLITTERS[kind](raw, options)
    del raw
    frame, decimal, notes = make_frame(grid)
    return Table(
        name=name or _name_of(source),
        kind=kind,
        frame=frame,
        cells=grid.cells,
        lines=grid.lines,
        options=replace(grid.options, decimal=decimal),
        notes=(*grid.notes, *notes),
        sheets=grid.sheets,
    )


def file_kind(raw: bytes) -> Literal["text", "workbook", "parquet"]:
    """Told from the first bytes, because many a ".xls" is really text."""
    for signatures, cause in _NOT_TABLES.items():
        if raw.startswith(signatures):
            raise TableError(f"The file is {cause}.")
    if raw.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return "workbook"
    return "parquet" if raw.startswith(b"PAR1\x15") else "text"


def _read_bytes(source: Source) -> bytes:
    if isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        try:
            limits.check_file_size(path.stat().st_size)
            with path.open("rb") as file:
                return _read_bytes(file)
        except OSError as error:
            raise TableError(f"Cannot open {quoted(path.name)}: {error.strerror}.") from error
    try:
        content = source if isinstance(source, bytes) else source.read(limits.MAX_FILE_BYTES + 1)
    except UnicodeError as error:
        raise TableError("The file was opened in the wrong encoding. Open it with 'rb'.") from error
    limits.check_file_size(len(content))
    return content.encode(errors="replace") if isinstance(content, str) else content


def _name_of(source: Source) -> str:
    name = source if isinstance(source, str | os.PathLike) else getattr(source, "name", None)
    return Path(name).name if isinstance(name, str | os.PathLike) else "table"
