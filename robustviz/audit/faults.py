"""Cells and rows that are not measurements at all: infinities, codes, stray text, a total."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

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
# This many equal negative codes in an otherwise positive column are codes however near.
SIGN_BREAKERS = 3
# Totals are often rounded, or sums of unrounded numbers.
TOTAL_TOLERANCE = 1e-3
# A sum of fewer cells may be an accident. An exact sum of this many needs no second column.
LEAST_TERMS, CONVINCING_TERMS = 5, 20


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
        breaks_sign = value < 0 <= rest[0] and len(ordered) - len(rest) >= SIGN_BREAKERS
        if is_clear or breaks_sign:
            found.append(value)
    return found


def _end_values(ordered: Vector) -> list[float]:
    return [float(end) for end in (ordered[0], ordered[-1]) if end in CODES]


class Sum(NamedTuple):
    """A cell that equals the sum of the rest of its column."""

    row: int
    is_convincing: bool


def find_sum(cells: Vector, ordered: Vector) -> Sum | None:
    """The cell that holds its column's total, wherever it stands."""
    if len(ordered) <= LEAST_TERMS:
        return None
    with np.errstate(all="ignore"):
        twice = ordered.sum()
        value = ordered[-1] if twice > 0 else ordered[0]
        error = abs(twice / value - 2)
    if not error < TOTAL_TOLERANCE or (terms := np.count_nonzero(ordered) - 1) < LEAST_TERMS:
        return None
    is_convincing = error < 1e-9 and terms >= min(CONVINCING_TERMS, len(cells) - 1)
    return Sum(int(np.argmax(cells == value)), bool(is_convincing))


def totals_row(sums: Sequence[Sum]) -> int | None:
    """The row on which the columns' sums agree."""
    votes = Counter(row for row, is_convincing in sums for _ in range(1 + is_convincing))
    return next((row for row, count in votes.most_common(1) if count >= 2), None)
