"""Finding the column names and the first row of data among the first rows of a file."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_high

from robustviz.tables import limits
from robustviz.tables.records import Record, TableError
from robustviz.tables.spelling import is_missing, is_number, is_word
from robustviz.tables.wording import listed, quoted

# The layout is judged on the top of the file: enough rows to get past an instrument's preamble,
# and few enough cells that a very wide table is not slow.
HEAD_ROWS = 300
HEAD_CELLS = 30_000
FEWEST_HEAD_ROWS = 8
YEARS = range(1800, 2200)


@dataclass(frozen=True)
class Layout:
    names: list[str]
    """As typed; empty if the file has no header."""
    header_line: int
    first_line: int
    width: int
    """The usual number of fields in a row of data."""
    notes: tuple[str, ...]

    @property
    def columns(self) -> int:
        return len(self.names) or self.width


def take_head(records: Iterable[Record]) -> list[Record]:
    """The first rows that hold anything."""
    head: list[Record] = []
    cells = 0
    for record in records:
        if any(cell.strip() for cell in record.cells):
            head.append(record)
            cells += len(record.cells)
        if len(head) >= HEAD_ROWS or (cells > HEAD_CELLS and len(head) >= FEWEST_HEAD_ROWS):
            break
    return head


def find_layout(records: Iterator[Record], header_line: int | None) -> Layout:
    """Tell titles, names, units and data apart. `header_line` overrules the search."""
    above = [] if not header_line else _take_through(records, header_line)
    head = take_head(records)
    if not head and not above:
        raise TableError("The file is empty.")
    limits.check_shape(1, max(len(record.cells) for record in above + head))
    numeric = _numeric_columns(head)
    if header_line:
        header: Record | None = above.pop()
        data = head
    else:
        start = _first_full_row(head, numeric)
        header = None
        if header_line is None:
            header = _names_after_a_gap(head, numeric) or _find_header(head, start, numeric)
        first = head.index(header) if header else _first_without_title(head, start)
        above, data = head[:first], head[first + bool(header) :]

    notes = []
    if titles := [record for record in above if _filled(record)]:
        notes.append(_left_out(titles, "above the table"))
    if header and (units := _unit_rows(data, numeric)):
        notes.append(_left_out(units, "between the column names and the data"))
        data = data[len(units) :]
    if not data:
        raise TableError("The file has column names but no rows of data.")
    if header is None:
        notes.append("No line was taken as column names, so the columns are numbered.")
    elif header_line is None and numeric and not _holds_names(header, numeric):
        notes.append(f"The numbers on line {header.line} were taken as column names.")
    return Layout(
        names=header.cells if header else [],
        header_line=header.line if header else 0,
        first_line=data[0].line,
        width=median_high(len(record.cells) for record in data),
        notes=tuple(notes),
    )


def _take_through(records: Iterator[Record], line: int) -> list[Record]:
    if line > limits.MAX_HEADER_LINE:
        raise TableError(f"The header line is past the limit of {limits.MAX_HEADER_LINE:,}.")
    taken = []
    for record in records:
        taken.append(record)
        if record.line >= line:
            break
    if not taken or taken[-1].line != line or not _filled(taken[-1]):
        raise TableError(f"Line {line} was given as the header, but there are no names on it.")
    return taken


def _filled(record: Record) -> list[str]:
    return [cell.strip() for cell in record.cells if cell.strip()]


def _pick(record: Record, columns: list[int]) -> list[str]:
    return [record.cells[column] if column < len(record.cells) else "" for column in columns]


def _lower_half(head: list[Record]) -> list[Record]:
    """Rows that are data, unless the titles outnumber them."""
    return head[len(head) // 2 :]


def _numeric_columns(head: list[Record]) -> list[int]:
    balance: dict[int, int] = {}
    for record in _lower_half(head):
        for column, cell in enumerate(record.cells):
            if not is_missing(cell):
                balance[column] = balance.get(column, 0) + (1 if is_number(cell) else -1)
    return sorted(column for column, votes in balance.items() if votes > 0)


def _first_full_row(head: list[Record], numeric: list[int]) -> int:
    """The first row that is surely not a title: as full as the others, and mostly numbers."""
    usual = median_high(len(_filled(record)) for record in _lower_half(head))
    for index, record in enumerate(head):
        numbers = sum(map(is_number, _pick(record, numeric)))
        if len(_filled(record)) >= usual and 2 * numbers >= len(numeric):
            return index
    return len(head) // 2


def _holds_names(record: Record, numeric: list[int]) -> bool:
    cells = _pick(record, numeric)
    return sum(map(is_word, cells)) > sum(map(is_number, cells))


def _names_after_a_gap(head: list[Record], numeric: list[int]) -> Record | None:
    """A full row of names under an empty line: "Year, 2024" above it only looks like data."""
    width = max(len(_filled(record)) for record in _lower_half(head))
    if not numeric or (len(numeric) == 1 and _holds_names(head[0], numeric)):
        return None  # one word in a numeric column is too little against a first row of names
    for index in range(1, len(head) // 2):
        record = head[index]
        if (
            record.line > head[index - 1].line + 1
            and len(set(_filled(record))) >= width
            and all(map(is_word, _pick(record, numeric)))
            and all(_filled(record) != _filled(earlier) for earlier in head[:index])
        ):
            return record
    return None


def _find_header(head: list[Record], start: int, numeric: list[int]) -> Record | None:
    if not numeric:
        return max(head[: start + 1], key=lambda record: len(_filled(record)))
    width = max(len(_filled(record)) for record in _lower_half(head))
    candidates = [
        record
        for record in head[:start]
        if _holds_names(record, numeric) and 2 * len(_filled(record)) >= min(width, len(numeric))
    ]
    wide = [record for record in candidates if 2 * len(_filled(record)) > width]
    if not wide:
        for index in range(start + 1):
            if _names_are_numbers(head[index], head[index + 1 :], numeric):
                return head[index]
    if not candidates:
        return None

    def merit(record: Record) -> tuple[int, bool, int]:
        # A row of group names or of units repeats itself or has gaps; a title is set off by an
        # empty line, or marked as a comment.
        empty_lines_above = record.line - head.index(record)
        is_comment = record.cells[0].startswith("#")
        return min(len(set(_filled(record))), width), not is_comment, empty_lines_above

    best = max(candidates, key=merit)
    # "Measured by, Ann" above a table that has no header is not one.
    touches_data = head[start].line - best.line == start - head.index(best)
    return best if best in wide or touches_data else None


def _names_are_numbers(record: Record, below: list[Record], numeric: list[int]) -> bool:
    """Years, wavelengths or 0, 1, 2 as names: a regular series, where the data are not."""
    if 2 * sum(bool(cell.strip()) for cell in _pick(record, numeric)) <= len(numeric):
        return False
    series_below = sum(_is_series(_pick(row, numeric)) for row in below[:FEWEST_HEAD_ROWS])
    return _is_series(_pick(record, numeric)) and series_below == 0


def _is_series(cells: list[str]) -> bool:
    plain = [cell.strip().replace(",", ".") for cell in cells if is_number(cell)]
    if not all(re.fullmatch(r"[0-9]{1,15}(\.[0-9]+)?", cell) for cell in plain):
        return False
    values = [float(cell) for cell in plain]
    steps = {round(after - before, 6) for before, after in pairwise(values)}
    if not steps or 0 in steps:
        return False
    years = all(value.is_integer() and int(value) in YEARS for value in values)
    in_order = min(steps) > 0 or max(steps) < 0
    even = len(steps) == 1 and (len(values) >= 3 or plain == ["0", "1"])
    return (years and in_order) or even


def _first_without_title(head: list[Record], start: int) -> int:
    """In a file with no header, rows with gaps may come before the first full one."""
    while start > 0:
        record = head[start - 1]
        set_off = len(_filled(record)) == 1 or record.line + 1 < head[start].line
        is_short = len(record.cells) < len(head[start].cells)
        if is_short or (set_off and any(map(is_word, record.cells))):
            break
        start -= 1
    return start


def _unit_rows(data: list[Record], numeric: list[int]) -> list[Record]:
    """The row under the names, if it has words, or a ruled line, where the data have numbers."""
    if len(data) < 2:
        return []
    cells = [cell.strip() for cell in _pick(data[0], numeric)]
    words = [cell for cell in cells if is_word(cell) or re.fullmatch("-+", cell)]
    if not words or any(map(is_number, cells)):
        return []
    # "pending, pending" beside a label is a row of data that has no readings yet.
    has_label = len(_filled(data[0])) > sum(map(bool, cells))
    marked = all(re.fullmatch(r"[(\[].*[)\]]|[-=:]{3,}", word) for word in words)
    return data[:1] if marked or len(set(words)) > 1 or (len(words) > 1 and not has_label) else []


def _left_out(records: list[Record], where: str) -> str:
    lines = listed("line", [record.line for record in records])
    return f"Left out {lines} {where}, starting {quoted(' '.join(_filled(records[0])))}."
