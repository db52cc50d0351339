"""A partitioned table has the findings of the same table in memory."""

import subprocess
import sys

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import robustviz as rv
from robustviz.audit.partitioned import fitting, partitions


def cut(frame, *edges):
    """A Dask DataFrame with the frame's own types, cut at these rows."""
    pieces = [frame[start:end] for start, end in zip([0, *edges], [*edges, None], strict=True)]
    with dask.config.set({"dataframe.convert-string": False}):
        return dd.from_map(pd.DataFrame, pieces, meta=frame[:0], enforce_metadata=False)


def assert_agree(table, frame, **options):
    there, here = rv.scan(table, **options), rv.scan(frame, **options)
    for name in ("summary", "columns", "left_out", "notes", "label_columns", "group_details"):
        assert getattr(there, name) == getattr(here, name), name
    assert there.outliers.tolist() == here.outliers.tolist()
    assert there.outlier_reasons == here.outlier_reasons
    assert [rows.tolist() for rows in there.groups] == [rows.tolist() for rows in here.groups]
    assert there.worst.index.tolist() == here.worst_first[:20].tolist()
    assert there.worst.iloc[:, -1].tolist() == here.reasons[there.worst.index].tolist()
    pd.testing.assert_frame_equal(there.impact.summary, here.impact.summary)
    pd.testing.assert_frame_equal(there.impact.correlation_with, here.impact.correlation_with)
    found, expected = (each.iloc[:, -3:] for each in (there.to_frame().compute(), here.to_frame()))
    pd.testing.assert_frame_equal(
        found.reset_index(drop=True), expected.reset_index(drop=True), atol=1e-3
    )
    return there


@pytest.fixture
def in_this_process():
    with dask.config.set(scheduler="synchronous"):
        yield


def test_both_workers_find_what_the_scan_in_memory_finds(client, parcels):
    frame = parcels()
    audit = assert_agree(dd.from_pandas(frame, npartitions=4), frame)
    assert set(np.flatnonzero(frame.length > 200)) <= set(audit.outliers)
    assert str(audit.group_details[0].explanation) == "kind is crate"
    assert audit.left_out["id"] == "is an ID"
    assert min(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) > 0


def test_sorted_uneven_and_empty_partitions(client, parcels):
    frame = parcels(seed=1).sort_values(["kind", "weight"])
    assert_agree(cut(frame, 0, 1, 900, 900, 5990, 6000), frame)


def test_categories_that_lie_in_different_partitions(client, parcels, monkeypatch):
    monkeypatch.setattr(partitions, "GATHERED_CELLS", 25_000)
    frame = parcels(3000, seed=2).sort_values("depot")
    audit = assert_agree(cut(frame, 700, 2999, 2999), frame, by="depot", sensitivity=1.5)
    assert {group.category for group in audit.group_details} == {"north", "south", "west"}


def test_chosen_columns_of_filtered_parquet_files(client, parcels, tmp_path):
    dd.from_pandas(parcels(), npartitions=6).to_parquet(tmp_path)
    table = dd.read_parquet(tmp_path)
    table = table[table.depot != "west"]
    assert_agree(table, table.compute(), columns=["width", "length"])


@settings(max_examples=6)
@given(edges=st.lists(st.integers(0, 81), max_size=4).map(sorted), seed=st.integers(0, 99))
def test_any_cut_of_a_small_table_with_a_totals_row(edges, seed):
    frame = pd.DataFrame(np.random.default_rng(seed).normal(20, 2, (80, 3)))
    frame.loc[seed % 80, 1] = 90
    frame.loc[80] = frame.sum()
    with dask.config.set(scheduler="synchronous"):
        assert "totals" in assert_agree(cut(frame, *edges), frame).notes[0]


def test_a_wide_table(in_this_process):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 210)))
    frame.iloc[250, 205] = 40
    assert "column 205" in assert_agree(cut(frame, 100), frame).impact.correlation_with


def test_rows_keep_their_index_and_cells(in_this_process, parcels):
    frame = parcels(400).set_index("id").assign(tags=[["a"], ["b", "c"]] * 200)
    with dask.config.set({"dataframe.convert-string": False}):
        table = dd.from_pandas(frame, npartitions=3)
    audit, here = rv.scan(table), rv.scan(frame)
    assert audit.to_frame().divisions == table.divisions
    pd.testing.assert_frame_equal(audit.to_frame().compute()[list(frame)], frame)
    pd.testing.assert_frame_equal(audit.without_outliers().compute(), frame[~here.is_outlier])
    assert audit.with_sensitivity(2).summary == here.with_sensitivity(2).summary != here.summary


def test_an_array_a_series_and_a_clean_table(in_this_process):
    rows = np.random.default_rng(0).uniform(size=(500, 3))
    assert_agree(da.from_array(rows, chunks=(200, 3)), rows)
    assert rv.scan(dd.from_pandas(pd.Series(rows[:, 0]), npartitions=2)).worst.empty


def test_a_table_longer_than_the_pilot(in_this_process, parcels, monkeypatch):
    monkeypatch.setattr(fitting, "PILOT_ROWS", 6000)
    frame = parcels(30_000, seed=3).sort_values("kind").assign(fee=5.0)
    frame.iloc[12_346, -1] = 50
    there, here = rv.scan(cut(frame, 9000, 20_000)), rv.scan(frame)
    assert (there.columns, there.left_out) == (here.columns, here.left_out)
    assert there.notes[:-1] == here.notes
    assert "learnt from 6,000 rows" in there.notes[-1]
    assert {12_346, *np.flatnonzero(frame.length > 200)} <= set(there.outliers)
    assert np.mean(there.to_frame().verdict.compute().to_numpy() == here.verdicts) > 0.995


def test_a_category_that_the_pilot_misses_is_still_judged(in_this_process, monkeypatch):
    monkeypatch.setattr(fitting, "PILOT_ROWS", 500)
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(20_000, 2))).assign(site="north")
    frame.loc[777] = [60, 0, "south"]
    audit = rv.scan(cut(frame, 5000), by="site")
    assert 777 in audit.outliers
    assert "1 row whose site is missing or shared by fewer than 800 rows" in audit.notes[0]


@pytest.mark.parametrize(
    ("rows", "options", "cause"),
    [
        (slice(0), {}, "at least 10 rows"),
        (slice(50), {"columns": ["height"]}, "no column named 'height'"),
        (slice(50), {"columns": ["kind"]}, "'kind' holds text"),
        (slice(50), {"sensitivity": 0}, "positive number"),
    ],
)
def test_refusals_are_the_same(in_this_process, parcels, rows, options, cause):
    with pytest.raises(rv.TableError, match=cause):
        rv.scan(cut(parcels(400)[rows], 20), **options)


def test_a_table_that_changes_is_refused(in_this_process, parcels):
    frame, lengths = parcels(400), iter(range(400, 0, -1))
    with pytest.raises(rv.TableError, match="changed"):
        rv.scan(dd.from_map(lambda _: frame[: next(lengths)], [0], meta=frame[:0]))


def test_a_scan_in_memory_never_imports_dask(parcels, tmp_path):
    parcels(100).to_parquet(tmp_path / "one.parquet")
    script = (
        "import sys; from robustviz.cli import app; app(standalone_mode=False); "
        "assert not {'dask', 'distributed'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, "scan", tmp_path / "one.parquet"], check=True)
