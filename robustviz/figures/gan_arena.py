"""The plane in which a GAN is watched: rows, generator, heat map, pulls and paths."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from robustviz.figures import theme
from robustviz.figures.marks import cloud, ellipse, mark
from robustviz.figures.theme import Trace, axis, line, points
from robustviz.gan.history import Estimate
from robustviz.moments import subsample
from robustviz.records import Matrix, Vector
from robustviz.studies.gan_match import Stage
from robustviz.studies.gan_race import CloseUp, Position, Standing

DOMAIN = (0, 0.47)
CONTENDER_COLOURS = (theme.PURPLE, theme.BLUE, theme.ORANGE, theme.VERMILLION)
START = replace(theme.MEDIAN, name="Start", colour=theme.GREY)
ARROW_COLOUR = "#7a7a7a"
SHOWN_FAKES, ARROWS = 200, 40
# In the clean rows' standard deviations: the least margin round the truth, the margin round the
# outliers' centre, and how far the view stretches for them before the clean cloud gets too small.
MARGIN, OUTLIER_MARGIN, REACH = 4.5, 2.5, 12.0
HEAT_CELLS = 36
ELLIPSE_RADIUS = 2.0
LOOKS_GENERATED, _NOT_PURPLE = "rgba(204,121,167,0.35)", "rgba(204,121,167,0)"
LOOKS_REAL, _NOT_BLUE = "rgba(0,114,178,0.35)", "rgba(0,114,178,0)"


@dataclass(frozen=True)
class Window:
    """A square of the stage's plane."""

    centre: Vector
    half_width: float

    def span(self, direction: int) -> list[float]:
        return [self.centre[direction] + side * self.half_width for side in (-1, 1)]

    def grid(self) -> tuple[Vector, Vector]:
        offsets = np.linspace(-1, 1, HEAT_CELLS) * self.half_width
        return self.centre[0] + offsets, self.centre[1] + offsets


def window(stage: Stage) -> Window:
    sample, plane = stage.sample, stage.plane
    truth, sd = sample.location @ plane, np.sqrt(np.diag(plane.T @ sample.scatter @ plane)).max()
    low, high = truth - MARGIN * sd, truth + MARGIN * sd
    if sample.is_outlier.any():
        outliers = np.median(sample.data[sample.is_outlier] @ plane, axis=0)
        if np.linalg.norm(outliers - truth) < REACH * sd:
            low = np.minimum(low, outliers - OUTLIER_MARGIN * sd)
            high = np.maximum(high, outliers + OUTLIER_MARGIN * sd)
    return Window((low + high) / 2, float((high - low).max() / 2))


def arena_traces(stage: Stage, position: Position | None) -> list[Trace]:
    sample, plane, view = stage.sample, stage.plane, window(stage)
    traces = cloud(sample, plane)
    if position and position.close_up:
        traces += _game(position.close_up, plane, view)
    truth = _ellipse(Estimate(sample.location, sample.scatter), plane)
    traces += [
        line("True ellipse", *truth, theme.GREEN, "dash", showlegend=False),
        mark(theme.MEAN, stage.mean @ plane),
        mark(theme.TRUTH, sample.location @ plane),
    ]
    if position is None:
        return [*traces, mark(theme.MEDIAN, stage.median @ plane)]
    start = position.standings[position.watched].start
    traces.append(mark(START, start.location @ plane))
    if stage.for_scatter:
        traces.append(line("Start", *_ellipse(start, plane), theme.GREY, "dot", showlegend=False))
    for standing, colour in zip(position.standings, CONTENDER_COLOURS, strict=False):
        traces += _contender(standing, plane, colour)
    return traces


def arena_layout(stage: Stage) -> dict[str, Any]:
    view, sample = window(stage), stage.sample
    names = ("Column 1", "Column 2")
    if len(stage.plane) > 2:
        names = (
            f"Towards the outliers (one of {len(stage.plane)} dimensions)",
            "Their next direction",
        )
    offsets = sample.data[sample.is_outlier] @ stage.plane - view.centre
    unseen = np.abs(offsets).max(axis=1) > view.half_width
    note = f"{unseen.mean():.0%} of the outliers lie beyond this view" if unseen.any() else ""
    corner = {"xref": "x domain", "yref": "y domain", "x": 0.99, "y": 0.01, "showarrow": False}
    # If Plotly widened a range to keep the scales equal, the next frame would undo a zoom.
    return {
        "xaxis": axis(names[0], domain=DOMAIN, range=view.span(0), constrain="domain"),
        "yaxis": axis(names[1], range=view.span(1), scaleanchor="x", constrain="domain"),
        "annotations": [{"text": note, **corner}] if 2 * unseen.sum() > len(unseen) else [],
    }


def _ellipse(estimate: Estimate, plane: Matrix) -> tuple[Vector, Vector]:
    scatter = ELLIPSE_RADIUS**2 * plane.T @ estimate.scatter @ plane
    across, up = ellipse(estimate.location @ plane, scatter).T
    return across, up


def _contender(standing: Standing, plane: Matrix, colour: str) -> list[Trace]:
    role = replace(theme.ESTIMATE, name=standing.label, colour=colour, size=12)
    hidden: dict[str, Any] = {"showlegend": False, "legendgroup": standing.label}
    across, up = (standing.path @ plane).T
    return [
        line(standing.label, *_ellipse(standing.estimate, plane), colour, **hidden),
        line(f"{standing.label}: path", across, up, colour, **hidden),
        mark(role, standing.estimate.location @ plane, **hidden),
    ]


def _game(close_up: CloseUp, plane: Matrix, view: Window) -> list[Trace]:
    fakes, pulls = close_up.snapshot.fakes @ plane, close_up.snapshot.pulls @ plane
    shown, pulled = subsample(len(fakes), SHOWN_FAKES), subsample(len(fakes), ARROWS)
    return [
        *_heat(close_up.heat, view),
        points(theme.GENERATED, *fakes[shown].T),
        _arrows(fakes[pulled], pulls[pulled], view.half_width / 4),
    ]


def _heat(heat: Matrix, view: Window) -> list[Trace]:
    """The discriminator's forecast, and a swatch in the legend for each end of its scale."""
    across, up = view.grid()
    scale = [[0, LOOKS_GENERATED], [0.499, _NOT_PURPLE], [0.501, _NOT_BLUE], [1, LOOKS_REAL]]
    style = {"colorscale": scale, "zmin": 0, "zmax": 1, "zsmooth": "best", "showscale": False}
    hover = "Forecast that a row here is real: %{z:.2f}<extra></extra>"
    place = {"x": across, "y": up, "z": heat.round(2).tolist()}
    swatches = {"Looks real": LOOKS_REAL, "Looks generated": LOOKS_GENERATED}
    return [
        {"type": "heatmap", "name": "Discriminator", "hovertemplate": hover, **place, **style},
        *(
            points(theme.Role(name, colour, "square"), [np.nan], [np.nan])
            for name, colour in swatches.items()
        ),
    ]


def _arrows(tails: Matrix, pulls: Matrix, longest: float) -> Trace:
    """Weak pulls are drawn in proportion, so the arrows fade as the game settles."""
    strengths = np.linalg.norm(pulls, axis=1, keepdims=True)
    heads = tails + longest * pulls / (strengths + 0.3)
    across, up = np.stack([tails, heads, np.full_like(tails, np.nan)], axis=1).reshape(-1, 2).T
    tips = {"symbol": "arrow", "angleref": "previous", "size": [0, 10, 0] * len(tails)}
    return line("Pull", across, up, theme.GREY, hoverinfo="name") | {
        "mode": "lines+markers",
        "line": {"color": ARROW_COLOUR, "width": 1.8},
        "marker": {**tips, "color": ARROW_COLOUR, "opacity": 1, "line": {"width": 0}},
    }
