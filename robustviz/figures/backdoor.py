"""The story of a backdoor in five pictures, and the same evidence for a visitor's own rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from robustviz.figures import theme
from robustviz.figures.animation import Animation, Frame
from robustviz.figures.backdoor_images import planting, verdicts
from robustviz.figures.histograms import score_histogram, threshold_lines
from robustviz.figures.theme import Figure, Role, Trace, axis, on_panel, points
from robustviz.figures.titles import title
from robustviz.filtering.principal import principal_axes
from robustviz.moments import subsample, whitener
from robustviz.records import Mask, Matrix, Vector
from robustviz.studies.backdoor.experiment import Experiment

MAX_POINTS = 1500
WHITENED_COMPONENTS = 30
GUTTER = 0.08

Kinds = Sequence[tuple[Role, Mask]]


def backdoor_animation(experiment: Experiment, method: str) -> Animation:
    defence, target = experiment.defence(method), experiment.attack.target
    labelled = experiment.poisoned.labels == target
    poison, removed = experiment.poison[labelled], defence.screening.removed[labelled]
    pixels = experiment.poisoned.pixels[labelled].reshape(len(poison), -1).astype(float)
    learned, kinds = (
        experiment.representations[labelled],
        [(theme.CLEAN, ~poison), (theme.POISON, poison)],
    )

    leading = _leading(learned, WHITENED_COMPONENTS)
    whitened = leading @ whitener(np.cov(leading[~removed].T))
    views = {"Pixels": pixels, "Learned representation": learned, "The same, whitened": whitened}
    planes = [_leading(rows, 2) for rows in views.values()]
    dots = [dot for panel, xy in enumerate(planes, 1) for dot in _scatter(xy, kinds, panel)]
    seen = _panels(dict.fromkeys(views, ("First component", "Second component")), dots)
    apart = [_separation(places, poison) for places in planes]
    hides = (
        f"All images labelled {target}. The poison's mean is {apart[0]:.1f} standard deviations "
        f"from the rest in the pixels' top components, and {apart[1]:.1f} in the last layer's, "
        f"which must respond to the trigger. Whitening by the kept rows makes it {apart[2]:.1f}."
    )
    how_many = len(set(experiment.poisoned.labels[defence.screening.removed]))
    found = (
        f"The defence removes the highest scores of {how_many} of the 10 labels: {removed.sum()} "
        "here, which include "
        f"{(removed & poison).sum()} of the {poison.sum()} poisoned images. It knows "
        "neither the trigger nor the attacked label."
    )
    frames = [
        planting(experiment),
        verdicts(experiment, experiment.backdoored, "2. The trigger works"),
        Frame(seen, hides, "3. Where it shows"),
        Frame(
            evidence_figure(learned, defence.screening.scores[labelled], removed, kinds),
            found,
            "4. Remove it",
        ),
        verdicts(experiment, defence.retrained, "5. Retrain"),
    ]
    return Animation(frames, frame_ms=3500)


def evidence_figure(rows: Matrix, scores: Vector, removed: Mask, kinds: Kinds) -> Figure:
    """One label's rows against their scores, and the scores' histogram with the cut."""
    roots = np.sqrt(scores)
    places = np.column_stack([roots, _leading(rows, 1)[:, 0]])
    traces = _scatter(places, [*kinds, (theme.LEAVING, removed)], 1)
    across = "Root of the score"
    axes = {"Each row": (across, "First component"), "All scores": (across, "Rows")}
    figure = _panels(axes, traces + score_histogram(roots, kinds, 2))
    cuts = [roots[removed].min()] if removed.any() else []
    figure["layout"].update(barmode="stack", shapes=threshold_lines(cuts, roots, 2))
    return figure


def _leading(rows: Matrix, count: int) -> Matrix:
    return (rows - rows.mean(axis=0)) @ principal_axes(rows, count)[1]


def _separation(places: Matrix, poison: Mask) -> float:
    """The Mahalanobis distance of the poison's mean from the clean rows."""
    offset = places[poison].mean(axis=0) - places[~poison].mean(axis=0)
    return float(np.linalg.norm(offset @ whitener(np.cov(places[~poison].T))))


def _scatter(places: Matrix, kinds: Kinds, panel: int) -> list[Trace]:
    on: dict[str, Any] = {**on_panel(panel), "showlegend": False} if panel > 1 else {}
    chosen = [(role, np.flatnonzero(of)) for role, of in kinds]
    return [
        points(role, *places[rows[subsample(len(rows), MAX_POINTS)]].T, **on)
        for role, rows in chosen
    ]


def _panels(axes: dict[str, tuple[str, str]], traces: list[Trace]) -> Figure:
    """Panels side by side: each title has the names of its two axes."""
    layout: dict[str, Any] = {"annotations": [], "uirevision": next(iter(axes))}
    width = (1 + GUTTER) / len(axes)
    for number, (heading, (across, up)) in enumerate(axes.items()):
        panel = str(number + 1) if number else ""
        column = number * width, min((number + 1) * width - GUTTER, 1)
        layout[f"xaxis{panel}"] = axis(across, domain=column, anchor=f"y{panel}")
        layout[f"yaxis{panel}"] = axis(up, domain=(0, 0.94), anchor=f"x{panel}")
        layout["annotations"].append(title(heading, panel))
    return theme.figure(traces, **layout)
