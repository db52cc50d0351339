"""The full ranking of the rows, which takes longer than the verdicts and is made on demand."""

import numpy as np

from robustviz.audit.gaussian import Gaussian, fill_gaps, rows_to_fit
from robustviz.audit.population import Population
from robustviz.audit.sampling import evenly, take_rows
from robustviz.audit.scanner import Findings
from robustviz.audit.table import Measurements
from robustviz.records import Mask, Matrix, Vector

# Neighbours are sought among at most this many rows, so that the time is linear in the table's.
REFERENCE_ROWS, NEIGHBOURS = 2000, 5
# The robust distance is from a fit of this share of the rows, found in so many steps.
CORE_SHARE, CORE_STEPS = 0.75, 5


def severities(table: Measurements, findings: Findings, is_outlier: Mask) -> Vector:
    """How far out each outlier lies, and 0 for other rows. Faulty cells come before all else."""
    found = np.zeros(len(table))
    for _, _, population, rows in findings.by_population():
        for at, values in table.in_blocks(rows[is_outlier[rows]]):
            found[at] = population.severity(table.ruler.standardise(values))
    found[table.broken_rows() & is_outlier] += found.max() + 1
    return found


def percentiles(table: Measurements, findings: Findings) -> Vector:
    """How unusual each row is within its own population, from 0 to under 1."""
    found = np.zeros(len(table))
    for _, _, population, rows in findings.by_population():
        yardstick = _Yardstick(population)
        for at, values in table.in_blocks(rows):
            found[at] = yardstick(population.aligned(table.ruler.standardise(values)))
    return found


class _Yardstick:
    """The mean of a row's percentiles, within its population, by two kinds of distance."""

    def __init__(self, population: Population) -> None:
        sample = population.sample
        rows = fill_gaps(take_rows(sample, rows_to_fit(sample)))
        self.plain = Gaussian.fit(rows)
        self.spread = np.maximum(rows.std(axis=0), 1e-4)
        self.reference = rows[evenly(len(rows), REFERENCE_ROWS)] / self.spread
        squared = np.square((rows - np.median(rows, axis=0)) / self.spread).sum(axis=1)
        for _ in range(CORE_STEPS):
            near = squared <= np.quantile(squared, CORE_SHARE)
            self.core = Gaussian.fit(take_rows(rows, near), 1e-3 * self.spread**2)
            squared = self.core.squared_distances(rows)
        self.scales = [np.sort(distances) for distances in self._distances(rows)]

    def __call__(self, rows: Matrix) -> Vector:
        distances = self._distances(self.core.predict(rows)[0])
        return np.mean([_percentile(*pair) for pair in zip(distances, self.scales, strict=True)], 0)

    def _distances(self, rows: Matrix) -> list[Vector]:
        return [self.core.squared_distances(rows), self._to_neighbours(rows / self.spread)]

    def _to_neighbours(self, rows: Matrix) -> Vector:
        k = min(NEIGHBOURS, len(self.reference) - 1)
        lengths, found = np.square(self.reference).sum(axis=1), np.empty(len(rows))
        for start in range(0, len(rows), 256):
            block = slice(start, start + 256)
            squared = lengths - 2 * rows[block] @ self.reference.T
            found[block] = np.partition(squared, k, axis=1)[:, k]
        return np.maximum(found + np.square(rows).sum(axis=1), 0)


def _percentile(values: Vector, ordered: Vector) -> Vector:
    """Each value's place among the sorted ones, in [0, 1), rising also beyond the last."""
    inside = np.interp(values, ordered, np.arange(len(ordered)))
    return (inside + values / (values + ordered[-1] + 1e-12)) / (len(ordered) + 1)
