"""Writing a table back as it was typed, in a form that is safe to open in a spreadsheet."""

import codecs
from collections.abc import Iterator, Sequence
from itertools import zip_longest

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from robustviz.tables.grid import unique_names
from robustviz.tables.records import Table
from robustviz.tables.spelling import DRESSED_NUMBER, INFINITY

BATCH_CELLS = 400_000
_BARE_NUMBER = "0123456789.-+eENA"
_STARTS_A_FORMULA = r"^\s*[-+=@＝＋－＠]|^[\t\r]"
_HARMLESS = rf"{DRESSED_NUMBER}|{INFINITY}|^-*$|^-nan$"


def csv_chunks(
    table: Table,
    *,
    keep: np.ndarray | None = None,
    added: pd.DataFrame | None = None,
    separator: str | None = None,
) -> Iterator[bytes]:
    """The table as CSV, piece by piece: the rows in the mask `keep`, then the `added` columns.

    It keeps a file's semicolons and decimal commas, so it opens where the original did.
    """
    cells, options = table.cells, table.options
    # A single column is read as if it had semicolons, whatever its origin.
    had_semicolons = options.separator == ";" and (cells.num_columns > 1 or options.decimal == ",")
    separator = separator or (";" if had_semicolons else ",")
    if added is not None:
        extra = [_added_column(added[name], options.decimal or ".") for name in added]
        names = unique_names([*cells.column_names, *added.columns], notes=[])
        cells = pa.table([*cells.columns, *extra], names=names)
    numeric = [dtype.kind in "if" for dtype in table.frame.dtypes]
    if table.kind == "workbook" or options.encoding not in (None, "utf_8"):
        yield codecs.BOM_UTF8  # the file came from Excel, which needs this to see UTF-8
    yield _lines([pa.array([name]) for name in cells.column_names], separator)
    rows = max(1, BATCH_CELLS // cells.num_columns)
    for start in range(0, len(cells), rows):
        batch = cells.slice(start, rows)
        if keep is not None:
            batch = batch.filter(keep[start : start + rows])
        if len(batch):
            yield _lines([column.combine_chunks() for column in batch.columns], separator, numeric)


def _added_column(values: pd.Series, decimal: str) -> pa.Array:
    if pd.api.types.is_float_dtype(values):
        return pc.replace_substring(pa.array(values).cast(pa.string()), ".", decimal)
    return pa.array(values.astype("str"), pa.string())


def _lines(columns: list[pa.Array], separator: str, numeric: Sequence[bool] = ()) -> bytes:
    pairs = zip_longest(columns, numeric, fillvalue=False)
    fields = [_field(column, separator, is_numeric) for column, is_numeric in pairs]
    lines = pc.binary_join_element_wise(*fields, separator)
    text = pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "\n")
    return text[0].as_buffer().to_pybytes() + b"\n"


def _field(column: pa.Array, separator: str, is_numeric: bool) -> pa.Array:
    texts = column.cast(pa.string()).fill_null("")
    if is_numeric and pc.all(pc.equal(pc.ascii_ltrim(texts, _BARE_NUMBER), "")).as_py():
        return texts  # many times as fast as the patterns below
    formula = pc.and_not(
        pc.match_substring_regex(texts, _STARTS_A_FORMULA),
        pc.match_substring_regex(pc.utf8_trim(texts, " "), _HARMLESS),
    )
    texts = pc.if_else(formula, pc.binary_join_element_wise("'", texts, ""), texts)
    in_quotes = pc.binary_join_element_wise('"', pc.replace_substring(texts, '"', '""'), '"', "")
    # A spreadsheet set to the other separator would start a new cell at ";=", so that is quoted.
    needs_quotes = pc.match_substring_regex(texts, rf'["\r\n\t;{separator}]|,\s*[-+=@]')
    return pc.if_else(needs_quotes, in_quotes, texts)
