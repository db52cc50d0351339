"""What the reader is told, and what it gives back."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

Kind = Literal["text", "workbook", "parquet"]

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "space": " "}
DECIMAL_MARKS = {"point": ".", "comma": ","}


class TableError(ValueError):
    """A table cannot be read or scanned. The message names the cause, on one line."""


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. Whatever is None is worked out from the file itself."""

    separator: str | None = None
    decimal: str | None = None
    header_line: int | None = None
    """The line that holds the column names, counted from 1; 0 if there is none."""
    encoding: str | None = None
    sheet: str | None = None

    def __post_init__(self) -> None:
        separator = self.separator
        if separator is not None and (len(separator) != 1 or separator in '"\r\n\0'):
            raise TableError(f"The separator must be one character, not {separator!r}.")
        if self.decimal not in (None, *DECIMAL_MARKS.values()):
            raise TableError(f"The decimal mark must be a point or a comma, not {self.decimal!r}.")
        if self.header_line is not None and self.header_line < 0:
            raise TableError("The header line is counted from 1; give 0 if there is no header.")


class Record(NamedTuple):
    """One row of a file, with the line on which it starts."""

    line: int
    cells: list[str]


@dataclass(frozen=True, eq=False)
class Grid:
    """A file cut into cells. A null in a text file is a field that its line did not have."""

    cells: pa.Table
    lines: NDArray[np.int64]
    options: ReadOptions
    notes: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()
    decimal: str | None = None
    """The decimal mark, if cutting the file has already settled it."""


@dataclass(frozen=True, eq=False)
class Table:
    """A table, with all that is known about how it was read."""

    name: str
    kind: Kind
    frame: pd.DataFrame
    """Numeric columns as numbers, the others as text, under unique names."""
    cells: pa.Table
    """The same rows and columns, as they stand in the file."""
    lines: NDArray[np.int64]
    """Where each row starts in the file, counted from 1."""
    options: ReadOptions
    """The options that were given, completed by those that were worked out."""
    notes: tuple[str, ...]
    """Everything that was left out or interpreted, in plain sentences."""
    sheets: tuple[str, ...]

    @property
    def line_word(self) -> str:
        """What the program that made this file calls the numbers in `lines`."""
        return "line" if self.kind == "text" else "row"

    def as_typed(self, rows: NDArray[np.intp], columns: list[str]) -> pd.DataFrame:
        """A few cells as text."""

        def typed(column: pa.ChunkedArray) -> list[str]:
            # One by one, because `take` first joins all the column's chunks.
            return [column[row].cast(pa.string()).as_py() or "" for row in rows.tolist()]

        return pd.DataFrame({name: typed(self.cells[name]) for name in columns}, dtype="str")
