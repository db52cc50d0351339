"""A visitor's file: choosing it, and reading it once.

The file and its table live in the visitor's session under `key`: they survive a trip to another
page, and reach nobody else.
"""

from dataclasses import dataclass, field, replace
from typing import Any
from uuid import uuid4

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from robustviz.tables import ReadOptions, Table, TableError, limits, load_table
from robustviz.tables.reader import outline
from robustviz.tables.records import Kind
from robustviz.ui.latest import Latest
from robustviz.ui.prose import literal, prose


@dataclass(eq=False)
class Upload:
    """A visitor's file, with what came of reading it."""

    name: str
    content: bytes
    file_id: str = ""
    """Streamlit's, if it came through an uploader."""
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
        _forget(key)
        st.session_state[key] = file and Upload(file.name, file.getvalue(), file.file_id)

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
            on_click=_forget,
            args=(key,),
            help="Remove the file from this session.",
        )
    return upload


def _forget(key: str) -> None:
    """Drop the upload now; if it were only overwritten, it would stay until the next run."""
    upload: Upload | None = st.session_state.pop(key, None)
    if upload:
        # Streamlit keeps the bytes of an uploader whose page was left. No public call frees them.
        context: Any = get_script_run_ctx()
        context.uploaded_file_mgr.remove_file(context.session_id, upload.file_id)


def read_or_explain(upload: Upload) -> Table | None:
    with st.spinner("Reading the file"):
        table = upload.read()
    if upload.error:
        show_refusal(upload.error)
    return table


def show_refusal(cause: object) -> None:
    """Why a table cannot be used. The cause may quote the visitor's text."""
    st.error(prose(str(cause)), icon=":material/error:")
