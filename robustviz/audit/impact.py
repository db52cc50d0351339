"""Whether the outliers matter: means, spreads and correlations with and without them."""

from copy import deepcopy
from dataclasses import dataclass

import numpy as np
import pandas as pd

from robustviz.audit.features import JOINT_COLUMNS
from robustviz.audit.table import Measurements
from robustviz.audit.wording import rounded
from robustviz.records import Indices, Mask, Matrix, Vector

# Changes under these are called small: a mean's in standard deviations, a spread's as a ratio.
MEAN_CHANGE, SPREAD_CHANGE, CORRELATION_CHANGE = 0.1, 1.1, 0.1


@dataclass(frozen=True)
class Impact:
    """Statistics with and without the outliers. Faulty cells and a totals row count in neither."""

    summary: pd.DataFrame
    """One row a column: mean_with, mean_without, sd_with, sd_without."""
    correlation_with: pd.DataFrame
    correlation_without: pd.DataFrame
    """Of at most 200 columns: in a wider table, those where outliers lie furthest out."""
    headline: str
    """One sentence on the largest change."""


def impact(table: Measurements, is_outlier: Mask) -> Impact:
    paired = paired_columns(farthest(table, is_outlier))
    sums = (Sums.of(table, is_added, paired) for is_added in (~is_outlier, is_outlier))
    return impact_of(table.names, *sums)


def farthest(table: Measurements, is_outlier: Mask) -> Vector:
    """How far out the outliers lie in each column."""
    found = np.zeros(len(table.names))
    for _, values in table.in_blocks(np.flatnonzero(is_outlier)):
        found = np.fmax(found, np.fmax.reduce(np.abs(table.ruler.standardise(values))))
    return found


def paired_columns(farthest: Vector) -> Indices:
    return np.sort(np.argsort(-farthest, kind="stable")[:JOINT_COLUMNS])


def impact_of(all_names: list[str], kept: "Sums", outliers: "Sums") -> Impact:
    names = [all_names[j] for j in kept.paired]
    with np.errstate(invalid="ignore", divide="ignore", over="ignore"):
        (mean, sd, tied), (mean_with, sd_with, tied_with) = (
            (*sums.mean_and_sd(), pd.DataFrame(sums.correlations(), names, names))
            for sums in (kept, kept + outliers)
        )
    summary = pd.DataFrame(
        {"mean_with": mean_with, "mean_without": mean, "sd_with": sd_with, "sd_without": sd},
        all_names,
    )
    headline = "There are no outliers to leave out."
    if outliers.rows:
        headline = _headline(summary, tied_with, tied)
    return Impact(summary, tied_with, tied, headline)


class Sums:
    """Running moments, in a unit that grows with the largest value: 1e308 has no finite square."""

    def __init__(self, centre: Vector, paired: Indices) -> None:
        self.centre, self.paired, self.rows = centre, paired, 0
        self.unit = np.maximum(np.abs(centre), np.finfo(float).smallest_subnormal)
        self.alone = np.zeros((3, len(centre)))
        """Each column's count, sum and sum of squares."""
        self.pairs = np.zeros((4, len(paired), len(paired)))
        """The same over the rows that also have a second column, and the sum of products."""

    @classmethod
    def of(cls, table: Measurements, is_added: Mask, paired: Indices) -> "Sums":
        sums = cls(table.ruler.centre, paired)
        with np.errstate(invalid="ignore", divide="ignore", over="ignore"):
            for _, values in table.in_blocks(np.flatnonzero(is_added)):
                sums._add(values)
        return sums

    def __add__(self, other: "Sums") -> "Sums":
        total, other = deepcopy(self), deepcopy(other)
        total._grow_to(other.unit)
        other._grow_to(total.unit)
        total.rows += other.rows
        total.alone += other.alone
        total.pairs += other.pairs
        return total

    def _grow_to(self, sizes: Vector) -> None:
        unit = np.fmax(self.unit, sizes)
        shrink, self.unit = self.unit / unit, unit
        self.alone[1:] *= [shrink, shrink**2]
        own = shrink[self.paired, None]
        self.pairs[1:] *= np.broadcast_arrays(own, own**2, own * own.T)

    def _add(self, values: Matrix) -> None:
        self._grow_to(np.fmax.reduce(np.abs(values)))
        self.rows += len(values)
        unit = self.unit
        scaled, present = values / unit, np.ones((len(values), 1))
        scaled -= self.centre / unit
        if (is_gap := np.isnan(scaled)).any():
            scaled[is_gap], present = 0, (~is_gap).astype(float)
        squares = np.square(scaled)
        self.alone += np.broadcast_arrays(present.sum(0), scaled.sum(0), squares.sum(0))
        if len(self.paired) < len(unit):
            scaled, squares = scaled[:, self.paired], squares[:, self.paired]
            present = present[:, self.paired] if is_gap.any() else present
        self.pairs += np.broadcast_arrays(
            present.T @ present, scaled.T @ present, squares.T @ present, scaled.T @ scaled
        )

    def mean_and_sd(self) -> tuple[Vector, Vector]:
        counts, sums, squares = self.alone
        variance = np.maximum(squares - sums**2 / counts, 0) / (counts - 1)
        return self.unit * (self.centre / self.unit + sums / counts), self.unit * np.sqrt(variance)

    def correlations(self) -> Matrix:
        counts, sums, squares, products = self.pairs
        spread = np.sqrt(np.maximum(squares - sums**2 / counts, 0))
        return ((products - sums * sums.T / counts) / spread / spread.T).clip(-1, 1)


def _headline(summary: pd.DataFrame, pairs_with: pd.DataFrame, pairs: pd.DataFrame) -> str:
    tied_with, tied = pairs_with.to_numpy(), pairs.to_numpy()
    mean_with, mean, sd_with, sd = summary.to_numpy().T
    with np.errstate(invalid="ignore", divide="ignore", over="ignore"):
        changes = {
            "mean": np.nan_to_num(np.abs(mean_with - mean) / sd / MEAN_CHANGE),
            "spread": np.nan_to_num(np.abs(np.log(sd_with / sd)) / np.log(SPREAD_CHANGE)),
            "correlation": np.nan_to_num(np.abs(tied_with - tied) / CORRELATION_CHANGE),
        }
    kind = max(changes, key=lambda kind: changes[kind].max())
    if changes[kind].max() < 1:
        return "Leaving out the outliers changes no mean, spread or correlation by much."
    worst, names = int(changes[kind].argmax()), summary.index
    if kind == "correlation":
        names = pairs.index
        i, j = divmod(worst, len(names))
        change = f"between {names[i]} and {names[j]} from {tied_with[i, j]:.2f} to {tied[i, j]:.2f}"
    else:
        before, after = (mean_with, mean) if kind == "mean" else (sd_with, sd)
        width = min(abs(before[worst] - after[worst]), sd[worst] or np.inf)
        change = (
            f"of {names[worst]} from {rounded(before[worst], width)} "
            f"to {rounded(after[worst], width)}"
        )
    return f"Leaving out the outliers changes the {kind} {change}."
