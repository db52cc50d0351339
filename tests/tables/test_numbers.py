"""Numbers are read when they leave no doubt, and never guessed in silence."""

import numpy as np
import pytest

from robustviz.tables import TableError, read_table


def read_column(cells, beside="a", separator="\t", **options):
    lines = [f"x{separator}other", *(f"{cell}{separator}{beside}" for cell in cells)]
    return read_table("\n".join(lines).encode(), **options)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234.5", "12", "1,000"], [1234.5, 12, 1000]),
        (["1.234,5", "12", "1.000"], [1234.5, 12, 1000]),
        (["1,234,567", "1,000"], [1234567, 1000]),
        (["1 234,5", "2\u202f000"], [1234.5, 2000]),
        (["1'234.5", "7"], [1234.5, 7]),
        (["1,23,456", "5"], [123456, 5]),
        (["$1,200", "-$5", "($30)", "7"], [1200, -5, -30, 7]),
        (["12,5 €", "1.200,00 €"], [12.5, 1200]),
        (["12%", "7.5 %"], [12, 7.5]),
        (["12 kg", "7.5 kg"], [12, 7.5]),
        (["−1.5", "2.5-", "+3", "(4)"], [-1.5, -2.5, 3, -4]),
        (["1E3", " 2.5e-1 ", "1e308"], [1000, 0.25, 1e308]),
        (["0,125", "1,250"], [0.125, 1.25]),
        (["1.234", "12"], [1.234, 12]),
        (["４１．５", "2"], [41.5, 2]),
        (["5", "07", "12", "3"], [5, 7, 12, 3]),
        (["inf", "−inf", "1.5"], [np.inf, -np.inf, 1.5]),
        (["1", "NA", "n/a", "#DIV/0!", "-", ""], [1] + [np.nan] * 5),
    ],
)
def test_spellings(cells, values):
    column = read_column(cells)["x"]
    assert column.dtype.kind in "if"
    np.testing.assert_array_equal(column, values)


@pytest.mark.parametrize(
    ("cells", "separator"), [(["950", "2,500"], "\t"), (["950", "2.500"], ";")]
)
def test_an_ambiguous_column_is_named_with_its_cell(cells, separator):
    with pytest.raises(TableError, match=rf'"x" is ambiguous: in "{cells[1]}" on line 3'):
        read_column(cells, separator=separator)
    readings = {read_column(cells, separator=separator, decimal=mark)["x"][1] for mark in ".,"}
    assert readings == {2.5, 2500}


@pytest.mark.parametrize(("cell", "beside"), [("2,500", "0.5"), ("2.500", "0,5")])
def test_the_other_columns_settle_it_and_a_note_says_so(cell, beside):
    frame = read_column(["950", cell], beside)
    assert frame["x"].tolist() == [950, 2500]
    assert cell in " ".join(frame.attrs["notes"])


@pytest.mark.parametrize("stray", ["about 3", "<0.1", "3,5", "3 lb", "12%", "1.2.3"])
def test_a_stray_cell_stays_text_among_numbers(stray):
    column = read_column(["1.5", "2.5", stray, "", "4.25"])["x"]
    assert column.dtype == object
    assert column.dropna().tolist() == [1.5, 2.5, stray, 4.25]


@pytest.mark.parametrize(
    "cells",
    [
        ["007", "012", "345"],
        ["02134", "90210", "10001"],
        ["12345678901234567891", "12345678901234567892"],
        ["01.02.2024", "15.03.2024"],
        ["2024-01-05", "2024-02-06"],
        ["NA", "DE", "FR"],
    ],
)
def test_codes_dates_and_labels_stay_text(cells):
    assert read_column(cells, beside="1.5")["x"].tolist() == cells


def test_a_column_that_stays_text_names_its_first_bad_cell():
    frame = read_column(["1 kg", "2 lb", "3 oz", "4 kg", "5 st"], beside="1.5")
    assert '"2 lb" on line 3' in frame.attrs["notes"][0]


def test_a_fraction_far_down_a_column_of_whole_numbers_survives():
    assert read_column(["7"] * 5000 + ["1.6"])["x"].iloc[-1] == 1.6


def test_labels_that_look_alike_are_equal():
    frame = read_column(["Zoë", " Zoe\u0308 "], beside="1.5")
    assert frame["x"].nunique() == 1
