"""A file, its audit and the analyst's choices: what the page, the command and the report share."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field

import numpy as np
import pandas as pd

from robustviz.audit import Audit
from robustviz.audit.summary import Overview
from robustviz.records import Indices, Mask
from robustviz.tables import ReadOptions, Table

MOST_NAMED = 8
MOST_LABELS = 2


@dataclass(frozen=True)
class Analysis:
    table: Table
    audit: Audit
    given: ReadOptions = field(default_factory=ReadOptions)
    """The reading options that the analyst set."""
    chosen: tuple[str, ...] | None = None
    """The columns that the analyst chose, if they did."""
    removed_groups: tuple[int, ...] = ()
    """The numbers of the groups to leave out of the cleaned table."""

    @property
    def kept(self) -> Mask:
        """The rows of the cleaned table."""
        removed = np.isin(self.audit.group_numbers, self.removed_groups)
        return ~(self.audit.is_outlier | removed)

    @property
    def notes(self) -> list[str]:
        """All that was left out or interpreted, by the reader and by the scan."""
        return [*self.table.notes, columns_note(self.audit), *self.audit.notes]

    def row_names(self, rows: Indices) -> list[str]:
        """How the analyst finds these rows in their file: "line 14 (A-007)"."""
        names = [f"{self.table.line_word} {line}" for line in self.table.lines[rows].tolist()]
        if not (labels := self.audit.label_columns[:MOST_LABELS]):
            return names
        return labelled(names, self.table.as_typed(rows, labels))

    def python_lines(self) -> str:
        """A script that repeats this result, run in the folder of the file."""
        audit = self.audit
        settings = {
            "columns": list(self.chosen) if self.chosen else None,
            "by": audit.by,
            "sensitivity": None if audit.sensitivity == 1 else audit.sensitivity,
        }
        lines = [
            "import robustviz as rv",
            "",
            reading_line(self.table, self.given),
            f"audit = rv.scan(frame{_keywords(settings)})",
        ]
        if audit.overruled:
            lines.append(f"audit = audit.overrule({dict(audit.overruled)})  # rows count from 0")
        removed = "audit.is_outlier"
        for number in self.removed_groups:
            removed += f" | (audit.group_numbers == {number})"
        lines += [
            "print(audit.summary)",
            "",
            "marked = audit.to_frame()",
            f"cleaned = frame[~{f'({removed})' if self.removed_groups else removed}]",
        ]
        return "\n".join(lines) + "\n"


def columns_note(audit: Overview) -> str:
    by_reason: dict[str, list[str]] = {}
    for name, why in audit.left_out.items():
        by_reason.setdefault(why, []).append(name)
    unused = [
        f"{_some(names)} ({'each ' if len(names) > 1 else ''}{why})"
        for why, names in by_reason.items()
    ]
    scanned = f"Scanned {_some(audit.columns)}."
    return f"{scanned} Not scanned: {'; '.join(unused)}." if unused else scanned


def labelled(names: list[str], labels: pd.DataFrame) -> list[str]:
    """Rows' names, each with the text of its label cells."""
    cells = labels.to_numpy().tolist()
    ids = (", ".join(cell.strip()[:30] for cell in row if cell.strip()) for row in cells)
    return [f"{name} ({id_})" if id_ else name for name, id_ in zip(names, ids, strict=True)]


def reading_line(table: Table, given: ReadOptions) -> str:
    """The line of Python that reads this table into `frame`."""
    return f"frame = rv.read_table({table.name!r}{_keywords(asdict(given))})"


def _keywords(values: Mapping[str, object]) -> str:
    return "".join(f", {name}={value!r}" for name, value in values.items() if value is not None)


def _some(names: list[str]) -> str:
    more = f" and {len(names) - MOST_NAMED:,} more" if len(names) > MOST_NAMED else ""
    return ", ".join(names[:MOST_NAMED]) + more
