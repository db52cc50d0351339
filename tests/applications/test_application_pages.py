import contextlib
import io
import re
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_diabetes

from robustviz.figures.maps import maps_animation
from robustviz.studies.maps import Maps
from robustviz.tables import load_table
from robustviz.tables.examples import EXAMPLES
from robustviz.ui.applications.own_table import OwnTable
from robustviz.ui.applications.poisoning import VIEWS

PAGES = ("pca", "poisoning", "backdoor")
RANDOM = pd.DataFrame(np.random.default_rng(0).standard_normal((120, 4)), columns=list("abcd"))
ODD_TABLES = {
    "text only": pd.DataFrame({"name": list("abc") * 20}),
    "three rows": RANDOM[:3],
    "one column": RANDOM[["a"]].assign(label=list("xy") * 60),
    "constant": pd.DataFrame(1.5, range(40), list("abc")).assign(label=list("xy") * 20),
    "one label": RANDOM.assign(label="x"),
    "gaps and infinities": RANDOM.mask(RANDOM > 2).mask(RANDOM < -2, np.inf).assign(y=[0, 1] * 60),
    "an enormous cell": RANDOM.mask(RANDOM.max() == RANDOM, 1e300).assign(y=[0, 1] * 60),
    "an enormous target": RANDOM.assign(y=[1e308, -1e308, 1, 2, 3, 4] * 20),
    "wide": pd.concat([RANDOM[:24]] * 10, axis=1, ignore_index=True).add_prefix("x").assign(y=1.5),
}


def metrics(page):
    assert not page.exception
    return {each.label: each.value for each in page.metric}


def uploaded(open_page, name, content, **query):
    # Equal digits spare the backdoor page its example, which trains three networks.
    page = open_page(name, source_digit="1", target_digit="1", **query)
    if isinstance(content, pd.DataFrame):
        content = content.to_csv(index=False).encode()
    return page.file_uploader(key=f"{name}_upload_file").upload("table.csv", content).run()


def test_the_filter_turns_the_map_back(open_page):
    shown = metrics(open_page("pca", seed="3"))
    assert float(shown["Angle of plain PCA"].rstrip("°")) > 60
    assert float(shown["Angle of the filter"].rstrip("°")) < 2


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("data", ["diabetes", "cancer"])
def test_each_view_of_poisoning_draws_and_reports(open_page, view, data):
    page = open_page("poisoning", poison_view=view, poison_data=data)
    assert len(metrics(page)) >= 3
    assert page.get("bidi_component")


def test_a_table_with_typos_gets_its_map_back(open_page):
    page = uploaded(open_page, "pca", EXAMPLES["mistyped"].content())
    shown = metrics(page)
    assert page.sidebar.selectbox[0].value == "species"
    assert re.fullmatch(r"[3-6] of 342", shown["Other rows removed"])
    assert float(shown["Angle of the filter"].rstrip("°")) > 45


def run_python_lines(open_page, name, folder):
    """The page on a visitor's table, and the variables that its Python lines leave."""
    page = uploaded(open_page, name, content := EXAMPLES["mistyped"].content())
    (folder / page.session_state[f"{name}_upload"].name).write_bytes(content)
    page.session_state["take_away"], names = True, {}
    with contextlib.chdir(folder):
        exec(page.run().sidebar.code[0].value, names)
    return page, names


def test_the_python_lines_scale_the_columns_as_the_page_does(open_page, tmp_path):
    page, names = run_python_lines(open_page, "pca", tmp_path)
    kept = names["kept"]
    assert metrics(page)["Other rows removed"] == f"{(~kept).sum()} of {len(kept)}"


def test_the_python_lines_mark_the_rows_that_the_backdoor_page_does(open_page, tmp_path):
    page, names = run_python_lines(open_page, "backdoor", tmp_path)
    said = f"{names['remove'].sum()} of {len(names['remove'])} rows are marked"
    assert any(said in each.value for each in page.markdown)


def test_the_python_lines_defend_a_visitors_classifier(open_page, tmp_path):
    names = run_python_lines(open_page, "poisoning", tmp_path)[1]
    assert names["model"].score(names["X"], names["y"]) > 0.9


def test_an_uploaded_regression_is_attacked_and_defended_without_its_id(open_page):
    table = load_diabetes(as_frame=True).frame.rename_axis("patient id").reset_index()
    page = uploaded(open_page, "poisoning", table)
    shown = metrics(page)
    assert page.multiselect[0].value == ["patient id"]
    assert shown["Poison left"] == "0 of 31"
    assert float(shown["Error with no defence"]) > 1.3 * float(shown["Error with the defence"])
    assert metrics(open_page("poisoning"))["Poison left"] == "0 of 100"  # another visitor's page


def test_uploaded_representations_show_the_attacked_label_first(open_page):
    table = pd.DataFrame(np.random.default_rng(0).standard_normal((1000, 8))).add_prefix("unit")
    table.iloc[600:620, 0] += 12
    page = uploaded(open_page, "backdoor", table.assign(label=np.repeat(list("abcde"), 200)))
    assert page.main.selectbox[-1].value == "d"
    assert any("30 of 1,000 rows are marked" in each.value for each in page.markdown)


@pytest.mark.parametrize("table", ODD_TABLES)
@pytest.mark.parametrize("name", PAGES)
def test_an_odd_table_gets_a_chart_or_a_reason(open_page, name, table):
    page = uploaded(open_page, name, ODD_TABLES[table])
    assert not page.exception
    assert page.error or page.get("bidi_component")


@pytest.mark.parametrize("name", ["pca", "backdoor"])
def test_one_long_label_does_not_widen_all_the_others(open_page, name):
    table = pd.concat([RANDOM] * 10).assign(label=["x" * 50_000, *"ab" * 599, "a"])
    open_page(name, source_digit="1", target_digit="1")
    tracemalloc.start()
    page = uploaded(open_page, name, table)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert page.get("bidi_component")
    assert peak < len(table) * 50_000


def test_verdicts_line_up_with_the_rows_as_typed():
    table = load_table(b"a,b\n1.50,2\n,3\n4,5\n6,7\n")
    used = np.array([True, False, True, True])
    own = OwnTable(table, used, table.frame.to_numpy()[used], pd.Series([""] * 3), 0)
    marked = pd.read_csv(io.BytesIO(own.marked_csv(np.array([False, True, False]))), dtype=str)
    assert marked["verdict"].tolist() == ["kept", "not used", "removed", "kept"]
    assert marked["a"][0] == "1.50"


def test_labels_stay_text_on_a_map():
    maps = Maps(RANDOM.to_numpy(), np.empty((0, 4)))
    drawn = str(maps_animation(maps, np.full(120, "<i>x</i>"), "").frames[0].figure)
    assert "&lt;i&gt;x" in drawn
    assert "<i>" not in drawn
