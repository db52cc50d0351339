"""The test of a whole row: is its distance from the core more than the table's tail explains?"""

from dataclasses import dataclass

import numpy as np
from scipy.special import fdtri

from robustviz.audit.core import Core, Growth, f_ratios
from robustviz.audit.features import Features
from robustviz.audit.gaussian import Gaussian, fill_gaps, rows_to_fit
from robustviz.audit.outline import FEW_LEVELS, Outline
from robustviz.audit.sampling import Census, among, take_rows
from robustviz.records import Mask, Matrix, Vector

# The chance that a clean Gaussian table shows any outlier by this test.
FALSE_ALARM = 0.02
# The chance of a false alarm for one row that is already suspect, as a member of a small clump.
SUSPECT_ALARM = 0.01
# The degrees of freedom that the tail may have: the fewest decide how heavy a tail is forgiven.
TAILS = np.geomspace(4, 500, 22)
# Under this many rows a tail cannot be measured, and is taken as Gaussian.
TAIL_ROWS = 45
# The lightest tail of a table whose columns are skewed: their far ends are left unbent.
SKEWED_TAIL = 12.0
# Under this many rows, structure cannot be told from a few errors that look alike.
STRUCTURE_ROWS = 80


@dataclass(frozen=True)
class RowTest:
    features: Features
    core: Core
    alarm: float
    """The chance of a false alarm for one row."""
    members: Vector | None
    """The fingerprints of the rows fitted, where a row's pull on its own fit matters."""

    @property
    def fit(self) -> Gaussian:
        return self.core.fit

    def distances(self, rows: Matrix, fingerprints: Vector | None) -> tuple[Vector, Vector]:
        """Each row's robust distance, about 1 for a typical one, and its number of cells."""
        features = self.features(rows)
        if np.isnan(features).any():
            _, squared, present = self.fit.residuals(features)
        else:
            squared = self.fit.squared_distances(features)
            present = np.full(len(rows), float(self.fit.rank))
        ratios = f_ratios(squared, present, self.fit.size, among(fingerprints, self.members))
        return np.sqrt(ratios * self.core.stretch), present

    def cutoff(self, alarm: float | None = None) -> Vector:
        """The distance beyond which a row is an outlier, for each number of cells from 0 up."""
        cells = np.maximum(np.arange(self.fit.rank + 1), 1)
        return np.sqrt(fdtri(cells, self.core.tail, 1 - (alarm or self.alarm)))

    def excess(
        self, rows: Matrix, fingerprints: Vector | None, alarm: float | None = None
    ) -> Vector:
        """Each row's distance over its cut-off."""
        distances, present = self.distances(rows, fingerprints)
        return distances / self.cutoff(alarm)[present.astype(np.intp)]


def fit_row_test(rows: Matrix, outline: Outline, census: Census) -> tuple[RowTest | None, Mask]:
    """The test, or None if there is too little to fit, and the rows that it took as ordinary."""
    near = np.ones(len(rows), bool)
    if (features := Features.fit(rows, outline)) is None:
        return None, near
    bent = features(rows)
    usable = rows_to_fit(bent)
    if usable.sum() < bent.shape[1] + 4:
        return None, near
    rounding = np.zeros(bent.shape[1])
    if features.components is None:
        steps = outline.resolution[features.columns] / features.unskew.spread
        rounding = np.where(outline.levels[features.columns] > FEW_LEVELS, steps**2 / 12, 0)

    is_skewed = features.unskew.is_skewed_table
    tails = np.minimum(TAILS, SKEWED_TAIL) if is_skewed else TAILS
    if census.table_rows < TAIL_ROWS and not is_skewed:
        tails = np.array([np.inf])
    growth = Growth(
        fill_gaps(take_rows(bent, usable)), rounding, tails, FALSE_ALARM / census.chances
    )
    core = growth.core(census.table_rows < STRUCTURE_ROWS, is_skewed or census.has_groups)
    test = RowTest(features, core, growth.alarm, census.of(usable, core.kept))
    near[usable] = core.kept
    if not usable.all():
        near[~usable] = test.excess(take_rows(rows, ~usable), None) <= 1
    return test, near
