"""The tuned mean filter. It needs neither ε nor a scale."""

import numpy as np

from robustviz.filtering.bell import Excess, find_excess, fit_bell
from robustviz.filtering.covariance import MIN_EVIDENCE, filter_covariance
from robustviz.filtering.far import FarRowsRule
from robustviz.filtering.loop import run_filter
from robustviz.filtering.spectral import top_eigenvector_probe
from robustviz.filtering.spectrum import noise_edge, spectrum_of
from robustviz.moments import Rows
from robustviz.records import Algorithm, Matrix, Probe, Stop, Trace

# The eigenvalue has already shown that something is there, so a cut needs little more evidence.
CUT_EVIDENCE = 3.0
# A bell this much wider than σ has swallowed bad rows, or belongs to a wide direction.
NOTABLY_WIDER = 1.04
# A bell of width σ is then trusted unless it holds under this share of that one's rows. Lower cuts
# more of a close attack, and more of a direction in which the good rows are simply wider.
SPHERE_TRUST = 0.8
# Eigenvalues this many times beyond the range of spherical rows are plainly not spherical.
PLAINLY = 1.3
# Whitening needs this many rows a column.
ROWS_TO_WHITEN = 3


class TunedRule:
    """For good rows with covariance σ²I, whose radii vary as `opening` found."""

    algorithm = Algorithm(
        probe="Take the mean μ and the top eigenpair (λ, v) of the covariance",
        stop="If clean rows would give λ by chance, output μ",
        cut="Otherwise remove the rows in excess of the largest bell that fits along v",
    )

    def __init__(self, opening: FarRowsRule, sigma: float | None = None) -> None:
        self.tail, self.sigma = opening.tail, sigma
        self.spherical = True

    def probe(self, rows: Rows) -> Probe:
        spectrum = spectrum_of(rows)
        values, vectors = spectrum.values, spectrum.vectors
        # Rows of unequal length count as fewer rows.
        n, d = rows.total / np.exp(4 * self.tail**2), rows.data.shape[1]
        bound = noise_edge(n, d)
        sigma = self.sigma or spectrum.sigma
        if self.sigma is None and values[0] <= bound * sigma**2:
            sigma = min(sigma, self._sigma_under_excess(rows, vectors))
        self._middle_axis = vectors[:, len(values) // 2] / sigma
        floor = max(2 - np.sqrt(bound), 0) ** 2
        low, high = values[[-1, 0]] / sigma**2
        self.spherical = bool(floor / PLAINLY <= low + 1e-9 and high <= PLAINLY * bound)
        return top_eigenvector_probe(rows, values, vectors, sigma, bound)

    def cut(self, rows: Rows, probe: Probe) -> Excess | None:
        ordered = np.sort(rows.scores(probe.score)[rows.kept])
        bell = fit_bell(ordered, self.tail)
        if bell.scale > NOTABLY_WIDER * (cap := self._good_scale(rows, bell.scale)):
            narrow = fit_bell(ordered, self.tail, max_scale=cap)
            bell = narrow if narrow.count >= SPHERE_TRUST * bell.count else bell
        excess = find_excess(ordered, bell)
        return excess if excess.evidence > CUT_EVIDENCE else None

    def _good_scale(self, rows: Rows, seen: float) -> float:
        """The good rows' scale in the probe's units, where a bell of scale `seen` casts doubt.

        Tight bad rows lower the middle eigenvalue, but not the bell along its eigenvector.
        """
        if self.sigma or seen <= NOTABLY_WIDER:
            return 1.0
        middle = np.sort((rows.data @ self._middle_axis)[rows.kept])
        return max(fit_bell(middle, self.tail).scale, 1.0)

    def _sigma_under_excess(self, rows: Rows, vectors: Matrix) -> float:
        """σ from the top direction's bell, if rows plainly stand above it.

        In a few dimensions an attack can raise every eigenvalue, and the middle one with them.
        """
        ordered = np.sort(rows.some(2000) @ vectors[:, 0])
        bell = fit_bell(ordered, self.tail)
        if find_excess(ordered, bell).evidence > MIN_EVIDENCE + len(vectors):
            return float(bell.scale * np.exp(self.tail**2))
        return np.inf


def filter_mean(data: Matrix, sigma: float | None = None, max_steps: int | None = None) -> Trace:
    """Filter along top eigenvectors; start again with whitening if the rows are not spherical."""
    rows = Rows(data)
    opening = FarRowsRule(rows)
    rule = TunedRule(opening, sigma)
    trace = run_filter(rows, opening, rule, max_steps=max_steps)
    n, d = data.shape
    settled = rule.spherical and trace.stop is not Stop.MAJORITY
    if settled or trace.stop is Stop.STEP_LIMIT or n < ROWS_TO_WHITEN * d:
        return trace
    return filter_covariance(Rows(data), max_steps)
