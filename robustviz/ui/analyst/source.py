"""Where the table comes from: a file, pasted text, or a bundled example."""

import streamlit as st

from robustviz.tables.examples import EXAMPLES
from robustviz.ui import address
from robustviz.ui.upload import Upload, choose_file

FILE, PASTED, EXAMPLE = "analyst", "analyst_pasted", "analyst_example"


def choose_source() -> Upload:
    """The visitor's own table if there is one, and else the chosen example."""
    if upload := choose_file(FILE):
        return upload
    _paste_box()
    if pasted := st.session_state.get(PASTED):
        st.button(
            "Forget the pasted table",
            icon=":material/close:",
            on_click=lambda: st.session_state.pop(PASTED, None),
            help="Go back to the examples.",
        )
        return pasted
    return _example()


def _paste_box() -> None:
    def use() -> None:
        if (text := st.session_state["analyst_text"]).strip():
            st.session_state[PASTED] = Upload("pasted.txt", text.encode(errors="replace"))

    with (
        st.popover("Paste cells instead", icon=":material/content_paste:", width="stretch"),
        st.form("analyst_paste", clear_on_submit=True, border=False, width=420),
    ):
        st.text_area(
            "Cells copied from a spreadsheet, or CSV text",
            key="analyst_text",
            height=180,
            help="Include the row of column names.",
        )
        st.form_submit_button("Scan this", type="primary", on_click=use, help="It is not stored.")


def _example() -> Upload:
    labels = {name: example.label for name, example in EXAMPLES.items()}
    about = "Tables that come with the app."
    example = EXAMPLES[address.choice("Or try an example", "example", labels, "penguins", about)]
    st.caption(example.credit)
    if EXAMPLE not in st.session_state or st.session_state[EXAMPLE].name != example.file_name:
        st.session_state[EXAMPLE] = Upload(example.file_name, example.content())
    return st.session_state[EXAMPLE]
