"""Components that draw with Plotly's own script, served by this app and so available offline."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import plotly
import streamlit as st
from streamlit.components.v1 import declare_component

from robustviz.figures.animation import PLAYER_CSS, PLAYER_JS

# `mount` runs on every update with the component's one lasting element.
_MODULE = """
export default async (component) => {
  window.rvPlotly ??= new Promise((loaded) => document.head.append(Object.assign(
    document.createElement("script"),
    { src: component.data.library, onload: () => loaded(window.Plotly) })));
  mount(await window.rvPlotly, component.parentElement.querySelector(".rv-root"), component);
};
"""


def plotly_component(name: str, script: str) -> Callable[..., Any]:
    """A component whose `script` defines mount(Plotly, element, component).

    The script may call the functions of figures/player.js.
    """

    def mount(data: dict[str, Any], **options: Any) -> Any:
        # A declared component's folder is served, and cached by the browser, with no other set-up.
        folder = declare_component("plotly", path=Path(plotly.__file__).parent / "package_data")
        component = st.components.v2.component(
            name,
            html='<div class="rv-root"></div>',
            css=PLAYER_CSS,
            js=PLAYER_JS + script + _MODULE,
            isolate_styles=False,
        )
        library = f"component/{folder.name}/plotly.min.js?v={plotly.__version__}"
        return component(data={**data, "library": library}, **options)

    return mount


def gesture_on(key: str) -> dict[str, Any]:
    """What the pointer last did on the component with this key; empty before it has moved."""
    return st.session_state.get(key, {}).get("gesture") or {}


@dataclass(frozen=True)
class Fill:
    """A height that reaches the bottom of the window, but for `below` rem (lines of text)."""

    below: float = 1.0


def size_of(height: int | Fill) -> Any:
    """A height as `element.size` takes it in figures/player.js."""
    return asdict(height) if isinstance(height, Fill) else height
