"""The start page. Run it with `streamlit run app.py`."""

import streamlit as st

from robustviz.figures.animation import Animation
from robustviz.figures.teaser import teaser
from robustviz.studies.teaser import DIMENSIONS, glimpse
from robustviz.ui.frame import frame
from robustviz.ui.lesson import lesson_doors
from robustviz.ui.player import player
from robustviz.ui.plotly_library import Fill

frame(
    "robustviz",
    "A fifth of these rows are wrong. In high dimensions they hide, but not from the filter.",
)


@st.cache_resource(show_spinner=False)
def opening_animation() -> Animation:
    return teaser(map(glimpse, DIMENSIONS))


player(opening_animation(), key="teaser", height=Fill(below=11))

learn, check = st.columns(2, border=True)
with learn:
    st.subheader("Learn the ideas", anchor=False)
    st.markdown("Two guided lessons. Each step asks you to predict, then shows.")
    lesson_doors()
with check:
    st.subheader("Check my data", anchor=False)
    st.markdown("Which rows are wrong, why, and does it matter? No other server sees your file.")
    if st.button(
        "Scan a table", type="primary", help="A CSV, Excel or Parquet file, or an example."
    ):
        st.switch_page("pages/your_data.py")
