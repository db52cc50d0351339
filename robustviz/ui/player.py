"""Play, pause and step through frames. It all happens in the browser, so nothing is refitted."""

from robustviz.figures.animation import Animation
from robustviz.ui.plotly_library import Fill, plotly_component, size_of

_mount = plotly_component(
    "player",
    """
function mount(Plotly, element, { data }) {
  element.load ??= createPlayer(Plotly, element, data.size);
  if (element.shown !== data.animation) element.load(JSON.parse(data.animation), data.start);
  element.shown = data.animation;
}""",
)


def player(animation: Animation, key: str, height: int | Fill = 420, start: int = 0) -> None:
    """Show the frame `start` (−1 is the last). A rerun with the same frames keeps the place."""
    data = {"animation": animation.to_json(), "size": size_of(height), "start": start}
    _mount(data, key=key)
