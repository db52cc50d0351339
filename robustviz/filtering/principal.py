"""Leading principal components of a table of any shape."""

import numpy as np
from sklearn.utils.extmath import randomized_svd

from robustviz.moments import eigenpairs
from robustviz.records import Matrix, Vector

# With more rows and more columns than this, an exact decomposition takes seconds.
EXACT_UP_TO = 1000


def principal_axes(data: Matrix, count: int) -> tuple[Vector, Matrix]:
    """The `count` largest variances of the rows, and their unit directions as columns."""
    n, d = data.shape
    centred = data - data.mean(axis=0)
    if d <= min(n, EXACT_UP_TO):
        values, axes = eigenpairs(centred.T @ centred)
        return values[:count].clip(0) / max(n - 1, 1), axes[:, :count]
    if n <= EXACT_UP_TO:
        # The Gram matrix is the smaller one; QR keeps directions of no variance orthonormal.
        values, left = eigenpairs(centred @ centred.T)
        axes = np.linalg.qr(centred.T @ left[:, :count]).Q
    else:
        _, singular, right = randomized_svd(centred, count, n_oversamples=20, random_state=0)
        values, axes = singular**2, right.T
    signs = np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])])
    return values[:count].clip(0) / max(n - 1, 1), axes * signs
