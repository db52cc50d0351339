"""Upload a table, see how it was read, and correct that.

A page places `choose_file`, `read_or_explain` and `show_reading`. The file and its table live in
the visitor's session under `key`: they survive a trip to another page, and reach nobody else.
"""

from dataclasses import dataclass, field, replace
from typing import Any
from uuid import uuid4

import numpy as np
import streamlit as st

from robustviz.tables import ReadOptions, Table, TableError, limits, load_table
from robustviz.tables.reader import outline
from robustviz.tables.records import DECIMAL_MARKS, SEPARATORS, Kind
from robustviz.ui.latest import Latest
from robustviz.ui.prose import as_list, literal, prose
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


@dataclass(eq=False)
class Upload:
    """A visitor's file, with what came of reading it."""

    name: str
    content: bytes
    given: ReadOptions = field(default_factory=ReadOptions)
    """The options that the visitor has set."""
    table: Table | None = None
    error: str | None = None
    kind: Kind | None = None
    sheets: tuple[str, ...] = ()
    reading_id: str = field(default_factory=lambda: uuid4().hex)
    """Changes with the file and its options: a key for widgets and results that depend on them."""
    keep: Latest = field(default_factory=Latest)
    """What a page works out from the file, which goes when the file does."""

    def read(self) -> Table | None:
        """The table, read once; None if it was refused, with the cause in `error`."""
        if self.table is None and self.error is None:
            try:
                self.table = load_table(self.content, self.given, self.name)
                self.kind, self.sheets = self.table.kind, self.table.sheets
            except TableError as error:
                self.error = str(error)
                self.kind, self.sheets = outline(self.content)
        return self.table

    def set_options(self, options: ReadOptions) -> None:
        self.given, self.table, self.error, self.reading_id = options, None, None, uuid4().hex

    def set_option(self, option: str, value: Any) -> None:
        given = ReadOptions() if option == "sheet" else self.given  # each has its own header line
        self.set_options(replace(given, **{option: value}))


def choose_file(key: str, help: str | None = None) -> Upload | None:
    widget = f"{key}_file"

    def remember() -> None:
        file = st.session_state[widget]
        st.session_state.pop(key, None)  # a value that is overwritten stays until the next run
        st.session_state[key] = file and Upload(file.name, file.getvalue())

    file = st.file_uploader(
        "Your table",
        key=widget,
        on_change=remember,
        max_upload_size=limits.MAX_FILE_BYTES // limits.MEGABYTE,
        help=help
        or "CSV, TSV, Excel or Parquet. It is held for your session alone, and not sent on.",
    )
    upload: Upload | None = st.session_state.get(key)
    if upload and not file:  # Streamlit empties an uploader when its page is left
        st.button(
            f"Forget {literal(upload.name)}",
            key=f"{key}_forget",
            icon=":material/close:",
            on_click=lambda: st.session_state.pop(key, None),
            help="Remove the file from this session.",
        )
    return upload


def read_or_explain(upload: Upload) -> Table | None:
    with st.spinner("Reading the file"):
        table = upload.read()
    if upload.error:
        show_refusal(upload.error)
    return table


def show_refusal(cause: object) -> None:
    """Why a table cannot be used. The cause may quote the visitor's text."""
    st.error(prose(str(cause)), icon=":material/error:")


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
