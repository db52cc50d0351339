"""The scan's two steps: fit models on a bounded sample, then judge any block of rows by them.

`scan` runs both on one frame. A table that does not fit in memory takes the same two, and gets
the same findings: the fit needs one column at a time, one number a row, and the sampled rows.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from robustviz.audit.layout import MIN_CELLS, Layout
from robustviz.audit.model import Model, fit_model
from robustviz.audit.population import Population
from robustviz.audit.sampling import evenly, sample_size, without_copies
from robustviz.audit.table import Measurements
from robustviz.records import Indices, Matrix, Vector
from robustviz.tables import TableError

# The fences need a quantile far out in the tail, so they are set on a larger sample.
SETTLING_ROWS, SETTLING_CELLS = 16_000, 200_000
# A category is scanned by itself from this many rows; smaller ones are judged by the whole table.
CATEGORY_ROWS, MOST_CATEGORIES = 20, 200


@dataclass(frozen=True)
class Part:
    """The model of one category or, if that is None, of the whole table."""

    category: str | None
    model: Model
    sample: Indices
    """The table positions of the rows that were fitted."""


@dataclass(frozen=True)
class Findings:
    parts: tuple[tuple[Part, Indices], ...]
    """Each part with the rows that it judged."""
    homes: Indices
    """For each row, its population's place in its part's model."""
    excess: Vector
    """For each row, its worst test as a multiple of the cut-off."""

    def by_population(self) -> Iterator[tuple[Part, int, Population, Indices]]:
        """Each population, with its part, its place there and the rows that it judged."""
        for part, rows in self.parts:
            homes = self.homes[rows]
            for home, population in enumerate(part.model.populations):
                yield part, home, population, rows[homes == home]


@dataclass(frozen=True)
class Scanner:
    """All that was learnt from a table. It pickles, and its size does not grow with the rows."""

    layout: Layout
    parts: tuple[Part, ...]

    @classmethod
    def fit(
        cls,
        layout: Layout,
        fingerprints: Vector,
        take: Callable[[Indices], Matrix],
        categories: pd.Categorical | None = None,
    ) -> "Scanner":
        """Fit the rows that `fingerprints` choose; `take` fetches their numbers by position."""
        has_numbers = ~np.isnan(fingerprints)
        if has_numbers.sum() < MIN_CELLS:
            raise TableError("Nearly every cell of the numeric columns is empty.")
        parts = []
        for category in _categories(layout, categories, has_numbers):
            rows = np.flatnonzero(has_numbers & (category is None or categories == category))
            parts.append(Part(category, *_fit(layout, rows, fingerprints[rows], take)))
        return cls(layout, tuple(parts))

    def judge(self, table: Measurements) -> Findings:
        """Place and test each row. No row's result depends on the others in `table`."""
        homes, excess = np.zeros(len(table), np.intp), np.zeros(len(table))
        categories, is_left, judged = table.categories(), np.ones(len(table), bool), []
        for part in self.parts:
            rows = np.flatnonzero(is_left if part.category is None else categories == part.category)
            is_left[rows] = False
            for at, judgement in table.map_blocks(part.model.judge, rows):
                homes[at], excess[at] = judgement
            judged.append((part, rows))
        return Findings(tuple(judged), homes, excess)


def _fit(
    layout: Layout, rows: Indices, fingerprints: Vector, take: Callable[[Indices], Matrix]
) -> tuple[Model, Indices]:
    """In the order of their fingerprints, any evenly spaced rows are a stratified sample."""
    d, order = len(layout.profiles), np.argsort(fingerprints)
    size = sample_size(d)
    records = rows = rows[order]
    if not layout.ruler.repeats_are_chance(len(rows)):
        records = rows[without_copies(fingerprints[order])]
    sample = records[evenly(len(records), size)]
    model = fit_model(take(sample), layout.ruler, len(records), len(records) <= size)
    wider = rows[evenly(len(rows), max(size, min(SETTLING_ROWS, SETTLING_CELLS // d)))]
    return model.settled(take(np.sort(wider)), len(rows)), sample


def _categories(
    layout: Layout, categories: pd.Categorical | None, has_numbers: np.ndarray
) -> list[str | None]:
    """The categories that get a model of their own, then None if any row is in none of them."""
    if categories is None or layout.category is None:
        return [None]
    sizes = categories[has_numbers].value_counts()
    large, name = sizes.index[sizes >= CATEGORY_ROWS].tolist(), layout.all_names[layout.category]
    if not large:
        raise TableError(f"No category of {name!r} has the {CATEGORY_ROWS} rows it needs.")
    if len(large) > MOST_CATEGORIES:
        raise TableError(f"{name!r} has more than {MOST_CATEGORIES} categories to scan by.")
    return large if categories.isin(large).all() else [*large, None]
