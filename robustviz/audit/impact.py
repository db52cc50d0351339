"""Whether the outliers matter: means, spreads and correlations with and without them."""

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
    """Of at most 200 columns: in a wider table, those whose spread changes most."""
    headline: str
    """One sentence on the largest change."""


def impact(table: Measurements, is_outlier: Mask) -> Impact:
    sides = np.arange(len(table)), np.flatnonzero(~is_outlier)
    with np.errstate(invalid="ignore", divide="ignore", over="ignore"):
        (mean_with, sd_with), (mean, sd) = (
            np.array([_mean_and_sd(column.cells[rows]) for column in table.numbers]).T
            for rows in sides
        )
        changed = np.sort(np.argsort(-np.abs(np.log(sd_with / sd)))[:JOINT_COLUMNS])
        names = [table.names[j] for j in changed]
        tied_with = _correlations(table, sides[0], changed, mean_with, sd_with)
        tied = _correlations(table, sides[1], changed, mean, sd)
    summary = pd.DataFrame(
        {"mean_with": mean_with, "mean_without": mean, "sd_with": sd_with, "sd_without": sd},
        table.names,
    )
    before, after = pd.DataFrame(tied_with, names, names), pd.DataFrame(tied, names, names)
    headline = "There are no outliers to leave out."
    if is_outlier.any():
        headline = _headline(summary, before, after)
    return Impact(summary, before, after, headline)


def _mean_and_sd(cells: Vector) -> tuple[float, float]:
    if len(cells := cells[~np.isnan(cells)]) < 2:
        return np.nan, np.nan
    # Dividing by the largest value keeps the square of 1e308 finite.
    unit = np.abs(cells).max() or 1
    cells /= unit
    return unit * cells.mean(), unit * cells.std(ddof=1)


def _correlations(
    table: Measurements, rows: Indices, columns: Indices, mean: Vector, sd: Vector
) -> Matrix:
    """Each pair of these columns over the rows that have both."""
    counts, sums, squares, products = np.zeros((4, len(columns), len(columns)))
    for _, values in table.in_blocks(rows):
        scaled = values[:, columns] / sd[columns] - mean[columns] / sd[columns]
        if (is_gap := ~np.isfinite(scaled)).any():
            scaled[is_gap], present = 0, (~is_gap).astype(float)
        else:
            present = np.ones((len(scaled), 1))
        counts += present.T @ present
        sums += scaled.T @ present
        squares += np.square(scaled).T @ present
        products += scaled.T @ scaled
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
