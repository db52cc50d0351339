"""Errors against the truth."""

import numpy as np

from robustviz.records import Matrix, Vector


def location_error(estimate: Vector, truth: Vector) -> float:
    """The Euclidean distance, not squared."""
    return float(np.linalg.norm(estimate - truth))


def scatter_error(estimate: Matrix, truth: Matrix) -> float:
    """The operator norm of the difference, not squared."""
    return float(np.abs(np.linalg.eigvalsh(estimate - truth)).max())


def shape_error(estimate: Matrix, truth: Matrix) -> float:
    """The scatter error of an estimate that has no scale, once it has the truth's trace."""
    return scatter_error(estimate * (np.trace(truth) / np.trace(estimate)), truth)
