"""Where to draw the line among cells that may be errors, or may be the end of a long tail.

No test tells a slipped decimal point from a rare large value of a lognormal column. So the scan
flags every cell that is beyond doubt, and the worst of the doubtful ones up to a small share of
the rows. Gaussian tables have no doubtful cells, so this is a ceiling and never a quota.
"""

from collections.abc import Iterable

import numpy as np

from robustviz.audit.cell_test import CellTest, over_fences
from robustviz.records import Matrix

# The share of rows flagged on doubt: more finds more errors, and more ordinary rows. It falls
# towards half in tables beyond LARGE_TABLE rows, where it is a long list to read.
DOUBT_SHARE, LARGE_TABLE = 0.0055, 10_000
# From this many rows, one row may always be flagged on doubt.
LEAST_ROWS = 50
# In a light-tailed table, doubt ends at the fence. It ends up to MOST_DOUBT times further out as
# the share of residuals on the shoulder, just inside every fence, rises above SHOULDER_SHARE.
MOST_DOUBT, SHOULDER, SHOULDER_SHARE = 2.5, (3.0, 4.5), 0.004


def fence_factor(tested: Iterable[tuple[CellTest, Matrix]], n: int) -> float:
    """The factor on all fences of a table of n rows, from the residuals of a sample of them."""
    rows, cells, on_shoulder, suspects = 0, 1, 0, []
    for test, residuals in tested:
        sizes = np.abs(residuals)
        rows, cells = rows + len(sizes), cells + sizes.size
        on_shoulder += np.count_nonzero((sizes > SHOULDER[0]) & (sizes < SHOULDER[1]))
        large = residuals[sizes.max(axis=1) > test.least]
        suspects.append(over_fences(large * (np.abs(large) > test.least), test.fences).max(axis=1))

    sure = float(np.clip(on_shoulder / cells / SHOULDER_SHARE, 1, MOST_DOUBT))
    share = DOUBT_SHARE * (0.5 + 0.5 / (1 + n / LARGE_TABLE))
    allowed = max(int(share * rows + 0.3), int(n >= LEAST_ROWS))
    excess = np.concatenate(suspects)
    doubtful = np.r_[sure, np.sort(excess[excess <= sure])[::-1], np.zeros(allowed + 1)]
    return float(doubtful[allowed : allowed + 2].mean())
