"""A chart on which the viewer turns a direction about a pivot, and may drag the pivot."""

from pathlib import Path
from typing import TypeVar

from robustviz.figures.animation import to_json
from robustviz.figures.theme import Figure
from robustviz.records import Vector
from robustviz.ui import address
from robustviz.ui.plotly_library import Fill, gesture_on, plotly_component, size_of

Value = TypeVar("Value")

KEY = "depth_pointer"

_mount = plotly_component(KEY, Path(__file__).with_suffix(".js").read_text(encoding="utf-8"))


def held(key: str, otherwise: Value) -> Value:
    """The value of a drag in progress. The address gets only the last, to spare its history."""
    gesture = gesture_on(KEY)
    return otherwise if gesture.get("released", True) else gesture["values"].get(key, otherwise)


def pointer_chart(figure: Figure, pivot: Vector, movable: bool, height: Fill) -> None:
    """A drag asks the address for `angle`, or for `point`, `point_x` and `point_y`."""
    data = {
        "figure": to_json(figure),
        "pivot": pivot.tolist(),
        "movable": movable,
        "answers": gesture_on(KEY).get("at", 0),
        "size": size_of(height),
    }
    _mount(data, key=KEY, on_gesture_change=_ask_if_released)


def _ask_if_released() -> None:
    if gesture_on(KEY)["released"]:
        address.ask(gesture_on(KEY)["values"])
