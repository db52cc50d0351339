"""Ways to give each row one number."""

from dataclasses import dataclass

import numpy as np

from robustviz.moments import blocks
from robustviz.records import Matrix, Vector

# Distances stop here, so that a cell of 1e308 is far away, and not infinite or undefined.
FARTHEST = 1e100


@dataclass(frozen=True)
class Projection:
    """(x − centre) · axis."""

    centre: Vector
    axis: Vector
    label: str = "Position along the top eigenvector"

    def __call__(self, data: Matrix) -> Vector:
        with np.errstate(over="ignore", invalid="ignore"):
            return data @ self.axis - self.centre @ self.axis


@dataclass(frozen=True)
class Distance:
    """The length of (x − centre) times `metric`: a matrix, or one factor a column."""

    centre: Vector
    metric: Matrix | Vector
    label: str = "Distance from the centre"

    def __call__(self, data: Matrix) -> Vector:
        squares = np.empty(len(data))
        with np.errstate(over="ignore", invalid="ignore"):
            for block in blocks(*data.shape):
                centred = data[block] - self.centre
                if self.metric.ndim == 1:
                    squares[block] = np.square(centred, out=centred) @ self.metric**2
                else:
                    mapped = centred @ self.metric
                    squares[block] = np.vecdot(mapped, mapped)
        return np.fmin(np.sqrt(squares), FARTHEST)
