"""The scan of a Dask DataFrame: the same two steps, with the rows read a partition at a time."""

from robustviz.audit.partitioned.fitting import fit
from robustviz.audit.partitioned.partitions import DaskFrame, Partitions, as_dask_frame
from robustviz.audit.partitioned.result import PartitionedAudit

__all__ = ["PartitionedAudit", "as_dask_frame", "scan"]


def scan(
    frame: DaskFrame, chosen: list[int] | None, category: int | None, sensitivity: float
) -> PartitionedAudit:
    table = Partitions(frame)
    return PartitionedAudit(table, fit(table, chosen, category), sensitivity)
