"""The oracle: maximum likelihood on the clean rows, which no estimator can tell from the rest."""

import numpy as np

from robustviz.classical.elliptical import Ellipsoid
from robustviz.records import Matrix

# The iteration ends when no row's weight moves by more than this share of itself.
SETTLED = 1e-3
MAX_ITERATIONS = 100


def maximum_likelihood(rows: Matrix, dof: float) -> Ellipsoid:
    """Of a Student law, by the parameter-expanded EM of Kent, Tyler and Vardi (1994)."""
    if np.isinf(dof):
        return Ellipsoid.of(rows)
    fit, previous = Ellipsoid(np.median(rows, axis=0), np.eye(rows.shape[1])), np.zeros(len(rows))
    for _ in range(MAX_ITERATIONS):
        weights = 1 / (dof + fit.squared_distances(rows))
        weights /= weights.sum()
        if np.allclose(previous, weights, rtol=SETTLED, atol=0):
            break
        centre, previous = weights @ rows, weights
        scaled = (rows - centre) * np.sqrt(weights)[:, None]
        fit = Ellipsoid(centre, scaled.T @ scaled)
    return fit
