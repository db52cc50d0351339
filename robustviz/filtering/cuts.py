"""Ways to remove or down-weight rows, given their scores."""

from dataclasses import dataclass

import numpy as np

from robustviz.records import Vector


@dataclass(frozen=True)
class Tails:
    """Remove the rows below `low` or above `high`."""

    low: float = -np.inf
    high: float = np.inf

    @property
    def thresholds(self) -> tuple[float, ...]:
        return tuple(end for end in (self.low, self.high) if np.isfinite(end))

    def survival(self, scores: Vector) -> Vector:
        return ((scores >= self.low) & (scores <= self.high)).astype(float)


@dataclass(frozen=True)
class Fade:
    """Multiply the weights by 1 − τ/τmax, with τ the squared score; spare scores under `start`."""

    start: float = 0.0

    @property
    def thresholds(self) -> tuple[float, ...]:
        return (-self.start, self.start) if self.start else ()

    def survival(self, scores: Vector) -> Vector:
        size = np.abs(scores)
        return np.where(size >= self.start, 1 - (size / size.max()) ** 2, 1)


@dataclass(frozen=True)
class Lottery:
    """Remove each row with probability τ/τmax, with τ the squared score."""

    seed: int
    thresholds: tuple[float, ...] = ()

    def survival(self, scores: Vector) -> Vector:
        draws = np.random.default_rng(self.seed).random(len(scores))
        return (draws < Fade().survival(scores)).astype(float)
