"""Excel workbooks: choosing a sheet and reading its cells as text."""

import datetime
import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import dropwhile, islice

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from robustviz.tables.grid import gather, make_grid
from robustviz.tables.layout import HEAD_ROWS, find_layout
from robustviz.tables.records import Grid, ReadOptions, Record, TableError
from robustviz.tables.spelling import is_number
from robustviz.tables.wording import listed, quoted
from robustviz.tables.xlsx_limits import check_xlsx

# A sheet with fewer rows of numbers is taken for a cover or a summary, if there is a fuller one.
FEWEST_DATA_ROWS = 5
_DAMAGE = (
    CalamineError,
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    RuntimeError,
    ValueError,
    OSError,
)


def split_workbook(raw: bytes, options: ReadOptions) -> Grid:
    """Cut one sheet into cells: the one that is named, or the first that holds data."""
    with _opened(raw) as book:
        names, sheet = tuple(book.sheet_names), _choose_sheet(book, options.sheet)
    decimal = options.decimal or "."
    layout = find_layout(_records(sheet, decimal), options.header_line)
    body = dropwhile(lambda row: row.line < layout.first_line, _records(sheet, decimal))
    grid = make_grid(*gather(body, layout), layout, replace(options, sheet=sheet.name))
    notes = grid.notes
    if others := [quoted(name) for name in names if name != sheet.name]:
        notes = (f"Read the sheet {quoted(sheet.name)}, not {listed('sheet', others)}.", *notes)
    top = (value for row in islice(sheet.iter_rows(), HEAD_ROWS) for value in row)
    has_fractions = any(isinstance(value, float) and not value.is_integer() for value in top)
    return replace(grid, notes=notes, sheets=names, decimal=decimal if has_fractions else None)


def sheet_names(raw: bytes) -> tuple[str, ...]:
    with _opened(raw) as book:
        return tuple(book.sheet_names)


@contextmanager
def _opened(raw: bytes) -> Iterator[CalamineWorkbook]:
    try:
        if raw.startswith(b"PK"):
            check_xlsx(raw)
        yield CalamineWorkbook.from_filelike(io.BytesIO(raw))
    except TableError:
        raise
    except _DAMAGE as error:
        raise TableError(
            "The workbook cannot be opened: it is damaged, cut off or protected by a password."
        ) from error


def _choose_sheet(book: CalamineWorkbook, name: str | None) -> CalamineSheet:
    if name is not None:
        if name not in book.sheet_names:
            offered = listed("sheet", [quoted(name) for name in book.sheet_names])
            raise TableError(f"There is no sheet {quoted(name)}; the workbook has {offered}.")
        return book.get_sheet_by_name(name, load_merged_cells=False)
    best, most = None, (-1, False)
    for entry in book.sheets_metadata:
        if entry.visible == SheetVisibleEnum.Visible:
            sheet = book.get_sheet_by_name(entry.name, load_merged_cells=False)
            top = islice(_records(sheet, "."), HEAD_ROWS)
            rows = sum(any(map(is_number, record.cells)) for record in top)
            if rows >= FEWEST_DATA_ROWS:
                return sheet
            if (rows, sheet.height > 0) > most:
                best, most = sheet, (rows, sheet.height > 0)
    if best is None:
        raise TableError("The workbook has no visible sheet.")
    return best


def _records(sheet: CalamineSheet, decimal: str) -> Iterator[Record]:
    if sheet.height:
        for line, row in enumerate(sheet.iter_rows(), start=1):
            yield Record(line, [_as_text(value, decimal) for value in row])


def _as_text(value: object, decimal: str) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0").replace(".", decimal)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.date):
        return str(value).removesuffix(" 00:00:00")
    return str(value)
