"""The few things that an analyst can set, and the analysis that follows from them."""

import streamlit as st

from robustviz.audit import SENSITIVITY_RANGE
from robustviz.reports.analysis import Analysis
from robustviz.tables import ReadOptions, TableError
from robustviz.ui import address
from robustviz.ui.analyst.desk import Desk

SENSITIVITIES = sorted({*SENSITIVITY_RANGE, 0.6, 0.7, 0.85, 1.0, 1.2, 1.4, 1.7})


def choose_sensitivity() -> float:
    about = (
        "Higher flags more rows: at 2 a row need be only half as far out to count as an outlier. "
        "At 1 a clean table seldom has any."
    )
    return address.slider("Sensitivity", "sensitivity", SENSITIVITIES, 1.0, about)


def analyse(desk: Desk, given: ReadOptions, sensitivity: float) -> Analysis:
    """Draw this table's controls in the sidebar, and scan, or else raise `TableError`."""
    try:
        default = desk.fitted()
        usual, categories = default.columns, default.category_columns
    except TableError:  # the analyst may still choose columns that were passed over
        usual, categories = [], []
    with st.sidebar:
        by = st.selectbox(
            "Judge each row within its",
            categories,
            index=None,
            placeholder="whole table",
            key=desk.key("by"),
            disabled=not categories,
            help="Scan each category by itself, so that a row is compared with its own kind.",
            persist_state="session",
        )
        with st.expander("Columns"):
            picked = st.multiselect(
                "Scan only these",
                _numeric_columns(desk, usual),
                placeholder=f"the {len(usual)} chosen for you" if usual else "choose columns",
                key=desk.key("columns"),
                help="Left empty, it is every numeric column that varies and is not an ID.",
                persist_state="session",
            )
            dropped = st.multiselect(
                "Leave out",
                usual,
                placeholder="none",
                key=desk.key("dropped"),
                help="Numbers that are not measurements, such as a year or a code.",
                persist_state="session",
            )
    chosen = None
    if picked or dropped:
        chosen = tuple(name for name in picked or usual if name not in {*dropped, by})
    audit = desk.adjusted(desk.fitted(chosen, by), sensitivity)
    return Analysis(desk.table, audit, given, chosen)


def _numeric_columns(desk: Desk, usual: list[str]) -> list[str]:
    scanned = set(usual)
    kinds = desk.table.frame.dtypes
    return [name for name, dtype in kinds.items() if name in scanned or dtype.kind in "iufb"]
