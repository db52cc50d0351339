"""SEVER's rounds: fit, score the rows by their gradients, remove the worst, and fit again."""

from collections.abc import Callable
from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier

from robustviz.estimators.sever.gradients import Gradients, losses_and_slopes, standardiser
from robustviz.filtering.loop import run_filter
from robustviz.filtering.quota import Listed, QuotaRule
from robustviz.moments import Rows
from robustviz.records import Algorithm, Indices, Mask, Trace, Vector

# All rounds together remove this many times ε of the rows, since good rows go with the bad.
BUDGET = 2.0
ROUNDS = 4

# Scores the rows of one class from their gradients, their losses and the mask of those kept.
Scorer = Callable[[Gradients, Vector, Mask], Vector]

ALGORITHM = Algorithm(
    probe="Fit the model, and find the direction in which the rows' gradients vary most",
    stop="After the last round, output the model",
    cut="Otherwise remove the rows whose gradients lie farthest out along it",
)


def top_direction_scores(gradients: Gradients, losses: Vector, kept: Mask) -> Vector:
    """SEVER's score: the squared projection of the centred gradient on the top direction."""
    projections = gradients.along(gradients.of(kept).top_direction())
    return (projections - projections[kept].mean()) ** 2


@dataclass(frozen=True)
class Problem:
    """A learner and its training rows."""

    learner: Any
    features: Any
    target: Any

    @property
    def groups(self) -> Indices:
        """Each row's class, as a number; a regression has one group."""
        if is_classifier(self.learner):
            return np.unique(self.target, return_inverse=True)[1]
        return np.zeros(len(self.target), np.intp)

    def fit(self, rows: Mask) -> Any:
        model = clone(self.learner).fit(self.features[rows], self.target[rows])
        if not hasattr(model, "coef_"):
            raise ValueError(
                "Sever needs a linear model, such as Ridge, Lasso, LinearSVC or "
                f"LogisticRegression: {type(model).__name__} has no coef_. In a pipeline, wrap "
                "only the last step."
            )
        return model

    def gradients(self, model: Any, kept: Mask) -> tuple[Gradients, Vector]:
        """Every row's gradient and loss, in columns standardised on the kept rows."""
        losses, slopes = losses_and_slopes(model, self.features, self.target)
        return Gradients(self.features, slopes, *standardiser(self.features[kept])), losses


def run_rounds(
    problem: Problem, eps: float, n_rounds: int, scorer: Scorer = top_direction_scores
) -> tuple[Trace, list[Any]]:
    """The history of the rounds, and the model that each of its steps fitted."""
    groups, models = problem.groups, []

    def look(kept: Mask) -> tuple[Vector, Listed]:
        models.append(model := problem.fit(kept))
        gradients, losses = problem.gradients(model, kept)
        scores = np.empty(len(kept))
        for group in range(groups.max() + 1):
            rows = groups == group
            scores[rows] = scorer(gradients.of(rows), losses[rows], kept[rows])
        return weights_of(model), Listed(scores, "Gradient score")

    rule = QuotaRule(ALGORITHM, look, ceil(BUDGET * eps * len(groups) / n_rounds), groups)
    return run_filter(Rows(problem.features), rule, max_steps=n_rounds), models


def weights_of(model: Any) -> Vector:
    """A linear model's intercept, then its coefficients."""
    return np.r_[np.ravel(model.intercept_), np.ravel(model.coef_)]
