"""A second opinion: an estimator of the catalogue, run on the scanned columns."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.linalg import pinvh
from scipy.special import chdtri

from robustviz.audit import Audit
from robustviz.estimators.base import Entry
from robustviz.estimators.catalogue import CATALOGUE
from robustviz.moments import MAD_TO_SD, column_medians, subsample
from robustviz.records import Indices, Mask, Matrix, Vector

# These bound the wait for the slowest estimators.
FITTED_ROWS, MOST_COLUMNS = 5000, 100
FEWEST_ROWS = 10
# The chance that a clean Gaussian table has any row past the cut-off, if its fit were exact.
FALSE_ALARM = 0.05
# An estimator that needs eps is told the share that the scan flagged, within these bounds.
EPS_RANGE = (0.02, 0.4)
# In robust standard deviations. It keeps squares finite, and is still as far out as can be.
FARTHEST = 1e9


@dataclass(frozen=True)
class Opinion:
    centre: Vector
    """In the table's units."""
    rows: Indices
    """The rows that were judged."""
    distances: Vector
    cutoff: float | None
    flagged: Mask | None
    """Of `rows`; None if the estimator gives a centre alone."""
    fitted_rows: int
    eps: float | None


def complete_rows(audit: Audit) -> Indices:
    """The estimators take no gaps."""
    return np.flatnonzero(~np.isnan(audit.values).any(axis=1))


def suitable(audit: Audit) -> dict[str, Entry]:
    """The estimators that can do this table, need nothing unknown, and give one centre."""
    n, d = min(len(complete_rows(audit)), FITTED_ROWS), len(audit.columns)
    if n < FEWEST_ROWS or d > MOST_COLUMNS:
        return {}
    return {
        name: entry
        for name, entry in CATALOGUE.items()
        if entry.estimates != "list" and set(entry.needs) <= {"eps"} and not entry.declines(n, d)
    }


def second_opinion(audit: Audit, entry: Entry) -> Opinion:
    """Raises ValueError, with the cause, if the estimator cannot fit these numbers."""
    rows = complete_rows(audit)
    fitted = rows[subsample(len(rows), FITTED_ROWS)]
    middle, unit = _robust_scale(audit.values[fitted])

    def standard(some: Indices) -> Matrix:
        with np.errstate(over="ignore"):
            return ((audit.values[some] - middle) / unit).clip(-FARTHEST, FARTHEST)

    eps = float(np.clip(audit.flagged.mean(), *EPS_RANGE)) if entry.needs else None
    estimator: Any = entry.make(random_state=0, **({"eps": eps} if eps else {}))
    estimator.fit(standard(fitted))
    centre = middle + unit * estimator.location_
    if entry.estimates == "location":
        distances = np.linalg.norm(standard(fitted) - estimator.location_, axis=1)
        flagged = ~estimator.support_ if hasattr(estimator, "support_") else None
        return Opinion(centre, fitted, distances, None, flagged, len(fitted), eps)

    inverse, rank = pinvh(estimator.covariance_, return_rank=True)
    centred = standard(rows) - estimator.location_
    squares = np.einsum("ij,ij->i", centred @ inverse, centred).clip(min=0)
    if not rank or not np.median(squares) > 0:
        raise ValueError("Too many rows are alike for it to find a spread.")
    if entry.estimates != "covariance":  # a shape or a scatter does not fix the scale
        squares *= chdtri(rank, 0.5) / np.median(squares)
    distances, cutoff = np.sqrt(squares), float(np.sqrt(chdtri(rank, FALSE_ALARM / len(rows))))
    return Opinion(centre, rows, distances, cutoff, distances > cutoff, len(fitted), eps)


def _robust_scale(values: Matrix) -> tuple[Vector, Vector]:
    """Most estimators of a centre treat all columns alike, so the units must go first."""
    middle = column_medians(values)
    deviations = np.abs(values - middle)
    mad, mean = MAD_TO_SD * column_medians(deviations), deviations.mean(axis=0)
    return middle, np.where(mad > 0, mad, np.where(mean > 0, mean, 1))
