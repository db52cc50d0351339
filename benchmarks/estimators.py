"""How every estimator grows with the rows, and the classical ones beside their peers."""

import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.covariance import MinCovDet
from statsmodels.robust.covariance import cov_tyler

from benchmarks.measure import peak_mb, print_table, timed
from robustviz import Scenario
from robustviz.estimators.base import Entry, Estimator
from robustviz.estimators.catalogue import CATALOGUE
from robustviz.metrics import location_error, scatter_error, shape_error
from robustviz.records import Matrix, Sample

SCENARIO = Scenario(n=50_000, d=10, eps=0.1, distance=8.0, seed=101)
PEER_SCENARIOS = [
    replace(SCENARIO, n=n, d=d, scatter="ar", distance=20.0) for n, d in ((1000, 5), (20_000, 20))
]
JOINT = Scenario(n=50_000, d=100, direction="diagonal")
COVARIANCE_SCENARIOS = {
    "N(0, I), outliers N(5, 5I)": replace(JOINT, distance=50.0, spread=5**0.5),
    "AR scatter, point mass at 4": replace(JOINT, scatter="ar", outliers="point", distance=40.0),
    "AR scatter, hidden tight cluster": replace(JOINT, scatter="ar", model="strong"),
}
# A fit that is quicker than this is timed several times.
QUICK_SECONDS, REPEATS = 0.3, 5

R_PEERS = {"mcd": "robustbase::covMcd", "mve": "MASS::cov.mve"}
R_SCRIPT = """x <- as.matrix(read.table("{rows}")); set.seed(0); invisible({function}(x[1:200, ]))
seconds <- system.time(fit <- {function}(x))[["elapsed"]]; cat(seconds, fit$cov)"""


def kendall_by_pandas(data: Matrix) -> Matrix:
    mads = np.median(np.abs(data - np.median(data, axis=0)), axis=0)
    tau = pd.DataFrame(data).corr("kendall").to_numpy()
    return np.sin(np.pi / 2 * tau) * np.outer(mads, mads)


PEERS: dict[str, tuple[str, Callable[[Matrix], Matrix]]] = {
    "coordinate-median": ("np.median", lambda data: np.median(data, axis=0)),
    "sample-covariance": ("np.cov", lambda data: np.cov(data.T)),
    "tyler": (
        "statsmodels cov_tyler, about the median",
        lambda data: cov_tyler(data - np.median(data, axis=0), maxiter=200, eps=1e-6).cov,
    ),
    "kendall": ("pandas corr", kendall_by_pandas),
    "mcd": ("scikit-learn MinCovDet", lambda data: MinCovDet(random_state=0).fit(data).covariance_),
}


def fit(entry: Entry, sample: Sample) -> Estimator:
    told = {"eps": SCENARIO.eps} if "eps" in entry.needs else {}
    return entry.make(random_state=0, **told).fit(sample.data)


def steadily_timed(job: Callable[[], object]) -> float:
    seconds = timed(job)[1]
    return timed(job, REPEATS)[1] if seconds < QUICK_SECONDS else seconds


def growth(entry: Entry, small: Sample, large: Sample) -> list[object]:
    error = location_error(fit(entry, small).location_, small.location)
    jobs = [partial(fit, entry, sample) for sample in (small, large)]
    (few, many), (lean, full) = map(steadily_timed, jobs), map(peak_mb, jobs)
    return [f"`{entry.name}`", error, few, many, many / few, full, full / lean]


def error_of(estimate: Matrix, sample: Sample) -> float:
    if estimate.ndim == 1:
        return location_error(estimate, sample.location)
    return shape_error(estimate, sample.scatter)


def in_r(function: str, data: Matrix) -> tuple[Matrix, float] | None:
    """The covariance and the seconds of an R function; None without R or its package."""
    if not shutil.which("Rscript"):
        return None
    with tempfile.TemporaryDirectory() as folder:
        np.savetxt(rows := Path(folder, "rows.txt"), data)
        script = R_SCRIPT.format(rows=rows.as_posix(), function=function)
        done = subprocess.run(["Rscript", "-e", script], capture_output=True, text=True)
    if done.returncode:
        return None
    seconds, *cells = map(float, done.stdout.split())
    return np.reshape(cells, (data.shape[1], -1)), seconds


def beside_peers(scenario: Scenario) -> Iterator[list[object]]:
    sample = scenario.sample()
    results = [
        (name, label, peer(sample.data), steadily_timed(partial(peer, sample.data)))
        for name, (label, peer) in PEERS.items()
    ]
    for name, function in R_PEERS.items():
        if found := in_r(function, sample.data):
            results.append((name, f"R {function}", *found))
    for name, label, theirs, their_seconds in results:
        job = partial(fit, CATALOGUE[name], sample)
        ours = job().location_ if theirs.ndim == 1 else job().covariance_
        seconds, errors = steadily_timed(job), [error_of(each, sample) for each in (ours, theirs)]
        yield [f"`{name}`", label, seconds, their_seconds, their_seconds / seconds, *errors]


def covariance_accuracy(label: str, scenario: Scenario) -> list[object]:
    errors = []
    for seed in range(101, 106):
        sample = replace(scenario, seed=seed).sample()
        estimates = (
            fit(CATALOGUE["filter-covariance"], sample).covariance_,
            np.cov(sample.data[~sample.is_outlier].T),
        )
        errors.append([scatter_error(each, sample.scatter) for each in estimates])
    ours, oracle = np.transpose(errors)
    return [label, ours.mean(), oracle.mean(), (ours / oracle).max()]


def main() -> None:
    header = ["Scenario", "Error", "Clean rows' error", "Worst ratio"]
    rows = (covariance_accuracy(*each) for each in COVARIANCE_SCENARIOS.items())
    print_table("`filter-covariance`, mean of five seeds", header, rows)

    header = ["Estimator", "Error", "Seconds", "At 10×", "Time ratio", "Peak MB", "Memory ratio"]
    small, large = SCENARIO.sample(), replace(SCENARIO, n=10 * SCENARIO.n).sample()
    title = f"Ten times the rows, from {SCENARIO.n:,} × {SCENARIO.d} (memory leaves out torch's)"
    print_table(title, header, (growth(entry, small, large) for entry in CATALOGUE.values()))

    narrow, wide = (replace(SCENARIO, n=5000, d=d, distance=20.0).sample() for d in (700, 7000))
    title = "Ten times the columns, from 5,000 × 700"
    print_table(title, header, [growth(CATALOGUE["filter-que"], narrow, wide)])

    header = ["Estimator", "Peer", "Seconds", "Peer's", "Speed-up", "Error", "Peer's"]
    for scenario in PEER_SCENARIOS:
        title = f"Beside peers at {scenario.n:,} × {scenario.d} (errors of location or shape)"
        print_table(title, header, beside_peers(scenario))


if __name__ == "__main__":
    main()
