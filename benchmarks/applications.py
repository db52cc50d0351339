"""RobustPCA, Sever and the backdoor defence beside their peers: error, time and peak memory."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
from sklearn.covariance import MinCovDet
from sklearn.decomposition import PCA
from sklearn.linear_model import HuberRegressor, RANSACRegressor, Ridge

from benchmarks.measure import peak_mb, print_table, timed
from robustviz import RobustPCA, Sever, spectral_signatures
from robustviz.estimators.sever.rounds import weights_of
from robustviz.moments import eigenpairs
from robustviz.studies.backdoor.digits import digits_experiment
from robustviz.studies.backdoor.experiment import Attack
from robustviz.studies.maps import noise_rows, plane_angle
from robustviz.studies.poisoning.descents import robust_descent, settled_step
from robustviz.studies.poisoning.tasks import synthetic_task
from robustviz.studies.poisoning.trial import Trial

EPS, SEED = 0.1, 1000
BACKDOOR_SEEDS = range(SEED, SEED + 10)

Row = tuple[object, ...]


def compare(size: str, jobs: Mapping[str, Callable[[], float]]) -> Iterator[Row]:
    """Each job gives its own error."""
    for name, job in jobs.items():
        error, seconds = timed(job)
        yield size, name, float(error), seconds, peak_mb(job)


def planes(n: int, d: int) -> Iterator[Row]:
    clean = np.random.default_rng(SEED).standard_normal((n, d)) * np.r_[3, 1.5, np.ones(d - 2)]
    data = np.vstack([clean, noise_rows(clean, EPS, "lattice", SEED)])
    angle = partial(plane_angle, PCA(2).fit(clean).components_.T)
    jobs = {
        "PCA": lambda: angle(PCA(2).fit(data).components_.T),
        "MinCovDet": lambda: angle(
            eigenpairs(MinCovDet(random_state=0).fit(data).covariance_)[1][:, :2]
        ),
        "RobustPCA": lambda: angle(RobustPCA(2).fit(data).components_.T),
    }
    return compare(f"{len(data):,} × {d}", jobs)


def regressions(n: int, d: int) -> Iterator[Row]:
    task = synthetic_task(False, n, d, SEED)
    rows = Trial(task, "ridge", "cancel", EPS, seed=SEED).poisoned()

    def error(model: Any) -> float:
        model.fit(rows.features, rows.target)
        return task.error(weights_of(getattr(model, "estimator_", model)))

    descent = partial(robust_descent, task, rows, EPS)
    steps = settled_step(np.array([error for _, error in descent()]))
    jobs = {
        "Ridge without the poison": lambda: task.error(
            weights_of(Ridge().fit(task.features, task.target))
        ),
        "Ridge": lambda: error(Ridge()),
        "HuberRegressor": lambda: error(HuberRegressor()),
        "RANSACRegressor": lambda: error(RANSACRegressor(random_state=0)),
        f"Robust gradient descent, {steps} steps": lambda: next(islice(descent(), steps, None))[1],
        "Sever(Ridge)": lambda: error(Sever(Ridge(), EPS)),
    }
    return compare(f"{len(rows.target):,} × {d}", jobs)


def signatures(n: int, d: int) -> Iterator[Row]:
    """Ten labels with three wide directions; in one, the poison is 8σ out along a narrow one."""
    labels = np.arange(n) % 10
    rows = np.random.default_rng(SEED).standard_normal((n, d)) * np.r_[6, 6, 6, np.ones(d - 3)]
    poison = (labels == 0) & (np.arange(n) < EPS * n)
    rows[poison, -1] += 8

    def missed(method: str) -> float:
        return 100 * np.mean(~spectral_signatures(rows, labels, EPS, method)[poison])

    return compare(f"{n:,} × {d}", {method: partial(missed, method) for method in ("top", "que")})


def backdoors() -> Iterator[Row]:
    for seed in BACKDOOR_SEEDS:
        experiment = digits_experiment(Attack(seed=seed))
        row, seconds = timed(experiment.table_row)
        top = experiment.table_row("top")
        yield seed, *row.values(), top["Poison left"], top["Attack success after"], seconds


def main() -> None:
    costs = ("Seconds", "Peak MB")
    print_table(
        "Principal components, with 10% lattice noise",
        ("Size", "Method", "Degrees from the clean plane", *costs),
        (row for size in ((1400, 20), (10_000, 50)) for row in planes(*size)),
    )
    print_table(
        "Regression, under the SEVER paper's attack at ε = 0.1",
        ("Size", "Method", "Test MSE", *costs),
        (row for size in ((1000, 20), (5000, 500)) for row in regressions(*size)),
    )
    print_table(
        "spectral_signatures on Gaussian representations",
        ("Size", "Method", "Poison missed, %", *costs),
        (row for size in ((2000, 32), (50_000, 512)) for row in signatures(*size)),
    )
    talks = ("Accuracy", "Attack success", "Poison left", "Accuracy after", "Success after")
    print_table(
        "A whole backdoor experiment on the digits",
        ("Seed", *talks, "Never poisoned", "Left (top)", "Success after (top)", "Seconds"),
        backdoors(),
    )


if __name__ == "__main__":
    main()
