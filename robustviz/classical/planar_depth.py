"""Exact Tukey depth in the plane: of a point, its regions, and the median.

Depth is counted in rows. Tolerances are absolute, so the rows should have a spread near 1.
"""

import numpy as np

from robustviz.classical.polygons import ON_LINE, box, centroid, clip, unit_vectors
from robustviz.records import Matrix, Vector

TURN = 2 * np.pi


def shallowest_side(rows: Matrix, point: Vector) -> tuple[int, float]:
    """The fewest rows in a closed half-plane through `point`, and the angle of its inward normal.

    Each row lies in the half-planes of an arc of normals; one sweep finds the least covered angle.
    """
    offsets = rows - point
    distances = np.hypot(*offsets.T)
    apart = distances > ON_LINE
    if not apart.any():
        return len(rows), 0.0
    bearings = np.arctan2(offsets[apart, 1], offsets[apart, 0])
    reach = np.pi / 2 + np.arcsin(ON_LINE / distances[apart]) + 1e-14
    starts, ends = (bearings - reach) % TURN, (bearings + reach) % TURN
    always = len(rows) - len(starts) + np.count_nonzero(starts > ends)
    starts, ends = np.sort(starts), np.sort(ends)
    # The count is least just after an arc ends, and stays so until the next one starts.
    started = np.searchsorted(starts, ends, "right")
    counts = always + started - np.arange(1, len(ends) + 1)
    best = counts.argmin()
    next_start = np.append(starts, starts[0] + TURN)[started[best]]
    return int(counts[best]), float((ends[best] + next_start) / 2 % TURN)


def depth_region(rows: Matrix, depth: int) -> Matrix:
    """The corners, anticlockwise, of the points with at least this depth; none if it is empty.

    A polygon that holds the region is cut until none of its corners is too shallow.
    """
    polygon, deep = _box(rows, depth), set()
    while unchecked := [corner for corner in polygon if tuple(corner) not in deep]:
        found, angle = shallowest_side(rows, unchecked[0])
        if found < depth:
            polygon = _cut(polygon, rows, depth, angle)
        deep.add(tuple(unchecked[0]))
    return polygon


def deepest_region(rows: Matrix) -> tuple[int, Matrix]:
    """The greatest depth of any point, and the corners of the points that have it."""
    reached, too_deep = 1, len(rows) + 1
    while too_deep - reached > 1:
        depth = (reached + too_deep) // 2
        found = _depth_of_a_point_within(rows, depth)
        reached, too_deep = (found, too_deep) if found else (reached, depth)
    return reached, depth_region(rows, reached)


def planar_median(rows: Matrix) -> Vector:
    """The Tukey median: the centre of gravity of the deepest region."""
    return centroid(deepest_region(rows)[1])


def _depth_of_a_point_within(rows: Matrix, depth: int) -> int:
    """The depth of some point of this region, or 0 if the region is empty."""
    polygon = _box(rows, depth)
    while len(polygon):
        found, angle = shallowest_side(rows, polygon.mean(axis=0))
        if found >= depth:
            return found
        polygon, before = _cut(polygon, rows, depth, angle), polygon
        if np.array_equal(polygon, before):
            break
    return 0


def _box(rows: Matrix, depth: int) -> Matrix:
    return box(*np.sort(rows, axis=0)[[depth - 1, -depth]])


def _cut(polygon: Matrix, rows: Matrix, depth: int, angle: float) -> Matrix:
    """Remove what lies beyond the row that comes `depth`-th from the side at this angle.

    The line is turned about that row, each way, until it meets another. The region's edges are
    such lines through two rows, and there are finitely many, so the cutting ends.
    """
    pivot = rows[np.argpartition(rows @ unit_vectors(angle), -depth)[-depth]]
    offsets = (rows - pivot)[np.hypot(*(rows - pivot).T) > ON_LINE]
    turns = (np.arctan2(offsets[:, 1], offsets[:, 0]) + np.pi / 2 - angle) % np.pi
    for turn in (turns.min(initial=np.pi / 2), 0, turns.max(initial=np.pi / 2) - np.pi):
        polygon = clip(polygon, (polygon - pivot) @ unit_vectors(angle + turn))
    return polygon
