"""Three maps side by side, of which the last follows the filter step by step."""

from dataclasses import replace
from typing import Any

import numpy as np

from robustviz.figures import theme
from robustviz.figures.animation import Animation, Frame
from robustviz.figures.histograms import score_histogram, threshold_lines
from robustviz.figures.theme import Trace, axis, on_panel, points
from robustviz.figures.titles import title
from robustviz.moments import subsample
from robustviz.records import Mask, Matrix, Stop
from robustviz.studies.maps import Map, Maps

# More points than this in each of three maps make a step slow to draw.
MAX_POINTS, MAX_LEAVING = 1000, 150
MAX_NAMES, NAME_LENGTH = 20, 14
MAX_FRAMES = 12
# Neighbours get different colours, as on a political map; the names tell them apart.
COLOURS = (theme.BLUE, theme.ORANGE, theme.GREEN, theme.PURPLE, theme.SKY)
NOISE = replace(theme.OUTLIER, name="Noise")
COLUMNS = (0, 0.31), (0.345, 0.655), (0.69, 1)
ENDINGS = {
    Stop.CERTIFIED: "In no direction do any rows stand apart, so the filter stops, and the third "
    "map is its answer.",
    Stop.NOTHING_TO_CUT: "No more rows can be told from the rest, so the filter stops.",
    Stop.MAJORITY: "The next cut would take too many rows for them to be noise, so it is not made.",
}


def maps_animation(maps: Maps, labels: np.ndarray, clean_title: str) -> Animation:
    """`labels` names the group of each row that is not noise."""
    everyone, steps = np.ones(len(maps.data), bool), maps.trace.steps
    painter = _Painter(maps, labels)
    fixed = [
        *painter.draw(1, maps.clean, ~maps.is_noise, ~everyone),
        *painter.draw(2, maps.plain, everyone, ~everyone),
    ]
    kinds = [(replace(theme.CLEAN, name="Real"), ~maps.is_noise), (NOISE, maps.is_noise)]
    frames = []
    for number, (step, scores, before, after) in enumerate(maps.trace.replay(maps.data)):
        if step.cut and number >= MAX_FRAMES - 1:
            continue
        kept, leaving = before > 0, before > after
        now = maps.of(kept)
        titles = (
            clean_title,
            f"With noise, plain PCA: {maps.plain.angle:.1f}° off",
            f"With noise, the filter: {now.angle:.1f}° off",
        )
        if not maps.is_noise.any():  # the first map is then no truth: it may hold bad rows too
            titles = clean_title, "No noise added yet", f"The filter turns it by {now.angle:.1f}°"
        traces = [*fixed, *painter.draw(3, now, kept, leaving)]
        traces += score_histogram(scores, [(role, of & kept) for role, of in kinds], 4)
        layout = _layout(titles, step.probe.score.label)
        layout["shapes"] = threshold_lines(step.cut.thresholds if step.cut else (), scores[kept], 4)
        said = (
            "The filter whitens the rows, and searches for a direction in which some stand apart. "
            f"Along the one in the histogram {leaving.sum():,} do, and go. "
            f"{(leaving & maps.is_noise).sum():,} of them are noise; the filter cannot see which."
            if step.cut
            else ENDINGS[maps.trace.stop]
        )
        name = f"Step {number + 1} of {len(steps)}: {'cut' if step.cut else 'stop'}"
        figure = theme.figure(traces, **layout, uirevision=number)
        frames.append(Frame(figure, said, name))
    return Animation(frames, frame_ms=2000)


class _Painter:
    """Gives each group the same colour and name on every map."""

    def __init__(self, maps: Maps, labels: np.ndarray) -> None:
        self.is_noise = maps.is_noise
        names, groups, counts = np.unique(labels, return_inverse=True, return_counts=True)
        largest = np.argsort(-counts, kind="stable")[:MAX_NAMES]
        self.names = [theme.plain(name[:NAME_LENGTH]) for name in names[largest]]
        self.members = [np.flatnonzero(groups == group) for group in largest]
        self.colour = np.full(len(maps.data), -1)
        middles = self._middles(maps.clean.places)
        chosen: list[int] = []
        for middle, members in zip(middles, self.members, strict=True):
            nearest = np.full(len(COLOURS), np.inf)
            np.minimum.at(nearest, chosen, np.linalg.norm(middles[: len(chosen)] - middle, axis=1))
            chosen.append(int(nearest.argmax()))
            self.colour[members] = chosen[-1]

    def draw(self, panel: int, chart: Map, kept: Mask, leaving: Mask) -> list[Trace]:
        on: dict[str, Any] = {**on_panel(panel), "showlegend": False}
        shown = np.zeros(len(kept), bool)
        shown[subsample(len(kept), MAX_POINTS)] = True
        shown[np.flatnonzero(leaving)[:MAX_LEAVING]] = True
        shown &= kept
        traces = []
        for number, colour in [(-1, theme.GREY), *enumerate(COLOURS)]:
            rows = shown & ~self.is_noise & (self.colour == number)
            role = replace(theme.CLEAN, colour=colour, opacity=0.5)
            traces.append(points(role, *chart.places[rows].T, hoverinfo="skip", **on))
        traces.append(points(theme.LEAVING, *chart.places[shown & leaving].T, **on))
        traces.append(points(NOISE, *chart.places[shown & self.is_noise].T, **on))
        return [*traces, {**self._names(chart.places, kept), **on}]

    def _names(self, places: Matrix, kept: Mask) -> Trace:
        """Larger groups first; a name that would be printed over another is left out."""
        middles, room = (
            self._middles(places),
            np.ptp(places[kept], axis=0).max() * np.r_[0.17, 0.04],
        )
        printed: list[int] = []
        for group, middle in enumerate(middles):
            if not (np.abs(middles[printed] - middle) < room).all(axis=1).any():
                printed.append(group)
        x, y = middles[printed].T
        text = [f"<b>{self.names[group]}</b>" for group in printed]
        style = {"mode": "text", "hoverinfo": "skip", "cliponaxis": False}
        return {"type": "scatter", "x": x, "y": y, "text": text, **style}

    def _middles(self, places: Matrix) -> Matrix:
        return np.array([np.median(places[members], axis=0) for members in self.members])


def _layout(titles: tuple[str, ...], score_label: str) -> dict[str, Any]:
    layout: dict[str, Any] = {"barmode": "stack", "annotations": []}
    bare = {
        "showticklabels": False,
        "showgrid": False,
        "showline": True,
        "mirror": True,
        "linecolor": theme.GRID,
    }
    for panel, text, column in zip(("", "2", "3"), titles, COLUMNS, strict=True):
        x, y = f"x{panel}", f"y{panel}"
        layout[f"xaxis{panel}"] = axis("", domain=column, anchor=y, **bare)
        upright = "" if panel else "Top two components"
        layout[f"yaxis{panel}"] = axis(upright, domain=(0.2, 1), anchor=x, scaleanchor=x, **bare)
        layout["annotations"].append(title(text, panel))
    layout["xaxis4"] = axis(score_label, anchor="y4")
    layout["yaxis4"] = axis("Rows", domain=(0, 0.15), anchor="x4", nticks=3)
    return layout
