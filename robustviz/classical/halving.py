"""Dimension halving (Lai, Rao and Vempala 2016), for a location and for a scatter.

Bad rows can move the mean only along directions in which they add variance. So the mean is
trusted on the lower half of the principal axes, and the upper half is a smaller problem.
"""

from collections.abc import Callable

import numpy as np

from robustviz.classical.elliptical import Ellipsoid
from robustviz.classical.medians import about_median
from robustviz.moments import Rows, blocks, column_medians, eigenpairs
from robustviz.records import Matrix, Vector

# Products of columns are skewed, so they are truncated, at this many median distances, and not
# damped. Lower biases clean data; higher lets bad rows pull further.
TRUNCATION = 6.0
# Up to this many columns, and cells of products, all d(d + 1)/2 products are formed and halved.
MAX_EXPLICIT_COLUMNS, MAX_EXPLICIT_CELLS = 20, 5_000_000
# Beyond, subspace iteration finds this many top axes of the products. Each costs 2nd² a pass.
TOP_AXES, PASSES = 8, 3
# A robust mean of products need not be positive definite. In a round frame, a variance under this
# share of the median one is an overshoot.
LEAST_VARIANCE = 0.05


def halving_location(data: Matrix) -> Vector:
    """The mean of spherical Gaussian rows: far rows are damped, and the last axis is a median."""
    rows, origin, unit = about_median(data)
    lower, last, axis = _halve(rows, _damped)
    return origin + unit * (lower + np.median(last) * axis)


def halving_scatter(rows: Matrix, dof: float, rng: np.random.RandomState) -> Ellipsoid:
    """The scatter of roughly round rows, as the robust mean of the products x x'."""
    centre = halving_location(rows)
    centred, (n, d) = rows - centre, rows.shape
    products = d * (d + 1) // 2
    small = d <= MAX_EXPLICIT_COLUMNS and n * products <= MAX_EXPLICIT_CELLS
    explicit = small or products <= TOP_AXES
    shape = _mean_product(centred) if explicit else _mean_product_by_top_axes(centred, rng)
    return Ellipsoid(centre, _positive(shape)).matched(rows, dof)


def _halve(points: Matrix, weigh: Callable[[Vector], Vector]) -> tuple[Vector, Vector, Vector]:
    """The mean on all axes but the last, the points' positions along that one, and the axis."""
    basis = np.eye(points.shape[1])
    estimate = np.zeros(len(basis))
    while len(basis) > 1:
        weighted = Rows(points)
        weighted.reweigh(weigh(_squared_offsets(points)))
        upper, lower = np.array_split(eigenpairs(weighted.covariance)[1].T, 2)
        estimate += (lower @ weighted.mean) @ lower @ basis
        points, basis = points @ upper.T, upper @ basis
    return estimate, points[:, 0], basis[0]


def _squared_offsets(points: Matrix) -> Vector:
    offsets = points - column_medians(points)
    return np.vecdot(offsets, offsets)


def _damped(squares: Vector) -> Vector:
    typical = np.median(squares)
    return np.exp(-squares / typical) if typical > 0 else _truncated(squares)


def _truncated(squares: Vector) -> Vector:
    return (squares <= TRUNCATION**2 * np.median(squares)).astype(float)


def _truncated_mean(points: Matrix) -> Vector:
    lower, last, axis = _halve(points, _truncated)
    return lower + np.average(last, weights=_truncated(_squared_offsets(last[:, None]))) * axis


def _mean_product(centred: Matrix) -> Matrix:
    d = centred.shape[1]
    first, second = np.triu_indices(d)
    # With √2 off the diagonal, distances between products are Frobenius norms.
    weight = np.where(first == second, 1, np.sqrt(2))
    mean = np.empty((d, d))
    products = centred[:, first] * centred[:, second] * weight
    mean[first, second] = mean[second, first] = _truncated_mean(products) / weight
    return mean


def _mean_product_by_top_axes(centred: Matrix, rng: np.random.RandomState) -> Matrix:
    """One cut from all the products to their top axes, which are d × d matrices; then halving."""
    kept = centred[_truncated(np.vecdot(centred, centred) ** 2) > 0]
    d = kept.shape[1]
    mean = kept.T @ kept / len(kept)
    scores = rng.standard_normal((len(kept), TOP_AXES))
    for _ in range(PASSES):
        images = np.stack([(kept.T * each) @ kept for each in (scores - scores.mean(axis=0)).T])
        axes = np.linalg.qr(images.reshape(TOP_AXES, -1).T)[0].T.reshape(-1, d, d)
        scores = _quadratic_forms(kept, axes)
    return mean + np.tensordot(_truncated_mean(scores) - scores.mean(axis=0), axes, 1)


def _quadratic_forms(rows: Matrix, matrices: Matrix) -> Matrix:
    parts = [np.vecdot(rows[block] @ matrices, rows[block]) for block in blocks(*rows.shape)]
    return np.hstack(parts).T


def _positive(shape: Matrix) -> Matrix:
    variances, axes = np.linalg.eigh((shape + shape.T) / 2)
    return (axes * variances.clip(LEAST_VARIANCE * np.median(variances))) @ axes.T
