"""The tightest half of the rows: Rousseeuw's minimum volume ellipsoid and minimum determinant."""

import warnings

import numpy as np
from sklearn.covariance import fast_mcd

from robustviz.classical.elliptical import Ellipsoid, squared_radius_quantile, trimmed_variance
from robustviz.moments import subsample
from robustviz.records import Mask, Matrix

# The search looks at this many rows a column, but at least the minimum; its winner sees them all.
SEARCH_ROWS_PER_COLUMN, MIN_SEARCH_ROWS = 15, 2000
# Beyond 500 rows FastMCD goes from 30 starts to 500, and takes twenty times as long.
MIN_FAST_MCD_ROWS = 500
# Random starts of the MVE: the budget over d², within these limits. In many dimensions a random
# start is never clean, so more of them would buy nothing.
START_BUDGET, MIN_STARTS, MAX_STARTS = 10_000, 10, 200
STEPS_PER_START, FINALISTS, MAX_STEPS = 2, 5, 30
# A concentration step that shrinks the log-determinant less than this, per column, is the last.
SETTLED = 1e-5
# The share of good rows that the final fit keeps.
REWEIGHTED_SHARE = 0.975


def half_size(n: int, d: int) -> int:
    return (n + d + 1) // 2


def concentrate(rows: Matrix, ellipsoid: Ellipsoid, steps: int = MAX_STEPS) -> Ellipsoid:
    """Refit on the nearest half, again and again; the determinant never rises (C-steps)."""
    half, previous = half_size(*rows.shape), np.inf
    for _ in range(steps):
        nearest = np.argpartition(ellipsoid.squared_distances(rows), half - 1)[:half]
        ellipsoid = Ellipsoid.of(rows[nearest])
        if previous - ellipsoid.log_determinant < SETTLED * rows.shape[1]:
            break
        previous = ellipsoid.log_determinant
    return ellipsoid


def log_volume(rows: Matrix, ellipsoid: Ellipsoid) -> float:
    """Up to a constant, that of the ellipsoid once it is inflated to hold half of the rows."""
    n, d = rows.shape
    last = half_size(n, d) - 1
    reach = np.partition(ellipsoid.squared_distances(rows), last)[last]
    return float(ellipsoid.log_determinant + d * np.log(max(reach, 1e-300))) / 2


def minimum_volume(rows: Matrix, dof: float, rng: np.random.RandomState) -> Ellipsoid:
    """The raw MVE of roughly round, centred rows, scaled to the reference law.

    The starts are the ball about the origin and random sets of d + 1 rows.
    """
    searched, d = _searched(rows, MIN_SEARCH_ROWS), rows.shape[1]
    draws = int(np.clip(START_BUDGET // d**2, MIN_STARTS, MAX_STARTS))
    starts = [
        Ellipsoid.of(searched[rng.choice(len(searched), d + 1, replace=False)])
        for _ in range(draws)
    ]
    begun = [concentrate(searched, start, STEPS_PER_START) for start in [_ball(d), *starts]]
    finalists = sorted(begun, key=lambda each: log_volume(searched, each))[:FINALISTS]
    finalists += [concentrate(searched, each) for each in finalists]
    best = min(finalists, key=lambda each: log_volume(searched, each))
    if len(searched) < len(rows):
        best = concentrate(rows, best, STEPS_PER_START)
    # Bad rows raise the median distance, so the scale is matched again without the far ones.
    best = best.matched(rows[_ordinary(rows, best.matched(rows, dof), dof)], dof)
    # The tightest half of a few rows is too tight: Rousseeuw and van Zomeren's correction.
    return best.scaled((1 + 15 / (len(rows) - d)) ** 2)


def minimum_determinant(rows: Matrix, dof: float, rng: np.random.RandomState) -> Ellipsoid:
    """The raw MCD of roughly round, centred rows, scaled to the reference law.

    scikit-learn's FastMCD starts from random halves, which are never clean, so the ball about
    the origin competes with its answer.
    """
    searched, (n, d) = _searched(rows, MIN_FAST_MCD_ROWS), rows.shape
    with warnings.catch_warnings():
        # It warns when rounding raises a flat half's determinant, and keeps the better half.
        warnings.filterwarnings("ignore", "Determinant has increased", RuntimeWarning)
        half = searched[fast_mcd(searched, random_state=rng)[2]]
    finalists = [concentrate(searched, start) for start in (Ellipsoid.of(half), _ball(d))]
    best = concentrate(rows, min(finalists, key=lambda each: each.log_determinant))
    share = half_size(n, d) / n
    return best.scaled(1 / trimmed_variance(share, d, dof)) if share < 1 else best


def reweight(rows: Matrix, raw: Ellipsoid, dof: float) -> tuple[Ellipsoid, Mask]:
    """Refit on all rows that the raw fit finds ordinary: half of the rows is not efficient."""
    kept = _ordinary(rows, raw, dof)
    shrinkage = trimmed_variance(REWEIGHTED_SHARE, rows.shape[1], dof)
    return Ellipsoid.of(rows[kept]).scaled(1 / shrinkage), kept


def _ordinary(rows: Matrix, ellipsoid: Ellipsoid, dof: float) -> Mask:
    distances = ellipsoid.squared_distances(rows)
    limit = squared_radius_quantile(REWEIGHTED_SHARE, rows.shape[1], dof)
    return distances <= max(limit, distances.min())


def _searched(rows: Matrix, least: int) -> Matrix:
    n, d = rows.shape
    return rows[subsample(n, max(least, SEARCH_ROWS_PER_COLUMN * d))]


def _ball(d: int) -> Ellipsoid:
    return Ellipsoid(np.zeros(d), np.eye(d))
