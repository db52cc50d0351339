"""The row of figures under a chart, which the lessons quote."""

from collections.abc import Mapping

import streamlit as st

KeyFigures = Mapping[str, str | tuple[str, str]]
"""For each label its value, or its value and a line of help."""


def key_figures(figures: KeyFigures) -> None:
    for column, (label, figure) in zip(st.columns(len(figures)), figures.items(), strict=True):
        value, about = (figure, None) if isinstance(figure, str) else figure
        column.metric(label, value, help=about)
