"""`scan` beside its peers: time, accuracy and peak memory. `python -m benchmarks.scan`."""

import shutil
import subprocess
import tempfile
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.special import chdtri
from sklearn.covariance import MinCovDet
from sklearn.ensemble import IsolationForest

from benchmarks.measure import peak_mb, print_table, timed
from benchmarks.scan_accuracy import cluster, diamonds
from robustviz import scan
from robustviz.records import Mask, Matrix

# The MCD's customary cut: 2.5% of clean Gaussian rows lie beyond it.
MCD_ALARM = 0.025
# A method that takes longer than this runs once, and its memory is traced only under the second.
QUICK_SECONDS, TRACED_SECONDS = 0.5, 2.5
# Past these rows a peer takes most of a minute, and is left out.
MOST_ROWS = {"MinCovDet": 60_000, "KNN": 60_000}
R_PROGRAM = """
suppressMessages(library(robustbase)); a <- commandArgs(TRUE); n <- as.integer(a[2]); set.seed(0)
x <- matrix(readBin(a[1], "double", file.size(a[1]) / 8), n)
before <- sum(gc(reset = TRUE)[, 2]); seconds <- system.time(fit <- covMcd(x))[3]
peak <- sum(gc()[, 6]) - before
if (seconds < 0.5) seconds <- median(replicate(5, system.time(covMcd(x))[3]))
writeBin(c(unname(seconds), peak, fit$mah), a[1])
"""


class Run(NamedTuple):
    flagged: Mask
    seconds: float
    megabytes: float | str


def tables() -> Iterator[tuple[str, Matrix, Mask]]:
    """Each table with its wrong rows."""
    for n, d in ((1000, 20), (10_000, 5), (100_000, 10)):
        yield "1% scattered", cluster(1, n, d, 0.01, 0, 8), np.arange(n) < 0.01 * n
    yield "20% second population", cluster(1, 10_000, 3, 0.2, 8, 1), np.arange(10_000) < 2000
    yield "10% tight cluster", cluster(1, 20_000, 50, 0.1, 7.07, 0.1), np.arange(20_000) < 2000
    table, is_impossible = diamonds()
    yield "diamonds", table.select_dtypes("number").to_numpy(float), is_impossible


def in_python(flag: Callable[[Matrix], Mask], rows: Matrix) -> Run:
    job = partial(flag, rows)
    flagged, seconds = timed(job)
    if seconds < QUICK_SECONDS:
        seconds = timed(job, 5)[1]
    return Run(flagged, seconds, peak_mb(job) if seconds < TRACED_SECONDS else "not traced")


def in_r(rows: Matrix) -> Run:
    """Time and memory as R counts them, without its start or the transfer."""
    with tempfile.TemporaryDirectory() as folder:
        rows.T.tofile(path := Path(folder) / "rows")
        subprocess.run(["Rscript", "-e", R_PROGRAM.strip(), path, str(len(rows))], check=True)
        answer = np.fromfile(path)
    return Run(answer[2:] > chdtri(rows.shape[1], MCD_ALARM), answer[0], answer[1])


def min_cov_det(rows: Matrix) -> Mask:
    return MinCovDet(random_state=0).fit(rows).dist_ > chdtri(rows.shape[1], MCD_ALARM)


def with_pyod(model: Any, rows: Matrix) -> Mask:
    return model().fit(rows).labels_ == 1


def methods() -> dict[str, Callable[[Matrix], Run]]:
    flaggers: dict[str, Callable[[Matrix], Mask]] = {
        "scan": lambda rows: scan(rows).flagged,
        "MinCovDet": min_cov_det,
        "IsolationForest": lambda rows: IsolationForest(random_state=0).fit_predict(rows) < 0,
    }
    if find_spec("pyod"):
        for name in ("ECOD", "KNN"):
            model = getattr(import_module(f"pyod.models.{name.lower()}"), name)
            flaggers[name] = partial(with_pyod, model)
    else:
        print("ECOD and KNN are left out: PyOD is not installed.")
    found: dict[str, Callable[[Matrix], Run]] = {
        name: partial(in_python, flag) for name, flag in flaggers.items()
    }
    check = ["Rscript", "-e", "library(robustbase)"]
    if shutil.which("Rscript") and not subprocess.run(check, capture_output=True).returncode:
        return found | {"covMcd": in_r}
    print("covMcd is left out: R's robustbase is not installed.")
    return found


def beside_peers(runners: dict[str, Callable[[Matrix], Run]]) -> Iterator[list[object]]:
    for title, rows, is_wrong in tables():
        runs: dict[str, Run] = {}
        for name, runner in runners.items():
            if len(rows) <= MOST_ROWS.get(name, np.inf):
                flagged, seconds, megabytes = runs[name] = runner(rows)
                label = f"{title}, {len(rows):,} × {rows.shape[1]}" if name == "scan" else ""
                shares = (f"{flagged[side].mean():.1%}" for side in (is_wrong, ~is_wrong))
                yield [label, name, seconds, seconds / runs["scan"].seconds, *shares, megabytes]


def by_size() -> Iterator[list[object]]:
    for n in (1000, 10_000, 100_000, 1_000_000):
        rows = np.asfortranarray(cluster(1, n, 20, 0.01, 0, 8))
        audit, seconds = timed(partial(scan, rows), 3)
        later = (
            timed(partial(getattr, audit, name))[1] for name in ("reasons", "scores", "impact")
        )
        yield [f"{n:,} × 20", seconds, *later, peak_mb(partial(scan, rows)), rows.nbytes / 1e6]


def main() -> None:
    header = [
        "Table",
        "Method",
        "Seconds",
        "× scan",
        "Wrong rows found",
        "Others flagged",
        "Peak MB",
    ]
    with warnings.catch_warnings(action="ignore"):  # MinCovDet warns about its determinant
        print_table("`scan` beside its peers", header, beside_peers(methods()))
    header = ["Table", "Scan s", "Reasons s", "Ranking s", "Impact s", "Scan's peak MB", "Table MB"]
    print_table("`scan` by size, and what is worked out on demand", header, by_size())


if __name__ == "__main__":
    main()
