"""Where a cut starts: at a share of the weight, or where a tail outweighs its bound."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from robustviz.filtering.cuts import Fade
from robustviz.moments import Rows
from robustviz.records import Probe, Vector


@dataclass(frozen=True)
class FadeAbove(Fade):
    """A fade of scores that are never negative, so it has one threshold."""

    @property
    def thresholds(self) -> tuple[float, ...]:
        return (self.start,)


def weighted_quantiles(values: Vector, weights: Vector, shares: list[float]) -> Vector:
    return np.quantile(values, shares, weights=weights, method="inverted_cdf")


def fade_worst(rows: Rows, probe: Probe, share: float, one_sided: bool = False) -> Fade:
    """Fade only the rows with the largest scores, which hold this share of the weight."""
    sizes = np.abs(rows.scores(probe.score)[rows.kept])
    start = float(weighted_quantiles(sizes, rows.weights[rows.kept], [1 - share])[0])
    return FadeAbove(start) if one_sided else Fade(start)


def heavy_tail_start(sizes: Vector, allowed: Callable[[Vector], Vector]) -> float | None:
    """The least T such that a larger share of `sizes` is beyond T than `allowed(T)`, if any."""
    ordered = np.sort(sizes)
    too_heavy = np.arange(len(ordered), 0, -1) / len(ordered) > allowed(ordered)
    return float(np.nextafter(ordered[too_heavy.argmax()], -np.inf)) if too_heavy.any() else None
