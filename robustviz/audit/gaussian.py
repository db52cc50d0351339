"""A Gaussian fit that judges a row on the cells that it has."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from robustviz.audit.outline import Outline
from robustviz.audit.sampling import take_rows, times
from robustviz.records import Indices, Mask, Matrix, Vector

# The least variance in any direction, in standard units. With it collinear columns are harmless,
# and a row that breaks their identity stands out.
VARIANCE_FLOOR = 1e-8
# With this share of the rows complete, a fit does without the others.
COMPLETE_SHARE = 0.9
FILL_ROUNDS = 8
# A column with fewer numbers in the sample takes its spread from the whole table.
FEW_CELLS = 30
GAP_BATCH_CELLS = 1_000_000


class Residuals(NamedTuple):
    """How far rows lie from a fit."""

    cells: Matrix
    """Each cell minus what the row's other cells predict, in standard deviations; 0 at gaps."""
    squared: Vector
    """Each row's squared Mahalanobis distance, over the cells that it has."""
    present: Vector
    """The number of independent cells behind that distance."""


@dataclass(frozen=True)
class Gaussian:
    centre: Vector
    variances: Vector
    axes: Matrix
    """The covariance's eigenvectors, as columns; `variances` are its eigenvalues."""
    precision: Matrix
    rank: int
    size: int
    """The number of rows fitted."""

    @classmethod
    def fit(cls, rows: Matrix, rounding: Vector | None = None) -> "Gaussian":
        """The sample mean and covariance, with each column's `rounding` variance added."""
        centre = rows.sum(axis=0) / len(rows)
        centred = rows - centre
        covariance = centred.T @ centred / max(len(rows) - 1, 1)
        if rounding is not None:
            covariance.flat[:: len(centre) + 1] += rounding
        variances, axes = np.linalg.eigh(covariance)
        # The second floor is the rounding error of the eigenvalues themselves.
        floor = max(VARIANCE_FLOOR, 1e-14 * variances[-1])
        rank = max(1, int(np.count_nonzero(variances > floor)))
        variances = np.maximum(variances, floor)
        return cls(centre, variances, axes, (axes / variances) @ axes.T, rank, len(rows))

    def widened(self, variance: float) -> "Gaussian":
        """This fit with more variance in every direction."""
        variances = self.variances + variance
        return replace(self, variances=variances, precision=(self.axes / variances) @ self.axes.T)

    @property
    def log_volume(self) -> float:
        return float(np.log(self.variances).sum())

    def squared_distances(self, complete: Matrix) -> Vector:
        white = times(complete - self.centre, self.axes / np.sqrt(self.variances))
        return np.einsum("ij,ij->i", white, white)

    def residuals(self, rows: Matrix) -> Residuals:
        """With precision Ω, cell j's residual is (Ω(x − μ))ⱼ / √Ωⱼⱼ; gaps are marginalised."""
        centred = rows - self.centre
        diagonal = np.diag(self.precision)
        present = np.full(len(rows), float(self.rank))
        narrowed = []
        for chosen, gaps, inverse in self._gap_batches(centred):
            links = self.precision[gaps]
            centred[chosen[:, None], gaps] = self._expected(centred[chosen], links, inverse)
            present[chosen] = max(1, self.rank - gaps.shape[1])
            left = diagonal - (links * (inverse @ links)).sum(axis=1)
            np.put_along_axis(left, gaps, np.inf, axis=1)
            narrowed.append((chosen, np.sqrt(diagonal / np.maximum(left, 1e-12 * diagonal))))
        cells = times(centred, self.precision)
        squared = np.maximum(np.einsum("ij,ij->i", cells, centred), 0)
        cells /= np.sqrt(diagonal)
        for chosen, factor in narrowed:
            cells[chosen] *= factor
        return Residuals(cells, squared, present)

    def predict(self, rows: Matrix, noise: Matrix | None = None) -> tuple[Matrix, Matrix]:
        """The rows with each gap filled by its conditional mean, and each gap's conditional sd.

        Given standard normal `noise`, gaps are drawn from their conditional law instead.
        """
        centred, spread = rows - self.centre, np.zeros_like(rows)
        if noise is not None:
            noise = noise @ (self.axes / np.sqrt(self.variances)) @ self.axes.T
        for chosen, gaps, inverse in self._gap_batches(centred):
            at = chosen[:, None], gaps
            centred[at] = self._expected(centred[chosen], self.precision[gaps], inverse)
            spread[at] = np.sqrt(np.abs(np.diagonal(inverse, axis1=1, axis2=2)))
            if noise is not None:
                centred[at] += np.matvec(inverse, noise[at])
        return np.where(np.isnan(rows), centred + self.centre, rows), spread

    def surprise(self, rows: Matrix) -> Vector:
        """Minus twice the log density of the cells that each row has, up to a constant."""
        surprise = self.residuals(rows).squared + self.log_volume
        for chosen, _, inverse in self._gap_batches(rows):
            surprise[chosen] -= np.linalg.slogdet(inverse)[1]
        return surprise

    def _gap_batches(self, rows: Matrix) -> Iterator[tuple[Indices, Indices, Matrix]]:
        """Rows with equally many gaps, the gaps' columns, and their conditional covariance."""
        is_gap = np.isnan(rows)
        if not is_gap.any():
            return
        counts = is_gap.sum(axis=1)
        for count in np.flatnonzero(np.bincount(counts)[1:]) + 1:
            alike = np.flatnonzero(counts == count)
            size = max(1, GAP_BATCH_CELLS // (count * rows.shape[1]))
            for start in range(0, len(alike), size):
                chosen = alike[start : start + size]
                gaps = np.nonzero(is_gap[chosen])[1].reshape(len(chosen), count)
                block = self.precision[gaps[:, :, None], gaps[:, None, :]]
                yield chosen, gaps, np.asarray(1 / block if count == 1 else np.linalg.inv(block))

    @staticmethod
    def _expected(centred: Matrix, links: Matrix, inverse: Matrix) -> Matrix:
        return -np.matvec(inverse, np.matvec(links, np.where(np.isnan(centred), 0, centred)))


def rows_to_fit(rows: Matrix) -> Mask:
    """The complete rows if they are nearly all, and otherwise every row that has a number."""
    is_gap = np.isnan(rows)
    complete = ~is_gap.any(axis=1)
    return np.asarray(complete if complete.mean() >= COMPLETE_SHARE else ~is_gap.all(axis=1))


def fill_gaps(rows: Matrix) -> Matrix:
    """Rows to fit on, with gaps drawn by stochastic EM. No verdict rests on a drawn value.

    Conditional means would do for the centre, but they shrink every spread, and the complete
    rows would then look odd.
    """
    is_gap = np.isnan(rows)
    if not is_gap.any():
        return rows
    # Each column's noise follows its content, so that the order of the columns does not matter.
    ranks = np.nansum(np.tanh(rows), axis=0).round(6).argsort().argsort()
    noise = np.random.default_rng(0).standard_normal(rows.shape)[:, ranks]
    outline = Outline.of(rows)
    low, high = outline.quantiles(ndtr(np.array([-1, 1])))
    filled = np.where(is_gap, outline.medians, rows)
    squared = np.square(filled - outline.medians).sum(axis=1)
    # The variance that the filled values lack. Without it, a mostly empty column would lose all.
    lacking = is_gap.mean(axis=0) * np.where(outline.counts < FEW_CELLS, 1, (high - low) ** 2 / 4)
    for turn in range(FILL_ROUNDS):
        near = squared <= max(10 * np.median(squared), 30)
        fit = Gaussian.fit(take_rows(filled, near), lacking)
        # Noise in the first rounds would take long to die away where columns are closely tied.
        is_drawn = turn >= FILL_ROUNDS // 2
        filled, spread = fit.predict(rows, noise if is_drawn else None)
        lacking = np.square(spread).mean(axis=0) * (not is_drawn)
        squared = fit.squared_distances(filled)
    return np.asfortranarray(filled)
