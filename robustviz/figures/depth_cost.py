"""The time of exact depth, and the error of approximate depth, against the dimension."""

from robustviz.figures import theme
from robustviz.figures.theme import Figure, axis, line, on_panel
from robustviz.figures.titles import panel_title
from robustviz.studies.depth_cost import DIMENSIONS, RANDOM_DIRECTIONS, ExactSearch

YEAR = 365.25 * 86_400
DURATIONS = {
    "1 second": 1,
    "1 day": 86_400,
    "1,000 years": 1e3 * YEAR,
    "Age of the<br>universe": 13.8e9 * YEAR,
}
METHODS = {
    "random": (f"Depth over {RANDOM_DIRECTIONS} random directions", theme.VERMILLION, "solid"),
    "tukey-median": ("With directions aimed at clusters", theme.BLUE, "solid"),
    "filter": ("Filter", theme.PURPLE, "solid"),
    "oracle": ("Clean rows' mean", theme.GREEN, "dot"),
}
LEFT, RIGHT = (0, 0.43), (0.53, 1)


def cost_figure(searches: dict[int, ExactSearch], errors: dict[str, list[float]]) -> Figure:
    exact = line(
        "Exact depth",
        list(searches),
        [search.seconds for search in searches.values()],
        theme.ORANGE,
        mode="lines+markers",
        text=[f"{search.half_spaces:.2g} half-spaces" for search in searches.values()],
        hovertemplate="d = %{x}: %{text}, %{y:.2g} s<extra></extra>",
    )
    curves = [
        line(label, DIMENSIONS, errors[name], colour, dash, mode="lines+markers", **on_panel(2))
        for name, (label, colour, dash) in METHODS.items()
    ]
    return theme.figure(
        [exact, *curves],
        xaxis=axis("Dimension, d", domain=LEFT, dtick=2),
        yaxis=axis(
            "Time for one point's depth, multiplied up",
            type="log",
            tickvals=list(DURATIONS.values()),
            ticktext=list(DURATIONS),
        ),
        xaxis2=axis("Dimension, d", domain=RIGHT, anchor="y2", type="log", tickvals=DIMENSIONS),
        yaxis2=axis("Distance from the truth", anchor="x2", rangemode="tozero"),
        annotations=[
            panel_title("Every direction: too slow", "", LEFT),
            panel_title("Random directions: they miss the outliers", "", RIGHT),
        ],
        top=62,
    )
