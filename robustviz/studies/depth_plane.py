"""Depth in two dimensions, where it can be drawn: of points, of covariances, and TV-learning."""

from dataclasses import dataclass

import numpy as np

from robustviz.classical.depth import shares_in_slabs
from robustviz.classical.elliptical import squared_radius_quantile
from robustviz.classical.planar_depth import deepest_region, depth_region, shallowest_side
from robustviz.classical.polygons import ON_LINE, centroid, unit_vectors
from robustviz.classical.tv_learning import Rival, TvLearning
from robustviz.estimators.catalogue import make_estimator
from robustviz.metrics import location_error, scatter_error
from robustviz.records import Matrix, Sample, Vector

DEGREES = np.arange(360)
DIRECTIONS = unit_vectors(np.radians(DEGREES))
REGION_DEPTHS = (0.02, 0.1, 0.2, 0.3, 0.4)
RADII = (0.001, 0.01, 0.03, 0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0)


@dataclass(frozen=True)
class Regions:
    """The polygons of points with at least each depth, and the deepest point."""

    polygons: dict[float, Matrix]
    median: Vector
    depth: float

    @classmethod
    def of(cls, rows: Matrix) -> "Regions":
        most, deepest = deepest_region(rows)
        counts = {depth: int(np.ceil(depth * len(rows))) for depth in REGION_DEPTHS}
        polygons = {
            depth: depth_region(rows, count) for depth, count in counts.items() if count <= most
        }
        return cls(polygons, centroid(deepest), most / len(rows))


@dataclass(frozen=True)
class Sweep:
    """The share of rows in the half-plane through a point, at each degree, and its exact least."""

    point: Vector
    shares: Vector
    depth: float

    @classmethod
    def of(cls, rows: Matrix, point: Vector) -> "Sweep":
        shares = ((rows - point) @ DIRECTIONS.T >= -ON_LINE).mean(axis=0)
        return cls(point, shares, shallowest_side(rows, point)[0] / len(rows))


@dataclass(frozen=True)
class Slabs:
    """A candidate scatter Σ as Γ = βΣ, and the share of rows in its slab at each degree.

    β is the median of x² under the clean law, so the truth's slabs hold half of the clean rows.
    """

    gamma: Matrix
    shares: Vector
    error: float

    @property
    def depth(self) -> float:
        return float(np.minimum(self.shares, 1 - self.shares).min())


def candidate_slabs(sample: Sample, seed: int) -> tuple[Vector, dict[str, Slabs]]:
    """The Tukey median, and about it the deepest scatter, the sample's and the true one."""
    dof = None if np.isinf(sample.dof) else sample.dof
    deepest, usual = (
        make_estimator(name, dof=dof, random_state=seed).fit(sample.data)
        for name in ("covariance-depth", "sample-covariance")
    )
    centred, beta = sample.data - deepest.location_, squared_radius_quantile(0.5, 1, sample.dof)
    scatters = {
        "deepest": deepest.covariance_,
        "sample": usual.covariance_,
        "truth": sample.scatter,
    }
    return deepest.location_, {
        name: Slabs(
            beta * scatter,
            shares_in_slabs(centred, beta * scatter, DIRECTIONS),
            scatter_error(scatter, sample.scatter),
        )
        for name, scatter in scatters.items()
    }


@dataclass(frozen=True)
class TvFit:
    """TV-learning's estimate when rivals stay within `radius`, and its distance from Tukey's."""

    radius: float
    estimate: Vector
    rival: Rival
    gap: float


def tv_fits(rows: Matrix, median: Vector, radii: list[float]) -> dict[float, TvFit]:
    learning, fits = TvLearning(rows), {}
    for radius in radii:
        estimate = learning.estimate(radius)
        rival = learning.best_rival(estimate, radius)
        fits[radius] = TvFit(radius, estimate, rival, location_error(estimate, median))
    return fits
