"""What a table's columns are. Each is surveyed alone, so the whole table need not be at hand."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from robustviz.audit import columns as kinds
from robustviz.audit.faults import Fault, Sum, find_sum, missing_codes, totals_row
from robustviz.audit.sampling import Ruler, Scale
from robustviz.audit.threads import spread
from robustviz.tables import TableError

MIN_ROWS, MAX_COLUMNS = 10, 20_000
# A column needs this many numbers to have a spread worth the name.
MIN_CELLS = 5
# A column with text in it is a measurement if this share of its filled cells are numbers.
NUMERIC_SHARE = 0.8
# A fault in more of a column's cells than this is the file's way of writing "missing".
CONVENTION_SHARE, CONVENTION_CELLS = 0.01, 2


@dataclass(frozen=True)
class Profile:
    """What must be known of a whole column to read any part of it."""

    scale: Scale
    codes: tuple[float, ...]
    """The values, such as -999, that stand for a gap."""
    conventions: frozenset[Fault]
    """The faults that are too common to make their rows outliers."""
    sum: Sum | None
    is_whole: bool


@dataclass(frozen=True)
class Layout:
    rows: int
    all_names: list[str]
    profiles: dict[int, Profile]
    """By position, for the columns that are analysed."""
    left_out: dict[str, str]
    category: int | None
    """The position of the column that is scanned by."""
    total: int | None
    """The position of the totals row."""
    ruler: Ruler

    @cached_property
    def names(self) -> list[str]:
        """Of the columns that are analysed."""
        return [self.all_names[position] for position in self.profiles]


def survey(
    column: Callable[[int], pd.Series],
    names: list[str],
    rows: int,
    chosen: list[int] | None = None,
    category: int | None = None,
) -> Layout:
    """Profile the chosen columns, or else every column that looks like a measurement."""
    if rows < MIN_ROWS:
        raise TableError(f"A scan needs at least {MIN_ROWS} rows, and this table has {rows}.")
    if (count := len(names if chosen is None else chosen)) > MAX_COLUMNS:
        raise TableError(f"The table has {count:,} columns; a scan takes at most {MAX_COLUMNS:,}.")
    wanted = None if chosen is None else set(chosen)

    def look_at(j: int) -> Profile | str:
        if j == category:
            return kinds.CATEGORY
        if wanted is not None and j not in wanted:
            return kinds.NOT_CHOSEN
        found = _profile(names[j], column(j), wanted is not None)
        if wanted is None or isinstance(found, Profile) or found in kinds.UNVARYING:
            return found
        raise TableError(f"The column {names[j]!r} {found}, so it cannot be scanned.")

    seen = dict(enumerate(spread(look_at, range(len(names)), rows)))
    profiles = {j: found for j, found in seen.items() if isinstance(found, Profile)}
    left_out = {names[j]: why for j, why in seen.items() if isinstance(why, str)}
    if not profiles:
        raise TableError(_nothing_to_scan(left_out))
    total = totals_row([profile.sum for profile in profiles.values() if profile.sum])
    ruler = Ruler.of([profile.scale for profile in profiles.values()])
    return Layout(rows, names, profiles, left_out, category, total, ruler)


def _profile(name: str, column: pd.Series, insist: bool) -> Profile | str:
    """A column's profile, or why it is not analysed."""
    if why := kinds.why_not_numbers(column, insist):
        return why
    numbers = kinds.read_numbers(column)
    ordered, counts = numbers.ordered(), {f.fault: len(f.rows) for f in numbers.faults}
    if len(ordered) < NUMERIC_SHARE * (len(ordered) + counts.get(Fault.TEXT, 0)):
        return kinds.TEXT
    if total := find_sum(numbers.cells, ordered):
        ordered = np.delete(ordered, np.searchsorted(ordered, numbers.cells[total.row]))
    codes, before = [], len(ordered)
    while len(ordered) and (found := missing_codes(ordered)):
        ordered = ordered[~np.isin(ordered, found)]
        codes += found
    counts[Fault.CODE] = before - len(ordered)

    if len(ordered) < MIN_CELLS:
        return kinds.TOO_FEW if len(ordered) else kinds.EMPTY
    if ordered[0] == ordered[-1] and not any(counts.values()):
        return kinds.CONSTANT
    if not insist and (why := kinds.why_not_measurement(name, ordered)):
        return why
    most = max(CONVENTION_CELLS, CONVENTION_SHARE * len(column))
    conventions = frozenset(fault for fault, count in counts.items() if count > most)
    return Profile(Scale.of(ordered), tuple(codes), conventions, total, kinds.is_whole(ordered))


def _nothing_to_scan(left_out: dict[str, str]) -> str:
    if left_out and set(left_out.values()) == {kinds.CONSTANT}:
        return "Nothing varies: every column has the same value in every row."
    causes = [f"{name!r} {why}" for name, why in left_out.items()] or ["the table has no columns"]
    more = f"; and {len(causes) - 4} more" if len(causes) > 4 else ""
    return f"No column holds numbers that vary: {'; '.join(causes[:4])}{more}."
