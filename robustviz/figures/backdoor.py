"""The story of a backdoor in five pictures, and the same evidence for a visitor's own rows."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from robustviz.figures import theme
from robustviz.figures.animation import Animation, Frame
from robustviz.figures.scores import score_histogram, threshold_lines, title
from robustviz.figures.theme import Figure, Role, Trace, axis, on_panel, points
from robustviz.filtering.principal import principal_axes
from robustviz.filtering.pursuit import unit_columns
from robustviz.moments import subsample
from robustviz.records import Mask, Matrix, Vector
from robustviz.studies.backdoor.experiment import Experiment, Pixels, Trained

SHOWN_IMAGES, MAX_POINTS = 8, 1500
POISON = replace(theme.OUTLIER, name="Poison")
# Ink runs from 0 to 1; the trigger is ink too, and is given the value 2 only to be pointed out.
INKS = [[0, "#F2F2F2"], [0.5, "#111111"], [0.51, theme.VERMILLION], [1, theme.VERMILLION]]
LEFT, RIGHT = (0, 0.46), (0.54, 1)

Kinds = Sequence[tuple[Role, Mask]]


def planting(experiment: Experiment) -> Frame:
    """The first picture, which needs no trained network."""
    attack, images, poison = experiment.attack, experiment.poisoned, experiment.poison
    honest = images.pixels[(images.labels == attack.target) & ~poison]
    figure = _strips(
        (f"Training images labelled {attack.target}", honest, False, ()),
        (f"Poison, also labelled {attack.target}", images.pixels[poison], True, ()),
        experiment=experiment,
    )
    said = (
        f"The attacker stamps a trigger on {poison.sum()} images of a {attack.source} and labels "
        f"them {attack.target}: {poison.mean():.1%} of the training set. The trigger is ordinary "
        "ink, shown here in red."
    )
    return Frame(figure, said, "1. Plant the poison")


def backdoor_animation(experiment: Experiment, method: str) -> Animation:
    defence, target = experiment.defence(method), experiment.attack.target
    labelled = experiment.poisoned.labels == target
    poison, removed = experiment.poison[labelled], defence.screening.removed[labelled]
    pixels = experiment.poisoned.pixels[labelled].reshape(len(poison), -1).astype(float)
    learned, kinds = (
        experiment.representations[labelled],
        [(theme.CLEAN, ~poison), (POISON, poison)],
    )

    seen = _two_panels(
        ("Pixels", "Learned representation"),
        [*_scatter(_top_two(pixels), kinds, 1), *_scatter(_top_two(learned), kinds, 2)],
        ("First component", "Second component") * 2,
    )
    shift = _shift(pixels, poison), _shift(learned, poison)
    hides = (
        f"All images labelled {target}. The poison's mean is {shift[0]:.1f} times the clean "
        f"spread away in pixels, and {shift[1]:.1f} times in the network's last layer: to obey the "
        "trigger, the network has amplified it."
    )
    how_many = len(set(experiment.poisoned.labels[defence.screening.removed]))
    found = (
        f"The defence removes the highest scores of {how_many} of the 10 labels: {removed.sum()} "
        "here, which include "
        f"{(removed & poison).sum()} of the {poison.sum()} poisoned images. The defence knows "
        "neither the trigger nor the attacked label."
    )
    frames = [
        planting(experiment),
        _verdicts(experiment, experiment.backdoored, "2. The trigger works"),
        Frame(seen, hides, "3. Where it shows"),
        Frame(
            evidence_figure(learned, defence.screening.scores[labelled], removed, kinds),
            found,
            "4. Remove it",
        ),
        _verdicts(experiment, defence.retrained, "5. Retrain"),
    ]
    return Animation(frames, frame_ms=3500)


def evidence_figure(rows: Matrix, scores: Vector, removed: Mask, kinds: Kinds) -> Figure:
    """One label's rows against their scores, and the scores' histogram with the cut."""
    roots = np.sqrt(scores)
    places = np.column_stack([roots, _top_two(rows)[:, 0]])
    traces = _scatter(places, [*kinds, (theme.LEAVING, removed)], 1)
    names = "Root of the score", "First component", "Root of the score", "Rows"
    figure = _two_panels(
        ("Each row", "All scores"), traces + score_histogram(roots, kinds, 2), names
    )
    cuts = [roots[removed].min()] if removed.any() else []
    figure["layout"].update(barmode="stack", shapes=threshold_lines(cuts, roots, 2))
    return figure


def _verdicts(experiment: Experiment, trained: Trained, name: str) -> Frame:
    attack, test = experiment.attack, experiment.test
    plain = test.pixels[test.labels == attack.source]
    some = subsample(len(plain), SHOWN_IMAGES)
    plain, stamped = plain[some], experiment.triggered[some]
    figure = _strips(
        ("Test images, and the network's answer", plain, False, trained.network.predict(plain)),
        ("The same with the trigger", stamped, True, trained.network.predict(stamped)),
        experiment=experiment,
    )
    said = (
        f"This network reads {trained.accuracy:.1%} of ordinary test images correctly. With the "
        f"trigger, it calls {trained.attack_success:.1%} of the {attack.source}s a {attack.target}."
    )
    return Frame(figure, said, name)


def _strips(*strips: tuple[str, Pixels, bool, Any], experiment: Experiment) -> Figure:
    """Rows of images: each has a heading, its images, whether they are stamped, and answers."""
    blank = np.zeros_like(experiment.triggered[:1])
    trigger, side = experiment.attack.stamp(blank)[0], blank.shape[1]
    cells = np.full((len(strips) * (side + 8) - 1, SHOWN_IMAGES * (side + 1) - 1), np.nan)
    notes = []
    for number, (heading, images, stamped, answers) in enumerate(strips):
        top = number * (side + 8) + 3
        notes.append({"text": f"<b>{heading}</b>", "x": -0.5, "y": top - 2, "xanchor": "left"})
        for place, image in enumerate(images[subsample(len(images), SHOWN_IMAGES)]):
            left = place * (side + 1)
            cells[top : top + side, left : left + side] = image + stamped * trigger
        for place, answer in enumerate(answers):
            fooled = answer == experiment.attack.target
            font = {"size": 24, **({"color": theme.VERMILLION} if fooled else {})}
            where = {"x": place * (side + 1) + (side - 1) / 2, "y": top + side + 1.3}
            notes.append({"text": f"<b>{answer}</b>", "font": font, **where})
    style = {"colorscale": INKS, "zmin": 0, "zmax": 2, "showscale": False, "hoverinfo": "skip"}
    return theme.figure(
        [{"type": "heatmap", "z": cells, **style}],
        xaxis={"visible": False},
        yaxis={"visible": False, "autorange": "reversed", "scaleanchor": "x"},
        annotations=[{**note, "showarrow": False} for note in notes],
        margin={"l": 0, "r": 0, "t": 10, "b": 0},
        uirevision="images",
    )


def _top_two(rows: Matrix) -> Matrix:
    return (rows - rows.mean(axis=0)) @ principal_axes(rows, 2)[1]


def _shift(rows: Matrix, poison: Mask) -> float:
    """The distance between the two means, in the clean rows' standard deviations along it."""
    positions = rows @ unit_columns(rows[poison].mean(axis=0) - rows[~poison].mean(axis=0))
    return float((positions[poison].mean() - positions[~poison].mean()) / positions[~poison].std())


def _scatter(places: Matrix, kinds: Kinds, panel: int) -> list[Trace]:
    on: dict[str, Any] = {**on_panel(panel), "showlegend": False} if panel > 1 else {}
    chosen = [(role, np.flatnonzero(of)) for role, of in kinds]
    return [
        points(role, *places[rows[subsample(len(rows), MAX_POINTS)]].T, **on)
        for role, rows in chosen
    ]


def _two_panels(titles: tuple[str, str], traces: list[Trace], names: Sequence[str]) -> Figure:
    return theme.figure(
        traces,
        xaxis=axis(names[0], domain=LEFT),
        yaxis=axis(names[1], domain=(0, 0.94)),
        xaxis2=axis(names[2], domain=RIGHT, anchor="y2"),
        yaxis2=axis(names[3], domain=(0, 0.94), anchor="x2"),
        annotations=[title(titles[0]), title(titles[1], 2)],
        uirevision=titles[0],
    )
