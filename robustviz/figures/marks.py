"""What pictures of a plane share: a sample's cloud, and the mark of one point."""

from typing import Any

from robustviz.figures import theme
from robustviz.figures.theme import Role, Trace, points
from robustviz.moments import subsample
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
