"""Workbooks and Parquet files, and the limits of text files."""

import datetime
import decimal
import io

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from robustviz.tables import TableError, limits, load_table, read_table
from robustviz.tables.writing import csv_chunks

ROWS = [["id", "day", "x"]] + [
    [f"00{row}", datetime.date(2024, 1, row), row + 0.125] for row in range(1, 7)
]


def workbook(corner=(1, 1), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for down, row in enumerate(rows):
            for across, value in enumerate(row):
                if value is not None:
                    sheet.cell(corner[0] + down, corner[1] + across, value)
    book.save(file := io.BytesIO())
    return file.getvalue()


def parquet(**columns):
    pq.write_table(pa.table(columns), file := io.BytesIO())
    return file.getvalue()


def test_a_sheet_keeps_its_codes_dates_and_row_numbers():
    table = load_table(workbook(corner=(4, 3), data=ROWS))
    assert table.frame.iloc[0].tolist() == ["001", "2024-01-01", 1.125]
    assert table.lines.tolist() == [5, 6, 7, 8, 9, 10]


def test_a_cover_sheet_is_passed_over_and_any_sheet_can_be_picked():
    raw = workbook(empty=[], cover=[["Version", 2]], data=ROWS, small=ROWS[:3])
    table = load_table(raw)
    assert (table.options.sheet, len(table.sheets)) == ("data", 4)
    assert '"small"' in table.notes[0]
    assert len(read_table(raw, sheet="small")) == 2
    with pytest.raises(TableError, match='no sheet "other"'):
        read_table(raw, sheet="other")
    with pytest.raises(TableError, match="empty"):
        read_table(raw, sheet="empty")


def test_true_numbers_in_a_sheet_are_not_swayed_by_text_with_decimal_commas():
    rows = [["x", "y"]] + [[row + 0.125, f"{row},5"] for row in range(1, 7)]
    assert read_table(workbook(data=rows)).iloc[0].tolist() == [1.125, 1.5]


def test_parquet_keeps_its_types():
    frame = read_table(
        parquet(
            id=["007", "008"],
            count=[1, None],
            price=[decimal.Decimal("1.50"), decimal.Decimal("2.25")],
            kind=pa.array(["a", "b"]).dictionary_encode(),
            when=[datetime.datetime(2024, 1, 1)] * 2,
        )
    )
    assert frame.iloc[0].tolist() == ["007", 1, 1.5, "a", pd.Timestamp("2024-01-01")]
    assert np.isnan(frame["count"][1])


@pytest.mark.parametrize("raw", [workbook(data=ROWS), parquet(x=[1.0, 2.0])], ids=["xlsx", "pq"])
def test_a_cut_off_file_is_refused(raw):
    with pytest.raises(TableError, match="cut off"):
        read_table(raw[: len(raw) // 2])


@pytest.mark.parametrize(
    "raw", [workbook(data=ROWS), parquet(a=["x", "y"] * 5, b=[1.5, 2] * 5)], ids=["xlsx", "pq"]
)
def test_a_damaged_file_gives_a_table_or_a_cause(raw):
    rng, refused = np.random.default_rng(0), 0
    for _ in range(300):
        damaged = np.frombuffer(raw, np.uint8).copy()
        damaged[rng.integers(5, len(raw))] = rng.integers(256)
        try:
            assert len(read_table(damaged.tobytes()))
        except TableError:
            refused += 1
    assert 0 < refused < 300


@pytest.mark.parametrize("coding", ["DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"])
def test_delta_coded_text_is_read_and_bounded(coding, monkeypatch):
    table, file = pa.table({"x": ["x" * 30_000] * 100}), io.BytesIO()
    pq.write_table(table, file, use_dictionary=False, column_encoding={"x": coding})
    assert read_table(file.getvalue())["x"].tolist() == table["x"].to_pylist()
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1_000_000)
    with pytest.raises(TableError, match="unpacks to more"):
        read_table(file.getvalue())


@pytest.mark.parametrize(
    ("column", "typed"),
    [
        (pa.array([bytes(15) + b"\x01"], pa.uuid()), "00000000-0000-0000-0000-000000000001"),
        (pa.array(pd.Series([pd.Period("2024-03")])), "2024-03"),
        (pa.array([1], pa.time64("ns")), "00:00:00.000000001"),
        (pa.array([2**60 + 1, None]), "1152921504606846977"),
        (pa.array([b"\xff"], pa.large_binary()), "\\xff"),
    ],
)
def test_rarer_parquet_types_are_written_back_readably(column, typed):
    written = b"".join(csv_chunks(load_table(parquet(x=column))))
    assert written.decode().splitlines()[1] == typed


@pytest.mark.parametrize("end", [b"", b"ragged\n1,2\n"], ids=["regular", "ragged"])
@pytest.mark.parametrize(
    ("limit", "value"), [("MAX_FILE_BYTES", 50), ("MAX_CELLS", 50), ("MAX_COLUMNS", 1)]
)
def test_each_limit_of_a_text_file_is_named(limit, value, end, monkeypatch):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(TableError, match="limit"):
        read_table(b"a,b\n" + b"1.5,2\n" * 400 + end)


@pytest.mark.parametrize("rows_before", [1, 400])
def test_an_overlong_cell_is_refused_with_its_line(rows_before):
    raw = b"a,b\n" + b"t,2\n" * rows_before + b"x" * 200_000 + b",2\n"
    with pytest.raises(TableError, match=f"Line {rows_before + 2} has a cell of more"):
        read_table(raw)
