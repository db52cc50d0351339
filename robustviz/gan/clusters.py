"""Finds rows that lie to one side, so that the game does not start from a frame that holds them."""

import numpy as np

from robustviz.gan.radius import MAD_PER_SD
from robustviz.records import Mask, Matrix, Vector

CLUSTER_CUT = 2.0  # robust standard deviations; the game undoes the trimming of clean rows
SMALLEST_CLUSTER = 0.03
NEAR_TIE = 0.8  # between the sizes of two clusters; the likelier direction then wins
FLAT = 1e-12  # a direction with this share of the largest variance holds only rounding error


def find_cluster(rows: Matrix) -> Mask:
    """`rows` are in the frame of their core. No row is marked if none stand out."""
    suspects = [lopsided(along) for along in _suspect_views(rows)]
    largest = max(suspect.sum() for suspect in suspects)
    return next(suspect for suspect in suspects if suspect.sum() >= NEAR_TIE * largest)


def _suspect_views(rows: Matrix) -> list[Vector]:
    """The rows' positions along the directions in which a cluster may lie, the likeliest first.

    They are: the most skewed; the way from the mean to the core's centre at the origin, since a
    tight cluster draws the core to itself; and the widest.
    """
    distances = np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), FLAT)
    drawn_in = rows * np.minimum(1, 2 * np.median(distances) / distances)
    mean = drawn_in.mean(axis=0)
    drawn_in -= mean
    variances, directions = np.linalg.eigh(drawn_in.T @ drawn_in / len(rows))
    whiten = directions / np.sqrt(np.maximum(variances, FLAT))
    white = drawn_in @ whiten
    squares = np.sum(white**2, axis=1)
    for _ in range(10):  # power iteration on the third moments
        direction = squares @ white
        along = white @ (direction / max(float(np.linalg.norm(direction)), FLAT))
        squares = along**2
    return [along, white @ (mean @ whiten), white[:, -1]]


def lopsided(along: Vector) -> Mask:
    """The far values on one side, if the other side has far fewer. An ellipse has no such side."""
    ordered, half = np.sort(along), len(along) // 2
    widths = ordered[half:] - ordered[: len(along) - half]
    first = widths.argmin()  # the shortest half lies in the bulk even beside a large cluster
    along = along - (ordered[first] + widths[first] / 2)
    cut = CLUSTER_CUT * widths[first] / 2 / MAD_PER_SD
    lighter, heavier = sorted((along > cut, along < -cut), key=np.count_nonzero)
    excess, noise = heavier.sum() - lighter.sum(), np.sqrt(heavier.sum() + lighter.sum())
    return heavier & (excess > max(SMALLEST_CLUSTER * len(along), 3 * noise))
