"""The filters of Li's talk, and the tuned ones, as scikit-learn estimators."""

from numbers import Integral

from sklearn.utils import check_random_state

from robustviz.estimators.base import (
    Entry,
    Estimator,
    Seed,
    checked_eps,
    checked_sigma,
    too_few_rows,
    too_wide,
)
from robustviz.filtering.bounded import BoundedRule
from robustviz.filtering.covariance import OPENING_LENIENCY, filter_covariance
from robustviz.filtering.far import FarRowsRule
from robustviz.filtering.gaussian import GaussianRule, gaussian_sigma
from robustviz.filtering.loop import Rule, run_filter
from robustviz.filtering.spectral import widest_sigma
from robustviz.filtering.tuned import filter_mean
from robustviz.filtering.units import in_column_units
from robustviz.moments import Rows
from robustviz.records import Matrix, Stop, Trace


class Filter(Estimator):
    """After `fit`: `location_`, `support_` (rows kept), `trace_` and `certified_`.

    `certified_` says that the last probe found nothing suspicious. That bounds the error; it
    does not say that the kept rows are clean. `max_steps` limits the number of cuts.
    """

    max_steps: int | None

    def _fit(self, data: Matrix) -> None:
        limit = self.max_steps
        if limit is not None and not (isinstance(limit, Integral) and limit >= 0):
            raise ValueError(f"max_steps must be a whole number from 0 up, or None: got {limit!r}")
        self.trace_ = self._filter(Rows(data))
        self.location_ = self.trace_.estimate
        self.support_ = self.trace_.kept
        self.certified_ = self.trace_.stop is Stop.CERTIFIED

    def _filter(self, rows: Rows) -> Trace:
        raise NotImplementedError


class TunedFilter(Filter):
    """A robust mean that needs neither ε nor the good rows' standard deviation `sigma`."""

    def __init__(
        self, sigma: float | None = None, max_steps: int | None = None, random_state: Seed = None
    ) -> None:
        self.sigma, self.max_steps, self.random_state = sigma, max_steps, random_state

    def _filter(self, rows: Rows) -> Trace:
        return filter_mean(rows.data, checked_sigma(self.sigma), self.max_steps)


class SphericalFilter(Filter):
    """Sets aside absurdly far rows, as the papers do, then runs a rule for covariance σ²I.

    Without `sigma` it is estimated, and columns whose spreads plainly differ are scaled first.
    """

    sigma: float | None
    _leniency, _min_share = OPENING_LENIENCY, 0.5

    def declines(self, n: int, d: int) -> str | None:
        return too_wide(d)

    def _filter(self, rows: Rows) -> Trace:
        given = checked_sigma(self.sigma)
        return self._run(rows.data) if given else in_column_units(self._run, rows.data)

    def _run(self, data: Matrix) -> Trace:
        rows = Rows(data)
        rules = FarRowsRule(rows, self._leniency), self._rule(rows)
        return run_filter(rows, *rules, max_steps=self.max_steps, min_share=self._min_share)

    def _rule(self, rows: Rows) -> Rule:
        raise NotImplementedError


class BoundedFilter(SphericalFilter):
    """The slide's filter. `removal` is "random", or "weights" to down-weight instead."""

    _leniency = 1e6  # the slide has no opening cut, so it takes only rows that wreck the sums

    def __init__(
        self,
        sigma: float | None = None,
        removal: str = "random",
        max_steps: int | None = None,
        random_state: Seed = None,
    ) -> None:
        self.sigma, self.removal = sigma, removal
        self.max_steps, self.random_state = max_steps, random_state

    def _rule(self, rows: Rows) -> Rule:
        if self.removal not in ("random", "weights"):
            raise ValueError(f'removal must be "random" or "weights": got {self.removal!r}')
        rng = check_random_state(self.random_state) if self.removal == "random" else None
        return BoundedRule(self.sigma or widest_sigma(rows), rng)


class GaussianFilter(SphericalFilter):
    """The published filter for N(μ, σ²I) with a known share `eps` of bad rows."""

    _min_share = 0.1  # heavy tails cost it over half of the rows on its way to a good answer

    def __init__(
        self,
        eps: float | None = None,
        sigma: float | None = None,
        max_steps: int | None = None,
        random_state: Seed = None,
    ) -> None:
        self.eps, self.sigma = eps, sigma
        self.max_steps, self.random_state = max_steps, random_state

    def _rule(self, rows: Rows) -> Rule:
        return GaussianRule(checked_eps(self.eps), self.sigma or gaussian_sigma(rows))


class CovarianceFilter(Filter):
    """A robust mean and `covariance_` that need neither ε nor a scale."""

    def __init__(self, max_steps: int | None = None, random_state: Seed = None) -> None:
        self.max_steps, self.random_state = max_steps, random_state

    def declines(self, n: int, d: int) -> str | None:
        return too_few_rows(n, d) or too_wide(d)

    def _filter(self, rows: Rows) -> Trace:
        trace = filter_covariance(rows, self.max_steps)
        self.covariance_ = rows.covariance
        return trace


ENTRIES = (
    Entry(
        name="filter",
        label="Tuned filter",
        estimator=TunedFilter,
        estimates="location",
        assumes="Bell-shaped good rows; fastest when they are spherical.",
        guarantee="None proved. A certified stop bounds the error by the fundamental lemma.",
        cost="One covariance, then O(nd + d³) a step",
        reference="The meta-algorithm of Li's talk",
        departures="Stops at the eigenvalue that clean rows give by chance, so it needs no ε. "
        "Removes the excess over a fitted bell, not a tail. Whitens rows that are not spherical.",
        replays=True,
    ),
    Entry(
        name="filter-bounded",
        label="The slide's filter (λ ≤ 9)",
        estimator=BoundedFilter,
        estimates="location",
        assumes="Good rows with covariance at most σ²I.",
        guarantee="Error O(σ√ε), whatever the dimension.",
        cost="One covariance, then O(nd + d³) a step; O(nd²) a step with weights",
        reference="Li's talk; Diakonikolas, Kamath, Kane, Li, Moitra and Stewart 2017",
        departures="Estimates σ if it is not given. Never keeps under half of the rows. First sets "
        "aside rows a million times too far, which would wreck the sums.",
        replays=True,
    ),
    Entry(
        name="filter-gaussian",
        label="Gaussian filter, as published",
        estimator=GaussianFilter,
        estimates="location",
        assumes="Good rows from N(μ, σ²I), and a known ε.",
        guarantee="Error O(σε√log(1/ε)), whatever the dimension.",
        cost="One covariance, then O(nd + d³) a step",
        reference="Diakonikolas, Kamath, Kane, Li, Moitra and Stewart 2017",
        departures="Estimates σ if it is not given, from the widest direction if the rows are not "
        "spherical. Keeps a tenth of the rows at least. Below 20 columns it uses the tail slack "
        "of 20, without which it might never cut.",
        needs=("eps",),
        replays=True,
    ),
    Entry(
        name="filter-covariance",
        label="Tuned covariance filter",
        estimator=CovarianceFilter,
        estimates="covariance",
        assumes="Bell-shaped good rows with any covariance, and several rows a column.",
        guarantee="None proved. A stop means that no direction found tells the rows from a bell.",
        cost="O(nd²) a step",
        reference="The meta-algorithm of Li's talk, with projection pursuit as its probe",
        departures="Searches single directions and the radius, not all quadratic forms.",
        replays=True,
    ),
)
