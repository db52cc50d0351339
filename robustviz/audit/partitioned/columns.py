"""Single columns of a partitioned table, for the steps that judge a column as a whole."""

from collections.abc import Callable
from functools import partial
from threading import Lock

import numpy as np
import pandas as pd
from dask.dataframe.dispatch import concat
from pandas.api import types

from robustviz.audit.columns import read_numbers
from robustviz.audit.partitioned.partitions import Partitions, in_rounds
from robustviz.records import Indices, Matrix

# No number is longer, so the start of a cell is enough to tell what its column holds.
NUMBER_LENGTH = 64
# A cell of text takes the room of about this many numbers.
TEXT_WIDTH = 4


class ColumnReader:
    """Gives each of some columns once, as its cells in some rows. One pass fetches several."""

    def __init__(
        self,
        table: Partitions,
        columns: list[int],
        rows: Indices,
        prepare: Callable[[pd.Series], pd.Series] = pd.Series.copy,
    ) -> None:
        self._table, self._rows, self._prepare = table, rows, prepare
        widths = [TEXT_WIDTH if _is_text(kind) else 1 for kind in table.frame.dtypes.iloc[columns]]
        rounds = [columns[run] for run in in_rounds(len(rows) * width for width in widths)]
        self._round_of = {j: together for together in rounds for j in together}
        self._fetched: dict[int, tuple[pd.Series, ...]] = {}
        self._lock = Lock()

    def __call__(self, position: int) -> pd.Series:
        with self._lock:  # the survey runs in threads
            if position not in self._fetched:
                together = self._round_of[position]
                found = self._table.only(together).map(partial(_apart, self._prepare), self._rows)
                self._fetched.update(zip(together, zip(*found, strict=True), strict=True))
            pieces = self._fetched.pop(position)
        return concat([piece for piece in pieces if len(piece)], ignore_index=True)


def abridged(column: pd.Series) -> pd.Series:
    """A column with its long text cut short."""
    if not _is_text(column.dtype):
        return column.copy()
    if column.dtype == object:
        column = column.map(str, na_action="ignore")
    return column.astype("str").str.slice(0, NUMBER_LENGTH)


def extremes(table: Partitions) -> Matrix:
    """Each column's least and greatest number; NaN where its type is not a number's."""
    lows, highs = zip(*table.map(_extremes), strict=True)
    return np.column_stack([np.fmin.reduce(lows), np.fmax.reduce(highs)])


def with_extremes(sample: pd.Series, low: float, high: float) -> pd.Series:
    """So that a sample shows a rare -999, and a column that is nearly constant is seen to vary."""
    if np.isnan(low):
        return sample
    cells = sample.to_numpy(float, na_value=np.nan)
    return pd.Series(np.r_[cells, [end for end in {low, high} if end not in cells]])


def _is_text(dtype: object) -> bool:
    return bool(types.is_string_dtype(dtype))


def _apart(
    prepare: Callable[[pd.Series], pd.Series], frame: pd.DataFrame, _: Indices
) -> list[pd.Series]:
    return [prepare(column) for _, column in frame.reset_index(drop=True).items()]


def _extremes(frame: pd.DataFrame, _: Indices) -> Matrix:
    found = np.full((2, frame.shape[1]), np.nan)
    for j, (_, column) in enumerate(frame.items()):
        if column.dtype.kind in "iuf" and len(column):
            cells = read_numbers(column).cells
            found[:, j] = np.fmin.reduce(cells), np.fmax.reduce(cells)
    return found
