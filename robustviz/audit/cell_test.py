"""The test of one cell: is it too far from what the row's other cells predict?

A typing error moves one cell. A row's distance spreads that over all its columns, so this test
sees errors that the row test cannot. It works on the values as they are, since a logarithm would
hide a slipped decimal point and break a sum, and on every column, the binary ones too.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtr, ndtri, stdtrit

from robustviz.audit.features import FEW_LEVELS, Outline
from robustviz.audit.gaussian import Gaussian, fill_gaps, rows_to_fit
from robustviz.audit.sampling import take_rows
from robustviz.records import Mask, Matrix, Vector

# The chance that a clean Gaussian table shows any outlier by this test.
FALSE_ALARM = 0.02
# No cell is guilty within a distance from its prediction that clean Gaussian cells would pass
# this often in a table, kept between these two numbers of standard deviations.
CHANCE_CELLS, LEAST_RESIDUAL = 0.05, (4.0, 5.0)
LEAST_FENCE = 4.5
# A fence lies beyond the residuals' outer quantile, by a power of its ratio to the inner one:
# far out for a long tail, and at the floor for a Gaussian one.
OUTER_SHARE, INNER_TIMES, FENCE_POWER = 0.025, 4, 2.0
# A few-level column whose sd the other columns cut to this share is held to their prediction.
DETERMINED = 0.3
# In a mostly-zero column, the fence is this many times the residual of a large ordinary amount.
SPARSE_FENCE = 4.0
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
    least: float
    """No fence is ever drawn in further than this."""
    usual: Matrix
    """For a column of few levels, the lowest and highest ordinary one; these are never guilty."""
    members: Vector | None

    def residuals(self, rows: Matrix, fingerprints: Vector | None) -> Matrix:
        is_member = None
        if self.members is not None and fingerprints is not None:
            is_member = np.isin(fingerprints, self.members)
        return self._studentised(rows, is_member)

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
        for j in np.flatnonzero(self.usual[0] <= self.usual[1]):
            cells[:, j] *= (rows[:, j] < self.usual[0, j]) | (rows[:, j] > self.usual[1, j])
        return cells


def fit_cell_test(
    rows: Matrix, outline: Outline, near: Mask, fingerprints: Vector | None, n: int, whole: int
) -> CellTest:
    """Fit the `near` rows of a sample, peeling off those with a cell beyond its fence."""
    usable = rows_to_fit(rows)
    observed = take_rows(rows, usable)
    filled, kept = fill_gaps(observed), near[usable]
    d, levels = rows.shape[1], outline.levels
    rounding = np.where(levels > FEW_LEVELS, outline.resolution**2 / 12, 0)
    usual = _usual_levels(outline)
    sparse = np.setdiff1d(np.flatnonzero(levels > 2), outline.continuous(0))
    modes = outline.quantiles(np.array([0.5]))[0]

    for _ in range(PEEL_ROUNDS):
        members = take_rows(filled, kept)
        fit = Gaussian.fit(members, rounding) if len(members) >= d + SPARE_ROWS else None
        spread = np.maximum(members.std(axis=0), 1e-4)
        exempt = usual if fit is None else np.where(_is_determined(fit), np.nan, usual)
        test = CellTest(fit, members.mean(axis=0), spread, np.ones((2, d)), 0, exempt, None)
        residuals = test._studentised(observed, kept)
        dof = max(len(members) - (fit.rank if fit else 1), 1)
        floor = max(LEAST_FENCE, -stdtrit(dof, FALSE_ALARM / (2 * max(n, whole / 2) * d)))
        fences = _tail_fences(residuals, kept, floor)
        for j in sparse:
            amounts = np.sort(np.abs(residuals[np.abs(observed[:, j] - modes[j]) > 0, j]))
            if len(amounts) > 2:
                large = amounts[-1 - max(1, len(amounts) // 10)]
                fences[:, j] = np.maximum(fences[:, j], SPARSE_FENCE * large)
        is_out = over_fences(residuals, fences).max(axis=1) > 1
        if not (is_out & kept).any() or (kept & ~is_out).mean() < 0.5:
            break
        fitted, kept = kept, kept & ~is_out
    else:
        kept = fitted

    least = np.clip(-ndtri(CHANCE_CELLS / (2 * whole * d)), *LEAST_RESIDUAL)
    least = min(floor, -stdtrit(dof, ndtr(-least)))
    identities = None if fingerprints is None else fingerprints[usable][kept]
    return CellTest(test.fit, test.centre, test.spread, fences, least, test.usual, identities)


def over_fences(residuals: Matrix, fences: Matrix) -> Matrix:
    return np.maximum(residuals / -fences[0], residuals / fences[1])


def _tail_fences(residuals: Matrix, kept: Mask, floor: float) -> Matrix:
    """Extrapolate each column's two tails from two of their quantiles, as for a Pareto law."""
    ordered = np.sort(take_rows(residuals, kept).T)
    m = ordered.shape[1]
    outer = min(max(2, round(OUTER_SHARE * m)), m // 8)
    inner = min(INNER_TIMES * (outer + 1), m // 4)
    far = np.abs(ordered[:, [outer, -1 - outer]]).T
    close = np.maximum(np.abs(ordered[:, [inner, -1 - inner]]).T, 1e-9)
    return np.maximum(far * np.clip(far / close, 1, 3) ** FENCE_POWER, floor)


def _is_determined(fit: Gaussian) -> Mask:
    variances = np.square(fit.axes) @ fit.variances
    return variances * np.diag(fit.precision) > DETERMINED**-2


def _usual_levels(outline: Outline) -> Matrix:
    """The range of each few-level column's ordinary values; an empty one for other columns.

    It starts from the two commonest levels, and takes in each level that lies no further
    outside than the range is wide.
    """
    usual = np.array([[np.inf], [-np.inf]]).repeat(len(outline.counts), axis=1)
    for j in np.flatnonzero((outline.levels <= FEW_LEVELS) & (outline.counts > 0)):
        values, counts = np.unique(outline.ordered[j, : outline.counts[j]], return_counts=True)
        commonest = np.argsort(-counts, kind="stable")[:2]
        inside = values[commonest[counts[commonest] >= min(2, counts.max())]]
        for _ in values:
            low, high = inside.min(), inside.max()
            reach = 1.001 * (high - low)
            inside = values[(values >= low - reach) & (values <= high + reach)]
        usual[:, j] = inside.min(), inside.max()
    return usual
