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
from robustviz.filtering.tails import fade_worst
from robustviz.filtering.tuned import noise_edge
from robustviz.moments import Rows, blocks, eigenpairs
from robustviz.records import Algorithm, Matrix, Probe, Vector

ALPHA = 4.0  # the authors' choice
# Up to this many columns, one covariance and its downdates are cheaper than going matrix-free.
MAX_EXPLICIT_COLUMNS = 600
# The Krylov space: a wider block resolves more directions at once, a deeper one weaker spikes.
KRYLOV_WIDTH, KRYLOV_DEPTH = 16, 6


@dataclass(frozen=True)
class Spectrum:
    """Eigenpairs of a covariance, largest first, and the mean of any eigenvalues left out."""

    mean: Vector
    values: Vector
    vectors: Matrix
    rest: float


@dataclass(frozen=True)
class QueScore:
    """The root of (x − centre)' U (x − centre), for U = floor·I + axes diag(weights) axes'."""

    centre: Vector
    axes: Matrix
    weights: Vector
    floor: float
    label: str = "Root of the QUE score"

    @classmethod
    def of(cls, spectrum: Spectrum, sharpness: float, sigma: float = 1.0) -> "QueScore":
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
    spectrum = spectrum_of(Rows(data))
    return QueScore.of(spectrum, alpha / (spectrum.values[0] or 1))(data) ** 2


def spectrum_of(rows: Rows) -> Spectrum:
    """All eigenpairs of narrow rows; for wide ones the leading few, with no d × d matrix."""
    if rows.data.shape[1] > MAX_EXPLICIT_COLUMNS:
        return krylov_spectrum(rows)
    values, vectors = eigenpairs(rows.covariance)
    return Spectrum(rows.mean, values, vectors, 0.0)


def krylov_spectrum(rows: Rows) -> Spectrum:
    """Ritz pairs of the covariance from block Lanczos, at O(nd) a vector."""
    d, mean = rows.data.shape[1], rows.mean
    scaled = rows.data - mean
    scaled *= np.sqrt(rows.weights / rows.total)[:, None]
    block = np.random.default_rng(0).standard_normal((d, KRYLOV_WIDTH))
    basis, images = np.empty((d, 0)), []
    for depth in range(1, KRYLOV_DEPTH + 1):
        for _ in range(2):  # once is not enough for a block that the basis nearly holds
            block = np.linalg.qr(block - basis @ (basis.T @ block)).Q
        basis = np.hstack([basis, block])
        images.append(scaled @ block)
        if depth < KRYLOV_DEPTH:
            block = (images[-1].T @ scaled).T
    projected = np.hstack(images)
    values, vectors = eigenpairs(projected.T @ projected)
    rest = (np.vdot(scaled, scaled) - values.sum()) / max(d - len(values), 1)
    return Spectrum(mean, values, basis @ vectors, float(rest))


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
        spectrum, variance = spectrum_of(rows), self.sigma**2
        bound = noise_edge(rows.total, len(spectrum.mean)) + self.eps * np.log(1 / self.eps)
        # The exponent is Σ − σ²I, as in the paper's Gaussian case: a weak spike still stands out.
        excess = max(spectrum.values[0], bound * variance) - variance
        score = QueScore.of(spectrum, self.alpha / excess, self.sigma)
        return Probe(score, spectrum.mean, largest(spectrum.values) / variance, bound)

    def cut(self, rows: Rows, probe: Probe) -> Fade:
        return fade_worst(rows, probe, 2 * self.eps, one_sided=True)
