"""Find the rows that plant a backdoor, from a network's representations of its training set."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_X_y

from robustviz.estimators.base import checked_eps
from robustviz.filtering.quota import minority, worst_rows
from robustviz.filtering.signatures import OVERSHOOT, top_eigenvector_scores, whitened_que_scores
from robustviz.moments import subsample
from robustviz.records import Indices, Mask, Matrix, Vector

METHODS = {"que": "Robust whitening and QUE", "top": "Top eigenvector (the talk's)"}
# Rows behind the other labels' covariance: more is more exact, and slower for each label.
BORROWED_ROWS = 5000


def spectral_signatures(
    representations: ArrayLike, labels: ArrayLike, eps: float = 0.05, method: str = "que"
) -> Mask:
    """The rows to remove before retraining: the 1.5 `eps` of each label that score highest.

    `representations` (n, d) holds a late layer's activations for each training row, and `eps` is
    the largest poisoned share of a label. `method` is "que", or "top" for the squared position
    along the label's top eigenvector (Tran, Li and Madry 2018), which needs a stronger signal.
    """
    return suspects(signature_scores(representations, labels, eps, method), labels, eps)


def signature_scores(
    representations: ArrayLike, labels: ArrayLike, eps: float = 0.05, method: str = "que"
) -> Vector:
    """Each row's score; larger is more suspect. Compare them only within a label."""
    eps = checked_eps(eps)
    if method not in METHODS:
        raise ValueError(f'method must be "que" or "top": got {method!r}')
    data, labels = check_X_y(representations, labels, dtype=(np.float64, np.float32))
    check_classification_targets(labels)
    groups = _groups(labels)
    members = [np.flatnonzero(groups == group) for group in range(groups.max() + 1)]
    unit = max(data.max(), -data.min()) or 1.0  # so that no square overflows

    def rows_at(positions: Indices) -> Matrix:
        return data[positions].astype(np.float64) / unit

    some = subsample(len(data), BORROWED_ROWS)
    centred = rows_at(some) - np.array([rows_at(own).mean(axis=0) for own in members])[groups[some]]
    scores = np.empty(len(data))
    for group, own in enumerate(members):
        if method == "top":
            scores[own] = top_eigenvector_scores(rows_at(own))
        else:
            scores[own] = whitened_que_scores(rows_at(own), centred[groups[some] != group], eps)
    return scores


def suspects(scores: Vector, labels: ArrayLike, eps: float) -> Mask:
    """The highest scores of each label: 1.5 `eps` of its rows, but never half."""
    groups = _groups(labels)
    quotas = np.round(OVERSHOOT * eps * np.bincount(groups)).astype(np.intp)
    return worst_rows(scores, len(scores), groups, np.minimum(quotas, minority(groups)))


def _groups(labels: ArrayLike) -> Indices:
    return np.unique(np.ravel(labels), return_inverse=True)[1]
