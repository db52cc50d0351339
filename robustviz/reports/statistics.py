"""Means and spreads with and without the outliers, as a table for reading."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from robustviz.audit import Audit
from robustviz.audit.wording import rounded

HEADINGS = {
    "mean_with": "Mean",
    "mean_without": "Mean without",
    "sd_with": "Spread",
    "sd_without": "Spread without",
}
EXPLANATION = (
    "The spread is the standard deviation. Groups stay in both figures; faulty cells, such as "
    "-999, are in neither."
)


def impact_table(audit: Audit) -> pd.DataFrame:
    """One row of text a column, those whose spread the outliers change most first."""
    summary = audit.impact.summary
    figures = {
        heading: figures_as_text(summary[name], audit)
        for name, heading in HEADINGS.items()
        if len(audit.outliers) or name.endswith("with")
    }
    with np.errstate(all="ignore"):
        change = np.nan_to_num(np.abs(np.log(summary["sd_without"] / summary["sd_with"])))
    table = pd.DataFrame({"Column": summary.index, **figures})
    return table.iloc[np.argsort(-change, kind="stable")]


def figures_as_text(values: Iterable[float], audit: Audit) -> list[str]:
    """A figure for each column, to the digits that the column's spread warrants."""
    pairs = zip(values, audit.impact.summary["sd_without"], strict=True)
    return ["" if np.isnan(value) else rounded(value, spread / 10) for value, spread in pairs]
