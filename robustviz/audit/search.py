"""Run the group rule on a table's sample, and place any row on its side of the cuts."""

from dataclasses import dataclass

import numpy as np

from robustviz.audit.features import Components, Unskew
from robustviz.audit.gaussian import fill_gaps, rows_to_fit
from robustviz.audit.outline import FEW_LEVELS, Outline
from robustviz.filtering.groups import GroupRule
from robustviz.filtering.loop import run_filter
from robustviz.moments import Rows
from robustviz.records import Indices, Mask, Matrix, Trace

# Each further group costs one more search.
MOST_GROUPS = 5
# The main body keeps at least this share of the rows.
LEAST_MAIN_SHARE = 0.25


@dataclass(frozen=True)
class Search:
    columns: Indices
    components: Components | None
    trace: Trace
    data: Matrix
    """The matrix that the filter ran on."""
    seats: Indices
    """The place of each of its rows in the sample."""

    @property
    def cuts(self) -> int:
        return len(self.trace.steps) - 1

    def sides(self, rows: Matrix) -> Indices:
        """For each row, 1 + the step that cuts it off, or 0. A row with gaps gets 0."""
        sides = np.zeros(len(rows), np.intp)
        if self.cuts:
            data = rows.T[self.columns].T
            data = self.components(data) if self.components else data
            for turn, step in reversed(list(enumerate(self.trace.steps[:-1], 1))):
                assert step.cut is not None
                sides[step.cut.survival(step.probe.score(data)) == 0] = turn
            sides[np.isnan(data).any(axis=1)] = 0
        return sides


def search_groups(sample: Matrix) -> Search | None:
    """None if no column is continuous."""
    outline = Outline.of(sample)
    # Columns with few levels would fake valleys.
    columns = outline.continuous(min(FEW_LEVELS, max(2, len(sample) // 10)))
    if not len(columns):
        return None
    data, components, resolution = sample[:, columns], None, outline.only(columns).resolution
    if Components.are_needed(*data.shape):
        components = Components.fit(data)
        data = components(data)
    seats = np.flatnonzero(rows_to_fit(data))
    if not len(seats):
        return None
    data = np.ascontiguousarray(fill_gaps(data[seats]))
    rule = GroupRule() if components else GroupRule(resolution, _straighten)
    trace = run_filter(Rows(data), rule, max_steps=MOST_GROUPS, min_share=LEAST_MAIN_SHARE)
    return Search(columns, components, trace, data, seats)


def _straighten(rows: Matrix, is_bulk: Mask) -> Matrix | None:
    unskew = Unskew.fit(Outline.of(rows[is_bulk]))
    return unskew(rows) if unskew.bend.any() else None
