import streamlit as st

from robustviz.tables import TableError
from robustviz.ui import address
from robustviz.ui.analyst.controls import analyse, choose_sensitivity
from robustviz.ui.analyst.desk import clear_desk, desk_for
from robustviz.ui.analyst.source import choose_source
from robustviz.ui.analyst.tabs import linked_tab, show_tabs
from robustviz.ui.analyst.verdict import show_verdict
from robustviz.ui.frame import frame
from robustviz.ui.reading import show_reading
from robustviz.ui.upload import read_or_explain, show_refusal

frame("Your data", "Which rows are wrong, why, and whether it matters.")
with st.sidebar:
    upload = choose_source()
    sensitivity = choose_sensitivity()
tab = linked_tab()
address.publish()

if (table := read_or_explain(upload)) is None:
    clear_desk()
    show_reading(upload)
    st.stop()
desk = desk_for(upload, table)
try:
    analysis = analyse(desk, upload.given, sensitivity)
except TableError as refusal:
    show_refusal(refusal)
    show_reading(upload)
else:
    show_verdict(analysis)
    show_tabs(tab, desk, analysis, upload)
