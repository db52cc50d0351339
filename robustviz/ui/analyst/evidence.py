"""Why a row is flagged, whether it matters, and how the groups were found."""

import streamlit as st

from robustviz.figures import audit_cells
from robustviz.figures.replay import replay
from robustviz.records import Stop
from robustviz.reports.analysis import Analysis
from robustviz.reports.statistics import EXPLANATION, impact_table
from robustviz.ui.analyst.desk import ROW_PIXELS, Desk
from robustviz.ui.live_chart import live_chart
from robustviz.ui.player import player
from robustviz.ui.plotly_library import Fill

MAP_ROWS = 15
SEARCH_ENDED = "Stopped: no further group stands apart from the rest."


def show_cell_map(desk: Desk, analysis: Analysis) -> None:
    audit = analysis.audit
    listed = desk.lassoed if len(desk.lassoed) else audit_cells.rows_to_explain(audit)
    if not len(listed):
        st.info("No cell is at fault. To look at some rows here, lasso them under Rows.")
        return
    pages = -(-len(listed) // MAP_ROWS)
    with st.container(horizontal=True, vertical_alignment="center"):
        page = 1
        if pages > 1:
            key = desk.key(f"map_page_{pages}")
            page = st.number_input(
                "Page",
                1,
                pages,
                key=key,
                label_visibility="collapsed",
                width=130,
                help=f"{MAP_ROWS} rows a page.",
            )
        rows = listed[(page - 1) * MAP_ROWS :][:MAP_ROWS]
        names = [audit.columns[column] for column in audit_cells.mapped_columns(audit, rows)]
        caption = "The selected rows" if len(desk.lassoed) else "The worst rows first"
        caption += f", page {page} of {pages:,}" if pages > 1 else ""
        if len(names) < len(audit.columns):
            caption += f", in the {len(names)} columns with the most marks"
        st.caption(f"{caption}. Point at a row to read its reason.")
    typed = analysis.table.as_typed(rows, names)
    figure = audit_cells.cell_map(audit, rows, analysis.row_names(rows), typed)
    live_chart(figure, "analyst_cells", height=140 + max(26 * len(rows), min(44 * len(rows), 260)))


def show_impact(desk: Desk, analysis: Analysis) -> None:
    audit = analysis.audit
    has_outliers = bool(len(audit.outliers))
    left, right = st.columns(2)
    statistics = desk.keep("statistics", audit, lambda: impact_table(audit))
    narrow = {"Column": st.column_config.Column(width=140)}
    left.dataframe(statistics, hide_index=True, row_height=ROW_PIXELS, column_config=narrow)
    opening = "With and without the outliers." if has_outliers else "There are no outliers to drop."
    left.caption(f"{opening} {EXPLANATION}")
    if len(audit.columns) > (shown := audit_cells.CORRELATED_COLUMNS):
        left.caption(f"Correlations are drawn for the {shown} columns in which they change most.")
    if len(audit.columns) > 1:
        with right:
            figure = audit_cells.correlations(audit.impact, compare=has_outliers)
            live_chart(figure, "analyst_correlations", Fill(below=1))


def show_replay(desk: Desk, analysis: Analysis) -> None:
    runs = analysis.audit.replays
    if not runs:
        st.info("The search for groups did not run: no column has enough different values.")
        return
    run = runs[0]
    if len(runs) > 1:
        names = [each.category or "all other rows" for each in runs]
        name = st.selectbox(
            "Category",
            names,
            label_visibility="collapsed",
            width=260,
            help="Each was searched by itself.",
        )
        run = runs[names.index(name)]
    ending = SEARCH_ENDED if run.trace.stop in (Stop.CERTIFIED, Stop.NOTHING_TO_CUT) else None
    columns = [f"{name} (standardised)" for name in run.columns]
    animation = desk.keep(
        "replay",
        (analysis.audit, run.category),
        lambda: replay(run.trace, run.data, columns=columns, ending=ending),
    )
    player(animation, key="analyst_replay", height=Fill(below=3))
    st.caption(
        f"The filter as it searched {len(run.rows):,} of your rows for groups. "
        "What it cuts is set apart, not deleted; single outliers are judged afterwards."
    )
