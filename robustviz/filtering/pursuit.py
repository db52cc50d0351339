"""Projection pursuit: directions along which whitened rows look least Gaussian.

Whitening makes every direction's variance 1, so the top eigenvector says nothing. Bad rows then
show in the third and fourth moments instead.
"""

import numpy as np

from robustviz.records import Matrix

# Fourth-moment eigenvectors taken from each end of the spectrum: more finds more, and is slower.
EXTREME_EIGENVECTORS = 3
FIXED_POINT_STEPS = 10


def unit_columns(vectors: Matrix) -> Matrix:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=0), np.finfo(vectors.dtype).tiny)


def pursuit_directions(white: Matrix, starts: Matrix | None = None) -> Matrix:
    """Candidate unit vectors, as columns, for rows with mean 0 and covariance I.

    The search begins at the skewness vector, the extreme eigenvectors of the fourth-moment
    matrix and any further `starts`. From each it runs two FastICA iterations (Hyvärinen 1999):
    skewness finds small groups, and tanh finds balanced or symmetric ones.
    """
    d = white.shape[1]
    squared_radius = np.vecdot(white, white)
    _, fourth = np.linalg.eigh((white.T * squared_radius) @ white)
    extremes = np.unique(np.arange(-EXTREME_EIGENVECTORS, EXTREME_EIGENVECTORS) % d)
    further = [] if starts is None else [starts]
    begun = unit_columns(np.column_stack([squared_radius @ white, fourth[:, extremes], *further]))

    skewed = balanced = begun
    for _ in range(FIXED_POINT_STEPS):
        skewed = unit_columns(white.T @ np.square(white @ skewed))
        squashed = np.tanh(white @ balanced)
        slope = len(white) - np.square(squashed).sum(axis=0)
        balanced = unit_columns(white.T @ squashed - balanced * slope)
    return np.column_stack([begun, skewed, balanced])
