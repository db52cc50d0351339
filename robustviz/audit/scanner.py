"""The scan's two steps: fit models on a bounded sample, then judge any block of rows by them.

`scan` runs both on one frame, and the package `partitioned` runs both on a Dask DataFrame.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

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
    """The places, among the fingerprints given, of the rows that were fitted."""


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
    pilot_rows: int
    """The number of rows that the samples were chosen from."""

    @classmethod
    def fit(
        cls,
        layout: Layout,
        fingerprints: Vector,
        take: Callable[[list[Indices]], Iterable[Matrix]],
        categories: pd.Categorical | None = None,
    ) -> "Scanner":
        """Fit the rows that `fingerprints` choose; `take` fetches the numbers of each set of them.

        The fingerprints are those of every row, or of a fair sample of a very long table.
        """
        has_numbers = ~np.isnan(fingerprints)
        if has_numbers.sum() < MIN_CELLS:
            raise TableError("Nearly every cell of the numeric columns is empty.")
        plans, weight = {}, layout.rows / len(fingerprints)
        for category in _categories(layout, categories, has_numbers):
            rows = np.flatnonzero(has_numbers & (category is None or categories == category))
            plans[category] = _plan(layout, rows, fingerprints[rows], weight)
        taken = iter(take([rows for plan in plans.values() for rows in (plan.sample, plan.wider)]))
        parts = []
        for category, plan in plans.items():
            model = fit_model(next(taken), layout.ruler, plan.records, plan.is_small)
            parts.append(Part(category, model.settled(next(taken), plan.rows), plan.sample))
        return cls(layout, tuple(parts), len(fingerprints))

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


class _Plan(NamedTuple):
    """The rows to fit and the rows that set the fences, with how many they stand for."""

    sample: Indices
    wider: Indices
    records: int
    rows: int
    is_small: bool


def _plan(layout: Layout, rows: Indices, fingerprints: Vector, weight: float) -> _Plan:
    """In the order of their fingerprints, any evenly spaced rows are a stratified sample."""
    d, order = len(layout.profiles), np.argsort(fingerprints)
    size = sample_size(d)
    records = rows = rows[order]
    if not layout.ruler.repeats_are_chance(len(rows)):
        records = rows[without_copies(fingerprints[order])]
    sample = records[evenly(len(records), size)]
    wider = rows[evenly(len(rows), max(size, min(SETTLING_ROWS, SETTLING_CELLS // d)))]
    n = round(weight * len(records))
    return _Plan(sample, np.sort(wider), n, round(weight * len(rows)), n <= size)


def _categories(
    layout: Layout, categories: pd.Categorical | None, has_numbers: np.ndarray
) -> list[str | None]:
    """The categories that get a model of their own, then None if a row may be in none of them."""
    if categories is None or layout.category is None:
        return [None]
    sizes = categories[has_numbers].value_counts()
    large, name = sizes.index[sizes >= CATEGORY_ROWS].tolist(), layout.all_names[layout.category]
    if not large:
        raise TableError(f"No category of {name!r} has the {CATEGORY_ROWS} rows it needs.")
    if len(large) > MOST_CATEGORIES:
        raise TableError(f"{name!r} has more than {MOST_CATEGORIES} categories to scan by.")
    is_complete = len(categories) == layout.rows and categories.isin(large).all()
    return large if is_complete else [*large, None]
