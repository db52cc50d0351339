"""Whether the outliers matter: means, spreads and correlations with and without them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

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
    headline: str
    """One sentence on the largest change."""


def impact(table: Measurements, is_outlier: Mask) -> Impact:
    names = table.names
    mean_with, sd_with, tied_with = _statistics(table, np.arange(len(table)))
    mean, sd, tied = _statistics(table, np.flatnonzero(~is_outlier))
    summary = pd.DataFrame(
        {"mean_with": mean_with, "mean_without": mean, "sd_with": sd_with, "sd_without": sd}, names
    )
    headline = "There are no outliers to leave out."
    if is_outlier.any():
        headline = _headline(summary, tied_with, tied)
    return Impact(
        summary, pd.DataFrame(tied_with, names, names), pd.DataFrame(tied, names, names), headline
    )


def _statistics(table: Measurements, rows: Indices) -> tuple[Vector, Vector, Matrix]:
    """Means, standard deviations and correlations; each pair over the rows that have both."""
    d, centre = len(table.numbers), table.ruler.centre
    # Dividing by the largest value keeps the square of 1e308 finite.
    unit = np.array([np.fmax.reduce(np.abs(c.cells[rows]), initial=0) or 1 for c in table.numbers])
    counts, sums, squares, products = np.zeros((4, d, d))
    with np.errstate(invalid="ignore", divide="ignore", over="ignore"):
        for _, values in table.in_blocks(rows):
            scaled = values / unit - centre / unit
            if (is_gap := np.isnan(scaled)).any():
                scaled[is_gap], present = 0, (~is_gap).astype(float)
            else:
                present = np.ones((len(scaled), 1))
            counts += present.T @ present
            sums += scaled.T @ present
            squares += np.square(scaled).T @ present
            products += scaled.T @ scaled
        scatter = np.maximum(squares - sums**2 / counts, 0)
        correlation = (products - sums * sums.T / counts) / np.sqrt(scatter) / np.sqrt(scatter.T)
        mean = centre + unit * np.diag(sums / counts)
        return mean, unit * np.sqrt(np.diag(scatter / (counts - 1))), correlation.clip(-1, 1)


def _headline(summary: pd.DataFrame, tied_with: Matrix, tied: Matrix) -> str:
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
