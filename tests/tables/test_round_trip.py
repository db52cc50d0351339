"""Properties of reading and writing, on generated files."""

import contextlib
import csv
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from robustviz.tables import ReadOptions, TableError, blocks, delimited, load_table, read_table
from robustviz.tables.writing import csv_chunks

numbers = st.floats(allow_nan=False, allow_infinity=False)
labels = st.text('ab ,;"\n\té', max_size=6).map("x{}y".format)
ODD_CELLS = [
    "",
    "",
    "2.5",
    "0",
    "NA",
    " 3",
    "inf",
    "0x1F",
    "007",
    "-",
    "oops",
    '"4.5"',
    '"a\nb"',
    '"1,204.5"',
    "é",
]
PIECES = [*',;\t"\n\r -.0123e$%(\0é', "NA", "name", "1,5", "1.234", "1e308", "\n\n"]


def written(table, **options):
    return b"".join(csv_chunks(table, **options))


@given(
    rows=st.lists(st.tuples(labels, numbers, numbers), min_size=2, max_size=12),
    dialect=st.sampled_from([(",", "."), (";", ","), ("\t", "."), ("\t", ",")]),
    footer=st.sampled_from(["", "Source: a test\n"]),
)
@example(rows=[("xy", 0.0, 0.0), ("xy", 0.0, 0.0)], dialect=("\t", "."), footer="Source: a test\n")
@example(
    rows=[("xy", 0.0, 0.0), ("x\ny", 0.0, 0.0)], dialect=("\t", "."), footer="Source: a test\n"
)
def test_what_pandas_writes_is_read_exactly(rows, dialect, footer):
    frame = pd.DataFrame([("first", 0.5, 7.25), *rows], columns=["label", "x", "y"])
    text = frame.to_csv(index=False, sep=dialect[0], decimal=dialect[1])
    table = load_table((text + footer).encode())
    pd.testing.assert_frame_equal(table.frame, frame, check_exact=True)
    pd.testing.assert_frame_equal(read_table(written(table)), frame, check_exact=True)


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join).map(str.encode) | st.binary())
def test_any_bytes_give_a_table_or_a_table_error(raw):
    with contextlib.suppress(TableError):
        table = load_table(raw)
        assert len(table.frame) == len(table.cells) == len(table.lines) > 0
        assert table.frame.columns.is_unique
        assert (np.diff(table.lines) > 0).all()


def outcome(raw, **options):
    try:
        table = load_table(raw, **options)
    except TableError as refusal:
        return str(refusal)
    return table.frame.to_csv(), list(table.frame.dtypes), table.lines.tolist(), table.notes


@settings(max_examples=150)
@given(st.lists(st.lists(st.sampled_from(ODD_CELLS), min_size=3, max_size=4), max_size=5))
@example([["", "NA", "NA", ""], ["", "", "", ""]])
def test_a_long_file_is_read_in_blocks_as_it_would_be_whole(odd_rows):
    usual = "a,1.5,-0.25,7\n" * 9
    raw = ("id,x,y,n\n" + usual.join(["", *(",".join(r) + "\n" for r in odd_rows), ""])).encode()
    whole = outcome(raw)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(blocks, "BLOCK_BYTES", 50)
        patch.setattr(blocks, "TAIL_BYTES", 20)
        patch.setattr(delimited, "GLANCE", 5)
        assert outcome(raw, as_typed=False) == whole


@pytest.mark.parametrize("margins", ["{}", ",{}", "{},", ",{},"])
def test_margins_round_a_long_file_of_numbers_change_nothing(margins, monkeypatch):
    lines = ["a,b,c,d", *["1.5,2.5,3.5,4.5", "1.5,,NA,"] * 20]
    raw = "\n".join(map(margins.format, lines)).encode()
    whole = outcome(raw)
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 100)
    monkeypatch.setattr(blocks, "TAIL_BYTES", 20)
    assert outcome(raw, as_typed=False) == whole


def test_cells_come_back_as_typed():
    raw = "id;price;share\n007;1.200,50 €;-5%\n008;NA;+1,0%\n".encode()
    assert written(load_table(raw)) == raw


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", "-1-1"])
def test_a_formula_is_made_inert_in_cells_names_and_reasons(text):
    table = load_table(f'"x{text}","{text}"\n-1.5,"{text}"\n'.encode(), ReadOptions(",", ".", 1))
    output = written(table, added=pd.DataFrame({"reason": [text]})).decode()
    names, cells = csv.reader(io.StringIO(output))
    assert names[1] == "'" + text.strip()
    assert cells == ["-1.5", "'" + text, "'" + text]


def test_rows_are_chosen_and_columns_added_without_a_clash_of_names():
    table = load_table(b"name;score\na;1,5\nb;2,5\n")
    output = written(
        table, keep=np.array([False, True]), added=pd.DataFrame({"score": [0.5, 9.25]})
    )
    assert output == b"name;score;score (column 3)\nb;2,5;9,25\n"
