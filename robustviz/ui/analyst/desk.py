"""One visitor's work on one table. It lives in their session, never in a shared cache."""

from dataclasses import dataclass, field

import numpy as np
import streamlit as st

from robustviz.audit import Audit, scan
from robustviz.records import Indices
from robustviz.tables import Table
from robustviz.ui import address
from robustviz.ui.latest import Latest
from robustviz.ui.upload import Upload

TAB, ROWS_TAB = "data_tab", "rows"
ROW_PIXELS = 28
_DESK = "analyst_desk"
NO_ROWS: Indices = np.empty(0, np.intp)


@dataclass(eq=False)
class Desk:
    reading_id: str
    table: Table
    overruled: dict[int, bool] = field(default_factory=dict)
    lassoed: Indices = field(default_factory=NO_ROWS.copy)
    """The rows that were selected in a chart."""
    selections: int = 0
    """Counts the changes of selection, each of which gives the table of rows a fresh start."""
    keep: Latest = field(default_factory=Latest)
    """The results for this table, which go with it."""

    def key(self, widget: str) -> str:
        """A widget's key, so that its value does not carry over to another table."""
        return f"{widget}_{self.reading_id}"

    def fitted(self, columns: tuple[str, ...] | None = None, by: str | None = None) -> Audit:
        """The scan before the analyst's adjustments. The default one is kept apart."""
        slot = "default scan" if columns is None and by is None else "scan"
        with st.spinner("Scanning"):
            return self.keep(slot, (columns, by), lambda: scan(self.table.frame, columns, by))

    def adjusted(self, fitted: Audit, sensitivity: float) -> Audit:
        if sensitivity == fitted.sensitivity and not self.overruled:
            return fitted
        inputs = fitted, sensitivity, tuple(self.overruled.items())
        return self.keep(
            "adjusted",
            inputs,
            lambda: fitted.with_sensitivity(sensitivity).overrule(self.overruled),
        )

    def select(self, rows: Indices = NO_ROWS) -> None:
        self.lassoed = rows
        self.selections += 1

    def select_lines(self, lines: list[int]) -> None:
        self.select(np.flatnonzero(np.isin(self.table.lines, lines)))

    def look_at(self, rows: Indices) -> None:
        self.select(rows)
        address.ask({TAB: ROWS_TAB})

    def overrule(self, rows: Indices, is_outlier: bool) -> None:
        self.overruled |= dict.fromkeys(rows.tolist(), is_outlier)
        self.select()


def desk_for(upload: Upload, table: Table) -> Desk:
    if _DESK in st.session_state and st.session_state[_DESK].reading_id != upload.reading_id:
        clear_desk()
    return st.session_state.setdefault(_DESK, Desk(upload.reading_id, table))


def clear_desk() -> None:
    st.session_state.pop(_DESK, None)
