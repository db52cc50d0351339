"""The tuned filter for good rows of any covariance. It needs neither ε nor a scale."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from robustviz.filtering.bell import (
    Excess,
    find_excess,
    fit_bell,
    misfit,
    radial_spread,
    tail_weight,
)
from robustviz.filtering.far import FarRowsRule, largest
from robustviz.filtering.loop import run_filter
from robustviz.filtering.pursuit import pursuit_directions, unit_columns
from robustviz.filtering.scores import Distance, Projection
from robustviz.moments import Rows, subsample, whitener
from robustviz.records import Algorithm, Matrix, Probe, Score, Trace, Vector

# Rows that the search for directions looks at: this many a column, but at least the minimum.
SEARCH_ROWS_PER_COLUMN, MIN_SEARCH_ROWS = 100, 5000
# Evidence that an excess needs. A searched direction needs d more, since a search through d
# dimensions finds about d/2 of evidence in Gaussian rows. Lower cuts clean data more often.
MIN_EVIDENCE = 12.0
# A bell with fewer of the rows than this does not describe the majority, as on a yes/no column.
MIN_BELL_SHARE = 0.45
# The opening cut ignores correlation, so it takes only rows far enough to spoil the whitening.
OPENING_LENIENCY = 3.0
MEASURE = "Evidence / what chance gives"


@dataclass(frozen=True)
class Radius:
    """The Mahalanobis distance, raised to the power that makes it bell-shaped."""

    distance: Distance
    power: float
    label: str = "Mahalanobis distance, on a bell-shaped scale"

    def __call__(self, data: Matrix) -> Vector:
        return self.transform(self.distance(data))

    def transform(self, distances: Vector) -> Vector:
        return (distances**self.power - 1) / self.power


@dataclass(frozen=True)
class Suspect:
    """A score, its sorted values, and the evidence that would convict it."""

    score: Score
    ordered: Vector
    tail: float
    needed: float

    @cached_property
    def misfit(self) -> float:
        return misfit(self.ordered, self.tail)

    @cached_property
    def excess(self) -> Excess:
        return find_excess(self.ordered, fit_bell(self.ordered, self.tail))

    @property
    def evidence(self) -> float:
        """One bell must fail to describe all the rows, and a smaller one must show an excess."""
        if self.misfit <= self.needed:
            return self.misfit
        majority = self.excess.bell.count >= MIN_BELL_SHARE * len(self.ordered)
        return min(self.misfit, self.excess.evidence) if majority else 0.0


class CovarianceRule:
    algorithm = Algorithm(
        probe="Whiten the rows, and search for the direction that looks least Gaussian",
        stop="If chance explains its histogram, output the mean and covariance",
        cut="Otherwise remove the rows in excess of the largest bell that fits under it",
    )

    def __init__(self) -> None:
        self._excess: Excess | None = None

    def probe(self, rows: Rows) -> Probe:
        covariance, mean = rows.covariance, rows.mean
        whiten = whitener(covariance)
        if whiten.size == 0:
            return Probe(Projection(mean, np.zeros_like(mean)), mean, np.zeros(1), 1.0, MEASURE)
        suspects = _suspects((rows.data[rows.kept] - mean) @ whiten, mean, whiten)
        worst = max(suspects, key=lambda suspect: suspect.evidence - suspect.needed)
        self._excess = worst.excess
        spectrum = largest(np.array([each.evidence / each.needed for each in suspects]))
        direction = None
        if isinstance(worst.score, Projection):
            direction = unit_columns(covariance @ worst.score.axis)
        return Probe(worst.score, mean, spectrum, 1.0, MEASURE, direction)

    def cut(self, rows: Rows, probe: Probe) -> Excess | None:
        return self._excess


def _suspects(white: Matrix, mean: Vector, whiten: Matrix) -> list[Suspect]:
    """The distinct directions that projection pursuit finds, and the radius."""
    n, d = white.shape
    radii = np.sqrt(np.vecdot(white, white))
    tail = tail_weight(radii, d)
    searched = white[subsample(n, max(MIN_SEARCH_ROWS, SEARCH_ROWS_PER_COLUMN * d))]
    directions = pursuit_directions(searched)
    repeats = np.triu(np.abs(directions.T @ directions) > 0.999, 1).any(axis=0)
    directions = directions[:, ~repeats]
    label = "Position along the least Gaussian direction"
    suspects = [
        Suspect(Projection(mean, whiten @ unit, label), scores, tail, MIN_EVIDENCE + d)
        for unit, scores in zip(directions.T, np.sort(directions.T @ white.T), strict=True)
    ]
    if d > 1:
        # A Gaussian radius is bell-shaped at the power 2/3, and a heavy-tailed one near the log.
        radius = Radius(Distance(mean, whiten), (2 / 3) / (1 + (tail / radial_spread(d)) ** 2))
        suspects.append(Suspect(radius, radius.transform(np.sort(radii)), 0.0, MIN_EVIDENCE))
    return suspects


def filter_covariance(rows: Rows, max_steps: int | None = None) -> Trace:
    """Filter `rows` until no direction tells them from an elliptical law."""
    opening = FarRowsRule(rows, OPENING_LENIENCY)
    return run_filter(rows, opening, CovarianceRule(), max_steps=max_steps)
