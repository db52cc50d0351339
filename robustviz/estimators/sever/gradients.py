"""The rows' loss gradients at a linear model. They are never formed: features may be sparse."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.special import expit, softmax
from sklearn.base import is_classifier
from sklearn.utils.extmath import row_norms
from sklearn.utils.sparsefuncs import mean_variance_axis

from robustviz.records import Indices, Mask, Matrix, Vector

# Any direction of nearly the top variance serves, so a fixed number of power steps is enough.
POWER_STEPS = 30
# A spread under this share of the values themselves is rounding error.
ROUNDING = 1e-9


def decisions(model: Any, features: Any) -> Matrix:
    """A classifier's decision values, one column a class even if there are only two."""
    values = model.decision_function(features)
    return np.column_stack([-values, values]) if values.ndim == 1 else values


def losses_and_slopes(model: Any, features: Any, target: Any) -> tuple[Vector, Vector]:
    """Each row's loss, and its derivative in the prediction (for the row's own class)."""
    if not is_classifier(model):
        residuals = model.predict(features) - target
        return residuals**2 / 2, residuals
    values = decisions(model, features)
    own = np.arange(len(values)), np.searchsorted(model.classes_, target)
    loss = getattr(model, "loss", "log_loss" if hasattr(model, "predict_proba") else "squared")
    if loss == "log_loss":
        chance = expit(values[own]) if values.shape[1] == 2 else softmax(values, axis=1)[own]
        return -np.log(np.maximum(chance, 1e-300)), chance - 1
    shortfall = np.maximum(1 - values[own], 0)
    if loss == "hinge":
        return shortfall, -(shortfall > 0).astype(float)
    return shortfall**2, -2 * shortfall


def standardiser(features: Any) -> tuple[Vector, Vector]:
    """Each column's mean, and the factor that frees it of its unit.

    The unit is the spread per non-zero cell. The standard deviation would blow up rare words.
    """
    if sparse.issparse(features):
        mean, variance = mean_variance_axis(features, axis=0)
    else:
        mean, variance = features.mean(axis=0), features.var(axis=0)
    filled = np.asarray((features != 0).sum(axis=0)).ravel() / features.shape[0]
    varies = np.sqrt(variance) > ROUNDING * np.abs(mean)
    return mean, np.sqrt(filled / np.where(varies, variance, np.inf))


@dataclass(frozen=True)
class Gradients:
    """Row i has the gradient slopes[i] · (1, z_i), where z = (x − centre) · factors."""

    features: Any
    slopes: Vector
    centre: Vector
    factors: Vector

    def of(self, rows: Mask | Indices) -> Self:
        return type(self)(self.features[rows], self.slopes[rows], self.centre, self.factors)

    def positions(self, direction: Vector) -> Vector:
        """(1, z) · direction, for each row."""
        axis = direction[1:] * self.factors
        return self.features @ axis + (direction[0] - self.centre @ axis)

    def along(self, direction: Vector) -> Vector:
        return self.slopes * self.positions(direction)

    def combined(self, weights: Vector) -> Vector:
        """The weighted sum of the gradients."""
        pulls = weights * self.slopes
        return np.r_[
            pulls.sum(), (pulls @ self.features - pulls.sum() * self.centre) * self.factors
        ]

    @property
    def mean(self) -> Vector:
        return self.combined(np.full(len(self.slopes), 1 / len(self.slopes)))

    @property
    def squared_norms(self) -> Vector:
        if sparse.issparse(self.features):
            scaled = self.features @ sparse.diags_array(self.factors)
            offset = self.centre * self.factors
            squares = row_norms(scaled, squared=True) - 2 * (scaled @ offset) + offset @ offset
        else:
            squares = row_norms((self.features - self.centre) * self.factors, squared=True)
        return self.slopes**2 * (1 + squares)

    def top_direction(self) -> Vector:
        """The top right singular vector of the centred gradients."""
        direction = np.random.default_rng(0).standard_normal(1 + len(self.centre))
        for _ in range(POWER_STEPS):
            projections = self.along(direction)
            direction = self.combined(projections - projections.mean())
            direction /= np.linalg.norm(direction) or 1
        return direction
