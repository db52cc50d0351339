"""The variational lower bound on a divergence, as a discriminator learns a 1-D example.

Expectations are sums over a fine grid, not over samples, so the bound never passes the truth.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from robustviz.gan.scores import Score
from robustviz.records import Matrix, Vector

# The data is 0.8 N(0, 1) + 0.2 N(3, 1), and the generator N(0.6, 1) sits at its mean.
EPS, DISTANCE = 0.2, 3.0
GRID = np.linspace(-4.5, 6.5, 221)
UNITS = 12
UNIT_SLOPE = 2.0
ITERATIONS = 25
NUDGE = 1e-4


@dataclass(frozen=True)
class Climb:
    grid: Vector
    real: Vector
    fake: Vector
    """The two densities on the grid."""
    divergence: float
    forecasts: Matrix
    """The discriminator on the grid, one row an iteration."""
    bounds: Vector


def climb(score: Score) -> Climb:
    """Train the output weights of one layer of tanh units, from a discriminator that guesses."""
    real = (1 - EPS) * _bell(0) + EPS * _bell(DISTANCE)
    fake = _bell(EPS * DISTANCE)
    centres = np.linspace(GRID[0], GRID[-1], UNITS)
    units = np.column_stack([np.tanh(UNIT_SLOPE * (GRID[:, None] - centres)), np.ones(len(GRID))])

    def terms(logits: Vector) -> Vector:
        return real * score.witness(logits) - fake * score.conjugate(logits)

    divergence = float(fake @ score.f(real / fake))

    def loss(weights: Vector) -> tuple[float, Vector]:
        """As a share of the divergence, whose size varies a millionfold between rules."""
        logits = units @ weights
        slopes = (terms(logits + NUDGE) - terms(logits - NUDGE)) / (2 * NUDGE)
        return -terms(logits).sum() / divergence, -slopes @ units / divergence

    path = [np.zeros(UNITS + 1)]
    options = {"maxiter": ITERATIONS}
    minimize(loss, path[0], jac=True, method="L-BFGS-B", callback=path.append, options=options)
    logits = np.array(path) @ units.T
    width = GRID[1] - GRID[0]
    bounds = terms(logits).sum(axis=1)
    return Climb(GRID, real / width, fake / width, divergence, expit(logits), bounds)


def _bell(centre: float) -> Vector:
    heights = np.exp(-((GRID - centre) ** 2) / 2)
    return heights / heights.sum()
