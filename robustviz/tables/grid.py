"""From the rows under a header to a rectangle of cells, saying what was left out."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from robustviz.tables import limits
from robustviz.tables.layout import Layout
from robustviz.tables.records import Grid, ReadOptions, Record, TableError
from robustviz.tables.spelling import is_number, is_word
from robustviz.tables.wording import counted, listed, quoted

# Cells held as Python strings at one time, at about 60 bytes each.
BATCH_CELLS = 500_000
# Each piece of a column has an overhead, which would outweigh fewer cells than this.
FEWEST_BATCH_ROWS = 500
LONGEST_FOOTER = 30

Body = tuple[list[pa.ChunkedArray], np.ndarray]
"""The columns under the header, and the line of each row."""


def gather(records: Iterator[Record], layout: Layout) -> Body:
    """Turn rows into columns. A field that a short row lacks becomes a null."""
    width = layout.columns
    chunks: list[list[pa.Array]] = [[] for _ in range(width)]
    lines: list[int] = []
    while batch := list(islice(records, max(BATCH_CELLS // width, FEWEST_BATCH_ROWS))):
        limits.check_shape(len(lines) + len(batch), width)
        for record in batch:
            if any(cell.strip() for cell in record.cells[width:]):
                raise _too_many_fields(record, width)
        columns = zip_longest(*(record.cells[:width] for record in batch))
        pieces = [pa.array(cells, pa.string()) for cells in columns]
        pieces += [pa.nulls(len(batch), pa.string())] * (width - len(pieces))
        for chunk, piece in zip(chunks, pieces, strict=True):
            chunk.append(piece)
        lines += [record.line for record in batch]
    return [pa.chunked_array(chunk, pa.string()) for chunk in chunks], np.array(lines, np.int64)


def make_grid(
    columns: list[pa.ChunkedArray],
    lines: np.ndarray,
    layout: Layout,
    options: ReadOptions,
    ends_mid_line: bool = False,
) -> Grid:
    """Name the columns, and leave out the rows and columns that are not part of the table."""
    notes = list(layout.notes)
    columns, names = _drop_unused_columns(columns, layout, notes)
    for column in filter(lambda column: pa.types.is_string(column.type), columns):
        lengths = pc.binary_length(column)
        if (pc.max(lengths).as_py() or 0) > limits.MAX_CELL_LENGTH:
            too_long = pc.greater(pc.utf8_length(column), limits.MAX_CELL_LENGTH)
            if pc.any(too_long).as_py():
                raise limits.cell_too_long(lines[pc.index(too_long, True).as_py()])
    cells = pa.table(columns, names=unique_names(names, notes))

    empty = _rows_equal_to(cells, [""] * len(names))
    repeated = _rows_equal_to(cells, names) if any(map(is_word, names)) else empty[:0]
    keep = np.ones(len(cells), dtype=bool)
    keep[empty] = keep[repeated] = False
    if not keep.any():
        raise TableError("The file has column names but no rows of data.")
    footer = _footer_rows(cells, keep)
    keep[footer] = False
    if len(inside := empty[empty < np.flatnonzero(keep)[-1]]):
        notes.append(f"Left out empty {listed('line', lines[inside])}.")
    if len(repeated):
        notes.append(f"Left out the repeated column names on {listed('line', lines[repeated])}.")
    if footer:
        text = quoted(cells[0][footer[0]].as_py())
        notes.append(f"Left out {listed('line', lines[footer])} below the table, starting {text}.")
    ends_mid_line = ends_mid_line and keep[-1]
    if not keep.all():
        cells, lines = _select(cells, keep), lines[keep]
    notes += _short_rows(cells, lines, ends_mid_line)
    return Grid(cells, lines, replace(options, header_line=layout.header_line), tuple(notes))


def unique_names(typed: Sequence[str], notes: list[str]) -> list[str]:
    """Tidy names, with a number for a column that has none or shares one."""
    tidy = [" ".join(unicodedata.normalize("NFC", name).split()) for name in typed]
    taken = set(tidy)
    names: dict[str, None] = {}
    renamed = []
    for position, name in enumerate(tidy, start=1):
        if not name or name in names:
            new = f"{name} (column {position})" if name else f"column {position}"
            while new in taken:
                new += "_"
            renamed += [quoted(new)] if name else []
            name = new
            taken.add(name)
        names[name] = None
    if renamed:
        notes.append(f"Some columns share a name, so there is now {listed('column', renamed)}.")
    return list(names)


def _too_many_fields(record: Record, width: int) -> TableError:
    return TableError(
        f"Line {record.line} has {len(record.cells)} fields where the table has "
        f"{counted(width, 'column')}. "
        "Put quotes round a cell that holds the separator, or set the separator and header line."
    )


def _holds(column: pa.ChunkedArray, text: str) -> np.ndarray:
    texts = column.cast(pa.string()).fill_null("")
    return pc.equal(pc.utf8_trim_whitespace(texts), text.strip()).to_numpy()


def _drop_unused_columns(
    columns: list[pa.ChunkedArray], layout: Layout, notes: list[str]
) -> tuple[list[pa.ChunkedArray], list[str]]:
    """Columns with neither a name nor a value: margins, and separators that end a line."""
    kept, names, unused = [], [], []
    for index, (column, name) in enumerate(zip_longest(columns, layout.names, fillvalue="")):
        if name.strip() or not (_holds(column[:1], "").all() and _holds(column, "").all()):
            kept.append(column)
            names.append(name)
        else:
            unused.append(index + 1)
    if unused:
        notes.append(f"Left out {listed('column', unused)}, with no name and no values.")
    return kept, names


def _rows_equal_to(cells: pa.Table, texts: list[str]) -> np.ndarray:
    rows = np.flatnonzero(_holds(cells[0], texts[0]))
    for column, text in zip(cells.columns[1:], texts[1:], strict=True):
        if not len(rows):
            break
        rows = rows[_holds(column.take(rows), text)]
    return rows


def _footer_rows(cells: pa.Table, keep: np.ndarray) -> list[int]:
    """Remarks under the table: lines at the end with text in their first cell alone.

    A last row whose readings are all missing looks the same, so a remark must also be set off:
    by an empty line, by lacking the separators, or by standing under a column of numbers.
    """
    rows = np.flatnonzero(keep)[-LONGEST_FOOTER:].tolist()
    remarks: list[int] = []
    for row in reversed(rows[1:]):
        first, *others = (column.slice(row, 1) for column in cells.columns)
        if not is_word(first[0].as_py() or "") or not all(_holds(cell, "") for cell in others):
            break
        remarks.insert(0, row)
    if not remarks or (cells.num_columns == 1 and keep[remarks[0] - 1]):
        return []
    if is_number(cells[0][rows[-len(remarks) - 1]].as_py() or ""):
        return remarks
    for index, row in enumerate(remarks):
        lacks_separators = not cells[-1][row].is_valid
        is_sentence = re.search(r"^[#*`]| ", cells[0][row].as_py())
        if not keep[row - 1] or (lacks_separators and is_sentence):
            return remarks[index:]
    return []


def _select(cells: pa.Table, keep: np.ndarray) -> pa.Table:
    count = int(keep.sum())
    # Empty lines at the end are common, and a slice copies nothing.
    return cells.slice(0, count) if keep[:count].all() else cells.filter(keep)


def _short_rows(cells: pa.Table, lines: np.ndarray, ends_mid_line: bool) -> list[str]:
    if not cells[-1].null_count:
        return []
    short = lines[pc.is_null(cells[-1]).to_numpy()]
    if ends_mid_line and short[0] == lines[-1]:
        raise TableError(
            f"The file seems to be cut off: it ends in the middle of line {lines[-1]}. "
            "Export it again, or remove that line."
        )
    return [f"Fields are lacking on {listed('line', short)}; the last columns count as empty."]
