"""The clean distributions P: elliptical laws and their scatter matrices."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
from numpy.random import Generator

from robustviz.records import Matrix

Make = TypeVar("Make")

SPIKE_VARIANCE = 10.0


@dataclass(frozen=True)
class Choice(Generic[Make]):
    """One option of a scenario: its name on screen, a line on what it is, and its maker."""

    label: str
    about: str
    make: Make
    uses: tuple[str, ...] = ()
    """The further fields of the scenario that it reads."""


def student(rng: Generator, n: int, d: int, dof: float) -> Matrix:
    """Rows of the multivariate Student law with scatter I; Gaussian if `dof` is infinite."""
    rows = rng.standard_normal((n, d))
    return rows if np.isinf(dof) else rows / np.sqrt(rng.chisquare(dof, (n, 1)) / dof)


def orthonormal(rng: Generator, d: int, count: int) -> Matrix:
    """`count` random orthogonal unit vectors as rows, the same whatever LAPACK computes them."""
    q, r = np.linalg.qr(rng.standard_normal((count, d)).T)
    return (q * np.sign(np.diag(r))).T


def autoregressive(d: int) -> Matrix:
    return 0.5 ** np.abs(np.subtract.outer(np.arange(d), np.arange(d)))


def _spiked(rng: Generator, d: int) -> Matrix:
    spike = orthonormal(rng, d, 1)
    return np.eye(d) + (SPIKE_VARIANCE - 1) * spike.T @ spike


def _random(rng: Generator, d: int) -> Matrix:
    axes = orthonormal(rng, d, d)
    return (axes.T * np.geomspace(4, 1 / 4, d)) @ axes


LAWS: dict[str, Choice[Callable[[float], float]]] = {
    "gaussian": Choice("Gaussian", "Light tails.", lambda dof: np.inf),
    "t": Choice("Student t", "Heavy tails; lighter as ν grows.", lambda dof: dof, ("dof",)),
    "cauchy": Choice("Cauchy", "Tails so heavy that there is no mean.", lambda dof: 1.0),
}

SCATTERS: dict[str, Choice[Callable[[Generator, int], Matrix]]] = {
    "identity": Choice("Identity", "Every direction is alike.", lambda rng, d: np.eye(d)),
    "ar": Choice(
        "Autoregressive", "Columns i and j correlate 0.5^|i−j|.", lambda rng, d: autoregressive(d)
    ),
    "spiked": Choice("Spiked", "One direction has ten times the variance.", _spiked),
    "random": Choice("Random", "Variances from ¼ to 4 along random axes.", _random),
}
