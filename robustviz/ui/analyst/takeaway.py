"""The downloads. Each is made when its button is pressed."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import PurePath

import streamlit as st

from robustviz.reports.analysis import Analysis
from robustviz.reports.analyst import html_report
from robustviz.reports.downloads import cleaned_csv, marked_csv
from robustviz.ui.analyst.desk import Desk
from robustviz.ui.analyst.source import FILE
from robustviz.ui.upload import Upload


def show_downloads(desk: Desk, analysis: Analysis, upload: Upload, is_open: bool) -> None:
    audit, stem = analysis.audit, PurePath(analysis.table.name).stem
    marked, cleaned, report = (column.container(border=True) for column in st.columns(3))
    groups = cleaned.container()
    if audit.groups:
        labels = {
            number: f"Group {number} ({size:,} rows)"
            for number, size in enumerate(audit.group_sizes, 1)
        }
        # Keyed by the members, so that a tick never passes to another group of the same number.
        removed = cleaned.multiselect(
            "Also remove",
            list(labels),
            format_func=labels.__getitem__,
            placeholder="no group",
            key=desk.key(f"removed_{hash(audit.group_numbers.tobytes())}"),
            help="A group is often a real second population, so it stays unless you say so.",
        )
        analysis = replace(analysis, removed_groups=tuple(sorted(removed)))

    with marked:
        _offer("Table with verdicts", f"{stem}_marked.csv", lambda: b"".join(marked_csv(analysis)))
        st.caption("Every row as you typed it, with its verdict, score and reason.")
    with groups:
        _offer(
            "Table without outliers", f"{stem}_cleaned.csv", lambda: b"".join(cleaned_csv(analysis))
        )
        st.caption(f"Keeps {analysis.kept.sum():,} of {len(audit):,} rows, as you typed them.")
    with report:
        _offer("Report", f"{stem}_report.html", lambda: html_report(analysis))
        st.caption("One page with the findings and charts. It opens without this app or a network.")

    st.markdown("**The Python lines that repeat this result**")
    if is_open:  # even when hidden, it makes the browser load a large highlighter
        st.code(analysis.python_lines())
    with st.container(horizontal=True):
        _offer("Python lines", f"{stem}_scan.py", analysis.python_lines)
        if upload is not st.session_state.get(FILE):  # an example, or pasted text
            _offer("The file that they read", upload.name, lambda: upload.content)


def _offer(label: str, file_name: str, make: Callable[[], bytes | str]) -> None:
    st.download_button(label, make, file_name, on_click="ignore", icon=":material/download:")
