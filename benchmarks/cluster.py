"""The scan of a folder on a local Dask cluster, beside the scan of the same rows in memory."""

import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import psutil

from benchmarks.measure import MB, print_table, run_process

COLUMNS, FILE_ROWS = 20, 200_000
SIZES = (1_000_000, 3_000_000)
SLIPPED_SHARE, GROUP_SHARE = 0.001, 0.1
ON_CLUSTER = "from robustviz.cli import app; app()"
IN_MEMORY = """
import sys, pandas as pd, robustviz as rv
marked = rv.scan(pd.read_parquet(sys.argv[1])).to_frame()
marked.to_parquet(sys.argv[2], use_dictionary=["verdict", "reason"])
"""


def write_table(folder: Path, rows: int) -> np.ndarray:
    """Correlated columns, some skewed, with a group. Gives the rows with a slipped decimal."""
    folder.mkdir()
    rng, slipped = np.random.default_rng(0), []
    for k in range(rows // FILE_ROWS):
        values = rng.normal(size=(FILE_ROWS, COLUMNS)) + rng.normal(size=(FILE_ROWS, 1))
        values[rng.random(FILE_ROWS) < GROUP_SHARE, -1] += 12
        values[:, :5] = np.exp(values[:, :5] / 4)
        values += 20
        wrong = np.flatnonzero(rng.random(FILE_ROWS) < SLIPPED_SHARE)
        values[wrong, rng.integers(COLUMNS, size=len(wrong))] *= 10
        slipped.append(k * FILE_ROWS + wrong)
        frame = pd.DataFrame(values).add_prefix("x")
        frame.to_parquet(folder / f"{k:03}.parquet", use_dictionary=False)
    return np.concatenate(slipped)


def with_workers(*arguments: object) -> tuple[float, float, float | str]:
    """Python's seconds and peak MB, and the peak MB of the largest process that it starts."""
    largest = 0
    with ThreadPoolExecutor(1) as pool:
        run = pool.submit(run_process, [sys.executable, "-c", *map(str, arguments)])
        while wait([run], timeout=0.05).not_done:
            with suppress(psutil.NoSuchProcess):
                workers = [each for own in psutil.Process().children() for each in own.children()]
                largest = max([largest, *(worker.memory_info().rss for worker in workers)])
    return *run.result(), largest / MB or "none"


def compare(rows: int) -> Iterator[tuple[object, ...]]:
    with TemporaryDirectory() as name:
        table, one, parts = (Path(name, each) for each in ("table", "one.parquet", "parts"))
        slipped = write_table(table, rows)
        costs = with_workers(IN_MEMORY, table, one)
        cluster_costs = with_workers(ON_CLUSTER, "scan", table, "--out", parts)
        here, there = (pd.read_parquet(out, columns=["verdict"]).verdict for out in (one, parts))
    for way, spent, found in (("in memory", costs, here), ("cluster", cluster_costs, there)):
        is_outlier = (found == "outlier").to_numpy()
        counts = f"{is_outlier.sum():,}", f"{is_outlier[slipped].mean():.1%}"
        yield f"{rows:,} × {COLUMNS}, {way}", *spent, *counts, f"{(found != here).sum():,}"


def main() -> None:
    print_table(
        "A folder of Parquet files, read, scanned and written back with verdict, score and reason",
        (
            "Table",
            "Seconds",
            "Peak MB, caller",
            "Peak MB, a worker",
            "Outliers",
            "Slips found",
            "Verdicts unlike those in memory",
        ),
        (line for rows in SIZES for line in compare(rows)),
    )


if __name__ == "__main__":
    main()
