"""What a scan says of a table as a whole, whether the table is in memory or in partitions."""

from abc import ABC, abstractmethod
from collections import Counter
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from robustviz.audit.columns import LABELS, TEXT
from robustviz.audit.faults import Fault
from robustviz.audit.groups import category_positions
from robustviz.audit.layout import Layout
from robustviz.audit.reasons import fault_clause
from robustviz.audit.scanner import CATEGORY_ROWS, Findings
from robustviz.audit.table import Measurements
from robustviz.tables.wording import counted

FEW_ROWS = 50
# So many of the worst outliers are printed.
WORST_ROWS = 20


class Remarks(NamedTuple):
    """What the notes count. Those of consecutive blocks of rows can be joined."""

    faults: Counter[tuple[int, Fault]]
    """For a column's position and a fault, the number of cells."""
    examples: dict[tuple[int, Fault], str]
    gappy_rows: int
    unplaced_rows: int
    """The rows that no category's own model judged."""

    @classmethod
    def of(cls, table: Measurements, findings: Findings) -> Self:
        faults: Counter[tuple[int, Fault]] = Counter()
        examples: dict[tuple[int, Fault], str] = {}
        is_gap = np.zeros(len(table), bool)
        for name, position, column in zip(table.names, table.positions, table.numbers, strict=True):
            is_missing = np.isnan(column.cells)
            for faulty in column.faults:
                is_missing[faulty.rows] = False
                if faulty.fault != Fault.TOTAL:
                    cell = table.frame.iat[faulty.rows[0], position]
                    faults[position, faulty.fault] = len(faulty.rows)
                    examples[position, faulty.fault] = fault_clause(name, faulty.fault, cell)
            is_gap |= is_missing
        unplaced = sum(len(rows) for part, rows in findings.parts if part.category is None)
        return cls(faults, examples, int(is_gap.sum()), unplaced)

    def joined(self, later: Self) -> "Remarks":
        return Remarks(
            self.faults + later.faults,
            later.examples | self.examples,
            self.gappy_rows + later.gappy_rows,
            self.unplaced_rows + later.unplaced_rows,
        )


class Overview(ABC):
    """The part of an audit whose size does not grow with the rows."""

    @property
    @abstractmethod
    def outlier_count(self) -> int: ...

    @property
    @abstractmethod
    def group_sizes(self) -> list[int]: ...

    @property
    @abstractmethod
    def _layout(self) -> Layout: ...

    @property
    @abstractmethod
    def _remarks(self) -> Remarks: ...

    @abstractmethod
    def _glance(self, position: int) -> pd.Series:
        """The cells, in the rows of `groups.glanced_rows`, of a column that is left out."""

    @property
    def _least_category(self) -> int:
        return CATEGORY_ROWS

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.summary}>"

    @property
    def by(self) -> str | None:
        """The category column that was scanned by."""
        layout = self._layout
        return None if layout.category is None else layout.all_names[layout.category]

    @property
    def columns(self) -> list[str]:
        """The names of the columns used. A repeated name gets a number, as in "x (2)"."""
        return self._layout.names

    @property
    def positions(self) -> list[int]:
        """Where those columns stand in the table."""
        return list(self._layout.profiles)

    @property
    def left_out(self) -> dict[str, str]:
        """Every other column with why, as words that follow its name: "is an ID"."""
        return self._layout.left_out

    @cached_property
    def label_columns(self) -> list[str]:
        """The columns that name the rows: IDs, counters, and text that seldom repeats."""
        return [
            name
            for name, why in self.left_out.items()
            if why in LABELS or (why == TEXT and name not in self.category_columns)
        ]

    @cached_property
    def category_columns(self) -> list[str]:
        """The columns that suit `by`."""
        return [self._layout.all_names[j] for j in self._category_positions]

    @cached_property
    def summary(self) -> str:
        """The verdict on the table in one sentence."""
        found, sizes, n = self.outlier_count, self.group_sizes, self._layout.rows
        sentence = f"No outliers among {n:,} rows"
        if found:
            share = f"{found / n:.1%}" if found >= n / 1000 else "under 0.1%"
            verb = "is an outlier" if found == 1 else "are outliers"
            sentence = f"{found:,} of {n:,} rows ({share}) {verb}"
        if not sizes:
            return f"{sentence}, and no group stands apart."
        kind = "a separate group" if len(sizes) == 1 else f"{len(sizes)} separate groups"
        return f"{sentence}, {'and' if found else 'but'} {counted(sum(sizes), 'row')} form {kind}."

    @cached_property
    def notes(self) -> list[str]:
        """What else the analyst should know: faulty cells, gaps, limits of this scan."""
        layout, remarks, notes = self._layout, self._remarks, []
        if layout.total is not None:
            notes.append(
                "One row holds the totals of the others; it is left out of the statistics."
            )
        for (position, fault), cells in sorted(remarks.faults.items()):
            clause = remarks.examples[position, fault]
            example = "for example " if fault == Fault.TEXT and cells > 1 else ""
            is_convention = fault in layout.profiles[position].conventions
            outcome = "read as gaps" if is_convention else "flagged"
            notes.append(f"In {counted(cells, 'row')}, {example}{clause} ({outcome}).")
        if remarks.gappy_rows:
            gappy = counted(remarks.gappy_rows, "row")
            notes.append(f"Gaps in {gappy}: a row is judged on the cells that it has.")
        if self.by is not None and remarks.unplaced_rows:
            notes.append(
                f"Judged against the whole table: {counted(remarks.unplaced_rows, 'row')} whose "
                f"{self.by} is missing or shared by fewer than {self._least_category:,} rows."
            )
        if layout.rows < FEW_ROWS:
            notes.append("In so few rows, the end of a long tail is hard to tell from an error.")
        return notes

    @cached_property
    def _category_positions(self) -> list[int]:
        return category_positions(self._layout, self._glance)
