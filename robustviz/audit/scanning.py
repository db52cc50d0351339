"""The scan's one entrance."""

from collections.abc import Hashable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, overload

from robustviz.audit.layout import survey
from robustviz.audit.result import Audit, check_sensitivity
from robustviz.audit.scanner import Scanner
from robustviz.audit.table import Measurements, as_frame, column_names, locate
from robustviz.tables import TableError

if TYPE_CHECKING:
    from dask.dataframe import DataFrame as DaskFrame

    from robustviz.audit.partitioned.result import PartitionedAudit

# What a control should offer; any positive number works.
SENSITIVITY_RANGE = (0.5, 2.0)


@overload
def scan(  # type: ignore[overload-overlap]
    table: "DaskFrame",
    columns: Sequence[Hashable] | None = ...,
    by: Hashable | None = ...,
    sensitivity: float = ...,
) -> "PartitionedAudit": ...
@overload
def scan(
    table: object,
    columns: Sequence[Hashable] | None = ...,
    by: Hashable | None = ...,
    sensitivity: float = ...,
) -> Audit: ...
def scan(
    table: Any,
    columns: Sequence[Hashable] | None = None,
    by: Hashable | None = None,
    sensitivity: float = 1.0,
) -> "Audit | PartitionedAudit":
    """Find the rows of a table that are odd on their own, and those that depart together.

    Parameters
    ----------
    table
        A DataFrame, an array, or a path or open file for `read_table`. A Dask DataFrame is
        scanned a partition at a time, and gives a `PartitionedAudit`.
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
    check_sensitivity(sensitivity)
    if hasattr(type(table), "__dask_graph__"):
        from robustviz.audit import partitioned  # Dask is optional, and slow to import

        table = partitioned.as_dask_frame(table)
        return partitioned.scan(table, *_located(table, columns, by), float(sensitivity))
    frame = as_frame(table)
    chosen, category = _located(frame, columns, by)
    layout = survey(lambda j: frame.iloc[:, j], column_names(frame), len(frame), chosen, category)
    rows = Measurements.read(frame, layout)
    scanner = Scanner.fit(layout, rows.fingerprints(), partial(map, rows.take), rows.categories())
    return Audit(rows, scanner.judge(rows), float(sensitivity))


def _located(
    frame: Any, columns: Sequence[Hashable] | None, by: Hashable | None
) -> tuple[list[int] | None, int | None]:
    category = None if by is None else locate(frame, [by])[0]
    if columns is None:
        return None, category
    if not (chosen := locate(frame, [columns] if isinstance(columns, str) else list(columns))):
        raise TableError("Choose at least one column to scan.")
    return chosen, category
