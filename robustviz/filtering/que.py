"""Quantum entropy (QUE) scores and their filter (Dong, Hopkins and Li 2019).

The score is (x − μ)' U (x − μ), with U = exp(αΣ/‖Σ‖) scaled to trace 1. At α = 0 it is the
distance from the mean, and as α grows it becomes the position along the top eigenvector. In
between it sees bad rows in many directions at once. The good rows should be roughly spherical:
whiten with a clean or robust covariance, never with the rows' own, which erases the signal.
"""

from dataclasses import dataclass

import numpy as np

from robustviz.filtering.cuts import Fade
from robustviz.filtering.far import largest
from robustviz.filtering.krylov import LeadingPairs, leading_pairs
from robustviz.filtering.spectrum import noise_edge
from robustviz.filtering.tails import fade_worst
from robustviz.moments import Rows, blocks
from robustviz.records import Algorithm, Matrix, Probe, Vector

ALPHA = 4.0  # the authors' choice


@dataclass(frozen=True)
class QueScore:
    """The root of (x − centre)' U (x − centre), for U = floor·I + axes diag(weights) axes'."""

    centre: Vector
    axes: Matrix
    weights: Vector
    floor: float
    label: str = "Root of the QUE score"

    @classmethod
    def of(cls, spectrum: LeadingPairs, sharpness: float, sigma: float = 1.0) -> "QueScore":
        """The score for U ∝ exp(sharpness · Σ), in units of `sigma`."""
        d, known = spectrum.vectors.shape
        top = spectrum.values[0]
        weights = np.exp(sharpness * (spectrum.values - top))
        floor = np.exp(sharpness * (spectrum.rest - top)) if known < d else 0.0
        total = (weights.sum() + (d - known) * floor) * sigma**2
        return cls(spectrum.mean, spectrum.vectors, (weights - floor) / total, floor / total)

    def __call__(self, data: Matrix) -> Vector:
        squares = np.empty(len(data))
        with np.errstate(over="ignore", invalid="ignore"):
            for block in blocks(*data.shape):
                centred = data[block] - self.centre
                squares[block] = np.square(centred @ self.axes) @ self.weights
                squares[block] += self.floor * np.vecdot(centred, centred)
        return np.sqrt(squares.clip(0))


def que_scores(data: Matrix, alpha: float = ALPHA) -> Vector:
    """Each row's QUE score; larger is more outlying."""
    spectrum = leading_pairs(Rows(data))
    return QueScore.of(spectrum, alpha / (spectrum.values[0] or 1))(data) ** 2


class QueRule:
    algorithm = Algorithm(
        probe="Take the mean μ, the covariance Σ and its top eigenvalue λ",
        stop="If λ is within ε ln(1/ε) σ² of what clean rows give, output μ",
        cut="Otherwise score by (x − μ)ᵀ exp(αΣ) (x − μ), all directions at once, and fade the "
        "top 2ε",
    )

    def __init__(self, eps: float, sigma: float, alpha: float = ALPHA) -> None:
        self.eps, self.sigma, self.alpha = eps, sigma, alpha

    def probe(self, rows: Rows) -> Probe:
        spectrum, variance = leading_pairs(rows), self.sigma**2
        bound = noise_edge(rows.total, len(spectrum.mean)) + self.eps * np.log(1 / self.eps)
        # The exponent is Σ − σ²I, as in the paper's Gaussian case: a weak spike still stands out.
        excess = max(spectrum.values[0], bound * variance) - variance
        score = QueScore.of(spectrum, self.alpha / excess, self.sigma)
        return Probe(score, spectrum.mean, largest(spectrum.values) / variance, bound)

    def cut(self, rows: Rows, probe: Probe) -> Fade:
        return fade_worst(rows, probe, 2 * self.eps, one_sided=True)
