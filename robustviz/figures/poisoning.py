"""A defence round by round: the line or boundary, the rows' scores, and the test error."""

from dataclasses import astuple, replace
from typing import Any

import numpy as np

from robustviz.figures import theme
from robustviz.figures.animation import Animation, Frame
from robustviz.figures.histograms import score_histogram, threshold_lines
from robustviz.figures.theme import Trace, axis, line, on_panel, points
from robustviz.figures.titles import title
from robustviz.filtering.pursuit import unit_columns
from robustviz.moments import subsample
from robustviz.records import Mask, Matrix, Vector
from robustviz.records import Trace as History
from robustviz.studies.poisoning.attacks import Poisoned
from robustviz.studies.poisoning.defences import Defended
from robustviz.studies.poisoning.tasks import Task

MAX_POINTS = 1000
ONE_CLASS = replace(theme.CLEAN, name="One class")
OTHER_CLASS = replace(theme.CLEAN, name="The other", colour=theme.BLUE, symbol="square")
LEFT, RIGHT = (0, 0.58), (0.68, 1)


def error_axis(task: Task, **extra: Any) -> dict[str, Any]:
    if task.classifies:
        return axis("Test error", tickformat="~%", rangemode="tozero", **extra)
    return axis("Test MSE", type="log", dtick="D2", minorloglabels="complete", **extra)


def error_text(task: Task, error: float) -> str:
    return f"{error:.1%}" if task.classifies else f"{error:#.3g}"


def rounds_animation(
    task: Task, rows: Poisoned, clean: Vector, defended: Defended, history: History
) -> Animation:
    """`clean` is the model of the unpoisoned rows, and `history` holds the defence's rounds."""
    stage = _Stage(task, rows, clean, history, defended)
    nobody, frames = np.zeros(len(rows.target), bool), []
    for number, (step, scores, before, after) in enumerate(history.replay(rows.features)):
        kept, leaving = before > 0, before > after
        figure = stage.draw(number, kept, leaving, scores, step.cut.thresholds if step.cut else ())
        if step.cut:
            name = f"Round {number + 1} of {len(history.steps) - 1}"
            said = (
                f"This fit has {(kept & rows.is_poison).sum():,} poisoned rows in it. The "
                f"{leaving.sum():,} highest scores go, of which "
                f"{(leaving & rows.is_poison).sum():,} are poison. The defence cannot see which."
            )
        else:
            name = "After the rounds"
            said = "The rounds remove a fixed share of the rows, so good rows have gone too."
        frames.append(Frame(figure, said, name, (0, 2) if step.cut else (1,), _tally(rows, kept)))
    if stage.reviewed:
        back = np.count_nonzero(defended.kept & ~history.kept)
        said = (
            "Our addition to the paper: the defended model judges every row again, and "
            f"{back:,} with no case against them come back."
        )
        figure = stage.draw(len(history.steps), defended.kept, nobody, scores, ())
        frames.append(Frame(figure, said, "Review", (), _tally(rows, defended.kept)))
    return Animation(frames, astuple(history.steps[0].algorithm), frame_ms=1800)


def _tally(rows: Poisoned, kept: Mask) -> str:
    kinds = {"Poison": rows.is_poison, "Clean rows": ~rows.is_poison}
    return "\n".join(
        f"{kind} removed: {(of & ~kept).sum():,} of {of.sum():,}" for kind, of in kinds.items()
    )


class _Stage:
    """Draws the rows in the plane where the poison does its harm, whatever their dimension."""

    def __init__(
        self, task: Task, rows: Poisoned, clean: Vector, history: History, defended: Defended
    ) -> None:
        self.task, self.rows, self.clean = task, rows, clean
        self.reviewed = not np.array_equal(defended.kept, history.kept)
        self.fits = [step.probe.estimate for step in history.steps]
        self.fits += [defended.weights] * self.reviewed
        self.centre = task.features.mean(axis=0)
        normal = unit_columns(clean[1:])
        self.plane: Matrix = normal[:, None]
        if task.classifies:
            pulled = self.fits[0][1:] if rows.is_poison.any() else np.roll(normal, 1)
            self.plane = np.column_stack([unit_columns(pulled - pulled @ normal * normal), normal])
        places = (rows.features - self.centre) @ self.plane
        self.places = places if task.classifies else np.column_stack([places, rows.target])
        margin = 0.06 * np.ptp(self.places, axis=0) + 1e-9
        self.spans = np.array(
            [self.places.min(axis=0) - margin, self.places.max(axis=0) + margin]
        ).T

    def draw(
        self, number: int, kept: Mask, leaving: Mask, scores: Vector, cuts: tuple[float, ...]
    ) -> theme.Figure:
        poison, shown = self.rows.is_poison, np.zeros(len(kept), bool)
        shown[subsample(len(kept), MAX_POINTS)] = True
        other = self.task.classifies & (self.rows.target < 0)
        clean_role = ONE_CLASS if self.task.classifies else theme.CLEAN
        kinds = [(theme.REMOVED, ~kept), (clean_role, kept & ~poison & ~other)]
        kinds += [(OTHER_CLASS, kept & ~poison & other)] * self.task.classifies
        kinds += [(theme.LEAVING, leaving), (theme.POISON, kept & poison)]
        traces = [points(role, *self.places[shown & of].T) for role, of in kinds]
        clean, now = self._line(self.clean), self._line(self.fits[number])
        traces.append(line("Clean fit", clean[0], clean[1], theme.GREEN, "dash"))
        traces.append(line("This fit", now[0], now[1], theme.PURPLE))
        traces[-1]["line"]["width"] = 4
        roots = np.sqrt(scores)
        traces += score_histogram(
            roots, [(theme.CLEAN, kept & ~poison), (theme.POISON, kept & poison)], 2
        )
        shapes = threshold_lines(np.sqrt(cuts).tolist(), roots[kept], 2)
        return theme.figure([*traces, *self._errors(number)], **self._layout(), shapes=shapes)

    def _line(self, weights: Vector) -> Matrix:
        """Two distant points of the model's line or boundary, where it meets the plane."""
        offset, slopes = weights[0] + weights[1:] @ self.centre, weights[1:] @ self.plane
        if not self.task.classifies:
            return np.array([self.spans[0], offset + slopes[0] * self.spans[0]])
        nearest = -offset * slopes / max(slopes @ slopes, 1e-12)
        reach = 2 * np.abs(self.spans).max() * unit_columns(np.r_[slopes[1], -slopes[0]])
        return np.column_stack([nearest - reach, nearest + reach])

    def _errors(self, number: int) -> list[Trace]:
        errors = [self.task.error(weights) for weights in self.fits]
        on: dict[str, Any] = {"showlegend": False, **on_panel(3)}
        across, steps = [-0.3, len(errors) - 0.7], np.arange(len(errors))
        so_far = line("Test error", steps[: number + 1], errors[: number + 1], theme.PURPLE, **on)
        return [
            # Unseen, it holds the axes still from frame to frame.
            line("", steps, errors, theme.GREY, opacity=0, hoverinfo="skip", **on),
            line("Clean fit", across, [self.task.error(self.clean)] * 2, theme.GREEN, "dash", **on),
            {**so_far, "mode": "lines+markers", "marker": {"size": 9}},
        ]

    def _layout(self) -> dict[str, Any]:
        names = ("Position along the clean fit's coefficients", "Target")
        if self.task.classifies:
            names = ("Along the clean boundary", "Across the clean boundary")
        ticks = [*map(str, range(len(self.fits) - self.reviewed)), *["review"] * self.reviewed]
        marks = {"tickvals": list(range(len(ticks))), "ticktext": ticks, "showgrid": False}
        return {
            "barmode": "overlay",
            "xaxis": axis(names[0], domain=LEFT, range=self.spans[0]),
            "yaxis": axis(names[1], range=self.spans[1]),
            "xaxis2": axis("Root of the score", domain=RIGHT, anchor="y2"),
            "yaxis2": axis("Rows", domain=(0.6, 0.95), anchor="x2", type="log", dtick=1),
            "xaxis3": axis("Rounds done", domain=RIGHT, anchor="y3", **marks),
            "yaxis3": error_axis(self.task, domain=(0, 0.42), anchor="x3"),
            "annotations": [title("Scores of the kept rows", 2)],
        }
