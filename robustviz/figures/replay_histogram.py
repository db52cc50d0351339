"""One step of a filter along its score: the histogram, and what the cut takes from it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from robustviz.figures import theme
from robustviz.figures.theme import Role, Trace, bars, line, on_panel
from robustviz.filtering.bell import Excess
from robustviz.records import Mask, Step, Vector


@dataclass(frozen=True)
class Moment:
    """A step, with every row's score and its weight before and after the cut."""

    number: int
    step: Step
    scores: Vector
    before: Vector
    after: Vector

    @property
    def leaving(self) -> Mask:
        return self.after < self.before / 2


def histogram(moment: Moment, kinds: Sequence[tuple[Role, Mask]]) -> list[Trace]:
    return [
        bars(role, moment.step.edges, _counts(moment, moment.before * of), **on_panel(2))
        for role, of in kinds
    ]


def cut_marks(moment: Moment) -> list[Trace]:
    """The outline of what the histogram loses, and the bell that decided it."""
    step = moment.step
    lost, left = _counts(moment, moment.before - moment.after), _counts(moment, moment.after)
    hatch = {"color": "rgba(0,0,0,0)", "line": {"color": theme.ORANGE, "width": 1.5}}
    hatch["pattern"] = {"shape": "/", "fgcolor": theme.ORANGE, "size": 5, "solidity": 0.45}
    heights = np.where(lost > 0, lost, np.nan)
    marks = [bars(theme.LEAVING, step.edges, heights, base=left, marker=hatch, **on_panel(2))]
    if isinstance(step.cut, Excess):
        centres, expected = (
            (step.edges[:-1] + step.edges[1:]) / 2,
            np.diff(step.cut.bell.below(step.edges)),
        )
        marks.append(
            line("Largest bell", centres, expected, theme.BLUE, showlegend=False, **on_panel(2))
        )
    return marks


def _counts(moment: Moment, weights: Vector) -> Vector:
    edges = moment.step.edges
    bins = np.searchsorted(edges[1:-1], moment.scores, side="right")
    return np.bincount(bins, weights, len(edges) - 1).astype(float)
