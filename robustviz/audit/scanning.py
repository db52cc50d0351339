"""The scan's one entrance."""

from collections.abc import Hashable, Sequence
from typing import Any

from robustviz.audit.layout import survey
from robustviz.audit.result import Audit
from robustviz.audit.scanner import Scanner
from robustviz.audit.table import Measurements, as_frame, column_names, locate
from robustviz.tables import TableError

# What a control should offer; any positive number works.
SENSITIVITY_RANGE = (0.5, 2.0)


def scan(
    table: Any,
    columns: Sequence[Hashable] | None = None,
    by: Hashable | None = None,
    sensitivity: float = 1.0,
) -> Audit:
    """Find the rows of a table that are odd on their own, and those that depart together.

    Parameters
    ----------
    table
        A DataFrame, an array, or a path or open file for `read_table`.
    columns
        The columns to analyse. By default every numeric one that varies and is not an ID.
    by
        A category column: each of its categories is scanned by itself.
    sensitivity
        Divides every cut-off. At 2 a row need be only half as far away to be an outlier.

    Raises
    ------
    TableError
        With the cause, if the table cannot be scanned.
    """
    frame = as_frame(table)
    category = None if by is None else locate(frame, [by])[0]
    chosen = None
    if columns is not None:
        chosen = locate(frame, [columns] if isinstance(columns, str) else list(columns))
        if not chosen:
            raise TableError("Choose at least one column to scan.")
    layout = survey(lambda j: frame.iloc[:, j], column_names(frame), len(frame), chosen, category)
    rows = Measurements.read(frame, layout)
    scanner = Scanner.fit(layout, rows.fingerprints(), rows.take, rows.categories())
    return Audit(rows, scanner.judge(rows), float(sensitivity))
