"""A quadratic form as a score, for the filters that look at more than one direction."""

from dataclasses import dataclass

import numpy as np

from robustviz.moments import blocks
from robustviz.records import Matrix, Vector


@dataclass(frozen=True)
class Quadratic:
    """z' form z + slope' z − offset, where z is x − centre, or only its `columns`."""

    centre: Vector
    form: Matrix
    offset: float
    label: str
    columns: tuple[int, ...] | None = None
    slope: Vector | float = 0.0

    def __call__(self, data: Matrix) -> Vector:
        chosen = slice(None) if self.columns is None else list(self.columns)
        values = np.empty(len(data))
        with np.errstate(over="ignore", invalid="ignore"):
            for block in blocks(len(data), len(self.form)):
                centred = data[block, chosen] - self.centre[chosen]
                values[block] = np.vecdot(centred @ self.form + self.slope, centred)
        return values - self.offset
