"""What pictures of a plane share: a sample's cloud, the mark of one point, and an ellipse."""

from typing import Any

import numpy as np

from robustviz.classical.polygons import unit_vectors
from robustviz.figures import theme
from robustviz.figures.theme import Role, Trace, points
from robustviz.moments import eigenpairs, subsample
from robustviz.records import Matrix, Sample, Vector

MAX_POINTS = 1000


def cloud(sample: Sample, plane: Matrix, **extra: Any) -> list[Trace]:
    """The same share of the clean, the outlying and the deleted rows, projected on a plane."""
    shown = subsample(len(sample.data), MAX_POINTS)
    rows, bad = sample.data[shown], sample.is_outlier[shown]
    deleted = sample.deleted[subsample(len(sample.deleted), max(bad.sum(), 1))]
    kinds = ((theme.CLEAN, rows[~bad]), (theme.OUTLIER, rows[bad]), (theme.DELETED, deleted))
    return [
        points(role, *(each @ plane).T, legendgroup=role.name, **extra)
        for role, each in kinds
        if len(each)
    ]


def mark(role: Role, place: Vector, **extra: Any) -> Trace:
    return points(role, *place[:, None], **extra)


def ellipse(centre: Vector, scatter: Matrix) -> Matrix:
    """A closed outline, as rows: the points one standard deviation from the centre."""
    variances, axes = eigenpairs(scatter)
    circle = unit_vectors(np.linspace(0, 2 * np.pi, 91))
    return centre + circle * np.sqrt(variances.clip(0)) @ axes.T
