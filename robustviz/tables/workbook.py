"""Excel workbooks: choosing a sheet and reading its cells as text."""

import datetime
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from itertools import dropwhile, islice

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from robustviz.tables import limits
from robustviz.tables.grid import gather, make_grid
from robustviz.tables.layout import HEAD_ROWS, find_layout
from robustviz.tables.records import Grid, ReadOptions, Record, TableError
from robustviz.tables.spelling import is_number
from robustviz.tables.wording import listed, quoted

# A sheet with fewer rows of numbers is taken for a cover or a summary, if there is a fuller one.
FEWEST_DATA_ROWS = 5


def split_workbook(raw: bytes, options: ReadOptions) -> Grid:
    """Cut one sheet into cells: the one that is named, or the first that holds data."""
    try:
        if raw.startswith(b"PK"):
            _check_unpacked(raw)
        book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
        names = tuple(book.sheet_names)
        sheet = _choose_sheet(book, options.sheet)
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise TableError(
            "The workbook cannot be opened: it is damaged, cut off or protected by a password."
        ) from error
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


def _check_unpacked(raw: bytes) -> None:
    """Refuse what would unpack to too much, since the parser allocates without asking."""
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        parts = archive.namelist()
        if "xl/workbook.xml" not in parts:
            raise TableError(
                "The file is a zip archive, but not an xlsx workbook. "
                "Unpack it, or save the table as CSV or xlsx."
            )
        limits.check_unpacked_size(sum(part.file_size for part in archive.infolist()))
        shared = archive.read("xl/sharedStrings.xml") if "xl/sharedStrings.xml" in parts else b""
        text_sizes = [len(text) for text in re.split(rb"<(?:\w+:)?si\b", shared)[1:]]
        for part in parts:
            if re.fullmatch(r"xl/worksheets/[^/]+", part):
                _check_sheet(archive.read(part), text_sizes)


def _check_sheet(xml: bytes, text_sizes: list[int]) -> None:
    # The parser fills the whole rectangle up to the farthest cell that has a value.
    columns, last_row = set(), b"0"
    for cell in re.finditer(rb' r="([A-Z]{1,3})([0-9]{1,9})"[^>/]*>', xml):
        columns.add(cell[1])
        last_row = cell[2]
    last_column = max(columns, key=lambda letters: (len(letters), letters), default=b"")
    width = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(last_column)))
    limits.check_shape(int(last_row), width, limits.MAX_SHEET_CELLS)
    # It also copies a shared text into every cell that uses it.
    uses = (int(use[1]) for use in re.finditer(rb't="s"[^>]*>\s*<(?:\w+:)?v>([0-9]{1,9})<', xml))
    limits.check_unpacked_size(sum(text_sizes[use] for use in uses if use < len(text_sizes)))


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
