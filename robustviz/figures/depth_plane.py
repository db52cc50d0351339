"""Depth in the plane: the rows on the left, and on the right what a turning direction counts."""

from dataclasses import replace
from typing import Any

import numpy as np

from robustviz.figures import theme
from robustviz.figures.marks import cloud, ellipse, mark
from robustviz.figures.theme import Figure, Role, Trace, axis, line, on_panel
from robustviz.figures.titles import panel_title
from robustviz.moments import column_medians
from robustviz.records import Matrix, Sample, Vector
from robustviz.studies.depth_plane import DEGREES, DIRECTIONS, Regions, Slabs, Sweep, TvFit

TUKEY = Role("Tukey median", theme.BLUE, "pentagon", 14)
POINT = Role("Your point", theme.PURPLE, "circle-open-dot", 24)
LEARNED = replace(theme.ESTIMATE, name="TV-learning")
RIVAL = Role("Best rival", theme.ORANGE, "x", 13)
CANDIDATES = {
    "deepest": replace(theme.ESTIMATE, name="Deepest covariance"),
    "sample": replace(theme.MEAN, name="Sample covariance"),
    "truth": replace(theme.TRUTH, name="True covariance"),
}
LEFT, RIGHT = (0, 0.58), (0.68, 1)
# Half-planes and slabs are drawn this long, which is beyond any view.
ENDLESS = 2000.0
SHADE, REGION = "rgba(128,128,128,0.16)", "rgba(0,114,178,0.11)"


def tukey_figure(sample: Sample, regions: Regions, sweep: Sweep, angle: int) -> Figure:
    direction, count = DIRECTIONS[angle], round(sweep.shares[angle] * len(sample.data))
    traces = [
        _band("Half-plane", sweep.point, direction, 0, ENDLESS),
        *_rows(sample),
        *_regions(regions),
        mark(theme.TRUTH, sample.location),
        mark(theme.MEAN, sample.data.mean(axis=0)),
        mark(TUKEY, regions.median),
        mark(POINT, sweep.point, marker={**POINT.marker, "line": {"width": 3}}),
        _right(line("Share", DEGREES, sweep.shares, theme.PURPLE)),
        _right(_level(sweep.depth, 360)),
        _right(mark(theme.ESTIMATE, np.array([angle, sweep.shares[angle]]))),
    ]
    window = _window(sample, 8)
    near = (sweep.point.clip(*window) == sweep.point).all()
    titles = (
        f"{count:,} of {len(sample.data):,} rows are in this half-plane"
        + ("" if near else ", whose point lies far out"),
        f"The least share, {sweep.depth:.1%}, is the depth",
    )
    return _panels(traces, titles, window, _angles(360), _shares("in the half-plane"))


def covariance_figure(
    sample: Sample, centre: Vector, candidates: dict[str, Slabs], chosen: str, angle: int
) -> Figure:
    direction, slabs = DIRECTIONS[angle], candidates[chosen]
    width, share = np.sqrt(max(direction @ slabs.gamma @ direction, 0)), slabs.shares[angle]
    traces = [_band("Slab", centre, direction, -width, width), *_rows(sample)]
    for name, each in candidates.items():
        role, dash = CANDIDATES[name], "solid" if name == chosen else "dash"
        traces += [
            _outline(role.name, ellipse(centre, each.gamma), role.colour, dash),
            _right(line(role.name, DEGREES[:181], each.shares[:181], role.colour, dash)),
        ]
    traces += [
        _right(_level(0.5, 180)),
        _right(mark(CANDIDATES[chosen], np.array([angle % 180, share]))),
    ]
    n = len(sample.data)
    titles = f"{round(share * n):,} of {n:,} rows are in this slab", "A deep one stays near a half"
    return _panels(traces, titles, _window(sample, 4), _angles(180), _shares("in the slab"))


def tv_figure(sample: Sample, regions: Regions, fits: dict[float, TvFit], radius: float) -> Figure:
    fit, path = fits[radius], np.array([each.estimate for each in fits.values()])
    boundary = (fit.estimate + fit.rival.centre) / 2
    gaps = [each.gap for each in fits.values()]
    traces = [
        _band("The rival is likelier", boundary, fit.rival.direction, 0, ENDLESS),
        *_rows(sample),
        *({**outline, "fill": "none"} for outline in _regions(regions)),
        _outline("Within r", fit.estimate + radius * DIRECTIONS[::4], theme.ORANGE, "dash"),
        line("Path", path[:, 0], path[:, 1], theme.PURPLE, showlegend=False, hoverinfo="skip"),
        mark(RIVAL, fit.rival.centre),
        mark(TUKEY, regions.median),
        mark(LEARNED, fit.estimate),
        _right(line("Distance", list(fits), gaps, theme.PURPLE, mode="lines+markers")),
        _right(mark(LEARNED, np.array([radius, fit.gap]))),
    ]
    # The view closes in with the rivals, and always holds the whole path.
    window = _around(np.vstack([path, regions.median, fit.rival.centre]), 0.2 + 0.3 * radius)
    titles = f"The best rival within r = {radius:g}", "Closing in on the Tukey median"
    radii = axis("r, shrinking", type="log", autorange="reversed", dtick=1)
    distances = axis("Distance from the Tukey median", rangemode="tozero")
    return _panels(traces, titles, window, radii, distances)


def _panels(
    traces: list[Trace],
    titles: tuple[str, str],
    window: Matrix,
    across: dict[str, Any],
    up: dict[str, Any],
) -> Figure:
    fixed = {"fixedrange": True}
    return theme.figure(
        traces,
        xaxis=axis("Column 1", domain=LEFT, range=window[:, 0].tolist(), **fixed),
        yaxis=axis("Column 2", range=window[:, 1].tolist(), scaleanchor="x", **fixed),
        xaxis2={**across, "domain": RIGHT, "anchor": "y2", **fixed},
        yaxis2={**up, "anchor": "x2", **fixed},
        annotations=[
            panel_title(title, "", domain)
            for title, domain in zip(titles, (LEFT, RIGHT), strict=True)
        ],
        top=62,
        dragmode=False,
    )


def _angles(last: int) -> dict[str, Any]:
    return axis("Angle", range=(0, last), dtick=last / 4, ticksuffix="°")


def _shares(where: str) -> dict[str, Any]:
    return axis(f"Share of rows {where}", range=(-0.02, 1.02), tickformat=".0%")


def _level(share: float, last: int) -> Trace:
    return line("", [0, last], [share, share], theme.GREY, "dash", hoverinfo="y")


def _window(sample: Sample, reach: float) -> Matrix:
    """The rows within `reach` of their median, so that far outliers leave the cloud its size."""
    centre = column_medians(sample.data)
    near = sample.data[np.linalg.norm(sample.data - centre, axis=1) <= reach]
    return _around(np.vstack([near, centre - 2, centre + 2]), 0.2)


def _around(places: Matrix, margin: float) -> Matrix:
    """The lower left and the upper right corner of a view."""
    return np.array([places.min(axis=0) - margin, places.max(axis=0) + margin])


def _rows(sample: Sample) -> list[Trace]:
    return cloud(sample, np.eye(2), hoverinfo="skip")


def _regions(regions: Regions) -> list[Trace]:
    depths = ", ".join(f"{100 * depth:g}" for depth in regions.polygons)
    return [
        _area(f"Depth ≥ {depths}%", polygon, REGION, theme.BLUE, 1)
        | {"legendgroup": "regions", "showlegend": number == 0}
        for number, polygon in enumerate(regions.polygons.values())
    ]


def _band(name: str, origin: Vector, direction: Vector, start: float, end: float) -> Trace:
    """The points between `start` and `end` from the origin, along the direction."""
    corners = np.array([[start, -ENDLESS], [end, -ENDLESS], [end, ENDLESS], [start, ENDLESS]])
    turn = np.array([direction, [-direction[1], direction[0]]])
    return _area(name, origin + corners @ turn, SHADE, theme.GREY, 2)


def _area(name: str, polygon: Matrix, fill: str, colour: str, width: float) -> Trace:
    style = {"fill": "toself", "fillcolor": fill, "line": {"color": colour, "width": width}}
    return _outline(name, polygon, colour) | style


def _outline(name: str, polygon: Matrix, colour: str, dash: str = "solid") -> Trace:
    x, y = np.vstack([polygon, polygon[:1]]).T
    return line(name, x, y, colour, dash, hoverinfo="skip")


def _right(trace: Trace) -> Trace:
    return {**trace, "showlegend": False, **on_panel(2)}
