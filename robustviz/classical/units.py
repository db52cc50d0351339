"""Whether columns are measured in different units, for estimators that assume one unit."""

import numpy as np

from robustviz.classical.medians import typical_size
from robustviz.moments import column_medians, subsample
from robustviz.records import Matrix, Vector

# Spreads further apart than this factor are different units. Lower would let an attack on one
# column pass for a unit; higher leaves a rule to trim the good rows of a wide column.
PLAINLY_UNEQUAL = 2.0
# Rows behind a unit. Its error shows as variance that the rule cannot certify.
UNIT_ROWS = 10_000


def column_units(data: Matrix) -> Vector | None:
    """The columns' MADs if they plainly differ, and None if one unit will do for all."""
    pilot = data[subsample(len(data))]
    if not _plainly_unequal(_mads(pilot), len(pilot), PLAINLY_UNEQUAL):
        return None
    return _filled(_mads(data[subsample(len(data), UNIT_ROWS)]))


def minority_units(data: Matrix, share: float) -> Vector:
    """Units for good rows that are only this share of all: one for all columns, if that will do.

    A MAD might span several clusters, so each column gives the narrowest window that holds half
    of the share. Where clusters overlap, that narrows by up to 1/share.
    """
    some = data[subsample(len(data))]
    held = max(int(share * len(some) / 2), 1)
    widths = np.array([_narrowest(np.unique(column), held) for column in some.T])
    if _plainly_unequal(widths, held, PLAINLY_UNEQUAL / share):
        return _filled(widths)
    return np.full(len(widths), widths.max() or 1.0)


def _narrowest(distinct: Vector, held: int) -> float:
    """Ties count once, since a point mass says nothing of a unit."""
    return float((distinct[held:] - distinct[:-held]).min()) if len(distinct) > held else 0.0


def _mads(rows: Matrix) -> Vector:
    return typical_size(rows - column_medians(rows))


def _plainly_unequal(spreads: Vector, n: float, factor: float) -> bool:
    """Whether spreads, each from n rows, differ by more than the factor and their own noise."""
    real = spreads[spreads > 0]
    if len(real) < 2:
        return False
    # A MAD's logarithm has the deviation 1.17/√n, and d of them span 2√(2 ln d) deviations.
    noise = 2.34 * np.sqrt(2 * np.log(len(real)) / n)
    return bool(np.ptp(np.log(real)) > np.log(factor) + noise)


def _filled(spreads: Vector) -> Vector:
    """A column with no spread gets the others' widest."""
    return np.where(spreads > 0, spreads, spreads.max() or 1.0)
