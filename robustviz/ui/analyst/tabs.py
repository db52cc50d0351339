"""The page's tabs. The open one is kept in the address, and only it does its work."""

from pathlib import Path

import streamlit as st

from robustviz.reports.analysis import Analysis
from robustviz.ui import address
from robustviz.ui.analyst.comparison import show_second_opinion
from robustviz.ui.analyst.desk import ROWS_TAB, TAB, Desk
from robustviz.ui.analyst.evidence import show_cell_map, show_impact, show_replay
from robustviz.ui.analyst.rows import show_rows
from robustviz.ui.analyst.takeaway import show_downloads
from robustviz.ui.reading import show_reading
from robustviz.ui.upload import Upload

LABELS = {
    ROWS_TAB: "Rows",
    "cells": "Cell map",
    "impact": "Does it matter?",
    "opinion": "Second opinion",
    "replay": "Watch the filter",
    "reading": "How it was read",
    "download": "Download",
}
VIEWS = {
    ROWS_TAB: show_rows,
    "cells": show_cell_map,
    "impact": show_impact,
    "opinion": show_second_opinion,
    "replay": show_replay,
}


def linked_tab() -> str:
    """The tab that the address asks for."""
    st.html(Path(__file__).with_name("page.css"))
    return address.linked_choice(TAB, ROWS_TAB, LABELS)


def show_tabs(name: str, desk: Desk, analysis: Analysis, upload: Upload) -> None:
    names = {label: name for name, label in LABELS.items()}
    containers = st.tabs(list(names), **address.bound(TAB, LABELS[name], names.__getitem__))
    tabs = dict(zip(LABELS, containers, strict=True))
    if name in VIEWS:
        with tabs[name]:
            VIEWS[name](desk, analysis)
    # These two cost nothing, and staying drawn keeps what was set in them.
    with tabs["reading"]:
        show_reading(upload)
    with tabs["download"]:
        show_downloads(desk, analysis, upload, is_open=name == "download")
