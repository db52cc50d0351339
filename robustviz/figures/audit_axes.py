"""Axes for a table that nobody has seen: names of any length, and values of any size."""

import textwrap
from dataclasses import dataclass
from typing import Any

import numpy as np

from robustviz.figures.theme import plain
from robustviz.records import Vector

# Values are drawn no farther out than this, so that their squares stay finite.
LARGEST = 1e150
# In standard deviations: far enough to keep the bulk and most groups in proportion.
EARLIEST_BEND = 10.0


def short(name: str, width: int = 30) -> str:
    """A user's text, cut to fit an axis."""
    return plain(name if len(name) <= width else name[: width - 1] + "…")


def wrapped(text: str, width: int = 36, lines: int = 2) -> str:
    return "<br>".join(map(plain, textwrap.wrap(text, width, max_lines=lines, placeholder="…")))


@dataclass(frozen=True)
class Squeeze:
    """Linear up to `bend` and logarithmic beyond, so one wild row does not shrink the rest."""

    bend: float
    farthest: float

    @classmethod
    def of(cls, values: Vector, bend: float) -> "Squeeze":
        bend = max(bend, EARLIEST_BEND)
        farthest = float(np.abs(np.nan_to_num(values)).clip(max=LARGEST).max(initial=0))
        return cls(bend if farthest > 3 * bend else np.inf, farthest)

    def __call__(self, values: Vector) -> Vector:
        if np.isinf(self.bend):
            return values
        size = np.abs(values).clip(max=LARGEST)
        # The farthest row lands at no more than three times the bend.
        slope = min(1.0, 2 / np.log(self.farthest / self.bend))
        beyond = self.bend * slope * np.log(np.maximum(size / self.bend, 1))
        return np.sign(values) * (np.minimum(size, self.bend) + beyond)

    @property
    def ticks(self) -> dict[str, Any]:
        """Axis settings that label the squeezed axis with the true values."""
        if np.isinf(self.bend):
            return {}
        powers = 10.0 ** np.arange(1, int(np.log10(self.farthest)) + 1)
        round_sizes = np.outer(powers, [1, 2, 5]).ravel()
        # The round number nearest to each of a few evenly spaced places.
        places = self.bend * np.array([1, 1.8, 2.7])
        sizes = np.unique(round_sizes[np.abs(self(round_sizes) - places[:, None]).argmin(axis=1)])
        values = np.r_[-sizes[::-1], 0, sizes]
        return {"tickvals": self(values).tolist(), "ticktext": [f"{value:g}" for value in values]}
