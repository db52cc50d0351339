"""A GAN's training, frame by frame: the arena, the errors, the objective and the forecasts."""

from typing import Any

import numpy as np
from scipy.special import expit

from robustviz.figures import theme
from robustviz.figures.animation import Animation, Frame
from robustviz.figures.gan_arena import CONTENDER_COLOURS, START, arena_layout, arena_traces, window
from robustviz.figures.theme import Figure, Trace, axis, line, on_panel
from robustviz.studies.gan_match import Match, Stage
from robustviz.studies.gan_race import CloseUp, Position, Race

RIVAL_COLOURS = {"Mean": theme.MEAN.colour, "Filter": theme.GREY, "Oracle": theme.ORACLE.colour}
FRAME_MS = 300
ERRORS, OBJECTIVE, FORECASTS = 2, 3, 4
FORECAST_EDGES = np.linspace(0, 1, 21)
TOP, BOTTOM = (0.5, 1), (0, 0.35)
LEFT, RIGHT, WIDE = (0.55, 0.735), (0.815, 1), (0.55, 0.82)


def gan_animation(match: Match, stage: Stage, watched: int, caption: str) -> Animation:
    """The whole match, played afresh."""
    race, grid, frames = Race(match, stage), window(stage).grid(), []
    while True:
        figure = gan_figure(stage, race.position(watched, *grid))
        frames.append(Frame(figure, caption, race.progress))
        if race.done:
            return Animation(frames, frame_ms=FRAME_MS)
        race.advance(race.stride)


def gan_figure(stage: Stage, position: Position | None = None) -> Figure:
    """Without a `position`, the stage before any game."""
    length = position.length if position else 100
    traces = [*arena_traces(stage, position), *_errors(stage, position, length)]
    # Plotly leaves out a panel that has no trace.
    traces += [
        line("", [0], [0], theme.GREY, showlegend=False, **on_panel(panel))
        for panel in (OBJECTIVE, FORECASTS)
    ]
    if position:
        traces += _objectives(position)
    if position and position.close_up:
        traces += _forecasts(position.close_up)
    error = "Scatter error" if stage.for_scatter else "Location error"
    steps = {"range": [0, length]}
    return theme.figure(
        traces,
        **arena_layout(stage),
        **_panel(ERRORS, axis("Step", domain=WIDE, **steps), axis(error, domain=TOP, type="log")),
        **_panel(
            OBJECTIVE,
            axis("Step", domain=LEFT, **steps),
            axis("Objective", domain=BOTTOM, rangemode="nonnegative"),
        ),
        **_panel(
            FORECASTS,
            axis("Forecast that a row is real", domain=RIGHT, range=[0, 1]),
            axis("Share of rows", domain=BOTTOM, range=[0, 1.02]),
        ),
        legend2={"x": WIDE[1] + 0.005, "y": 1, "yanchor": "top", "title": {"text": "Error"}},
    )


def _panel(number: int, across: dict[str, Any], up: dict[str, Any]) -> dict[str, Any]:
    if up.get("type") == "log":
        up = up | {"dtick": "D2", "minorloglabels": "complete"}
    return {
        f"xaxis{number}": across | {"anchor": f"y{number}"},
        f"yaxis{number}": up | {"anchor": f"x{number}"},
    }


def _errors(stage: Stage, position: Position | None, length: int) -> list[Trace]:
    place: dict[str, Any] = {**on_panel(ERRORS), "legend": "legend2"}
    curves, levels = [], []
    if position:
        for each, colour in zip(position.standings, CONTENDER_COLOURS, strict=False):
            name = f"{each.label} <b>{_figures(each.errors[-1])}</b>"
            curves.append(line(name, each.steps, each.errors, colour, **place))
        levels.append(
            (START.name, position.standings[position.watched].errors[0], START.colour, "dot")
        )
    for name, error in stage.rivals.items():
        label = "Covariance" if name == "Mean" and stage.for_scatter else name
        levels.append((label, error, RIVAL_COLOURS[name], "dash"))
    return curves + [
        line(f"{name} {_figures(error)}", [0, length], [error] * 2, colour, dash, **place)
        for name, error, colour, dash in levels
    ]


def _figures(error: float) -> str:
    return f"{error:.3f}" if error < 10 else f"{error:.3g}"


def _objectives(position: Position) -> list[Trace]:
    place: dict[str, Any] = {"showlegend": False, **on_panel(OBJECTIVE)}
    return [
        line(f"{each.label}: objective", each.steps, each.objectives, colour, **place)
        for each, colour in zip(position.standings, CONTENDER_COLOURS, strict=False)
    ]


def _forecasts(close_up: CloseUp) -> list[Trace]:
    kinds = (
        (theme.CLEAN, close_up.clean_forecasts),
        (theme.OUTLIER, close_up.outlier_forecasts),
        (theme.GENERATED, expit(close_up.snapshot.fake_logits)),
    )
    place: dict[str, Any] = {"showlegend": False, "fill": "tozeroy", **on_panel(FORECASTS)}
    steps = np.repeat(FORECAST_EDGES, 2)[1:-1]
    shares = {
        role: np.histogram(each, FORECAST_EDGES)[0] / max(len(each), 1) for role, each in kinds
    }
    return [
        line(role.name, steps, np.repeat(share, 2), role.colour, **place)
        for role, share in shares.items()
    ]
