"""A chart that updates in place. `st.plotly_chart` is rebuilt, blinks and loses the zoom."""

from typing import Any

from robustviz.figures.animation import to_json
from robustviz.ui.plotly_library import css_height, plotly_component

_mount = plotly_component(
    "live_chart",
    """
function mount(Plotly, element, { data }) {
  element.style.height = data.height;
  if (!element.redraw) redrawOnChange(element, () => element.redraw().then(Plotly.Plots.resize));
  element.redraw = () => draw(Plotly, element, JSON.parse(data.figure));
  element.redraw();
}""",
)


def live_chart(figure: Any, key: str, height: int | str = 450) -> None:
    """Draw a figure (a dict or a Plotly object). The zoom lasts until its uirevision changes."""
    _mount({"figure": to_json(figure), "height": css_height(height)}, key=key)
