"""Cells and rows that are not measurements at all: infinities, codes, stray text, a total."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from robustviz.records import Indices, Vector

CODES = frozenset(
    sign * (10.0**digits - last)
    for sign in (1, -1)
    for digits in range(2, 10)
    for last in (1, 0.1, 0.01)
) | {-9.0}
# A code lies this many times the other values' range beyond them. Less would take a real 99.
CODE_CLEARANCE = 1.0
# A fault in more of a column's cells than this is the file's way of writing "missing".
CONVENTION_SHARE, CONVENTION_CELLS = 0.01, 2
# Totals are often rounded, or sums of unrounded numbers.
TOTAL_TOLERANCE = 1e-3


class Fault(IntEnum):
    """What is wrong with a cell: the codes of `Audit.cell_map`."""

    NONE = 0
    MISSING = 1
    GUILTY = 2
    INFINITE = 3
    CODE = 4
    TEXT = 5
    TOTAL = 6


@dataclass(frozen=True)
class FaultyCells:
    """The cells of one column that share a fault. The analysis treats them as gaps."""

    fault: Fault
    rows: Indices

    def is_convention(self, n: int) -> bool:
        """Whether the fault is too common to make its rows outliers."""
        return len(self.rows) > max(CONVENTION_CELLS, CONVENTION_SHARE * n)


def missing_codes(ordered: Vector) -> list[float]:
    """Values such as -999 that stand apart at either end of a sorted column."""
    found: list[float] = []
    for value in _end_values(ordered):
        rest = ordered[ordered != value]
        if len(rest) < 5:
            continue
        low, high = rest[len(rest) // 20], rest[-1 - len(rest) // 20]
        nearest = rest[0] if value < rest[0] else rest[-1]
        if low == high:
            is_clear = value < 0 <= low or abs(value) >= 999
        else:
            is_clear = abs(value - nearest) > CODE_CLEARANCE * (high - low)
        breaks_sign = value < 0 <= rest[0] and len(ordered) - len(rest) > CONVENTION_CELLS
        if is_clear or breaks_sign:
            found.append(value)
    return found


def _end_values(ordered: Vector) -> list[float]:
    return [float(end) for end in (ordered[0], ordered[-1]) if end in CODES]


def totals_row(columns: Sequence[Vector]) -> int | None:
    """The row that holds the sum of all the others in most of its cells, wherever it stands."""
    halves, candidates = np.empty(len(columns)), set()
    with np.errstate(over="ignore", invalid="ignore"):
        for j, cells in enumerate(columns):
            if np.isnan(total := cells.sum()):
                cells = np.where(np.isnan(cells), 0, cells)
                total = cells.sum()
            halves[j] = total / 2
            candidates.add(int(cells.argmax() if total > 0 else cells.argmin()))
        for row in sorted(candidates):
            own = np.array([cells[row] for cells in columns])
            telling = np.isfinite(own) & (own != 0)
            error = np.abs(halves[telling] / own[telling] - 1)
            matches = np.flatnonzero(telling)[error < TOTAL_TOLERANCE / 2]
            # One other row's equal is a twin, not a sum.
            sums = sum(np.count_nonzero(np.abs(columns[j]) > 0) > 3 for j in matches)
            if sums >= max(2, len(error) / 2) or (sums == len(error) == 1 and error[0] < 1e-9):
                return row
    return None
