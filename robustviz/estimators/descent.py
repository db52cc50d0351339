"""Robust gradient descent, the talk's first try: step along a robust mean of the gradients."""

from collections.abc import Callable, Iterator
from math import ceil

import numpy as np
from scipy.special import expit

from robustviz.estimators.base import checked_eps
from robustviz.filtering.loop import run_filter
from robustviz.filtering.quota import Listed, QuotaRule
from robustviz.filtering.spectrum import spectrum_of
from robustviz.moments import Rows
from robustviz.records import Algorithm, Mask, Matrix, Trace, Vector

# The filter removes this many times ε of the vectors, in this many cuts.
BUDGET, CUTS = 1.5, 3

ALGORITHM = Algorithm(
    probe="Find the direction in which the gradients vary most",
    stop="After the last cut, output their mean",
    cut="Otherwise remove those that lie farthest from the median along it",
)


def filter_vectors(vectors: Matrix, eps: float) -> Trace:
    """Filter gradients. They have no bell shape to certify, so a fixed share of them goes."""
    rows, budget = Rows(vectors), ceil(BUDGET * checked_eps(eps) * len(vectors))

    def look(kept: Mask) -> tuple[Vector, Listed]:
        positions = vectors @ spectrum_of(rows).vectors[:, 0]
        return rows.mean, Listed(np.abs(positions - np.median(positions[kept])), "Distance")

    rule = QuotaRule(ALGORITHM, look, ceil(budget / CUTS), np.zeros(len(vectors), np.intp))
    return run_filter(rows, rule, max_steps=min(CUTS, budget))


def filtered_mean(vectors: Matrix, eps: float) -> Vector:
    """The mean of the rows of `vectors`, of which a share `eps` may be false."""
    return filter_vectors(vectors, eps).estimate


def row_gradients(weights: Vector, features: Matrix, target: Vector, classifies: bool) -> Matrix:
    """Each row's gradient of the squared loss, or of the logistic loss for labels ±1.

    `weights` holds the intercept and then the coefficients.
    """
    values = weights[0] + features @ weights[1:]
    slopes = -target * expit(-target * values) if classifies else values - target
    return np.column_stack([slopes, slopes[:, None] * features])


def descend(gradient: Callable[[Vector], Vector], start: Vector, rate: float) -> Iterator[Vector]:
    """The start, and the weights after each step, without end."""
    weights = start
    while True:
        yield weights
        weights = weights - rate * gradient(weights)
