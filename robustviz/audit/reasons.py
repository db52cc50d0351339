"""Each flagged row's reason, in the table's own units, and the map of its guilty cells."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from robustviz.audit.blame import Blame, blame
from robustviz.audit.faults import Fault
from robustviz.audit.scanner import Findings
from robustviz.audit.table import Measurements
from robustviz.audit.wording import exact, listing, span
from robustviz.records import Mask, Matrix
from robustviz.tables.wording import quoted

# A mended cell may miss its range by this share of the range's width. A power of ten is proposed
# only where the range's ends differ by less than NARROW_RANGE times: else one would always fit.
SLIP_SLACK, NARROW_RANGE = 0.25, 2.0
TOTAL_REASON = "a totals row: its cells are the sums of the other rows"


class Reasons(NamedTuple):
    sentences: dict[int, str]
    cell_map: NDArray[np.uint8]


def explain(table: Measurements, findings: Findings, is_odd: Mask) -> Reasons:
    """Reasons for the rows that failed a test, and for every row with a faulty cell."""
    cell_map = np.array([np.isnan(column.cells) for column in table.numbers], np.uint8).T
    clauses: dict[int, list[str]] = defaultdict(list)
    for j, faulty in table.faults():
        cell_map[faulty.rows, j] = faulty.fault
        if faulty.fault != Fault.TOTAL:
            cells = table.frame.iloc[faulty.rows, table.positions[j]].tolist()
            for row, cell in zip(faulty.rows.tolist(), cells, strict=True):
                clauses[row].append(fault_clause(table.names[j], faulty.fault, cell))
        else:
            clauses[int(faulty.rows[0])] = [TOTAL_REASON]

    positions = np.arange(len(table))
    for part, home, _, rows in findings.by_population():
        for at, values in table.in_blocks(rows[is_odd[rows]]):
            found = blame(part.model, home, table.ruler.standardise(values))
            cell_map[at] = np.where((found.guilt > 0) | found.partners, Fault.GUILTY, cell_map[at])
            sentences = _blame_clauses(table, values, found)
            for row, sentence in zip(positions[at].tolist(), sentences, strict=True):
                clauses[row].append(sentence)
    return Reasons({row: ". ".join(parts) for row, parts in clauses.items()}, cell_map)


def fault_clause(name: str, fault: Fault, cell: object) -> str:
    if fault == Fault.INFINITE:
        return f"{name} is infinite"
    if fault == Fault.CODE:
        return f"{name} is {exact(float(str(cell)))}, which looks like a code for a missing value"
    return f"{name} holds the text {quoted(cell)}, not a number"


def _blame_clauses(table: Measurements, values: Matrix, found: Blame) -> Iterator[str]:
    names, is_whole = table.names, [p.is_whole for p in table.layout.profiles.values()]
    lows, highs = table.ruler.restore(found.low), table.ruler.restore(found.high)
    for i, (row, guilt) in enumerate(zip(values, found.guilt, strict=True)):
        guilty = sorted(np.flatnonzero(guilt).tolist(), key=guilt.__getitem__)
        has_others = np.count_nonzero(~np.isnan(row)) > len(guilty) and not found.is_alone[i]
        source = "the other columns suggest" if has_others else "most rows hold"
        ranges = [span(lows[i, j], highs[i, j], is_whole[j]) for j in guilty]
        if len(partners := np.flatnonzero(found.partners[i])):
            cells = [f"{names[j]} {exact(row[j])}" for j in (guilty[0], *partners[:2])]
            yield (
                f"{listing(cells)} are each ordinary, but not together; "
                f"for {names[guilty[0]]} {source} {ranges[0]}"
            )
        else:
            clauses = [
                f"{names[j]} is {exact(row[j])}; {source} {suggested}"
                for j, suggested in zip(guilty, ranges, strict=True)
            ]
            numbers = row[guilty].tolist(), lows[i, guilty].tolist(), highs[i, guilty].tolist()
            yield ". ".join(clauses + _likely_slip(*numbers))


def _likely_slip(cells: list[float], lows: list[float], highs: list[float]) -> list[str]:
    """A common mistake whose undoing puts the guilty cells within their ranges."""

    def fits(value: float, k: int) -> bool:
        slack = SLIP_SLACK * (highs[k] - lows[k])
        return lows[k] - slack <= value <= highs[k] + slack

    if len(cells) == 2 and fits(cells[0], 1) and fits(cells[1], 0):
        return ["The two may have been swapped"]
    if len(cells) == 1 and lows[0] > 0 and highs[0] < NARROW_RANGE * lows[0]:
        for factor in (10, 100, 1000):
            if fits(cells[0] / factor, 0) or fits(cells[0] * factor, 0):
                size = "large" if cells[0] > highs[0] else "small"
                return [f"It may be {factor:,} times too {size}"]
    return []
