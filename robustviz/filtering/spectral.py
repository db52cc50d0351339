"""What the mean filters share: the top eigenvector as a probe, and a scale to judge it by."""

import numpy as np

from robustviz.filtering.bell import fit_bell
from robustviz.filtering.far import largest
from robustviz.filtering.pursuit import unit_columns
from robustviz.filtering.scores import FARTHEST, Projection
from robustviz.moments import Rows, eigenpairs
from robustviz.records import Matrix, Probe, Vector

SCALE_ROWS = 10_000
SCALE_DIRECTIONS = 15


def top_eigenvector_probe(
    rows: Rows, values: Vector, vectors: Matrix, sigma: float, bound: float
) -> Probe:
    """The probe for these eigenpairs of the rows' covariance, in units of `sigma`."""
    mean, top = rows.mean, vectors[:, 0].copy()
    score = Projection(mean, top / sigma)
    return Probe(score, mean, largest(values) / sigma**2, bound, direction=top)


def spread_along(rows: Rows, directions: Matrix) -> Vector:
    """The standard deviation of the good rows along each column of `directions`."""
    projections = np.sort(((rows.some(SCALE_ROWS) - rows.origin) @ directions).T)
    bells = [fit_bell(ordered) for ordered in projections]
    return np.array(
        [b.scale if b.count else t.std() for b, t in zip(bells, projections, strict=True)]
    )


def estimate_sigma(rows: Rows) -> float:
    """The good rows' standard deviation along a typical direction, which an attack hardly moves."""
    directions = np.random.default_rng(0).standard_normal((rows.data.shape[1], SCALE_DIRECTIONS))
    return float(np.median(spread_along(rows, unit_columns(directions)))) or 1.0


def widest_sigma(rows: Rows) -> float:
    """A robust stand-in for the σ that bounds the good rows' spread in every direction."""
    centred = rows.some() - rows.origin
    signs = unit_columns(centred.T.clip(-FARTHEST, FARTHEST)).T
    principal = eigenpairs(signs.T @ signs)[1][:, :3]  # unit rows: no far row can own an axis
    return max(estimate_sigma(rows), float(spread_along(rows, principal).max()))
