"""A whole experiment as one small value: the cache key, the link and the line of a table."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from numbers import Integral
from typing import Any

import numpy as np
from numpy.random import Generator

from robustviz.contamination.adversaries import ATTACKS
from robustviz.contamination.huber import OUTLIERS, Aim
from robustviz.contamination.laws import LAWS, SCATTERS, Choice, orthonormal, student
from robustviz.records import Matrix, Sample

MODELS = {
    "huber": Choice("Huber", "A share ε of the rows comes from another law.", None, ("outliers",)),
    "strong": Choice(
        "Strong", "An adversary reads the sample and replaces a share ε of it.", None, ("attack",)
    ),
}
DIRECTIONS = {
    "random": Choice("Random", "A direction drawn from the seed.", None),
    "diagonal": Choice("Diagonal", "The same shift in every column, as in the talks.", None),
    "sparse": Choice("Sparse", "The same shift in the first three columns alone.", None),
}
CHOICES: dict[str, Mapping[str, Choice[Any]]] = {
    "model": MODELS,
    "outliers": OUTLIERS,
    "attack": ATTACKS,
    "law": LAWS,
    "scatter": SCATTERS,
    "direction": DIRECTIONS,
}
# The closed range of each number. From ε = 1/2 the bad rows could be the good ones, but lists of
# candidates still make sense there.
RANGES: dict[str, tuple[float, float]] = {
    "eps": (0, 0.95),
    "n": (2, 1e9),
    "d": (1, 1e6),
    "seed": (0, 2**32 - 1),
    "dof": (0.5, 1e6),
    "outlier_dof": (0.5, 1e6),
    "distance": (0, 1e12),
    "spread": (0, 1e12),
    "clusters": (1, 1e6),
    "offset": (0, 1e12),
}


@dataclass(frozen=True)
class Scenario:
    """How a contaminated sample is made. Equal scenarios give equal samples."""

    model: str = "huber"
    eps: float = 0.2
    """The share of bad rows. Their number is ⌊εn⌋ in both models, not a binomial draw."""
    n: int = 2000
    d: int = 50
    seed: int = 0
    outliers: str = "shift"
    """The law Q of Huber's model."""
    attack: str = "hidden"
    """The adversary of the strong model."""
    distance: float = 5.0
    """From the true centre to the bad rows' centre. A shift of s in every column is s√d."""
    spread: float = 1.0
    """Q's scatter is spread² I."""
    clusters: int = 3
    outlier_dof: float = 3.0
    direction: str = "random"
    law: str = "gaussian"
    dof: float = 4.0
    scatter: str = "identity"
    offset: float = 0.0
    """From the origin to the true centre, which lies in a random direction."""

    def __post_init__(self) -> None:
        for field in fields(self):
            name, value = field.name, getattr(self, field.name)
            if name in CHOICES and value not in CHOICES[name]:
                raise ValueError(f"{name} must be one of {', '.join(CHOICES[name])}: got {value!r}")
            if field.type is int and not isinstance(value, Integral):
                raise ValueError(f"{name} must be a whole number: got {value!r}")
            if name in RANGES and not RANGES[name][0] <= value <= RANGES[name][1]:
                low, high = RANGES[name]
                raise ValueError(f"{name} must be from {low:g} to {high:g}: got {value!r}")

    @property
    def bad_count(self) -> int:
        return int(self.eps * self.n + 1e-9)

    @property
    def source(self) -> Choice[Any]:
        """Where the bad rows come from: the Q or the adversary."""
        return OUTLIERS[self.outliers] if self.model == "huber" else ATTACKS[self.attack]

    def sample(self) -> Sample:
        # One stream for each job, so that changing the attack leaves the clean rows in place.
        for_law, for_rows, for_aim, for_bad = np.random.default_rng(self.seed).spawn(4)
        location = self.offset * orthonormal(for_law, self.d, 1)[0]
        scatter = SCATTERS[self.scatter].make(for_law, self.d)
        dof = LAWS[self.law].make(self.dof)
        white = student(for_rows, self.n, self.d, dof)
        aim = Aim(
            for_bad,
            self.bad_count,
            self._directions(for_aim),
            self.distance,
            self.spread,
            self.outlier_dof,
        )

        def coloured(rows: Matrix) -> Matrix:
            return rows if self.scatter == "identity" else rows @ np.linalg.cholesky(scatter).T

        data, is_outlier = coloured(white), np.zeros(self.n, bool)
        deleted = np.empty((0, self.d))
        if self.model == "huber":
            places = for_rows.permutation(self.n)[: aim.count]
            data[places], is_outlier[places] = self.source.make(aim), True
        elif aim.count:
            places, written = self.source.make(white, aim)
            deleted = data[places]
            data[places], is_outlier[places] = coloured(written), True
        data += location
        return Sample(data, is_outlier, deleted + location, location, scatter, dof)

    def _directions(self, rng: Generator) -> Matrix:
        """A unit vector for each cluster, orthogonal as far as the dimension allows."""
        frames = -(-self.clusters // self.d)
        size = min(self.clusters, self.d)
        directions = np.vstack([orthonormal(rng, self.d, size) for _ in range(frames)])
        if self.direction != "random":
            shifted = np.arange(self.d) < (3 if self.direction == "sparse" else self.d)
            # The mirror that swaps the first direction with the wanted one keeps all the angles.
            normal = directions[0] - shifted / np.sqrt(shifted.sum())
            if normal.any():
                directions -= 2 * np.outer(directions @ normal, normal) / (normal @ normal)
        return directions[: self.clusters]
