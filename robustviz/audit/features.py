"""What the distance of a whole row is measured on: its continuous columns, unskewed or reduced."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from robustviz.audit.outline import Outline
from robustviz.audit.sampling import times
from robustviz.classical.frame import unit_rows
from robustviz.moments import MAD_TO_SD, column_medians
from robustviz.records import Indices, Matrix, Vector

SKEW_LEVELS = np.array([0.75, 0.85, 0.95])
# A column is unskewed when its skew exceeds this many standard errors. If the
# table's typical column is as skewed as SKEWED_TABLE, that is evidence for all of them.
SKEW_GATE, LEAST_SKEW, SKEWED_TABLE = 5.2, 0.1, 0.45
# The standard error of a Gaussian column's skew, times √n.
SKEW_ERROR = 1.55
# The logarithm bends only between these quantiles, so that a gross error stays far away.
BEND_SHARE = 0.02
LEAST_SLOPE, LEAST_SPREAD = 0.25, 1e-4
# Under this many rows a column, a covariance is too noisy, and components take its place.
ROWS_PER_COLUMN, MOST_COMPONENTS = 3, 10
# Past this many columns they do in any case, so that the time stays linear in the columns.
JOINT_COLUMNS = 200
# A column of few levels is lumpy if its middle 94% is this many times as wide as its middle half.
LUMPY = 4


@dataclass(frozen=True)
class Unskew:
    """Standardises columns, then bends the skewed ones by u → ln(1 + g u) / g."""

    centre: Vector
    spread: Vector
    bend: Vector
    low: Vector
    high: Vector
    is_skewed_table: bool

    @classmethod
    def fit(cls, outline: Outline) -> "Unskew":
        levels = np.r_[SKEW_LEVELS, 1 - SKEW_LEVELS, BEND_SHARE, 1 - BEND_SHARE, 0.5]
        quantiles = outline.quantiles(levels)
        centre = quantiles[-1]
        spread = np.maximum((quantiles[0] - quantiles[3]) / (2 * ndtri(0.75)), LEAST_SPREAD)
        standard = (quantiles - centre) / spread
        upper, lower = np.maximum(standard[:3], 1e-3), np.maximum(-standard[3:6], 1e-3)
        low, high = np.minimum(standard[6], -1e-3), np.maximum(standard[7], 1e-3)
        # Tukey's g: a lognormal column with σ = g has these ratios of half-spreads.
        skew = column_medians(np.log(upper / lower) / ndtri(SKEW_LEVELS)[:, None])
        skew[np.minimum(upper[0], lower[0]) < 0.01] = 0

        typical = float(np.mean(skew.clip(-1.5, 1.5)))
        error = SKEW_ERROR / np.sqrt(np.maximum(outline.counts, 1))
        is_skewed_table = abs(typical) > max(SKEWED_TABLE, 2 * error.mean() / np.sqrt(len(skew)))
        is_bent = np.abs(skew) > np.maximum(LEAST_SKEW, SKEW_GATE * error)
        if is_skewed_table:
            skew = np.where(is_bent, skew, (skew + typical) / 2)
        bend = np.where(is_bent | is_skewed_table, skew, 0)
        bend = bend.clip((LEAST_SLOPE - 1) / high, (LEAST_SLOPE - 1) / low)
        return cls(centre, spread, bend, low, high, is_skewed_table)

    def __call__(self, rows: Matrix) -> Matrix:
        standard = rows - self.centre
        standard /= self.spread
        for j in np.flatnonzero(self.bend):
            inner = standard[:, j].clip(self.low[j], self.high[j])
            slope = 1 + self.bend[j] * inner
            beyond = (standard[:, j] - inner) / np.maximum(slope, 1)
            standard[:, j] = np.log(slope) / self.bend[j] + beyond
        return standard

    def undo(self, bent: Matrix) -> Matrix:
        standard = bent.copy()
        for j in np.flatnonzero(self.bend):
            bend = self.bend[j]
            inner = bent[:, j].clip(*np.log1p(bend * np.array([self.low[j], self.high[j]])) / bend)
            slope = np.exp(bend * inner)
            standard[:, j] = (slope - 1) / bend + (bent[:, j] - inner) * np.maximum(slope, 1)
        return standard * self.spread + self.centre


@dataclass(frozen=True)
class Components:
    """A wide table's spherical principal components (Locantore et al. 1999), and what is left."""

    basis: Matrix
    centre: Vector
    spread: Vector

    @staticmethod
    def are_needed(n: int, d: int) -> bool:
        return d > JOINT_COLUMNS or (n < ROWS_PER_COLUMN * d and d > MOST_COMPONENTS // 2)

    @classmethod
    def fit(cls, standard: Matrix) -> "Components":
        filled = np.nan_to_num(standard)
        signs = unit_rows(filled)
        count = max(1, min(MOST_COMPONENTS, len(standard) // 10))
        if len(signs) < signs.shape[1]:
            basis = signs.T @ np.linalg.eigh(signs @ signs.T)[1][:, : -count - 1 : -1]
            basis = np.linalg.qr(basis)[0]
        else:
            basis = np.linalg.eigh(signs.T @ signs)[1][:, : -count - 1 : -1]
        scores = cls(basis, np.zeros(count + 1), np.ones(count + 1))(standard)
        centre = column_medians(scores)
        spread = MAD_TO_SD * column_medians(np.abs(scores - centre))
        return cls(basis, centre, np.maximum(spread, LEAST_SPREAD))

    def __call__(self, standard: Matrix) -> Matrix:
        is_gap = np.isnan(standard)
        filled = np.where(is_gap, 0, standard)
        for _ in range(20 * is_gap.any()):
            filled = np.where(is_gap, filled @ self.basis @ self.basis.T, standard)
        scores = times(filled, self.basis)
        left = np.square(filled - scores @ self.basis.T).sum(axis=1)
        left /= np.maximum(1 - is_gap.mean(axis=1), 1e-9)
        # The cube root of a sum of squares is nearly Gaussian (Wilson and Hilferty 1931).
        features = (np.column_stack([scores, np.cbrt(left.round(12))]) - self.centre) / self.spread
        features[is_gap.mean(axis=1) > 0.5] = np.nan
        return features


@dataclass(frozen=True)
class Features:
    """Binary and mostly-zero columns are left out: they make the covariance of a core singular."""

    columns: Indices
    unskew: Unskew
    components: Components | None

    @classmethod
    def fit(cls, rows: Matrix, outline: Outline) -> "Features | None":
        columns = outline.continuous(2)
        least, lower, upper, most = outline.quantiles(np.array([0.03, 0.25, 0.75, 0.97]))
        is_lumpy = np.isin(np.arange(len(least)), list(outline.usual))
        is_lumpy &= (outline.levels <= len(rows) / 10) & (most - least > LUMPY * (upper - lower))
        if not len(columns := columns[~is_lumpy[columns]]):
            return None
        features = cls(columns, Unskew.fit(outline.only(columns)), None)
        if Components.are_needed(len(rows), len(columns)):
            return cls(columns, features.unskew, Components.fit(features(rows)))
        return features

    def __call__(self, rows: Matrix) -> Matrix:
        bent = self.unskew(rows.T[self.columns].T)
        return self.components(bent) if self.components else bent
