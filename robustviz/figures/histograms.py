"""A histogram of scores, and the cuts on it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from robustviz.figures import theme
from robustviz.figures.theme import Role, Trace, bars, on_panel
from robustviz.records import Mask, Vector

BINS = 50


def score_histogram(scores: Vector, kinds: Sequence[tuple[Role, Mask]], panel: int) -> list[Trace]:
    """One set of bars for each kind of row, on common bins."""
    counted = scores[np.any([rows for _, rows in kinds], axis=0)]
    low, width = counted.min(), max(np.ptp(counted), 1e-9 * np.abs(counted).max()) or 1
    edges = low + width * np.linspace(0, 1 + 1e-6, BINS + 1)
    return [
        bars(role, edges, np.histogram(scores[rows], edges)[0], **on_panel(panel))
        for role, rows in kinds
    ]


def threshold_lines(
    cuts: Sequence[float], scores: Vector, panel: int, tall: bool = False
) -> list[dict[str, Any]]:
    """A dashed line at each cut that falls among the scores; if `tall`, up the whole figure."""
    style = {"type": "line", "line": {"color": theme.ORANGE, "width": 2, "dash": "dash"}}
    reach = "paper" if tall else f"y{panel} domain"
    place = {"xref": f"x{panel}", "y0": 0, "y1": 1, "yref": reach}
    among = [cut for cut in cuts if scores.min() <= cut <= scores.max()]
    return [{"x0": cut, "x1": cut, **place, **style} for cut in among]
