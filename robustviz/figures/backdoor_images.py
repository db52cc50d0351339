"""Rows of images: the poison, and what a network makes of the trigger."""

from typing import Any

import numpy as np

from robustviz.figures import theme
from robustviz.figures.animation import Frame
from robustviz.figures.theme import Figure
from robustviz.moments import subsample
from robustviz.studies.backdoor.experiment import Experiment, Pixels, Trained

SHOWN_IMAGES = 8
# Ink runs from 0 to 1; the trigger is ink too, and is given the value 2 only to be pointed out.
INKS = [[0, "#F2F2F2"], [0.5, "#111111"], [0.51, theme.VERMILLION], [1, theme.VERMILLION]]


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


def verdicts(experiment: Experiment, trained: Trained, name: str) -> Frame:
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
