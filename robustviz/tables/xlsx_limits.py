"""Refusing a workbook that would unpack to too much, since its parser allocates without asking."""

import io
import re
import zipfile

from robustviz.tables import limits
from robustviz.tables.records import TableError

_FILLED_CELL = re.compile(rb"""r=["']([A-Z]{1,3})([0-9]{1,9})["'][^>/]*>""")
_SHARED_TEXT = re.compile(rb"""t=["']s["'][^>]*>\s*<(?:\w+:)?v>([0-9]{1,9})<""")


def check_xlsx(raw: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        parts = archive.infolist()
        if "xl/workbook.xml" not in archive.namelist():
            raise TableError(
                "The file is a zip archive, but not an xlsx workbook. "
                "Unpack it, or save the table as CSV or xlsx."
            )
        limits.check_unpacked_size(sum(part.file_size for part in parts))
        shared = (part for part in parts if part.filename.lower().endswith("sharedstrings.xml"))
        text_sizes = _text_sizes(b"".join(map(archive.read, shared)))
        # Reading a part also proves its stated size, and a sheet may be stored under any name.
        sheets = (xml for xml in map(archive.read, parts) if b"sheetData" in xml)
        cells = 0
        for xml in sheets:
            cells += _cells_spanned(xml)
            # The parser copies a shared text into every cell that uses it.
            uses = (int(use[1]) for use in _SHARED_TEXT.finditer(xml))
            limits.check_unpacked_size(sum(text_sizes[i] for i in uses if i < len(text_sizes)))
            limits.check_cells(cells)


def _text_sizes(xml: bytes) -> list[int]:
    limits.check_cells(xml.count(b"si>") // 2, limits.MAX_SHEET_CELLS)
    return [len(text) for text in re.split(rb"</(?:\w+:)?si>|<(?:\w+:)?si/>", xml)]


def _cells_spanned(xml: bytes) -> int:
    """The parser fills the whole rectangle up to the farthest cell that has a value."""
    limits.check_cells(xml.count(b"</c>"), limits.MAX_SHEET_CELLS)
    columns, rows = {b""}, {b"0"}
    for cell in _FILLED_CELL.finditer(xml):
        columns.add(cell[1])
        rows.add(cell[2])
    letters = max(columns, key=lambda letters: (len(letters), letters))
    width = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
    height = max(map(int, rows))
    limits.check_shape(height, width, limits.MAX_SHEET_CELLS)
    return height * width
