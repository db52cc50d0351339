"""The four panels of one step of a filter: points, histogram, spectrum and error."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from robustviz.figures import theme
from robustviz.figures.histograms import threshold_lines
from robustviz.figures.marks import mark
from robustviz.figures.replay_histogram import Moment, cut_marks, histogram
from robustviz.figures.theme import Figure, Role, Trace, axis, line, on_panel, points
from robustviz.moments import eigenpairs, subsample
from robustviz.records import Mask, Matrix, Sample, Step, Vector
from robustviz.studies.progress import Progress

# More points than this make a step slow to draw, and no clearer.
MAX_POINTS = 1200
MAX_LEAVING = 300
LEFT, RIGHT = (0, 0.58), (0.68, 1)


@dataclass(frozen=True)
class Panels:
    data: Matrix
    names: Sequence[str]
    sample: Sample | None
    progress: Progress | None

    @property
    def flat(self) -> bool:
        return self.data.shape[1] == 2

    @property
    def kinds(self) -> list[tuple[Role, Mask]]:
        if self.sample is None:
            return [(replace(theme.CLEAN, name="Kept"), np.ones(len(self.data), bool))]
        return [(theme.CLEAN, ~self.sample.is_outlier), (theme.OUTLIER, self.sample.is_outlier)]

    def draw(self, moment: Moment) -> tuple[Figure, Figure]:
        """The figure as the rule looks, and as it cuts."""
        shown = np.union1d(subsample(len(self.data), MAX_POINTS), _some(moment.leaving))
        place = self._plane(moment, shown)
        x, y = place(self.data[shown]).T
        kept, leaving = moment.before[shown] > 0, moment.leaving[shown]
        rows = [points(theme.REMOVED, x[~kept], y[~kept])]
        rows += [points(role, x[kept & of[shown]], y[kept & of[shown]]) for role, of in self.kinds]
        marks = [*self._marks(moment.step, place), *histogram(moment, self.kinds)]
        marks += [*self._spectrum(moment.step), *self._errors(moment.number)]
        layout = self._layout(moment, _span(x[kept]), _span(y[kept]))
        layout["annotations"] = self._arrow(moment, place) + self._thinning_note(len(shown))

        rings = points(theme.LEAVING, x[leaving], y[leaving])
        look = theme.figure([*rows, *marks], **layout)
        cut = theme.figure([*rows, rings, *marks, *cut_marks(moment)], **layout)
        cuts = moment.step.cut.thresholds if moment.step.cut else ()
        cut["layout"]["shapes"] = threshold_lines(cuts, moment.step.edges, 2, tall=not self.flat)
        return look, cut

    def _plane(self, moment: Moment, shown: np.ndarray) -> Callable[[Matrix], Matrix]:
        """Maps rows to the picture: the score, and the main direction that it does not explain."""
        if self.flat:
            return lambda rows: rows
        shown = shown[moment.before[shown] > 0]
        centre = self.data[shown].mean(axis=0)
        centred, scores = (
            self.data[shown] - centre,
            moment.scores[shown] - moment.scores[shown].mean(),
        )
        unit = centred.std(axis=0) + 1e-300
        slope = scores @ centred / (scores @ scores + 1e-300)
        rest = (centred - np.outer(scores, slope)) / unit
        across = eigenpairs(rest.T @ rest)[1][:, 0] / unit
        middle, score = moment.scores[shown].mean(), moment.step.probe.score

        def place(rows: Matrix) -> Matrix:
            along = score(rows)
            return np.column_stack(
                [along, (rows - centre - np.outer(along - middle, slope)) @ across]
            )

        return place

    def _marks(self, step: Step, place: Callable[[Matrix], Matrix]) -> list[Trace]:
        marked = [(theme.ESTIMATE, step.probe.estimate)]
        if self.sample:
            marked.insert(0, (theme.TRUTH, self.sample.location))
        return [mark(role, place(point[None])[0]) for role, point in marked]

    def _arrow(self, moment: Moment, place: Callable[[Matrix], Matrix]) -> list[dict[str, Any]]:
        """The suspicious direction, two standard deviations long."""
        probe = moment.step.probe
        if probe.direction is None:
            return []
        along = (self.data[_some(moment.before > 0)] - probe.estimate) @ probe.direction
        ends = place(probe.estimate + np.outer([0, 2 * along.std()], probe.direction))
        if not self.flat:
            ends[1, 1] = ends[0, 1]
        (tail_x, tail_y), (x, y) = ends.tolist()
        style = {"arrowcolor": theme.ESTIMATE.colour, "arrowwidth": 3, "arrowhead": 2, "text": ""}
        label = {"text": "<b><i>v</i></b>", "showarrow": False, "yshift": 16, "font": {"size": 20}}
        return [
            {"x": x, "y": y, "ax": tail_x, "ay": tail_y, "axref": "x", "ayref": "y", **style},
            {"x": x, "y": y, **label},
        ]

    def _thinning_note(self, shown: int) -> list[dict[str, Any]]:
        if shown == len(self.data):
            return []
        corner = {"xref": "x domain", "yref": "y domain", "x": 0, "y": 0, "showarrow": False}
        return [{"text": f"{shown:,} of {len(self.data):,} rows drawn", "opacity": 0.6, **corner}]

    def _spectrum(self, step: Step) -> list[Trace]:
        values, bound = step.probe.spectrum, step.probe.bound
        colours = [theme.ORANGE if value > bound else theme.GREY for value in values]
        style = {"marker": {"color": colours}, "showlegend": False, **on_panel(3)}
        ranks, across = np.arange(1, len(values) + 1), [0.5, len(values) + 0.5]
        return [
            {"type": "bar", "name": step.probe.measure, "x": ranks, "y": values, **style},
            _labelled(line("Stop bound", across, [bound] * 2, theme.BLUE, "dash", **on_panel(3))),
        ]

    def _errors(self, number: int) -> list[Trace]:
        if self.progress is None:
            return []
        errors, bounds = self.progress.errors[: number + 1], self.progress.bounds[: number + 1]
        steps, across = np.arange(1, number + 2), [0.6, len(self.progress.errors) + 0.4]
        oracle = line("Clean rows' mean", across, [self.progress.oracle] * 2, theme.GREEN, "dot")
        side = "left" if 2 * number >= len(self.progress.errors) else "right"
        bound = line(f"Lemma's bound {bounds[-1]:.3g}", steps, bounds, theme.BLUE, "dash")
        error = line(f"Error {errors[-1]:.3g}", steps, errors, theme.ESTIMATE.colour)
        curves = [
            _labelled(oracle, "bottom left"),
            _labelled(bound, f"top {side}", "lines+markers"),
            _labelled(error, f"top {side}", "lines+markers"),
        ]
        return [{**curve, **on_panel(4)} for curve in curves]

    def _layout(self, moment: Moment, x_span: list[float], y_span: list[float]) -> dict[str, Any]:
        probe, scores = moment.step.probe, _span(moment.step.edges)
        if self.flat:
            x = axis(self.names[0], range=x_span)
            y = axis(self.names[1], range=y_span, **({"scaleanchor": "x"} if self.sample else {}))
        else:
            x = axis("", range=scores, showticklabels=False, matches="x2")
            y = axis("Widest other direction", range=y_span)
        top, ranks = max(probe.spectrum[0], probe.bound) * 1.2, np.arange(len(probe.spectrum)) + 1
        layout: dict[str, Any] = {
            "barmode": "stack",
            "uirevision": moment.number,
            "xaxis": {**x, "domain": LEFT},
            "yaxis": {**y, "domain": (0.42 if self.flat else 0.32, 1)},
            "xaxis2": axis(probe.score.label, domain=LEFT, anchor="y2", range=scores),
            "yaxis2": axis("Rows", domain=(0, 0.27), anchor="x2"),
            "xaxis3": axis("Rank", domain=RIGHT, anchor="y3", showgrid=False, tickvals=ranks),
            "yaxis3": axis(probe.measure, anchor="x3", range=(0, top)),
        }
        layout["yaxis3"]["domain"] = (0.58 if self.progress else 0, 1)
        if self.progress:
            count = len(self.progress.errors)
            heights = np.r_[self.progress.errors, self.progress.bounds, self.progress.oracle]
            span = np.log10([heights.min() / 2.5, heights.max() * 2])
            layout["xaxis4"] = axis(
                "Step", domain=RIGHT, anchor="y4", range=(0.6, count + 0.4), dtick=-(-count // 8)
            )
            layout["yaxis4"] = axis("Error", domain=(0, 0.42), anchor="x4", type="log", range=span)
            layout["yaxis4"].update(
                dtick="D2" if np.ptp(span) < 2.5 else 1, minorloglabels="complete"
            )
        return layout


def _labelled(curve: Trace, position: str = "top left", mode: str = "lines") -> Trace:
    """A curve with its name at its last point, not in the legend."""
    names = [""] * (len(curve["x"]) - 1) + [curve["name"]]
    text = {"text": names, "textposition": position, "mode": f"{mode}+text", "cliponaxis": False}
    return {**curve, **text, "showlegend": False, "hoverinfo": "y"}


def _some(rows: Mask) -> np.ndarray:
    positions = np.flatnonzero(rows)
    return positions[subsample(len(positions), MAX_LEAVING)]


def _span(values: Vector) -> list[float]:
    margin = 0.05 * np.ptp(values) or 1.0
    return [float(values.min() - margin), float(values.max() + margin)]
