"""The geometric median, and the robust spread of each column."""

import numpy as np

from robustviz.moments import blocks, column_medians, subsample
from robustviz.records import Matrix, Vector

# Cells stop this many spreads from the centre, so that even their fourth powers stay finite.
FARTHEST_CELL = 1e30
# In spreads: a row this near the iterate sits on it, and a step this short ends the search.
COINCIDENT, SETTLED = 1e-7, 1e-9
MAX_ITERATIONS = 500


def typical_size(centred: Matrix) -> Vector:
    """Each column's median absolute value; among the non-zero ones where most are zero."""
    sizes = np.abs(centred)
    typical = column_medians(sizes)
    for column in np.flatnonzero((typical == 0) & sizes.any(axis=0)):
        typical[column] = np.median(sizes[sizes[:, column] > 0, column])
    return typical


def in_units(centred: Matrix, unit: Vector | float) -> Matrix:
    with np.errstate(over="ignore"):
        scaled = centred / unit
    return scaled.clip(-FARTHEST_CELL, FARTHEST_CELL, out=scaled)


def about_median(data: Matrix) -> tuple[Matrix, Vector, float]:
    """The rows about a rough coordinate median in one unit for all columns, and those two."""
    pilot = data[subsample(len(data))]
    origin = column_medians(pilot)
    unit = float(typical_size(pilot - origin).max()) or 1.0
    rows = np.empty(data.shape)
    for block in blocks(*data.shape):
        rows[block] = in_units(data[block] - origin, unit)
    return rows, origin, unit


def geometric_median(data: Matrix) -> Vector:
    """The point with the least sum of distances to the rows.

    Weiszfeld's iteration, with the step of Vardi and Zhang (2000) for an iterate on a row.
    """
    rows, origin, unit = about_median(data)
    squares, point = np.vecdot(rows, rows), np.zeros(rows.shape[1])
    for _ in range(MAX_ITERATIONS):
        pull, weight, held_by = _pull(rows, squares, point)
        force = np.linalg.norm(pull)
        if force <= held_by:
            break
        step = (1 - held_by / force) * pull / weight
        point += step
        if np.linalg.norm(step) < SETTLED:
            break
    return origin + unit * point


def _pull(rows: Matrix, squares: Vector, point: Vector) -> tuple[Vector, float, int]:
    """The sums of the unit vectors to the rows and of 1/distance, and the rows on the point."""
    weighted, weight, held_by = np.zeros(len(point)), 0.0, 0
    for block in blocks(*rows.shape):
        distances = np.sqrt((squares[block] - 2 * (rows[block] @ point) + point @ point).clip(0))
        apart = distances > COINCIDENT
        weights = apart / np.maximum(distances, COINCIDENT)
        weighted += weights @ rows[block]
        weight += weights.sum()
        held_by += int(np.count_nonzero(~apart))
    return weighted - weight * point, weight, held_by
