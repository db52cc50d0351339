"""The search for groups: rows that depart from the bulk together, whatever their distance.

A tight cluster lowers the covariance's determinant, so distance-based fits take it for the best
part of the data. It has to be found by its direction.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import betaln, chdtri, gammaln

from robustviz.filtering.cuts import Tails
from robustviz.filtering.pursuit import pursuit_directions, unit_columns
from robustviz.filtering.scores import Projection
from robustviz.filtering.separation import separation
from robustviz.moments import Rows, whitener
from robustviz.records import Algorithm, Matrix, Probe, Vector

# The chance that Gaussian rows pass the test of evidence, in any direction and at any cut.
FALSE_ALARM = 0.01
SMALLEST_GROUP, SMALLEST_SHARE = 3, 0.01
# More starts, rounds and finalists find fainter groups, and take longer.
COLUMN_STARTS, DISCRIMINANT_ROUNDS, FINALISTS = 4, 3, 6
AXIS_LABEL = "Position along the most divided direction"


@dataclass(frozen=True)
class GroupProbe(Probe):
    threshold: float = np.inf
    """The group lies above this score."""


@dataclass(frozen=True)
class GroupRule:
    """Cut off the smaller side of the clearest two-way split. Needs no ε and no scale."""

    resolution: Vector | None = None
    """Each column's rounding step: the spaces between rounded values are not valleys."""

    algorithm = Algorithm(
        probe="Whiten the rows, and seek the direction along which they split most clearly in two",
        stop="Stop if chance, skew or a long tail could explain that split",
        cut="Set the smaller side aside as a group, and repeat",
    )

    def probe(self, rows: Rows) -> GroupProbe:
        centre, metric, white, kept = _whiten_without_far_rows(rows.data[rows.kept])
        n, d = white.shape
        axis, threshold, strengths = np.zeros(len(centre)), np.inf, [0.0]
        if d and n >= 2 * d + 6:
            directions, cuts, evidence = _finalists(white, unit_columns(white.T @ (kept - centre)))
            axes = metric @ directions
            grain = np.zeros(len(cuts))
            if self.resolution is not None:
                grain = np.abs(axes * self.resolution[:, None]).max(axis=0)
            splits = [
                separation(white, directions[:, j], cuts[j], grain[j])
                if evidence[j] > 1
                else (evidence[j], cuts[j])
                for j in range(len(cuts))
            ]
            strengths = [strength for strength, _ in splits]
            # Of the clear splits take the best attested; they come in that order.
            best = int(np.argmax(np.minimum(strengths, 1 + 1e-9)))
            side = 1 if np.mean(white @ directions[:, best] > splits[best][1]) <= 0.5 else -1
            axis, threshold = side * axes[:, best], side * splits[best][1]
        return GroupProbe(
            score=Projection(centre, axis, AXIS_LABEL),
            estimate=centre,
            spectrum=np.sort(strengths)[::-1],
            bound=1.0,
            measure="Clarity of the split",
            direction=unit_columns(axis[:, None])[:, 0],
            threshold=threshold,
        )

    def cut(self, rows: Rows, probe: Probe) -> Tails:
        assert isinstance(probe, GroupProbe)
        return Tails(high=probe.threshold)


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


def _finalists(white: Matrix, columns: Matrix) -> tuple[Matrix, Vector, Vector]:
    """The few best-attested directions, best first, each with its cut and its evidence."""
    rough = white.astype(np.float32)
    best_columns = np.argsort(-_best_splits(rough, columns)[1], kind="stable")[:COLUMN_STARTS]
    starts = np.column_stack([np.eye(white.shape[1])[:, :2], columns[:, best_columns]])
    directions = _distinct(pursuit_directions(rough, starts.astype(np.float32)))
    for _ in range(DISCRIMINANT_ROUNDS):
        # For whitened rows, the sum of one side is Fisher's discriminant direction.
        cuts, _ = _best_splits(rough, directions)
        above = cuts[:, None] < directions.T @ rough.T
        directions = _distinct(unit_columns((above.astype(np.float32) @ rough).T))
    cuts, evidence = _best_splits(rough, directions)
    best = np.argsort(-evidence, kind="stable")[:FINALISTS]
    return unit_columns(directions[:, best].astype(float)), cuts[best].astype(float), evidence[best]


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
