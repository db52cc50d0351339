"""Means and spreads with and without the outliers, as a table for reading."""

import numpy as np
import pandas as pd

from robustviz.audit import Impact
from robustviz.audit.wording import rounded


def impact_table(impact: Impact) -> pd.DataFrame:
    """One row of text a column, those whose spread the outliers change most first."""
    summary = impact.summary
    with np.errstate(all="ignore"):
        change = (summary["sd_without"] / summary["sd_with"] - 1).fillna(0)
    rows = [
        [
            name,
            *(
                "" if np.isnan(value) else rounded(value, figures.iloc[-1] / 10)
                for value in figures
            ),
            f"{change[name]:+.0%}" if abs(change[name]) >= 0.005 else "",
        ]
        for name, figures in summary.iterrows()
    ]
    headings = ["Column", "Mean", "Mean without", "Spread", "Spread without", "Change"]
    return pd.DataFrame(rows, columns=headings).iloc[np.argsort(-change.abs(), kind="stable")]
