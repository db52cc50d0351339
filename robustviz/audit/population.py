"""What is ordinary for one population: its row test and its cell test."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from robustviz.audit.cell_test import CellTest, fit_cell_test
from robustviz.audit.doubt import Line, Tested
from robustviz.audit.outline import Outline
from robustviz.audit.row_test import SUSPECT_ALARM, RowTest, fit_row_test
from robustviz.audit.sampling import Census, take_rows
from robustviz.records import Matrix, Vector

# No row may fill more than this share of a fit with its copies.
COPY_SHARE = 0.01
# In a small group, an outlier lies this many times as far out as the typical member.
TYPICAL_ROOM = 2.0
# The variance, in standard units, below which a relation between columns adds no more severity.
SEVERITY_BLUR = 0.01


@dataclass(frozen=True)
class Population:
    row_test: RowTest | None
    cell_test: CellTest
    sample: Matrix
    """The rows fitted, in standard units."""
    offset: Vector | None = None
    """A group too small for its own fit borrows the main body's, moved by this."""
    slack: float = 1.0
    alarm: float | None = None

    @classmethod
    def fit(cls, rows: Matrix, census: Census) -> "Population":
        outline = Outline.of(rows)
        row_test, near = fit_row_test(rows, outline, census)
        return cls(row_test, fit_cell_test(rows, outline, near, census), rows)

    @cached_property
    def outline(self) -> Outline:
        return Outline.of(self.sample)

    def moved_to(self, members: Matrix) -> "Population":
        """This fit, centred on a few other rows and widened if they are more spread out."""
        moved = replace(self, offset=Outline.of(members).medians - self.outline.medians)
        typical = np.median(moved.excess(members, None))
        return replace(moved, slack=max(1.0, TYPICAL_ROOM * typical))

    def for_suspects(self) -> "Population":
        """This fit, with the lower burden of proof that suits the rows of a separated clump."""
        return replace(self, alarm=SUSPECT_ALARM)

    def aligned(self, rows: Matrix) -> Matrix:
        return rows if self.offset is None else rows - self.offset

    def excess(self, rows: Matrix, fingerprints: Vector | None) -> Vector:
        """The worse of each row's two tests, as a multiple of its cut-off."""
        rows = self.aligned(rows)
        excess = self.cell_test.excess(rows, fingerprints).max(axis=1)
        if self.row_test:
            excess = np.maximum(excess, self.row_test.excess(rows, fingerprints, self.alarm))
        return excess / self.slack

    def tested(self, rows: Matrix, fingerprints: Vector | None) -> Tested:
        rows, row_excess = self.aligned(rows), np.zeros(len(rows))
        if self.row_test:
            row_excess = self.row_test.excess(rows, fingerprints, self.alarm)
        residuals = self.cell_test.residuals(rows, fingerprints)
        has_noise = self.row_test is not None and self.row_test.core.has_noise
        return Tested(self.cell_test, residuals / self.slack, row_excess / self.slack, has_noise)

    def up_to(self, line: Line) -> "Population":
        cell_test = self.cell_test.scaled(line.fence_factor)
        return replace(self, cell_test=cell_test, slack=self.slack * line.leniency)

    def distance(self, rows: Matrix) -> Vector:
        """A distance that orders outliers: to miss a tight relation by a hair is not the worst."""
        rows = self.aligned(rows)
        alone = np.nan_to_num(rows - self.cell_test.centre) / np.maximum(
            self.cell_test.spread, 0.01
        )
        squared = np.zeros(len(rows))
        if self.row_test:
            alone[:, self.row_test.features.columns] = 0
            blurred = self.row_test.fit.widened(SEVERITY_BLUR)
            squared = blurred.residuals(self.row_test.features(rows)).squared
        return np.sqrt(squared + np.square(alone).sum(axis=1))


def without_piles(rows: Matrix, fingerprints: Vector) -> tuple[Matrix, Vector]:
    """Thin out the copies of a much repeated row; in a canonical sample they are adjacent."""
    most = max(1, int(COPY_SHARE * len(rows)))
    is_spare = np.r_[np.zeros(most, bool), fingerprints[most:] == fingerprints[:-most]]
    return take_rows(rows, ~is_spare), fingerprints[~is_spare]
