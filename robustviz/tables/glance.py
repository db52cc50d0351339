"""What a few of a table's cells tell about how its numbers are written."""

import numpy as np
import pyarrow as pa

from robustviz.tables.numbers import plain_numbers, take_apart, without_gaps
from robustviz.tables.spelling import is_missing, is_number

# Cells, spread over the table, that decide its decimal mark.
SAMPLE_CELLS = 20_000
# Cells, spread over a column, that can show it to be text without reading all of it.
GLANCE = 200


def fractional_columns(top: list[pa.ChunkedArray], decimal: str | None) -> dict[int, str]:
    """The columns whose first cells are plain numbers with a fraction, and their decimal mark.

    The first and last in use are not among them: their text tells remarks and short rows apart.
    """
    if not (decimal := decimal or find_decimal(top)):
        return {}
    filled = {j: cells for j, cells in enumerate(map(without_gaps, top)) if len(cells.drop_null())}
    values = {j: plain_numbers(filled[j], decimal) for j in list(filled)[1:-1]}
    return {j: decimal for j, cells in values.items() if cells is not None and has_fraction(cells)}


def has_fraction(values: np.ndarray) -> bool:
    return bool(np.any(values[:GLANCE] > np.floor(values[:GLANCE])))


def _spread(length: int, count: int) -> np.ndarray:
    return np.linspace(0, length - 1, min(length, count)).astype(int)


def some_cells(column: pa.ChunkedArray, count: int) -> list[str]:
    return [column[row].as_py() or "" for row in _spread(len(column), count).tolist()]


def find_decimal(columns: list[pa.ChunkedArray]) -> str | None:
    """The mark that the table's unambiguous numbers use, if it has any."""
    texts = [column for column in columns if pa.types.is_string(column.type)]
    count = min(GLANCE, max(2, SAMPLE_CELLS // max(len(texts), 1)))
    sample = []
    for column in texts:
        filled = [cell.strip() for cell in some_cells(column, count) if not is_missing(cell)]
        numbers = [cell for cell in filled if is_number(cell)]
        sample += numbers if 2 * len(numbers) > len(filled) else []
    spelled = take_apart(pa.chunked_array([sample], pa.string())) if sample else None
    votes = {mark: spelled.votes(mark) if spelled else 0 for mark in ".,"}
    return None if votes["."] == votes[","] else max(votes, key=votes.__getitem__)
