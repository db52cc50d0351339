"""The ends and the middle of a covariance's spectrum, with or without forming the matrix."""

from dataclasses import dataclass

import numpy as np

from robustviz.filtering.scores import Distance
from robustviz.moments import Rows, eigenpairs
from robustviz.records import Matrix, Vector

# From this many columns, a dozen passes over the rows cost less than one covariance matrix.
MATRIX_FREE_COLUMNS = 1000
# More passes see an eigenvalue closer to the noise, whose bad rows hardly move the mean.
LANCZOS_PASSES = 12
# The top pair is taken early once its residual is this share of its lead over the next.
CONVERGED = 0.02


@dataclass(frozen=True)
class Spectrum:
    values: Vector
    """Eigenvalues, largest first; without the matrix, a dozen that span them."""
    vectors: Matrix
    sigma: float
    """The standard deviation along a typical direction, which a few attacks leave alone."""


def noise_edge(n: float, d: int) -> float:
    """The top eigenvalue of n rows of N(0, I): Marchenko–Pastur plus 3 Tracy–Widom units."""
    root = np.sqrt(n) + np.sqrt(d)
    return float((root**2 + 3 * root * (n**-0.5 + d**-0.5) ** (1 / 3)) / n)


def spectrum_of(rows: Rows) -> Spectrum:
    d = rows.data.shape[1]
    if d >= MATRIX_FREE_COLUMNS:
        values, vectors = _lanczos(rows)
        radii = Distance(rows.mean, np.ones(d))(rows.some())
        variance = (np.mean(radii**2) - values[0]) / (d - 1)
    else:
        values, vectors = eigenpairs(rows.covariance)
        variance = _middle_variance(values, rows.total)
    if variance <= 1e-12 * values[0]:  # most directions are flat
        variance = values.mean()
    return Spectrum(values, vectors, float(np.sqrt(max(variance, 0))) or 1.0)


def _middle_variance(values: Vector, n: float) -> float:
    """The Marchenko–Pastur median is close to 1 − ratio/3 of its mean."""
    d = len(values)
    rank = int(min(d, max(n - 1, 1)))
    # Of two middle values the lower is taken, which lies about half a level spacing down.
    below_median = 2 / np.sqrt(max(n * d, 16)) * (rank % 2 == 0)
    return float(
        values[rank // 2] / (1 - rank / (3 * max(n, d))) / (1 - below_median) * min(1, n / d)
    )


def _lanczos(rows: Rows) -> tuple[Vector, Matrix]:
    """Ritz pairs from a fixed number of passes.

    ARPACK would insist on converging, which takes hundreds of passes at the edge of the noise.
    """
    basis, images = [], []
    fresh = np.random.default_rng(0).standard_normal(rows.data.shape[1])
    for _ in range(LANCZOS_PASSES):
        basis.append(fresh / np.linalg.norm(fresh))
        images.append(rows.covariance_times(basis[-1]))
        span = np.array(basis)
        values, mixes = eigenpairs(span @ np.array(images).T)
        fresh = images[-1] - (span @ images[-1]) @ span
        fresh -= (span @ fresh) @ span
        residual = np.linalg.norm(fresh) * abs(mixes[-1, 0])
        if residual <= CONVERGED * (values[0] - values[:2][-1]):
            break
    return values, span.T @ mixes
