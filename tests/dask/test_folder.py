"""`robustviz scan FOLDER`, as a person or a script calls it."""

import json
import socket
import sys
from decimal import Decimal
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from typer.testing import CliRunner

import robustviz as rv
from robustviz.cli import app, scan_folder
from robustviz.cli import cluster as connection
from robustviz.tables import folder as folders


@pytest.fixture
def table(parcels, tmp_path, monkeypatch):
    """A frame that also lies in the folder "in", as twelve files."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(folders, "PIECE_BYTES", 50_000)
    frame = parcels(1800)
    Path("in").mkdir()
    for k in range(12):
        frame[150 * k : 150 * (k + 1)].to_parquet(f"in/part-{k}.parquet", row_group_size=100)
    return frame


@pytest.fixture
def on_cluster(cluster):
    return "--scheduler", cluster.scheduler_address


def scan(*arguments):
    return CliRunner().invoke(app, ["scan", *map(str, arguments)], catch_exceptions=False)


def refusal(result):
    assert (result.exit_code, result.stdout) == (2, "")
    (cause,) = result.stderr.splitlines()
    return cause


def contents():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def test_a_folder_gives_the_json_and_the_rows_of_one_file(table, on_cluster):
    table.to_parquet("one.parquet")
    Path("in/_SUCCESS").touch()
    Path("in/README.md").write_text("Parcels of May")
    result = scan("in", "--json", "--out", "marked", "--cleaned", "clean", *on_cluster)
    there, here = json.loads(result.stdout), json.loads(scan("one.parquet", "--json").stdout)
    for key in ("rows", "columns", "outliers", "groups", "summary", "group_descriptions"):
        assert there[key] == here[key]
    places = [(f"part-{row // 150}.parquet", row % 150 + 1) for row in here["outliers"]]
    assert list(zip(there["outlier_files"], there["outlier_lines"], strict=True)) == places
    assert 'not Parquet: file "README.md"' in result.stderr

    audit = rv.scan(table)
    pd.testing.assert_frame_equal(pd.read_parquet("marked"), audit.to_frame(), atol=1e-3)
    kept = table[~audit.is_outlier].reset_index(drop=True)
    pd.testing.assert_frame_equal(pd.read_parquet("clean"), kept)
    assert len(list(Path("marked").iterdir())) > 1


def test_by_default_a_local_cluster_prints_the_findings(table):
    result, audit = scan("in"), rv.scan(table)
    lines, worst = result.stdout.splitlines(), audit.worst_first[0]
    assert lines[:2] == [audit.summary, audit.group_details[0].description]
    assert lines[3] == (
        f"  part-{worst // 150}.parquet row {worst % 150 + 1} "
        f"({table.id[worst]}, parcel no. {worst}): {audit.reasons[worst]}"
    )
    assert lines[-1] == audit.impact.headline


def test_subfolders_an_index_and_odd_types_come_back(table, on_cluster):
    for k, site in enumerate(["007", "a%2Fb"]):
        rows = table[["length", "width"]][300 * k : 300 * (k + 1)].sample(frac=1, random_state=k)
        rows["order_id"] = pd.array([None if k else 1, *range(2**60, 2**60 + 299)], "Int64")
        rows["price"] = [Decimal(f"{width:.2f}") for width in rows.length]
        rows["tags"], rows["day"] = [["fragile"], []] * 150, pd.Timestamp("2020-01-01").date()
        rows["note"] = pd.Categorical(["late"] * 300) if k else None
        Path(f"odd/site={site}").mkdir(parents=True)
        rows.iloc[:, :: 1 - 2 * k].to_parquet(f"odd/site={site}/part")
    result = scan("odd", "--by", "site", "--out", "marked", *on_cluster)
    assert "Scanned length, width, price." in result.stderr
    marked, first = pq.read_table("marked"), pq.read_table("odd/site=007/part", partitioning=None)
    for name in first.column_names:
        assert marked[name][:300].to_pylist() == first[name].to_pylist()
    assert marked["order_id"][-1].as_py() == 2**60 + 298
    assert marked["site"].unique().to_pylist() == ["007", "a/b"]


def test_an_output_is_replaced_whole_or_not_at_all(table, on_cluster, monkeypatch):
    Path("marked").mkdir(mode=0o700)
    Path("marked/robustviz-000099.parquet").write_text("earlier")
    before = contents()

    def full_disk(frame, draft, number, with_index):
        from robustviz.cli.output import OutputError

        if number == 2:
            raise OutputError("No space left on device.")
        frame.to_parquet(draft / str(number))

    with monkeypatch.context() as patch:
        patch.setattr(scan_folder, "write_part", full_disk)
        assert "No space" in refusal(scan("in", "--out", "marked", *on_cluster))
    assert contents() == before

    monkeypatch.setattr(scan_folder, "MOST_LISTED", 100)
    found = json.loads(scan("in", "--json", "--out", "marked", *on_cluster).stdout)
    assert found["outliers"] is found["groups"] is None
    assert (pd.read_parquet("marked").verdict == "outlier").sum() == found["outlier_count"]
    assert Path("marked").stat().st_mode & 0o777 == 0o700
    assert sorted(path.name for path in Path().iterdir()) == ["in", "marked"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["in", "--out", "in"], "overlaps the input"),
        (["in", "--out", "in/marked"], "overlaps the input"),
        (["in", "--cleaned", "link/../link/marked"], "overlaps the input"),
        (["in", "--out", "."], "overlaps the input"),
        (["in", "--out", "new", "--cleaned", "new"], "overlaps the other output"),
        (["in", "--out", "mine"], "is not an earlier output"),
        (["in", "--out", "mine/letter"], "is not an earlier output"),
        (["in", "--out", "marked.csv"], "a folder of Parquet files"),
        (["in", "--out", "no/marked"], "does not exist"),
        (["in", "--report", "report.html"], "use --out"),
        (["in", "--separator", "tab"], "no reading option"),
        (["in", "--scheduler", " "], "needs an address"),
        (["mine"], "holds no Parquet files"),
        (["empty"], "holds no Parquet files"),
        (["mine/letter", "--scheduler", " "], "letter cannot be read as Parquet"),
        (["missing", "--scheduler", " "], "it is not there"),
    ],
)
def test_a_refusal_changes_nothing(table, arguments, cause):
    Path("link").symlink_to("in")
    Path("empty").mkdir()
    Path("mine").mkdir()
    Path("mine/letter").write_text("Dear Ann")
    before = contents()
    assert cause in refusal(scan(*arguments))
    assert contents() == before


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda rows: rows.drop(columns="width"), '"width" is in part-0.parquet but not in z.pq'),
        (lambda rows: rows.assign(height=1), '"height" is in z.pq but not in part-0.parquet'),
        (lambda rows: rows.assign(width="wide"), "z.pq does not match the files before it"),
    ],
)
def test_files_with_different_columns_are_refused(table, change, cause):
    change(table).to_parquet("in/z.pq")
    assert cause in refusal(scan("in"))


def test_a_damaged_file_is_named(table, on_cluster):
    file = Path("in/part-7.parquet")
    whole = file.read_bytes()
    for damaged in (whole[:-20], whole[:4] + bytes(2000) + whole[2004:]):
        file.write_bytes(damaged)
        assert "part-7.parquet cannot be read" in refusal(scan("in", "--out", "out", *on_cluster))
        assert [path.name for path in Path().iterdir()] == ["in"]


def test_files_without_rows_are_refused(tmp_path):
    pq.write_table(pa.table({"x": pa.array([], pa.float64())}), tmp_path / "a.parquet")
    assert "no rows" in refusal(scan(tmp_path))


@pytest.mark.parametrize("listens", [False, True])
def test_a_scheduler_that_does_not_answer(table, monkeypatch, listens):
    monkeypatch.setattr(connection, "CONNECT_SECONDS", 1)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        if listens:
            ours.listen()
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        assert "No Dask scheduler answers" in refusal(scan("in", "--scheduler", address))


def test_a_missing_extra_is_named(table, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "pip install 'robustviz[dask]'" in refusal(scan("in"))
