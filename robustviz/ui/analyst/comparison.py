"""The second opinion, set beside the scan."""

import numpy as np
import pandas as pd
import streamlit as st

from robustviz.estimators.base import Entry
from robustviz.figures.audit_views import two_opinions
from robustviz.reports.analysis import Analysis
from robustviz.reports.statistics import figures_as_text
from robustviz.ui import address
from robustviz.ui.analyst import opinion as opinions
from robustviz.ui.analyst.desk import ROW_PIXELS, Desk
from robustviz.ui.analyst.opinion import Opinion
from robustviz.ui.live_chart import live_chart
from robustviz.ui.plotly_library import Fill
from robustviz.ui.prose import prose
from robustviz.ui.weakly import weakly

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
        name = address.choice(
            "Estimator",
            "opinion",
            {name: entries[name].label for name in names},
            names[0],
            "Those of the catalogue that suit this table. Some take several seconds.",
            label_visibility="collapsed",
            width=300,
        )
        entry = entries[name]
        st.caption(
            "Another method on the same columns, to set beside the scan.",
            help=f"It assumes: {entry.assumes}",
        )
    address.publish()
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
        live_chart(figure, "analyst_opinion", Fill(below=1))
    with right:
        summary = audit.impact.summary
        centres = {
            "Mean": summary["mean_with"],
            "Without outliers": summary["mean_without"],
            "Its centre": opinion.centre,
        }
        texts = {name: figures_as_text(values, audit) for name, values in centres.items()}
        st.dataframe(
            pd.DataFrame({"Column": audit.columns, **texts}), hide_index=True, row_height=ROW_PIXELS
        )
        st.caption(_method(analysis, opinion))
        if opinion.flagged is not None:
            disputed = opinion.rows[opinion.flagged != audit.flagged[opinion.rows]]
            disputed = disputed[audit.group_numbers[disputed] == 0]
            if len(disputed):
                st.button(
                    f"Look at the rows in dispute ({len(disputed):,})",
                    on_click=weakly(desk.look_at),
                    args=(disputed,),
                    help="Select the rows that only one of the two flags.",
                )


def _agreement(analysis: Analysis, entry: Entry, opinion: Opinion) -> str:
    if opinion.flagged is None:
        return f"{entry.label} gives a centre, and no verdict on rows."
    verdicts = np.asarray(analysis.audit.verdicts[opinion.rows])
    kinds = {"outlier": "outliers", "group": "rows in groups", "ok": "ordinary rows"}
    counts = [
        f"**{opinion.flagged[rows].sum():,} of {rows.sum():,}** {noun}"
        for verdict, noun in kinds.items()
        if (rows := verdicts == verdict).any()
    ]
    return f"{entry.label} flags {'; '.join(counts)}."


def _method(analysis: Analysis, opinion: Opinion) -> str:
    method = f"Fitted on {opinion.fitted_rows:,} of {len(analysis.audit):,} rows, none with gaps."
    if opinion.eps:
        method += f" It was told to expect {opinion.eps:.0%} of bad rows."
    if opinion.cutoff:
        method += " Its cut-off assumes one bell-shaped population."
    return method
