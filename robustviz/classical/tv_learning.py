"""TV-learning of the centre of N(m, I) in the plane (Gao, Liu, Yao and Zhu 2018).

The rival N(m + 2h·u, I) has the larger density where u'(x − m) ≥ h, and the model gives that
half-plane the chance 1 − Φ(h). The loss of m is the most by which the rows' share exceeds that
chance, over all rivals within r. As r → 0 it becomes 1/2 − depth(m).
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from robustviz.classical.polygons import box, centroid, clip_by_all, unit_vectors
from robustviz.records import Matrix, Vector

DIRECTIONS = unit_vectors(np.radians(np.arange(360)))
# The least loss is found to within 2⁻¹⁴, far below the share of one row.
BISECTIONS = 14


@dataclass(frozen=True)
class Rival:
    """The centre that does best against a model, and the excess share of rows on its side."""

    centre: Vector
    direction: Vector
    loss: float


class TvLearning:
    def __init__(self, rows: Matrix) -> None:
        self._farthest_first = -np.sort(-DIRECTIONS @ rows.T)
        self._shares = np.arange(1, len(rows) + 1) / len(rows)
        self._box = box(rows.min(axis=0), rows.max(axis=0))

    def best_rival(self, centre: Vector, radius: float) -> Rival:
        """A best rival has its boundary on a row, unless the radius stops it first."""
        ahead = self._farthest_first - (DIRECTIONS @ centre)[:, None]
        halves = ahead.clip(0, radius / 2)
        excess = np.where(ahead >= 0, self._shares - ndtr(-halves), -np.inf)
        best = np.unravel_index(excess.argmax(), excess.shape)
        direction = DIRECTIONS[best[0]]
        return Rival(centre + 2 * halves[best] * direction, direction, float(excess[best]))

    def region(self, loss: float, radius: float) -> Matrix:
        """The centres with at most this loss.

        The k-th farthest row along u must lie within the h at which 1 − Φ(h) = k/n − loss,
        wherever that h is within reach of a rival.
        """
        chances = self._shares - loss
        first, last = np.searchsorted(chances, [ndtr(-radius / 2), 0.5], "right")
        ranks = slice(first, last + 1)
        reach = -ndtri(np.minimum(chances[ranks], 0.5))
        least = (self._farthest_first[:, ranks] - reach).max(axis=1, initial=-np.inf)
        return clip_by_all(self._box, -DIRECTIONS, -least)

    def estimate(self, radius: float) -> Vector:
        """The centre of gravity of the centres with the least loss."""
        too_low, reached, region = -0.5, 1.0, self._box
        for _ in range(BISECTIONS):
            loss = (too_low + reached) / 2
            if len(found := self.region(loss, radius)):
                reached, region = loss, found
            else:
                too_low = loss
        return centroid(region)
