"""Deciding for each column whether it holds numbers, codes or text."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from robustviz.tables.glance import GLANCE, find_decimal, has_fraction, some_cells
from robustviz.tables.numbers import (
    EXACT_INTEGERS,
    Spelled,
    matches,
    plain_integers,
    plain_numbers,
    take_apart,
    without_gaps,
    writable,
)
from robustviz.tables.records import Grid, TableError
from robustviz.tables.spelling import GROUPING, is_number
from robustviz.tables.wording import listed, quoted

# With a smaller share of numbers a column is plainly text; with more it is worth a note if it is.
TEXT_SHARE = 0.2
PARALLEL_ROWS = 50_000


def make_frame(grid: Grid) -> tuple[pd.DataFrame, str, list[str]]:
    """The grid as a frame, with the decimal mark that it uses and notes on what was read how."""
    decimal = grid.options.decimal or grid.decimal or find_decimal(grid.cells.columns)
    reader = _ColumnReader(grid, decimal)
    # Most columns are plain numbers, and Arrow converts those outside Python's lock.
    with ThreadPoolExecutor(pa.cpu_count() if len(grid.cells) > PARALLEL_ROWS else 1) as pool:
        plain = list(pool.map(reader.plain, grid.cells.columns))
    names = grid.cells.column_names
    columns = {name: reader.read(name, values) for name, values in zip(names, plain, strict=True)}
    notes = [
        note.format(listed("column", [quoted(name) for name in names]))
        for note, names in reader.remarks.items()
    ]
    decimal = reader.decimal or reader.assumed
    return pd.DataFrame(columns, copy=False), decimal, notes + reader.notes


@dataclass
class _ColumnReader:
    grid: Grid
    decimal: str | None
    assumed: str = "."
    notes: list[str] = field(default_factory=list)
    remarks: dict[str, list[str]] = field(default_factory=dict)
    """Notes that apply to several columns, with the names of those."""

    def read(self, name: str, values: np.ndarray | None) -> np.ndarray | pd.Series:
        """A column of the frame. `values` is what `plain` made of it."""
        column = self.grid.cells[name]
        if not pa.types.is_string(column.type):
            return column.to_pandas() if values is None else values
        if values is not None:
            return self._whole_or_code(name, column, values)
        texts = without_gaps(column)
        if texts.null_count == len(texts):
            return np.full(len(texts), np.nan)
        values = self.plain(texts)
        if values is not None:
            return self._whole_or_code(name, texts, values)
        if (
            np.mean([is_number(cell) for cell in some_cells(texts.drop_null(), GLANCE)])
            < TEXT_SHARE
        ):
            return _as_text(column)
        return self._dressed(name, texts)

    def plain(self, texts: pa.ChunkedArray) -> np.ndarray | None:
        if pa.types.is_decimal(texts.type) or pa.types.is_floating(texts.type):
            return writable(texts)
        if not pa.types.is_string(texts.type):
            return None
        if (integers := plain_integers(texts)) is not None:
            return integers
        if self.decimal is None and self.grid.options.separator == ";":
            return None  # 1.200 may be a thousand and two hundred here
        return plain_numbers(texts, self.decimal or ".")

    def _dressed(self, name: str, texts: pa.ChunkedArray) -> np.ndarray | pd.Series:
        spelled = take_apart(texts)
        filled = pc.is_valid(texts).to_numpy()
        readable = spelled.fits["."] | spelled.fits[","] | spelled.infinite
        if 2 * readable.sum() <= filled.sum():
            cell = self._cell(name, int((filled & ~readable).argmax()))
            self.notes.append(
                f"Column {quoted(name)} stays text: many of its cells are not numbers "
                f"in one unit, such as {cell}."
            )
            return _as_text(self.grid.cells[name])
        decimal = self._decimal_of(name, spelled)
        values = spelled.values(decimal)
        stray = filled & np.isnan(values)
        if _is_code(texts.filter(~stray)):
            return self._code(name)
        if spelled.unit:
            unit = quoted(spelled.unit).replace("{", "{{").replace("}", "}}")
            self._remark(f"Read the numbers in {{}} without their {unit}.", name)
        marks = f"[{GROUPING}{',' if decimal == '.' else '.'}]"
        if (matches(spelled.digits, marks) & ~stray).any():
            example = "1,234.5" if decimal == "." else "1.234,5"
            self._remark(f"Read thousands marks in {{}}, as in {example}.", name)
        if not stray.any():
            return self._whole_or_code(name, texts, values)
        mixed = values.astype(object)
        mixed[stray] = texts.filter(stray).to_pylist()
        return pd.Series(mixed, dtype=object)

    def _decimal_of(self, name: str, spelled: Spelled) -> str:
        """The analyst's word counts first, then the column's own cells, then the other columns."""
        if self.grid.options.decimal:
            return self.grid.options.decimal
        if spelled.votes(".") != spelled.votes(","):
            return max(".,", key=spelled.votes)
        doubtful = spelled.two_readings()
        if not doubtful.any():
            return self.decimal or "."
        row = int(doubtful.argmax())
        mark = "," if "," in spelled.digits[row].as_py() else "."
        decimal = self.decimal or self._customary(spelled, mark, doubtful)
        cell = self._cell(name, row)
        if decimal is None:
            raise TableError(
                f"Column {quoted(name)} is ambiguous: in {cell} the mark could set off decimals "
                "or thousands. Set the decimal mark to point or comma."
            )
        if self.decimal is None:
            self.assumed = decimal
        if decimal != mark or (self.decimal is None and mark == ","):
            role = "decimals" if decimal == mark else "thousands"
            self.notes.append(
                f"Column {quoted(name)} alone is ambiguous: in {cell} the mark was taken to set "
                f"off {role}, to suit the rest of the file. Set the decimal mark if that is wrong."
            )
        return decimal

    def _customary(self, spelled: Spelled, mark: str, doubtful: np.ndarray) -> str | None:
        """The reading of 1,234 or 1.234 when no cell of the table decides it."""
        semicolons = self.grid.options.separator == ";"
        if spelled.unit in ("$", "£") or (mark == "." and not semicolons):
            return "."
        # Three decimals in every cell is a fixed format; beside a bare 950, 1.200 could be either.
        fixed_format = (doubtful == spelled.fits[mark]).all()
        return mark if semicolons and fixed_format else None

    def _whole_or_code(
        self, name: str, texts: pa.ChunkedArray, values: np.ndarray
    ) -> np.ndarray | pd.Series:
        if values.dtype.kind == "i" or has_fraction(values):
            return values
        if _is_code(texts):
            return self._code(name)
        if _all_digits(pc.ascii_ltrim(texts, "-+")):
            if np.nanmax(np.abs(values), initial=0) >= EXACT_INTEGERS:
                return self._code(name)
            if not np.isnan(values).any():
                return values.astype(np.int64)
        return values

    def _code(self, name: str) -> pd.Series:
        self._remark("Kept {} as text: zero-padded or very long digits are codes.", name)
        return _as_text(self.grid.cells[name])

    def _remark(self, note: str, name: str) -> None:
        self.remarks.setdefault(note, []).append(name)

    def _cell(self, name: str, row: int) -> str:
        return f"{quoted(self.grid.cells[name][row].as_py())} on line {self.grid.lines[row]}"


def _is_code(texts: pa.ChunkedArray) -> bool:
    """Digits padded with zeros to a common length; one 07 among 5 and 12 is just a number."""
    lengths = pc.binary_length(texts)
    padded = lengths.filter(pc.and_(pc.starts_with(texts, "0"), pc.greater(lengths, 1)))
    if not len(padded) or not _all_digits(texts):
        return False
    return bool(pc.sum(pc.less(lengths, pc.min(padded))).as_py() < len(padded))


def _all_digits(texts: pa.ChunkedArray) -> bool:
    return bool(pc.all(pc.ascii_is_decimal(texts), min_count=0).as_py())


def _as_text(column: pa.ChunkedArray) -> pd.Series:
    """Trimmed and normalised, so that labels which look alike are equal. Only blank is missing."""
    texts = pc.utf8_trim_whitespace(column)
    if not pc.all(pc.string_is_ascii(texts)).as_py():
        texts = pd.Series(texts, dtype="str").str.normalize("NFC")
    series = pd.Series(texts, dtype="str")
    return series.mask(series == "")
