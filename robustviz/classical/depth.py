"""The Tukey median and the deepest covariance, over finitely many directions.

Both are one problem. Along a direction u, the rows give values (u'x, or (u'x)²) and a candidate
gives a value that is linear in it (u'm, or u'Γu). Its depth is the smaller share of rows on one
side of that value, along the worst direction. Missing directions can only overstate it.
"""

import numpy as np

from robustviz.classical.elliptical import Ellipsoid, nearest_semidefinite, squared_radius_quantile
from robustviz.classical.frame import unit_rows
from robustviz.classical.planar_depth import planar_median
from robustviz.moments import blocks, subsample
from robustviz.records import Matrix, Vector

# Random directions: this many for each unknown, but at least the minimum. More is nearer the true
# depth, and slower.
DIRECTIONS_PER_UNKNOWN, MIN_DIRECTIONS = 8, 500
# Directions towards rows, each then turned towards the mean of this share of the rows at its end.
ROW_DIRECTIONS, END_SHARE, TURNS = 30, 0.1, 3
# Order statistics kept along each direction, which sets the resolution of a depth.
QUANTILES = 1000
# Cells stop here, so that their squares are finite in single precision.
SINGLE_REACH = 1e15
# Reweightings of the fit: more come nearer the deepest candidate, and take longer.
ITERATIONS = 60
# Under this depth a candidate is still fitted to the middle third, which far rows cannot reach
# before the estimator's own breakdown point.
LEAST_LEVEL = 1 / 3


def tukey_median(rows: Matrix, rng: np.random.RandomState) -> Vector:
    """The deepest point of roughly round, centred rows: exact up to two columns."""
    d = rows.shape[1]
    if d <= 2:
        return planar_median(rows) if d == 2 else np.median(rows, axis=0)
    return deepest_point(rows, search_directions(rows, d, rng))


def deepest_point(rows: Matrix, directions: Matrix) -> Vector:
    """The Tukey median of centred rows, as far as these directions can tell."""
    start = np.zeros(rows.shape[1])
    return _deepest(directions, _quantiles(rows, directions, np.positive), start)


def deepest_scatter(rows: Matrix, dof: float, rng: np.random.RandomState) -> Ellipsoid:
    """The estimate of Chen, Gao and Ren (2018) for roughly round rows, about their Tukey median."""
    centre, d = tukey_median(rows, rng), rows.shape[1]
    centred, (first, second) = rows - centre, np.triu_indices(d)
    directions = search_directions(centred, len(first), rng)
    features = directions[:, first] * directions[:, second] * np.where(first == second, 1, 2)
    beta = squared_radius_quantile(0.5, 1, dof)
    start = squared_radius_quantile(0.5, 1, np.inf) * (first == second)
    deepest = np.empty((d, d))
    entries = _deepest(features, _quantiles(centred, directions, np.square), start)
    deepest[first, second] = deepest[second, first] = entries
    return Ellipsoid(centre, nearest_semidefinite(deepest) / beta)


def shares_in_slabs(centred: Matrix, gamma: Matrix, directions: Matrix) -> Vector:
    """Along each direction u, the share of rows with (u'x)² ≤ u'Γu."""
    inside = (centred @ directions.T) ** 2 <= np.vecdot(directions @ gamma, directions)
    return inside.mean(axis=0)


def search_directions(rows: Matrix, unknowns: int, rng: np.random.RandomState) -> Matrix:
    """Unit vectors as rows: random ones, the axes, and some aimed at clusters.

    In many dimensions every random direction is nearly square to a cluster, and misses it.
    """
    (n, d), count = rows.shape, max(MIN_DIRECTIONS, DIRECTIONS_PER_UNKNOWN * unknowns)
    signs = unit_rows(rows[subsample(n, 100 * max(d, 20))])
    aimed = [signs[rng.randint(len(signs), size=ROW_DIRECTIONS)]]
    for _ in range(TURNS):
        along = aimed[-1] @ signs.T
        at_end = along >= np.quantile(along, 1 - END_SHARE, axis=1, keepdims=True)
        aimed.append(unit_rows(at_end @ signs))
    directions = unit_rows(np.vstack([rng.standard_normal((count, d)), np.eye(d), *aimed]))
    return directions[directions.any(axis=1)]


def _quantiles(rows: Matrix, directions: Matrix, value: np.ufunc) -> Matrix:
    """For each direction, evenly spaced order statistics of the rows' values."""
    n, size = len(rows), min(len(rows), QUANTILES)
    ranks = ((np.arange(size) + 0.5) * n / size).astype(int)
    # Single precision sorts twice as fast, and is far finer than the quantiles.
    columns = rows.T.clip(-SINGLE_REACH, SINGLE_REACH).astype(np.float32)
    batches = (directions[batch].astype(np.float32) for batch in blocks(len(directions), n, 16))
    return np.vstack(
        [np.sort(value(batch @ columns))[:, ranks] for batch in batches], dtype=np.float64
    )


def _deepest(features: Matrix, quantiles: Matrix, start: Vector) -> Vector:
    """The θ that keeps every value features @ θ as near the middle of its quantiles as can be.

    A depth of k asks each value to lie between the k-th smallest and the k-th largest quantile.
    Centring all of them there is a Chebyshev fit, solved by Lawson's reweighted least squares
    while k follows the best depth so far.
    """
    size = quantiles.shape[1]

    def depth(values: Vector) -> int:
        sides = quantiles <= values[:, None], quantiles >= values[:, None]
        return min(np.count_nonzero(side, axis=1).min() for side in sides)

    def deeper(values: Vector, than: int) -> bool:
        """Whether depth(values) > than, at a small part of its cost."""
        return than < size and bool(
            np.all((quantiles[:, than] <= values) & (values <= quantiles[:, -than - 1]))
        )

    best, best_depth, weights = start, depth(features @ start), np.ones(len(features))
    for _ in range(ITERATIONS):
        level = np.clip(best_depth, np.ceil(LEAST_LEVEL * size), size // 2).astype(int)
        low, high = quantiles[:, level - 1], quantiles[:, -level]
        widths = np.maximum(high - low, 1e-3 * (np.median(high - low) or 1))
        design, target = features / widths[:, None], (low + high) / (2 * widths)
        weighted = design * np.sqrt(weights)[:, None]
        theta = np.linalg.solve(weighted.T @ weighted, (weights * target) @ design)
        if deeper(values := features @ theta, best_depth):
            best, best_depth = theta, depth(values)
        weights *= np.abs(design @ theta - target) + 1e-9
        weights = weights / weights.mean() + 1e-4  # the floor lets a direction come back
    return best
