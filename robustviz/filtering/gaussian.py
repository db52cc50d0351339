"""The mean filter of Diakonikolas, Kamath, Kane, Li, Moitra and Stewart (2017), for N(μ, σ²I)."""

import numpy as np
from scipy.special import ndtr

from robustviz.filtering.cuts import Tails
from robustviz.filtering.spectral import estimate_sigma, top_eigenvector_probe, widest_sigma
from robustviz.moments import Rows, eigenpairs
from robustviz.records import Algorithm, Probe

# The constants of the authors' experiments.
FAILURE_CHANCE = 0.1
TAIL_FACTOR = 2.5
# The published slack in the tail is ε/d or so, which in a few dimensions excuses every bad row.
MIN_SLACK_DIMENSION = 20
# A direction this many times as wide as a typical one shows that the rows are not spherical.
NOT_SPHERICAL = 1.25


def gaussian_sigma(rows: Rows) -> float:
    """The good rows' σ; if they are not spherical, that which bounds their tails everywhere."""
    typical, widest = estimate_sigma(rows), widest_sigma(rows)
    return widest if widest > NOT_SPHERICAL * typical else typical


class GaussianRule:
    algorithm = Algorithm(
        probe="Take the mean μ and the top eigenpair (λ, v) of the covariance",
        stop="If λ ≤ (1 + 3ε ln(1/ε)) σ², output μ",
        cut="Otherwise cut both tails along v, where they first outweigh 2.5 Gaussian tails",
    )

    def __init__(self, eps: float, sigma: float) -> None:
        self.eps, self.sigma = eps, sigma

    def probe(self, rows: Rows) -> Probe:
        bound = 1 + 3 * self.eps * np.log(1 / self.eps)
        return top_eigenvector_probe(rows, *eigenpairs(rows.covariance), self.sigma, bound)

    def cut(self, rows: Rows, probe: Probe) -> Tails | None:
        scores, d = (
            rows.scores(probe.score)[rows.kept],
            max(rows.data.shape[1], MIN_SLACK_DIMENSION),
        )
        median = np.median(scores)
        distances = np.sort(np.abs(scores - median))
        share_beyond = np.arange(len(scores))[::-1] / len(scores)
        # The published logarithm is negative for small dε, where it is held at 1.
        slack = self.eps / (d * max(np.log(d * self.eps / FAILURE_CHANCE), 1))
        too_heavy = share_beyond > TAIL_FACTOR * (ndtr(2 * self.eps - distances) + slack)
        if not too_heavy.any():
            return None
        reach = np.nextafter(distances[too_heavy.argmax()], 0)
        return Tails(float(median - reach), float(median + reach))
