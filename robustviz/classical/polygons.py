"""Convex polygons as their corners, anticlockwise. Tolerances suit a spread near 1."""

import numpy as np

from robustviz.records import Matrix, Vector

# A row this near a line lies on it. Polygons are cut with a tenth of this to spare, so that a
# region which is a segment or a single point survives rounding.
ON_LINE = 1e-9


def unit_vectors(angles: Vector | float) -> Matrix:
    return np.stack([np.cos(angles), np.sin(angles)], axis=-1)


def box(low: Vector, high: Vector) -> Matrix:
    (left, bottom), (right, top) = low, high
    if left > right + ON_LINE / 10 or bottom > top + ON_LINE / 10:
        return np.empty((0, 2))
    return np.array([[left, bottom], [right, bottom], [right, top], [left, top]])


def centroid(polygon: Matrix) -> Vector:
    middle = polygon.mean(axis=0)
    here, following = polygon - middle, np.roll(polygon - middle, -1, axis=0)
    areas = here[:, 0] * following[:, 1] - here[:, 1] * following[:, 0]
    if areas.sum() <= 10 * ON_LINE * np.abs(here).max():  # a segment or a point
        return (polygon.min(axis=0) + polygon.max(axis=0)) / 2
    return middle + areas @ (here + following) / (3 * areas.sum())


def clip(polygon: Matrix, heights: Vector) -> Matrix:
    """The part of a convex polygon where a linear function, given at its corners, is at most 0."""
    inside = heights <= ON_LINE / 10
    corners = []
    for here in range(len(polygon)):
        following = (here + 1) % len(polygon)
        if inside[here]:
            corners.append(polygon[here])
        if inside[here] != inside[following] and min(heights[[here, following]]) < -ON_LINE / 10:
            near, far = sorted([here, following], key=lambda corner: abs(heights[corner]))
            share = heights[near] / (heights[near] - heights[far])
            corners.append(polygon[near] + share * (polygon[far] - polygon[near]))
    return np.array(corners).reshape(-1, 2)


def clip_by_all(polygon: Matrix, normals: Matrix, limits: Vector) -> Matrix:
    """The part where normals @ x ≤ limits. Cutting deepest first leaves most lines unused."""
    for _ in limits:
        heights = normals @ polygon.T - limits[:, None]
        if heights.max(initial=0) <= ON_LINE:
            break
        polygon = clip(polygon, heights[heights.max(axis=1).argmax()])
    return polygon
