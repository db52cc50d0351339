"""The answer in words, above everything else."""

from html import escape

import streamlit as st

from robustviz.reports.analysis import Analysis
from robustviz.ui.prose import as_list, literal

# Further sentences go below the charts, to leave room for them.
SENTENCES_ON_TOP = 2
LONGEST_NAME = 32


def show_verdict(analysis: Analysis) -> None:
    """The verdict comes first, because on a large table the rest takes a moment more."""
    name = analysis.table.name
    name = name if len(name) <= LONGEST_NAME else name[: LONGEST_NAME - 1] + "…"
    with st.container(key="verdict", gap=None):
        st.subheader(f"{literal(name)} {analysis.audit.summary}", anchor=False)
        lines = _sentences(analysis)[:SENTENCES_ON_TOP]
        if notes := analysis.table.notes:
            more = f' "How it was read" has {len(notes) - 1} more notes.' if notes[2:] else ""
            lines.append(notes[0] + more if more else " ".join(notes))
        st.html("".join(f"<p>{escape(line)}</p>" for line in lines) or "<p></p>")


def show_notes(analysis: Analysis) -> None:
    notes = [*_sentences(analysis)[SENTENCES_ON_TOP:], *analysis.notes]
    st.html(as_list(notes))


def _sentences(analysis: Analysis) -> list[str]:
    audit = analysis.audit
    groups = [group.description for group in audit.group_details]
    return [audit.impact.headline, *groups] if len(audit.outliers) else groups
