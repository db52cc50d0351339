"""Find the rows that plant a backdoor, from a network's representations of its training set."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import median_abs_deviation
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_X_y

from robustviz.estimators.base import checked_eps
from robustviz.filtering.isolation import drop, isolation
from robustviz.filtering.principal import principal_axes
from robustviz.filtering.quota import minority, worst_rows
from robustviz.filtering.signatures import OVERSHOOT, top_eigenvector_scores, whitened_que_scores
from robustviz.moments import subsample
from robustviz.records import Indices, Mask, Matrix, Vector

METHODS = {"que": "Robust whitening and QUE", "top": "Top eigenvector (the talk's)"}
# Rows behind the covariances of all labels together: more is more exact, and slower.
POOLED_ROWS = 5000
# Rows this many times beyond all but ε of the others are not pooled: glaring poison under one
# label would hide fainter poison under another.
ORDINARY_NORM = 1.5
# Cells are cut off at this many times an ordinary row's largest, or one would drown all the rest.
MAX_CELL = 1000
# Isolation is measured in this many whitened components, none stretched beyond this variance ratio.
COMMON_COMPONENTS, MAX_STRETCH = 128, 1000
# A label counts as attacked if its evidence is this share of the strongest, or this many standard
# deviations above the median label's, or if its scores drop this sharply at ε. Lower values miss
# less, and remove more honest styles, which costs accuracy.
NEAR_STRONGEST, FAR_ABOVE, SHARP_DROP = 0.85, 4.0, 10.0


@dataclass(frozen=True)
class Screening:
    scores: Vector
    """Larger is more suspect, within a label."""
    removed: Mask
    labels: np.ndarray
    """The different labels, sorted."""
    evidence: Vector
    """For each label, how isolated its highest scores are; the median label has 1."""


def spectral_signatures(
    representations: ArrayLike,
    labels: ArrayLike,
    eps: float = 0.05,
    method: str = "que",
    every_label: bool = False,
) -> Mask:
    """The rows to remove before retraining: the 1.5 `eps` of a label that score highest.

    `representations` (n, d) holds a late layer's activations for each training row, and `eps` is
    the poisoned share of an attacked label. The method "que" whitens robustly and takes QUE
    scores. It removes rows from the labels that look most attacked, at least one, or from
    `every_label`. The method "top" is Tran, Li and Madry's (2018): it scores along the top
    eigenvector, which needs a stronger signal, and always removes rows from every label.
    """
    return screen(representations, labels, eps, method, every_label).removed


def screen(
    representations: ArrayLike,
    labels: ArrayLike,
    eps: float = 0.05,
    method: str = "que",
    every_label: bool = False,
) -> Screening:
    """What `spectral_signatures` removes, with the scores and the evidence behind it."""
    eps = checked_eps(eps)
    if method not in METHODS:
        raise ValueError(f'method must be "que" or "top": got {method!r}')
    data, labels = check_X_y(representations, labels, dtype=(np.float64, np.float32))
    check_classification_targets(labels)
    names, groups = np.unique(labels, return_inverse=True)
    scores, evidence = _score_labels(data, groups, eps, method)

    usual, spread = np.median(evidence), median_abs_deviation(evidence, scale="normal")
    attacked = evidence >= min(NEAR_STRONGEST * evidence.max(), usual + FAR_ABOVE * spread)
    attacked |= [drop(scores[groups == group], eps) >= SHARP_DROP for group in range(len(names))]
    # If half of the labels look attacked, the others are no yardstick for an honest one.
    attacked |= every_label or method == "top" or attacked.mean() >= 0.5
    quotas = np.round(OVERSHOOT * eps * np.bincount(groups) * attacked).astype(np.intp)
    removed = worst_rows(scores, len(scores), groups, np.minimum(quotas, minority(groups)))
    return Screening(scores, removed, names, evidence / (usual or 1))


def _score_labels(data: Matrix, groups: Indices, eps: float, method: str) -> tuple[Vector, Vector]:
    """Each row's score and each label's evidence, from the label's most isolated candidate."""
    members = [np.flatnonzero(groups == group) for group in range(groups.max() + 1)]
    some = subsample(len(data), POOLED_ROWS)
    unit = float(np.quantile(np.abs(data[some]).max(axis=1), 1 - eps, method="lower")) or 1.0

    def rows_at(positions: Indices) -> Matrix:
        return data[positions].astype(np.float64).clip(-MAX_CELL * unit, MAX_CELL * unit) / unit

    pooled = rows_at(some) - np.array([rows_at(own).mean(axis=0) for own in members])[groups[some]]
    norms = np.linalg.norm(pooled, axis=1)
    ordinary = norms <= ORDINARY_NORM * np.quantile(norms, 1 - eps, method="lower")
    some, pooled = some[ordinary], pooled[ordinary]
    variances, axes = principal_axes(rows_at(some), COMMON_COMPONENTS)
    common = axes / np.sqrt(variances + (variances[0] or 1) / MAX_STRETCH)

    scores, evidence = np.empty(len(data)), np.empty(len(members))
    for group, own in enumerate(members):
        rows = rows_at(own)
        if method == "top":
            candidates = [top_eigenvector_scores(rows)]
        else:
            candidates = whitened_que_scores(rows, pooled[groups[some] != group], eps)
        places = (rows - rows.mean(axis=0)) @ common
        isolations = [isolation(places, candidate, eps, OVERSHOOT) for candidate in candidates]
        scores[own], evidence[group] = candidates[np.argmax(isolations)], max(isolations)
    return scores, evidence
