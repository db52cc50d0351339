"""Many leading eigenpairs of a covariance at once. `spectrum` finds the top one more cheaply."""

from dataclasses import dataclass

import numpy as np

from robustviz.moments import Rows, eigenpairs
from robustviz.records import Matrix, Vector

# Up to this many columns, one covariance and its downdates are cheaper than going matrix-free.
MAX_EXPLICIT_COLUMNS = 600
# The Krylov space: a wider block resolves more directions at once, a deeper one weaker spikes.
KRYLOV_WIDTH, KRYLOV_DEPTH = 16, 6


@dataclass(frozen=True)
class LeadingPairs:
    """Eigenpairs of a covariance, largest first, and the mean of any eigenvalues left out."""

    mean: Vector
    values: Vector
    vectors: Matrix
    rest: float


def leading_pairs(rows: Rows) -> LeadingPairs:
    """All eigenpairs of narrow rows; for wide ones the leading few, with no d × d matrix."""
    if rows.data.shape[1] > MAX_EXPLICIT_COLUMNS:
        return _block_lanczos(rows)
    values, vectors = eigenpairs(rows.covariance)
    return LeadingPairs(rows.mean, values, vectors, 0.0)


def _block_lanczos(rows: Rows) -> LeadingPairs:
    """Ritz pairs of the covariance from block Lanczos, at O(nd) a vector."""
    d, mean = rows.data.shape[1], rows.mean
    scaled = rows.data - mean
    scaled *= np.sqrt(rows.weights / rows.total)[:, None]
    block = np.random.default_rng(0).standard_normal((d, KRYLOV_WIDTH))
    basis, images = np.empty((d, 0)), []
    for depth in range(1, KRYLOV_DEPTH + 1):
        for _ in range(2):  # once is not enough for a block that the basis nearly holds
            block = np.linalg.qr(block - basis @ (basis.T @ block)).Q
        basis = np.hstack([basis, block])
        images.append(scaled @ block)
        if depth < KRYLOV_DEPTH:
            block = (images[-1].T @ scaled).T
    projected = np.hstack(images)
    values, vectors = eigenpairs(projected.T @ projected)
    rest = (np.vdot(scaled, scaled) - values.sum()) / max(d - len(values), 1)
    return LeadingPairs(mean, values, basis @ vectors, float(rest))
