"""The controls and downloads that the three pages have in common."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from robustviz.contamination.scenario import RANGES
from robustviz.figures.animation import Animation
from robustviz.reports.experiment import animation_html
from robustviz.ui import address
from robustviz.ui.take_away import download


def seed_control() -> int:
    about = "The same seed gives the same data on every computer."
    return address.whole_number("Seed", "seed", 0, int(RANGES["seed"][1]), 0, about)


def offer_animation(animation: Animation, title: str, code: str) -> None:
    about = "One file that plays offline, in any browser."
    html = partial(animation_html, animation, title, code)
    download("Animation (HTML)", html, "animation.html", about)


def offer_data(columns: Callable[[], Mapping[str, Any]], file_name: str, about: str) -> None:
    """A download of an example's rows. A matrix named "x" becomes the columns x1, x2 and so on."""

    def rows() -> str:
        parts = [
            pd.DataFrame(cells).rename(columns=lambda number: number + 1).add_prefix(name)
            if np.ndim(cells) == 2
            else pd.Series(cells, name=name)
            for name, cells in columns().items()
        ]
        return pd.concat(parts, axis=1).to_csv(index=False)

    download("Data (CSV)", rows, file_name, about)


@contextmanager
def take_away_panel(code: str) -> Iterator[None]:
    """The sidebar's panel: the caller's downloads, and then the `code` that rebuilds the page."""
    with st.sidebar.expander("Take it away", key="take_away", on_change="rerun") as panel:
        yield
        st.caption("For a figure as PNG or SVG, use the buttons at its top right. In Python:")
        if panel.open:  # code makes the browser load a large highlighter, even out of sight
            st.code(code)


def show_metrics(metrics: dict[str, tuple[str, str]]) -> None:
    """A row of figures: each label has a value and a line of help."""
    for column, (label, (value, about)) in zip(
        st.columns(len(metrics)), metrics.items(), strict=True
    ):
        column.metric(label, value, help=about)
