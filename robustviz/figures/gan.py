"""One frame of a GAN's training: the arena, the errors, the objective and the forecasts."""

from typing import Any

import numpy as np
from scipy.special import expit

from robustviz.figures import theme
from robustviz.figures.gan_arena import CONTENDER_COLOURS, START, arena_layout, arena_traces
from robustviz.figures.theme import Figure, Trace, axis, line, on_panel
from robustviz.studies.gan_match import Stage
from robustviz.studies.gan_race import CloseUp, Position

RIVAL_COLOURS = {"Mean": theme.MEAN.colour, "Filter": theme.GREY, "Oracle": theme.ORACLE.colour}
ERRORS, OBJECTIVE, FORECASTS = 2, 3, 4
FORECAST_EDGES = np.linspace(0, 1, 21)
TOP, BOTTOM = (0.5, 1), (0, 0.35)
LEFT, RIGHT, WIDE = (0.58, 0.755), (0.83, 1), (0.58, 0.83)


def gan_figure(stage: Stage, position: Position | None = None, length: int = 100) -> Figure:
    """Without a `position`, the stage before any game. `length` is the run's number of steps."""
    traces = [*arena_traces(stage, position), *_errors(stage, position, length)]
    # Plotly leaves out a panel that has no trace.
    traces += [
        line("", [0], [0], theme.GREY, showlegend=False, **on_panel(panel))
        for panel in (OBJECTIVE, FORECASTS)
    ]
    if position:
        traces.append(_objective(position))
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
            name = f"{each.label} <b>{each.errors[-1]:.3g}</b>"
            curves.append(line(name, each.steps, each.errors, colour, **place))
        levels.append(
            (START.name, position.standings[position.watched].errors[0], START.colour, "dot")
        )
    for name, error in stage.rivals.items():
        label = "Covariance" if name == "Mean" and stage.for_scatter else name
        levels.append((label, error, RIVAL_COLOURS[name], "dash"))
    return curves + [
        line(f"{name} {error:.3g}", [0, length], [error, error], colour, dash, **place)
        for name, error, colour, dash in levels
    ]


def _objective(position: Position) -> Trace:
    watched, colour = position.standings[position.watched], CONTENDER_COLOURS[position.watched]
    place: dict[str, Any] = {"showlegend": False, **on_panel(OBJECTIVE)}
    return line("Lower bound on the divergence", watched.steps, watched.objectives, colour, **place)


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
