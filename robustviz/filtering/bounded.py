"""The filter on the slide of Li's talk, for good rows with covariance at most σ²I."""

import numpy as np

from robustviz.filtering.cuts import Fade, Lottery
from robustviz.filtering.spectral import top_eigenvector_probe
from robustviz.moments import Rows, eigenpairs
from robustviz.records import Algorithm, Cut, Probe

STOP_BOUND = 9.0


class BoundedRule:
    """Removes rows at random if given `rng`; otherwise lowers their weights."""

    def __init__(self, sigma: float, rng: np.random.RandomState | None = None) -> None:
        self.sigma, self.rng = sigma, rng
        self.algorithm = Algorithm(
            probe="Take the mean μ and the top eigenpair (λ, v) of the covariance",
            stop="If λ ≤ 9σ², output μ",
            cut="Otherwise let τ = ⟨v, x − μ⟩², and "
            + ("remove x with probability τ/τmax" if rng else "scale x's weight by 1 − τ/τmax"),
        )

    def probe(self, rows: Rows) -> Probe:
        return top_eigenvector_probe(rows, *eigenpairs(rows.covariance), self.sigma, STOP_BOUND)

    def cut(self, rows: Rows, probe: Probe) -> Cut:
        return Lottery(self.rng.randint(2**31 - 1)) if self.rng else Fade()
