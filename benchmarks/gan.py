"""The GAN estimators' error, time and memory: `python -m benchmarks.gan`.

One seed a row, with the truth away from the origin. `robustviz reproduce` averages over more.
"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

import robustviz as rv
from benchmarks.measure import print_table, run_process, timed
from robustviz.metrics import location_error, scatter_error
from robustviz.studies.compare.oracle import maximum_likelihood

SEED = 2024
ROW_1 = rv.Scenario(n=50_000, d=100, offset=10.0, seed=SEED)
FAR = replace(ROW_1, distance=50.0, spread=5**0.5)
CAUCHY = replace(ROW_1, d=50, law="cauchy", outliers="cauchy", distance=1.5 * 50**0.5)
POINT = replace(ROW_1, scatter="ar", outliers="point", distance=40.0)
STUDENT = replace(FAR, scatter="ar", law="t", dof=2.0, outliers="t", outlier_dof=2.0)
LECTURE = replace(ROW_1, n=2_000, d=20, scatter="ar", distance=10.0)

FULL_SIZE = [
    ("Row 1", ROW_1, "js-gan"),
    ("Row 1", ROW_1, "tv-gan"),
    ("Row 5", replace(ROW_1, distance=50.0), "tv-gan"),
    ("Row 1, correlated", replace(ROW_1, scatter="ar", distance=10.0), "js-gan"),
    ("Cauchy, 50 columns", CAUCHY, "js-gan-elliptical"),
    ("Identity", FAR, "gan-scatter"),
    ("Σ_ar", POINT, "gan-scatter"),
    ("t₂", STUDENT, "gan-scatter"),
    ("t₂", STUDENT, "gan-scatter-elliptical"),
]
LECTURE_SIZE = [
    (f"{d} columns", replace(LECTURE, d=d), name)
    for d in (2, 20)
    for name in ("js-gan", "gan-scatter-elliptical")
]
COLUMNS = ("Data", "Estimator", "Error", "Oracle", "Seconds", "× np.cov")


def measured(label: str, scenario: rv.Scenario, name: str) -> list[object]:
    sample, for_scatter = scenario.sample(), "scatter" in name
    law = {"dof": sample.dof} if for_scatter else {}
    gan: Any = rv.make_estimator(name, random_state=SEED, **law)
    _, seconds = timed(lambda: gan.fit(sample.data), repeats=3)
    _, floor = timed(lambda: np.cov(sample.data.T), repeats=7)
    oracle = maximum_likelihood(sample.clean, sample.dof)
    if for_scatter:
        errors = [scatter_error(each, sample.scatter) for each in (gan.covariance_, oracle.scatter)]
    else:
        errors = [location_error(each, sample.location) for each in (gan.location_, oracle.centre)]
    return [label, name, *errors, seconds, seconds / floor]


def growth(name: str) -> Iterator[list[object]]:
    """Memory is a whole process's, since Python cannot trace torch's, less that of a tiny fit."""

    def peak(n: int) -> float:
        data = f"np.random.default_rng(0).standard_normal(({n}, 50))"
        script = f"import numpy as np, robustviz as rv; rv.make_estimator({name!r}).fit({data})"
        return run_process([sys.executable, "-c", script])[1]

    loaded = peak(100)
    for n in (50_000, 500_000):
        data, gan = replace(ROW_1, n=n, d=50).sample().data, rv.make_estimator(name, random_state=0)
        _, seconds = timed(partial(gan.fit, data))
        yield [name, f"{n:,}", seconds, data.nbytes / 1e6, peak(n) - loaded]


def main() -> None:
    rv.make_estimator("js-gan").fit(LECTURE.sample().data)  # keeps torch's loading out of the times
    print_table("GANs at 50,000 × 100", COLUMNS, (measured(*case) for case in FULL_SIZE))
    print_table("GANs at 2,000 rows", COLUMNS[:-1], (measured(*case)[:-1] for case in LECTURE_SIZE))
    print_table(
        "GANs on ten times the rows, 50 columns",
        ("Estimator", "Rows", "Seconds", "Data, MB", "Peak with the data, MB"),
        (row for name in ("js-gan", "gan-scatter") for row in growth(name)),
    )


if __name__ == "__main__":
    main()
