"""How much a group of suspects looks like poison, and not like an unusual but honest style.

A style is joined to the rest of its label by rows in between. A trigger is either there or not,
so its rows lie beyond a moat.
"""

import numpy as np
from sklearn.metrics.pairwise import euclidean_distances

from robustviz.filtering.quota import highest
from robustviz.moments import subsample
from robustviz.records import Mask, Matrix, Vector

# Distances are taken among at most this many rows of a label.
MAX_ROWS = 2000
# The moat is the widest that cuts off this share of the expected poison. Lower forgives an
# overstated ε more, and mistakes more small styles for poison.
GROUP_SHARE = 0.4
# The power of the drop in the scores, beside the moat's width. Higher relies more on a right ε.
DROP_WEIGHT = 0.2


def isolation(places: Matrix, scores: Vector, eps: float, overshoot: float) -> float:
    """The evidence that the top `eps` of the scores are poison, in the units of `places`."""
    some = subsample(len(scores), MAX_ROWS)
    expected = eps * len(some)
    suspects = highest(scores[some], max(min(round(overshoot * expected), len(some) // 2), 1))
    if suspects.all():
        return 0.0
    moats = np.sort(_moats(places[some], suspects))[::-1]
    return float(moats[int(GROUP_SHARE * expected)] * drop(scores, eps) ** DROP_WEIGHT)


def drop(scores: Vector, eps: float) -> float:
    """The factor by which the sorted scores fall as they pass the rank where poison should end."""
    falling, expected = np.sort(scores)[::-1], eps * len(scores)
    inside, outside = (
        falling[int(0.8 * expected)],
        falling[min(int(1.1 * expected) + 1, len(scores) - 1)],
    )
    return float(inside / max(outside, 1e-9 * inside, 1e-300))


def _moats(places: Matrix, suspects: Mask) -> Vector:
    """For each suspect, the longest hop on its easiest way to a kept row (single linkage)."""
    distances = euclidean_distances(places[suspects], places)
    hops, moats = distances[:, suspects], distances[:, ~suspects].min(axis=1)
    while ((shorter := np.maximum(hops, moats).min(axis=1)) < moats).any():
        moats = np.minimum(moats, shorter)
    return moats
