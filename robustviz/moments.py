"""Weighted moments that stay cheap as rows are removed, and the linear algebra around them."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from robustviz.records import Indices, Mask, Matrix, Score, Vector

# A block of this many cells stays in the processor's cache between centring and use.
BLOCK_CELLS = 100_000
# Rows behind a rough median or scale: more is more exact, and slower.
PILOT_ROWS = 1000
# Sums are rebuilt when removals shrink them this much, before rounding error shows.
REBUILD_BELOW = 1e-4
# A correlation matrix's eigenvalue under this is rounding error, not spread.
NULL_EIGENVALUE = 1e-10
MAD_TO_SD = 1.4826


def blocks(n: int, d: int, least: int = 32) -> Iterator[slice]:
    """Slices that cover n rows of d columns, each small enough to work on in cache."""
    size = max(BLOCK_CELLS // d, least)
    return (slice(start, start + size) for start in range(0, n, size))


def subsample(n: int, size: int = PILOT_ROWS) -> Indices:
    """At most `size` of n positions; always the same ones, and blind to any period in the rows."""
    if n <= size:
        return np.arange(n)
    return np.sort(np.random.default_rng(0).choice(n, size, replace=False, shuffle=False))


def column_medians(data: Matrix) -> Vector:
    """`np.median` by columns, several times as fast: one selection on contiguous memory."""
    n, d = data.shape
    columns = np.empty((d, n))
    for block in blocks(n, max(d, 1)):
        columns[:, block] = data[block].T
    columns.partition(n // 2)
    return (columns[:, : (n + 1) // 2].max(axis=1) + columns[:, n // 2]) / 2


def eigenpairs(matrix: Matrix) -> tuple[Vector, Matrix]:
    """Eigenvalues of a symmetric matrix, largest first, and its eigenvectors as columns.

    Each vector's largest entry is positive, so that a picture is the same on every computer.
    """
    values, vectors = np.linalg.eigh(matrix)
    signs = np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(len(values))])
    return values[::-1], (vectors * signs)[:, ::-1]


def whitener(covariance: Matrix) -> Matrix:
    """A (d, rank) matrix W with W' covariance W = I, whatever the columns' units."""
    spread = np.sqrt(np.diag(covariance).clip(0))
    spread[spread == 0] = 1
    values, vectors = eigenpairs(covariance / np.outer(spread, spread))
    real = values > NULL_EIGENVALUE
    return vectors[:, real] / np.sqrt(values[real]) / spread[:, None]


class Rows:
    """A matrix whose rows carry weights, which a filter lowers.

    Moments are formed on first use. Later they are downdated by the rows that lost weight, so a
    whole run costs little more than one covariance. A rule that asks for no moment may hold any
    matrix here, a sparse one too.
    """

    def __init__(self, data: Any) -> None:
        self.data = data
        self.weights: Vector = np.ones(data.shape[0])
        self._sums: tuple[Vector, Matrix] | None = None
        self._mean: Vector | None = None
        self._rebuilt_diagonal = np.zeros(data.shape[1])
        self._scored: tuple[Score, Vector] | None = None

    @property
    def kept(self) -> Mask:
        return self.weights > 0

    @property
    def total(self) -> float:
        return float(self.weights.sum())

    @cached_property
    def origin(self) -> Vector:
        """A rough coordinate median. Sums are taken about it, so an offset costs no digits."""
        return column_medians(self.data[subsample(len(self.data))])

    @property
    def mean(self) -> Vector:
        if self._sums is not None:
            return self.origin + self._sums[0] / self.total
        if self._mean is None:
            self._mean = self.weights @ self.data / self.total
        return self._mean

    @property
    def covariance(self) -> Matrix:
        """The weighted covariance, divided by the total weight."""
        if self._sums is None:
            self._sums = self._sum(self.weights)
            self._rebuilt_diagonal = np.diag(self._sums[1])
        offset = self._sums[0] / self.total
        return self._sums[1] / self.total - np.outer(offset, offset)

    def covariance_times(self, vectors: Matrix) -> Matrix:
        """The covariance times a vector or matrix, in one pass and without forming it."""
        mean, product = self.mean, np.zeros(vectors.shape)
        offset, shares = mean @ vectors, self.weights / self.total
        for rows in blocks(*self.data.shape):
            block, share = self.data[rows], shares[rows]
            with np.errstate(over="ignore", invalid="ignore"):  # a removed row may hold anything
                along = np.where(share > 0, (block @ vectors - offset).T * share, 0)
            product += (along @ block - np.multiply.outer(along.sum(axis=-1), mean)).T
        return product

    def some(self, size: int = PILOT_ROWS) -> Matrix:
        """At most `size` of the kept rows."""
        kept = np.flatnonzero(self.kept)
        return self.data[kept[subsample(len(kept), size)]]

    def scores(self, score: Score) -> Vector:
        """Every row's score. The latest is remembered: a rule and the loop both ask for it."""
        if self._scored is None or self._scored[0] is not score:
            self._scored = score, score(self.data)
        return self._scored[1]

    def reweigh(self, weights: Vector) -> None:
        """Lower the weights to these."""
        lost, self.weights = self.weights - weights, weights
        self._mean = None
        if self._sums is None:
            return
        first, second = self._sum(lost)
        self._sums = self._sums[0] - first, self._sums[1] - second
        if (np.diag(self._sums[1]) < REBUILD_BELOW * self._rebuilt_diagonal).any():
            self._sums = None

    def _sum(self, weights: Vector) -> tuple[Vector, Matrix]:
        """The weighted sums of x and of x x', about the origin."""
        d, chosen = self.data.shape[1], np.flatnonzero(weights)
        first, second = np.zeros(d), np.zeros((d, d))
        for block in blocks(len(chosen), d, least=4 * d):
            centred, root = self.data.take(chosen[block], axis=0), np.sqrt(weights[chosen[block]])
            centred -= self.origin
            if (root != 1).any():
                centred *= root[:, None]
            first += root @ centred
            second += centred.T @ centred
        return first, second
