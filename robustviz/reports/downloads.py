"""The analyst's table handed back, with its cells as they were typed."""

from collections.abc import Iterator

from robustviz.reports.analysis import Analysis
from robustviz.tables.writing import csv_chunks

SCORE_DECIMALS = 6


def marked_csv(analysis: Analysis, separator: str | None = None) -> Iterator[bytes]:
    """Every row, with its verdict, score and reason."""
    added = analysis.audit.to_frame().iloc[:, analysis.table.frame.shape[1] :]
    return csv_chunks(analysis.table, added=added.round(SCORE_DECIMALS), separator=separator)


def cleaned_csv(analysis: Analysis, separator: str | None = None) -> Iterator[bytes]:
    """The table without its outliers, and without the groups that the analyst removed."""
    return csv_chunks(analysis.table, keep=analysis.kept, separator=separator)
