"""Where to draw the line among cells that may be errors, or may be the end of a long tail.

No test tells a slipped decimal point from a rare large value of a lognormal column. So the scan
flags every cell that is beyond doubt, and the worst of the doubtful ones up to a small share of
the rows. Gaussian tables have no doubtful cells, so this is a ceiling and never a quota.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from robustviz.audit.cell_test import CellTest, over_fences
from robustviz.records import Matrix, Vector

# The share of rows flagged on doubt: more finds more errors, and more ordinary rows. It falls
# from the first towards the second beyond LARGE_TABLE rows, where it is a long list to read.
DOUBT_SHARE, LARGE_TABLE = (0.0075, 0.0015), 10_000
# From this many rows, one row may always be flagged on doubt.
LEAST_ROWS = 50
# In a light-tailed table, doubt ends at the fence. It ends up to MOST_DOUBT times further out as
# the share of residuals on the shoulder, just inside every fence, rises above SHOULDER_SHARE.
MOST_DOUBT, SHOULDER, SHOULDER_SHARE = 2.5, (3.0, 4.5), 0.004
# Past this many columns a heavy tail has more chances, and reaches further: as their cube root.
DOUBT_COLUMNS = 10
# Where more than this share of a table of CROWD_ROWS would be outliers, and its tails are heavy,
# it is the model that is wrong: the cut-off moves out, by at most this much. Noise is exempt.
CROWD_SHARE, CROWD_ROWS, MOST_LENIENCY = 0.025, 150, 4.0


class Tested(NamedTuple):
    """Some rows of one population, after both of its tests."""

    cell_test: CellTest
    residuals: Matrix
    row_excess: Vector
    has_noise: bool


class Line(NamedTuple):
    fence_factor: float
    """Multiplies the fences of all cells."""
    leniency: float
    """Then multiplies every cut-off."""


def draw_line(samples: Sequence[Tested], n: int) -> Line:
    """The line for a table of n rows, from a sample of each of its populations."""
    cells, on_shoulder, cell_excess = 0, 0, []
    for test, residuals, row_excess, _ in samples:
        sizes = np.abs(residuals)
        cells += sizes.size
        is_shoulder = (sizes > SHOULDER[0]) & (sizes < SHOULDER[1]) & (row_excess <= 1)[:, None]
        on_shoulder += int(np.count_nonzero(is_shoulder))
        cell_excess.append(over_fences(residuals * (sizes > test.least), test.fences).max(axis=1))
    by_cell, by_row = np.concatenate(cell_excess), np.concatenate([s.row_excess for s in samples])

    heaviness = max(1, on_shoulder / cells / SHOULDER_SHARE)
    sure = min(heaviness, MOST_DOUBT * np.cbrt(max(1, cells / len(by_row) / DOUBT_COLUMNS)))
    share = DOUBT_SHARE[1] + (DOUBT_SHARE[0] - DOUBT_SHARE[1]) / (1 + n / LARGE_TABLE)
    allowed = max(int(share * len(by_row)), int(n >= LEAST_ROWS))
    factor = _admitting(allowed, by_cell[(by_cell <= sure) & (by_row <= 1)], sure)

    leniency = 1.0
    if n >= CROWD_ROWS and heaviness > 1 and not any(sample.has_noise for sample in samples):
        excess = np.maximum(by_row, by_cell / max(factor, 1e-9))
        leniency = _admitting(int(CROWD_SHARE * len(excess)), excess, np.inf)
    return Line(factor, float(np.clip(leniency, 1, MOST_LENIENCY)))


def _admitting(count: int, values: Vector, top: float) -> float:
    """A cut-off under `top` that the largest `count` values exceed; ties stay under it."""
    above, below = np.r_[top, np.sort(values)[::-1], np.zeros(count + 1)][count : count + 2]
    return float(min(above + below, 2 * 1.1 * below) / 2 * (1 + 1e-6))
