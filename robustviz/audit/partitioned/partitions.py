"""Passes over a Dask DataFrame, by the positions of its rows.

Nothing is kept on the workers between passes, so whatever a lost worker held can be read again.
"""

import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import reduce
from typing import Any, TypeVar
from uuid import uuid4

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
from dask.dataframe import DataFrame as DaskFrame
from dask.delayed import Delayed, delayed

from robustviz.records import Indices
from robustviz.tables import TableError

Result = TypeVar("Result")
Job = Callable[..., Result]
"""Takes some rows of one partition, their positions in the table, and that partition's extras."""

# One pass brings about this many cells to the calling process. Fewer would need more passes.
GATHERED_CELLS = 8_000_000
ADDED_AT_ONCE = 8


def as_dask_frame(table: Any) -> DaskFrame:
    """A Dask DataFrame from one, or from a Dask series or array."""
    if isinstance(table, dd.Series):
        return table.to_frame()
    if isinstance(table, DaskFrame):
        return table
    try:
        return as_dask_frame(dd.from_dask_array(table))
    except (AttributeError, TypeError, ValueError) as error:
        raise TableError("This is not a table of rows and columns.") from error


class Partitions:
    def __init__(self, frame: DaskFrame) -> None:
        self.frame = frame
        optimised = frame.optimize()  # which may merge partitions
        self.divisions = optimised.divisions
        self.pieces = optimised.to_delayed(optimize_graph=False)
        self.edges = np.cumsum([0, *compute(map(delayed(len), self.pieces))])

    def __len__(self) -> int:
        return int(self.edges[-1])

    def only(self, columns: list[int]) -> "Partitions":
        """Some columns, which a Parquet file yields without reading the others."""
        if columns == list(range(len(self.frame.columns))):
            return self
        narrow = Partitions(self.frame.iloc[:, columns])
        _check_length(len(narrow), len(self))
        return narrow

    def tasks(self, job: Job, extras: Sequence[Any] | None = None) -> list[Delayed]:
        """The job on each whole partition, with its own item of `extras` if that is given."""
        shared = _packed(job)
        return [
            self._task(k, shared, slice(None), *([] if extras is None else [_packed(extras[k])]))
            for k in range(len(self.pieces))
        ]

    def map(self, job: Job[Result], rows: Indices | None = None) -> list[Result]:
        """The job's result for each partition; or for these sorted rows, where one has any."""
        if rows is None or len(rows) == len(self):
            return compute(self.tasks(job))
        shared = _packed(job)
        return compute(
            self._task(k, shared, own.astype(np.min_scalar_type(own[-1])))
            for k, own in enumerate(split(rows, self.edges))
            if len(own)
        )

    def total(self, job: Job[Result]) -> Result:
        """The sum of the job's results, added up on the workers."""
        terms = self.tasks(job)
        while len(terms) > 1:
            starts = range(0, len(terms), ADDED_AT_ONCE)
            terms = [delayed(reduce)(operator.add, terms[k : k + ADDED_AT_ONCE]) for k in starts]
        return compute(terms)[0]

    def _task(self, k: int, job: Delayed, rows: Indices | slice, *extras: Delayed) -> Delayed:
        return delayed(_run)(job, self.pieces[k], *self.edges[k : k + 2].tolist(), rows, *extras)


def split(rows: Indices, edges: Indices) -> list[Indices]:
    """Sorted positions among all rows, as positions within each stretch between two edges."""
    stretches = np.split(rows, np.searchsorted(rows, edges[1:-1]))
    return [own - start for own, start in zip(stretches, edges, strict=False)]


def in_rounds(cells: Iterable[int]) -> Iterator[slice]:
    """Runs of items, of so many cells each, that one pass may gather."""
    first, end, held = 0, 0, 0
    for size in cells:
        if held and held + size > GATHERED_CELLS:
            yield slice(first, end)
            first, held = end, 0
        end, held = end + 1, held + size
    if end:
        yield slice(first, end)


def compute(tasks: Iterable[Delayed]) -> list[Any]:
    """Run on the current client's cluster or, without one, in threads."""
    # A graph holds the fitted model or the positions of a sample. Both are bounded.
    with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1GB"}):
        return list(dask.compute(*tasks))


def _packed(value: object) -> Delayed:
    """A value that is sent once, and that Dask does not search for tasks."""
    return delayed(value, name=f"shared-{uuid4().hex}", traverse=False)


def _run(
    job: Job[Result], frame: pd.DataFrame, start: int, end: int, rows: Indices | slice, *extras: Any
) -> Result:
    _check_length(len(frame), end - start)
    return job(frame.iloc[rows], np.arange(start, end)[rows], *extras)


def _check_length(found: int, expected: int) -> None:
    if found != expected:
        raise TableError("The table changed while it was being scanned.")
