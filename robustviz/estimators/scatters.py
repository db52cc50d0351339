"""The classical scatter matrices as scikit-learn estimators."""

from numbers import Real

import numpy as np
from sklearn.utils import check_random_state

from robustviz.classical.depth import deepest_scatter
from robustviz.classical.elliptical import Ellipsoid
from robustviz.classical.frame import round_frame
from robustviz.classical.halving import halving_scatter
from robustviz.classical.kendall import kendall_scatter
from robustviz.classical.tyler import tyler
from robustviz.estimators.base import Entry, Estimator, Seed, too_few_rows, too_wide
from robustviz.moments import Rows
from robustviz.records import Matrix

# Past these numbers of columns a fit would take minutes.
MAX_DEPTH_COLUMNS, MAX_ITERATED_COLUMNS, MAX_KENDALL_COLUMNS = 30, 1000, 2000
ELLIPTICAL = "Elliptical good rows; `dof` sets the scale for a Student law."


class Scatter(Estimator):
    """After `fit`: `location_` and `covariance_`.

    `covariance_` is scaled to be the scatter matrix of a Student law with `dof` degrees of
    freedom, or the covariance of a Gaussian if `dof` is left out.
    """

    def __init__(self, dof: float | None = None, random_state: Seed = None) -> None:
        self.dof, self.random_state = dof, random_state

    def _checked_dof(self) -> float:
        if self.dof is not None and not (isinstance(self.dof, Real) and self.dof > 0):
            raise ValueError(f"dof must be positive, or None for a Gaussian: got {self.dof!r}")
        return np.inf if self.dof is None else float(self.dof)


class SampleCovariance(Scatter):
    """The sample mean and the unbiased covariance. With `dof` ≤ 2 there is no scale to match."""

    def declines(self, n: int, d: int) -> str | None:
        return too_wide(d)

    def _fit(self, data: Matrix) -> None:
        rows, n, dof = Rows(data), len(data), self._checked_dof()
        to_scatter = 1 - 2 / dof if dof > 2 else 1
        self.covariance_ = rows.covariance * (to_scatter * n / (n - 1))
        self.location_ = rows.mean


class Kendall(Scatter):
    """Correlations from Kendall's τ, scales from MADs, and the coordinate median."""

    def declines(self, n: int, d: int) -> str | None:
        return too_wide(d, MAX_KENDALL_COLUMNS, "its many pairs of rows")

    def _fit(self, data: Matrix) -> None:
        rng = check_random_state(self.random_state)
        self.location_, self.covariance_ = kendall_scatter(data, self._checked_dof(), rng)


class FramedScatter(Scatter):
    """Fits an ellipsoid to the rows in a robust round frame, which has no redundant column."""

    def declines(self, n: int, d: int) -> str | None:
        return too_few_rows(n, d) or too_wide(d, MAX_ITERATED_COLUMNS, "its many d × d products")

    def _fit(self, data: Matrix) -> None:
        frame, dof = round_frame(data), self._checked_dof()
        fitted = Ellipsoid(np.zeros(0), np.zeros((0, 0)))
        if len(frame.axes):
            fitted = self._ellipsoid(frame.rows, dof, check_random_state(self.random_state))
        self.location_ = frame.location(fitted.centre)
        self.covariance_ = frame.scatter(fitted.scatter)

    def _ellipsoid(self, rows: Matrix, dof: float, rng: np.random.RandomState) -> Ellipsoid:
        raise NotImplementedError


class Tyler(FramedScatter):
    """Tyler's shape, with the scale at which the median distance is the reference law's."""

    def _ellipsoid(self, rows: Matrix, dof: float, rng: np.random.RandomState) -> Ellipsoid:
        return tyler(rows).matched(rows, dof)


class CovarianceDepth(FramedScatter):
    """The deepest covariance over finitely many directions, about the Tukey median."""

    def declines(self, n: int, d: int) -> str | None:
        return too_few_rows(n, d) or too_wide(d, MAX_DEPTH_COLUMNS, "its cost of d⁶")

    def _ellipsoid(self, rows: Matrix, dof: float, rng: np.random.RandomState) -> Ellipsoid:
        return deepest_scatter(rows, dof, rng)


class DimensionHalvingScatter(FramedScatter):
    """Dimension halving on the products of the columns."""

    def _ellipsoid(self, rows: Matrix, dof: float, rng: np.random.RandomState) -> Ellipsoid:
        return halving_scatter(rows, dof, rng)


ENTRIES = (
    Entry(
        name="sample-covariance",
        label="Sample covariance",
        estimator=SampleCovariance,
        estimates="covariance",
        assumes="No bad rows.",
        guarantee="Error √(d/n) on clean rows. One bad row can move it anywhere.",
        cost="O(nd²)",
        reference="Classical",
        robust=False,
    ),
    Entry(
        name="covariance-depth",
        label="Covariance depth (approximate)",
        estimator=CovarianceDepth,
        estimates="scatter",
        assumes=ELLIPTICAL,
        guarantee="The exact estimate has error O(√(d/n) + ε) in operator norm, the best "
        "possible. The approximation has no guarantee.",
        cost="O(nd³ + d⁶)",
        reference="Chen, Gao and Ren 2018",
        departures="Takes the depth over finitely many directions, about the Tukey median.",
    ),
    Entry(
        name="dimension-halving-scatter",
        label="Dimension halving for scatter",
        estimator=DimensionHalvingScatter,
        estimates="scatter",
        assumes=ELLIPTICAL,
        guarantee="The paper's has error O(√(ε log d)) in Frobenius norm, for Gaussian rows.",
        cost="O(nd⁴) on small tables, O(nd²) on large ones",
        reference="Lai, Rao and Vempala 2016",
        departures="Works in a robust round frame, truncates by the median distance so that it "
        "needs no ε, and takes its scale from the median distance. Beyond 20 columns or five "
        "million products, the first cut goes straight to the top 8 axes of the products, so no "
        "d² × d² matrix is built.",
    ),
    Entry(
        name="tyler",
        label="Tyler's M-estimator",
        estimator=Tyler,
        estimates="shape",
        assumes=ELLIPTICAL,
        guarantee="Equally accurate for every elliptical law. Breakdown point about 1/d.",
        cost="O(nd²) an iteration",
        reference="Tyler 1987; Hettmansperger and Randles 2002",
        departures="Estimates the centre too. The shape is scaled by the median distance.",
    ),
    Entry(
        name="kendall",
        label="Kendall's τ",
        estimator=Kendall,
        estimates="scatter",
        assumes=ELLIPTICAL,
        guarantee="Error O(ε) in each entry, so up to O(εd) in operator norm.",
        cost="O(nd²)",
        reference="Kendall 1938; Lindskog, McNeil and Schmock 2003",
        departures="Beyond 2,000 rows τ is taken over a balanced sample of the pairs of rows, "
        "which adds at most 5% to its variance. Negative eigenvalues are clipped.",
    ),
)
