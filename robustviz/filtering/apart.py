"""A filter for rows with structure of their own: it removes only what stands apart.

The tuned covariance filter cuts until the rows look like one bell. Principal components are
wanted for rows that do not, such as people of many countries, and would lose what they should show.
"""

import numpy as np

from robustviz.filtering.cuts import Tails
from robustviz.filtering.far import FarRowsRule, largest
from robustviz.filtering.loop import run_filter
from robustviz.filtering.principal import principal_axes
from robustviz.filtering.pursuit import pursuit_directions, unit_columns
from robustviz.filtering.scores import Distance, Projection
from robustviz.filtering.splits import CLUSTER_DISTANCE, Split, best_split, step_from_tie
from robustviz.moments import NULL_EIGENVALUE, Rows, subsample
from robustviz.records import Algorithm, Matrix, Probe, Stop, Trace, Vector

# The search runs in the leading components, where bad rows must show if they are to do harm.
MAX_SEARCHED, ROWS_PER_SEARCHED = 100, 10
SEARCH_ROWS = 10_000
# A search of only this many components beyond the wanted ones is surer when rows are few.
SPARE_COMPONENTS = 3
# The opening cut ignores structure, so it takes only rows far enough to cost the sums their digits.
OPENING_LENIENCY = 1e4
# Offsets under this share of the last wanted component's standard deviation hardly turn it, and
# are ignored. Lower removes more real rows for being odd in a column that does not matter.
RESOLUTION = 0.15
MEASURE = "Evidence / what chance gives"


class ApartRule:
    """Protects `n_components` components. No spread counts as narrower than `resolution`.

    With `lone` it removes stray rows only, and leaves every group.
    """

    algorithm = Algorithm(
        probe="Whiten the rows, and search for a direction in which some stand apart",
        stop="If none do, output the principal components",
        cut="Otherwise remove them",
    )

    def __init__(self, n_components: int, resolution: float = 0.0, lone: bool = False) -> None:
        self.n_components, self.resolution, self.lone = n_components, resolution, lone

    def probe(self, rows: Rows) -> Probe:
        splits = self._splits(rows)
        self.worst = max(splits, key=lambda split: split.evidence)
        spectrum = largest(np.array([split.evidence for split in splits]))
        score = self.worst.score
        direction = unit_columns(score.axis) if isinstance(score, Projection) else None
        return Probe(score, rows.mean, spectrum, 1.0, MEASURE, direction)

    def cut(self, rows: Rows, probe: Probe) -> Tails | None:
        return self.worst.cut

    def _splits(self, rows: Rows) -> list[Split]:
        kept, mean = rows.data[rows.kept], rows.mean
        size = max(
            min(len(kept) // ROWS_PER_SEARCHED, MAX_SEARCHED), self.n_components + SPARE_COMPONENTS
        )
        variances, axes = principal_axes(kept, size)
        if not variances[0] > 0:
            return [Split(Projection(mean, np.zeros_like(mean)))]
        floor = max(
            RESOLUTION**2 * variances[: self.n_components][-1],
            NULL_EIGENVALUE * variances[0],
            self.resolution**2,
        )
        d = max(int((variances > floor).sum()), 1)
        variances, axes = variances[:d], axes[:, :d]
        whiten, centred = axes / np.sqrt(variances), kept - mean
        white = centred @ whiten
        blur = floor + _rounding_variance(rows.some())

        label = "Position along the most suspicious direction"
        splits = []
        for unit in _directions(white, self.n_components).T:
            score = Projection(mean, whiten @ unit, label)
            splits.append(
                best_split(score, white @ unit, d, float(blur @ score.axis**2), self.lone)
            )
        radius = Distance(mean, whiten, "Mahalanobis distance")
        radii = np.linalg.norm(white, axis=1)
        return [*splits, best_split(radius, radii, d, (blur @ whiten**2).mean(), self.lone)]


def _directions(white: Matrix, n_components: int) -> Matrix:
    """The leading components, and projection pursuit among a few of them and among all."""
    searched = white[subsample(len(white), SEARCH_ROWS)]
    leading = np.eye(white.shape[1])[:, : n_components + SPARE_COMPONENTS]
    among_leading = leading @ pursuit_directions(searched @ leading)
    return np.column_stack([leading, among_leading, pursuit_directions(searched, leading)])


def _rounding_variance(data: Matrix) -> Vector:
    """step²/12 for each column of mostly repeated values; step is the least between two of those.

    Without it, the rarer answer of a yes/no column would be infinitely far from the other.
    """
    variances = np.zeros(data.shape[1])
    ordered = np.sort(data, axis=0)
    repeated = ordered[1:] == ordered[:-1]
    discrete = repeated.mean(axis=0) > 0.5
    levels = np.fmax.accumulate(np.where(repeated, ordered[1:], np.nan)[:, discrete])
    steps = np.diff(levels, axis=0)
    least = np.where(steps > 0, steps, np.inf).min(axis=0, initial=np.inf)
    from_ties = [step_from_tie(column) for column in data.T[discrete]]
    variances[discrete] = np.maximum(np.where(np.isfinite(least), least, 0), from_ties) ** 2 / 12
    return variances


def filter_apart(data: Matrix, n_components: int, max_removed: float) -> Trace:
    """Remove the rows that stand apart, but never more than the share `max_removed`.

    If more than that stand apart, the table consists of groups. The filter then starts again, and
    spares every group that is less than twice as far away as the one at which it had to stop.
    """
    resolution = 0.0
    while True:
        rows, rule = Rows(data), ApartRule(n_components, resolution)
        strays = [ApartRule(n_components, lone=True)] if resolution else []
        opening = FarRowsRule(rows, OPENING_LENIENCY)
        trace = run_filter(rows, opening, *strays, rule, min_share=1 - max_removed)
        if trace.stop is not Stop.MAJORITY or rule.worst.cut is None:
            return trace
        kept = data[rows.kept]
        stays = rule.worst.cut.survival(rule.worst.score(kept)) > 0
        offsets = np.linalg.norm(kept - kept[stays].mean(axis=0), axis=1)
        distance = np.sqrt(abs(np.mean(offsets[~stays] ** 2) - np.mean(offsets[stays] ** 2)))
        least = NULL_EIGENVALUE * offsets.max()
        resolution = max(2 * resolution, distance / CLUSTER_DISTANCE, least)
