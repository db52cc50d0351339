"""The scan's second step: what a worker does with the rows of one partition."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from robustviz.audit.groups import Group, Side
from robustviz.audit.impact import Sums, farthest
from robustviz.audit.result import Audit
from robustviz.audit.scanner import Part, Scanner
from robustviz.audit.summary import WORST_ROWS, Remarks
from robustviz.audit.table import Measurements
from robustviz.records import Indices, Vector


@dataclass(frozen=True, eq=False, repr=False)
class BlockAudit(Audit):
    """The audit of some rows, whose groups are numbered and described as in the whole table."""

    known_groups: tuple[tuple[int, Group], ...] = ()
    """Each with its population's place among all of the scanner's."""

    @cached_property
    def group_details(self) -> list[Group]:
        return [group for _, group in self.known_groups]

    @cached_property
    def _groups(self) -> list[tuple[Part, Indices]]:
        return [self._members[place][::2] for place, _ in self.known_groups]


class Tally(NamedTuple):
    """All that is kept of a partition. Its size does not grow with the rows."""

    outliers: int
    members: list[int]
    """The rows of each population."""
    remarks: Remarks
    farthest: Vector
    worst: Indices
    severities: Vector


class Flagged(NamedTuple):
    outliers: Indices
    reasons: list[str]
    groups: list[Indices]


@dataclass(frozen=True)
class Judge:
    """Each method is a job for `Partitions`: it takes rows, and their positions in the table."""

    scanner: Scanner
    sensitivity: float
    known_groups: tuple[tuple[int, Group], ...] = ()

    def tally(self, frame: pd.DataFrame, rows: Indices) -> Tally:
        audit = self._audit(frame, rows)
        worst = audit.worst_first[:WORST_ROWS]
        return Tally(
            audit.outlier_count,
            [len(members) for _, _, members in audit._members],
            audit._remarks,
            farthest(audit._table, audit.is_outlier),
            rows[worst],
            audit._severities[worst],
        )

    def sides(
        self, labels: list[int], frame: pd.DataFrame, rows: Indices, wanted: dict[int, Indices]
    ) -> dict[int, Side]:
        """`wanted` has, for some populations, the ranks of rows among their members here."""
        audit = self._audit(frame, rows)
        members = {place: audit._members[place][2] for place in wanted}
        return {
            place: Side.of(audit._table, members[place][ranks], len(members[place]), labels)
            for place, ranks in wanted.items()
        }

    def sums(self, paired: Indices, frame: pd.DataFrame, rows: Indices) -> np.ndarray:
        """Of the rows that are kept and of the outliers, as an array so that pairs add up."""
        audit = self._audit(frame, rows)
        sides = (~audit.is_outlier, audit.is_outlier)
        return np.array([Sums.of(audit._table, is_added, paired) for is_added in sides])

    def flagged(self, frame: pd.DataFrame, rows: Indices) -> Flagged:
        audit = self._audit(frame, rows)
        reasons = audit.reasons[audit.outliers].tolist()
        return Flagged(rows[audit.outliers], reasons, [rows[group] for group in audit.groups])

    def marked(self, frame: pd.DataFrame, rows: Indices) -> pd.DataFrame:
        return self._audit(frame, rows).to_frame()

    def cleaned(self, frame: pd.DataFrame, rows: Indices) -> pd.DataFrame:
        return frame[~self._audit(frame, rows).is_outlier]

    def _audit(self, frame: pd.DataFrame, rows: Indices) -> BlockAudit:
        table = Measurements.read(frame, self.scanner.layout, rows)
        findings = self.scanner.judge(table)
        return BlockAudit(table, findings, self.sensitivity, known_groups=self.known_groups)
