"""Whether some values stand apart from the rest, by more than a search finds by chance."""

from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln

from robustviz.filtering.cuts import Tails
from robustviz.records import Indices, Mask, Score, Vector

# Distances are in standard deviations of the rest. Lower values catch closer attacks, and remove
# more real minorities.
TAIL_START = 5.0
EMPTY_GAP = 2.0
CLUSTER_DISTANCE = 3.0  # times the sum of the cluster's standard deviation and the rest's
VARIANCE_RATIO = 2.0
TRIM_RATIO = 10.0  # a tail that multiplies the variance by this much holds nearly all of it
FALSE_ALARM = 0.01
LONE_SHARE = 0.01  # so few rows are no group of their own
# The rest of the constants tell a separate group from the end of a long tail. Lower values catch
# more noise in long-tailed data, and trim more real tails.
# A valley holds this many times fewer values than the stretch beyond it, by this many standard
# errors, and its ends are at least this ratio apart.
VALLEY_DEPTH, VALLEY_ERRORS, VALLEY_WIDTH = 3.0, 3.0, 1.1
# A jump is this many times the mean of so many spacings before it: by chance, 1 in 200.
JUMP, JUMP_SPACINGS = 6.0, 20
# Jumps are measured on a scale that turns logarithmic at this many median distances. A pure
# logarithm would take the bulk of a small table for a long tail.
JUMP_OFFSET = 8.0
# A plateau's Hill index exceeds this by so many standard errors. A finite variance needs under 0.5.
PLATEAU_INDEX, PLATEAU_ERRORS = 0.9, 2.0


@dataclass(frozen=True)
class Split:
    """A cut along a score. Evidence above 1 is more than chance explains."""

    score: Score
    cut: Tails | None = None
    evidence: float = 0.0


def best_split(
    score: Score, values: Vector, d: int, blur: float, lone: bool = False, trim: bool = False
) -> Split:
    """The surest way to split off a minority of the values: those farthest from their median.

    They must lie far beyond an empty gap, or double the variance as a cluster or a far group, and
    be no mere end of a long tail.
    `d` is the dimension that was searched for this score; `blur` is added to every variance.
    With `lone`, only a few rows beyond a gap count. With `trim`, a tail may lose what lies beyond
    a gap or holds nearly all of the variance: that moves a mean little, but turns a component.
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
    if apart.any():
        blurred, tried = np.hypot(distances, np.sqrt(blur)).clip(1e-300), sizes[apart]
        separate = _valley(blurred, tried) | _plateau(blurred, tried)
        separate |= gap[apart] & _jump(blurred, tried)
        apart[apart] = separate | (trim & (gap | (ratio >= TRIM_RATIO)))[apart]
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


def step_from_tie(values: Vector) -> float:
    """If most values are one value, as claims are mostly 0, the usual step to the others; else 0.

    The tie has no spread, so without this scale all the others would stand apart.
    """
    steps = np.abs(values - np.median(values))
    steps = steps[steps > 0]
    is_tied = LONE_SHARE * len(values) < len(steps) < len(values) / 2
    return float(np.quantile(steps, 0.25)) if is_tied else 0.0


def _valley(distances: Vector, sizes: Indices) -> Mask:
    """For each size, whether the ascending distances thin out before that many of the last.

    On a log scale even a power law only falls, so a rise is a second population.
    """
    logs, rest = np.log(distances), len(distances) - sizes
    edge = logs[rest]
    width = np.maximum(logs[rest + sizes // 2] - edge, np.log(VALLEY_WIDTH))
    before = rest - np.searchsorted(logs, edge - width)
    beyond = np.searchsorted(logs, edge + width) - rest
    is_sure = beyond - before >= VALLEY_ERRORS * np.sqrt(beyond + before)
    return is_sure & (beyond >= VALLEY_DEPTH * before)


def _plateau(distances: Vector, sizes: Indices) -> Mask:
    """Whether the group's nearer half is scattered as widely as a tail that has no mean."""
    half = sizes // 2
    least = PLATEAU_INDEX * (1 + PLATEAU_ERRORS / np.sqrt(half.clip(1)))
    return (half >= 2) & (_hill_index(np.log(distances), half, sizes - 1) >= least)


def _jump(distances: Vector, sizes: Indices) -> Mask:
    """Whether the step to the group is too long for the tail before it: a few rows' only sign."""
    logs = np.log(distances + JUMP_OFFSET * np.median(distances))
    count = np.clip((len(logs) - sizes) // 2, 1, JUMP_SPACINGS)
    usual = _hill_index(logs, sizes, sizes + count)
    return _hill_index(logs, sizes - 1, sizes) >= (JUMP + np.log(sizes)) * usual


def _hill_index(logs: Vector, start: Indices, stop: Indices) -> Vector:
    """The mean of rank × spacing over a stretch of ranks, counted from the far end.

    In a tail P(X > x) = x^(−1/γ), these products are independent and exponential with mean γ.
    """
    totals = np.r_[0, np.cumsum(np.diff(logs)[::-1] * np.arange(1, len(logs)))]
    return (totals[stop] - totals[start]) / np.maximum(stop - start, 1)


def _running_moments(values: Vector) -> tuple[Vector, Vector]:
    """The mean and variance of the first value, of the first two, and so on."""
    counts = np.arange(1, len(values) + 1)
    means = np.cumsum(values) / counts
    return means, (np.cumsum(values**2) / counts - means**2).clip(0)
