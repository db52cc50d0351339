"""A chart that updates in place. `st.plotly_chart` is rebuilt, blinks and loses the zoom."""

from typing import Any

from robustviz.figures.animation import to_json
from robustviz.ui.plotly_library import Fill, plotly_component, size_of

_mount = plotly_component(
    "live_chart",
    """
function mount(Plotly, root, { data }) {
  // The chart outlives `root`, which Streamlit may replace when a click meets a timer's tick.
  const element = ((window.rvCharts ??= {})[data.key] ??= document.createElement("div"));
  element.size = data.size;
  if (element.parentElement !== root) {
    root.replaceChildren(element);
    redrawOnChange(element, () => element.redraw());
  }
  element.redraw = () => draw(Plotly, element, JSON.parse(data.figure));
  element.redraw();
}""",
)


def live_chart(figure: Any, key: str, height: int | Fill = 450) -> None:
    """Draw a figure (a dict or a Plotly object). The zoom lasts until its uirevision changes."""
    _mount({"figure": to_json(figure), "size": size_of(height), "key": key}, key=key)
