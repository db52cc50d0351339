"""A model of a table: fitted on a bounded sample, it then judges any block of rows by itself."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from robustviz.audit.doubt import draw_line
from robustviz.audit.gaussian import Gaussian
from robustviz.audit.population import Population, without_piles
from robustviz.audit.sampling import Census, Ruler, take_rows
from robustviz.audit.search import Search, search_groups
from robustviz.records import Indices, Matrix, Vector

# A group gets a fit of its own from this many rows, and this many for each column.
OWN_FIT_ROWS, OWN_FIT_ROWS_PER_COLUMN = 30, 3
# A clump of far rows under this size is a few outliers that look alike, and not a population.
CLUMP_ROWS, CLUMP_SHARE = 8, 0.015
# In a small table the bound is looser, since a few look-alike outliers are a large share of it.
SMALL_TABLE, SMALL_TABLE_CLUMP = 120, 20
# Clumps that together fill this share of a table are its structure.
ALL_CLUMPS_SHARE = 0.4
# A row with gaps joins a group only if its cells are this many times likelier there.
GAP_ODDS = 10
# An odd row moves to another population if it is within this share of the cut-off there.
AT_HOME = 0.8


class Judgement(NamedTuple):
    homes: Indices
    """The population by which each row is judged."""
    excess: Vector
    """Each row's worst test as a multiple of its cut-off."""


@dataclass(frozen=True)
class Model:
    ruler: Ruler
    search: Search | None
    populations: tuple[Population, ...]
    """The main body, then one for each cut of the search."""
    is_group: tuple[bool, ...]
    """False for the main body, and for a clump of outliers."""
    shapes: tuple[Gaussian, ...]
    """A plain Gaussian for each population, which places the rows that have gaps."""
    is_small: bool
    """Whether the sample was the whole table, so that each row pulled on its own fit."""

    @property
    def real_populations(self) -> list[int]:
        """The main body and the groups, but no clump."""
        return [home for home, is_group in enumerate(self.is_group) if is_group or not home]

    def judge(self, values: Matrix) -> Judgement:
        """Place and test rows given in the table's own units, with NaN for gaps."""
        rows = self.ruler.standardise(values)
        prints = self.fingerprints(rows)
        if len(self.populations) == 1:
            return Judgement(np.zeros(len(rows), np.intp), self.populations[0].excess(rows, prints))
        homes, excess = self._place(rows), np.empty(len(rows))
        for home in range(len(self.populations)):
            at = np.flatnonzero(homes == home)
            excess[at] = self._excess(home, rows, prints, at)
        # The cuts are flat and the populations are not: an odd row may belong across one.
        odd = np.flatnonzero(excess > 1)
        odd = odd[np.isin(homes[odd], self.real_populations)]
        for other in self.real_populations:
            at = odd[(excess[odd] > 1) & (homes[odd] != other)]
            there = self._excess(other, rows, prints, at)
            fits = there < AT_HOME
            homes[at[fits]], excess[at[fits]] = other, there[fits]
        return Judgement(homes, excess)

    def settled(self, values: Matrix, n: int) -> "Model":
        """This model with its fences set by a larger sample than the fit's, of n rows in all."""
        rows = self.ruler.standardise(values)
        prints, homes, tested = self.fingerprints(rows), self._place(rows), []
        for home, population in enumerate(self.populations):
            if len(at := np.flatnonzero(homes == home)):
                own = take_rows(rows, at), None if prints is None else prints[at]
                tested.append(population.tested(*own))
        line = draw_line(tested, n)
        return replace(self, populations=tuple(each.up_to(line) for each in self.populations))

    def fingerprints(self, rows: Matrix) -> Vector | None:
        return self.ruler.fingerprints(rows) if self.is_small else None

    def _excess(self, home: int, rows: Matrix, prints: Vector | None, at: Indices) -> Vector:
        if not len(at):
            return np.empty(0)
        own_prints = None if prints is None else prints[at]
        return self.populations[home].excess(take_rows(rows, at), own_prints)

    def _place(self, rows: Matrix) -> Indices:
        if self.search is None or not self.search.cuts:
            return np.zeros(len(rows), np.intp)
        homes = self.search.sides(rows)
        searched = rows.T[self.search.columns].T
        gappy = np.flatnonzero(np.isnan(searched).any(axis=1))
        if len(gappy) and self.shapes:
            surprise = np.array(
                [shape.surprise(searched[gappy]) - 2 * np.log(shape.size) for shape in self.shapes]
            )
            surprise[0] -= 2 * np.log(GAP_ODDS)
            surprise[1:][~np.array(self.is_group[1:])] = np.inf
            homes[gappy] = surprise.argmin(axis=0)
        return homes


def fit_model(values: Matrix, ruler: Ruler, n: int, is_small: bool) -> Model:
    """Fit a canonical sample of a table that has n rows."""
    sample = ruler.standardise(values)
    prints, search = ruler.fingerprints(sample), search_groups(sample)
    sides = np.zeros(len(sample), np.intp)
    if search:
        sides[:] = search.sides(sample)
        sides[search.seats] = search.trace.removed_at + 1
        if search.cuts and len(search.seats) < len(sample):
            sides[np.setdiff1d(np.arange(len(sample)), search.seats)] = -1
    whole, cuts = len(sample) if is_small else n, search.cuts if search else 0

    def fit(side: int) -> Population:
        rows, own = take_rows(sample, sides == side), prints[sides == side]
        if not ruler.repeats_are_chance(n):
            rows, own = without_piles(rows, own)
        size = round(whole * len(rows) / len(sample))
        census = Census(size, whole, side > 0, cuts > 0, own if is_small else None)
        return Population.fit(rows, census)

    main = fit(0)
    populations, is_group = [main], [False]
    may_be_clump = np.mean(sides > 0) < ALL_CLUMPS_SHARE
    for side in range(1, 1 + cuts):
        members = take_rows(sample, sides == side)
        distinct = len(np.unique(prints[sides == side]))
        is_far = bool(np.median(main.for_suspects().excess(members, None)) > 1)
        is_clump = may_be_clump and _is_clump(len(members), len(sample)) and is_far
        is_group.append(not is_clump and (is_far or len(members) >= CLUMP_ROWS))
        if not is_group[-1]:
            populations.append(main.for_suspects())
        elif distinct >= max(OWN_FIT_ROWS, OWN_FIT_ROWS_PER_COLUMN * sample.shape[1]):
            populations.append(fit(side))
        else:
            populations.append(main.moved_to(members))
    return Model(ruler, search, tuple(populations), tuple(is_group), _shapes(search), is_small)


def _is_clump(size: int, n: int) -> bool:
    if n < SMALL_TABLE:
        return size < min(SMALL_TABLE_CLUMP, n / 3)
    return size < max(CLUMP_ROWS, CLUMP_SHARE * n)


def _shapes(search: Search | None) -> tuple[Gaussian, ...]:
    if search is None or not search.cuts or search.components:
        return ()
    sides, d = search.trace.removed_at + 1, search.data.shape[1]
    parts = [search.data[sides == side] for side in range(search.cuts + 1)]
    # A small group's covariance is mostly noise, so it leans on the main body's variances.
    variances = parts[0].var(axis=0)
    return tuple(Gaussian.fit(part, variances * d / (d + len(part)) / 4) for part in parts)
