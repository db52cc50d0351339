"""Knots: rows far closer to each other than chance allows, however near the centre they lie.

In many dimensions any two ordinary rows are about equally far apart, so a knot shows in the
distances even where no direction shows a gap.
"""

from typing import NamedTuple

import numpy as np

from robustviz.records import Mask, Matrix

# In fewer dimensions, ordinary rows crowd together too.
LEAST_DIMENSIONS = 8
LEAST_ROWS, LEAST_SHARE, MOST_SHARE = 8, 0.015, 0.4
# Rows tried as a knot's centre: enough that a knot of the least share holds a few.
SEEDS = 200
# The nearest row outside a knot is this many times further away than the furthest inside.
CLEARANCE = 2.0


class Knot(NamedTuple):
    members: Mask
    radius: float
    """From the members' mean, midway to the nearest other row."""
    clarity: float


def tightest_knot(white: Matrix) -> Knot | None:
    """The clearest knot among whitened rows, if there is one."""
    n, d = white.shape
    least, most = max(LEAST_ROWS, int(LEAST_SHARE * n)), int(MOST_SHARE * n)
    if d < LEAST_DIMENSIONS or least >= most or n < 2 * d:
        return None
    rough = white.astype(np.float32)
    lengths, step = np.vecdot(rough, rough), max(1, n // SEEDS)
    # Seeds spaced by their radius cannot all miss a knot, whose rows share one radius.
    seeds = np.argsort(lengths)[::step]
    squared = lengths - 2 * rough[seeds] @ rough.T
    reach = np.partition(squared, least - 1, axis=1)[:, least - 1] + lengths[seeds]
    if reach.min() > np.median(reach) / CLEARANCE**2:
        return None

    near = np.argsort(squared[reach.argmin()])[:least]
    distances = np.linalg.norm(white - white[near].mean(axis=0), axis=1)
    ordered = np.sort(distances)
    steps = ordered[least : most + 1] / np.maximum(ordered[least - 1 : most], 0.01)
    size = least + int(steps.argmax())
    if not steps.max() > CLEARANCE:
        return None
    radius = ordered[size - 1 : size + 1].mean()
    return Knot(distances < radius, float(radius), float(steps.max() / CLEARANCE))
