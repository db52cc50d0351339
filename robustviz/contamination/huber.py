"""The outlier distributions Q of Huber's model, which never see the clean rows."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from robustviz.contamination.laws import Choice, orthonormal, student
from robustviz.records import Matrix


@dataclass(frozen=True)
class Aim:
    """What every source of bad rows is told. Positions are relative to the true centre."""

    rng: Generator
    count: int
    directions: Matrix
    """Unit vectors as rows, one for each cluster."""
    distance: float
    spread: float
    dof: float

    @property
    def d(self) -> int:
        return self.directions.shape[1]

    def noise(self, dof: float = np.inf) -> Matrix:
        return student(self.rng, self.count, self.d, dof)

    def around_target(self, noise: Matrix) -> Matrix:
        return self.distance * self.directions[0] + self.spread * noise

    def dealt_directions(self) -> Matrix:
        """One direction for each bad row, dealt in turn."""
        return self.directions[np.arange(self.count) % len(self.directions)]


def _other_covariance(aim: Aim) -> Matrix:
    """A Gaussian whose precision matrix is a random sparse graph, made positive definite."""
    shape = (aim.d, aim.d)
    upper = np.triu(aim.rng.uniform(0.4, 0.8, shape) * (aim.rng.random(shape) < 0.1))
    links = upper + np.triu(upper, 1).T
    precision = links + (abs(np.linalg.eigvalsh(links)[0]) + 0.05) * np.eye(aim.d)
    return aim.around_target(aim.noise() @ np.linalg.inv(np.linalg.cholesky(precision)))


def _scattered(aim: Aim) -> Matrix:
    return aim.distance * aim.rng.uniform(-1, 1, (aim.count, aim.d))


def _cube_and_point(aim: Aim) -> Matrix:
    """The noise of the unknown-mean experiment of Diakonikolas et al. (2017)."""
    rows = aim.rng.integers(-1, 1, (aim.count, aim.d)).astype(float)
    rows[aim.count // 2 :] = np.r_[11.0, -3.0, np.full(aim.d, -1.0)][: aim.d]
    return rows


def _rotated_lattice(aim: Aim) -> Matrix:
    """The noise of their unknown-covariance experiment."""
    first_half = np.arange(aim.d) < aim.d // 2
    reach, step = np.where(first_half, 1, 2), np.where(first_half, 0.5, 0.8)
    reach[-1], step[-1] = 100, 1
    cells = step * aim.rng.integers(-reach, reach, (aim.count, aim.d), endpoint=True)
    return cells @ orthonormal(aim.rng, aim.d, aim.d)


_PLACED = ("distance", "spread", "direction")

OUTLIERS: dict[str, Choice[Callable[[Aim], Matrix]]] = {
    "shift": Choice(
        "Shifted Gaussian",
        "A second Gaussian cloud, moved along one direction.",
        lambda aim: aim.around_target(aim.noise()),
        _PLACED,
    ),
    "covariance": Choice(
        "Other covariance",
        "A shifted Gaussian with a covariance of its own.",
        _other_covariance,
        _PLACED,
    ),
    "cauchy": Choice(
        "Cauchy",
        "A shifted multivariate Cauchy cloud: a few rows land enormously far away.",
        lambda aim: aim.around_target(aim.noise(1)),
        _PLACED,
    ),
    "cauchy-cells": Choice(
        "Cauchy in each column",
        "Independent Cauchy noise in every cell.",
        lambda aim: aim.around_target(aim.rng.standard_cauchy((aim.count, aim.d))),
        _PLACED,
    ),
    "t": Choice(
        "Student t",
        "A shifted cloud with heavy tails.",
        lambda aim: aim.around_target(aim.noise(aim.dof)),
        (*_PLACED, "outlier_dof"),
    ),
    "point": Choice(
        "Point mass",
        "Every outlier is the same point.",
        lambda aim: aim.around_target(np.zeros((aim.count, aim.d))),
        ("distance", "direction"),
    ),
    "clusters": Choice(
        "Several clusters",
        "Gaussian clouds along different directions.",
        lambda aim: aim.distance * aim.dealt_directions() + aim.spread * aim.noise(),
        (*_PLACED, "clusters"),
    ),
    "scattered": Choice(
        "Scattered noise",
        "Uniform noise in a box around the data, with no direction of its own.",
        _scattered,
        ("distance",),
    ),
    "cube": Choice(
        "Cube and a far point",
        "Half on the corners of a unit cube and half at one far point, as in Li's talk.",
        _cube_and_point,
    ),
    "lattice": Choice(
        "Rotated lattice",
        "A lattice that is narrow in all directions but one, as in Li's talk.",
        _rotated_lattice,
    ),
}
