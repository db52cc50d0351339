"""The mean filter for good rows with covariance σ²I and bounded t-th moments."""

from robustviz.filtering.cuts import Fade
from robustviz.filtering.spectral import top_eigenvector_probe
from robustviz.filtering.spectrum import noise_edge
from robustviz.filtering.tails import fade_worst
from robustviz.moments import Rows, eigenpairs
from robustviz.records import Algorithm, Probe

# Any share ε of such rows holds O(ε^(1 − 2/t)) of the variance; this is the constant. The error
# that can hide under the bound grows as its root, and a smaller one trims honest tails.
TAIL_VARIANCE = 1.5


class MomentsRule:
    algorithm = Algorithm(
        probe="Take the mean μ and the top eigenpair (λ, v) of the covariance",
        stop="If λ is within 1.5 ε^(1 − 2/t) σ² of what clean rows give, output μ",
        cut="Otherwise let τ = ⟨v, x − μ⟩², and scale the weights of the top 2ε by 1 − τ/τmax",
    )

    def __init__(self, eps: float, sigma: float, t: float) -> None:
        self.eps, self.sigma, self.t = eps, sigma, t

    def probe(self, rows: Rows) -> Probe:
        tails = TAIL_VARIANCE * self.eps ** (1 - 2 / self.t)
        bound = noise_edge(rows.total, rows.data.shape[1]) + tails
        return top_eigenvector_probe(rows, *eigenpairs(rows.covariance), self.sigma, bound)

    def cut(self, rows: Rows, probe: Probe) -> Fade:
        return fade_worst(rows, probe, 2 * self.eps)
