"""The filters' error beside the clean rows' mean, and their time beside one `np.cov`.

Run with `python -m benchmarks.filter`.
"""

from dataclasses import replace
from time import perf_counter

import numpy as np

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


def measure(scenario: Scenario) -> tuple[float, ...]:
    """The errors of the mean, the filter and the oracle; the seconds of the filter and np.cov."""
    sample = scenario.sample()
    began = perf_counter()
    estimate = make_estimator("filter").fit(sample.data).location_
    filtered = perf_counter()
    np.cov(sample.data.T)
    seconds = filtered - began, perf_counter() - filtered
    estimates = sample.data.mean(axis=0), estimate, sample.clean.mean(axis=0)
    return *(location_error(each, sample.location) for each in estimates), *seconds


def main() -> None:
    measure(ROW_1)  # keeps imports out of the times
    print("| Case | Mean | `filter` | Clean rows' mean | Seconds | × `np.cov` |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, scenario in CASES.items():
        runs = np.array([measure(replace(scenario, seed=seed)) for seed in SEEDS])
        mean, filtered, oracle = runs[:, :3].mean(axis=0)
        seconds, floor = np.median(runs[:, 3:], axis=0)
        print(
            f"| {name} | {mean:.2f} | {filtered:.3f} | {oracle:.3f} "
            f"| {seconds:.3f} | {seconds / floor:.1f} |"
        )


if __name__ == "__main__":
    main()
