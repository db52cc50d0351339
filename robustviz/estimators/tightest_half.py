"""Rousseeuw's MVE and MCD as scikit-learn estimators."""

import numpy as np

from robustviz.classical.elliptical import Ellipsoid
from robustviz.classical.halves import minimum_determinant, minimum_volume, reweight
from robustviz.estimators.base import Entry, too_few_rows, too_wide
from robustviz.estimators.scatters import ELLIPTICAL, FramedScatter
from robustviz.records import Matrix

# Past these numbers of columns a fit would take minutes.
MAX_MVE_COLUMNS, MAX_MCD_COLUMNS = 500, 200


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

    def declines(self, n: int, d: int) -> str | None:
        return too_few_rows(n, d) or too_wide(d, MAX_MVE_COLUMNS, "its many restarts")


class MinimumCovarianceDeterminant(TightestHalf):
    """scikit-learn's FastMCD, reweighted, in any units."""

    _raw = staticmethod(minimum_determinant)

    def declines(self, n: int, d: int) -> str | None:
        return too_few_rows(n, d) or too_wide(d, MAX_MCD_COLUMNS, "FastMCD's many restarts")


ENTRIES = (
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
        cost="O(nd²) a step, from 30 to 500 starts",
        reference="Rousseeuw and Van Driessen 1999; scikit-learn's FastMCD",
        departures="FastMCD sees 500 rows, or 15 a column, and competes with one start about the "
        "median. Concentration steps on all rows follow. Refits on the rows inside the 97.5% "
        "ellipsoid.",
    ),
)
