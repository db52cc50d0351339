"""The full ranking of the rows, which takes longer than the verdicts and is made on demand."""

import numpy as np

from robustviz.audit.features import JOINT_COLUMNS, Components
from robustviz.audit.gaussian import Gaussian, fill_gaps, rows_to_fit
from robustviz.audit.population import Population
from robustviz.audit.sampling import Ruler, evenly, take_rows
from robustviz.audit.scanner import Findings
from robustviz.audit.table import Measurements
from robustviz.moments import blocks
from robustviz.records import Mask, Matrix, Vector

# Neighbours are sought among a bounded number of rows, so that the time is linear in the table's.
# A long table has fewer of them, which keeps the pairs to about this many.
NEIGHBOURS, REFERENCE_ROWS, PAIRS = 5, (250, 2000), 200_000_000
# The robust distance is from a fit of this share of the rows, found in so many steps.
CORE_SHARE, CORE_STEPS = 0.75, 5
# An outlier this many standard deviations out has the severity ½.
HALF_SEVERE = 20


def severities(table: Measurements, findings: Findings, is_outlier: Mask) -> Vector:
    """How far out each outlier lies, from 0 to 1, which is for a row with a faulty cell."""
    found = np.zeros(len(table))
    for _, _, population, rows in findings.by_population():
        for at, values in table.in_blocks(rows[is_outlier[rows]]):
            distance = 1 + population.distance(table.ruler.standardise(values))
            found[at] = distance / (distance + HALF_SEVERE)
    return np.where(table.broken_rows(), 1, found)


def percentiles(table: Measurements, findings: Findings) -> Vector:
    """How unusual each row is within its own population, from 0 to under 1."""
    found = np.zeros(len(table))
    reference_rows = int(np.clip(PAIRS // table.layout.rows, *REFERENCE_ROWS))
    for _, _, population, rows in findings.by_population():
        for at, places in table.map_blocks(
            _Yardstick(population, table.ruler, reference_rows), rows
        ):
            found[at] = places
    return found


class _Yardstick:
    """The mean of a row's percentiles by a robust distance and by the distance to neighbours."""

    def __init__(self, population: Population, ruler: Ruler, reference_rows: int) -> None:
        self.population, self.ruler, sample = population, ruler, population.sample
        self.components = Components.fit(sample) if sample.shape[1] > JOINT_COLUMNS else None
        sample = self.components(sample) if self.components else sample
        rows = fill_gaps(take_rows(sample, rows_to_fit(sample)))
        self.spread = np.maximum(rows.std(axis=0), 1e-4)
        self.reference = (rows[evenly(len(rows), reference_rows)] / self.spread).astype(np.float32)
        squared = np.square((rows - np.median(rows, axis=0)) / self.spread).sum(axis=1)
        for _ in range(CORE_STEPS):
            near = squared <= np.quantile(squared, CORE_SHARE) * (1 + 1e-6)
            self.core = Gaussian.fit(take_rows(rows, near), 1e-3 * self.spread**2)
            squared = self.core.squared_distances(rows)
        self.scales = [np.sort(distances) for distances in self._distances(rows)]

    def __call__(self, values: Matrix) -> Vector:
        rows = self.population.aligned(self.ruler.standardise(values))
        rows = self.components(rows) if self.components else rows
        distances = self._distances(self.core.predict(rows)[0])
        return np.mean([_percentile(*pair) for pair in zip(distances, self.scales, strict=True)], 0)

    def _distances(self, rows: Matrix) -> list[Vector]:
        return [self.core.squared_distances(rows), self._to_neighbours(rows / self.spread)]

    def _to_neighbours(self, rows: Matrix) -> Vector:
        k, rough = min(NEIGHBOURS, len(self.reference) - 1), rows.astype(np.float32)
        lengths, pulls = np.square(self.reference).sum(axis=1), -2 * self.reference.T
        found = np.empty(len(rows))
        for block in blocks(len(rows), len(self.reference)):
            squared = rough[block] @ pulls
            squared += lengths
            squared.partition(k, axis=1)
            found[block] = squared[:, k]
        return np.maximum(found + np.square(rows).sum(axis=1), 0)


def _percentile(values: Vector, ordered: Vector) -> Vector:
    """Each value's place among the sorted ones, in [0, 1), rising also beyond the last."""
    inside = np.interp(values, ordered, np.arange(len(ordered)))
    return (inside + values / (values + ordered[-1] + 1e-12) * 0.99) / len(ordered)
