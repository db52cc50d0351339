"""Noise added to a table, and its two-component map by plain PCA and by the filter."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import orthogonal_procrustes, subspace_angles

from robustviz.estimators.pca import RobustPCA
from robustviz.filtering.principal import principal_axes
from robustviz.records import Mask, Matrix

NOISES = {"lattice": "The paper's lattice", "batches": "Two faulty batches"}
NOISY_COMPONENTS = 20
# The noise's distance in standard deviations of the first component: 3.2 in the paper.
NOISE_DISTANCE = 3.2


def lattice(count: int, d: int, rng: np.random.Generator) -> Matrix:
    """The noise of Diakonikolas and others (2017), before they divide it by 24."""
    shapes = (count, d // 2), (count, d - d // 2)
    return np.hstack([rng.integers(0, 3, shapes[0]), rng.integers(2, 4, shapes[1])]).astype(float)


def noise_rows(clean: Matrix, eps: float, kind: str, seed: int) -> Matrix:
    """Rows that will be `eps` of the table, in its leading components and on their scale."""
    rng, count = np.random.default_rng(seed), round(eps * len(clean) / (1 - eps))
    variances, axes = principal_axes(clean, NOISY_COMPONENTS)
    d = axes.shape[1]
    if kind == "lattice":
        offsets = lattice(count, d, rng) / np.sqrt(d // 2 + 2.5**2 * (d - d // 2))
    else:  # each batch is half as large, and so must lie farther out to do as much harm
        errors = np.linalg.qr(rng.standard_normal((d, 2))).Q.T
        offsets = 2 * errors[np.arange(count) % 2] + rng.normal(0, 0.2 / np.sqrt(d), (count, d))
    return clean.mean(axis=0) + NOISE_DISTANCE * np.sqrt(variances[0]) * offsets @ axes.T


def on_one_scale(data: Matrix) -> Matrix:
    """Columns with median 0 and a spread of 1, measured so that a few wild cells do not count."""
    low, middle, high = np.quantile(data, [0.1, 0.5, 0.9], axis=0)
    spread = np.where(high > low, (high - low) / 2.56, np.ptp(data, axis=0))  # 2.56 σ if Gaussian
    return (data - middle) / np.where(spread > 0, spread, 1)


def plane_angle(first: Matrix, second: Matrix) -> float:
    """The largest principal angle between the spans of two sets of columns, in degrees."""
    return float(np.degrees(subspace_angles(first, second).max()))


@dataclass(frozen=True)
class Map:
    places: Matrix
    """Every row's two coordinates."""
    angle: float
    """From the clean plane, in degrees."""


class Maps:
    """A table with `noise` appended. Maps are turned to match `compass`, (n, 2), if it is given."""

    def __init__(self, clean: Matrix, noise: Matrix, compass: Matrix | None = None) -> None:
        self.data = np.vstack([clean, noise])
        self.is_noise: Mask = np.arange(len(self.data)) >= len(clean)
        self._plane = principal_axes(clean, 2)[1]
        self._compass = clean @ self._plane if compass is None else compass
        self.trace = RobustPCA(2).fit(self.data).trace_
        self.clean = self.of(~self.is_noise)
        self.plain = self.of(np.ones(len(self.data), bool))
        self.filtered = self.of(self.trace.kept)

    def of(self, rows: Mask) -> Map:
        """The map on the top two components of these rows."""
        plane = principal_axes(self.data[rows], 2)[1]
        places = (self.data - self.data[~self.is_noise].mean(axis=0)) @ plane
        turn = orthogonal_procrustes(places[~self.is_noise], self._compass)[0]
        return Map(places @ turn, plane_angle(plane, self._plane))
