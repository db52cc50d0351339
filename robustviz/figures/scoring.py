"""A scoring rule, its f-divergence, and the lower bound that a discriminator climbs."""

from typing import Any

import numpy as np
from scipy.special import logit

from robustviz.figures import theme
from robustviz.figures.animation import Animation, Frame
from robustviz.figures.theme import Figure, Trace, axis, line, on_panel
from robustviz.gan.scores import Score
from robustviz.studies.gan_bound import Climb, climb

FORECASTS = np.linspace(0.02, 0.98, 97)
RATIOS = np.linspace(0.02, 4, 100)
TOP, BOTTOM = (0.62, 0.95), (0, 0.41)
# Each panel's place, and the names of its axes.
PANELS = (
    ((0, 0.28), TOP, "Forecast t", "Reward"),
    ((0.36, 0.64), TOP, "Density ratio x = p/q", "f(x)"),
    ((0.72, 1), TOP, "Witness T", "f*(T)"),
    ((0, 0.28), BOTTOM, "Value of a row", "Density"),
    ((0.36, 0.64), BOTTOM, "Value of a row", "Forecast that it is real"),
    ((0.72, 1), BOTTOM, "Iteration", "Divergence"),
)


def scoring_animation(score: Score) -> Animation:
    run = climb(score)
    fixed = [*_rule(score), *_example(run)]
    frames = [
        Frame(
            _figure([*fixed, *_progress(run, iteration)], run),
            f"The lower bound is {bound:.4f}: {bound / run.divergence:.0%} of the "
            f"true divergence, {run.divergence:.4f}. It gets there only as the discriminator "
            "becomes the best one.",
            f"Iteration {iteration} of {len(run.bounds) - 1}",
        )
        for iteration, bound in enumerate(run.bounds.round(12) + 0.0)
    ]
    return Animation(frames, frame_ms=350)


def _on(panel: int) -> dict[str, Any]:
    return {**on_panel(panel), "legend": f"legend{panel}"} if panel > 1 else {}


def _rule(score: Score) -> list[Trace]:
    logits = logit(FORECASTS[5:-5])
    witness, conjugate = score.witness(logits), score.conjugate(logits)
    return [
        line("G", FORECASTS, score.savage(FORECASTS), theme.GREEN),
        line("S(t, 1)", FORECASTS, score.reward(FORECASTS, 1), theme.BLUE, "dash"),
        line("S(t, 0)", FORECASTS, score.reward(FORECASTS, 0), theme.PURPLE, "dot"),
        line("The divergence's f", RATIOS, score.f(RATIOS), theme.GREEN, **_on(2)),
        line("Its conjugate f*", witness, conjugate, theme.GREEN, **_on(3)),
    ]


def _example(run: Climb) -> list[Trace]:
    best, ends = run.real / (run.real + run.fake), [0, len(run.bounds) - 1]
    return [
        line("Data p", run.grid, run.real, theme.BLUE, **_on(4)),
        line("Generator q", run.grid, run.fake, theme.PURPLE, "dot", **_on(4)),
        line("p / (p + q)", run.grid, best, theme.GREEN, "dash", **_on(5)),
        line("True", ends, [run.divergence] * 2, theme.GREEN, "dash", **_on(6)),
    ]


def _progress(run: Climb, iteration: int) -> list[Trace]:
    so_far = np.arange(iteration + 1)
    bound = line("Lower bound", so_far, run.bounds[so_far], theme.ORANGE, **_on(6))
    return [
        line("Discriminator", run.grid, run.forecasts[iteration], theme.ORANGE, **_on(5)),
        bound | {"mode": "lines+markers"},
    ]


def _figure(traces: list[Trace], run: Climb) -> Figure:
    ranges = {5: [-0.03, 1.03], 6: [-0.05 * run.divergence, 1.1 * run.divergence]}
    layout: dict[str, Any] = {}
    for panel, (across, up, x_name, y_name) in enumerate(PANELS, 1):
        suffix = panel if panel > 1 else ""
        layout |= {
            f"xaxis{suffix}": axis(x_name, domain=across, anchor=f"y{suffix}"),
            f"yaxis{suffix}": axis(y_name, domain=up, anchor=f"x{suffix}", range=ranges.get(panel)),
            f"legend{suffix}": {
                "orientation": "h",
                "x": across[0] - 0.02,
                "y": up[1],
                "yanchor": "bottom",
            },
        }
    return theme.figure(traces, top=10, **layout)
