"""Whether a split along one direction is two populations, or only skew or a long tail.

Each test gives a clarity, which passes above 1, and the place to cut.
"""

import numpy as np
from scipy.special import ndtr

from robustviz.records import Matrix, Vector

# A valley's floor is this far below its lower peak, as a ratio and in Poisson standard errors.
# Less finds closer groups, and also the lumps of real tables, which come and go with the sample.
VALLEY_DEPTH, VALLEY_ERRORS = 4.0, 3.5
# The search picks a floor that chance has lowered, so it is raised by this many standard errors.
# A floor of a few rows is bare whatever chance did.
DIP_ERRORS, BARE_FLOOR = 2.0, 4
# An empty gap is this many of the bulk's standard deviations wide, before a minority this small
# and no more spread out than this.
GAP_WIDTH, GAP_SHARE, GAP_SPREAD = 4.0, 0.3, 2.0
# A minority may be more spread out if it has this many rows, this many of its own sd beyond.
REMOTE_ROWS, REMOTE_GAP = 6, 3.0
# Two bells need this many rows to be told from one skewed hump, and stand this many sd apart.
# The distance grows with the smaller share, since two equal bells also describe a flat top.
BELL_ROWS, BELL_DISTANCE, BELL_BALANCE = 300, 3.2, 1.6
# The Kolmogorov distance, times √n, up to which two fitted bells describe the rows.
BELL_MISFIT = 0.9
BELL_SPREAD, BELL_ROUNDS, BELL_POINTS = 1.25, 15, 400
# The sides must be this many rounding steps apart.
GRAIN_STEPS = 5.0


def separation(white: Matrix, direction: Vector, cut: float, grain: float) -> tuple[float, float]:
    """The clarity of a split of whitened rows, and where to cut."""
    scores = white @ direction
    side = 1 if np.mean(scores > cut) <= 0.5 else -1
    scores, cut = side * scores, side * cut
    ordered = np.sort(scores)
    below = int(np.searchsorted(ordered, cut, "right"))
    if len(ordered) - below < 2:
        return 0.0, side * cut
    low, high = ordered[below // 2], ordered[(below + len(ordered)) // 2]
    if high - low <= GRAIN_STEPS * grain:
        return 0.0, side * cut
    clarity, place = max(
        _gap(white, scores > cut, ordered, high - low), _valley(ordered, low, high)
    )
    if clarity <= 1:
        clarity, place = max((clarity, place), _two_bells(ordered, below))
    return float(clarity), side * float(place)


def _gap(white: Matrix, is_minor: np.ndarray, ordered: Vector, apart: float) -> tuple[float, float]:
    """A compact minority beyond an empty stretch: the only sign that a few rows can give."""
    below = len(ordered) - int(is_minor.sum())
    gap = ordered[below] - ordered[below - 1]
    clarity = gap / max(GAP_WIDTH * ordered[:below].std(), apart / 2)
    if clarity > 1:
        spread = white[is_minor].var(axis=0, ddof=1).sum()
        compact = spread < GAP_SPREAD * white[~is_minor].var(axis=0, ddof=1).sum()
        is_remote = is_minor.sum() >= REMOTE_ROWS and gap > REMOTE_GAP * ordered[below:].std()
        clarity *= (
            compact or (is_remote and gap > 2 * GAP_WIDTH * ordered[:below].std())
        ) and is_minor.mean() < GAP_SHARE
    return clarity, ordered[below] - gap / 2


def _valley(ordered: Vector, low: float, high: float) -> tuple[float, float]:
    """A dip in the density between the two sides' medians."""
    grid, reach = np.linspace(low, high, 33), (high - low) / 8
    counts = np.searchsorted(ordered, grid + reach) - np.searchsorted(ordered, grid - reach)
    dip, peak = counts.min(), min(counts[0], counts[-1])
    depth = peak / max(dip + DIP_ERRORS * np.sqrt(max(dip - BARE_FLOOR, 0)), 0.5) / VALLEY_DEPTH
    errors = (peak - dip) / np.sqrt(max(peak + dip, 1)) / VALLEY_ERRORS
    floor = grid[counts == dip]
    return min(depth, errors), (floor[(len(floor) - 1) // 2] + floor[len(floor) // 2]) / 2


def _two_bells(ordered: Vector, below: int) -> tuple[float, float]:
    """Two Gaussians that overlap too much for a valley, but describe the rows to within chance."""
    n = len(ordered)
    sides = ordered[:below], ordered[below:]
    means, spreads = np.array([(side.mean(), side.std()) for side in sides]).T
    if (
        n < BELL_ROWS
        or n - below < BELL_ROWS / 10
        or spreads[1] > BELL_SPREAD * spreads[0]
        or not spreads[0]
    ):
        return 0.0, 0.0
    shares = np.array([below, n - below]) / n
    at = (2 * np.arange(BELL_POINTS) + 1) * n // (2 * BELL_POINTS)
    points = ordered[at]
    for _ in range(BELL_ROUNDS):
        spreads = np.maximum(spreads, 1e-3)
        log_density = _log_densities(points, shares, means, spreads)
        minor = 0.5 + np.tanh((log_density[1] - log_density[0]) / 2) / 2
        weights = np.array([1 - minor, minor]) + 1e-12
        totals = weights.sum(axis=1)
        shares, means = totals / BELL_POINTS, weights @ points / totals
        spreads = np.sqrt(np.maximum(weights @ points**2 / totals - means**2, 1e-6))

    fitted = shares @ ndtr((points - means[:, None]) / spreads[:, None])
    misfit = np.abs(fitted - (at + 0.5) / n).max() * np.sqrt(n)
    distance = (means[1] - means[0]) / np.sqrt(np.mean(spreads**2))
    clarity = min(
        distance / (BELL_DISTANCE + BELL_BALANCE * shares.min()),
        BELL_MISFIT / misfit,
        BELL_SPREAD * spreads[0] / spreads[1],
    )
    grid = np.linspace(means[0], means[1], 200)
    log_density = _log_densities(grid, shares, means, spreads)
    return clarity, grid[np.abs(log_density[1] - log_density[0]).argmin()]


def _log_densities(points: Vector, shares: Vector, means: Vector, spreads: Vector) -> Matrix:
    standard = (points - means[:, None]) / spreads[:, None]
    return np.log(shares / spreads)[:, None] - standard**2 / 2
