"""Text files: finding the separator and cutting the lines into cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import charset_normalizer
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from robustviz.tables import limits
from robustviz.tables.grid import Body, gather, make_grid
from robustviz.tables.layout import Layout, find_layout, take_head
from robustviz.tables.records import SEPARATORS, Grid, ReadOptions, Record, TableError
from robustviz.tables.spelling import is_number
from robustviz.tables.wording import quoted

# Unrestricted, the detector takes a Western table that is mostly digits for something exotic.
USUAL_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
SAMPLE_BYTES = 256_000
# Spaces also stand inside cells, so they must fit clearly better than a real separator.
SPACE_HANDICAP = 0.2
# Larger blocks mean fewer, longer arrays, and each must hold the longest line.
BLOCK_BYTES = 4_000_000
# The end of a file is where remarks stand and where it gets cut off, so it is read with care.
TAIL_BYTES = 4_000


def split_text(raw: bytes, options: ReadOptions) -> Grid:
    """Cut a text file into cells, working out whichever options are not given."""
    text, encoding = _as_utf8(raw, options.encoding)
    _refuse_other_formats(text)
    separator = options.separator or _find_separator(text)
    layout = find_layout(_records(text, separator), options.header_line)
    if _has_row_names(text, layout):
        layout = replace(layout, names=["", *layout.names])
    body = _split_body(text, separator, layout)
    options = replace(options, separator=separator, encoding=encoding)
    return make_grid(*body, layout, options, ends_mid_line=not text.endswith((b"\n", b"\r")))


def _as_utf8(raw: bytes, encoding: str | None) -> tuple[bytes, str]:
    if encoding is None and raw.isascii():
        return raw, "utf_8"  # saves two copies of a large file
    try:
        encoding = encoding or _find_encoding(raw)
        return raw.decode(encoding).lstrip("\ufeff").encode(), encoding
    except LookupError:
        raise TableError(f"There is no text encoding called {quoted(encoding)}.") from None
    except UnicodeError:
        raise TableError(f"The file is not text in the encoding {quoted(encoding)}.") from None


def _find_encoding(raw: bytes) -> str:
    matches = charset_normalizer.from_bytes(
        raw,
        cp_isolation=USUAL_ENCODINGS,
        threshold=10.0,  # a table is not prose: no share of symbols rules an encoding out
        preemptive_behaviour=False,
    )
    if not matches:
        raise TableError(
            "The file is not text in UTF-8, UTF-16 or Windows-1252. "
            "If it is a table, set its encoding."
        )
    # Text is never valid UTF-8 by chance, however unlike a language it looks.
    match = min(matches, key=lambda match: match.encoding != "utf_8")
    return "utf_8_sig" if match.encoding == "utf_8" and match.bom else match.encoding


def _refuse_other_formats(text: bytes) -> None:
    start = text[:SAMPLE_BYTES]
    controls = len(re.findall(rb"[\x01-\x08\x0e-\x19]", start))
    if controls > len(start) / 50 or start.count(b"\0") > len(start) / 4:
        raise TableError(
            "The file holds binary data, not a table. If it is text, set its encoding."
        )
    if re.match(rb'\s*(\[\s*)?(\{\s*"[^"\n]*"\s*:|\[\s*\[)', start):
        raise TableError("The file holds JSON, not a table. Save it as CSV or xlsx.")
    if re.match(rb"\s*<(\?xml|!doctype|html|table)", start, re.IGNORECASE):
        raise TableError("The file holds HTML or XML, not a table. Save it as CSV or xlsx.")


def _lines(text: bytes) -> Iterator[str]:
    # Only a sample's last character can be cut in half.
    return io.TextIOWrapper(io.BytesIO(text), encoding="utf-8", errors="ignore", newline="")


def _records(
    text: bytes, separator: str, line: int = 1, check_quotes: bool = True
) -> Iterator[Record]:
    pending: list[str] = []

    def source() -> Iterator[str]:
        for typed in _lines(text):
            if typed.count(separator) > 10 * limits.MAX_COLUMNS:
                limits.check_shape(1, typed.count(separator) + 1)
            pending.append(typed)
            yield typed.replace("\t", " ").strip() + "\n" if separator == " " else typed

    try:
        for cells in csv.reader(source(), delimiter=separator, skipinitialspace=True):
            if check_quotes and (len(pending) > 1 or pending[0].count('"') % 2):
                _check_quotes(pending, separator, line)
            yield Record(line, cells)
            line += len(pending)
            pending.clear()
    except csv.Error:
        raise limits.cell_too_long(line) from None


def _check_quotes(lines: list[str], separator: str, line: int) -> None:
    """A stray quote swallows the rows below it, so a cell that spans lines must close properly."""
    try:
        list(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        raise TableError(
            f"Line {line} opens a quote that is not closed. Close it or remove it; "
            "if that is the last line, the file may have been cut off."
        ) from None


def _find_separator(text: bytes) -> str:
    sample = text[:SAMPLE_BYTES]
    if declared := re.match(rb'"?sep=([ -~\t])"?[,;\t]*[\r\n]', sample):
        return declared[1].decode()
    lines = [line.strip('"\r\n') for line in islice(_lines(sample), 100) if line.strip()]
    words = [line for line in lines if not is_number(line)]
    if 0 < len(words) <= len(lines) / 2 and not re.search("[,;\t|]", "".join(words)):
        return ";"  # a single column, whose commas and spaces belong to its numbers
    return max(SEPARATORS.values(), key=lambda separator: _fit(sample, separator))


def _fit(sample: bytes, separator: str) -> float:
    """The right separator gives rows of one width, and cells that are numbers."""
    try:
        head = take_head(islice(_records(sample, separator, check_quotes=False), 100))
    except TableError:
        return 0.0
    widths = Counter(len(record.cells) for record in head if len(record.cells) > 1)
    if not widths:
        return 0.0
    regular = max(widths.values()) / len(head)
    cells = [cell for record in head for cell in record.cells[:50] if cell.strip()]
    numeric = sum(map(is_number, cells)) / max(len(cells), 1)
    unsplit = sum(bool(re.search("[;\t]", cell)) for cell in cells) / max(len(cells), 1)
    fit = regular * (1 + numeric - unsplit)
    if separator == " ":
        return fit - SPACE_HANDICAP if numeric else 0.0
    return fit


def _has_row_names(text: bytes, layout: Layout) -> bool:
    """R's write.table quotes the names and the row labels, and gives the labels no name."""
    if not layout.names or layout.width != len(layout.names) + 1:
        return False
    top = list(islice(_lines(text), layout.header_line - 1, layout.first_line))
    ends_in_a_cell = top[-1].strip(" \r\n")[-1] not in ",;\t|"
    return top[0].startswith('"') and top[-1].startswith('"') and ends_in_a_cell


def _split_body(text: bytes, separator: str, layout: Layout) -> Body:
    """Arrow's parser for the regular bulk of a long file, and Python's for all that is left."""
    start = sum(len(line.encode()) for line in islice(_lines(text), layout.first_line - 1))
    end = text.rfind(b"\n", start, max(len(text) - TAIL_BYTES, 0)) + 1
    bulk = _split_regular(text, start, end, separator, layout) if end else []
    if not bulk:
        return gather(_records(text[start:], separator, layout.first_line), layout)
    lines = np.arange(len(bulk[0])) + layout.first_line
    tail, tail_lines = gather(_records(text[end:], separator, lines[-1] + 1), layout)
    for column, last in enumerate(tail):
        bulk[column] = pa.chunked_array(bulk[column].chunks + last.chunks)
    return bulk, np.concatenate([lines, tail_lines])


def _split_regular(
    text: bytes, start: int, end: int, separator: str, layout: Layout
) -> list[pa.ChunkedArray]:
    """Ten times as fast, but gives nothing unless each line is one row of the usual width."""
    has_quotes = text.find(b'"', start, end) >= 0
    if separator == " " or not separator.isascii() or layout.width < len(layout.names):
        return []
    if has_quotes and text.find(f'{separator} "'.encode(), start, end) >= 0:
        return []
    line_count = text.count(b"\n", start, end)
    limits.check_shape(line_count, layout.width)
    names = [str(column) for column in range(layout.width)]
    try:
        table = arrow_csv.read_csv(
            pa.py_buffer(text).slice(start, end - start),
            arrow_csv.ReadOptions(column_names=names, block_size=BLOCK_BYTES),
            arrow_csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), check_utf8=False
            ),
        )
    except pa.ArrowInvalid:
        return []
    last_line = text[text.rfind(b"\n", 0, end - 1) + 1 : end]
    if len(table) != line_count or last_line.count(b'"') % 2:
        return []  # a cell spans lines, or its quote is never closed
    width = len(layout.names) or layout.width
    for surplus in table.columns[width:]:
        if pc.any(pc.not_equal(surplus, "")).as_py():
            return []
    return table.columns[:width]
