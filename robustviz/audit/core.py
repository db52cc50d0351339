"""Find the ordinary rows of a sample: a low-volume half, grown by every row that it explains.

This replaces the single reweighting and χ² cut of the MCD, which flag a third of a small table.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import fdtri

from robustviz.audit.gaussian import Gaussian
from robustviz.audit.sampling import evenly, take_rows, times
from robustviz.filtering.pursuit import unit_columns
from robustviz.moments import MAD_TO_SD, column_medians
from robustviz.records import Mask, Matrix, Vector

# The first half is sought among this many rows. From TRIAL_ROWS, only the start that leads after
# TRIAL_STEPS takes all the steps.
POOL_ROWS, STEPS, TRIAL_ROWS, TRIAL_STEPS = 600, 4, 80, 2
# A row joins the fit only within this many times a Gaussian's cut-off. Without a bound, each
# error that is admitted makes the tail look heavier, which admits the next.
REACH = 2.0
# An exact relation is no law if more than this share of otherwise ordinary rows break it.
EXCEPTIONS = 0.06
# Where an irregular table leaves more than MANY_OUT of its rows out, along a few directions, they
# are its structure: the fit grows again, with no bound and with these tails. If more than
# STRUCTURE stays out, it starts from nearly all rows.
MANY_OUT, STRUCTURE, HEAVY_TAIL, STRUCTURE_TAILS = 0.025, 0.1, 20, np.geomspace(2.5, 5, 4)
# In any table, a core smaller than this has stuck to one part of it.
LEAST_KEPT = 2 / 3
# Noise lies this many times further out than the other rows, and leans towards one direction at
# most SCATTER times as much as chance would.
NOISE_RADIUS, SCATTER = 2.5, 1.3
# Structure ends where one row is this many times further out than the row before it.
CLIFF = 10


class Core(NamedTuple):
    kept: Mask
    fit: Gaussian
    tail: float
    """The second degrees of freedom of the F law that the distances follow."""
    stretch: float
    """Brings the median of the kept rows' F ratios to that law's."""
    has_noise: bool = False
    """Whether many rows are left out, and lie in all directions, as no structure would."""


def f_ratios(squared: Vector, cells: Vector | int, m: int, is_member: Mask | None) -> Vector:
    """Distances from a fit of m rows, without the row itself: exactly F for Gaussian rows."""
    ratios = squared * (np.maximum(m - cells, 1) * m / (m * m - 1) / cells)
    if is_member is None:
        return ratios
    left_out = squared * m / np.maximum((m - 1) ** 2 - m * squared, 1e-9)
    return np.where(is_member, left_out * (np.maximum(m - 1 - cells, 1) / cells), ratios)


@dataclass(frozen=True)
class Growth:
    rows: Matrix
    rounding: Vector
    tails: Vector
    """The degrees of freedom to choose from; infinity alone stands for Gaussian rows."""
    alarm: float
    reach: float = REACH

    def core(self, is_small: bool, is_irregular: bool) -> Core:
        """A table with groups or skew `is_irregular`; so is a table whose tail proves heavy."""
        core = self._grow(self._tightest_half())
        if (exceptions := self._exceptions(core.fit)).mean() > EXCEPTIONS:
            core = self._grow(core.kept | exceptions)
        if is_small or core.kept.mean() >= 1 - MANY_OUT:
            return core
        if _is_noise(take_rows(self.rows, ~core.kept), take_rows(self.rows, core.kept)):
            return core._replace(has_noise=True)
        if is_irregular or core.tail < HEAVY_TAIL:
            lenient = replace(self, tails=STRUCTURE_TAILS, reach=np.inf)
            core = lenient._grow(core.kept)
            if core.kept.mean() < 1 - STRUCTURE:
                return lenient._grow(self._nearly_all())
        return core if core.kept.mean() > LEAST_KEPT else self._grow(self._nearly_all())

    def _grow(self, kept: Mask) -> Core:
        """Admit each row that the kept rows explain, and refit, until none is left."""
        while True:
            fit = Gaussian.fit(take_rows(self.rows, kept), self.rounding)
            ratios = f_ratios(fit.squared_distances(self.rows), fit.rank, fit.size, kept)
            tail, stretch = self._tail(np.sort(ratios[kept]), fit.rank)
            laws = np.array([tail, max(fit.size - fit.rank, 1)])
            cutoff, gaussian = fdtri(fit.rank, laws, 1 - self.alarm) / stretch
            new = (ratios <= min(cutoff, self.reach**2 * gaussian)) & ~kept
            if not new.any():
                return Core(kept, fit, tail, stretch)
            kept = kept | new

    def _tail(self, ordered: Vector, rank: int) -> tuple[float, float]:
        """The F law with the kept rows' ratio of a high quantile to the median."""
        m = len(ordered)
        if np.isinf(self.tails[0]):
            return max(m - rank, 1), 1.0
        tails = np.minimum(self.tails, max(m - rank, 1))
        top = m - 1 - max(m // 25, min(3, m // 4))
        median, high = ordered[m // 2] + 1e-12, ordered[top] + 1e-12
        medians = fdtri(rank, tails, 0.5)
        best = np.abs(
            fdtri(rank, tails, (top + 0.7) / (m + 0.4)) / medians - high / median
        ).argmin()
        return tails[best], min(medians[best] / median, 2.0)

    def _tightest_half(self) -> Mask:
        """Three fixed starts, then the MCD's concentration steps."""
        d = self.rows.shape[1]
        pool = take_rows(self.rows, evenly(len(self.rows), max(POOL_ROWS, 10 * d)))
        share = (len(pool) + d + 1) // 2 / len(pool)
        radii = np.square(pool).sum(axis=1)
        starts = [radii]
        for tamed in (np.tanh(pool), pool / np.sqrt(radii + 1e-300)[:, None]):
            scores = times(pool, np.linalg.eigh(tamed.T @ tamed)[1])
            scores = scores - column_medians(scores)
            spread = np.maximum(MAD_TO_SD * column_medians(np.abs(scores)), 1e-4)
            starts.append(np.square(scores / spread).sum(axis=1))

        def concentrate(squared: Vector) -> Gaussian:
            return Gaussian.fit(take_rows(pool, _nearest(squared, share)), self.rounding)

        fits = [concentrate(squared) for squared in starts]
        for step in range(1, STEPS):
            if step == TRIAL_STEPS and len(pool) >= TRIAL_ROWS:
                fits = [min(fits, key=_volume)]
            fits = [concentrate(fit.squared_distances(pool)) for fit in fits]
        return _nearest(min(fits, key=_volume).squared_distances(self.rows), share)

    def _exceptions(self, fit: Gaussian) -> Mask:
        """The rows that are ordinary, but for breaking a relation that the fit obeys exactly."""
        if fit.variances[0] > 1e-2:
            return np.zeros(len(self.rows), bool)
        is_near = fit.widened(1).squared_distances(self.rows) < 10 + 3 * self.rows.shape[1]
        return is_near & (fit.squared_distances(self.rows) > 1e4)

    def _nearly_all(self) -> Mask:
        """All but the furthest few rows, or fewer if a cliff comes first."""
        squared, n = np.square(self.rows).sum(axis=1), len(self.rows)
        ordered = np.sort(squared)[int((1 - STRUCTURE) * n) : int((1 - MANY_OUT) * n) + 1]
        is_last = np.r_[ordered[1:] > CLIFF**2 * ordered[:-1], True]
        return squared <= ordered[is_last.argmax()] * (1 + 1e-6)


def _is_noise(rows: Matrix, kept: Matrix) -> bool:
    """Whether rows lie well outside the kept ones in all directions, and not along a few."""
    own, usual = (np.median(np.linalg.norm(side, axis=1)) for side in (rows, kept))
    if own < NOISE_RADIUS * usual:
        return False
    n, d = rows.shape
    directions = unit_columns(rows.T)
    top = np.linalg.eigvalsh(directions @ directions.T)[-1] / n
    # What uniform directions give (Marchenko and Pastur).
    return d > 2 and top < min(SCATTER * (d**-0.5 + n**-0.5) ** 2, 0.5)


def _volume(fit: Gaussian) -> float:
    return round(fit.log_volume, 6)


def _nearest(squared: Vector, share: float) -> Mask:
    count = min(len(squared), round(share * len(squared)))
    return squared <= np.partition(squared, count - 1)[count - 1] * (1 + 1e-6)
