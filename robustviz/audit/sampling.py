"""Unit-free values, and a bounded sample that depends on no seed and on no order."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri

from robustviz.records import Indices, Mask, Matrix, Vector

# A sample has this many rows for each column, within these bounds. More rows find fainter
# groups and measure tails better, and the fit's time grows with them.
SAMPLE_ROWS_PER_COLUMN, SAMPLE_ROWS = 100, (2000, 5000)
# A very wide table's sample is cut to this many cells.
SAMPLE_CELLS = 2_000_000
# Standardised values stop here, so that 1e308 is far away and its square is finite.
FARTHEST = 1e6
# Tail shares from which a column's spread is read: the first whose two quantiles differ.
SPREAD_LEVELS = (0.25, 0.1, 0.03, 0.01, 0.001)
# Off centre and irrational, so that no two levels of a rating are equally far from it.
FINGERPRINT_ORIGIN = 1 / np.pi
FINGERPRINT_GAP = 7 / np.e
# A point mass has this many times the copies of a typical row, and this share of the table.
MASS_TIMES, MASS_SHARE = 10, 0.01


class Scale(NamedTuple):
    """One column's median and spread, and what tells it from the others."""

    centre: float
    spread: float
    levels: int
    signature: float

    @classmethod
    def of(cls, ordered: Vector) -> "Scale":
        n, centre = len(ordered), ordered[len(ordered) // 2]
        levels = 1 + int(np.count_nonzero(ordered[1:] != ordered[:-1]))
        for share in (*SPREAD_LEVELS, 0):
            skipped = int(share * n)
            if half_range := ordered[-1 - skipped] / 2 - ordered[skipped] / 2:
                break
        spread = half_range / max(1, -ndtri(max(share, 0.1))) or 1.0
        with np.errstate(over="ignore"):
            outline = np.tanh((ordered[:: 1 + n // 20_000] - centre) / spread + FINGERPRINT_ORIGIN)
        return cls(centre, spread, levels, round(1.5 + np.sin(1000 * outline.mean()) / 2, 4))


@dataclass(frozen=True)
class Ruler:
    """Takes a table's values to standard ones and back."""

    centre: Vector
    spread: Vector
    levels: Vector
    """How many distinct values each column has."""
    signature: Vector
    """A number from each column's shape, which follows it when columns are reordered."""

    @classmethod
    def of(cls, scales: Sequence[Scale]) -> "Ruler":
        centre, spread, levels, signature = np.array(scales).T.copy()
        # Only their order tells apart columns of one shape; else different rows would tie.
        repeats = pd.Series(signature).groupby(signature).cumcount().to_numpy()
        return cls(centre, spread, levels, signature * (1 + np.sqrt(repeats / (100 * np.pi))))

    def standardise(self, values: Matrix) -> Matrix:
        with np.errstate(over="ignore"):
            standard = values - self.centre
            standard /= self.spread
        return standard.clip(-FARTHEST, FARTHEST, out=standard)

    def restore(self, standard: Matrix) -> Matrix:
        with np.errstate(over="ignore"):
            return standard * self.spread + self.centre

    def fingerprints(self, standard: Matrix) -> Vector:
        """Equal for equal rows, larger for rows that lie further out, NaN for empty rows."""
        parts = standard - FINGERPRINT_ORIGIN
        np.sqrt(np.abs(parts, out=parts), out=parts)
        parts *= self.signature
        found = parts.sum(axis=1)
        if len(gappy := np.flatnonzero(np.isnan(found))):
            own = take_rows(parts, gappy)
            filled = np.where(np.isnan(own), FINGERPRINT_GAP * self.signature, own).sum(axis=1)
            found[gappy] = np.where(np.isnan(own).all(axis=1), np.nan, filled)
        return found

    def repeats_are_chance(self, n: int) -> bool:
        """Whether the columns have so few levels that different records can be equal."""
        return bool(np.log(self.levels).sum() < np.log(20 * n))


class Census(NamedTuple):
    """What a population's sample stands for."""

    rows: int
    table_rows: int
    is_group: bool
    has_groups: bool
    fingerprints: Vector | None
    """Of the sample, if it is the whole population: each row then pulls on its own fit."""

    @property
    def chances(self) -> float:
        """The number of rows over which a table's chance of a false alarm is spread."""
        return max(self.rows, self.table_rows / 2)

    def of(self, usable: Mask, kept: Mask) -> Vector | None:
        """The fingerprints of the rows kept among the usable ones."""
        return None if self.fingerprints is None else self.fingerprints[usable][kept]


def among(fingerprints: Vector | None, members: Vector | None) -> Mask | None:
    """Which rows were part of a fit; None where the table is too large for that to matter."""
    return None if fingerprints is None or members is None else np.isin(fingerprints, members)


def without_copies(ordered: Vector) -> Indices:
    """The places, among sorted fingerprints, of rows that count as separate evidence.

    A table that holds most records m times keeps every m-th row, so that rare rows stay as rare
    as they were. A row that is repeated far more than the others keeps its share of the table:
    it may be a point mass.
    """
    firsts = np.flatnonzero(np.r_[True, ordered[1:] != ordered[:-1]])
    if len(firsts) == len(ordered):
        return firsts
    copies = np.diff(firsts, append=len(ordered))
    is_mass = copies >= max(MASS_TIMES * np.median(copies), MASS_SHARE * len(ordered))
    usual = copies[~is_mass]
    places = np.arange(0, len(ordered), int(np.median(np.repeat(usual, usual))))
    is_first = np.r_[True, np.diff(ordered[places]) != 0]
    return places[is_first | np.repeat(is_mass, copies)[places]]


def sample_size(columns: int) -> int:
    """How many rows a fit may use."""
    return min(
        int(np.clip(SAMPLE_ROWS_PER_COLUMN * columns, *SAMPLE_ROWS)), SAMPLE_CELLS // columns
    )


def evenly(n: int, size: int) -> Indices:
    """At most `size` of n positions, evenly spaced."""
    size = min(n, size)
    return (2 * np.arange(size) + 1) * n // (2 * max(size, 1))


def take_rows(matrix: Matrix, rows: np.ndarray) -> Matrix:
    """`matrix[rows]` with each column contiguous, which makes sums over few columns fast."""
    chosen = np.flatnonzero(rows) if rows.dtype == bool else rows
    return matrix.T.take(chosen, axis=1).T


def times(matrix: Matrix, other: Matrix) -> Matrix:
    """`matrix @ other` with each column contiguous."""
    return (other.T @ matrix.T).T
