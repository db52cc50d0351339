"""What a scan found. Whatever takes time beyond the verdicts is worked out on first use."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from robustviz.audit import views
from robustviz.audit.groups import Group, Side, compared, describe, glanced_rows
from robustviz.audit.impact import Impact, impact
from robustviz.audit.layout import Layout
from robustviz.audit.ranking import percentiles, severities
from robustviz.audit.reasons import Reasons, explain
from robustviz.audit.scanner import Findings, Part
from robustviz.audit.summary import Overview, Remarks
from robustviz.audit.table import Measurements
from robustviz.records import Indices, Mask, Matrix, Vector
from robustviz.tables import TableError


class Verdict(StrEnum):
    OK = "ok"
    OUTLIER = "outlier"
    GROUP = "group"


def check_sensitivity(sensitivity: float) -> None:
    if not 0 < sensitivity < np.inf:
        raise TableError(f"The sensitivity must be a positive number, not {sensitivity}.")


@dataclass(frozen=True, eq=False, repr=False)
class Audit(Overview):
    """The findings of `scan`. Rows are given by position, from 0; all text is plain text."""

    _table: Measurements
    _findings: Findings
    sensitivity: float = 1.0
    overruled: Mapping[int, bool] = field(default_factory=dict)
    """The analyst's own decisions: for a row's position, whether it is an outlier."""

    def __len__(self) -> int:
        return len(self._table)

    @property
    def frame(self) -> pd.DataFrame:
        """The table as it was given."""
        return self._table.frame

    @cached_property
    def values(self) -> Matrix:
        """(n, columns): the numbers analysed, with NaN for gaps and faulty cells."""
        return self._table.take(slice(None))

    @cached_property
    def is_outlier(self) -> Mask:
        is_outlier = self._is_odd | self._table.broken_rows()
        is_outlier[list(self.overruled)] = list(self.overruled.values())
        return is_outlier

    @cached_property
    def outliers(self) -> Indices:
        """The rows that are odd on their own, in the table's order."""
        return np.flatnonzero(self.is_outlier)

    @property
    def groups(self) -> list[Indices]:
        """Sets of rows that depart from the bulk together, largest first; no outlier is in one."""
        return [rows for _, rows in self._groups]

    @cached_property
    def group_numbers(self) -> Indices:
        """(n,): each row's group, from 1, or 0."""
        numbers = np.zeros(len(self), np.intp)
        for number, rows in enumerate(self.groups, 1):
            numbers[rows] = number
        return numbers

    @cached_property
    def flagged(self) -> Mask:
        """(n,): outside the main body, so the outliers and the members of groups."""
        return self.is_outlier | (self.group_numbers > 0)

    @cached_property
    def verdicts(self) -> pd.Categorical:
        """(n,): "ok", "outlier" or "group"."""
        codes = np.where(self.is_outlier, 1, 2 * (self.group_numbers > 0))
        return pd.Categorical.from_codes(codes, [verdict.value for verdict in Verdict])

    @property
    def outlier_reasons(self) -> list[str]:
        return self.reasons[self.outliers].tolist()

    @property
    def outlier_count(self) -> int:
        return len(self.outliers)

    @property
    def group_sizes(self) -> list[int]:
        return [len(rows) for rows in self.groups]

    @cached_property
    def group_details(self) -> list[Group]:
        """For each of `groups`, the columns that set it apart and a category that explains it."""
        return [
            describe(self._layout, number, self._side(rows), self._main_side(part), part.category)
            for number, (part, rows) in enumerate(self._groups, 1)
        ]

    @cached_property
    def scores(self) -> Vector:
        """(n,): larger is more outlying. Outliers score from 1 to 2, other rows under 1."""
        ordinary = percentiles(self._table, self._findings)
        return np.where(self.is_outlier, 1 + self._severities, ordinary)

    @cached_property
    def worst_first(self) -> Indices:
        """The outliers in the order of their scores, without the cost of `scores`."""
        return self.outliers[np.argsort(-self._severities[self.outliers], kind="stable")]

    @cached_property
    def reasons(self) -> NDArray[np.object_]:
        """(n,) strings: why a row is flagged, or which of its cells is faulty; else empty."""
        described = ["", *(group.description for group in self.group_details)]
        reasons = np.array(described, object)[self.group_numbers]
        for row, sentence in self._explained.sentences.items():
            reasons[row] = f"{reasons[row]} {sentence}".lstrip()
        for row, is_outlier in self.overruled.items():
            decision = "marked as an outlier by you" if is_outlier else "kept by you"
            reasons[row] = f"{decision} ({reasons[row]})" if reasons[row] else decision
        return reasons

    @property
    def cell_map(self) -> NDArray[np.uint8]:
        """(n, columns) of `Fault` codes; `Fault.GUILTY` marks the cells that make a row odd."""
        return self._explained.cell_map

    @cached_property
    def view(self) -> views.View:
        """The most revealing two-dimensional picture."""
        return views.revealing_view(self._table, self.is_outlier, self.groups)

    @cached_property
    def distances(self) -> views.Distances:
        """Classical and robust distances, with the cut-off."""
        return views.distances(self._table, self._findings, self.sensitivity)

    @cached_property
    def impact(self) -> Impact:
        """Means, spreads and correlations with and without the outliers."""
        return impact(self._table, self.is_outlier)

    @cached_property
    def replays(self) -> list[views.Replay]:
        """The search for groups: one run, or one a category; none if no column is continuous."""
        return views.replays(self._table, self._findings)

    def overrule(self, decisions: Mapping[int, bool]) -> "Audit":
        """A new audit in which these rows are outliers (True) or are not (False). No refit."""
        if beyond := [row for row in decisions if not 0 <= row < len(self)]:
            raise TableError(f"The table has no row at position {beyond[0]}.")
        merged = {int(row): bool(is_outlier) for row, is_outlier in decisions.items()}
        return replace(self, overruled={**self.overruled, **merged})

    def with_sensitivity(self, sensitivity: float) -> "Audit":
        """What `scan` gives at another sensitivity, without its cost."""
        return replace(self, sensitivity=float(sensitivity))

    def __post_init__(self) -> None:
        check_sensitivity(self.sensitivity)

    def to_frame(self) -> pd.DataFrame:
        """The input's rows and columns, with verdict, score and reason added.

        If the table has a column of one of those names, the new one is called "scan_verdict" etc.
        """
        verdicts, reasons = pd.array(self.verdicts, "str"), pd.array(self.reasons, "str")
        new = {"verdict": verdicts, "score": self.scores, "reason": reasons}
        added = {}
        for name, column in new.items():
            while name in self.frame.columns:
                name = f"scan_{name}"
            added[name] = column
        joined = pd.concat([self.frame.reset_index(drop=True), pd.DataFrame(added)], axis=1)
        return joined.set_axis(self.frame.index)

    @property
    def _layout(self) -> Layout:
        return self._table.layout

    @property
    def _remarks(self) -> Remarks:
        return Remarks.of(self._table, self._findings)

    def _glance(self, position: int) -> pd.Series:
        return self.frame.iloc[glanced_rows(self._layout), position]

    @cached_property
    def _is_odd(self) -> Mask:
        return self._findings.excess * self.sensitivity > 1

    @cached_property
    def _severities(self) -> Vector:
        return severities(self._table, self._findings, self.is_outlier)

    @cached_property
    def _members(self) -> list[tuple[Part, bool, Indices]]:
        """Each population's part, whether it is a group, and its rows: in a group, no outlier."""
        return [
            (part, is_group, rows[~self.is_outlier[rows]] if is_group else rows)
            for part, home, _, rows in self._findings.by_population()
            for is_group in [part.model.is_group[home]]
        ]

    @cached_property
    def _groups(self) -> list[tuple[Part, Indices]]:
        found = [(part, rows) for part, is_group, rows in self._members if is_group and len(rows)]
        return sorted(found, key=lambda pair: -len(pair[1]))

    def _side(self, rows: Indices) -> Side:
        chosen = rows[compared(len(rows), self._layout)]
        return Side.of(self._table, chosen, len(rows), self._category_positions)

    def _main_side(self, part: Part) -> Side:
        return self._side(next(rows for own, _, rows in self._members if own is part))

    @cached_property
    def _explained(self) -> Reasons:
        return explain(self._table, self._findings, self._is_odd)
