"""One visual language: each kind of thing has one colour and one marker on every page.

The colours are Okabe and Ito's, which colour-blind viewers can tell apart, and each reads on a
light and on a dark background. Figures are plain dicts, which Plotly takes as they are and which
cost a fraction of its checked objects to build.
"""

from dataclasses import dataclass, replace
from html import escape
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

Figure = dict[str, Any]
Trace = dict[str, Any]

BLUE, SKY, GREEN = "#0072B2", "#56B4E9", "#009E73"
ORANGE, VERMILLION, PURPLE = "#E69F00", "#D55E00", "#CC79A7"
GREY, GRID = "#8C8C8C", "rgba(128,128,128,0.18)"
SERIES = (PURPLE, BLUE, ORANGE, GREEN, VERMILLION, SKY, GREY)
"""For things that have no role of their own, such as estimators in a sweep."""


@dataclass(frozen=True)
class Role:
    name: str
    colour: str
    symbol: str
    size: int = 5
    opacity: float = 1.0

    @property
    def marker(self) -> dict[str, Any]:
        marker = {"color": self.colour, "symbol": self.symbol, "size": self.size}
        rim = {"line": {"color": "white", "width": 1.5}} if self.size > 10 else {}
        return {**marker, "opacity": self.opacity, **rim}


CLEAN = Role("Clean", SKY, "circle", 5, 0.6)
OUTLIER = Role("Outlier", VERMILLION, "diamond", 6, 0.75)
REMOVED = Role("Removed", GREY, "x", 5, 0.5)
POISON = replace(OUTLIER, name="Poison")
LEAVING = Role("About to go", ORANGE, "circle-open", 10, 0.7)
DELETED = Role("Deleted by the adversary", GREY, "circle-open", 6)
GENERATED = Role("Generated", PURPLE, "cross", 5, 0.6)
TRUTH = Role("Truth", GREEN, "star", 19)
ESTIMATE = Role("Estimate", PURPLE, "hexagon", 15)
MEAN = Role("Mean", ORANGE, "square", 15)
MEDIAN = Role("Coordinate median", BLUE, "triangle-up", 12)
ORACLE = Role("Oracle", GREEN, "star-open", 9)


def plain(text: object) -> str:
    """Users' text, made safe for a title, a legend or a hover label."""
    return escape(str(text), quote=False)


def points(role: Role, x: ArrayLike, y: ArrayLike, **extra: Any) -> Trace:
    marks = {"mode": "markers", "marker": role.marker, "hoverinfo": "name"}
    return {"type": "scatter", "name": role.name, "x": x, "y": y, **marks, **extra}


def line(
    name: str, x: ArrayLike, y: ArrayLike, colour: str, dash: str = "solid", **extra: Any
) -> Trace:
    style = {"mode": "lines", "line": {"color": colour, "width": 2.5, "dash": dash}}
    return {"type": "scatter", "name": name, "x": x, "y": y, **style, **extra}


def bars(role: Role, edges: ArrayLike, counts: ArrayLike, **extra: Any) -> Trace:
    """A histogram that is already counted. Set the layout's barmode to "stack" or "overlay"."""
    edges = np.asarray(edges)
    place = {"x": (edges[:-1] + edges[1:]) / 2, "y": counts, "width": float(edges[1] - edges[0])}
    style = {"marker": {"color": role.colour, "line": {"width": 0}}, "hoverinfo": "y+name"}
    return {"type": "bar", "name": role.name, "showlegend": False, **place, **style, **extra}


def axis(title: str, **extra: Any) -> dict[str, Any]:
    style = {"gridcolor": GRID, "showgrid": True, "zeroline": False, "automargin": True}
    return {"title": {"text": title, "standoff": 6}, **style, **extra}


def on_panel(number: int) -> dict[str, str]:
    """The keywords that put a trace on the axes `xaxis<number>` and `yaxis<number>`, from 1."""
    return {"xaxis": f"x{number}", "yaxis": f"y{number}"} if number > 1 else {}


def figure(traces: list[Trace], top: int = 34, **layout: Any) -> Figure:
    """Transparent and without a text colour, so that it takes the page's theme.

    `top` is the margin, in pixels, for the legend and the titles.
    """
    base = {
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "margin": {"l": 10, "r": 10, "t": top, "b": 10},
        "legend": {
            "orientation": "h",
            "x": 0,
            "y": 1,
            "yref": "container",
            "yanchor": "top",
            "itemsizing": "constant",
            "traceorder": "normal",
        },
        "colorway": list(SERIES),
    }
    return {"data": traces, "layout": {**base, **layout}}
