"""Three ways to look for outliers, and how well each tells them from the clean rows."""

from dataclasses import dataclass

import numpy as np

from robustviz.moments import Rows, column_medians, eigenpairs
from robustviz.records import Mask, Matrix, Sample, Vector


@dataclass(frozen=True)
class View:
    """A plane to look at."""

    plane: Matrix
    """Two directions, as columns."""
    caught: float
    """The share of the outliers that a threshold can catch while taking few clean rows."""


@dataclass(frozen=True)
class Hiding:
    mean: Vector
    median: Vector
    distances: Vector
    """From the coordinate median."""
    caught_by_distance: float
    columns: tuple[int, int]
    by_columns: View
    by_eigenvectors: View


# The share of clean rows that a threshold may take.
FALSE_ALARMS = 0.01


def look(sample: Sample, chosen: tuple[int | None, int | None] = (None, None)) -> Hiding:
    """Where no column is chosen, it is the one in which the outliers stand out most."""
    data, bad = sample.data, sample.is_outlier
    rows, median = Rows(data), column_medians(data)
    centred = data - median
    departure = np.abs(centred[bad]).sum(axis=0) / np.sqrt(np.diag(sample.scatter))
    best = (int(column) for column in np.argsort(-departure) if column not in chosen)
    across, up = (next(best) if column is None else column for column in chosen)
    columns = across, up
    pair, top = np.eye(data.shape[1])[:, columns], eigenpairs(rows.covariance)[1][:, :2]
    distances = np.linalg.norm(centred, axis=1)
    along = centred @ top[:, 0]
    return Hiding(
        rows.mean,
        median,
        distances,
        caught(distances, bad),
        columns,
        View(pair, caught(np.linalg.norm(centred @ pair, axis=1), bad)),
        View(top, caught(np.abs(along - np.median(along)), bad)),
    )


def caught(scores: Vector, is_outlier: Mask) -> float:
    """The share of outliers above the score that only FALSE_ALARMS of the clean rows exceed."""
    limit = np.quantile(scores[~is_outlier], 1 - FALSE_ALARMS)
    return float(np.mean(scores[is_outlier] > limit)) if is_outlier.any() else 0.0
