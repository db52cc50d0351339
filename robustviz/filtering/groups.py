"""The search for groups: rows that depart from the bulk together, whatever their distance.

A tight cluster lowers the covariance's determinant, so distance-based fits take it for the best
part of the data. It has to be found by its direction.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.special import betaln, chdtri, gammaln

from robustviz.filtering.cuts import Tails
from robustviz.filtering.knots import tightest_knot
from robustviz.filtering.pursuit import pursuit_directions, unit_columns
from robustviz.filtering.scores import Distance, Projection
from robustviz.filtering.separation import separation
from robustviz.moments import Rows, whitener
from robustviz.records import Algorithm, Mask, Matrix, Probe, Vector

# The chance that Gaussian rows pass the test of evidence, in any direction and at any cut.
FALSE_ALARM = 0.01
SMALLEST_GROUP, SMALLEST_SHARE = 3, 0.01
# More starts, rounds and finalists find fainter groups, and take longer.
COLUMN_STARTS, DISCRIMINANT_ROUNDS, FINALISTS = 4, 3, 6
# In few dimensions, some of the rows are enough to find a direction; all of them then test it.
SEARCH_ROWS, SEARCH_ROWS_PER_COLUMN = 600, 130


@dataclass(frozen=True)
class GroupProbe(Probe):
    group: Tails = field(default_factory=Tails)
    """The cut that removes the group."""


@dataclass(frozen=True)
class GroupRule:
    """Cut off the smaller side of the clearest two-way split. Needs no ε and no scale."""

    resolution: Vector | None = None
    """Each column's rounding step: the spaces between rounded values are not valleys."""
    straighten: Callable[[Matrix, Mask], Matrix | None] | None = None
    """Given rows and which of them are the bulk, the rows with the bulk's skew taken out.

    A split must hold there too. In skewed columns the far end of one curved cloud can break off.
    """

    algorithm = Algorithm(
        probe="Whiten the rows, and seek the direction along which they split most clearly in two",
        stop="Stop if chance, skew or a long tail could explain that split",
        cut="Set the smaller side aside as a group, and repeat",
    )

    def probe(self, rows: Rows) -> GroupProbe:
        centre, metric, white, kept = _whiten_without_far_rows(rows.data[rows.kept])
        n, d = white.shape
        axis, threshold, clarities = np.zeros(len(centre)), np.inf, [0.0]
        if d and n >= 2 * d + 6:
            axis, threshold, clarities = self._clearest(white, metric, kept)
        probe = GroupProbe(
            score=Projection(centre, axis, "Position along the most divided direction"),
            estimate=centre,
            spectrum=np.sort(clarities)[::-1],
            bound=1.0,
            measure="Clarity of the split",
            direction=unit_columns(axis[:, None])[:, 0],
            group=Tails(high=threshold),
        )
        if probe.certified and (knot := tightest_knot(white)):
            middle = kept[knot.members].mean(axis=0)
            return replace(
                probe,
                score=Distance(middle, metric, "Distance from the tightest knot of rows"),
                spectrum=np.r_[knot.clarity, probe.spectrum[:-1]],
                direction=None,
                group=Tails(low=knot.radius),
            )
        return probe

    def cut(self, rows: Rows, probe: Probe) -> Tails:
        assert isinstance(probe, GroupProbe)
        return probe.group

    def _clearest(
        self, white: Matrix, metric: Matrix, rows: Matrix
    ) -> tuple[Vector, float, list[float]]:
        """The best-attested clear split, or else the least unclear: its axis and its cut."""
        splits = []
        for direction, cut, evidence in _finalists(white, unit_columns(white.T @ (rows - rows[0]))):
            axis, clarity = metric @ direction, evidence
            if evidence > 1:
                grain = 0 if self.resolution is None else np.abs(axis * self.resolution).max()
                clarity, cut = separation(white, direction, cut, grain)
            is_above = white @ direction > cut
            side = 1 if is_above.mean() <= 0.5 else -1
            if clarity > 1 and self.straighten:
                is_bulk = is_above == (side < 0)
                if (straight := self.straighten(rows, is_bulk)) is not None:
                    clarity = min(clarity, _clarity_of(straight, ~is_bulk))
            splits.append((clarity, side * axis, side * cut))
            if clarity > 1:
                break
        _, axis, cut = max(splits, key=lambda split: split[0])
        return axis, cut, [split[0] for split in splits]


def _clarity_of(rows: Matrix, is_minor: Mask) -> float:
    """The clarity of a given split, along its discriminant direction."""
    centred = rows - rows.mean(axis=0)
    white = centred @ whitener(centred.T @ centred / (len(rows) - 1))
    direction = unit_columns(white[is_minor].sum(axis=0)[:, None])[:, 0]
    ordered, below = np.sort(white @ direction), np.count_nonzero(~is_minor)
    return separation(white, direction, ordered[below - 1 : below + 1].mean(), 0)[0]


def _whiten_without_far_rows(data: Matrix) -> tuple[Vector, Matrix, Matrix, Matrix]:
    """The mean, the whitener, the whitened rows and the rows. A far row draws every direction."""
    for turn in range(4):
        centre = data.mean(axis=0)
        centred = data - centre
        metric = whitener(centred.T @ centred / max(len(data) - 1, 1))
        white = centred @ metric
        if turn == 3 or not metric.size:
            break
        near = np.vecdot(white, white) < 2 * chdtri(metric.shape[1], FALSE_ALARM / len(data))
        if near.all():
            break
        data = data[near]
    return centre, metric, white, data


def _finalists(white: Matrix, columns: Matrix) -> list[tuple[Vector, float, float]]:
    """The few best-attested directions, best first, each with its cut and its evidence."""
    # Single precision is enough to choose a direction, and twice as fast.
    every: np.ndarray = np.asfortranarray(white, np.float32)
    rough = every
    if (step := len(white) // max(SEARCH_ROWS, SEARCH_ROWS_PER_COLUMN * white.shape[1])) > 1:
        rough = np.asfortranarray(every[::step] - every[::step].mean(axis=0))
    best_columns = np.argsort(-_best_splits(rough, columns)[1], kind="stable")[:COLUMN_STARTS]
    starts = np.column_stack([np.eye(white.shape[1])[:, :2], columns[:, best_columns]])
    directions = _distinct(pursuit_directions(rough, starts.astype(np.float32)))
    for _ in range(DISCRIMINANT_ROUNDS):
        # For whitened rows, the sum of one side is Fisher's discriminant direction.
        cuts, _ = _best_splits(rough, directions)
        above = cuts[:, None] < directions.T @ rough.T
        directions = _distinct(unit_columns((above.astype(rough.dtype) @ rough).T))
    cuts, evidence = _best_splits(every, directions)
    best = np.argsort(-evidence, kind="stable")[:FINALISTS]
    return [(directions[:, j].astype(float), float(cuts[j]), evidence[j]) for j in best]


def _distinct(directions: Matrix) -> Matrix:
    """Drop each direction that repeats an earlier one."""
    repeats = np.triu(np.abs(directions.T @ directions) > 1 - 1e-4, 1).any(axis=0)
    return directions[:, ~repeats]


def _best_splits(white: Matrix, directions: Matrix) -> tuple[Vector, Vector]:
    """The best cut along each direction, and its evidence: above 1 it is no accident.

    For a fixed split of n Gaussian rows in d dimensions, the between-group share of variance R²
    is Beta(d/2, (n − d − 1)/2). A union bound over all C(n, k) splits pays for any search.
    """
    n, d = white.shape
    ordered = np.sort(directions.T.astype(white.dtype) @ white.T)
    least = max(SMALLEST_GROUP, int(SMALLEST_SHARE * n))
    below = np.arange(least, n - least + 1)
    log_factorial = gammaln(np.arange(1, n + 2))
    log_splits = log_factorial[n] - log_factorial[below] - log_factorial[n - below]
    a, b = (n - d - 1) / 2, d / 2

    explained = np.square(ordered.cumsum(axis=1)[:, least - 1 : n - least])
    explained *= (n / (n - 1) / below / (n - below)).astype(white.dtype)
    explained.clip(1e-6, 1 - 1e-6, out=explained)
    at = (np.log(1 - explained) + (log_splits / a).astype(white.dtype)).argmin(axis=1)

    each = np.arange(len(at))
    share = explained[each, at].astype(float)
    # The leading term of the Beta tail, which is what is left of it where evidence matters.
    log_tail = a * np.log1p(-share) + (b - 1) * np.log(share) - np.log(a) - betaln(a, b)
    evidence = np.maximum(-log_tail, 0) / (log_splits[at] - np.log(FALSE_ALARM))
    return (ordered[each, below[at] - 1] + ordered[each, below[at]]) / 2, evidence
