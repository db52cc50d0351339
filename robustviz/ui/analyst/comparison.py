"""The second opinion, set beside the scan."""

import numpy as np
import pandas as pd
import streamlit as st

from robustviz.audit.wording import rounded
from robustviz.estimators.base import Entry
from robustviz.figures.audit_views import two_opinions
from robustviz.reports.analysis import Analysis
from robustviz.ui.analyst import opinion as opinions
from robustviz.ui.analyst.desk import Desk
from robustviz.ui.analyst.opinion import Opinion
from robustviz.ui.live_chart import live_chart
from robustviz.ui.plotly_library import Fill
from robustviz.ui.prose import prose

BEST_KNOWN = "mcd"


def show_second_opinion(desk: Desk, analysis: Analysis) -> None:
    audit = analysis.audit
    entries = desk.keep("estimators", audit, lambda: opinions.suitable(audit))
    if not entries:
        st.info(
            f"A second opinion needs {opinions.FEWEST_ROWS} rows with no gaps, and at most "
            f"{opinions.MOST_COLUMNS} columns. Choose fewer under Columns."
        )
        return
    names = sorted(entries, key=lambda name: (name != BEST_KNOWN, not entries[name].robust))
    with st.container(horizontal=True, vertical_alignment="center"):
        entry = entries[
            st.selectbox(
                "Estimator",
                names,
                format_func=lambda name: entries[name].label,
                key=desk.key("estimator"),
                label_visibility="collapsed",
                width=300,
                help="Those of the catalogue that suit this table.",
            )
        ]
        asked = st.button("Ask it", type="primary", help="Some estimators take several seconds.")
        st.caption(f"Assumes: {entry.assumes}")
    if not (asked or desk.has("opinion", (audit, entry.name))):
        st.caption("Run another method on the same columns, and see where it agrees with the scan.")
        return
    try:
        with st.spinner(f"Running {entry.label}"):
            opinion = desk.keep(
                "opinion", (audit, entry.name), lambda: opinions.second_opinion(audit, entry)
            )
    except ValueError as refusal:
        st.info(f"{entry.label} cannot fit this table. {prose(str(refusal))}")
        return
    _show(desk, analysis, entry, opinion)


def _show(desk: Desk, analysis: Analysis, entry: Entry, opinion: Opinion) -> None:
    audit, table = analysis.audit, analysis.table
    st.markdown(_agreement(analysis, entry, opinion))
    left, right = st.columns([5, 4])
    with left:
        theirs = np.full(len(audit), np.nan)
        theirs[opinion.rows] = opinion.distances
        figure = two_opinions(audit, table.lines, table.line_word, theirs, opinion.cutoff)
        live_chart(figure, "analyst_opinion", Fill(below=3))
        st.caption(_method(analysis, opinion))
    with right:
        summary = audit.impact.summary
        centres = {
            "Mean": summary["mean_with"],
            "Without outliers": summary["mean_without"],
            "Its centre": opinion.centre,
        }
        widths = summary["sd_without"] / 10
        texts = {name: list(map(rounded, values, widths)) for name, values in centres.items()}
        st.dataframe(
            pd.DataFrame({"Column": audit.columns, **texts}), hide_index=True, row_height=28
        )
        if opinion.flagged is not None:
            disputed = opinion.rows[opinion.flagged != audit.flagged[opinion.rows]]
            disputed = disputed[audit.group_numbers[disputed] == 0]
            if len(disputed):
                st.button(
                    f"Look at the rows in dispute ({len(disputed):,})",
                    on_click=desk.look_at,
                    args=(disputed,),
                )


def _agreement(analysis: Analysis, entry: Entry, opinion: Opinion) -> str:
    if opinion.flagged is None:
        return f"**{entry.label}** gives a centre, and no verdict on rows."
    verdicts = np.asarray(analysis.audit.verdicts[opinion.rows])
    kinds = {"outlier": "outliers", "group": "rows in groups", "ok": "rows that the scan passes"}
    counts = [
        f"**{opinion.flagged[rows].sum():,} of {rows.sum():,}** {noun}"
        for verdict, noun in kinds.items()
        if (rows := verdicts == verdict).any()
    ]
    return f"**{entry.label}** flags {'; '.join(counts)}."


def _method(analysis: Analysis, opinion: Opinion) -> str:
    method = f"Fitted on {opinion.fitted_rows:,} of {len(analysis.audit):,} rows, none with gaps."
    if opinion.eps:
        method += f" It was told to expect {opinion.eps:.0%} of bad rows."
    if opinion.cutoff:
        method += " Its cut-off assumes one bell-shaped population."
    return method
