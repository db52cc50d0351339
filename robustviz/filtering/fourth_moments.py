"""The covariance filter of Diakonikolas, Kamath, Kane, Li, Moitra and Stewart (2017).

For whitened Gaussian rows y, every form y'My with ‖M‖ = 1 has variance 2. The filter seeks the M
with the most variance, the top eigenvector of a d² × d² matrix that is only ever applied.

The paper knows the mean. An estimated one hides a shifted cluster from the pure forms, so here y
ends in a constant 1, which gives the form a linear term. M's last corner is then held at 0.
"""

import numpy as np
from scipy.special import chdtri

from robustviz.filtering.covariance import OPENING_LENIENCY
from robustviz.filtering.cuts import Tails
from robustviz.filtering.far import FarRowsRule, largest
from robustviz.filtering.gaussian import FAILURE_CHANCE
from robustviz.filtering.loop import run_filter
from robustviz.filtering.quadratic import Quadratic
from robustviz.filtering.scores import Distance
from robustviz.filtering.spectrum import noise_edge
from robustviz.filtering.tails import heavy_tail_start
from robustviz.moments import Rows, blocks, eigenpairs, whitener
from robustviz.records import Algorithm, Matrix, Probe, Stop, Trace, Vector

# The constants of the authors' experiments. The tail's rate is tuned until the share of rows
# removed, over ε, is in the wanted range.
RADIUS_FACTOR, TAIL_FACTOR, FIRST_RATE, WANTED = 0.4, 12.0, 2.0, (0.5, 1.5)
MAX_RUNS = 8
# Each Lanczos step costs 4nd². Fewer miss a weak spike.
LANCZOS_STEPS = 10


def widest_form(white: Matrix) -> tuple[Vector, Matrix]:
    """Ritz values of the variance of y'My/√2 over unit symmetric M, and the top one's M."""
    n, d = white.shape
    white = np.hstack([white, np.ones((n, 1))], dtype=np.float32)
    identity = np.diag([*np.ones(d), 0])

    def apply(form: Matrix) -> Matrix:
        image, single = np.zeros_like(form), form.astype(np.float32)
        for block in blocks(n, d):
            y = white[block]
            image += (y.T * np.vecdot(y @ single, y)) @ y
        image[d, d] = 0
        return ((image + image.T) / (2 * n) - np.trace(form) * identity) / 2

    # The radius shows most attacks, and the noise lets the search leave any symmetry.
    noise = np.random.default_rng(0).standard_normal(identity.shape)
    noise[d, d] = 0
    following = (identity / np.sqrt(d) + (noise + noise.T) / (4 * d)).ravel()
    basis, images = np.empty((0, identity.size)), []
    for _ in range(min(LANCZOS_STEPS, _unknowns(d))):
        following = following - (basis @ following) @ basis
        if (length := np.linalg.norm(following)) < 1e-6:
            break
        basis = np.vstack([basis, following / length])
        images.append(following := apply(basis[-1].reshape(d + 1, -1)).ravel())
    values, vectors = eigenpairs(basis @ np.transpose(images))
    return values, (vectors[:, 0] @ basis).reshape(d + 1, -1)


def _unknowns(d: int) -> int:
    return d * (d + 3) // 2


class FourthMomentRule:
    algorithm = Algorithm(
        probe="Whiten the rows to y. If none is too far, find the form yᵀMy with most variance",
        stop="If clean rows would give that variance by chance, output the mean and covariance",
        cut="Otherwise cut both tails of yᵀMy, where they first outweigh 12 exp(−cT)",
    )

    def __init__(self, eps: float) -> None:
        self.eps, self.rate = eps, FIRST_RATE
        # Runs at different rates begin alike, and a probe is the whole cost.
        self._probes: dict[bytes, Probe] = {}

    def probe(self, rows: Rows) -> Probe:
        key = np.packbits(rows.kept).tobytes()
        if key not in self._probes:
            self._probes[key] = self._probe(rows)
        return self._probes[key]

    def cut(self, rows: Rows, probe: Probe) -> Tails | None:
        if isinstance(probe.score, Distance):
            return Tails(high=probe.bound)
        scores, d = rows.scores(probe.score)[rows.kept], rows.data.shape[1]
        slack = 3 * self.eps / (d * np.log(len(scores) / FAILURE_CHANCE)) ** 2
        start = heavy_tail_start(
            np.abs(scores), lambda size: TAIL_FACTOR * np.exp(-self.rate * size) + slack
        )
        return None if start is None else Tails(-start, start)

    def _probe(self, rows: Rows) -> Probe:
        whiten, mean, n = whitener(rows.covariance), rows.mean, rows.total
        d = max(whiten.shape[1], 1)
        white = (rows.data[rows.kept] - mean) @ whiten
        radii = np.sqrt(np.vecdot(white, white))
        # In a few dimensions the published limit would cut into the good rows.
        limit = np.sqrt(
            max(RADIUS_FACTOR * d * np.log(n / FAILURE_CHANCE), chdtri(d, FAILURE_CHANCE / n))
        )
        if radii.max() > limit or whiten.size == 0:
            distance = Distance(mean, whiten, "Mahalanobis distance")
            return Probe(distance, mean, largest(radii), limit, "Largest distances")
        values, form = widest_form(white)
        square, slope = form[:d, :d] / np.sqrt(2), whiten @ form[d, :d] * np.sqrt(2)
        label = "Quadratic score yᵀMy/√2"
        score = Quadratic(mean, whiten @ square @ whiten.T, np.trace(square), label, slope=slope)
        # The farthest clean row alone adds r⁴/2n to the eigenvalue of independent entries.
        bound = noise_edge(n, _unknowns(d)) + chdtri(d, 1 / n) ** 2 / (2 * n)
        return Probe(score, mean, largest(values), bound, "Variance of yᵀMy/√2")


def filter_gaussian_covariance(data: Matrix, eps: float, max_steps: int | None = None) -> Trace:
    """Bisect the tail's rate until about ε of the rows go, or fewer go and the rest certify."""
    rule, opening = FourthMomentRule(eps), FarRowsRule(Rows(data), OPENING_LENIENCY)
    too_low, too_high, runs = 0.0, np.inf, []
    for _ in range(MAX_RUNS):
        trace = run_filter(Rows(data), opening, rule, max_steps=max_steps)
        removed = (1 - trace.kept.mean()) / eps
        too_many = removed > WANTED[1] or trace.stop is Stop.MAJORITY
        if not too_many and (removed >= WANTED[0] or trace.stop is not Stop.NOTHING_TO_CUT):
            return trace
        runs.append(trace)
        too_low, too_high = (too_low, rule.rate) if too_many else (rule.rate, too_high)
        rule.rate = min((too_low + too_high) / 2, 2 * rule.rate)
    return min(runs, key=lambda run: abs(1 - run.kept.mean() - eps))
