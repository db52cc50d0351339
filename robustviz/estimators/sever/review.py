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
from robustviz.filtering.splits import best_split, step_from_tie
from robustviz.records import Mask, Vector

# Rows that come back improve the model, which then accounts for more.
PASSES = 3
# In standard errors: how plainly a removal must mend more labels than it spoils.
HARM_EVIDENCE = 2.5
# A squared error that grows by less than this factor has not been harmed.
TOLERANCE = 1.03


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
    return _review_residuals(problem, undefended, defended, budget)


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
        remote[rows] = _apart(positions, ROUNDING, budget)
    return remote if remote.sum() <= budget else np.zeros_like(remote)


def _apart(values: Vector, resolution: float, budget: int, trim: bool = False) -> Mask:
    """The values that stand apart from the rest. A group that exceeds the budget is structure."""
    score, apart = Listed(values, ""), np.zeros(len(values), bool)
    while True:
        split = best_split(score, values[~apart], 1, resolution**2, trim=trim)
        if split.cut is None or split.evidence <= 1:
            return apart
        wider = apart | (split.cut.survival(values) == 0)
        if wider.sum() > budget:
            return apart
        apart = wider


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


def _review_residuals(problem: Problem, undefended: Fit, defended: Fit, budget: int) -> Fit:
    """Rows stay out if their residuals stand apart, unless that spoils more than it mends."""
    resolution = step_from_tie(problem.target) or ROUNDING * (
        np.median(np.abs(problem.target)) or ROUNDING
    )

    def residuals(model: Any) -> Vector:
        return problem.target - model.predict(problem.features)

    def surprise(model: Any) -> Vector:
        values = residuals(model)
        return np.abs(values) * _apart(values, resolution, budget, trim=True)

    fit = _settle(problem, defended, surprise, budget)
    before, after = residuals(undefended.model) ** 2, residuals(fit.model) ** 2
    needless = before[fit.kept].sum() <= TOLERANCE * after[fit.kept].sum()
    costly = after.sum() > TOLERANCE * before.sum()
    return undefended if needless and costly else fit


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
