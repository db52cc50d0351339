"""The rows of a table, or of a block of one, as measurements."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from robustviz.audit.columns import Numbers, read_numbers
from robustviz.audit.faults import Fault, FaultyCells
from robustviz.audit.layout import Layout
from robustviz.audit.sampling import Ruler
from robustviz.audit.threads import spread
from robustviz.moments import blocks
from robustviz.records import Indices, Mask, Matrix, Vector
from robustviz.tables import TableError, read_table


@dataclass(frozen=True)
class Measurements:
    """The analysed columns of some rows. Each is held apart, so the table is seldom copied."""

    frame: pd.DataFrame
    layout: Layout
    numbers: list[Numbers]

    @classmethod
    def read(
        cls, frame: pd.DataFrame, layout: Layout, rows: Indices | None = None
    ) -> "Measurements":
        """Read the table that `layout` describes or, given their positions, some of its rows."""
        numbers = [
            read_numbers(frame.iloc[:, j]).without_codes(profile.codes)
            for j, profile in layout.profiles.items()
        ]
        if layout.total is not None:
            is_total = (np.arange(len(frame)) if rows is None else rows) == layout.total
            numbers = [column.without(Fault.TOTAL, is_total) for column in numbers]
        return cls(frame, layout, numbers)

    def __len__(self) -> int:
        return len(self.frame)

    @cached_property
    def positions(self) -> list[int]:
        return list(self.layout.profiles)

    @property
    def names(self) -> list[str]:
        return self.layout.names

    @property
    def ruler(self) -> Ruler:
        return self.layout.ruler

    def take(self, rows: Indices | slice) -> Matrix:
        """These rows' numbers, each column contiguous."""
        return np.array([column.cells[rows] for column in self.numbers]).T

    def in_blocks(self, rows: Indices | None = None) -> Iterator[tuple[Indices | slice, Matrix]]:
        """All rows or these sorted ones, a block at a time, so that memory stays bounded."""
        return ((at, self.take(at)) for at in self._blocks(rows))

    def map_blocks(
        self, job: Callable[[Matrix], Any], rows: Indices | None = None
    ) -> list[tuple[Indices | slice, Any]]:
        """Each block's place with the job's result for its numbers; in threads if they are many."""
        return spread(lambda at: (at, job(self.take(at))), self._blocks(rows), len(self))

    def _blocks(self, rows: Indices | None) -> Iterator[Indices | slice]:
        for block in blocks(len(self if rows is None else rows), len(self.numbers), least=256):
            yield block if rows is None or len(rows) == len(self) else rows[block]

    def fingerprints(self) -> Vector:
        """A number for each row that only its content decides; NaN if it has no number at all."""
        found = self.map_blocks(
            lambda values: self.ruler.fingerprints(self.ruler.standardise(values))
        )
        return np.concatenate([np.empty(0), *(prints for _, prints in found)])

    def categories(self) -> pd.Categorical | None:
        """Each row's cell in the column that is scanned by, as text."""
        if self.layout.category is None:
            return None
        return as_text(self.frame.iloc[:, self.layout.category])

    def faults(self) -> list[tuple[int, FaultyCells]]:
        return [(j, faulty) for j, column in enumerate(self.numbers) for faulty in column.faults]

    def broken_rows(self) -> Mask:
        """The rows that are outliers whatever their numbers say."""
        broken = np.zeros(len(self), bool)
        conventions = [profile.conventions for profile in self.layout.profiles.values()]
        for j, faulty in self.faults():
            broken[faulty.rows] |= faulty.fault not in conventions[j]
        return broken


def as_text(column: pd.Series) -> pd.Categorical:
    """A column of any type as sorted categories of text."""
    if column.dtype == object or column.dtype.type in (list, dict):  # which cannot be hashed
        column = column.astype(object).map(str, na_action="ignore")
    codes, values = pd.factorize(column)
    return pd.Categorical([*map(str, values), None])[codes]


def as_frame(table: Any) -> pd.DataFrame:
    """A DataFrame from a frame, a series, an array, nested lists, a path or an open file."""
    if isinstance(table, pd.DataFrame):
        return table.copy(deep=False)
    if isinstance(table, str) or hasattr(table, "__fspath__") or hasattr(table, "read"):
        return read_table(table)
    try:
        return pd.DataFrame(table, copy=False)
    except (TypeError, ValueError) as error:
        raise TableError(f"This is not a table of rows and columns ({error}).") from error


def column_names(frame: pd.DataFrame) -> list[str]:
    """A distinct, readable name for every column."""
    names: dict[str, None] = {}
    seen: Counter[str] = Counter()
    for label in frame.columns:
        name = base = f"column {label}" if isinstance(label, int | np.integer) else str(label)
        while name in names:
            seen[base] += 1
            name = f"{base} ({seen[base] + 1})"
        names[name] = None
    return list(names)


def locate(frame: pd.DataFrame, wanted: Sequence[Hashable]) -> list[int]:
    """The positions of columns, given by their labels or by the names of `column_names`."""
    known: dict[Hashable, int] = {label: j for j, label in reversed(list(enumerate(frame.columns)))}
    known |= {name: j for j, name in enumerate(column_names(frame))}
    if unknown := [name for name in wanted if name not in known]:
        raise TableError(f"The table has no column named {unknown[0]!r}.")
    return [known[name] for name in wanted]
