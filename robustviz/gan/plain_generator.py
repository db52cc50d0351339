"""The generators of the papers: θ + z·A and θ + g(z)·U·A, trained by plain gradient steps."""

import numpy as np
import torch
from torch import Tensor

from robustviz.classical.kendall import kendall_scatter
from robustviz.gan.game import Game
from robustviz.gan.history import Estimate
from robustviz.gan.networks import Layer, Network
from robustviz.gan.noise import Noise, to_array
from robustviz.gan.optimisers import Ascent
from robustviz.gan.radius import even_levels, log_radii, published_calibration
from robustviz.moments import column_medians, eigenpairs
from robustviz.records import Matrix

RADIUS_INPUTS = 48
RADIUS_LAYERS = (48, 32, 24, 12)
STUDENT_QUANTILES = 20_000  # a Student radius is drawn from this many, by inversion
RUNAWAY_WEIGHT = 1e6  # they start near 1, and no row is further than this
CALIBRATION_DRAWS = 5_000


class PlainGenerator:
    def __init__(self, root: Tensor, shape: str, game: Game, batch: int, noise: Noise) -> None:
        """`root` is the first A."""
        self._d, self._dof, self._batch, self._noise = len(root), game.dof, batch, noise
        self._location = root.new_zeros(self._d)
        self._root = root if shape == "full" else root.diagonal().clone()
        weights = [] if game.assume_centered else [self._location]
        if shape != "spherical" and game.discriminator_kind != "linear":
            weights.append(self._root)
        self._radius = None
        if game.learns_radius:
            layers = [*(Layer(width, "leaky-relu") for width in RADIUS_LAYERS), Layer(1)]
            self._radius = Network(RADIUS_INPUTS, layers, noise)
            weights += self._radius.weights
        else:
            law = log_radii(even_levels(STUDENT_QUANTILES), self._d, game.dof)
            self._radii = noise.tensor(np.exp(law))
        self._optimiser = Ascent(weights) if weights else None
        self._shown = self._latent(batch)
        self._calibrating = self._latent(CALIBRATION_DRAWS if game.learns_radius else 0)
        self._remembered: list[Estimate] = []

    def _latent(self, count: int) -> tuple[Tensor, Tensor]:
        """Directions, and the noise that becomes their radii."""
        directions = self._noise.directions(count, self._d)
        if self._radius is None:
            return directions, self._noise.uniform(count)
        inputs = self._noise.normal(count, RADIUS_INPUTS)
        heavy = inputs[:, RADIUS_INPUTS // 2 :]
        heavy.abs_().clamp_(min=1e-6).reciprocal_()  # lets a Lipschitz g make a heavy tail
        return directions, inputs

    def _spherical(self, directions: Tensor, inputs: Tensor) -> Tensor:
        if self._radius is None:
            levels = (inputs * STUDENT_QUANTILES).long().clamp(max=STUDENT_QUANTILES - 1)
            return directions * self._radii[levels, None]
        return directions * self._radius(inputs).abs()[:, None]

    def _generate(self, directions: Tensor, inputs: Tensor) -> Tensor:
        rows = self._spherical(directions, inputs)
        return (rows @ self._root if self._root.ndim == 2 else rows * self._root) + self._location

    def view(self, rows: Tensor) -> Tensor:
        return rows

    unview = view

    def draw(self) -> Tensor:
        return self._generate(*self._latent(self._batch))

    def showcase(self) -> Tensor:
        """Generated rows with the same noise on every call."""
        return self._generate(*self._shown).detach()

    def step(self, fakes: Tensor, pulls: Tensor, rate: float) -> None:
        """Follow `pulls`, the gradient of the generator's reward in each row of `fakes`."""
        if self._optimiser:
            reward = (fakes * pulls).sum()
            self._optimiser.step(torch.autograd.grad(reward, self._optimiser.weights), rate)

    def is_sound(self) -> bool:
        """False once training has overflowed, or is about to."""
        return self._optimiser is None or self._optimiser.largest_weight() < RUNAWAY_WEIGHT

    def remember(self) -> None:
        """Add the present estimate to the average that is reported."""
        self._remembered.append(self._present())

    def estimate(self) -> Estimate:
        estimates = self._remembered or [self._present()]
        return Estimate(
            np.mean([estimate.location for estimate in estimates], axis=0),
            np.mean([estimate.scatter for estimate in estimates], axis=0),
        )

    def _present(self) -> Estimate:
        root = to_array(self._root)
        scatter = root.T @ root if root.ndim == 2 else np.diag(root**2)
        if self._radius is not None:
            coordinate = to_array(self._spherical(*self._calibrating)[:, 0])
            scatter /= published_calibration(coordinate, self._dof) ** 2
        return Estimate(to_array(self._location), scatter)


def published_root(rows: Matrix, game: Game, rng: np.random.Generator) -> Matrix:
    """The first A: from Kendall's τ for a scatter of known law, or else the columns' own scales."""
    d = rows.shape[1]
    if not game.for_scatter:
        return np.eye(d)
    if game.learns_radius:
        return np.diag(column_medians(np.abs(rows)))
    _, scatter = kendall_scatter(rows, game.dof, np.random.RandomState(rng.integers(2**31)))
    variances, axes = eigenpairs(scatter)
    return (axes * np.sqrt(variances.clip(0))) @ axes.T
