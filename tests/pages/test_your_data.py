import io

import numpy as np
import pandas as pd
import pytest

from robustviz import scan
from robustviz.estimators.catalogue import CATALOGUE
from robustviz.ui.analyst.opinion import second_opinion, suitable
from robustviz.ui.analyst.tabs import LABELS

NORMAL = np.random.default_rng(0).normal(size=(80, 40)).round(2)
AWKWARD = {
    "one column": pd.DataFrame({"line": [*NORMAL[:, 0], 50]}),
    "wide": pd.DataFrame(NORMAL.T[:20]).add_prefix("x"),
    "extremes": pd.DataFrame(
        {"Why": [*NORMAL[:, 0], 1e308, np.inf], "b": [*NORMAL[:, 1], "?!", 0]}
    ),
    "yes or no": pd.DataFrame((NORMAL[:, :3] > 0) * 1).add_prefix("x"),
}


def upload(page, content, name="mine.csv"):
    page.file_uploader[0].upload(name, content).run()
    assert not page.exception
    return page


def control(page, label):
    return next(each for each in page._tree if getattr(each, "label", None) == label)


def verdict(page):
    assert not page.exception
    return page.subheader[0].value


@pytest.mark.parametrize("name", AWKWARD)
def test_every_tab_shows_an_awkward_table(open_page, name):
    page = upload(open_page("your_data"), AWKWARD[name].to_csv(index=False).encode())
    for tab in list(LABELS)[1:5]:
        page.session_state["address.asked"]["data_tab"] = tab
        assert "mine.csv" in verdict(page.run())
        assert page.session_state["data_tab"] == LABELS[tab]


def test_columns_and_categories_change_the_scan(open_page):
    page = open_page("your_data", example="mistyped", data_tab="download")
    assert "separate group" in verdict(page)
    control(page, "Judge each row within its").select("species").run()
    assert "no group" in verdict(page)
    control(page, "Scan only these").select("bill_depth_mm").run()
    assert "1 of 344" in verdict(page)
    assert "columns=['bill_depth_mm'], by='species'" in page.code[0].value
    control(page, "Leave out").select("bill_depth_mm").run()
    assert "at least one column" in page.error[0].value


def test_an_ambiguous_file_is_explained_and_settled_by_a_control(open_page):
    rows = "".join(f"a\t1,{row * 37 % 900 + 100}\n" for row in range(40))
    page = upload(open_page("your_data"), f"name\tweight\n{rows}".encode())
    assert 'Column "weight" is ambiguous' in page.error[0].value
    assert not page.subheader
    control(page, "Decimal mark").select("comma").run()
    assert "40 rows" in verdict(page)


def test_a_refused_sheet_still_offers_the_others(open_page):
    with pd.ExcelWriter(file := io.BytesIO()) as book:
        doubtful = pd.DataFrame({"weight": [f"1,{row}00" for row in range(1, 9)]})
        doubtful.to_excel(book, sheet_name="Doubtful", index=False)
        AWKWARD["one column"].to_excel(book, sheet_name="Plain", index=False)
    page = upload(open_page("your_data"), file.getvalue(), "book.xlsx")
    assert page.error
    control(page, "Sheet").select("Plain").run()
    assert "1 of 81 rows" in verdict(page)


def test_pasted_cells_are_scanned_and_can_be_forgotten(open_page):
    page = open_page("your_data")
    page.text_area[0].set_value(AWKWARD["one column"].to_csv(index=False, sep="\t"))
    control(page, "Scan this").click().run()
    assert "1 of 81 rows" in verdict(page)
    control(page, "Forget the pasted table").click().run()
    assert "344 rows" in verdict(page)


@pytest.mark.parametrize("name", ["mcd", "tyler", "filter-covariance", "filter-que"])
def test_a_second_opinion_answers_in_the_tables_units(name):
    units = np.array([1e-3, 1, 1e4])
    data = np.random.default_rng(0).normal(size=(400, 3))
    data[:8] += np.arange(20, 60, 5)[:, None]
    data[8, 0] = np.nan
    audit = scan((data + 10) * units)
    assert name in suitable(audit)
    opinion = second_opinion(audit, CATALOGUE[name])
    assert opinion.centre / units == pytest.approx(10, abs=0.25)
    assert opinion.flagged[:8].all()
    assert opinion.flagged.mean() < 0.08
    assert 8 not in opinion.rows
