"""What the scan of a Dask DataFrame found. Only counts and a few rows come to this process."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial, reduce

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
from dask.dataframe.dispatch import concat
from dask.dataframe.utils import make_meta

from robustviz.audit.groups import Group, Side, compared, describe, glanced_rows
from robustviz.audit.impact import Impact, impact_of, paired_columns
from robustviz.audit.layout import Layout
from robustviz.audit.partitioned.blocks import Flagged, Judge
from robustviz.audit.partitioned.columns import ColumnReader
from robustviz.audit.partitioned.partitions import Job, Partitions, compute, in_rounds, split
from robustviz.audit.result import check_sensitivity
from robustviz.audit.scanner import CATEGORY_ROWS, Scanner
from robustviz.audit.summary import WORST_ROWS, Overview, Remarks
from robustviz.records import Indices


class PartitionedAudit(Overview):
    """Like `Audit`, less what has an entry for every row: that comes from `to_frame`, lazily.

    The counts are known at once. Anything else reads the table again when it is first used.
    """

    def __init__(self, table: Partitions, scanner: Scanner, sensitivity: float) -> None:
        check_sensitivity(sensitivity)
        self._table, self._scanner, self.sensitivity = table, scanner, sensitivity
        self._judge = Judge(scanner, sensitivity)
        self._tallies = table.map(self._judge.tally)
        # Row k has the number of each population's members that lie before partition k.
        members = np.array([tally.members for tally in self._tallies])
        self._edges = np.vstack([0 * members[0], members.cumsum(axis=0)])

    def __len__(self) -> int:
        return len(self._table)

    @property
    def frame(self) -> dd.DataFrame:
        """The table as it was given."""
        return self._table.frame

    @property
    def outlier_count(self) -> int:
        return sum(tally.outliers for tally in self._tallies)

    @property
    def group_sizes(self) -> list[int]:
        return [int(self._edges[-1, place]) for place, _, _ in self._groups]

    @property
    def outliers(self) -> Indices:
        """The rows that are odd on their own, in the table's order."""
        return np.concatenate([found.outliers for found in self._flagged])

    @property
    def outlier_reasons(self) -> list[str]:
        return [reason for found in self._flagged for reason in found.reasons]

    @property
    def groups(self) -> list[Indices]:
        """Sets of rows that depart from the bulk together, largest first; no outlier is in one."""
        pieces = zip(*(found.groups for found in self._flagged), strict=True)
        return [np.concatenate(rows) for rows in pieces]

    @cached_property
    def notes(self) -> list[str]:
        if self._scanner.pilot_rows == len(self):
            return super().notes
        pilot = f"{self._scanner.pilot_rows:,} rows from all over the table"
        return [*super().notes, f"What is ordinary was learnt from {pilot}; every row was judged."]

    @cached_property
    def group_details(self) -> list[Group]:
        """For each of `groups`, the columns that set it apart and a category that explains it."""
        return list(self._described())

    @cached_property
    def worst(self) -> pd.DataFrame:
        """The 20 worst outliers as `to_frame` has them, worst first and indexed by position."""
        severities = np.concatenate([tally.severities for tally in self._tallies])
        rows = np.concatenate([tally.worst for tally in self._tallies])
        rows = rows[np.argsort(-severities, kind="stable")[:WORST_ROWS]]
        found = self._table.map(self._judge.marked, np.sort(rows))
        marked = concat(found) if found else self._no_rows(self._judge.marked)
        return marked.set_axis(np.sort(rows)).loc[rows]

    @cached_property
    def impact(self) -> Impact:
        """Means, spreads and correlations with and without the outliers."""
        paired = paired_columns(np.max([tally.farthest for tally in self._tallies], axis=0))
        return impact_of(self.columns, *self._table.total(partial(self._judge.sums, paired)))

    def with_sensitivity(self, sensitivity: float) -> "PartitionedAudit":
        """What `scan` gives at another sensitivity, in one pass."""
        return PartitionedAudit(self._table, self._scanner, float(sensitivity))

    def to_frame(self) -> dd.DataFrame:
        """The input's rows and columns with verdict, score and reason added, not yet computed."""
        return self._lazily(self._informed.marked)

    def without_outliers(self) -> dd.DataFrame:
        """The input less its outliers, not yet computed. Groups stay."""
        return self._lazily(self._judge.cleaned)

    @property
    def _layout(self) -> Layout:
        return self._scanner.layout

    @property
    def _remarks(self) -> Remarks:
        return reduce(Remarks.joined, (tally.remarks for tally in self._tallies))

    @property
    def _least_category(self) -> int:
        return round(CATEGORY_ROWS * len(self) / self._scanner.pilot_rows)

    @cached_property
    def _glances(self) -> ColumnReader:
        unused = [j for j in range(len(self._layout.all_names)) if j not in self._layout.profiles]
        return ColumnReader(self._table, unused, glanced_rows(self._layout))

    def _glance(self, position: int) -> pd.Series:
        return self._glances(position)

    @cached_property
    def _groups(self) -> list[tuple[int, int, str | None]]:
        """Largest first: the places of its population and of its main body, and its category."""
        found, main, sizes = [], 0, self._edges[-1]
        for part in self._scanner.parts:
            places = main + np.flatnonzero(part.model.is_group)
            found += [(int(place), main, part.category) for place in places if sizes[place]]
            main += len(part.model.populations)
        return sorted(found, key=lambda group: -sizes[group[0]])

    def _described(self) -> Iterator[Group]:
        layout, sizes = self._layout, self._edges[-1].tolist()
        cells = 2 * len(compared(len(self), layout)) * len(layout.profiles)
        for run in in_rounds([cells] * len(self._groups)):
            groups = self._groups[run]
            sides = self._sides({place for group in groups for place in group[:2]}, sizes)
            for number, (place, main, category) in enumerate(groups, run.start + 1):
                yield describe(layout, number, sides[place], sides[main], category)

    def _sides(self, places: set[int], sizes: list[int]) -> dict[int, Side]:
        ranks = [split(compared(sizes[k], self._layout), self._edges[:, k]) for k in places]
        wanted = [dict(zip(places, own, strict=True)) for own in zip(*ranks, strict=True)]
        labels = self._category_positions
        found = compute(self._table.tasks(partial(self._judge.sides, labels), wanted))
        return {k: _joined([pieces[k] for pieces in found]) for k in places}

    @cached_property
    def _informed(self) -> Judge:
        places = (place for place, _, _ in self._groups)
        known = tuple(zip(places, self.group_details, strict=True))
        return replace(self._judge, known_groups=known)

    @cached_property
    def _flagged(self) -> list[Flagged]:
        return self._table.map(self._informed.flagged)

    def _no_rows(self, job: Job[pd.DataFrame]) -> pd.DataFrame:
        return job(make_meta(self.frame), np.arange(0))

    def _lazily(self, job: Job[pd.DataFrame]) -> dd.DataFrame:
        tasks, divisions = self._table.tasks(job), self._table.divisions
        with dask.config.set({"dataframe.convert-string": False}):  # cells come back as they were
            return dd.from_delayed(tasks, self._no_rows(job), divisions, verify_meta=False)


def _joined(pieces: list[Side]) -> Side:
    labels = {j: concat([piece.labels[j] for piece in pieces]) for j in pieces[0].labels}
    values = np.vstack([piece.values for piece in pieces])
    return Side(sum(piece.size for piece in pieces), values, labels)
