"""Test error against ε, against processor time, and against the rounds of a federation."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from robustviz.figures import theme
from robustviz.figures.poisoning import error_axis
from robustviz.figures.theme import Figure, axis, line, on_panel, points
from robustviz.figures.titles import title
from robustviz.records import Mask, Matrix, Vector
from robustviz.studies.poisoning.defences import DEFENCES
from robustviz.studies.poisoning.descents import AGGREGATORS
from robustviz.studies.poisoning.tasks import Task
from robustviz.studies.poisoning.trial import SWEEP

SYMBOLS = ("hexagon", "triangle-up", "square-open", "diamond-open", "cross", "triangle-down", "x")
DEFENCE_COLOURS = (
    *(theme.PURPLE, theme.BLUE, theme.ORANGE, theme.SKY),
    *(theme.GREEN, theme.GREY, theme.VERMILLION),
)
AGGREGATOR_ROLES = {"mean": theme.MEAN, "median": theme.MEDIAN, "filter": theme.ESTIMATE}
# A diverging descent leaves the chart at this many times the error with which it started.
CEILING = 10


def sweep_figure(task: Task, errors: Sequence[Mapping[str, float]]) -> Figure:
    """`errors` holds every defence's error at the first values of SWEEP."""
    traces = []
    for (name, label), colour, symbol in zip(
        DEFENCES.items(), DEFENCE_COLOURS, SYMBOLS, strict=True
    ):
        curve = line(label, SWEEP[: len(errors)], [each[name] for each in errors], colour)
        curve.update(mode="lines+markers", marker={"symbol": symbol, "size": 9})
        if symbol.endswith("open"):  # these often coincide with another curve
            curve["line"]["dash"], curve["zorder"] = "dot", 1
            curve["marker"].update(size=17, line={"width": 2})
        if name == "sever":
            curve["line"]["width"] = 5
        traces.append(curve)
    span = (-0.005, SWEEP[-1] + 0.005)
    x = axis("Poison, as a share ε of the clean rows", range=span, tickvals=SWEEP)
    return theme.figure(traces, xaxis=x, yaxis=error_axis(task), hovermode="x unified")


def cost_figure(task: Task, descent: Matrix, sever: tuple[float, float], clean: float) -> Figure:
    """`descent` holds the seconds and the error of each step, and `sever` those of its answer."""
    across = [0, 1.03 * max(descent[-1, 0], sever[0])]
    steps = line("Robust gradient descent, a dot a step", descent[:, 0], descent[:, 1], theme.BLUE)
    traces = [
        {**steps, "mode": "lines+markers"},
        points(replace(theme.ESTIMATE, name="SEVER", size=20), [sever[0]], [sever[1]], zorder=1),
        line("Clean fit", across, [clean] * 2, theme.GREEN, "dash"),
    ]
    return theme.figure(traces, xaxis=axis("Processor seconds"), yaxis=error_axis(task))


def federation_figure(
    task: Task, errors: Mapping[str, Vector], honest: Vector, sent: Matrix, liars: Mask, kept: Mask
) -> Figure:
    """`errors` holds a curve for each aggregator, and `sent` the first round's messages."""
    rounds, on = np.arange(len(honest)), on_panel(2)
    traces = [
        points(replace(theme.CLEAN, name="Honest client", size=9), *sent[~liars].T),
        points(replace(theme.OUTLIER, name="Liar", size=10), *sent[liars].T),
        points(replace(theme.LEAVING, name="Filtered out"), *sent[~kept].T),
        line("Nobody lies", rounds, honest, theme.GREEN, "dash", zorder=1, **on),
    ]
    traces[2]["marker"]["size"] = 17
    for name, curve in errors.items():
        shown = np.where(curve <= CEILING * honest[0], curve, np.nan)
        traces.append(line(AGGREGATORS[name], rounds, shown, AGGREGATOR_ROLES[name].colour, **on))
    return theme.figure(
        traces,
        xaxis=axis("First component", domain=(0, 0.4)),
        yaxis=axis("Second component", domain=(0, 0.93)),
        xaxis2=axis("Round", domain=(0.5, 1), anchor="y2"),
        yaxis2=error_axis(task, domain=(0, 0.93), anchor="x2"),
        annotations=[title("The first round's gradients"), title("The server's model", 2)],
    )
