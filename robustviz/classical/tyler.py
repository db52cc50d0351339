"""Tyler's M-estimator of shape, with the location of Hettmansperger and Randles (2002)."""

import numpy as np
from scipy.linalg import inv

from robustviz.classical.elliptical import Ellipsoid
from robustviz.moments import blocks
from robustviz.records import Matrix, Vector

# The iteration ends when the spatial signs' covariance is this near I, or their mean this near 0.
SETTLED = 1e-6
MAX_ITERATIONS = 200
# A heavy cluster leaves no solution: the shape flattens for ever. It is stopped at this ratio.
MAX_AXIS_RATIO = 1e5
# Rows nearer the centre than this have no direction.
COINCIDENT = 1e-9


def tyler(rows: Matrix, centre: Vector | None = None) -> Ellipsoid:
    """The centre and the shape, of trace d, that make the rows' directions isotropic.

    The centre is estimated unless it is given.
    """
    d = rows.shape[1]
    point, root = np.zeros(d) if centre is None else centre, np.eye(d)
    for _ in range(MAX_ITERATIONS):
        shift, second = _sign_moments(rows, point, inv(root))
        variances, axes = np.linalg.eigh(second)
        if variances[0] <= variances[-1] / MAX_AXIS_RATIO**2:
            break
        variances /= variances.mean()
        change = np.abs(variances - 1).max()
        if centre is None:
            point, change = point + shift @ root, max(change, np.linalg.norm(shift))
        root = (axes * np.sqrt(variances)).T @ root
        root *= np.sqrt(d) / np.linalg.norm(root)
        if change < SETTLED or np.linalg.cond(root) > MAX_AXIS_RATIO:
            break
    return Ellipsoid(point, root.T @ root)


def _sign_moments(rows: Matrix, centre: Vector, whiten: Matrix) -> tuple[Vector, Matrix]:
    """Weiszfeld's step for the whitened rows, and the sum of their spatial signs' squares."""
    d = len(centre)
    pull, weight, second = np.zeros(d), 0.0, np.zeros((d, d))
    for block in blocks(*rows.shape):
        signs = (rows[block] - centre) @ whiten
        lengths = np.sqrt(np.vecdot(signs, signs))
        inverse = 1 / np.maximum(lengths, COINCIDENT)
        signs *= (inverse * (lengths > COINCIDENT))[:, None]
        pull += signs.sum(axis=0)
        weight += inverse.sum()
        second += signs.T @ signs
    return pull / weight, second
