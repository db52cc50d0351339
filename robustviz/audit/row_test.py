"""The test of a whole row: is its distance from the core more than the table's tail explains?"""

from dataclasses import dataclass

import numpy as np
from scipy.special import fdtri

from robustviz.audit.features import Features
from robustviz.audit.gaussian import Gaussian, fill_gaps, rows_to_fit
from robustviz.audit.outline import FEW_LEVELS, Outline
from robustviz.audit.sampling import Census, among, evenly, take_rows, times
from robustviz.moments import MAD_TO_SD, column_medians
from robustviz.records import Mask, Matrix, Vector

# The chance that a clean Gaussian table shows any outlier by this test.
FALSE_ALARM = 0.02
# The chance of a false alarm for one row that is already suspect, as a member of a small clump.
SUSPECT_ALARM = 0.01
# The degrees of freedom that the tail may have: the fewest decide how heavy a tail is forgiven.
TAILS = np.geomspace(2.5, 500, 24)
# Under this many rows a tail cannot be measured, and is taken as Gaussian.
TAIL_ROWS = 45
# The tail of a small table whose columns are skewed.
SKEWED_TAIL = 5.0
# The core is sought among this many rows. Unless they are few, only the best start takes all steps.
CORE_ROWS, CORE_STEPS, TRIAL_STEPS = 600, 4, 2
# From this many rows, more than STRUCTURE of them left out is structure, and not error. Less is
# enough in a group, which is already a minority, and in a table of skewed columns.
STRUCTURE_ROWS, STRUCTURE, SKEWED_STRUCTURE = 80, 1 / 3, 0.1
# Structure ends where one row is this many times further out than the row before it.
CLIFF = 10
# An exact relation is no law if more than this share of otherwise ordinary rows break it.
EXCEPTIONS = 0.06


@dataclass(frozen=True)
class RowTest:
    features: Features
    fit: Gaussian
    tail: float
    """The F law's second degrees of freedom."""
    stretch: float
    """Brings the median of the kept rows' F ratios to that law's."""
    alarm: float
    """The chance of a false alarm for one row."""
    members: Vector | None
    """The fingerprints of the rows fitted, where a row's pull on its own fit matters."""

    def distances(self, rows: Matrix, fingerprints: Vector | None) -> tuple[Vector, Vector]:
        """Each row's robust distance, about 1 for a typical one, and its number of cells."""
        features = self.features(rows)
        if np.isnan(features).any():
            _, squared, present = self.fit.residuals(features)
        else:
            squared = self.fit.squared_distances(features)
            present = np.full(len(rows), float(self.fit.rank))
        ratios = _f_ratios(squared, present, self.fit.size, among(fingerprints, self.members))
        return np.sqrt(ratios * self.stretch), present

    def cutoff(self, alarm: float | None = None) -> Vector:
        """The distance beyond which a row is an outlier, for each number of cells from 0 up."""
        cells = np.maximum(np.arange(self.fit.rank + 1), 1)
        return np.sqrt(fdtri(cells, self.tail, 1 - (alarm or self.alarm)))

    def excess(
        self, rows: Matrix, fingerprints: Vector | None, alarm: float | None = None
    ) -> Vector:
        """Each row's distance over its cut-off."""
        distances, present = self.distances(rows, fingerprints)
        return distances / self.cutoff(alarm)[present.astype(np.intp)]


def fit_row_test(rows: Matrix, outline: Outline, census: Census) -> RowTest | None:
    """Fit a sample of a population; None if there is too little to fit.

    A low-volume half of the rows is grown by every row that it explains. This replaces the single
    reweighting and χ² cut of the MCD, which flag a third of a small clean table.
    """
    if (features := Features.fit(rows, outline)) is None:
        return None
    bent = features(rows)
    usable = rows_to_fit(bent)
    bent = fill_gaps(take_rows(bent, usable))
    if len(bent) < bent.shape[1] + 4:
        return None
    rounding = None
    if features.components is None:
        steps = outline.resolution[features.columns] / features.unskew.spread
        rounding = np.where(outline.levels[features.columns] > FEW_LEVELS, steps**2 / 12, 0)

    is_skewed = features.unskew.is_skewed_table
    tails = np.minimum(TAILS, SKEWED_TAIL) if is_skewed else TAILS
    if census.table_rows < TAIL_ROWS and not is_skewed:
        tails = np.array([np.inf])
    growth = _Growth(bent, rounding, tails, FALSE_ALARM / census.chances)
    kept, fit, tail, stretch = growth.run(_core(bent, rounding))
    if (exceptions := _exceptions(bent, fit)).mean() > EXCEPTIONS:
        kept, fit, tail, stretch = growth.run(kept | exceptions)
    most_out = SKEWED_STRUCTURE if census.is_group or is_skewed else STRUCTURE
    if census.table_rows >= STRUCTURE_ROWS and 1 - kept.mean() > most_out:
        kept, fit, tail, stretch = growth.run(_wide_start(bent, most_out))
    return RowTest(features, fit, tail, stretch, growth.alarm, census.of(usable, kept))


def _f_ratios(squared: Vector, cells: Vector | int, m: int, is_member: Mask | None) -> Vector:
    """Distances from a fit of m rows, without the row itself: exactly F for Gaussian rows."""
    ratios = squared * (np.maximum(m - cells, 1) * m / (m * m - 1) / cells)
    if is_member is None:
        return ratios
    left_out = squared * m / np.maximum((m - 1) ** 2 - m * squared, 1e-9)
    return np.where(is_member, left_out * (np.maximum(m - 1 - cells, 1) / cells), ratios)


@dataclass(frozen=True)
class _Growth:
    rows: Matrix
    rounding: Vector | None
    tails: Vector
    alarm: float

    def run(self, kept: Mask) -> tuple[Mask, Gaussian, float, float]:
        """Admit each row that the kept rows explain, and refit, until none is left."""
        while True:
            fit = Gaussian.fit(take_rows(self.rows, kept), self.rounding)
            ratios = _f_ratios(fit.squared_distances(self.rows), fit.rank, fit.size, kept)
            tail, stretch = self._tail(np.sort(ratios[kept]), fit.rank)
            new = (ratios * stretch <= fdtri(fit.rank, tail, 1 - self.alarm)) & ~kept
            if not new.any():
                return kept, fit, tail, stretch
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


def _core(rows: Matrix, rounding: Vector | None) -> Mask:
    """A half of the rows with little volume: fixed starts, then the MCD's concentration steps."""
    pool = take_rows(rows, evenly(len(rows), max(CORE_ROWS, 10 * rows.shape[1])))
    share = (len(pool) + pool.shape[1] + 1) // 2 / len(pool)
    radii = np.square(pool).sum(axis=1)
    starts = [radii]
    for tamed in (np.tanh(pool), pool / np.sqrt(radii + 1e-300)[:, None]):
        scores = times(pool, np.linalg.eigh(tamed.T @ tamed)[1])
        scores = scores - column_medians(scores)
        spread = np.maximum(MAD_TO_SD * column_medians(np.abs(scores)), 1e-4)
        starts.append(np.square(scores / spread).sum(axis=1))

    def concentrate(squared: Vector) -> Gaussian:
        return Gaussian.fit(take_rows(pool, _nearest(squared, share)), rounding)

    fits = [concentrate(squared) for squared in starts]
    for step in range(1, CORE_STEPS):
        if step == TRIAL_STEPS and len(pool) >= STRUCTURE_ROWS:
            fits = [min(fits, key=_volume)]
        fits = [concentrate(fit.squared_distances(pool)) for fit in fits]
    return _nearest(min(fits, key=_volume).squared_distances(rows), share)


def _volume(fit: Gaussian) -> float:
    return round(fit.log_volume, 6)


def _exceptions(rows: Matrix, fit: Gaussian) -> Mask:
    """The rows that are ordinary, but for breaking a relation that the fitted ones obey exactly."""
    if fit.variances[0] > 1e-2:
        return np.zeros(len(rows), bool)
    is_near = fit.widened(1).squared_distances(rows) < 10 * rows.shape[1]
    return is_near & (fit.squared_distances(rows) > 1e4)


def _wide_start(rows: Matrix, most_out: float) -> Mask:
    """All but a third of `most_out` of the rows, or fewer if a cliff comes first."""
    squared = np.square(rows).sum(axis=1)
    ordered = np.sort(squared)[
        int((1 - most_out) * len(rows)) : int((1 - most_out / 3) * len(rows)) + 1
    ]
    is_last = np.r_[ordered[1:] > CLIFF**2 * ordered[:-1], True]
    return squared <= ordered[is_last.argmax()] * (1 + 1e-6)


def _nearest(squared: Vector, share: float) -> Mask:
    count = min(len(squared), round(share * len(squared)))
    return squared <= np.partition(squared, count - 1)[count - 1] * (1 + 1e-6)
