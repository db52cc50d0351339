"""Whether some values stand apart from the rest, by more than a search finds by chance."""

from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln

from robustviz.filtering.cuts import Tails
from robustviz.records import Score, Vector

# Distances are in standard deviations of the rest. Lower values catch closer attacks, and remove
# more real minorities.
TAIL_START = 5.0
EMPTY_GAP = 2.0
CLUSTER_DISTANCE = 3.0  # times the sum of the cluster's standard deviation and the rest's
VARIANCE_RATIO = 2.0
FALSE_ALARM = 0.01
LONE_SHARE = 0.01  # so few rows are no group of their own


@dataclass(frozen=True)
class Split:
    """A cut along a score. Evidence above 1 is more than chance explains."""

    score: Score
    cut: Tails | None = None
    evidence: float = 0.0


def best_split(score: Score, values: Vector, d: int, blur: float, lone: bool = False) -> Split:
    """The surest way to split off a minority of the values: those farthest from their median.

    They must lie far beyond an empty gap, or double the variance as a cluster or a far tail.
    `d` is the dimension that was searched for this score; `blur` is added to every variance.
    With `lone`, only a few rows beyond a gap count.
    """
    n, median = len(values), np.median(values)
    if n < 3:
        return Split(score)
    ordered = (values - median)[np.argsort(np.abs(values - median))]
    distances, sizes = np.abs(ordered), np.arange(1, (n + 1) // 2)
    rest = n - sizes
    spread = np.sqrt(_running_moments(ordered)[1][rest - 1] + blur)
    centre, variance = (moment[sizes - 1] for moment in _running_moments(distances[::-1]))
    ratio = (ordered.var() + blur) / spread**2

    far = distances[rest] >= TAIL_START * spread
    gap = distances[rest] - distances[rest - 1] >= EMPTY_GAP * spread
    cluster = centre >= CLUSTER_DISTANCE * (spread + np.sqrt(variance + blur))
    apart = (far & gap) | ((far | cluster) & (ratio >= VARIANCE_RATIO))
    if lone:
        apart = far & gap & (sizes <= np.ceil(LONE_SHARE * n))
    if not apart.any():
        return Split(score)
    # For a fixed group of Gaussian rows n·log(ratio) is χ² with d degrees; pay for every group.
    groups = gammaln(n + 1) - gammaln(sizes + 1) - gammaln(rest + 1)
    chance = (np.sqrt(d) + np.sqrt(2 * (groups - np.log(FALSE_ALARM)))) ** 2
    gain = n * np.log(ratio)
    best = np.argmax(np.where(apart, gain - chance, -np.inf))
    # The surest group has some of the rest's own tail in it, so cut in the valley just beyond.
    nearest = distances[rest[best] - 1 : rest[best] + sizes[best] // 4 + 1]
    valley = np.diff(nearest).argmax()
    reach = nearest[valley : valley + 2].mean()
    cut = Tails(float(median - reach), float(median + reach))
    return Split(score, cut, float(gain[best] / chance[best]))


def _running_moments(values: Vector) -> tuple[Vector, Vector]:
    """The mean and variance of the first value, of the first two, and so on."""
    counts = np.arange(1, len(values) + 1)
    means = np.cumsum(values) / counts
    return means, (np.cumsum(values**2) / counts - means**2).clip(0)
