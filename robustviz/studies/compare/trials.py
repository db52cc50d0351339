"""One fit of one estimator to one scenario, judged by the truth. Every comparison is made of these.

A trial is a small value that holds no array, so any joblib back end can send it to a worker.
"""

import math
from collections.abc import Generator, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from time import thread_time
from typing import Any, Literal

import numpy as np
from joblib import Parallel, delayed

from robustviz.contamination import Scenario
from robustviz.contamination.laws import LAWS
from robustviz.estimators.base import Estimand
from robustviz.estimators.catalogue import CATALOGUE, make_estimator
from robustviz.metrics import location_error, scatter_error, shape_error
from robustviz.moments import whitener
from robustviz.records import Matrix, Sample
from robustviz.studies.compare.oracle import maximum_likelihood

ORACLE = "oracle"

Measure = Literal["location", "operator", "whitened"]
MEASURES: dict[Measure, str] = {
    "location": "Location error (ℓ₂)",
    "operator": "Matrix error (operator norm)",
    "whitened": "Matrix error (Frobenius, whitened)",
}


@dataclass(frozen=True)
class Trial:
    scenario: Scenario
    """Its seed is the estimator's too."""
    estimator: str
    """A name in the catalogue, or "oracle"."""
    parameters: tuple[tuple[str, Any], ...] = ()

    @classmethod
    def of(cls, scenario: Scenario, estimator: str, **parameters: Any) -> "Trial":
        """The estimator is also told what it must be told: ε, or the law that sets its scale."""
        told = {} if estimator == ORACLE else _told(scenario, estimator)
        return cls(scenario, estimator, tuple(sorted((told | parameters).items())))


@dataclass(frozen=True)
class Outcome:
    """The errors that apply, each against the truth of what the estimator estimates."""

    location: float | None = None
    operator: float | None = None
    whitened: float | None = None
    seconds: float | None = None
    """CPU time of the fitting thread, which other work on the machine hardly changes."""
    note: str = ""
    """Why an error is missing."""

    @property
    def failed(self) -> bool:
        return self.note.startswith("failed")

    def error(self, measure: Measure) -> float | None:
        return getattr(self, measure)


Outcomes = Mapping[Trial, Outcome]


def run_trials(trials: Iterable[Trial]) -> Generator[tuple[Trial, Outcome], None, None]:
    """Each trial with its outcome, as it ends. `joblib.parallel_config` says where they run."""
    parallel = Parallel(return_as="generator_unordered", batch_size=1)
    return parallel(delayed(_run)(trial) for trial in trials)


def label_of(estimator: str) -> str:
    return "Oracle" if estimator == ORACLE else CATALOGUE[estimator].label


def estimand_of(estimator: str) -> Estimand:
    return "scatter" if estimator == ORACLE else CATALOGUE[estimator].estimates


def gives(estimator: str, measure: Measure) -> bool:
    return measure == "location" or estimand_of(estimator) not in ("location", "list")


def check_choice(estimators: Iterable[str], measure: str, repeats: int) -> None:
    for name in estimators:
        make_estimator(name)  # its error lists the names
    if measure not in MEASURES:
        raise ValueError(f"measure must be one of {', '.join(MEASURES)}: got {measure!r}")
    if repeats < 1:
        raise ValueError(f"repeats must be at least 1: got {repeats!r}")


def _told(scenario: Scenario, estimator: str) -> dict[str, Any]:
    entry, dof = CATALOGUE[estimator], LAWS[scenario.law].make(scenario.dof)
    told = entry.told(scenario.eps)
    scaled_by_law = entry.estimates == "scatter" and math.isfinite(dof)
    return told | {"dof": float(dof)} if scaled_by_law else told


def _run(trial: Trial) -> tuple[Trial, Outcome]:
    try:
        with np.errstate(all="ignore"):
            return trial, _outcome(trial)
    except Exception as failure:  # whatever befalls one estimator, the others go on
        return trial, Outcome(note=f"failed: {str(failure) or type(failure).__name__}")


def _outcome(trial: Trial) -> Outcome:
    scenario, name = trial.scenario, trial.estimator
    if name == ORACLE:
        sample, began = _sample(scenario), thread_time()
        best = maximum_likelihood(sample.clean, sample.dof)
        return _judged([best.centre], best.scatter, "scatter", sample, thread_time() - began)
    estimator: Any = make_estimator(name, random_state=scenario.seed, **dict(trial.parameters))
    if reason := estimator.declines(scenario.n, scenario.d):
        return Outcome(note=f"declines: it {reason}")
    _warm_up(name)
    sample, began = _sample(scenario), thread_time()
    estimator.fit(sample.data)
    seconds, estimand = thread_time() - began, estimand_of(name)
    locations = estimator.locations_ if estimand == "list" else [estimator.location_]
    matrix = estimator.covariance_ if gives(name, "operator") else None
    return _judged(locations, matrix, estimand, sample, seconds)


def _judged(
    locations: Iterable[Any],
    matrix: Matrix | None,
    estimand: Estimand,
    sample: Sample,
    seconds: float,
) -> Outcome:
    """A list of locations promises only that one of them is near, so its nearest counts."""
    location = min(location_error(each, sample.location) for each in locations)
    if not math.isfinite(location) or (matrix is not None and not np.isfinite(matrix).all()):
        return Outcome(note="failed: its estimate is not finite")
    if matrix is None:
        return Outcome(location, seconds=seconds)
    truth = sample.scatter
    if estimand == "covariance":
        if sample.dof <= 2:
            note = "has nothing to estimate: a law with ν ≤ 2 has no covariance"
            return Outcome(location, seconds=seconds, note=note)
        truth = truth / (1 - 2 / sample.dof)
    operator = (shape_error if estimand == "shape" else scatter_error)(matrix, truth)
    whiten = whitener(truth)
    white = whiten.T @ matrix @ whiten
    if estimand == "shape":
        white *= len(white) / np.trace(white)
    return Outcome(location, operator, float(np.linalg.norm(white - np.eye(len(white)))), seconds)


# Trials of one scenario come one after another, so one remembered sample serves them all.
_sample = lru_cache(maxsize=1)(Scenario.sample)


@cache
def _warm_up(estimator: str) -> None:
    """Load its libraries, so that the first fit is not charged for them."""
    tiny = Scenario(n=40, d=2)
    with suppress(ValueError):
        make_estimator(estimator, random_state=0, **_told(tiny, estimator)).fit(tiny.sample().data)
