"""The fast generator's radius: log ξ at evenly spaced quantiles, one for each generated row."""

import math

import numpy as np
from scipy.special import ndtri
from torch import Tensor

from robustviz.gan.game import Game
from robustviz.gan.noise import Noise
from robustviz.gan.optimisers import shortened
from robustviz.gan.radius import MAD_PER_SD, even_levels, log_radii, nearest_dof
from robustviz.records import Vector

RADIUS_RATE = 0.2  # relative to the location's; the radial term is the noisiest
LEARNED_TERMS = 4  # a learned log ξ is its start plus a cubic in a normal variable
CALIBRATION_LEVEL = 0.25  # lower is further from the outliers, and rests on fewer rows
# Outliers blend into a heavy tail, so an outward pull is heeded only within this inner share of
# the law, or within this multiple of the median radius, which takes in all of a light tail.
INNER_SHARE = 0.7
INNER_REACH = 1.4


class QuantileRadius:
    """ξ and A share one scale, so ξ's lower quartile is pinned to that of the standard law."""

    def __init__(self, seen: Vector, d: int, game: Game, batch: int, noise: Noise) -> None:
        """`seen` holds the log radii of the data; a learned law starts as the nearest Student."""
        levels = even_levels(batch)
        normal, law = ndtri(levels), log_radii(levels, d, game.dof)
        self._pin = int(CALIBRATION_LEVEL * batch)
        self._pinned_at = float(law[self._pin])
        self.spread = float(law.std())
        if game.learns_radius:
            mad = float(np.median(np.abs(seen - np.median(seen))))
            self.spread = max(mad / MAD_PER_SD, 0.5 / math.sqrt(d))
            law = log_radii(levels, d, nearest_dof(seen, d))
            law += self._pinned_at - law[self._pin]
        self.typical = float(np.median(law))
        self._log_radii = noise.tensor(law)

        powers = np.vander(normal, LEARNED_TERMS if game.learns_radius else 1)
        self._modes = noise.tensor(np.linalg.qr(powers).Q * self.spread * math.sqrt(batch))
        inner = (levels < INNER_SHARE) | (law < self.typical + math.log(INNER_REACH))
        self._inner = noise.tensor(inner | (game.discriminator_kind != "fast"))

    def misfit(self, seen: Vector) -> float:
        """By how much the lower quartile of the log radii `seen` exceeds this law's."""
        return float(np.quantile(seen, CALIBRATION_LEVEL)) - self._pinned_at

    def quantiles(self) -> Tensor:
        return self._log_radii.exp()

    def step(self, outward: Tensor, rate: float) -> Tensor:
        """Follow the pull on each log radius, and return the factor by which A must grow."""
        heeded = outward * self._inner
        # Outliers can only add to a tail, so an inward pull on it is the clean rows' own.
        heeded = outward.where(outward.sum() < heeded.sum(), heeded)
        push = shortened(heeded @ self._modes * (rate * RADIUS_RATE))
        self._log_radii += self._modes @ push
        drift = self._log_radii[self._pin] - self._pinned_at
        self._log_radii -= drift
        return drift.exp()
