"""Any table as measurements: the columns that count, their numbers, and what was left out."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from robustviz.audit import columns as kinds
from robustviz.audit.columns import Numbers
from robustviz.audit.faults import Fault, FaultyCells, totals_row
from robustviz.audit.sampling import Ruler, Scale
from robustviz.records import Indices, Mask, Matrix
from robustviz.tables import TableError, read_table

MIN_ROWS = 10
# A column needs this many numbers to have a spread worth the name.
MIN_CELLS = 5


@dataclass(frozen=True)
class Measurements:
    """The analysed columns of a table. Each is held apart, so the table is seldom copied."""

    frame: pd.DataFrame
    all_names: list[str]
    positions: list[int]
    numbers: list[Numbers]
    ruler: Ruler
    left_out: dict[str, str]
    total: int | None

    def __len__(self) -> int:
        return len(self.frame)

    @property
    def names(self) -> list[str]:
        return [self.all_names[position] for position in self.positions]

    def take(self, rows: Indices | slice) -> Matrix:
        """These rows' numbers, each column contiguous."""
        return np.array([column.cells[rows] for column in self.numbers]).T

    def faults(self) -> list[tuple[int, FaultyCells]]:
        return [(j, faulty) for j, column in enumerate(self.numbers) for faulty in column.faults]

    def broken_rows(self) -> Mask:
        """The rows that are outliers whatever their numbers say."""
        broken = np.zeros(len(self), bool)
        for _, faulty in self.faults():
            broken[faulty.rows] |= not faulty.is_convention(len(self))
        return broken


def as_frame(table: Any) -> pd.DataFrame:
    """A DataFrame from a frame, a series, an array, nested lists, a path or an open file."""
    if isinstance(table, pd.DataFrame):
        return table.copy(deep=False)
    if isinstance(table, str) or hasattr(table, "__fspath__") or hasattr(table, "read"):
        return read_table(table)
    try:
        return pd.DataFrame(table)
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


def measure(frame: pd.DataFrame, chosen: list[int] | None, category: int | None) -> Measurements:
    """Read the chosen columns, or else every column that looks like a measurement."""
    if len(frame) < MIN_ROWS:
        raise TableError(f"A scan needs at least {MIN_ROWS} rows, and this table has {len(frame)}.")
    names = column_names(frame)
    read: dict[int, Numbers] = {}
    left_out: dict[int, str] = {}
    for j, (_, column) in enumerate(frame.items()):
        if j == category:
            left_out[j] = kinds.CATEGORY
        elif chosen is not None and j not in chosen:
            left_out[j] = kinds.NOT_CHOSEN
        elif isinstance(numbers := kinds.read_numbers(column, chosen is not None), Numbers):
            read[j] = numbers
        elif chosen is not None:
            raise TableError(f"The column {names[j]!r} {numbers}, so it cannot be scanned.")
        else:
            left_out[j] = numbers

    total = totals_row([numbers.cells for numbers in read.values()])
    used: dict[int, Numbers] = {}
    scales = []
    for j, numbers in read.items():
        if total is not None:
            others = tuple(FaultyCells(f.fault, f.rows[f.rows != total]) for f in numbers.faults)
            numbers = Numbers(numbers.cells, tuple(f for f in others if len(f.rows)))
            numbers = numbers.without(FaultyCells(Fault.TOTAL, np.array([total])))
        numbers, ordered = kinds.without_codes(numbers)
        if len(ordered) < MIN_CELLS:
            left_out[j] = f"has fewer than {MIN_CELLS} numbers" if len(ordered) else kinds.EMPTY
        elif ordered[0] == ordered[-1] and all(f.fault == Fault.TOTAL for f in numbers.faults):
            left_out[j] = kinds.CONSTANT
        elif chosen is None and (why := kinds.why_not_measurement(names[j], ordered)):
            left_out[j] = why
        else:
            used[j] = numbers
            scales.append(Scale.of(ordered))

    reasons = {names[j]: why for j, why in sorted(left_out.items())}
    if not used:
        raise TableError(_nothing_to_scan(reasons))
    return Measurements(
        frame, names, list(used), list(used.values()), Ruler.of(scales), reasons, total
    )


def _nothing_to_scan(left_out: dict[str, str]) -> str:
    if left_out and set(left_out.values()) == {kinds.CONSTANT}:
        return "Nothing varies: every column has the same value in every row."
    causes = [f"{name!r} {why}" for name, why in left_out.items()] or ["the table has no columns"]
    more = f"; and {len(causes) - 4} more" if len(causes) > 4 else ""
    return f"No column holds numbers that vary: {'; '.join(causes[:4])}{more}."
