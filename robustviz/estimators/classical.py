"""Means, medians, depth and the classical scatter matrices as scikit-learn estimators."""

from numbers import Real

import numpy as np
from sklearn.utils import check_random_state

from robustviz.classical.depth import deepest_scatter, tukey_median
from robustviz.classical.elliptical import Ellipsoid
from robustviz.classical.frame import round_frame
from robustviz.classical.halves import minimum_determinant, minimum_volume, reweight
from robustviz.classical.halving import halving_location, halving_scatter
from robustviz.classical.kendall import kendall_scatter
from robustviz.classical.medians import geometric_median
from robustviz.classical.tyler import tyler
from robustviz.estimators.base import Entry, Estimator, Seed
from robustviz.moments import Rows, column_medians
from robustviz.records import Matrix

# Past these numbers of columns a fit would take minutes.
MAX_TUKEY_COLUMNS, MAX_DEPTH_COLUMNS, MAX_MCD_COLUMNS = 500, 30, 200


class Location(Estimator):
    """After `fit`: `location_`."""

    def __init__(self, random_state: Seed = None) -> None:
        self.random_state = random_state


class Mean(Location):
    """The sample mean."""

    def _fit(self, data: Matrix) -> None:
        self.location_ = data.mean(axis=0)


class CoordinateMedian(Location):
    """The median of each column."""

    def _fit(self, data: Matrix) -> None:
        self.location_ = column_medians(data)


class GeometricMedian(Location):
    """The point with the least sum of distances to the rows."""

    def _fit(self, data: Matrix) -> None:
        self.location_ = geometric_median(data)


class DimensionHalving(Location):
    """The agnostic mean of Lai, Rao and Vempala."""

    def _fit(self, data: Matrix) -> None:
        self.location_ = halving_location(data)


class TukeyMedian(Location):
    """The deepest point. `exact_` is false beyond two dimensions, where it is approximate."""

    def declines(self, n: int, d: int) -> str | None:
        return _too_few_rows(n, d) or _too_wide(d, MAX_TUKEY_COLUMNS, "its search for directions")

    def _fit(self, data: Matrix) -> None:
        frame = round_frame(data)
        self.exact_ = len(frame.axes) <= 2
        median = tukey_median(frame.rows, check_random_state(self.random_state))
        self.location_ = frame.location(median)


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

    def _fit(self, data: Matrix) -> None:
        rows, n, dof = Rows(data), len(data), self._checked_dof()
        to_scatter = 1 - 2 / dof if dof > 2 else 1
        self.covariance_ = rows.covariance * (to_scatter * n / (n - 1))
        self.location_ = rows.mean


class Kendall(Scatter):
    """Correlations from Kendall's τ, scales from MADs, and the coordinate median."""

    def _fit(self, data: Matrix) -> None:
        rng = check_random_state(self.random_state)
        self.location_, self.covariance_ = kendall_scatter(data, self._checked_dof(), rng)


class FramedScatter(Scatter):
    """Fits an ellipsoid to the rows in a robust round frame, which has no redundant column."""

    def declines(self, n: int, d: int) -> str | None:
        return _too_few_rows(n, d)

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
        return _too_few_rows(n, d) or _too_wide(d, MAX_DEPTH_COLUMNS, "its cost of d⁶")

    def _ellipsoid(self, rows: Matrix, dof: float, rng: np.random.RandomState) -> Ellipsoid:
        return deepest_scatter(rows, dof, rng)


class DimensionHalvingScatter(FramedScatter):
    """Dimension halving on the products of the columns."""

    def _ellipsoid(self, rows: Matrix, dof: float, rng: np.random.RandomState) -> Ellipsoid:
        return halving_scatter(rows, dof, rng)


class TightestHalf(FramedScatter):
    """Reweights a fit to the tightest half; `support_` marks the rows of the final fit."""

    def _fit(self, data: Matrix) -> None:
        self.support_ = np.ones(len(data), bool)
        super()._fit(data)

    def _ellipsoid(self, rows: Matrix, dof: float, rng: np.random.RandomState) -> Ellipsoid:
        fitted, self.support_ = reweight(rows, self._raw(rows, dof, rng), dof)
        return fitted

    def _raw(self, rows: Matrix, dof: float, rng: np.random.RandomState) -> Ellipsoid:
        raise NotImplementedError


class MinimumVolumeEllipsoid(TightestHalf):
    """Rousseeuw's MVE, reweighted."""

    _raw = staticmethod(minimum_volume)


class MinimumCovarianceDeterminant(TightestHalf):
    """scikit-learn's FastMCD, reweighted, in any units."""

    _raw = staticmethod(minimum_determinant)

    def declines(self, n: int, d: int) -> str | None:
        return _too_few_rows(n, d) or _too_wide(d, MAX_MCD_COLUMNS, "FastMCD's many restarts")


def _too_few_rows(n: int, d: int) -> str | None:
    return "needs more rows than columns" if n <= d else None


def _too_wide(d: int, limit: int, cause: str) -> str | None:
    return f"is too slow beyond {limit} columns, because of {cause}" if d > limit else None


ELLIPTICAL = "Elliptical good rows; `dof` sets the scale for a Student law."

ENTRIES = (
    Entry(
        name="mean",
        label="Sample mean",
        estimator=Mean,
        estimates="location",
        assumes="No bad rows.",
        guarantee="Error √(d/n) on clean rows. One bad row can move it anywhere.",
        cost="O(nd)",
        reference="Classical",
        robust=False,
    ),
    Entry(
        name="coordinate-median",
        label="Coordinate median",
        estimator=CoordinateMedian,
        estimates="location",
        assumes="Symmetric columns.",
        guarantee="Error O(√(d/n) + ε√d). Breakdown point 1/2.",
        cost="O(nd log n)",
        reference="Classical",
    ),
    Entry(
        name="geometric-median",
        label="Geometric median",
        estimator=GeometricMedian,
        estimates="location",
        assumes="Good rows symmetric about their centre.",
        guarantee="Error O(√(d/n) + ε√d). Breakdown point 1/2.",
        cost="O(nd) an iteration",
        reference="Weiszfeld 1937; Vardi and Zhang 2000",
    ),
    Entry(
        name="tukey-median",
        label="Tukey median (approximate above 2-D)",
        estimator=TukeyMedian,
        estimates="location",
        assumes="Elliptical good rows.",
        guarantee="The exact median has error O(√(d/n) + ε), the best possible, and breakdown "
        "point 1/3 on symmetric laws. The approximation has no guarantee.",
        cost="O(n log n) a cut in 2-D; O(nd² + nd log n + d³) above. The exact problem is NP-hard",
        reference="Tukey 1975; Chen, Gao and Ren 2018",
        departures="Exact in one and two dimensions. Above, the depth is taken over several "
        "hundred directions or more, some random and some aimed at clusters.",
    ),
    Entry(
        name="dimension-halving",
        label="Dimension halving",
        estimator=DimensionHalving,
        estimates="location",
        assumes="Good rows from N(μ, σ²I).",
        guarantee="Error O(σε√log d).",
        cost="O(nd² + d³)",
        reference="Lai, Rao and Vempala 2016",
        departures="Damps by the median squared distance, and uses the same rows at every level.",
    ),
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
        cost=f"O(nd³ + d⁶); declines beyond {MAX_DEPTH_COLUMNS} columns",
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
        cost="O(nd⁴) up to 20 columns, O(nd²) beyond",
        reference="Lai, Rao and Vempala 2016",
        departures="Works in a robust round frame, truncates by the median distance so that it "
        "needs no ε, and takes its scale from the median distance. Beyond 20 columns the first "
        "cut goes straight to the top 8 axes of the products, so no d² × d² matrix is built.",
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
    Entry(
        name="mve",
        label="Minimum volume ellipsoid",
        estimator=MinimumVolumeEllipsoid,
        estimates="scatter",
        assumes=ELLIPTICAL,
        guarantee="Breakdown point near 1/2, but a tight cluster gives an error that grows with d.",
        cost="O(nd²) a step. The exact problem is NP-hard",
        reference="Rousseeuw 1985",
        departures="Improves random starts, and one start about the median, by concentration "
        "steps. Refits on the rows inside the 97.5% ellipsoid.",
    ),
    Entry(
        name="mcd",
        label="Minimum covariance determinant",
        estimator=MinimumCovarianceDeterminant,
        estimates="scatter",
        assumes=ELLIPTICAL,
        guarantee="Breakdown point near 1/2, but a tight cluster gives an error that grows with d.",
        cost=f"O(nd²) a step, from hundreds of starts; declines beyond {MAX_MCD_COLUMNS} columns",
        reference="Rousseeuw and Van Driessen 1999; scikit-learn's FastMCD",
        departures="Beyond 2,000 rows (or 15 a column) the search sees a subsample, and "
        "concentration steps on all rows follow. Refits on the rows inside the 97.5% ellipsoid.",
    ),
)
