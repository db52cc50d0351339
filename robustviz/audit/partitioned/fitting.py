"""The scan's first step on a partitioned table: survey its columns, and fit a sample."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from robustviz.audit.layout import Layout, survey
from robustviz.audit.partitioned.columns import ColumnReader, abridged, extremes, with_extremes
from robustviz.audit.partitioned.partitions import Partitions, in_rounds
from robustviz.audit.scanner import Scanner
from robustviz.audit.table import Measurements, column_names
from robustviz.records import Indices, Matrix, Vector

# The survey and the choice of the sample hold a few numbers for each row of the pilot. Up to these
# bounds the pilot is the whole table, and the findings are exactly those of the scan in memory.
PILOT_ROWS, PILOT_CELLS = 2_000_000, 100_000_000


def fit(table: Partitions, chosen: list[int] | None, category: int | None) -> Scanner:
    names = column_names(table.frame)
    wanted = sorted(set(range(len(names)) if chosen is None else chosen) - {category})
    pilot = _one_of_each_stretch(len(table), pilot_size(len(table), len(wanted)))
    column = ColumnReader(table, wanted, pilot, abridged)
    if len(pilot) == len(table):
        layout = survey(column, names, len(table), chosen, category)
    else:
        ends = extremes(table)
        layout = survey(
            lambda j: with_extremes(column(j), *ends[j]), names, len(table), chosen, category
        )
        layout = replace(layout, total=None)  # a sample's sums say nothing of the table's

    prints, labels = zip(*table.map(partial(_marks, layout), pilot), strict=True)
    fingerprints, categories = np.concatenate(prints), None
    if category is not None:
        filled = [each.set_categories(each.categories.astype("str")) for each in labels]
        categories = union_categoricals(filled, sort_categories=True)
    return Scanner.fit(layout, fingerprints, partial(_take, table, layout, pilot), categories)


def pilot_size(rows: int, columns: int) -> int:
    return min(rows, PILOT_ROWS, PILOT_CELLS // max(columns, 1))


def _one_of_each_stretch(n: int, size: int) -> Indices:
    """Always the same positions: fair to a sorted table, and blind to any period in the rows."""
    edges = np.arange(size + 1) * n // max(size, 1)
    return np.random.default_rng(0).integers(edges[:-1], edges[1:])


def _take(
    table: Partitions, layout: Layout, pilot: Indices, wanted: list[Indices]
) -> Iterator[Matrix]:
    for run in in_rounds(len(places) * len(layout.profiles) for places in wanted):
        together = np.unique(np.concatenate(wanted[run]))
        columns = np.hstack(table.map(partial(_numbers, layout), pilot[together]))
        for places in wanted[run]:
            yield columns.take(np.searchsorted(together, places), axis=1).T


def _marks(
    layout: Layout, frame: pd.DataFrame, rows: Indices
) -> tuple[Vector, pd.Categorical | None]:
    table = Measurements.read(frame, layout, rows)
    return table.fingerprints(), table.categories()


def _numbers(layout: Layout, frame: pd.DataFrame, rows: Indices) -> Matrix:
    return Measurements.read(frame, layout, rows).take(slice(None)).T
