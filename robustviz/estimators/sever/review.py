"""After the rounds, judge every row again by the defended model.

The rounds remove a fixed share whether or not anything is wrong, and the good rows that they take
are the most informative ones. After the review a row stays out only if there is a case against it.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.base import is_classifier

from robustviz.estimators.sever.gradients import ROUNDING
from robustviz.estimators.sever.labels import errors_lie_deep, find_bloc, label_surprise
from robustviz.estimators.sever.rounds import Problem
from robustviz.filtering.quota import Listed, minority, worst_rows
from robustviz.filtering.splits import best_split
from robustviz.records import Mask, Vector

# Rows that come back improve the model, which then accounts for more.
PASSES = 3
# In standard errors: how plainly a removal must mend more labels than it spoils.
HARM_EVIDENCE = 2.5


@dataclass(frozen=True)
class Fit:
    """A model and the rows that it was fitted to."""

    model: Any
    kept: Mask


def review(problem: Problem, undefended: Fit, defended: Fit, budget: int) -> Fit:
    """The final fit, from those before and after the rounds. At most `budget` rows stay out."""
    if (remote := _remote(problem, defended, budget)).any():
        kept = defended.kept & ~remote
        defended = Fit(problem.fit(kept), kept)
    if is_classifier(defended.model):
        return _review_labels(problem, undefended, defended, budget)
    return _settle(problem, defended, lambda model: _residual_surprise(problem, model), budget)


def _remote(problem: Problem, fit: Fit, budget: int) -> Mask:
    """Kept rows whose features stand apart from their class along its top direction.

    Where no good row contradicts it, the model bends to fit poison, whose gradients then vanish.
    """
    gradients, groups = problem.gradients(fit.model, fit.kept)[0], problem.groups
    features = replace(gradients, slopes=np.ones(len(groups)))
    remote = np.zeros(len(groups), bool)
    for group in range(groups.max() + 1):
        rows = fit.kept & (groups == group)
        positions = features.of(rows).positions(features.of(rows).top_direction())
        remote[rows] = _apart(positions, ROUNDING)
    return remote if remote.sum() <= budget else np.zeros_like(remote)


def _apart(values: Vector, resolution: float) -> Mask:
    """The values that stand apart from the rest; a merely long tail does not."""
    score, kept = Listed(values, ""), np.ones(len(values), bool)
    while (split := best_split(score, values[kept], 1, resolution**2)).cut and split.evidence > 1:
        kept &= split.cut.survival(values) > 0
    return ~kept


def _settle(
    problem: Problem, fit: Fit, surprise: Callable[[Any], Vector], budget: int, passes: int = PASSES
) -> Fit:
    """Refit without the rows to which the latest model gives a positive surprise."""
    groups = problem.groups
    for _ in range(passes):
        kept = ~worst_rows(surprise(fit.model), budget, groups, minority(groups))
        if np.array_equal(kept, fit.kept):
            break
        fit = Fit(problem.fit(kept), kept)
    return fit


def _residual_surprise(problem: Problem, model: Any) -> Vector:
    """The size of each residual that stands apart, and 0 for the others."""
    residuals = problem.target - model.predict(problem.features)
    resolution = ROUNDING * (np.median(np.abs(problem.target)) or ROUNDING)
    return np.abs(residuals) * _apart(residuals, resolution)


def _review_labels(problem: Problem, undefended: Fit, defended: Fit, budget: int) -> Fit:
    """Rows stay out if the model is plainly better without them, or if labels look false."""

    def wrong(model: Any) -> Mask:
        return model.predict(problem.features) != problem.target

    def helps(model: Any, judges: Mask) -> bool:
        mended = (wrong(undefended.model).astype(int) - wrong(model))[judges]
        return mended.sum() > HARM_EVIDENCE * np.sqrt(np.abs(mended).sum())  # McNemar's test

    suspects = ~defended.kept & wrong(defended.model)
    bloc, neighbourhood = find_bloc(problem, defended.model, defended.kept, suspects)
    # A bloc's neighbours have no vote: where two classes honestly mix, removing one always mends
    # the other. Suspects that form no bloc have a vote on their own removal.
    if bloc.any() and helps(problem.fit(~bloc), ~neighbourhood):
        harmful = bloc
    else:
        harmful = suspects & helps(problem.fit(~suspects), undefended.kept)

    def surprise(model: Any) -> Vector:
        return np.where(harmful, np.inf, label_surprise(problem, model))

    fit = _settle(problem, defended, surprise, budget)
    if harmful.any() or helps(fit.model, fit.kept) or errors_lie_deep(problem, fit.model):
        return fit
    return _settle(problem, undefended, surprise, budget, passes=1)
