"""The largest bell curve that fits under a histogram, and the rows in excess of it.

Added rows can only raise a histogram. They drag a median or a MAD, but they cannot drag the
largest bell that fits underneath, so that bell stands for the good rows.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri, xlogy

from robustviz.records import Indices, Vector

# The bell must fit under each of these bins, in its own standard deviations.
FIT_EDGES = np.arange(-3, 3.01, 0.5)
# Excess is sought on these. Finer bins would take rounded values for point masses.
EXCESS_EDGES = np.r_[-np.inf, np.arange(-12, 12.01, 0.1), np.inf]
# A stretch is in excess if it holds this many times the expected count. The low ratio sees broad
# overlaps and forgives a slightly wrong bell; the high ones see spikes and lone far rows.
EXCESS_RATIOS = np.array([[1.25], [2.0], [5.0], [100.0]])
# Misfit is counted on these. The tails are lumped, since a search can always pull out one row.
MISFIT_EDGES = np.r_[-np.inf, np.arange(-3, 3.01, 0.25), np.inf]
# A bell with fewer of the rows than this does not describe the majority, as on a yes/no column.
MIN_BELL_SHARE = 0.45
_NODES, _NODE_WEIGHTS = np.polynomial.hermite_e.hermegauss(9)


@dataclass(frozen=True)
class Bell:
    """`count` rows from a normal law whose scale varies by row, with log-sd `tail`."""

    centre: float
    scale: float
    count: float
    tail: float = 0.0

    def below(self, scores: Vector) -> Vector:
        """How many rows are expected below each score."""
        return self.count * _cdf((scores - self.centre) / self.scale, self.tail)


@dataclass(frozen=True)
class Excess:
    """The cut that thins the rows between `low` and `high` to what the bell has room for.

    Emptying the stretch would take its good rows too, and bias both mean and variance.
    """

    bell: Bell
    low: float
    high: float
    evidence: float
    """The Poisson log-likelihood ratio of the stretch's count against the bell."""

    @property
    def thresholds(self) -> tuple[float, ...]:
        return tuple(end for end in (self.low, self.high) if np.isfinite(end))

    def survival(self, scores: Vector) -> Vector:
        inside = np.flatnonzero((scores >= self.low) & (scores < self.high))
        inside = inside[np.argsort(scores[inside])]
        room = np.floor(self.bell.below(scores[inside]) - self.bell.below(np.array(self.low)))
        # Going up the stretch, a row stays if the bell has an unused place at or below it.
        arrived = np.arange(1, len(inside) + 1)
        seated = arrived + np.minimum.accumulate(np.minimum(room - arrived, 0))
        survival = np.ones(len(scores))
        survival[inside] = np.diff(seated, prepend=0)
        return survival


def fit_bell(ordered: Vector, tail: float = 0.0, max_scale: float = np.inf) -> Bell:
    """The bell with the most rows that fits under the sorted scores, up to counting noise."""
    n, shares = len(ordered), np.diff(_cdf(FIT_EDGES, tail))

    def capacity(centres: Vector, scales: Vector) -> tuple[Vector, Vector]:
        edges = centres[:, None] + scales[:, None] * FIT_EDGES
        counts = np.diff(np.searchsorted(ordered, edges))
        room = ((counts + 2 * np.sqrt(counts) + 2) / shares).min(axis=1)
        return np.minimum(room, n), counts

    # Any two quantiles may be the bell's shoulders, which makes the first search free of units.
    start, width = np.meshgrid(np.linspace(0.02, 0.62, 16), np.linspace(0.3, 0.8, 8))
    left, right = (
        ordered[(np.minimum(q.ravel(), 0.98) * n).astype(int)] for q in (start, start + width)
    )
    centres, scales = (left + right) / 2, np.minimum((right - left) / 2, max_scale)
    room = np.where(scales > 0, capacity(centres, scales)[0], 0)
    best = np.lexsort((scales, room))[-1]  # few rows fit many bells: the widest cuts least
    centre, scale = centres[best], scales[best]
    if not scale > 0:
        return Bell(float(centre), 1.0, 0.0, tail)

    for reach in (0.5, 0.15):
        shift, stretch = (
            grid.ravel() for grid in np.meshgrid(*[np.linspace(-reach, reach, 15)] * 2)
        )
        centres, scales = centre + scale * shift, np.minimum(scale * np.exp(stretch), max_scale)
        room = capacity(centres, scales)[0]
        # Noise flattens the peak to a plateau, whose middle is steadier than its highest point.
        plateau = room >= room.max() * (1 - 1 / np.sqrt(n))
        centre, scale = centres[plateau].mean(), scales[plateau].mean()
    room, counts = capacity(np.array([centre]), np.array([scale]))
    # The room includes an allowance for noise, which the rows really under the bell take back.
    under = np.minimum(counts, EXCESS_RATIOS[0] * room * shares).sum() / shares.sum()
    count = min(room[0], under)
    return Bell(float(centre), float(scale), float(count), tail)


def find_excess(ordered: Vector, bell: Bell) -> Excess:
    """The stretch of the sorted scores that most surely holds more rows than the bell allows."""
    if bell.count < MIN_BELL_SHARE * len(ordered):
        return Excess(bell, 0.0, 0.0, evidence=0.0)
    edges = bell.centre + bell.scale * EXCESS_EDGES
    observed, expected = np.searchsorted(ordered, edges), bell.below(edges)
    # The best stretch for each ratio is the largest rise of this walk.
    walk = observed - EXCESS_RATIOS * expected
    high = (walk - np.minimum.accumulate(walk, axis=1)).argmax(axis=1)
    low = np.where(np.arange(len(edges)) <= high[:, None], walk, np.inf).argmin(axis=1)
    count = observed[high] - observed[low]
    mass = expected[high] - expected[low]
    evidence = _surprise(count, EXCESS_RATIOS[0] * mass)
    # The surest stretch widens to any around it whose further rows are plainly mostly bad.
    surest = evidence.argmax()
    around = (low <= low[surest]) & (high >= high[surest])
    further = _surprise(count - count[surest], 2 * (mass - mass[surest]))
    best = np.argmax(np.where(around, further, 0)) if (further[around] > 3).any() else surest
    return Excess(bell, float(edges[low[best]]), float(edges[high[best]]), float(evidence[surest]))


def _surprise(count: Indices | Vector, allowed: Vector) -> Vector:
    """The Poisson log-likelihood ratio of a count above what is allowed; 0 at or below it."""
    allowed = np.maximum(allowed, 1e-12)
    count = np.maximum(count, allowed)
    return xlogy(count, count / allowed) - count + allowed


def misfit(ordered: Vector, tail: float) -> float:
    """The log-likelihood ratio, less what chance gives, against one bell for all the scores."""
    bell = Bell(ordered.mean(), ordered.std() * np.exp(-(tail**2)), len(ordered), tail)
    if not bell.scale > 0:
        return 0.0
    edges = bell.centre + bell.scale * MISFIT_EDGES
    observed = np.diff(np.searchsorted(ordered, edges))
    expected = np.maximum(np.diff(bell.below(edges)), 1e-12)
    return max(float(xlogy(observed, observed / expected).sum() - (expected > 1).sum() / 2), 0.0)


def _radial_spread(d: int) -> float:
    """The robust standard deviation of log ‖x‖ for d-dimensional Gaussian rows."""
    cube_roots = 1 - 2 / (9 * d) + ndtri([0.25, 0.75]) * np.sqrt(2 / (9 * d))  # Wilson–Hilferty
    return float(1.5 * np.diff(np.log(cube_roots))[0] / (2 * ndtri(0.75)))


def tail_weight(radii: Vector, d: int) -> float:
    """How much the scale varies from row to row, as a log-sd: 0 for Gaussian rows."""
    logs = np.log(np.sort(radii[radii > 0]))
    if len(logs) < len(radii) / 2:
        return 0.0
    bell, gaussian = fit_bell(logs), _radial_spread(d)
    noise = 1 + 5 / np.sqrt(len(logs))
    heavy = bell.count > 0 and bell.scale > 1.1 * noise * gaussian
    return float(np.sqrt(bell.scale**2 - gaussian**2)) if heavy else 0.0


def _cdf(z: Vector, tail: float) -> Vector:
    if tail == 0:
        return ndtr(z)
    return ndtr(z[..., None] * np.exp(-tail * _NODES)) @ (_NODE_WEIGHTS / _NODE_WEIGHTS.sum())
