"""Which rows: the linked views, the table under them, and overruling."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import streamlit as st

from robustviz.figures.audit_views import HOW_TO_READ, Drawn, linked_views, telling_pair
from robustviz.records import Indices
from robustviz.reports.analysis import MOST_LABELS, Analysis
from robustviz.ui.analyst.desk import ROW_PIXELS, Desk
from robustviz.ui.analyst.selection import selectable_chart
from robustviz.ui.analyst.verdict import show_notes
from robustviz.ui.plotly_library import Fill
from robustviz.ui.prose import prose
from robustviz.ui.weakly import weakly

# The browser gets the whole list on every click; the downloads have every row.
MOST_ROWS, MOST_COLUMNS = 2000, 60
ROWS_IN_SIGHT, HEADER_PIXELS = 5, 37
CHART_HEIGHT = Fill(below=15.2)
HINT = "Click or lasso points, or tick rows."


@dataclass(frozen=True)
class Listing:
    name: str
    rows: Indices


def show_rows(desk: Desk, analysis: Analysis) -> None:
    chart = st.container()
    bar = st.container(horizontal=True, vertical_alignment="center")
    with bar:
        listing = _choose_listing(desk, analysis)
    ticked = _table(desk, analysis, listing)
    selected = ticked if len(ticked) else desk.lassoed
    with bar:
        _actions(desk, analysis, selected)
        st.space("stretch")
        pair = _choose_pair(desk, analysis)
    with chart:
        table = analysis.table
        figure = linked_views(analysis.audit, table.lines, table.line_word, pair, selected)
        figure["layout"]["uirevision"] = str(id(analysis.audit))
        selectable_chart(figure, "analyst_views", CHART_HEIGHT, weakly(desk.select_lines))
    if len(selected) == 1 and (reason := analysis.audit.reasons[selected[0]]):
        st.info(prose(f"{analysis.row_names(selected)[0]}: {reason}"))
    show_notes(analysis)


def _choose_listing(desk: Desk, analysis: Analysis) -> Listing:
    if len(desk.lassoed):
        st.markdown(f"**{len(desk.lassoed):,} selected**", width="content")
        return Listing("selected", desk.lassoed)
    audit = analysis.audit
    lists = {"Outliers": audit.worst_first} if len(audit.outliers) else {}
    lists |= {f"Group {number}": rows for number, rows in enumerate(audit.groups, 1)}
    if audit.overruled:
        lists["Your decisions"] = np.array(sorted(audit.overruled))
    lists["All rows"] = np.arange(len(audit))
    name = st.selectbox(
        "List",
        list(lists),
        key=desk.key(f"listing_{next(iter(lists))}"),
        label_visibility="collapsed",
        width=130,
        help="The rows that the table lists.",
    )
    return Listing(name, lists[name])


def _table(desk: Desk, analysis: Analysis, listing: Listing) -> Indices:
    """Draw the listing, and give the rows that are ticked in it."""
    table, audit, rows = analysis.table, analysis.audit, listing.rows[:MOST_ROWS]
    labels = audit.label_columns[:MOST_LABELS]
    names = list(dict.fromkeys([*labels, *audit.columns, *table.frame.columns]))[:MOST_COLUMNS]
    reasons = audit.reasons[rows]
    if listing.name.startswith("Group"):  # the description stands above, once
        reasons = np.full(len(rows), "")
    # Keyed by position, since the table may have its own column called "Why".
    columns = [(table.line_word.title(), table.lines[rows])]
    cells = [(name, _displayable(table.frame[name].iloc[rows])) for name in names]
    columns += [*cells[: len(labels)], ("Verdict", np.asarray(audit.verdicts[rows]))]
    why = len(columns) if any(reasons) else None
    columns += [*([("Why", reasons)] if why else []), *cells[len(labels) :]]
    event = st.dataframe(
        pd.DataFrame({str(place): values for place, (_, values) in enumerate(columns)}),
        column_config={
            str(place): st.column_config.NumberColumn(name, format="%.12g")
            if values.dtype.kind == "f"
            else st.column_config.Column(name, width=560 if place == why else None)
            for place, (name, values) in enumerate(columns)
        },
        hide_index=True,
        height=HEADER_PIXELS + ROW_PIXELS * min(len(rows), ROWS_IN_SIGHT),
        row_height=ROW_PIXELS,
        placeholder="",
        key=desk.key(f"rows_{desk.selections}_{hash(rows.tobytes())}"),
        on_select="rerun",
    )
    if len(rows) < len(listing.rows) or len(names) < table.frame.shape[1]:
        st.caption(
            f"Listing {len(rows):,} of {len(listing.rows):,} rows and {len(names):,} of "
            f"{table.frame.shape[1]:,} columns. The downloads have them all."
        )
    return rows[event["selection"]["rows"]]


def _displayable(cells: pd.Series) -> np.ndarray:
    if cells.dtype.kind in "iuf":
        return cells.to_numpy()
    return cells.astype("str").to_numpy(object, na_value=None)


def _actions(desk: Desk, analysis: Analysis, selected: Indices) -> None:
    is_outlier = analysis.audit.is_outlier[selected]
    if is_outlier.any():
        st.button(
            "Keep",
            on_click=weakly(desk.overrule),
            args=(selected[is_outlier], False),
            help="Overrule the scan: the selected rows are not outliers.",
        )
    if not is_outlier.all():
        st.button(
            "Mark as outlier",
            on_click=weakly(desk.overrule),
            args=(selected[~is_outlier], True),
            help="Overrule the scan: the selected rows are outliers.",
        )
    if len(selected):
        st.button("Deselect", on_click=weakly(desk.select), help="Show the list again.")
    elif desk.overruled:
        st.button(
            f"Undo my decisions ({len(desk.overruled):,})",
            on_click=desk.overruled.clear,
            help="Go back to the scan's own verdicts.",
        )
    else:
        hint = Drawn.of(analysis.audit).note or HINT
        st.caption(hint, width="content", help=f"{HOW_TO_READ} {HINT}")


def _choose_pair(desk: Desk, analysis: Analysis) -> tuple[int, int]:
    names = analysis.audit.columns
    # Suggested once for these columns, so that overruling a row does not swap the picture.
    suggested = desk.keep("pair", tuple(names), lambda: telling_pair(analysis.audit))
    across, up = (
        st.selectbox(
            label,
            names,
            column,
            key=desk.key(f"{label}_{hash(tuple(names))}"),
            label_visibility="collapsed",
            width=175,
            help="A column of the middle chart.",
            persist_state="session",
        )
        for label, column in zip(("Across", "Up"), suggested, strict=True)
    )
    return names.index(across), names.index(up)
