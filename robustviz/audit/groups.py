"""What sets a group apart from the main body, and which category column explains it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from robustviz.audit.layout import Layout
from robustviz.audit.outline import Outline
from robustviz.audit.sampling import evenly
from robustviz.audit.table import Measurements, as_text
from robustviz.audit.wording import listing, rounded
from robustviz.records import Indices, Matrix
from robustviz.tables.wording import counted

# A group and the main body are each described by at most so many of their rows and cells.
COMPARED_ROWS, COMPARED_CELLS = 20_000, 2_000_000
GLANCED_ROWS = 2000
MOST_CONTRASTS = 3
# A column sets a group apart if their medians differ by this many sd, and half as much as any.
LEAST_SHIFT = 1.0
# A category explains a group if it holds this share of the group, and the group this share of it.
LEAST_OVERLAP = 0.8
MOST_LEVELS, MOST_NAMED_LEVELS = 60, 3


@dataclass(frozen=True)
class Contrast:
    """One column's median in a group and in the main body."""

    column: str
    inside: float
    outside: float
    shift: float
    """Their difference, in standard deviations."""

    def __str__(self) -> str:
        width = abs(self.inside - self.outside)
        if self.inside.is_integer() and self.outside.is_integer():
            width = max(width, 10)
        inside, outside = rounded(self.inside, width), rounded(self.outside, width)
        return f"{self.column} is about {inside}, against {outside}"


@dataclass(frozen=True)
class Explanation:
    """The values of a category column that go with a group."""

    column: str
    values: tuple[str, ...]
    coverage: float
    """The share of the group's rows that hold one of these values."""
    purity: float
    """The share of the rows with one of these values that are in the group."""

    def __str__(self) -> str:
        return f"{self.column} is {' or '.join(self.values)}"


@dataclass(frozen=True)
class Group:
    """Rows that depart from the main body together."""

    number: int
    """From 1: `Audit.groups[number - 1]` holds its rows."""
    size: int
    contrasts: tuple[Contrast, ...]
    """The columns that set it apart, strongest first."""
    explanation: Explanation | None
    category: str | None
    """The category of `Audit.by` within which it was found."""

    @property
    def description(self) -> str:
        """One sentence in plain text."""
        within = "" if self.category is None else f" within {self.category}"
        explained = ""
        if self.explanation:
            is_exact = self.explanation.coverage == 1
            explained = f", {'all' if is_exact else 'mostly'} where {self.explanation}"
        apart = "; ".join(map(str, self.contrasts))
        if abs(self.contrasts[0].shift) < LEAST_SHIFT:
            most = listing([contrast.column for contrast in self.contrasts])
            apart = f"no single column sets them apart, but a combination does, led by {most}"
        return f"Group {self.number} has {counted(self.size, 'row')}{within}{explained}: {apart}."


class Side(NamedTuple):
    """A group or the main body, as the rows that `compared` chooses from it."""

    size: int
    values: Matrix
    labels: dict[int, pd.Series]
    """By position, the cells of the category columns."""

    @classmethod
    def of(cls, table: Measurements, rows: Indices, size: int, categories: list[int]) -> Self:
        return cls(size, table.take(rows), {j: table.frame.iloc[rows, j] for j in categories})


def compared(size: int, layout: Layout) -> Indices:
    """Which of the rows of a group, or of the main body, stand for all."""
    return evenly(size, min(COMPARED_ROWS, COMPARED_CELLS // len(layout.profiles)))


def describe(layout: Layout, number: int, own: Side, main: Side, category: str | None) -> Group:
    contrasts = _contrasts(layout, own.values, main.values)
    return Group(number, own.size, contrasts, _explanation(layout, own, main), category)


def _contrasts(layout: Layout, inside: Matrix, outside: Matrix) -> tuple[Contrast, ...]:
    levels = np.array([0.16, 0.5, 0.84])
    outlines = [Outline.of(layout.ruler.standardise(side)) for side in (inside, outside)]
    own, other = (outline.quantiles(levels) for outline in outlines)
    spread = np.sqrt(((own[2] - own[0]) ** 2 + (other[2] - other[0]) ** 2) / 8 + 0.01)
    shifts = (own[1] - other[1]) / spread * (outlines[0].counts * outlines[1].counts > 0)
    raw = map(Outline.of, (inside, outside))
    medians = np.array([side.ordered[np.arange(len(shifts)), side.counts // 2] for side in raw])
    strongest = np.argsort(-np.abs(shifts))[:MOST_CONTRASTS]
    return tuple(
        Contrast(layout.names[j], float(medians[0, j]), float(medians[1, j]), float(shifts[j]))
        for j in strongest
        if abs(shifts[j]) >= abs(shifts[strongest[0]]) / 2
    )


def _explanation(layout: Layout, group: Side, main: Side) -> Explanation | None:
    inside, found = len(group.values), []
    # The number of rows that one of the main body's stands for, per row of the group's.
    weight = main.size / max(len(main.values), 1) * inside / group.size
    for position, cells in group.labels.items():
        text = as_text(pd.concat([cells, main.labels[position]]))
        codes, values = text.codes.astype(np.intp), text.categories
        own = np.bincount(codes[:inside] + 1, minlength=len(values) + 1)[1:]
        other = weight * np.bincount(codes[inside:] + 1, minlength=len(values) + 1)[1:]
        levels = [k for k in np.argsort(-own, kind="stable") if own[k] > other[k]]
        levels = levels[:MOST_NAMED_LEVELS]
        if levels and (held := own[levels].sum()) >= LEAST_OVERLAP * inside:
            purity = float(held / (held + other[levels].sum()))
            names = tuple(str(values[k]) for k in levels)
            found.append(Explanation(layout.all_names[position], names, held / inside, purity))
    found = [each for each in found if each.purity >= LEAST_OVERLAP]
    return max(found, key=lambda e: e.coverage * e.purity - len(e.values) / 100, default=None)


def glanced_rows(layout: Layout) -> Indices:
    return evenly(layout.rows, GLANCED_ROWS)


def category_positions(layout: Layout, glance: Callable[[int], pd.Series]) -> list[int]:
    """The columns, numeric or not, whose few values each stand in several rows."""
    levels, found = dict(zip(layout.profiles, layout.ruler.levels, strict=True)), []
    for position in range(len(layout.all_names)):
        if position in levels:
            is_category = 1 < levels[position] <= min(12, layout.rows / 10)
        else:
            distinct = len(as_text(glance(position)).categories)
            is_category = 1 < distinct <= min(MOST_LEVELS, layout.rows / 4)
        if is_category:
            found.append(position)
    return found
