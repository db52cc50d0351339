"""The largest tables that are read. Each limit is checked before the memory is spent."""

from robustviz.tables.records import TableError

MEGABYTE = 1_000_000
# A million rows of 20 numbers at full precision take 400 MB as text.
MAX_FILE_BYTES = 1_000 * MEGABYTE
# Also bounds the text that a workbook or a Parquet file stores once and repeats in many cells.
MAX_UNPACKED_BYTES = 1_000 * MEGABYTE
MAX_CELLS = 100_000_000
# A sheet is held whole as Python objects, at several times the cost of a text file's cell.
MAX_SHEET_CELLS = 25_000_000
MAX_COLUMNS = 20_000
MAX_CELL_LENGTH = 100_000
# The lines above a header that is given are held as Python objects.
MAX_HEADER_LINE = 10_000


def check_file_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise TableError(f"The file is larger than the limit of {MAX_FILE_BYTES // MEGABYTE:,} MB.")


def check_unpacked_size(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise TableError(
            f"The file unpacks to more than the limit of {MAX_UNPACKED_BYTES // MEGABYTE:,} MB."
        )


def check_cells(cells: int, max_cells: int | None = None) -> None:
    if cells > (max_cells := max_cells or MAX_CELLS):
        raise TableError(f"The file has more than the limit of {max_cells:,} cells.")


def check_shape(rows: int, columns: int, max_cells: int | None = None) -> None:
    max_cells = max_cells or MAX_CELLS
    if columns > MAX_COLUMNS:
        raise TableError(f"The table has {columns:,} columns; the limit is {MAX_COLUMNS:,}.")
    if rows * columns > max_cells:
        raise TableError(
            f"The table spans {rows:,} rows by {columns:,} columns; "
            f"the limit is {max_cells:,} cells."
        )


def cell_too_long(line: int) -> TableError:
    return TableError(
        f"Line {line} has a cell of more than {MAX_CELL_LENGTH:,} characters, which is the limit. "
        "A quote that is never closed has this effect."
    )
