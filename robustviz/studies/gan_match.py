"""GANs that meet on one sample, and what they are measured against. Nothing here loads torch."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from robustviz.classical.elliptical import Ellipsoid
from robustviz.classical.frame import unit_rows
from robustviz.contamination import Scenario
from robustviz.contamination.laws import LAWS
from robustviz.estimators.filters import CovarianceFilter, TunedFilter
from robustviz.estimators.gans import GAN, ScatterGAN
from robustviz.gan.history import Estimate
from robustviz.metrics import location_error, scatter_error
from robustviz.moments import column_medians, eigenpairs
from robustviz.records import Matrix, Sample, Vector
from robustviz.studies.compare.oracle import maximum_likelihood

FILTER_STEPS = 30  # heavy tails can keep a filter cutting for longer than a viewer would wait


@dataclass(frozen=True)
class Contender:
    label: str
    parameters: Mapping[str, Any]
    """Of `GAN` or `ScatterGAN`."""


@dataclass(frozen=True)
class Match:
    scenario: Scenario
    contenders: tuple[Contender, ...]
    for_scatter: bool = False

    def parameters(self, contender: Contender) -> dict[str, Any]:
        """A scatter has no scale without a law, so it is told the law's ν, as in the paper."""
        dof = LAWS[self.scenario.law].make(self.scenario.dof)
        law = {"dof": dof} if self.for_scatter and np.isfinite(dof) else {}
        return {**contender.parameters, **law, "random_state": self.scenario.seed}

    def estimator(self, contender: Contender) -> GAN:
        return (ScatterGAN if self.for_scatter else GAN)(**self.parameters(contender))

    def declines(self) -> str | None:
        """Why these games cannot be played on this scenario, if they cannot."""
        return self.estimator(self.contenders[0]).declines(self.scenario.n, self.scenario.d)


@dataclass(frozen=True)
class Stage:
    """All that can be drawn before a game begins."""

    sample: Sample
    for_scatter: bool
    plane: Matrix
    """Two orthonormal directions, as columns."""
    mean: Vector
    median: Vector
    rivals: Mapping[str, float]
    """The errors of the "Mean", the "Oracle" and, if it can run, the "Filter"."""

    def error(self, estimate: Estimate) -> float:
        return _error(estimate, self.sample, self.for_scatter)


def set_stage(sample: Sample, for_scatter: bool) -> Stage:
    plain = Ellipsoid.of(sample.data)
    estimates = {"Mean": Estimate(plain.centre, plain.scatter)}
    filter_: Any = (CovarianceFilter if for_scatter else TunedFilter)(max_steps=FILTER_STEPS)
    with suppress(ValueError):  # it declines some shapes of data
        filter_.fit(sample.data)
        scatter = filter_.covariance_ if for_scatter else plain.scatter
        estimates["Filter"] = Estimate(filter_.location_, scatter)
    oracle = maximum_likelihood(sample.clean, sample.dof)
    estimates["Oracle"] = Estimate(oracle.centre, oracle.scatter)
    rivals = {name: _error(each, sample, for_scatter) for name, each in estimates.items()}
    median = column_medians(sample.data)
    return Stage(sample, for_scatter, _plane(sample), plain.centre, median, rivals)


def _error(estimate: Estimate, sample: Sample, for_scatter: bool) -> float:
    if for_scatter:
        return scatter_error(estimate.scatter, sample.scatter)
    return location_error(estimate.location, sample.location)


def _plane(sample: Sample) -> Matrix:
    """The two directions in which the outliers lie most, the first pointing towards them."""
    if sample.data.shape[1] == 2:
        return np.eye(2)
    rows = sample.data[sample.is_outlier] if sample.is_outlier.any() else sample.data
    signs = unit_rows(rows - sample.location)
    plane = eigenpairs(signs.T @ signs)[1][:, :2]
    return plane * np.where(signs.sum(axis=0) @ plane < 0, -1, 1)
