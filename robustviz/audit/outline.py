"""The sorted columns of a sample: their quantiles, their levels, and which are continuous."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from robustviz.records import Indices, Mask, Matrix, Vector

# A column is a rating or a code, rather than a measurement, if so few values fill this share of it.
FEW_LEVELS, LEVELS_COVER = 10, 0.95
# One of its values is usual if this share of the rows, and this many, hold it.
USUAL_SHARE, USUAL_ROWS = 0.004, 3
# A column with fewer numbers than this share is left to the test of single cells.
FILLED_SHARE = 0.1


@dataclass(frozen=True)
class Outline:
    ordered: Matrix
    """One column of the table in each row, gaps last."""
    counts: Indices

    @classmethod
    def of(cls, rows: Matrix) -> "Outline":
        ordered = np.sort(rows.T)
        return cls(ordered, np.count_nonzero(ordered == ordered, axis=1))

    def only(self, columns: Indices) -> "Outline":
        return Outline(self.ordered[columns], self.counts[columns])

    def quantiles(self, levels: Vector) -> Matrix:
        """One row for each level; 0 for a column without numbers."""
        place = np.multiply.outer(levels, np.maximum(self.counts - 1, 0))
        below, each = place.astype(np.intp), np.arange(len(self.counts))
        low, high = self.ordered[each, below], self.ordered[each, np.ceil(place).astype(np.intp)]
        return np.where(self.counts > 0, low + (high - low) * (place - below), 0)

    @cached_property
    def medians(self) -> Vector:
        return self.quantiles(np.array([0.5]))[0]

    @cached_property
    def levels(self) -> Indices:
        """The number of distinct values in each column."""
        return np.count_nonzero(self.ordered[:, 1:] > self.ordered[:, :-1], axis=1) + 1

    @cached_property
    def resolution(self) -> Vector:
        """The smallest step between two values of each column."""
        steps = np.diff(self.ordered)
        smallest = np.where(steps > 0, steps, np.inf).min(axis=1, initial=np.inf)
        return np.where(self.levels > 1, smallest, 0)

    @cached_property
    def is_sparse(self) -> Mask:
        """Whether one value, which is then the median, fills more than half of a column."""
        return 2 * np.count_nonzero(self.ordered == self.medians[:, None], axis=1) > self.counts

    def continuous(self, levels: int) -> Indices:
        """The well-filled columns with more than so many values, none in half of the cells."""
        is_filled = self.counts >= FILLED_SHARE * self.ordered.shape[1]
        return np.flatnonzero((self.levels > levels) & ~self.is_sparse & is_filled)

    @cached_property
    def usual(self) -> dict[int, Vector]:
        """The usual values of each column of few levels. The two commonest need only repeat."""
        usual = {}
        for j in np.flatnonzero(self.levels <= FEW_LEVELS + (1 - LEVELS_COVER) * self.counts):
            values, counts = np.unique(self.ordered[j, : self.counts[j]], return_counts=True)
            order = np.argsort(-counts, kind="stable")[:FEW_LEVELS]
            if len(order) and counts[order].sum() >= LEVELS_COVER * counts.sum():
                least = np.full(len(order), max(USUAL_ROWS, USUAL_SHARE * counts.sum()))
                least[:2] = 2
                usual[int(j)] = values[order[counts[order] >= least]]
        return usual
