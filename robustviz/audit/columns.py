"""Which columns are measurements, and what numbers they hold."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
from pandas.api import types

from robustviz.audit.faults import Fault, FaultyCells, missing_codes
from robustviz.moments import subsample
from robustviz.records import Vector

# A column of text holds numbers if this share of its filled cells does.
NUMERIC_SHARE = 0.8
GAP_WORDS = ("", "na", "n/a", "nan", "null", "none", "<na>", "#n/a")
ID_WORDS = frozenset({"id", "uid", "idx", "rownames", "rowid", "zip", "zipcode", "postcode"})
# These also name measurements (a price index, a number of visits), which repeat their values.
SERIAL_WORDS = frozenset({"index", "key", "no", "nr", "row", "serial", "unnamed"})
YEARS = (1500, 2200)
# Whole numbers that never repeat, where chance would repeat this many, were handed out in turn.
CHANCE_REPEATS = 10

TEXT, DATE, YES_NO = "holds text", "holds dates or times", "holds yes or no"
EMPTY, CONSTANT = "is empty", "has the same value in every row"
IDENTIFIER, COUNTER = "is an ID", "counts the rows"
NOT_CHOSEN, CATEGORY = "was not chosen", "is the category scanned by"
LABELS = (IDENTIFIER, COUNTER)


@dataclass(frozen=True)
class Numbers:
    """A column as floats, with NaN for every gap and every faulty cell."""

    cells: Vector
    faults: tuple[FaultyCells, ...] = ()

    def without(self, faulty: FaultyCells) -> "Numbers":
        if not len(faulty.rows):
            return self
        cells = self.cells.copy()
        cells[faulty.rows] = np.nan
        return Numbers(cells, (*self.faults, faulty))

    def ordered(self) -> Vector:
        """The cells that hold a number, sorted."""
        ordered = np.sort(self.cells)
        return ordered[: np.searchsorted(ordered, np.inf)]


def read_numbers(column: pd.Series, insist: bool = False) -> Numbers | str:
    """A column's numbers, or why it has none. `insist` also reads yes/no and padded codes."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        if not insist:
            return "holds categories"
        column = column.astype(object)
    if types.is_bool_dtype(column.dtype) and not insist:
        return YES_NO
    if column.dtype.kind in "mM" or isinstance(column.dtype, pd.PeriodDtype):
        return DATE
    if column.dtype.kind == "c":
        return "holds complex numbers"
    if types.is_numeric_dtype(column.dtype) or types.is_bool_dtype(column.dtype):
        numbers = Numbers(np.ascontiguousarray(column.to_numpy(float, na_value=np.nan)))
    elif why_not := _why_not_numbers(column, insist):
        return why_not
    else:
        cells, is_text = _parse(column)
        if np.isfinite(cells).sum() < NUMERIC_SHARE * (np.isfinite(cells) | is_text).sum():
            return TEXT
        numbers = Numbers(cells).without(FaultyCells(Fault.TEXT, np.flatnonzero(is_text)))
    return numbers.without(FaultyCells(Fault.INFINITE, np.flatnonzero(np.isinf(numbers.cells))))


def _why_not_numbers(column: pd.Series, insist: bool) -> str | None:
    """A glance at some cells, which spares a long column of text from being parsed."""
    some = [str(cell).strip() for cell in column.iloc[subsample(len(column), 200)].tolist()]
    filled = [cell for cell in some if cell.lower() not in GAP_WORDS]
    if filled and set(filled) <= {"True", "False"}:
        return YES_NO
    if sum(bool(re.fullmatch(r"[-+]?[.\d][-+.\deE]*", cell)) for cell in filled) < len(filled) / 2:
        return TEXT
    if not insist and any(re.fullmatch(r"0\d+", cell) for cell in filled):
        return IDENTIFIER
    return None


def _parse(column: pd.Series) -> tuple[Vector, np.ndarray]:
    """The numbers in a column of any objects, and which of its cells hold text instead."""
    objects = column.astype(object)
    cells = np.array(pd.to_numeric(objects, errors="coerce").to_numpy(float, na_value=np.nan))
    is_text = np.isnan(cells) & objects.notna().to_numpy()
    words = objects[is_text].map(lambda cell: str(cell).strip().lower())
    is_text[is_text] = ~words.isin(GAP_WORDS).to_numpy()
    return cells, is_text


def without_codes(numbers: Numbers) -> tuple[Numbers, Vector]:
    """The column with codes such as -999 made gaps, and its sorted values."""
    ordered, found = numbers.ordered(), []
    while len(ordered) and (codes := missing_codes(ordered)):
        ordered = ordered[~np.isin(ordered, codes)]
        found += codes
    if found:
        rows = np.flatnonzero(np.isin(numbers.cells, found))
        numbers = numbers.without(FaultyCells(Fault.CODE, rows))
    return numbers, ordered


def why_not_measurement(name: str, ordered: Vector) -> str | None:
    """Why a column of numbers is a label, judged on its sorted values: row order says nothing."""
    n = len(ordered)
    glance = ordered[:: max(1, n // 200)]
    if (glance != glance.round()).any() or max(-ordered[0], ordered[-1]) > 1e20:
        return None
    words = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    if words and {words[0], words[-1]} & ID_WORDS:
        return IDENTIFIER
    steps = np.diff(ordered)
    if ordered[0] in (0, 1) and n >= 5 and (steps == 1).all():
        return COUNTER
    if not steps.all() or not (not words or {words[0], words[-1]} & SERIAL_WORDS):
        is_year = YEARS[0] <= ordered[n // 10] and ordered[-1 - n // 10] <= YEARS[1]
        is_dated = is_year and not (words and words[-1] in ("number", "num"))
        return IDENTIFIER if _avoids_repeats(ordered) and not is_dated else None
    return IDENTIFIER if np.median(steps) <= 2 or _avoids_repeats(ordered) else None


def _avoids_repeats(ordered: Vector) -> bool:
    """The birthday problem: m draws from R whole numbers give R (1 − exp(−m/R)) distinct ones."""
    steps = np.diff(ordered)
    # A jump to a new series of numbers is not room that chance could have used.
    room = np.minimum(steps, 10 * max(1, np.sort(steps)[len(steps) * 3 // 4])).sum() + 1
    expected = len(ordered) + room * np.expm1(-len(ordered) / room)
    return bool(expected >= CHANCE_REPEATS and np.count_nonzero(steps == 0) <= expected / 4)
