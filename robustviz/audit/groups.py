"""What sets a group apart from the main body, and which category column explains it."""

from dataclasses import dataclass

import numpy as np

from robustviz.audit.outline import Outline
from robustviz.audit.sampling import evenly
from robustviz.audit.table import Measurements, as_text
from robustviz.audit.wording import listing, rounded
from robustviz.records import Indices
from robustviz.tables.wording import counted

COMPARED_ROWS = 20_000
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
    """From 1: `Audit.groups[number - 1]` holds the same rows."""
    rows: Indices
    contrasts: tuple[Contrast, ...]
    """The columns that set it apart, strongest first."""
    explanation: Explanation | None
    category: str | None
    """The category of `Audit.by` within which it was found."""

    @property
    def size(self) -> int:
        return len(self.rows)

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


def describe(
    table: Measurements, number: int, rows: Indices, main: Indices, category: str | None
) -> Group:
    inside, outside = (side[evenly(len(side), COMPARED_ROWS)] for side in (rows, main))
    weight = len(main) / max(len(outside), 1) * len(inside) / len(rows)
    contrasts = _contrasts(table, inside, outside)
    return Group(number, rows, contrasts, _explanation(table, inside, outside, weight), category)


def _contrasts(table: Measurements, inside: Indices, outside: Indices) -> tuple[Contrast, ...]:
    levels = np.array([0.16, 0.5, 0.84])
    outlines = [Outline.of(table.ruler.standardise(table.take(side))) for side in (inside, outside)]
    own, other = (outline.quantiles(levels) for outline in outlines)
    spread = np.sqrt(((own[2] - own[0]) ** 2 + (other[2] - other[0]) ** 2) / 8 + 0.01)
    shifts = (own[1] - other[1]) / spread * (outlines[0].counts * outlines[1].counts > 0)
    raw = (Outline.of(table.take(side)) for side in (inside, outside))
    medians = np.array([side.ordered[np.arange(len(shifts)), side.counts // 2] for side in raw])
    strongest = np.argsort(-np.abs(shifts))[:MOST_CONTRASTS]
    return tuple(
        Contrast(table.names[j], float(medians[0, j]), float(medians[1, j]), float(shifts[j]))
        for j in strongest
        if abs(shifts[j]) >= abs(shifts[strongest[0]]) / 2
    )


def _explanation(
    table: Measurements, inside: Indices, outside: Indices, weight: float
) -> Explanation | None:
    """`weight` is the number of rows that one of `outside` stands for, per row of `inside`."""
    found = []
    for position in category_positions(table):
        cells = table.frame.iloc[np.r_[inside, outside], position]
        text = as_text(cells)
        codes, values = text.codes.astype(np.intp), text.categories
        own = np.bincount(codes[: len(inside)] + 1, minlength=len(values) + 1)[1:]
        other = weight * np.bincount(codes[len(inside) :] + 1, minlength=len(values) + 1)[1:]
        levels = [k for k in np.argsort(-own, kind="stable") if own[k] > other[k]]
        levels = levels[:MOST_NAMED_LEVELS]
        if levels and (held := own[levels].sum()) >= LEAST_OVERLAP * len(inside):
            purity = held / (held + other[levels].sum())
            names = tuple(str(values[k]) for k in levels)
            found.append(
                Explanation(
                    table.layout.all_names[position], names, held / len(inside), float(purity)
                )
            )
    found = [each for each in found if each.purity >= LEAST_OVERLAP]
    return max(found, key=lambda e: e.coverage * e.purity - len(e.values) / 100, default=None)


def category_positions(table: Measurements) -> list[int]:
    """The columns, numeric or not, whose few values each stand in several rows."""
    levels = dict(zip(table.positions, table.ruler.levels, strict=True))
    glance, found = evenly(len(table), 2000), []
    for position in range(len(table.layout.all_names)):
        if position in levels:
            is_category = 1 < levels[position] <= min(12, len(table) / 10)
        else:
            distinct = len(as_text(table.frame.iloc[glance, position]).categories)
            is_category = 1 < distinct <= min(MOST_LEVELS, len(table) / 4)
        if is_category:
            found.append(position)
    return found
