"""How an upload was read, with the controls that correct it."""

from typing import Any

import numpy as np
import streamlit as st

from robustviz.tables import ReadOptions, limits
from robustviz.tables.records import DECIMAL_MARKS, SEPARATORS
from robustviz.ui.prose import as_list
from robustviz.ui.upload import Upload
from robustviz.ui.weakly import weakly

PREVIEW_ROWS = 20
PREVIEW_COLUMNS = 100
ENCODINGS = {
    "UTF-8": "utf_8",
    "UTF-8 with a byte-order mark": "utf_8_sig",
    "UTF-16": "utf_16",
    "UTF-16 with no byte-order mark": "utf_16_le",
    "Western (Windows-1252)": "cp1252",
    "Western (Mac)": "mac_roman",
    "Central European": "cp1250",
    "Cyrillic": "cp1251",
    "Greek": "cp1253",
    "Turkish": "cp1254",
    "Japanese": "cp932",
    "Chinese, simplified": "gb18030",
    "Chinese, traditional": "cp950",
    "Korean": "cp949",
}


def show_reading(upload: Upload) -> None:
    """The options in force as controls, the reader's notes, and the first rows as typed."""
    table = upload.read()
    if upload.kind:
        _controls(upload)
    if table is None:
        if upload.kind == "text" and b"\0" not in (start := upload.content[:2000]):
            st.caption("The start of the file")
            st.code(start.decode(errors="replace"), language=None, line_numbers=True, height=260)
        return
    if table.notes:
        st.html(as_list(table.notes))
    rows, columns = table.frame.shape
    preview = table.frame.iloc[:PREVIEW_ROWS, :PREVIEW_COLUMNS]
    mixed = {name: "str" for name, dtype in preview.dtypes.items() if dtype == np.dtype(object)}
    preview = preview.astype(mixed).set_axis(table.lines[:PREVIEW_ROWS])
    st.dataframe(preview.rename_axis(table.line_word), height=260, row_height=28, placeholder="")
    st.caption(f"The first rows as they were understood, of {rows:,} rows and {columns:,} columns.")


def _controls(upload: Upload) -> None:
    options = upload.table.options if upload.table else upload.given
    set_option = weakly(upload.set_option)

    def key(option: str) -> str:
        return f"{option}_{upload.reading_id}"

    def change(option: str, widget: str, choices: dict[str, Any] | None = None) -> None:
        value = st.session_state[widget]
        set_option(option, choices.get(value) if choices else value)

    def pick(option: str, label: str, choices: dict[str, str], help: str) -> None:
        values, value = list(choices.values()), getattr(options, option)
        st.selectbox(
            label,
            list(choices),
            index=values.index(value) if value in values else None,
            placeholder="automatic",
            key=key(option),
            on_change=change,
            args=(option, key(option), choices),
            help=help,
            width=220 if option == "encoding" else 160,
        )

    with st.container(horizontal=True, vertical_alignment="bottom"):
        if upload.kind == "workbook":
            sheets = {name: name for name in upload.sheets}
            pick("sheet", "Sheet", sheets, "One sheet is read at a time.")
        if upload.kind == "text":
            pick("separator", "Separator", SEPARATORS, "What stands between the cells of a row.")
            pick("encoding", "Encoding", ENCODINGS, "Change this if letters look wrong.")
        pick("decimal", "Decimal mark", DECIMAL_MARKS, "The other mark then groups thousands.")
        if upload.kind != "parquet":
            st.number_input(
                "Column names on line",
                min_value=0,
                max_value=max(limits.MAX_HEADER_LINE, options.header_line or 0),
                value=options.header_line,
                placeholder="automatic",
                key=key("header_line"),
                on_change=change,
                args=("header_line", key("header_line")),
                help="Lines above it are left out. 0 if the file has no names.",
                width=190,
            )
        if upload.given != ReadOptions():
            st.button(
                "Back to automatic",
                key=key("reset"),
                on_click=weakly(upload.set_options),
                args=(ReadOptions(),),
                help="Work out every option from the file again.",
            )
