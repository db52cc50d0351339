"""The tuned filter for good rows of any covariance. It needs neither ε nor a scale."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtr, chdtri, ndtri

from robustviz.filtering.bell import Excess, find_excess, fit_bell, misfit, tail_weight
from robustviz.filtering.far import FarRowsRule, largest
from robustviz.filtering.loop import run_filter
from robustviz.filtering.pursuit import pursuit_directions, unit_columns
from robustviz.filtering.scores import Distance, Projection
from robustviz.moments import Rows, subsample, whitener
from robustviz.records import Algorithm, Matrix, Probe, Score, Trace, Vector

# Rows that the search for directions looks at: this many a column, but at least the minimum.
SEARCH_ROWS_PER_COLUMN, MIN_SEARCH_ROWS = 100, 5000
# The search also starts at this many principal axes, where a shifted cluster tends to show.
PRINCIPAL_STARTS = 2
# Evidence that an excess needs. A searched direction needs d more, since a search through d
# dimensions finds about 0.8 d of evidence in Gaussian rows. Lower cuts clean data more often.
MIN_EVIDENCE = 15.0
# The opening cut ignores correlation, so it takes only rows far enough to spoil the whitening.
OPENING_LENIENCY = 3.0
MEASURE = "Evidence / chance"


@dataclass(frozen=True)
class Radius:
    """The Mahalanobis distance on a scale where good rows make a bell."""

    distance: Distance
    median: float
    heavy_tailed: bool
    label: str = "Mahalanobis distance, on a bell-shaped scale"

    def __call__(self, data: Matrix) -> Vector:
        return self.transform(self.distance(data))

    def transform(self, distances: Vector) -> Vector:
        ratio = np.maximum(distances / self.median, 1e-6)
        if self.heavy_tailed:
            return np.log(ratio)
        d = self.distance.metric.shape[1]
        return ndtri(chdtr(d, ratio**2 * chdtri(d, 0.5)).clip(1e-15, 1 - 1e-15))


@dataclass(frozen=True)
class Suspect:
    """A score, the evidence against it, and how much would convict it."""

    score: Score
    evidence: float
    needed: float
    excess: Excess | None = None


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
    radii = np.sort(np.sqrt(np.vecdot(white, white)))
    tail = tail_weight(radii, d)
    searched = white[subsample(n, max(MIN_SEARCH_ROWS, SEARCH_ROWS_PER_COLUMN * d))]
    directions = pursuit_directions(searched, starts=np.eye(d)[:, :PRINCIPAL_STARTS])
    repeats = np.triu(np.abs(directions.T @ directions) > 0.999, 1).any(axis=0)
    directions = directions[:, ~repeats]

    suspects = []
    for unit, ordered in zip(directions.T, np.sort(directions.T @ white.T), strict=True):
        score = Projection(mean, whiten @ unit, "Position along the least Gaussian direction")
        # One bell must fail to describe all the rows, and a smaller one must show an excess.
        evidence, excess = misfit(ordered, tail), None
        if evidence > MIN_EVIDENCE + d:
            excess = find_excess(ordered, fit_bell(ordered, tail))
            evidence = min(evidence, excess.evidence)
        suspects.append(Suspect(score, evidence, MIN_EVIDENCE + d, excess))

    radius = Radius(Distance(mean, whiten), float(radii[n // 2]) or 1.0, heavy_tailed=tail > 0)
    ordered = radius.transform(radii)
    excess = find_excess(ordered, fit_bell(ordered))
    return [*suspects, Suspect(radius, excess.evidence, MIN_EVIDENCE, excess)]


def filter_covariance(rows: Rows, max_steps: int | None = None) -> Trace:
    """Filter `rows` until no direction tells them from an elliptical law."""
    opening = FarRowsRule(rows, OPENING_LENIENCY)
    return run_filter(rows, opening, CovarianceRule(), max_steps=max_steps)
