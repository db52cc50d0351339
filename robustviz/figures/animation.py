"""A list of figures that a viewer steps through, in the app or in an exported file."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

import numpy as np
from plotly.io.json import to_json_plotly

from robustviz.figures.theme import Figure

PLAYER_JS = (files("robustviz.figures") / "player.js").read_text(encoding="utf-8")
PLAYER_CSS = (files("robustviz.figures") / "player.css").read_text(encoding="utf-8")


@dataclass(frozen=True)
class Frame:
    figure: Figure
    caption: str = ""
    """Plain text, shown above the figure."""
    title: str = ""
    """Shown beside the buttons; the frame's number if empty."""
    lines: tuple[int, ...] = ()
    """The lines of the listing that are running."""
    tally: str = ""
    """Plain text, shown beside the listing."""


@dataclass(frozen=True)
class Animation:
    frames: Sequence[Frame]
    listing: Sequence[str] = ()
    """An algorithm's lines, shown under the figure."""
    frame_ms: int = 1400
    """How long a frame stays while playing."""
    loops: bool = False
    """Whether it plays by itself, round and round."""

    def to_json(self) -> str:
        """Safe inside a <script> element: Plotly escapes <, > and /."""
        return to_json({**vars(self), "frames": [vars(frame) for frame in self.frames]})


def to_json(value: Any) -> str:
    """JSON for figures, be they dicts or Plotly's objects."""
    return to_json_plotly(_shortened(value))


def _shortened(value: Any) -> Any:
    """Arrays rounded to what a screen can show even when zoomed, which makes them much shorter."""
    if isinstance(value, dict):
        return {key: _shortened(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_shortened(item) for item in value]
    if isinstance(value, np.ndarray) and value.dtype.kind == "f" and value.size > 100:
        spread = np.subtract(*np.quantile(np.nan_to_num(value), [0.75, 0.25]))
        if 1e-100 < spread < 1e100:
            return value.astype(float).round(4 - int(np.log10(spread))).tolist()
    return value
