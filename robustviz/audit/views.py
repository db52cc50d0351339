"""The numbers behind the analyst's pictures."""

from dataclasses import dataclass

import numpy as np

from robustviz.audit.features import Components
from robustviz.audit.gaussian import Gaussian, fill_gaps
from robustviz.audit.sampling import sample_size
from robustviz.audit.scanner import Findings
from robustviz.audit.table import Measurements
from robustviz.moments import eigenpairs, subsample
from robustviz.records import Indices, Mask, Matrix, Trace, Vector

# An axis is named by at most this many columns, each at least this strong beside the first.
NAMED_COLUMNS, NAMED_WEIGHT = 2, 0.5


@dataclass(frozen=True)
class View:
    """Every row along the two directions in which the flagged rows stand out most."""

    points: Matrix
    """(n, 2), in standard deviations of the main body. Gaps are filled only to place a point."""
    axis_names: tuple[str, str]
    weights: Matrix
    """(columns, 2): each standardised column's part in each axis."""


@dataclass(frozen=True)
class Distances:
    """Each row's Mahalanobis distance from a fit of all rows, and from a robust one."""

    classical: Vector
    robust: Vector
    """Within the row's own population, scaled so that beyond `cutoff` means outlier."""
    cutoff: float


@dataclass(frozen=True)
class Replay:
    """The search for groups, as the filter ran it."""

    trace: Trace
    data: Matrix
    """The standardised sample that it ran on: pass it to `trace.replay`."""
    rows: Indices
    """The table position of each row of `data`."""
    columns: list[str]
    category: str | None


def revealing_view(table: Measurements, outliers: Mask, groups: list[Indices]) -> View:
    is_main = ~outliers
    for rows in groups:
        is_main[rows] = False
    main = np.flatnonzero(is_main if is_main.sum() > 2 else np.ones(len(table)))
    d = len(table.names)
    basis = _Basis(table, main)
    pulls = np.zeros((len(basis.fit.centre),) * 2)
    for rows in [np.flatnonzero(outliers), *groups]:
        if len(rows):
            white = basis.white(_some(table, rows))
            if not outliers[rows[0]]:
                white = white.mean(axis=0, keepdims=True)
            # Directions only: else the one wildest row would choose the picture.
            white /= np.maximum(np.linalg.norm(white, axis=1, keepdims=True), 1e-9)
            pulls += white.T @ white / len(white)
    # With nothing flagged, or one direction only, the principal axes take over.
    pulls += 1e-6 * np.diag(basis.fit.variances / basis.fit.variances.max())
    directions = eigenpairs(pulls)[1][:, :2]
    points = np.zeros((len(table), 2))
    for at, values in table.in_blocks():
        points[at, : directions.shape[1]] = basis.white(values) @ directions
    weights = np.zeros((d, 2))
    weights[:, : directions.shape[1]] = basis.weights(directions)
    names = [_axis_name(table.names, weights[:, k], k) for k in range(2)]
    if d == 1:
        points[:, 1], names[1] = np.arange(len(table)), "Position in the table"
    return View(points, (names[0], names[1]), weights)


def _some(table: Measurements, rows: Indices) -> Matrix:
    return table.take(rows[subsample(len(rows), sample_size(len(table.names)))])


class _Basis:
    """Whitens rows by a plain fit of some of them; by components if the table is wide."""

    def __init__(self, table: Measurements, rows: Indices) -> None:
        self.ruler = table.ruler
        sample = self.ruler.standardise(_some(table, rows))
        self.components = Components.fit(sample) if Components.are_needed(*sample.shape) else None
        sample = self.components(sample) if self.components else sample
        # The small ridge keeps a broken identity from flattening everything else in a picture.
        self.fit = Gaussian.fit(fill_gaps(sample), np.full(sample.shape[1], 1e-4))
        self.metric = self.fit.axes / np.sqrt(self.fit.variances)

    def white(self, values: Matrix) -> Matrix:
        rows = self.ruler.standardise(values)
        rows = self.components(rows) if self.components else rows
        return (self.fit.predict(rows)[0] - self.fit.centre) @ self.metric

    def weights(self, directions: Matrix) -> Matrix:
        weights = self.metric @ directions
        if self.components:
            return self.components.basis @ (weights / self.components.spread[:, None])[:-1]
        return weights


def _axis_name(names: list[str], weights: Vector, place: int) -> str:
    order = np.argsort(-np.abs(weights))
    strong = [j for j in order if abs(weights[j]) >= NAMED_WEIGHT * abs(weights[order[0]])]
    named = [names[j] for j in strong[:NAMED_COLUMNS]]
    if len(strong) > NAMED_COLUMNS + 1:
        return f"Direction {place + 1}: {named[0]}, {named[1]} and {len(strong) - 2} more"
    is_contrast = len(named) > 1 and weights[strong[0]] * weights[strong[1]] < 0
    return f"Direction {place + 1}: mostly {(' against ' if is_contrast else ' and ').join(named)}"


def distances(table: Measurements, findings: Findings, sensitivity: float) -> Distances:
    basis, classical = _Basis(table, np.arange(len(table))), np.empty(len(table))
    for at, values in table.in_blocks():
        classical[at] = np.linalg.norm(basis.white(values), axis=1)
    # The two kinds of distance are put on one scale by their medians.
    scale = np.median(classical) / max(float(np.median(findings.excess)), 1e-3)
    return Distances(classical, findings.excess * scale, float(scale / sensitivity))


def replays(table: Measurements, findings: Findings) -> list[Replay]:
    found = []
    for part, _ in findings.parts:
        if search := part.model.search:
            names = [table.names[j] for j in search.columns]
            if search.components:
                names = [f"component {k}" for k in range(1, search.data.shape[1])] + ["remainder"]
            rows = part.sample[search.seats]
            found.append(Replay(search.trace, search.data, rows, names, part.category))
    return found
