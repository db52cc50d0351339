"""Ellipsoids, and the reference law that turns a shape into a scatter.

The reference is the Student law with `dof` degrees of freedom, which is Gaussian if infinite.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.integrate import quad
from scipy.special import fdtri, gammainc, gammaincinv

from robustviz.records import Matrix, Vector

# Variances are held above this share of the largest, so a flat ellipsoid still has distances.
FLATTEST = 1e-14


def squared_radius_quantile(share: float, d: int, dof: float) -> float:
    """The quantile of ‖x‖² under the reference law with scatter I."""
    return float(2 * gammaincinv(d / 2, share) if np.isinf(dof) else d * fdtri(d, dof, share))


def trimmed_variance(share: float, d: int, dof: float) -> float:
    """A column's variance among the `share` of reference rows nearest the centre."""
    if np.isinf(dof):
        return float(gammainc(d / 2 + 1, squared_radius_quantile(share, d, dof) / 2) / share)
    return quad(squared_radius_quantile, 0, share, args=(d, dof))[0] / (share * d)


def nearest_semidefinite(matrix: Matrix) -> Matrix:
    values, vectors = np.linalg.eigh(matrix)
    return (vectors * values.clip(0)) @ vectors.T


@dataclass(frozen=True)
class Ellipsoid:
    """A centre and a scatter matrix, for rows whose columns have similar units."""

    centre: Vector
    scatter: Matrix

    @classmethod
    def of(cls, rows: Matrix) -> "Ellipsoid":
        """The rows' mean, and their covariance divided by n."""
        centre = rows.mean(axis=0)
        centred = rows - centre
        return cls(centre, centred.T @ centred / len(rows))

    @cached_property
    def _axes(self) -> tuple[Vector, Matrix]:
        variances, axes = np.linalg.eigh(self.scatter)
        return np.maximum(variances, FLATTEST * (variances[-1] or 1)), axes

    @property
    def log_determinant(self) -> float:
        return float(np.log(self._axes[0]).sum())

    def squared_distances(self, rows: Matrix) -> Vector:
        variances, axes = self._axes
        whiten = axes / np.sqrt(variances)
        white = rows @ whiten
        white -= self.centre @ whiten
        return np.vecdot(white, white)

    def scaled(self, factor: float) -> "Ellipsoid":
        return Ellipsoid(self.centre, factor * self.scatter)

    def matched(self, rows: Matrix, dof: float) -> "Ellipsoid":
        """This shape, scaled so that the rows' median distance is the reference law's."""
        expected = squared_radius_quantile(0.5, len(self.centre), dof)
        return self.scaled(float(np.median(self.squared_distances(rows))) / expected)
