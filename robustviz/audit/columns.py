"""Which columns are measurements, and what numbers they hold."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
from pandas.api import types

from robustviz.audit.faults import Fault, FaultyCells
from robustviz.moments import subsample
from robustviz.records import Mask, Vector

# Digits are codes if more than this share of them begin with a zero, as "007" does.
PADDED_SHARE = 0.02
GAP_WORDS = ("", "na", "n/a", "nan", "null", "none", "<na>", "#n/a")
ID_WORDS = frozenset({"id", "uid", "idx", "rownames", "rowid", "zip", "zipcode", "postcode"})
# These also name measurements (a price index, a number of visits), which repeat their values.
SERIAL_WORDS = frozenset({"index", "key", "no", "nr", "row", "serial", "unnamed"})
YEARS = (1500, 2200)
# Whole numbers that never repeat, where chance would repeat this many, were handed out in turn.
CHANCE_REPEATS = 10

TEXT, DATE, YES_NO = "holds text", "holds dates or times", "holds yes or no"
EMPTY, TOO_FEW, CONSTANT = "is empty", "has too few numbers", "has the same value in every row"
IDENTIFIER, COUNTER = "is an ID", "counts the rows"
NOT_CHOSEN, CATEGORY = "was not chosen", "is the category scanned by"
LABELS, UNVARYING = (IDENTIFIER, COUNTER), (EMPTY, TOO_FEW, CONSTANT)


@dataclass(frozen=True)
class Numbers:
    """A column as floats, with NaN for every gap and every faulty cell."""

    cells: Vector
    faults: tuple[FaultyCells, ...] = ()

    def without(self, fault: Fault, is_faulty: Mask) -> "Numbers":
        """This column with more cells made gaps. A cell keeps only its latest fault."""
        if not is_faulty.any():
            return self
        earlier = (FaultyCells(f.fault, f.rows[~is_faulty[f.rows]]) for f in self.faults)
        faults = (
            *(f for f in earlier if len(f.rows)),
            FaultyCells(fault, np.flatnonzero(is_faulty)),
        )
        return Numbers(np.where(is_faulty, np.nan, self.cells), faults)

    def without_codes(self, codes: tuple[float, ...]) -> "Numbers":
        return self.without(Fault.CODE, np.isin(self.cells, codes)) if codes else self

    def ordered(self) -> Vector:
        """The cells that hold a number, sorted."""
        ordered = np.sort(self.cells)
        return ordered[: np.searchsorted(ordered, np.inf)]


def read_numbers(column: pd.Series) -> Numbers:
    """A column's numbers, with its text and its infinities as faults."""
    if types.is_numeric_dtype(column.dtype):
        # An array's columns stay views of it; NumPy's own floats already write a gap as NaN.
        is_plain = column.dtype == np.float64
        numbers = Numbers(
            column.to_numpy() if is_plain else column.to_numpy(float, na_value=np.nan)
        )
    else:
        objects = column.astype(object)
        cells = pd.to_numeric(objects.map(str, na_action="ignore"), errors="coerce")
        numbers = Numbers(cells.to_numpy(float, na_value=np.nan))
        is_text = np.isnan(numbers.cells) & objects.notna().to_numpy()
        is_text[is_text] = [str(cell).strip().lower() not in GAP_WORDS for cell in objects[is_text]]
        numbers = numbers.without(Fault.TEXT, is_text)
    return numbers.without(Fault.INFINITE, np.isinf(numbers.cells))


def why_not_numbers(column: pd.Series, insist: bool) -> str | None:
    """What a column's type or a glance at it rules out. `insist` admits yes/no and padded codes."""
    if isinstance(column.dtype, pd.CategoricalDtype) and not insist:
        return "holds categories"
    if types.is_bool_dtype(column.dtype) and not insist:
        return YES_NO
    if column.dtype.kind in "mM" or isinstance(column.dtype, pd.PeriodDtype):
        return DATE
    if column.dtype.kind == "c":
        return "holds complex numbers"
    if types.is_numeric_dtype(column.dtype):
        return None
    present = column.dropna()
    some = [str(cell).strip() for cell in present.iloc[subsample(len(present), 200)].tolist()]
    filled = [cell for cell in some if cell.lower() not in GAP_WORDS]
    if filled and set(filled) <= {"True", "False"}:
        return YES_NO
    if sum(bool(re.fullmatch(r"[-+]?[.\d][-+.\deE]*", cell)) for cell in filled) < len(filled) / 2:
        return TEXT
    if not insist and sum(bool(re.fullmatch(r"0\d+", c)) for c in filled) > PADDED_SHARE * len(
        filled
    ):
        return IDENTIFIER
    return None


def is_whole(ordered: Vector) -> bool:
    """Whether a glance shows only whole numbers, none longer than an ID can be."""
    glance = ordered[:: max(1, len(ordered) // 200)]
    return bool((glance == glance.round()).all() and max(-ordered[0], ordered[-1]) <= 1e20)


def why_not_measurement(name: str, ordered: Vector) -> str | None:
    """Why a column of numbers is a label, judged on its sorted values: row order says nothing."""
    n = len(ordered)
    if not is_whole(ordered):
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
