"""The filter for a k-sparse mean (Diakonikolas, Kane, Karmalkar, Price and Stewart 2019).

Only k-sparse directions matter, and k² entries of the covariance bound the variance along all
of them. So about k² log d rows do, where the other filters need d.
"""

import numpy as np

from robustviz.filtering.cuts import Tails
from robustviz.filtering.far import largest
from robustviz.filtering.gaussian import TAIL_FACTOR, GaussianRule
from robustviz.filtering.quadratic import Quadratic
from robustviz.filtering.scores import Projection
from robustviz.filtering.spectrum import noise_edge
from robustviz.filtering.tails import heavy_tail_start
from robustviz.moments import Rows, eigenpairs
from robustviz.records import Algorithm, Matrix, Probe, Vector

MEASURE = "Norm of A"


def keep_largest(values: Vector, count: int) -> Vector:
    """The values with all but the `count` largest in size set to zero."""
    kept = np.zeros_like(values)
    if count:
        chosen = np.argpartition(np.abs(values), -count)[-count:]
        kept[chosen] = values[chosen]
    return kept


def largest_entries(excess: Matrix, k: int) -> Matrix:
    """The k largest diagonal and k² − k largest other entries of a symmetric matrix."""
    upper = keep_largest(np.triu(excess, 1).ravel(), k * (k - 1) // 2).reshape(excess.shape)
    return upper + upper.T + np.diag(keep_largest(np.diag(excess), k))


def chance_norm(n: float, d: int, k: int) -> float:
    """That norm for clean rows: entries have variance 1/n, or 2/n on the diagonal, and the top
    share p of normal draws has a mean square under 2 ln(1/p) + 2."""
    return float(np.sqrt(k * (k + 1) * (4 * np.log(d / k) + 2) / n))


class SparseRule:
    algorithm = Algorithm(
        probe="Keep the k² largest entries of Σ/σ² − I, as a matrix A",
        stop="If ‖A‖ is within ε ln(1/ε) of what clean rows give, output μ's k largest entries",
        cut="Otherwise cut the too heavy tails along the top eigenvector of A's columns, or "
        "those of (x − μ)ᵀA(x − μ)",
    )

    def __init__(self, eps: float, sigma: float, k: int) -> None:
        self.eps, self.sigma, self.k = eps, sigma, k

    def probe(self, rows: Rows) -> Probe:
        covariance, mean, d = rows.covariance / self.sigma**2, rows.mean, rows.data.shape[1]
        entries = largest_entries(covariance - np.eye(d), self.k)
        norm, allowance = np.linalg.norm(entries), self.eps * np.log(1 / self.eps)
        bound = chance_norm(rows.total, d, self.k) + allowance
        seen = keep_largest(mean, self.k), np.array([norm]), bound, MEASURE

        touched = np.flatnonzero(entries.any(axis=0)) if norm else np.arange(1)
        values, vectors = eigenpairs(covariance[np.ix_(touched, touched)])
        if not norm or values[0] > noise_edge(rows.total, len(touched)) + allowance:
            top = np.zeros(d)
            top[touched] = vectors[:, 0]
            dense_bound = noise_edge(rows.total, d) + allowance
            if norm <= bound and values[0] > dense_bound:  # for a large k the norm is mostly noise
                seen = seen[0], largest(values), dense_bound, Probe.measure
            label = "Position along the top eigenvector of the suspect columns"
            return Probe(Projection(mean, top / self.sigma, label), *seen, direction=top)
        form, label = entries[np.ix_(touched, touched)] / norm, "Quadratic score (x − μ)ᵀA(x − μ)"
        score = Quadratic(mean, form / self.sigma**2, np.trace(form), label, tuple(touched))
        return Probe(score, *seen)

    def cut(self, rows: Rows, probe: Probe) -> Tails | None:
        if not isinstance(probe.score, Quadratic):
            return GaussianRule(self.eps, self.sigma).cut(rows, probe)
        scores = rows.scores(probe.score)[rows.kept]
        top = np.abs(np.linalg.eigvalsh(probe.score.form)).max() * self.sigma**2

        def allowed(score: Vector) -> Vector:
            # Laurent and Massart (2000): the chance of exceeding 2√x + 2·top·x is at most e^−x.
            root = (np.sqrt(1 + 2 * top * score.clip(0)) - 1) / (2 * top)
            return TAIL_FACTOR * np.exp(-(root**2)) + 1 / len(scores)

        start = heavy_tail_start(scores, allowed)
        return None if start is None else Tails(high=start)
