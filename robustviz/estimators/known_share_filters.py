"""The further filters that are told the share ε of bad rows, as scikit-learn estimators."""

from numbers import Integral, Real

import numpy as np

from robustviz.estimators.base import (
    Entry,
    Seed,
    checked_eps,
    too_few_rows,
    too_wide,
)
from robustviz.estimators.filters import Filter, SphericalFilter
from robustviz.filtering.fourth_moments import filter_gaussian_covariance
from robustviz.filtering.heavy_tailed import MomentsRule
from robustviz.filtering.loop import Rule
from robustviz.filtering.que import ALPHA, QueRule
from robustviz.filtering.sparse import SparseRule
from robustviz.filtering.spectral import estimate_sigma
from robustviz.moments import Rows
from robustviz.records import Trace

# Past this a run would take minutes, and need more rows than a computer holds.
MAX_FOURTH_MOMENT_COLUMNS = 300


class QueFilter(SphericalFilter):
    """Filters many directions at once. A larger `sharpness` (the paper's α) looks at fewer."""

    def __init__(
        self,
        eps: float | None = None,
        sigma: float | None = None,
        sharpness: float = ALPHA,
        max_steps: int | None = None,
        random_state: Seed = None,
    ) -> None:
        self.eps, self.sigma, self.sharpness = eps, sigma, sharpness
        self.max_steps, self.random_state = max_steps, random_state

    def declines(self, n: int, d: int) -> str | None:
        return None  # it forms no d × d matrix of wide rows

    def _rule(self, rows: Rows) -> Rule:
        if not (isinstance(self.sharpness, Real) and 0 <= self.sharpness < np.inf):
            raise ValueError(f"sharpness must be a number from 0 up: got {self.sharpness!r}")
        return QueRule(checked_eps(self.eps), self.sigma or estimate_sigma(rows), self.sharpness)


class MomentsFilter(SphericalFilter):
    """For heavy-tailed good rows with covariance σ²I and bounded moments of order `t`."""

    def __init__(
        self,
        eps: float | None = None,
        t: float = 4,
        sigma: float | None = None,
        max_steps: int | None = None,
        random_state: Seed = None,
    ) -> None:
        self.eps, self.t, self.sigma = eps, t, sigma
        self.max_steps, self.random_state = max_steps, random_state

    def _rule(self, rows: Rows) -> Rule:
        if not (isinstance(self.t, Real) and self.t >= 2):
            raise ValueError(f"t, the order of the moments, must be at least 2: got {self.t!r}")
        return MomentsRule(checked_eps(self.eps), self.sigma or estimate_sigma(rows), self.t)


class SparseFilter(SphericalFilter):
    """For a mean with at most `k` non-zero entries; any mean if `k` is left out."""

    def __init__(
        self,
        eps: float | None = None,
        k: int | None = None,
        sigma: float | None = None,
        max_steps: int | None = None,
        random_state: Seed = None,
    ) -> None:
        self.eps, self.k, self.sigma = eps, k, sigma
        self.max_steps, self.random_state = max_steps, random_state

    def _rule(self, rows: Rows) -> Rule:
        d = self.n_features_in_
        if self.k is not None and not (isinstance(self.k, Integral) and self.k >= 1):
            raise ValueError(f"k must be a whole number from 1 up: got {self.k!r}")
        k = min(self.k or d, d)
        return SparseRule(checked_eps(self.eps), self.sigma or estimate_sigma(rows), k)


class GaussianCovarianceFilter(Filter):
    """The published filter for the `covariance_` of Gaussian rows, with a known share `eps`."""

    def __init__(
        self, eps: float | None = None, max_steps: int | None = None, random_state: Seed = None
    ) -> None:
        self.eps, self.max_steps, self.random_state = eps, max_steps, random_state

    def declines(self, n: int, d: int) -> str | None:
        return too_few_rows(n, d) or too_wide(d, MAX_FOURTH_MOMENT_COLUMNS, "its d² directions")

    def _filter(self, rows: Rows) -> Trace:
        trace = filter_gaussian_covariance(rows.data, checked_eps(self.eps), self.max_steps)
        rows.reweigh(trace.kept.astype(float))
        self.covariance_ = rows.covariance
        return trace


ENTRIES = (
    Entry(
        name="filter-covariance-gaussian",
        label="Gaussian covariance filter, as published",
        estimator=GaussianCovarianceFilter,
        estimates="covariance",
        assumes="Gaussian good rows, a known ε, and many more rows than d².",
        guarantee="Error O(ε log(1/ε)) in Frobenius norm after whitening, whatever the dimension.",
        cost="O(nd²) a step, in up to 8 runs",
        reference="Diakonikolas, Kamath, Kane, Li, Moitra and Stewart 2017",
        departures="The paper takes the mean as zero; ours estimates it, and adds a linear term to "
        "the forms. Uses Lanczos steps, so no d² × d² matrix is built. Stops at the eigenvalue "
        "that clean rows give by chance, so it need not remove ε/2 of clean data. Its limit on "
        "distance never cuts into Gaussian rows.",
        needs=("eps",),
        replays=True,
    ),
    Entry(
        name="filter-que",
        label="QUE filter",
        estimator=QueFilter,
        estimates="location",
        assumes="Good rows from N(μ, σ²I), and a known ε.",
        guarantee="The paper's has error O(σε√log(1/ε)) in nearly linear time.",
        cost="O(nd) a step, matrix-free, beyond 600 columns; O(nd²) below, where that is faster",
        reference="Dong, Hopkins and Li 2019",
        departures="Exponentiates the current covariance, not a running sum of them. For wide "
        "rows it uses a Krylov space in place of a random sketch. Estimates σ if it is not given.",
        needs=("eps",),
        replays=True,
    ),
    Entry(
        name="filter-moments",
        label="Filter for bounded t-th moments",
        estimator=MomentsFilter,
        estimates="location",
        assumes="Good rows with covariance σ²I and bounded t-th moments (t = 4), and a known ε.",
        guarantee="Error O(σε^(1−1/t)), whatever the dimension.",
        cost="O(nd²) a step",
        reference="The rate is in Li's talk; Hopkins and Li 2018; Kothari and Steurer 2018",
        departures="A spectral filter, which reaches the rate only for covariance σ²I; the papers "
        "use sum-of-squares programmes. Estimates σ if it is not given.",
        needs=("eps",),
        replays=True,
    ),
    Entry(
        name="filter-sparse",
        label="Sparse mean filter",
        estimator=SparseFilter,
        estimates="location",
        assumes="Good rows from N(μ, σ²I), at most k non-zero entries in μ, and a known ε.",
        guarantee="Error O(σε√log(1/ε)) from about k² log(d)/ε² rows, which may be fewer than d.",
        cost="One covariance, then O(nd + d²) a step for a small k",
        reference="Diakonikolas, Kane, Karmalkar, Price and Stewart 2019",
        departures="Its stop allows for sampling noise, and its tail bounds have constants of "
        "our own. Estimates σ if it is not given.",
        needs=("eps", "k"),
        replays=True,
    ),
)
