"""The filters' error beside the clean rows', and their time beside one `np.cov`."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks.measure import peak_mb, print_table, timed
from robustviz import Scenario, make_estimator
from robustviz.metrics import location_error

ROW_1 = Scenario(n=50_000, d=100, offset=10)
CASES = {
    "Row 1: shift of 0.5 a column": ROW_1,
    "Row 2: n = 5,000": replace(ROW_1, n=5000),
    "Row 3: d = 200": replace(ROW_1, d=200, distance=0.5 * 200**0.5),
    "Row 4: ε = 0.05": replace(ROW_1, eps=0.05),
    "Row 5: shift of 5 a column": replace(ROW_1, distance=50),
    "Row 6: other covariance": replace(ROW_1, outliers="covariance"),
    "Row 7: Cauchy": replace(ROW_1, outliers="cauchy-cells"),
    "Point mass at 2σ": replace(ROW_1, outliers="point", distance=2),
    "Point mass at 10σ": replace(ROW_1, outliers="point", distance=10),
    "Ten clusters at 6σ": replace(ROW_1, outliers="clusters", clusters=10, distance=6),
    "Shift of 2σ": replace(ROW_1, distance=2),
    "Shift of 1σ": replace(ROW_1, distance=1),
    "Tail deletion": replace(ROW_1, model="strong", attack="tail"),
    "Variance-matched": replace(ROW_1, model="strong", attack="variance"),
    "Row 1 with AR scatter": replace(ROW_1, scatter="ar", distance=10),
    "Row 1 at 1,000,000 × 50": replace(ROW_1, n=1_000_000, d=50),
    "Row 1 at 20,000 × 2,000": replace(ROW_1, n=20_000, d=2000),
}
SEEDS = range(1000, 1005)
HEADER = ["Case", "Mean", "`filter`", "Clean rows' mean", "Seconds", "× `np.cov`", "Peak MB"]


def measure(scenario: Scenario) -> tuple[float, ...]:
    """The errors of the mean, the filter and the oracle; its seconds, np.cov's, and its memory."""
    sample = scenario.sample()
    fit = partial(make_estimator("filter").fit, sample.data)
    repeats = 5 if sample.data.size <= 10_000_000 else 1
    fitted, seconds = timed(fit, repeats)
    floor = timed(partial(np.cov, sample.data.T), repeats)[1]
    estimates = sample.data.mean(axis=0), fitted.location_, sample.clean.mean(axis=0)
    errors = (location_error(each, sample.location) for each in estimates)
    return *errors, seconds, seconds / floor, peak_mb(fit)


def rows() -> Iterator[list[object]]:
    for name, scenario in CASES.items():
        runs = np.array([measure(replace(scenario, seed=seed)) for seed in SEEDS])
        yield [name, *runs[:, :3].mean(axis=0), *np.median(runs[:, 3:], axis=0)]


def main() -> None:
    print_table("`filter`: mean error and median time of five seeds", HEADER, rows())


if __name__ == "__main__":
    main()
