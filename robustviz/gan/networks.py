"""The discriminators of the papers: plain networks, and the classes T1 to T4."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

import torch
from torch import Tensor
from torch.nn import functional

from robustviz.gan.game import Game
from robustviz.gan.noise import Noise

ACTIVATIONS: dict[str | None, Callable[[Tensor], Tensor]] = {
    None: lambda inputs: inputs,
    "sigmoid": torch.sigmoid,
    "relu": torch.relu,
    "leaky-relu": partial(functional.leaky_relu, negative_slope=0.2),
}
# The κ of T1 to T4. The theory takes any constant; a larger one gives a sharper forecast.
OUTPUT_BOUND = 30.0
INNER_BOUND = 20.0
CLASS_WIDTH = 16
PUBLISHED_COLUMNS = 100


class Discriminator:
    """Gives each row a logit: large where rows look real, small where they look generated."""

    weights: list[Tensor]

    def __call__(self, rows: Tensor) -> Tensor:
        raise NotImplementedError

    def regularise(self, gradients: Sequence[Tensor], warming_up: bool) -> None:
        """Adjust the weights' gradients, in place, before a step."""

    def constrain(self) -> None:
        """Return the weights to their class after a step."""


@dataclass(frozen=True)
class Layer:
    width: int
    activation: str | None = None
    bias: bool = True
    bound: tuple[int, float] | None = None
    """(p, κ): the ℓp norm of each unit's weights is at most κ."""
    initial_sd: float | None = None
    """Xavier's rule if left out."""


class Network(Discriminator):
    """Dense layers, the last of which has one unit."""

    def __init__(self, d: int, layers: Sequence[Layer], noise: Noise) -> None:
        self.layers = layers
        widths = pairwise([d, *(layer.width for layer in layers)])
        self.matrices = [
            noise.normal(fan_out, fan_in) * (layer.initial_sd or math.sqrt(2 / (fan_in + fan_out)))
            for layer, (fan_in, fan_out) in zip(layers, widths, strict=True)
        ]
        self.biases = [m.new_zeros(len(m)) if layer.bias else None for layer, m in self._pairs()]
        self.weights = self.matrices + [bias for bias in self.biases if bias is not None]
        self.constrain()

    def _pairs(self) -> list[tuple[Layer, Tensor]]:
        return list(zip(self.layers, self.matrices, strict=True))

    def __call__(self, rows: Tensor) -> Tensor:
        for (layer, matrix), bias in zip(self._pairs(), self.biases, strict=True):
            rows = ACTIVATIONS[layer.activation](functional.linear(rows, matrix, bias))
        return rows.squeeze(1)

    def constrain(self) -> None:
        for layer, matrix in self._pairs():
            if layer.bound:
                matrix.detach().renorm_(layer.bound[0], 0, layer.bound[1])


class LogDensityRatio(Discriminator):
    """No hidden layer: the log ratios of two Gaussians, which differ in mean or also in scatter."""

    def __init__(self, d: int, quadratic: bool, noise: Noise) -> None:
        sizes = [(1,), (d,), (d, d)] if quadratic else [(1,), (d,)]
        self.weights = [noise.normal(*size).zero_() for size in sizes]

    def __call__(self, rows: Tensor) -> Tensor:
        offset, slope, *curvatures = self.weights
        logits = rows @ slope + offset
        for curvature in curvatures:  # divided by d, since a step moves d² entries at once
            logits = logits + (((rows @ curvature) * rows).sum(1) - curvature.trace()) / len(slope)
        return logits


def class_layers(name: str, hidden: tuple[int, ...] | None) -> list[Layer]:
    """T1 to T4 of Gao, Yao and Zhu (2019). T1 and T2 cannot estimate a scatter robustly."""
    widths = hidden or (CLASS_WIDTH,)
    # Wide initial weights, or the sigmoids stay linear and T4 behaves like T2.
    layer = partial(Layer, bias=False, initial_sd=1.0)
    relus = layer(widths[0], "relu", bound=(2, 1.0))
    inner = {
        "T1": [layer(widths[0], "sigmoid")],
        "T2": [relus],
        "T3": [layer(widths[0], "sigmoid", bias=True)],
        "T4": [relus, layer(widths[-1], "sigmoid", bound=(1, INNER_BOUND))],
    }
    return [*inner[name], Layer(1, bias=False, bound=(1, OUTPUT_BOUND))]


def plain_layers(game: Game, d: int) -> list[Layer]:
    """The network that the papers use for this game, unless the game names its own layers."""
    usual = (200, 25) if game.for_scatter else (50, 25) if game.learns_radius else (20,)
    widths = usual if game.hidden is None else game.hidden
    layers = [Layer(width, game.activation or "leaky-relu") for width in widths]
    if layers and not game.activation and (game.for_scatter or game.learns_radius):
        bounded = -1 if game.for_scatter else 0
        layers[bounded] = replace(layers[bounded], activation="sigmoid")
    if layers and game.for_scatter:
        # With few columns the published weights leave the sigmoids linear, and the scatter
        # swells over the outliers before they grow.
        widening = max(1.0, PUBLISHED_COLUMNS / d) ** 2
        published_sd = 0.025 if game.learns_radius else 0.0025
        layers[0] = replace(layers[0], initial_sd=min(published_sd * widening, 1.0))
    return [*layers, Layer(1)]
