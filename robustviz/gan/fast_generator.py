"""A generator that trains in its own whitened frame.

The discriminator sees y = x·W − m with W = A⁻¹. There the generated rows are just ξ·U, a step moves
the frame, and one learning rate suits every shape and unit.
"""

import math

import numpy as np
import torch
from torch import Tensor

from robustviz.gan.game import Game
from robustviz.gan.history import Estimate
from robustviz.gan.noise import Noise, to_array
from robustviz.gan.optimisers import shortened
from robustviz.gan.quantile_radius import QuantileRadius

POOL_ROWS = 10_000  # directions are drawn once: this many, or two batches, and their negatives


class FastGenerator:
    def __init__(self, rows: Tensor, shape: str, game: Game, batch: int, noise: Noise) -> None:
        d = rows.shape[1]
        self.shape, self._moves = shape, not game.assume_centered
        sees_spread = game.discriminator_kind != "linear"
        scale_is_known = shape == "spherical" and game.sigma and not game.learns_radius
        self._learns_shape = sees_spread and shape != "spherical"
        self._learns_scale = sees_spread and not scale_is_known
        # The noise of a step on d² entries grows with d.
        self._shape_rate = math.sqrt(min(1.0, 5 / d)) / 2
        self._pool, self._drawn = _direction_pool(batch, d, shape == "full", noise), 0

        seen = np.log(np.maximum(to_array(rows.norm(dim=1)), 1e-6))
        self.radius = QuantileRadius(seen, d, game, batch, noise)
        size = (
            math.exp(-self.radius.misfit(seen)) if self._learns_scale and game.score.robust else 1
        )
        self._whiten = noise.tensor(size * (np.eye(d) if shape == "full" else np.ones(d)))
        self._shift = rows.new_zeros(d)
        self._whiten_sum = torch.zeros_like(self._whiten, dtype=torch.float64)
        self._shift_sum = torch.zeros_like(self._shift, dtype=torch.float64)
        self._remembered = 0

    def view(self, rows: Tensor) -> Tensor:
        """Data rows as the discriminator sees them."""
        if self.shape == "full":
            return torch.addmm(self._shift, rows, self._whiten, beta=-1)
        return torch.addcmul(-self._shift, rows, self._whiten)

    def unview(self, seen: Tensor) -> Tensor:
        if self.shape == "full":
            return torch.linalg.solve(self._whiten, seen + self._shift, left=False)
        return (seen + self._shift) / self._whiten

    def draw(self) -> Tensor:
        radii = self.radius.quantiles()
        # The extra 1 meets each direction with another radius on every pass through the pool.
        first = self._drawn * (len(radii) + 1) % (len(self._pool) - len(radii))
        self._drawn += 1
        return self._pool[first : first + len(radii)] * radii[:, None]

    def showcase(self) -> Tensor:
        """Generated rows with the same noise on every call."""
        radii = self.radius.quantiles()
        return self._pool[: len(radii)] * radii[:, None]

    def step(self, fakes: Tensor, pulls: Tensor, rate: float) -> None:
        """Follow `pulls`, the gradient of the generator's reward in each row of `fakes`."""
        fakes = fakes.detach()
        if self._moves:
            self._shift += shortened(rate * pulls.sum(0))
        if self._learns_shape:
            self._reshape(fakes, pulls, rate * self._shape_rate)
        if self._learns_scale:
            growth = self.radius.step(torch.linalg.vecdot(fakes, pulls), rate)
            self._whiten /= growth
            self._shift /= growth

    def _reshape(self, fakes: Tensor, pulls: Tensor, rate: float) -> None:
        if self.shape == "full":
            moments = fakes.T @ pulls
            strain = (moments + moments.T) * (rate / 2)
            strain.diagonal().sub_(strain.diagonal().mean())
            strain = shortened(strain)
            self._whiten -= self._whiten @ strain
            self._shift -= self._shift @ strain
        else:
            strain = (fakes * pulls).sum(0) * rate
            shrink = 1 - shortened(strain - strain.mean())
            self._whiten *= shrink
            self._shift *= shrink

    def is_sound(self) -> bool:
        """False once training has overflowed."""
        return bool((self._whiten.sum() + self._shift.sum()).isfinite())

    def remember(self) -> None:
        """Add the present frame to the average that is reported."""
        self._whiten_sum += self._whiten
        self._shift_sum += self._shift
        self._remembered += 1

    def estimate(self) -> Estimate:
        whiten, shift = to_array(self._whiten), to_array(self._shift)
        if self._remembered:
            whiten = to_array(self._whiten_sum) / self._remembered
            shift = to_array(self._shift_sum) / self._remembered
        if self.shape != "full":
            return Estimate(shift / whiten, np.diag(whiten**-2))
        root = np.linalg.inv(whiten)
        return Estimate(shift @ root, root.T @ root)


def _direction_pool(batch: int, d: int, whitened: bool, noise: Noise) -> Tensor:
    """Unit vectors and their negatives: the mean is 0 and, if `whitened`, the shape is round.

    The first batch is repeated at the end, so that every window of one batch is a slice.
    """
    directions = noise.directions(max(POOL_ROWS, 2 * batch), d)
    for _ in range(2 if whitened else 0):
        root = torch.linalg.cholesky(directions.T @ directions)
        directions = torch.nn.functional.normalize(directions @ torch.linalg.inv(root).T)
    return torch.cat([directions, -directions, directions[:batch]])
