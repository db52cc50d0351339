"""A discriminator shaped like the answer.

Against (1 − ε)P + εQ the best logit is log(1 − ε + ε·q/p), plus a smooth tilt where the generator
is not yet P. So a softplus of one ReLU layer takes the outliers, and linear, quadratic and radial
terms measure the misfit of the location, the shape and the radius.
"""

import math
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from robustviz.gan.fast_generator import FastGenerator
from robustviz.gan.game import Game
from robustviz.gan.networks import Discriminator
from robustviz.gan.noise import Noise

HIDDEN_UNITS = 16
AIMING_ROWS = 4_000
WEIGHT_DECAY = 1.0  # times d / n; less lets the hidden layer memorise a small sample
RADIAL_KNOTS = 7
RADIAL_GAIN = 3.0  # the radial term's learning rate, relative to the others'
LEARNED_RADIUS_DOF = 4.0  # how soon far rows are damped when the tail is unknown
# The quadratic term is halved at this many typical radii. Further out, outliers blend into a heavy
# tail and lend it their shape; a shorter reach wastes clean rows.
SHAPE_REACH = 2.2
# The share of the outlier term's pull that reaches the generator. At 1 the outliers bias the
# location; near 0 the generator no longer feels a misfit that the hidden layer has absorbed.
OUTLIER_PULL = 0.5


class FastDiscriminator(Discriminator):
    def __init__(self, rows: Tensor, generator: FastGenerator, game: Game, noise: Noise) -> None:
        n, d = rows.shape
        units = game.hidden[0] if game.hidden else HIDDEN_UNITS
        self._d, self._decay = d, WEIGHT_DECAY * d / n
        self._dof = LEARNED_RADIUS_DOF if game.learns_radius else min(game.dof, 4.0 * d + 8)
        self._typical, self._spread = generator.radius.typical, generator.radius.spread
        self._squared_reach = (SHAPE_REACH * math.exp(self._typical)) ** 2
        self._knots = torch.linspace(-3, 3, RADIAL_KNOTS).to(rows)[:, None]
        # A step moves d² entries of the quadratic term at once.
        self._quadratic_gain = min(1.0, 5 / d)

        self._facing = _first_directions(rows, units, noise)
        self._unit_radial, self._unit_bias = 0.3 * noise.normal(units, 1), -noise.uniform(units, 1)
        self._output, self._output_bias = rows.new_full((units,), 0.3), rows.new_full((1,), -2.0)
        self._linear, self._radial = rows.new_zeros(d), rows.new_zeros(RADIAL_KNOTS)
        self._tail, self._offset = rows.new_zeros(1), rows.new_zeros(1)
        self.weights = [
            *(self._facing, self._unit_radial, self._unit_bias, self._output, self._output_bias),
            *(self._linear, self._radial, self._tail, self._offset),
        ]
        self._quadratic = None
        if generator.shape != "spherical":
            self._quadratic = rows.new_zeros((d, d) if generator.shape == "full" else (d,))
            self.weights.append(self._quadratic)

    def __call__(self, rows: Tensor) -> Tensor:
        squares = torch.linalg.vecdot(rows, rows) + 1e-12
        # A Student weight bounds every feature, and so the pull of a distant row.
        damping = (self._dof + self._d) / (self._dof + squares)
        radius = ((squares.log() / 2 - self._typical) / self._spread).clamp(-4, 12)

        facing = (self._facing @ rows.T) * damping.sqrt()
        units = (torch.addcmul(self._unit_bias, self._unit_radial, radius) + facing).relu()
        outliers = functional.softplus(self._output @ units + self._output_bias)
        # This scales gradients and not values. Adam ignores the scale, so only the pull changes.
        outliers = torch.lerp(outliers.detach(), outliers, OUTLIER_PULL)

        misfit = rows @ self._linear
        if self._quadratic is not None:
            beyond = (squares / self._squared_reach).clamp(max=1e6)
            misfit = misfit + self._shape_misfit(rows, squares, self._quadratic) / (1 + beyond**2)
        radial = RADIAL_GAIN * self._radial @ (radius - self._knots).tanh()
        return outliers + damping * (misfit + self._tail) + radial + (self._offset - self._tail)

    def _shape_misfit(self, rows: Tensor, squares: Tensor, quadratic: Tensor) -> Tensor:
        """Free of trace, because the overall size is the radial term's job."""
        form = self._quadratic_gain * quadratic
        if form.ndim == 1:
            return (rows * rows) @ (form - form.mean())
        return torch.linalg.vecdot(rows @ form, rows) - squares * (form.trace() / self._d)

    def regularise(self, gradients: Sequence[Tensor], warming_up: bool) -> None:
        gradients[0].sub_(self._facing.detach(), alpha=self._decay)
        if warming_up and self._quadratic is not None:
            # If the quadratic term claimed the outliers, the scatter would swell towards them.
            gradients[-1].zero_()


def _first_directions(rows: Tensor, count: int, noise: Noise) -> Tensor:
    """Where the hidden units start out facing: both ways along the widest axis, and data rows.

    If no unit faced the outliers, the linear term would claim them and the generator would follow.
    """
    directions = functional.normalize(rows[noise.permutation(len(rows))[:AIMING_ROWS]])
    widest = torch.linalg.eigh(directions.T @ directions).eigenvectors[:, -1]
    widest = widest * widest[widest.abs().argmax()].sign()
    towards_rows = directions[torch.arange(count) % len(directions)]
    return torch.cat([widest[None], -widest[None], towards_rows])[:count]
