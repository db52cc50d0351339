"""Small files that unpack to huge ones, at the real limits, under a cap on memory and time."""

import io
import subprocess
import sys
import zipfile

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

# Each of the files would take several times this much if it were unpacked.
MEMORY_CAP, CPU_SECONDS = 500_000_000, 20
CAPPED_READER = f"""
import resource, sys
from robustviz.tables import TableError, read_table
resource.setrlimit(resource.RLIMIT_CPU, ({CPU_SECONDS}, {CPU_SECONDS}))
held = int(open("/proc/self/statm").read().split()[5]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_DATA, (held + {MEMORY_CAP},) * 2)
for path in sys.argv[1:]:
    try:
        print(read_table(path).shape)
    except TableError as refusal:
        print(refusal)
"""
SHEET = "xl/worksheets/sheet1.xml"
LONG_TEXT = "x" * 30_000


def write_workbook(path, rows, shared="", sheet=SHEET):
    """`rows` are pieces of XML, so that a sheet need never be held whole."""
    openpyxl.Workbook().save(blank := io.BytesIO())
    with (
        zipfile.ZipFile(blank) as source,
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book,
    ):
        for name in set(source.namelist()) - {SHEET, "xl/sharedStrings.xml"}:
            book.writestr(name, source.read(name).replace(SHEET.encode(), sheet.encode()))
        book.writestr("xl/sharedStrings.xml", f"<sst><si><t>{shared}</t></si></sst>")
        with book.open(sheet, "w") as part:
            part.writelines([b"<worksheet><sheetData>", *rows, b"</sheetData></worksheet>"])


def cell(place):
    return b'<row><c r="%s"><v>1</v></c></row>' % place


def write_parquet(path, column, groups):
    table = pa.table({"x": column})
    with pq.ParquetWriter(path, table.schema, store_schema=False) as writer:
        for _ in range(groups):
            writer.write_table(table)


def write_sparse(path):
    with path.open("wb") as file:
        file.truncate(5_000_000_000)


SHARED_CELLS = [b'<row><c t="s"><v>0</v></c></row>' * 200_000]
REPEATED = pa.DictionaryArray.from_arrays(np.zeros(200_000, np.int32), [LONG_TEXT])
FILES = {
    "padding": lambda path: write_workbook(path, [b" " * 10_000_000] * 101),
    "far corner": lambda path: write_workbook(path, [cell(b"A1"), cell(b"XFD1048576")]),
    "corner first": lambda path: write_workbook(path, [cell(b"XFD1048576"), cell(b"A1")]),
    "sheet elsewhere": lambda path: write_workbook(
        path, [cell(b"A1"), cell(b"XFD1048576")], sheet="xl/data/one.xml"
    ),
    "shared text": lambda path: write_workbook(path, SHARED_CELLS, LONG_TEXT),
    "dictionary": lambda path: write_parquet(path, REPEATED, 1),
    "empty rows": lambda path: write_parquet(path, pa.nulls(1_000_000, pa.float64()), 400),
    "long file": write_sparse,
    "columns": lambda path: path.write_bytes(b"1," * 5_000_000),
    "cells": lambda path: path.write_bytes(b"a," * 9_999 + b"a\n" + b"1\n" * 1_000_000),
    "one cell": lambda path: path.write_bytes(b'a,b\n1,"' + b"x\n" * 5_000_000),
}


@pytest.mark.skipif(sys.platform != "linux", reason="the caps are set as on Linux")
def test_each_is_refused_with_its_limit(tmp_path):
    for name, write in FILES.items():
        write(tmp_path / name)
    command = [sys.executable, "-c", CAPPED_READER, *FILES]
    answers = subprocess.check_output(command, cwd=tmp_path, text=True).splitlines()
    assert {n: a for n, a in zip(FILES, answers, strict=True) if "limit" not in a} == {}
