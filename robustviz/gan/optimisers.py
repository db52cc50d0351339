"""Gradient ascent for a few small tensors.

`torch.optim` is not used: its first step imports the compiler, which takes longer than a fit.
"""

import math
from collections.abc import Sequence

import torch
from torch import Tensor

# A short memory of the gradient keeps the discriminator from circling a moving generator.
MOMENTUM, SQUARE_MOMENTUM = 0.5, 0.99
LONGEST_STEP = 0.1  # of the fast generator, in its own standard deviations


def shortened(step: Tensor) -> Tensor:
    """The step, cut back to `LONGEST_STEP`."""
    return step * (LONGEST_STEP / torch.linalg.vector_norm(step).clamp(min=LONGEST_STEP))


class Ascent:
    """Plain stochastic gradient ascent. The weights become views of one vector."""

    def __init__(self, weights: Sequence[Tensor]) -> None:
        self.weights = list(weights)
        self._flat = torch.nn.utils.parameters_to_vector(self.weights).detach()
        torch.nn.utils.vector_to_parameters(self._flat, self.weights)
        for weight in self.weights:
            weight.requires_grad_()

    def step(self, gradients: Sequence[Tensor], rate: float) -> None:
        self._move(torch.cat([gradient.reshape(-1) for gradient in gradients]), rate)

    def largest_weight(self) -> float:
        return float(self._flat.abs().max())

    def _move(self, gradient: Tensor, rate: float) -> None:
        self._flat.add_(gradient, alpha=rate)


class Adam(Ascent):
    """Kingma and Ba (2015), Algorithm 1."""

    def __init__(self, weights: Sequence[Tensor]) -> None:
        super().__init__(weights)
        self._mean, self._square = torch.zeros_like(self._flat), torch.zeros_like(self._flat)
        self._count = 0

    def _move(self, gradient: Tensor, rate: float) -> None:
        self._count += 1
        self._mean.lerp_(gradient, 1 - MOMENTUM)
        self._square.lerp_(gradient * gradient, 1 - SQUARE_MOMENTUM)
        unbias = math.sqrt(1 - SQUARE_MOMENTUM**self._count) / (1 - MOMENTUM**self._count)
        self._flat.addcdiv_(self._mean, self._square.sqrt().add_(1e-8), value=rate * unbias)
