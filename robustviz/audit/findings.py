"""Fit a model to a table, or to each of its categories, and judge every row block by block."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from robustviz.audit.model import Model, fit_model
from robustviz.audit.population import Population
from robustviz.audit.sampling import canonical_order, evenly, take_rows
from robustviz.audit.table import Measurements
from robustviz.moments import blocks
from robustviz.records import Indices, Matrix, Vector
from robustviz.tables import TableError

# The sample has this many rows for each column, within these bounds. More rows find fainter
# groups and measure tails better, and the fit's time grows with them.
SAMPLE_ROWS_PER_COLUMN, SAMPLE_ROWS = 100, (2000, 5000)
# The fences need a quantile far out in the tail, so they are set on a larger sample.
SETTLING_ROWS, SETTLING_CELLS = 16_000, 200_000
# A category is scanned by itself from this many rows; smaller ones are judged by the whole table.
CATEGORY_ROWS, MOST_CATEGORIES = 20, 200


@dataclass(frozen=True)
class Part:
    """Some rows of the table, and the model that judged them."""

    rows: Indices
    model: Model
    sample: Indices
    category: str | None = None


@dataclass(frozen=True)
class Findings:
    parts: tuple[Part, ...]
    homes: Indices
    """For each row, its population's place in its part's model."""
    excess: Vector
    """For each row, its worst test as a multiple of the cut-off."""

    def by_population(self) -> Iterator[tuple[Part, int, Population, Indices]]:
        """Each population, with its part, its place there and the rows that it judged."""
        for part in self.parts:
            homes = self.homes[part.rows]
            for home, population in enumerate(part.model.populations):
                yield part, home, population, part.rows[homes == home]


def find(table: Measurements, category: int | None) -> Findings:
    everything = np.arange(len(table))
    prints = np.concatenate(
        [
            table.ruler.fingerprints(table.ruler.standardise(values))
            for _, values in in_blocks(table, everything)
        ]
    )
    parts = []
    for name, rows, fitted in _categories(table, category):
        model, sample = _fit(table, fitted, prints[fitted])
        parts.append(Part(rows, model, sample, name))

    homes, excess = np.zeros(len(table), np.intp), np.zeros(len(table))
    for part in parts:
        for at, values in in_blocks(table, part.rows):
            homes[at], excess[at] = part.model.judge(values)
    return Findings(tuple(parts), homes, excess)


def in_blocks(table: Measurements, rows: Indices) -> Iterator[tuple[Indices | slice, Matrix]]:
    """Sorted rows a block at a time, each with its numbers, so that memory stays bounded."""
    for block in blocks(len(rows), len(table.numbers)):
        at = block if len(rows) == len(table) else rows[block]
        yield at, table.take(at)


def _fit(table: Measurements, rows: Indices, prints: Vector) -> tuple[Model, Indices]:
    d = len(table.numbers)
    size = int(np.clip(SAMPLE_ROWS_PER_COLUMN * d, *SAMPLE_ROWS))
    thin_copies = not table.ruler.repeats_are_chance(len(rows))
    order = rows[canonical_order(prints, thin_copies)]
    sample = order[evenly(len(order), size)]
    values = table.take(sample)
    has_numbers = np.flatnonzero(~np.isnan(values).all(axis=1))
    if len(has_numbers) < 2:
        raise TableError("Nearly every cell of the numeric columns is empty.")
    model = fit_model(take_rows(values, has_numbers), table.ruler, len(rows), len(order) <= size)
    wider = np.sort(order[evenly(len(order), max(size, min(SETTLING_ROWS, SETTLING_CELLS // d)))])
    return model.settled(table.take(wider), len(order)), sample[has_numbers]


def _categories(
    table: Measurements, category: int | None
) -> Iterator[tuple[str | None, Indices, Indices]]:
    """Each category's name, its rows, and the rows from which its model is fitted."""
    everything = np.arange(len(table))
    if category is None:
        yield None, everything, everything
        return
    codes, names = pd.factorize(table.frame.iloc[:, category].map(str, na_action="ignore"), True)
    has_numbers = np.zeros(len(table), bool)
    for column in table.numbers:
        has_numbers |= ~np.isnan(column.cells)
    sizes = np.bincount(codes[has_numbers & (codes >= 0)], minlength=len(names))
    large = np.flatnonzero(sizes >= CATEGORY_ROWS)
    column_name = table.all_names[category]
    if not len(large):
        raise TableError(f"No category of {column_name!r} has the {CATEGORY_ROWS} rows it needs.")
    if len(large) > MOST_CATEGORIES:
        raise TableError(f"{column_name!r} has more than {MOST_CATEGORIES} categories to scan by.")
    for code in large:
        rows = np.flatnonzero(codes == code)
        yield str(names[code]), rows, rows
    if len(others := np.flatnonzero(~np.isin(codes, large))):
        yield None, others, everything
