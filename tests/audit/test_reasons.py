"""Why a row is flagged, whether it matters, and what the analyst can change."""

import re

import numpy as np
import pandas as pd
import pytest

import robustviz as rv
from benchmarks.scan_accuracy import diamonds
from robustviz.audit import Fault


@pytest.fixture
def people():
    size, *own = np.random.default_rng(0).normal(size=(4, 400))
    return pd.DataFrame(
        {
            "height": (170 + 9 * size + 2 * own[0]).round(),
            "weight": (70 + 11 * size + 2.5 * own[1]).round(1),
            "pulse": (120 + 8 * own[2]).round(),
        }
    )


def test_a_reason_gives_the_range_that_the_other_columns_suggest(people):
    true = people.height[5]
    people.loc[5, "height"] = 57
    audit = rv.scan(people)
    match = re.fullmatch(r"height is 57; the other columns suggest (\d+)–(\d+)", audit.reasons[5])
    assert int(match[1]) <= true <= int(match[2]) <= int(match[1]) + 15
    assert np.argwhere(audit.cell_map == Fault.GUILTY).tolist() == [[5, 0]]


def test_a_combination_of_ordinary_cells(people):
    people.loc[5, ["height", "weight"]] = 185, 55
    audit = rv.scan(people)
    assert "are each ordinary, but not together" in audit.reasons[5]
    assert audit.cell_map[5].tolist() == [Fault.GUILTY, Fault.GUILTY, Fault.NONE]


def test_common_slips_are_named(people):
    people.loc[5, "weight"] *= 10
    people.loc[6, ["height", "pulse"]] = people.pulse[6], people.height[6]
    audit = rv.scan(people)
    assert audit.reasons[5].endswith("It may be 10 times too large")
    assert audit.reasons[6].endswith("The two may have been swapped")


def test_a_row_is_judged_within_its_group_even_if_an_error_carries_it_out(people):
    people.loc[:119, ["height", "pulse"]] += 100
    people.loc[5, "height"] -= 200
    audit = rv.scan(people)
    assert audit.outliers.tolist() == [5]
    assert audit.cell_map[5].tolist() == [Fault.GUILTY, Fault.NONE, Fault.NONE]


@pytest.mark.parametrize(
    ("cell", "fault", "reason"),
    [
        (np.inf, Fault.INFINITE, "weight is infinite"),
        (-999, Fault.CODE, "weight is -999, which looks like a code for a missing value"),
        ("ask Jo", Fault.TEXT, 'weight holds the text "ask Jo", not a number'),
    ],
)
@pytest.mark.parametrize("count", [1, 30])
def test_a_faulty_cell_is_named_and_is_an_outlier_only_if_rare(people, cell, fault, reason, count):
    people = people.astype(object)
    people.loc[: count - 1, "weight"] = cell
    audit = rv.scan(people)
    assert (audit.cell_map[0, 1], audit.reasons[0]) == (fault, reason)
    assert audit.outliers.tolist() == ([0] if count == 1 else [])
    assert reason in audit.notes[0]


@pytest.mark.parametrize("summed", [["height", "weight", "pulse"], ["weight"]])
def test_a_totals_row_is_named_wherever_it_stands(people, summed):
    people.loc[200] = people.drop(200)[summed].sum()
    audit = rv.scan(people)
    assert audit.outliers.tolist() == [200]
    assert audit.reasons[200].startswith("a totals row")
    assert audit.impact.summary.mean_with.weight == pytest.approx(people.weight.drop(200).mean())


def test_a_row_with_gaps_is_judged_on_the_cells_that_it_has(people):
    people.loc[5] = 195, np.nan, 120  # a typical weight filled in would make it odd
    people.loc[6] = 170, np.nan, 300
    people.loc[7] = np.nan
    people.loc[100:220, "height"] = np.nan
    audit = rv.scan(people)
    assert np.flatnonzero(audit.flagged).tolist() == [6]
    assert audit.cell_map[6].tolist() == [Fault.NONE, Fault.MISSING, Fault.GUILTY]


def test_a_value_outside_the_levels_of_a_column_is_found(people):
    people["smoker"] = (np.arange(400) % 7 == 0).astype(float)
    people.loc[[5, 6], "smoker"] = 3, 10
    assert rv.scan(people).outliers.tolist() == [5, 6]


def test_ids_and_counters_are_labels(people):
    labels = {"n": range(1, 401), "patient_id": np.arange(400) ** 2, "code": "007"}
    audit = rv.scan(people.assign(**labels))
    assert audit.columns == list(people)
    assert audit.label_columns == list(labels)


def test_impact_agrees_with_pandas(people):
    people.loc[5, "weight"] *= 10
    people.loc[::9, "height"] = np.nan
    impact, clean = rv.scan(people).impact, people.drop(5)
    expected = [people.mean(), clean.mean(), people.std(), clean.std()]
    np.testing.assert_allclose(impact.summary.T, expected)
    np.testing.assert_allclose(impact.correlation_with, people.corr())
    np.testing.assert_allclose(impact.correlation_without, clean.corr())
    assert "spread of weight" in impact.headline


def test_a_wide_table_gets_correlations_only_where_it_matters():
    rows = np.random.default_rng(0).normal(size=(40, 1000))
    rows[3, 900] = 100
    impact = rv.scan(rows).impact
    assert len(impact.summary) == 1000
    assert impact.correlation_with.shape == (200, 200)
    assert "column 900" in impact.correlation_with


def test_more_sensitivity_only_adds_outliers(people):
    people.loc[:3, "pulse"] += [30, 45, 60, 200]
    audit = rv.scan(people)
    low, middle, high = (set(audit.with_sensitivity(s).outliers) for s in (0.5, 1, 2))
    assert {3} <= low < middle < high
    assert high == set(rv.scan(people, sensitivity=2).outliers)
    assert ((audit.distances.robust > audit.distances.cutoff) == audit.is_outlier).all()


def test_an_overruled_row_changes_the_verdict_and_the_impact(people):
    people.loc[5, "weight"] *= 10
    audit = rv.scan(people)
    changed = audit.overrule({5: False, 9: True})
    assert (audit.outliers.tolist(), changed.outliers.tolist()) == ([5], [9])
    assert changed.reasons[5].startswith("kept by you")
    assert changed.impact.summary.mean_without.weight == pytest.approx(people.weight.drop(9).mean())


def test_wrong_cells_that_agree_do_not_frame_the_right_ones():
    table, _ = diamonds()
    audit = rv.scan(table)
    sizes = [audit.columns.index(name) for name in "xyz"]
    cells = audit.cell_map[(table[["x", "y", "z"]] == 0).all(axis=1)]
    assert np.flatnonzero(cells.any(axis=0)).tolist() == sizes
