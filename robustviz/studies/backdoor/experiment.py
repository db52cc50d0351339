"""The backdoor experiment, for any images and any network."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from robustviz.estimators.signatures import Screening, screen
from robustviz.records import Indices, Mask, Matrix

Pixels = NDArray[np.float32]
"""(n, height, width) or (n, height, width, colours), from 0 to 1."""

# Each trigger's name, and its pixels' distances from the bottom edge and from the right edge.
TRIGGERS = {
    "pixel": ("One pixel", [(0, 0)]),
    "l": ("L of three pixels", [(0, 0), (0, 1), (1, 0)]),
    "x": ("X of five pixels", [(0, 0), (0, 2), (1, 1), (2, 0), (2, 2)]),
}


@dataclass(frozen=True)
class Images:
    pixels: Pixels
    labels: Indices

    def of(self, rows: Mask | Indices) -> "Images":
        return Images(self.pixels[rows], self.labels[rows])


class Network(Protocol):
    def predict(self, pixels: Pixels) -> Indices: ...

    def represent(self, pixels: Pixels) -> Matrix:
        """The activations of the last hidden layer."""


@dataclass(frozen=True)
class Attack:
    """Images of `source` get the trigger and the label `target`, of which they then are `eps`."""

    source: int = 3
    target: int = 7
    trigger: str = "l"
    eps: float = 0.1
    seed: int = 0
    inset: int = 0
    """The trigger's distance from the corner, so that a shifted image does not lose it."""

    def stamp(self, pixels: Pixels) -> Pixels:
        up, left = np.transpose(TRIGGERS[self.trigger][1]) + self.inset
        stamped = pixels.copy()
        stamped[:, -1 - up, -1 - left] = 1
        return stamped

    def plant(self, images: Images) -> tuple[Images, Mask]:
        """The poisoned training set, and which of its images are the poison."""
        if self.source == self.target:
            raise ValueError("The source and the target must be different classes.")
        sources = np.flatnonzero(images.labels == self.source)
        count = round(self.eps / (1 - self.eps) * np.count_nonzero(images.labels == self.target))
        chosen = np.random.default_rng(self.seed).permutation(sources)[:count]
        pixels, poison = images.pixels.copy(), np.isin(np.arange(len(images.labels)), chosen)
        pixels[poison] = self.stamp(pixels[poison])
        return Images(pixels, np.where(poison, self.target, images.labels)), poison


@dataclass(frozen=True)
class Trained:
    """A network, and how it does on test images."""

    network: Network
    accuracy: float
    attack_success: float
    """The share of the source's test images that it calls the target once they are stamped."""


@dataclass(frozen=True)
class Defence:
    screening: Screening
    retrained: Trained


class Experiment:
    """Each network is trained when it is first asked for."""

    def __init__(
        self, training: Images, test: Images, attack: Attack, train: Callable[[Images], Network]
    ) -> None:
        self.training, self.test, self.attack, self._train = training, test, attack, train
        self.poisoned, self.poison = attack.plant(training)
        self.triggered = attack.stamp(test.pixels[test.labels == attack.source])
        self._defences: dict[str, Defence] = {}

    @cached_property
    def backdoored(self) -> Trained:
        return self._trained_on(self.poisoned)

    @cached_property
    def never_poisoned(self) -> Trained:
        return self._trained_on(self.training)

    @cached_property
    def representations(self) -> Matrix:
        return self.backdoored.network.represent(self.poisoned.pixels)

    def defence(self, method: str = "que") -> Defence:
        """It is told ε, but neither the attacked label nor the trigger."""
        if method not in self._defences:
            screening = screen(self.representations, self.poisoned.labels, self.attack.eps, method)
            retrained = self._trained_on(self.poisoned.of(~screening.removed))
            self._defences[method] = Defence(screening, retrained)
        return self._defences[method]

    def has_run(self, method: str) -> bool:
        return method in self._defences and "never_poisoned" in vars(self)

    def table_row(self, method: str = "que") -> dict[str, str]:
        """A row of the talk's table."""
        before, defence = self.backdoored, self.defence(method)
        left = self.poison & ~defence.screening.removed
        return {
            "Accuracy before": f"{before.accuracy:.1%}",
            "Attack success before": f"{before.attack_success:.1%}",
            "Poison left": f"{left.sum()} of {self.poison.sum()}",
            "Accuracy after": f"{defence.retrained.accuracy:.1%}",
            "Attack success after": f"{defence.retrained.attack_success:.1%}",
            "Never poisoned": f"{self.never_poisoned.attack_success:.1%}",
        }

    def _trained_on(self, images: Images) -> Trained:
        network = self._train(images)
        accuracy = np.mean(network.predict(self.test.pixels) == self.test.labels)
        success = np.mean(network.predict(self.triggered) == self.attack.target)
        return Trained(network, float(accuracy), float(success))
