"""A chart in which a lasso or a click selects rows."""

from collections.abc import Callable

import streamlit as st

from robustviz.figures.animation import to_json
from robustviz.figures.theme import Figure
from robustviz.ui.plotly_library import Fill, plotly_component, size_of

_mount = plotly_component(
    "selectable_chart",
    """
async function mount(Plotly, element, { data, setTriggerValue }) {
  element.size = data.size;
  element.send = (points) => setTriggerValue("picked", {
    values: points.map((point) => point.customdata).filter((value) => value != null) });
  if (element.shown === data.figure) return;
  const isNew = !element.shown;
  element.shown = data.figure;
  const redraw = () => draw(Plotly, element, JSON.parse(element.shown), ["lasso2d"]);
  await redraw();
  if (!isNew) return;
  redrawOnChange(element, redraw);
  element.on("plotly_click", (event) => element.send(event.points));
  element.on("plotly_selected", (event) => {
    if (!event?.lassoPoints && !event?.range) return;
    element.send(event.points);
    // The next figure rings these rows in every panel, so Plotly's own marks can go.
    setTimeout(() => Plotly.update(element, { selectedpoints: null }, { selections: [] }));
  });
}""",
)


def selectable_chart(
    figure: Figure, key: str, height: Fill, on_select: Callable[[list[int]], None]
) -> None:
    """`on_select` gets the `customdata` of the points, before the page runs again."""

    def selected() -> None:
        if picked := st.session_state[key].get("picked"):
            on_select(picked["values"])

    figure = {**figure, "layout": {**figure["layout"], "dragmode": "lasso"}}
    _mount({"figure": to_json(figure), "size": size_of(height)}, key=key, on_picked_change=selected)
