"""A text file as people really save it gives the clean file's table, or names the cause."""

import io
import re

import numpy as np
import pandas as pd
import pytest

from robustviz.tables import ReadOptions, TableError, blocks, load_table, read_table
from robustviz.tables.examples import EXAMPLES

CLEAN = """\
site,width,height,count
north,51.73,129.94,8
south,54.5,-131.43,12
east,0.82,125.58,1300
north,46.32,112.4,7
south,50.2,117.83,9
"""
HEADER, *ROWS = CLEAN.splitlines()
BODY = "\n".join(ROWS) + "\n"
EXPECTED = pd.read_csv(io.StringIO(CLEAN))


def read(text, **options):
    return read_table(io.StringIO(text), **options)


SAME_TABLE = {
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "aligned with spaces": CLEAN.replace(",", "   "),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs and decimal commas": CLEAN.replace(",", "\t").replace(".", ","),
    "quoted decimal commas": re.sub(r"(-?\d+)\.(\d+)", r'"\1,\2"', CLEAN),
    "all quoted": re.sub(r"[^,\n]+", r'"\g<0>"', CLEAN),
    "quotes after spaces": re.sub(r"[^,\n]+", r' "\g<0>"', CLEAN),
    "title": "Parcels, spring term\n\n" + CLEAN,
    "padded title": "Parcels,,,\n,,,\n" + CLEAN,
    "export details": "Exported by,Ann\nRows,5\n\n" + CLEAN,
    "comment": "# one, two, three, four\n" + CLEAN,
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "group names": "Where,Size,,\n" + CLEAN,
    "units": f"{HEADER}\n,mm,mm,n\n{BODY}",
    "empty rows": CLEAN.replace("\neast", "\n\n  \n,,,\neast") + "\n,,,\n",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators in rows": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "trailing separator in one row": CLEAN.replace("1300", "1300,"),
    "trailing separator in header": HEADER + ",\n" + BODY,
    "footer": CLEAN + "Source: bench 2",
    "padded footer": CLEAN + ",,,\nChecked,,,\n",
    "joined files": CLEAN.replace("east", HEADER + "\neast"),
    "code fence": f"```csv\n{CLEAN}```\n",
    "markdown": "".join(
        f"| {line.replace(',', ' | ')} |\n" for line in [HEADER, "---,---,---,---", *ROWS]
    ),
}


@pytest.mark.parametrize("form", SAME_TABLE)
def test_each_way_of_saving_gives_the_clean_table(form):
    pd.testing.assert_frame_equal(read(SAME_TABLE[form]), EXPECTED)


@pytest.mark.parametrize("form", SAME_TABLE)
def test_the_parser_for_long_files_agrees(form, monkeypatch):
    short = load_table(SAME_TABLE[form].encode())
    monkeypatch.setattr(blocks, "TAIL_BYTES", 10)
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 30)
    long = load_table(SAME_TABLE[form].encode(), as_typed=False)
    pd.testing.assert_frame_equal(long.frame, EXPECTED)
    assert (long.lines.tolist(), long.notes) == (short.lines.tolist(), short.notes)


@pytest.mark.parametrize("bad", ['"east,1,2,3', 'east,1,2,"3', "east,1,2,3,4"])
def test_a_bad_line_deep_in_a_long_file_is_named(bad):
    with pytest.raises(TableError, match="Line 1002 "):
        read(f"{HEADER}\n{BODY * 200}{bad}\n{BODY * 200}")


@pytest.mark.parametrize(
    "form", ["title", "units", "empty rows", "trailing separators", "footer", "joined files"]
)
def test_nothing_is_left_out_silently(form):
    assert "Left out" in " ".join(read(SAME_TABLE[form]).attrs["notes"])
    assert read(CLEAN).attrs["notes"] == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(encoding):
    text = CLEAN.replace("width", "Größe (µm)").replace("north", "Åre")
    frame = read_table(text.encode(encoding))
    assert list(frame.columns[:2]) == ["site", "Größe (µm)"]
    assert frame["site"][0] == "Åre"


def test_a_given_encoding_is_used():
    raw = CLEAN.replace("north", "север").encode("cp1251")
    assert read_table(raw, encoding="cp1251")["site"][0] == "север"
    with pytest.raises(TableError, match="no text encoding"):
        read_table(raw, encoding="klingon")


@pytest.mark.parametrize("above", ["", "Parcels\n", "Measured by,Ann\n\n", "site,,,\n"])
def test_without_a_header_no_row_is_lost(above):
    frame = read(above + BODY)
    assert frame.to_numpy().tolist() == EXPECTED.to_numpy().tolist()


def test_a_first_row_with_gaps_or_words_is_data():
    assert len(read("north,NA,,3\n" + BODY)) == 6
    assert len(read(f"{HEADER}\nwest,pending,pending,pending\n{BODY}")) == 6
    assert len(read(CLEAN + "New York,,,\n")) == 6


@pytest.mark.parametrize("names", ["site,2019,2020,2023", "site,400,402.5,405", ",0,1,2"])
def test_years_and_wavelengths_can_be_names(names):
    frame = read(f"{names}\n{BODY}")
    assert (len(frame), list(frame.columns[1:])) == (5, names.split(",")[1:])


def test_details_as_wide_as_the_table_are_not_data():
    frame = read("Year,2024\n\nx,y\n1.5,9\n2.5,3\n7.5,4\n8.5,1\n")
    assert (list(frame.columns), len(frame)) == (["x", "y"], 4)


def test_the_header_line_can_be_overruled():
    assert list(read(BODY, header_line=1).columns) == ROWS[0].split(",")
    assert len(read("1,2,3\n4,9,1\n7,3,8\n", header_line=0)) == 3


def test_row_names_from_r_do_not_shift_the_columns():
    frame = read('"a" "b"\n"1" 1.5 2\n"2" 2.5 7\n')
    assert frame["a"].tolist() == [1.5, 2.5]


def test_one_column_keeps_its_decimal_commas():
    assert read("length\n1,5\n2,25\n3\n")["length"].tolist() == [1.5, 2.25, 3]


def test_lines_count_titles_gaps_and_line_breaks_in_cells():
    text = 'Title\n\nnote,x\n"two\nlines",1\n\nplain,2\n'
    assert load_table(text.encode()).lines.tolist() == [4, 7]
    assert load_table(b"note,x\na,1\n\nb,2\n").lines.tolist() == [2, 4]


def test_the_options_in_force_repeat_the_reading():
    raw = ("Title\n" + SAME_TABLE["decimal commas"]).encode("utf-16")
    table = load_table(raw)
    assert table.options == ReadOptions(";", ",", 2, "utf_16")
    pd.testing.assert_frame_equal(load_table(raw, table.options).frame, table.frame)


def test_shared_and_missing_names_become_unique():
    frame = read("x,x,,y\n1.5,2,3,9\n4.5,1,8,2\n")
    assert list(frame.columns) == ["x", "x (column 2)", "column 3", "y"]


def test_a_short_row_is_kept_and_reported():
    frame = read(CLEAN.replace(",1300", ""))
    assert np.isnan(frame["count"][2])
    assert "line 4" in frame.attrs["notes"][0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b" \n,,\n", "empty"),
        (HEADER.encode(), "no rows"),
        (CLEAN.replace("1300", "1,300").encode(), "Line 4 has 5 fields"),
        (CLEAN.replace(".", ",").encode(), "Line 2 has 6 fields"),
        (CLEAN.replace("east", '"east').encode(), "Line 4 opens a quote"),
        ((CLEAN + 'west,1,2,"3').encode(), "Line 7 opens a quote"),
        (CLEAN[:-8].encode(), "cut off"),
        (bytes(range(128)) * 9, "binary"),
        (bytes(range(256)) * 9, "not text"),
        (b"\x1f\x8b\x08", "compressed"),
        (b'[{"a": 1, "b": 2}]', "JSON"),
        (b"<html><table>", "HTML"),
    ],
)
def test_a_refusal_names_the_cause(content, cause):
    with pytest.raises(TableError, match=cause):
        read_table(content)


def test_a_missing_file_is_a_table_error(tmp_path):
    with pytest.raises(TableError, match=r"absent\.csv"):
        read_table(tmp_path / "absent.csv")


@pytest.mark.parametrize(("name", "shape"), [("penguins", (344, 8)), ("wine", (178, 14))])
def test_examples_agree_with_pandas(name, shape):
    raw = EXAMPLES[name].content()
    ours, theirs = read_table(raw), pd.read_csv(io.BytesIO(raw))
    assert ours.shape == shape
    pd.testing.assert_frame_equal(ours.select_dtypes("number"), theirs.select_dtypes("number"))
