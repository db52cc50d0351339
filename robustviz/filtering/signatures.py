"""Scores that find a backdoor's poison among the learned representations of one label."""

from math import ceil, isqrt

import numpy as np

from robustviz.filtering.loop import run_filter
from robustviz.filtering.principal import principal_axes
from robustviz.filtering.que import que_scores
from robustviz.filtering.quota import Listed, QuotaRule, highest
from robustviz.moments import NULL_EIGENVALUE, Rows
from robustviz.records import Algorithm, Mask, Matrix, Vector

# Both papers remove this many times the expected poison, since good rows go with the bad.
OVERSHOOT = 1.5
# The leading components in which poison is sought. More (SPECTRE has 100) cost their cube.
MAX_COMPONENTS, ROWS_PER_COMPONENT = 64, 3
# The filter behind the robust covariance drops twice the expected poison, in this many steps.
FILTER_STEPS = 4
REFINEMENTS = 3
# The weight of the other labels' covariance in the whitening. A style of writing varies under
# every label, and a trigger under one only. Higher blurs what is special to this label's good rows.
BORROWED = 0.3

ALGORITHM = Algorithm(
    probe="Whiten all rows by those that are kept, and take their QUE scores",
    stop="After the last step, output the kept rows' covariance",
    cut="Otherwise remove the highest scores",
)


def top_eigenvector_scores(rows: Matrix) -> Vector:
    """The squared position along the top eigenvector (Tran, Li and Madry 2018)."""
    centred = rows - rows[0]  # exactly 0 if all rows are the same
    centred -= centred.mean(axis=0)
    return (centred @ principal_axes(centred, 1)[1][:, 0]) ** 2


def whitened_que_scores(rows: Matrix, others: Matrix, eps: float) -> list[Vector]:
    """QUE scores after a robust whitening, after SPECTRE (Hayase, Kong, Somani and Oh 2021).

    There is one candidate for each number of leading components in which the filter searched.
    `others` holds rows of the other labels, each less its label's mean; it may be empty.
    """
    n, expected = len(rows), ceil(eps * len(rows))
    variances, axes = principal_axes(rows, min(MAX_COMPONENTS, ceil(n / ROWS_PER_COMPONENT)))
    axes = axes[:, variances > NULL_EIGENVALUE * variances[0]]
    if not (d := axes.shape[1]):
        return [np.zeros(n)]
    leading, elsewhere = (rows - rows.mean(axis=0)) @ axes, others @ axes
    borrowed = BORROWED * elsewhere.T @ elsewhere / max(len(others), 1)
    borrowed += NULL_EIGENVALUE * variances[0] * np.eye(d)  # the kept rows may have no spread

    def scores(kept: Mask, k: int = d) -> Vector:
        covariance = np.cov(leading[kept, :k].T, bias=True) + borrowed[:k, :k]
        centred = leading[:, :k] - leading[kept, :k].mean(axis=0)
        white = centred @ np.linalg.inv(np.linalg.cholesky(covariance)).T
        return que_scores(_drawn_in(white, expected // 4))

    def found_among(k: int) -> Vector:
        """Filter in the first k components, then sharpen the suspects' scores in all of them."""

        def look(kept: Mask) -> tuple[Vector, Listed]:
            return leading[kept].mean(axis=0), Listed(scores(kept, k), "QUE score")

        rule = QuotaRule(ALGORITHM, look, ceil(2 * expected / FILTER_STEPS), np.zeros(n, np.intp))
        trace = run_filter(Rows(leading), rule, max_steps=FILTER_STEPS)
        found = trace.steps[-1].probe.score(leading)
        for _ in range(REFINEMENTS):
            found = scores(~highest(found, min(ceil(OVERSHOOT * expected), n // 2)))
        return found

    return [found_among(root**2) for root in range(1, isqrt(d) + 1)]


def _drawn_in(white: Matrix, decoys: int) -> Matrix:
    """No row beyond twice the farthest but `decoys`: a few wild ones would take QUE's attention."""
    norms = np.linalg.norm(white, axis=1)
    limit = 2 * np.sort(norms)[-1 - decoys] or 1.0
    return white * (limit / np.maximum(norms, limit))[:, None]
