"""Text files: finding the separator and cutting the lines into cells."""

import re
from collections import Counter
from dataclasses import replace
from itertools import islice

import pyarrow as pa

from robustviz.tables.blocks import Splitter
from robustviz.tables.glance import GLANCE, fractional_columns
from robustviz.tables.grid import gather, make_grid
from robustviz.tables.layout import Layout, find_layout, take_head
from robustviz.tables.records import SEPARATORS, Grid, ReadOptions, Record, TableError
from robustviz.tables.spelling import is_number
from robustviz.tables.text import Text, as_utf8, records

SAMPLE_BYTES = 256_000
# Spaces also stand inside cells, so they must fit clearly better than a real separator.
SPACE_HANDICAP = 0.2


def split_text(file: pa.NativeFile, options: ReadOptions, as_typed: bool) -> Grid:
    """Cut a text file into cells, working out whichever options are not given."""
    text, encoding = as_utf8(file, options.encoding)
    sample = text[:SAMPLE_BYTES]
    _refuse_other_formats(bytes(sample))
    separator = options.separator or _find_separator(sample)
    layout = find_layout(records(text.lines(), separator), options.header_line)
    if _has_row_names(text, layout):
        layout = replace(layout, names=["", *layout.names])
    body = text[sum(len(line.encode()) for line in islice(text.lines(), layout.first_line - 1)) :]

    splitter = Splitter(separator, layout)
    decimals: dict[int, str] = {}
    if not as_typed and len(body) > splitter.block_bytes:
        top = islice(records(body.lines(), separator, layout.first_line), GLANCE)
        decimals = fractional_columns(gather(top, layout)[0], options.decimal)
    columns, lines = splitter.split(body, decimals)
    options = replace(options, separator=separator, encoding=encoding)
    ends_mid_line = bytes(text[-1:]) not in b"\r\n"
    grid = make_grid(columns, lines, layout, options, ends_mid_line)
    return replace(grid, decimal=next(iter(decimals.values()), None))


def _refuse_other_formats(start: bytes) -> None:
    controls = len(re.findall(rb"[\x01-\x08\x0e-\x19]", start))
    if controls > len(start) / 50 or start.count(b"\0") > len(start) / 4:
        raise TableError(
            "The file holds binary data, not a table. If it is text, set its encoding."
        )
    if re.match(rb'\s*(\[\s*)?(\{\s*"[^"\n]*"\s*:|\[\s*\[)', start):
        raise TableError("The file holds JSON, not a table. Save it as CSV or xlsx.")
    if re.match(rb"\s*<(\?xml|!doctype|html|table)", start, re.IGNORECASE):
        raise TableError("The file holds HTML or XML, not a table. Save it as CSV or xlsx.")


def _find_separator(sample: Text) -> str:
    if declared := re.match(rb'"?sep=([ -~\t])"?[,;\t]*[\r\n]', bytes(sample)):
        return declared[1].decode()
    lines = [line.strip('"\r\n') for line in islice(sample.lines(), 100) if line.strip()]
    words = [line for line in lines if not is_number(line)]
    if 0 < len(words) <= len(lines) / 2 and not re.search("[,;\t|]", "".join(words)):
        return ";"  # a single column, whose commas and spaces belong to its numbers
    heads = {separator: _head(sample, separator) for separator in SEPARATORS.values()}
    # Tabs count as spaces. If they alone split most rows alike, spaces add only a title's words.
    tabbed = {record.line: record.cells for record in heads["\t"] if len(record.cells) > 1}
    alike = sum(record.cells == tabbed.get(record.line) for record in heads[" "])
    if tabbed and alike >= len(heads[" "]) / 2:
        del heads[" "]
    return max(heads, key=lambda separator: _fit(heads[separator], separator))


def _head(sample: Text, separator: str) -> list[Record]:
    try:
        return take_head(islice(records(sample.lines(), separator, check_quotes=False), 100))
    except TableError:
        return []


def _fit(head: list[Record], separator: str) -> float:
    """The right separator gives rows of one width, and cells that are numbers."""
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


def _has_row_names(text: Text, layout: Layout) -> bool:
    """R's write.table quotes the names and the row labels, and gives the labels no name."""
    if not layout.names or layout.width != len(layout.names) + 1:
        return False
    top = list(islice(text.lines(), layout.header_line - 1, layout.first_line))
    ends_in_a_cell = top[-1].strip(" \r\n")[-1] not in ",;\t|"
    return top[0].startswith('"') and top[-1].startswith('"') and ends_in_a_cell
