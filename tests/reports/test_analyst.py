"""What the analyst takes away, and the pictures in it."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from robustviz import scan
from robustviz.figures import audit_views
from robustviz.reports.analysis import Analysis
from robustviz.reports.analyst import html_report
from robustviz.reports.downloads import cleaned_csv, marked_csv
from robustviz.reports.statistics import impact_table
from robustviz.tables import ReadOptions, load_table
from robustviz.tables.examples import EXAMPLES

PENGUINS = EXAMPLES["mistyped"].content()


def analysis_of(raw, name="table.csv"):
    table = load_table(raw, name=name)
    return Analysis(table, scan(table.frame))


def read_back(chunks):
    return pd.read_csv(io.BytesIO(b"".join(chunks)))


@pytest.fixture(scope="module")
def penguins():
    return analysis_of(PENGUINS)


def test_groups_stay_in_the_cleaned_table_unless_they_are_removed(penguins):
    cleaned = read_back(cleaned_csv(penguins))
    assert len(cleaned) == 344 - len(penguins.audit.outliers)
    assert cleaned["bill_length_mm"].max() < 60
    assert (cleaned["species"] == "Gentoo").sum() > 115
    without = read_back(cleaned_csv(replace(penguins, removed_groups=(1,))))
    assert (without["species"] == "Gentoo").sum() < 3


def test_the_python_lines_repeat_every_choice(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (path := tmp_path / 'it\'s "mine".csv').write_bytes(PENGUINS)
    given, chosen = ReadOptions(decimal="."), ("bill_depth_mm", "flipper_length_mm")
    table = load_table(path, given)
    audit = scan(table.frame, chosen, sensitivity=1.4).overrule({0: True, 30: False})
    analysis = Analysis(table, audit, given, chosen, removed_groups=(1,))
    exec(analysis.python_lines(), names := {})
    assert names["marked"]["verdict"].equals(read_back(marked_csv(analysis))["verdict"])
    assert names["cleaned"].index.tolist() == np.flatnonzero(analysis.kept).tolist()


def test_the_figures_with_and_without_agree_with_pandas(penguins):
    worst = impact_table(penguins.audit).iloc[0]
    cells = penguins.table.frame[worst["Column"]]
    kept = cells[~penguins.audit.is_outlier]
    assert worst["Column"] == "bill_length_mm"
    expected = [cells.mean(), kept.mean(), cells.std(), kept.std()]
    assert worst.iloc[1:].astype(float).tolist() == pytest.approx(expected, abs=0.05)


def test_the_report_lists_every_outlier_and_marks_its_cell(penguins):
    report = html_report(penguins)
    for line in penguins.table.lines[penguins.audit.outliers]:
        assert f"<td>line {line}</td>" in report
    assert '<td class="fault0">386</td>' not in report
    assert '">386</td>' in report


def test_thinning_keeps_every_outlier_and_says_so():
    data = np.random.default_rng(0).normal(size=(20_000, 3))
    data[::400, 1] += np.geomspace(15, 1000, 50)
    audit, lines = scan(data), np.arange(len(data)) + 2
    pair = audit_views.telling_pair(audit)
    assert pair[0] == 1
    traces = audit_views.linked_views(audit, lines, "line", pair, np.array([5]))["data"]
    drawn = {
        name: [t["customdata"].tolist() for t in traces if t["name"] == name]
        for name in ("Outlier", "Selected", "Ordinary")
    }
    assert drawn["Outlier"] == [lines[audit.outliers].tolist()] * 3
    assert drawn["Selected"] == [[7]] * 3
    assert len(drawn["Ordinary"][0]) <= audit_views.MAX_ORDINARY
    assert "Thinned" in audit_views.Drawn.of(audit).note


def test_the_robust_ellipse_holds_its_share_of_bell_shaped_rows():
    data = np.random.default_rng(0).normal(size=(4000, 2)) @ [[1, 2], [0, 1]]
    data[:20, 0] += np.linspace(30, 90, 20)
    traces = audit_views.linked_views(scan(data), np.arange(4000), "line", (0, 1))["data"]
    area = {t["name"]: abs(np.trapezoid(t["y"], t["x"])) for t in traces if t["mode"] == "lines"}
    # The covariance has determinant 1, and 7.38 is the 97.5% point of χ² on 2 degrees of freedom.
    assert area["Robust fit"] == pytest.approx(np.pi * 7.38, rel=0.05)
    assert area["Classical fit"] > 3 * area["Robust fit"]
