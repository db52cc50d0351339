"""The test of one cell: is it too far from what the row's other cells predict?

A typing error moves one cell. A row's distance spreads that over all its columns, so this test
sees errors that the row test cannot. It works on the values as they are, since a logarithm would
hide a slipped decimal point and break a sum, and on every column, the binary ones too.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtr, ndtri, stdtrit

from robustviz.audit.features import JOINT_COLUMNS
from robustviz.audit.gaussian import Gaussian, fill_gaps, rows_to_fit
from robustviz.audit.outline import Outline
from robustviz.audit.sampling import Census, among, take_rows
from robustviz.records import Mask, Matrix, Vector

# The chance that a clean Gaussian table shows any outlier by this test.
FALSE_ALARM = 0.02
# No cell is guilty within a distance from its prediction that clean Gaussian cells would pass
# this often in a table, kept between these two numbers of standard deviations.
CHANCE_CELLS, LEAST_RESIDUAL = 0.05, (4.0, 5.0)
LEAST_FENCE = 4.5
# A mostly empty column has an uncertain spread, so wider fences: a t law's, down to this.
LEAST_DOF = 10
# A fence lies beyond the residuals' outer quantile, by a power of its ratio to the inner one:
# far out for a long tail, and at the floor for a Gaussian one.
OUTER_SHARE, INNER_TIMES, FENCE_POWER = 0.025, 4, 2.0
# A few-level column whose sd the other columns cut to this share is held to their prediction,
# unless more than EXCEPTIONS of the rows miss it: then the relation is no law.
DETERMINED, EXCEPTIONS = 0.3, 0.015
# In a mostly-zero column, the fence is this many times the residual of a large ordinary amount.
SPARSE_FENCE, LEAST_SPARSE_FENCE = 3.0, 1.2
# A group's few amounts may all be errors, so none counts as larger than this, in the table's sd.
GROUP_AMOUNT = 4.0
PEEL_ROUNDS = 6
# With fewer spare rows than this the other columns predict nothing, and each is judged alone.
SPARE_ROWS = 10


@dataclass(frozen=True)
class CellTest:
    fit: Gaussian | None
    """None where there are too few rows for a regression."""
    centre: Vector
    spread: Vector
    fences: Matrix
    """The largest innocent residual of each column, below and above."""
    least: Vector
    """No fence of a column is ever drawn in further than this."""
    usual: Mapping[int, Vector]
    """For each column of few levels, the values that are never guilty."""
    members: Vector | None

    def residuals(self, rows: Matrix, fingerprints: Vector | None) -> Matrix:
        is_member = among(fingerprints, self.members)
        return _excused(self._studentised(rows, is_member), rows, self.usual)

    def excess(self, rows: Matrix, fingerprints: Vector | None) -> Matrix:
        """Each cell's residual over its fence."""
        return over_fences(self.residuals(rows, fingerprints), self.fences)

    def scaled(self, factor: float) -> "CellTest":
        return replace(self, fences=np.maximum(self.fences * factor, self.least))

    def _studentised(self, rows: Matrix, is_member: Mask | None) -> Matrix:
        if self.fit is None:
            cells = np.nan_to_num((rows - self.centre) / self.spread)
        else:
            cells, squared, present = self.fit.residuals(rows)
            if is_member is not None:
                # Deletion residuals: a row's own pull on a small fit would hide its error.
                m = self.fit.size
                pull = np.where(is_member, 1 - 1 / m - squared / (m - 1), 1)
                spare = np.maximum(m - present - is_member, 1) / (m - 1)
                cells *= np.sqrt(spare / np.maximum(pull, 1e-9))[:, None]
                leverage = np.maximum(squared[:, None] - cells**2, 0) / m
                cells /= np.sqrt(1 + np.minimum(leverage, 1) * ~is_member[:, None])
        return cells


def fit_cell_test(rows: Matrix, outline: Outline, near: Mask, census: Census) -> CellTest:
    """Fit the `near` rows of a sample, peeling off those with a cell beyond its fence."""
    usable, d = rows_to_fit(rows), rows.shape[1]
    observed, kept = take_rows(rows, usable), near[usable]
    is_joint = d <= JOINT_COLUMNS and kept.sum() >= d + SPARE_ROWS
    filled = fill_gaps(observed) if is_joint else observed
    rounding = outline.resolution**2 / 12
    rounding[list(outline.usual)] = 0
    unlawful: set[int] = set()

    for turn in range(1, PEEL_ROUNDS + 1):
        test = _without_fences(take_rows(filled, kept), rounding, is_joint)
        residuals = test._studentised(observed, kept)
        dof = max(kept.sum() - (test.fit.rank if test.fit else 1), 1)
        dof = np.minimum(dof, np.maximum(outline.counts - 1, LEAST_DOF))
        floor = np.maximum(LEAST_FENCE, -stdtrit(dof, FALSE_ALARM / (2 * census.chances * d)))
        fences = _tail_fences(residuals, kept, floor)
        large = np.zeros(d)
        for j in np.flatnonzero(outline.is_sparse):
            amounts = np.abs(observed[:, j] - outline.medians[j])
            large[j] = _large_residual(residuals[:, j], amounts, census.is_group)
        fences = np.where(large > 0, np.maximum(floor, SPARSE_FENCE * large), fences)
        unlawful |= {
            j for j in outline.usual if np.mean(abs(residuals[:, j]) > floor[j]) > EXCEPTIONS
        }
        usual = {
            j: values
            for j, values in outline.usual.items()
            if j in unlawful or not (test.fit and _is_determined(test.fit, j))
        }
        inside = kept & (over_fences(_excused(residuals, observed, usual), fences).max(axis=1) <= 1)
        if turn == PEEL_ROUNDS or inside.sum() == kept.sum() or inside.mean() < 0.5:
            break
        kept = inside

    least = np.clip(-ndtri(CHANCE_CELLS / (2 * census.table_rows * d)), *LEAST_RESIDUAL)
    least = np.maximum(np.minimum(floor, -stdtrit(dof, ndtr(-least))), LEAST_SPARSE_FENCE * large)
    return replace(test, fences=fences, least=least, usual=usual, members=census.of(usable, kept))


def _without_fences(members: Matrix, rounding: Vector, is_joint: bool) -> CellTest:
    present = ~np.isnan(members)
    counts = np.maximum(present.sum(axis=0), 1)
    centre = members.sum(axis=0, where=present) / counts
    spread = np.sqrt(np.square(members - centre).sum(axis=0, where=present) / counts)
    fit = Gaussian.fit(members, rounding) if is_joint else None
    return CellTest(fit, centre, np.maximum(spread, 1e-4), np.empty(0), np.empty(0), {}, None)


def _large_residual(residuals: Vector, amounts: Vector, is_group: bool) -> float:
    """The residual of a large ordinary amount in a mostly-zero column; 0 if there are too few."""
    sizes, amounts = np.abs(residuals[amounts > 0]), amounts[amounts > 0]
    if is_group:
        sizes *= np.minimum(GROUP_AMOUNT / amounts, 1)
    return np.sort(sizes)[-1 - max(1, len(sizes) // 10)] if len(sizes) > 2 else 0


def over_fences(residuals: Matrix, fences: Matrix) -> Matrix:
    return np.maximum(residuals / -fences[0], residuals / fences[1])


def _tail_fences(residuals: Matrix, kept: Mask, floor: Vector) -> Matrix:
    """Extrapolate each column's two tails from two of their quantiles, as for a Pareto law."""
    ordered = np.sort(take_rows(residuals, kept).T)
    m = ordered.shape[1]
    outer = min(max(2, round(OUTER_SHARE * m)), m // 8)
    inner = min(INNER_TIMES * (outer + 1), m // 4)
    far = np.abs(ordered[:, [outer, -1 - outer]]).T
    close = np.maximum(np.abs(ordered[:, [inner, -1 - inner]]).T, 1e-9)
    return np.maximum(far * np.clip(far / close, 1, 3) ** FENCE_POWER, floor)


def _is_determined(fit: Gaussian, j: int) -> bool:
    return bool(np.square(fit.axes[j]) @ fit.variances * fit.precision[j, j] > DETERMINED**-2)


def _excused(residuals: Matrix, rows: Matrix, usual: Mapping[int, Vector]) -> Matrix:
    for j, values in usual.items():
        for value in values:
            residuals[:, j] *= np.abs(rows[:, j] - value) > 1e-9
    return residuals
