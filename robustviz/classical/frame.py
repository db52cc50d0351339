"""Robust coordinates in which the rows are roughly round, so that no estimator meets units."""

from dataclasses import dataclass

import numpy as np

from robustviz.classical.medians import geometric_median, in_units, typical_size
from robustviz.moments import MAD_TO_SD, column_medians, eigenpairs
from robustviz.records import Matrix, Vector

# An axis with less than this share of the largest one's variance is rounding error.
NULL_AXIS = 1e-13


@dataclass(frozen=True)
class Frame:
    """data = centre + rows @ axes. Constant and redundant columns leave no axis."""

    rows: Matrix
    centre: Vector
    axes: Matrix

    def location(self, point: Vector) -> Vector:
        """A point of the frame, or several as rows, in the data's coordinates."""
        return self.centre + point @ self.axes

    def scatter(self, matrix: Matrix) -> Matrix:
        """A scatter matrix of the frame in the data's coordinates."""
        scatter = self.axes.T @ matrix @ self.axes
        return (scatter + scatter.T) / 2


def unit_rows(rows: Matrix) -> Matrix:
    """Each row's spatial sign; a zero row stays zero."""
    return rows / np.maximum(np.sqrt(np.vecdot(rows, rows)), 1e-300)[:, None]


def round_frame(data: Matrix) -> Frame:
    """Spherical principal axes (Locantore et al. 1999) of the scaled columns, each of unit MAD."""
    origin = column_medians(data)
    rows = data - origin
    units = typical_size(rows)
    rows = in_units(rows, np.where(units > 0, units, 1))
    # Unlike the coordinate median, this centre obeys every linear identity among the columns.
    centre = geometric_median(rows)
    rows -= centre
    signs = unit_rows(rows)
    variances, axes = eigenpairs(signs.T @ signs)
    axes = axes[:, variances > NULL_AXIS * variances[0]]
    rows = rows @ axes
    middle = column_medians(rows)
    rows -= middle
    spreads, centre = MAD_TO_SD * typical_size(rows), centre + axes @ middle
    return Frame(in_units(rows, spreads), origin + units * centre, (axes * spreads).T * units)
