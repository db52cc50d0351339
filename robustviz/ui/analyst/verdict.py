"""The answer in words, above everything else."""

from html import escape

import streamlit as st

from robustviz.reports.analysis import Analysis
from robustviz.ui.prose import prose

# More groups than this go below the charts, to leave room for them.
GROUPS_ON_TOP = 1


def show_verdict(analysis: Analysis) -> None:
    """The verdict comes first, because on a large table the rest takes a moment more."""
    audit = analysis.audit
    with st.container(key="verdict", gap=None):
        st.subheader(audit.summary, anchor=False)
        lines = [group.description for group in audit.group_details[:GROUPS_ON_TOP]]
        if len(audit.outliers):
            lines.insert(0, audit.impact.headline)
        if notes := analysis.table.notes:
            lines.append(f"How the file was read: {notes[0]}{' …' if len(notes) > 1 else ''}")
        st.html("".join(f"<p>{escape(line)}</p>" for line in lines) or "<p></p>")


def show_notes(analysis: Analysis) -> None:
    groups = [group.description for group in analysis.audit.group_details[GROUPS_ON_TOP:]]
    st.markdown("\n".join(f"- {prose(note)}" for note in [*groups, *analysis.notes]))
