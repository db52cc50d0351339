"""The sidebar's downloads."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import streamlit as st

from robustviz.contamination import Scenario
from robustviz.figures.animation import Animation
from robustviz.records import Sample
from robustviz.reports.experiment import animation_html, columns_csv, python_lines, sample_csv


def take_away(
    scenario: Scenario,
    then: Sequence[str],
    animation: Animation | Callable[[], Animation] | None = None,
    title: str = "The filter at work",
    sample: Callable[[], Sample] | None = None,
) -> None:
    """`then` holds the lines that rebuild the page from `sample`. Files are made when asked for."""
    code = python_lines(scenario, then)
    with take_away_panel(code):
        if animation is not None:
            offer_animation(animation, title, code)
        about = "The sample's rows, and which of them are outliers."
        rows = sample or scenario.sample
        download("Data (CSV)", lambda: sample_csv(rows()), "sample.csv", about)


@contextmanager
def take_away_panel(code: str) -> Iterator[None]:
    """The sidebar's panel: the block's downloads, then the `code` that rebuilds the page."""
    with st.sidebar.expander("Take it away", key="take_away", on_change="rerun") as panel:
        yield
        st.caption("For a figure as PNG or SVG, use the buttons at its top right. In Python:")
        if panel.open:  # code makes the browser load a large highlighter, even out of sight
            st.code(code)


def offer_animation(animation: Animation | Callable[[], Animation], title: str, code: str) -> None:
    def page() -> str:
        return animation_html(animation() if callable(animation) else animation, title, code)

    about = "One file that plays offline, in any browser."
    download("Animation (HTML)", page, "animation.html", about)


def offer_data(columns: Callable[[], Mapping[str, Any]], file_name: str, about: str) -> None:
    download("Data (CSV)", lambda: columns_csv(columns()), file_name, about)


def download(label: str, make: Callable[[], str | bytes], file_name: str, help: str) -> None:
    st.download_button(label, make, file_name, help=help, on_click="ignore", width="stretch")
