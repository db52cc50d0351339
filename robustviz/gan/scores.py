"""What the discriminator is paid: proper scoring rules, and their f-divergences.

Every score is a variational lower bound on an f-divergence, E_P[T] − E_Q[f*(T)], with T a
function of the discriminator's logit. The best logit is the log density ratio log(p/q).
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import expit, hyp2f1

from robustviz.records import Vector

if TYPE_CHECKING:
    from torch import Tensor

# Past this a forecast is within 1e-5 of certainty, and float32 cannot tell 1 − t from 0.
LARGEST_LOGIT = 12.0
# The largest log density ratio that one generated row may claim under KL: larger is less
# biased far from the solution, and noisier.
LARGEST_KL_LOGIT = 3.0


class Score(ABC):
    """A reward S(t, y) for quoting probability t that a row is real (y = 1) or generated (0)."""

    label: str
    robust = True
    """False where a real row's reward grows without bound as it moves away."""

    @abstractmethod
    def reward(self, forecast: Vector, outcome: int) -> Vector:
        """S(t, y)."""

    @abstractmethod
    def slopes(self, logit: Tensor) -> tuple[Tensor, Tensor]:
        """The derivatives of `witness` and `conjugate`, scaled to be ½ at a logit of 0."""

    def savage(self, forecast: Vector) -> Vector:
        """The convex G of the Savage representation: an honest forecaster's expected reward."""
        return forecast * self.reward(forecast, 1) + (1 - forecast) * self.reward(forecast, 0)

    def witness(self, logit: Vector) -> Vector:
        """T: what a real row adds to the bound."""
        return self._above_guessing(logit, 1) / 2

    def conjugate(self, logit: Vector) -> Vector:
        """f*(T): what a generated row takes from it."""
        return -self._above_guessing(logit, 0) / 2

    def _above_guessing(self, logit: Vector, outcome: int) -> Vector:
        forecast = expit(np.clip(logit, -LARGEST_LOGIT, LARGEST_LOGIT))
        return self.reward(forecast, outcome) - self.savage(np.array([0.5]))

    def f(self, ratio: Vector) -> Vector:
        """The divergence's convex function: f(x) = (1 + x)/2 · (G(x / (1 + x)) − G(½))."""
        return (1 + ratio) / 2 * (self.savage(ratio / (1 + ratio)) - self.savage(np.array([0.5])))

    def lower_bound(self, real_logits: Vector, fake_logits: Vector) -> float:
        return float(self.witness(real_logits).mean() - self.conjugate(fake_logits).mean())


@dataclass(frozen=True)
class BetaRule(Score):
    """The proper rules with G″(t) = scale · t^(a−1) (1−t)^(b−1), for a, b > −1."""

    label: str
    a: float
    b: float
    scale: float = 1.0

    def reward(self, forecast: Vector, outcome: int) -> Vector:
        # S(t, 0) = −∫₀ᵗ c^a (1−c)^(b−1) dc, an incomplete beta function; S(t, 1) mirrors it.
        miss, a, b = (1 - forecast, self.b, self.a) if outcome else (forecast, self.a, self.b)
        if a == b == 0:  # the log score, many times faster than the series
            return self.scale * np.log1p(-miss)
        return -self.scale * miss ** (a + 1) / (a + 1) * hyp2f1(a + 1, 1 - b, a + 2, miss)

    def slopes(self, logit: Tensor) -> tuple[Tensor, Tensor]:
        forecast = logit.clamp(-LARGEST_LOGIT, LARGEST_LOGIT).sigmoid()
        doubt = 1 - forecast
        if self.a == self.b == 0:
            return doubt, forecast
        weight = (2 * forecast) ** self.a * (2 * doubt) ** self.b
        return weight * doubt, weight * forecast


class ZeroOneRule(Score):
    """S(t, 1) = 1{t ≥ ½}. It has no slope, so the game pays the forecast itself, as TV-GAN does."""

    label = "Zero-one score (total variation)"

    def reward(self, forecast: Vector, outcome: int) -> Vector:
        return ((forecast >= 0.5) == outcome).astype(float)

    def witness(self, logit: Vector) -> Vector:
        return (expit(logit) - 0.5) / 2

    conjugate = witness

    def slopes(self, logit: Tensor) -> tuple[Tensor, Tensor]:
        forecast = logit.sigmoid()
        slope = 2 * forecast * (1 - forecast)
        return slope, slope


class KullbackLeibler(Score):
    """f(x) = x log x, so T = 1 + logit and f*(T) = exp(T − 1). One far row can dominate it."""

    label = "Kullback–Leibler (maximum likelihood)"
    robust = False

    def reward(self, forecast: Vector, outcome: int) -> Vector:
        odds = forecast / (1 - forecast)
        return 2 * (1 + np.log(odds)) if outcome else -2 * odds

    def slopes(self, logit: Tensor) -> tuple[Tensor, Tensor]:
        return logit.new_full(logit.shape, 0.5), logit.clamp(max=LARGEST_KL_LOGIT).exp() / 2


SCORES: dict[str, Score] = {
    "js": BetaRule("Log score (Jensen–Shannon)", 0, 0),
    "tv": ZeroOneRule(),
    "kl": KullbackLeibler(),
    "quadratic": BetaRule("Quadratic score (triangular discrimination)", 1, 1, scale=2),
    "boosting": BetaRule("Boosting score (squared Hellinger)", -0.5, -0.5, scale=0.5),
}

ScoreName = str | tuple[float, float]


def score_named(name: ScoreName) -> Score:
    """One of `SCORES`, or the beta rule with parameters (a, b)."""
    if isinstance(name, str) and name in SCORES:
        return SCORES[name]
    pair = isinstance(name, tuple) and len(name) == 2
    if pair and all(isinstance(power, Real) and -1 < float(power) < np.inf for power in name):
        a, b = map(float, name)
        return BetaRule(f"Beta({a:g}, {b:g}) score", a, b)
    raise ValueError(
        f"scoring_rule must be one of {', '.join(SCORES)}, or a pair (a, b) of numbers above −1; "
        f"got {name!r}."
    )
