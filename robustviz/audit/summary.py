"""What is said of the table as a whole: the verdict in one sentence, and the notes."""

import numpy as np

from robustviz.audit.faults import Fault
from robustviz.audit.reasons import fault_clause
from robustviz.audit.scanner import CATEGORY_ROWS, Findings
from robustviz.audit.table import Measurements
from robustviz.records import Indices
from robustviz.tables.wording import counted

FEW_ROWS = 50


def summarise(n: int, outliers: int, groups: list[Indices]) -> str:
    sentence = f"No outliers among {n:,} rows"
    if outliers:
        share = f"{outliers / n:.1%}" if outliers >= n / 1000 else "under 0.1%"
        verb = "is an outlier" if outliers == 1 else "are outliers"
        sentence = f"{outliers:,} of {n:,} rows ({share}) {verb}"
    if not groups:
        return f"{sentence}, and no group stands apart."
    members = counted(sum(map(len, groups)), "row")
    kind = "a separate group" if len(groups) == 1 else f"{len(groups)} separate groups"
    return f"{sentence}, {'and' if outliers else 'but'} {members} form {kind}."


def table_notes(table: Measurements, findings: Findings, by: str | None) -> list[str]:
    notes = _fault_notes(table)
    last, rows = findings.parts[-1]
    if by is not None and last.category is None:
        notes.append(
            f"Judged against the whole table: {counted(len(rows), 'row')} whose {by} "
            f"is missing or shared by fewer than {CATEGORY_ROWS} rows."
        )
    if len(table) < FEW_ROWS:
        notes.append("In so few rows, the end of a long tail is hard to tell from an error.")
    return notes


def _fault_notes(table: Measurements) -> list[str]:
    """One line for each column's faulty cells, and for gaps and a totals row."""
    notes = []
    if table.layout.total is not None:
        notes.append("One row holds the totals of the others; it is left out of the statistics.")
    is_gap = np.zeros(len(table), bool)
    for j, column in enumerate(table.numbers):
        name, position = table.names[j], table.positions[j]
        is_missing = np.isnan(column.cells)
        for faulty in column.faults:
            is_missing[faulty.rows] = False
            if faulty.fault != Fault.TOTAL:
                clause = fault_clause(name, faulty.fault, table.frame.iat[faulty.rows[0], position])
                example = (
                    "for example " if faulty.fault == Fault.TEXT and len(faulty.rows) > 1 else ""
                )
                outcome = "read as gaps" if table.is_convention(j, faulty.fault) else "flagged"
                notes.append(
                    f"In {counted(len(faulty.rows), 'row')}, {example}{clause} ({outcome})."
                )
        is_gap |= is_missing
    if gappy := int(is_gap.sum()):
        notes.append(f"Gaps in {counted(gappy, 'row')}: a row is judged on the cells that it has.")
    return notes
