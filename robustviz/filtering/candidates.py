"""The list-decodable multi-filter (Diakonikolas, Kane and Kongsgaard 2020).

When the good rows are only a share α, no one answer can be right. The filter then splits the
rows where it cannot choose, follows both branches, and returns a short list of means.
"""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.distance import cdist

from robustviz.filtering.cuts import Tails
from robustviz.filtering.loop import run_filter
from robustviz.filtering.spectral import top_eigenvector_probe
from robustviz.filtering.spectrum import noise_edge
from robustviz.filtering.tails import weighted_quantiles
from robustviz.moments import Rows, eigenpairs, subsample
from robustviz.records import (
    NEVER_REMOVED,
    Algorithm,
    Cut,
    Matrix,
    Probe,
    Step,
    Stop,
    Trace,
    Vector,
    apply_cut,
)

# The paper leaves both constants open. A branch may end with a variance of this times ln²(2/α):
# higher merges nearer clusters, and lower splits good rows that are not spherical.
VARIANCE_FACTOR = 0.5
# A split that overlaps by 2R should shed this times ln(2/α)/R² on each side: lower cuts deeper
# into the good rows' tails, higher leaves more of a neighbour in the branch.
SHED_FACTOR = 1.0
SPLIT_POSITIONS = 100
# Guesses of σ within this factor of each other are one guess.
SCALE_STEP = 2.0


@dataclass(frozen=True)
class FadeOutside:
    """Lower the weights in proportion to the squared distance from an interval."""

    low: float
    high: float

    @property
    def thresholds(self) -> tuple[float, ...]:
        return self.low, self.high

    def survival(self, scores: Vector) -> Vector:
        outside = scores - scores.clip(self.low, self.high)
        return 1 - (outside / (np.abs(outside).max() or 1)) ** 2


@dataclass(frozen=True)
class Branch:
    """The steps from all rows to these weights."""

    steps: tuple[Step, ...]
    weights: Vector


@dataclass(frozen=True)
class Candidate:
    """The end of a branch. It stands for all means within `reach`."""

    steps: tuple[Step, ...]
    stop: Stop
    weight: float
    reach: float

    @property
    def location(self) -> Vector:
        return self.steps[-1].probe.estimate

    def trace(self, data: Matrix) -> Trace:
        trace = Trace(self.steps, np.full(len(data), NEVER_REMOVED, np.int32), self.stop)
        for index, (_, _, before, after) in enumerate(trace.replay(data)):
            trace.removed_at[(before > 0) & (after == 0)] = index
        return trace


class SplitRule:
    """Follows the heavier side of each split, and leaves the other in `forks`."""

    algorithm = Algorithm(
        probe="Take this branch's mean μ and the top eigenpair (λ, v) of its covariance",
        stop="If λ is at most about ½ ln²(2/α) σ², add μ to the list",
        cut="Otherwise fade the stragglers along v, or split there and follow both branches",
    )

    def __init__(self, alpha: float, sigma: float) -> None:
        self.alpha, self.sigma = alpha, sigma
        self.forks: list[tuple[Probe, Cut, Vector]] = []

    def probe(self, rows: Rows) -> Probe:
        n, d = rows.data.shape
        allowed = max(VARIANCE_FACTOR * np.log(2 / self.alpha) ** 2, 2)
        bound = allowed + noise_edge(self.alpha * n, d) - 1
        return top_eigenvector_probe(rows, *eigenpairs(rows.covariance), self.sigma, bound)

    def cut(self, rows: Rows, probe: Probe) -> Cut:
        scores, weights = rows.scores(probe.score)[rows.kept], rows.weights[rows.kept]
        low, high = weighted_quantiles(scores, weights, [self.alpha / 8, 1 - self.alpha / 8])
        doubled = np.abs(scores - (low + high) / 2) <= high - low
        mean = np.average(scores[doubled], weights=weights[doubled])
        variance = np.average((scores[doubled] - mean) ** 2, weights=weights[doubled])
        if variance <= probe.bound / 2 or low == high:
            return FadeOutside(float(low), float(high))
        followed, other = self._split(scores, weights, np.linspace(low, high, SPLIT_POSITIONS))
        self.forks.append((probe, other, apply_cut(other, rows.scores(probe.score), rows.weights)))
        return followed

    def _split(self, scores: Vector, weights: Vector, places: Vector) -> tuple[Tails, Tails]:
        """The cleanest split that is wide enough, or else the widest; heavier side first.

        The sides' shares obey W₁² + W₂² ≤ 1, which keeps the number of branches under 4/α².
        """
        below = np.cumsum(np.bincount(np.searchsorted(places, scores), weights, len(places)))
        below, places = below[: len(places) - 1] / weights.sum(), places[:-1]
        upper, lower = 1 - below[:, None], below[None, :]
        squares = upper**2 + lower**2
        half_overlap = (places[None, :] - places[:, None]) / 2
        width = half_overlap**2 * (1 - np.maximum(upper, lower))
        width[(half_overlap < 0) | (squares > 1)] = -1
        wide = width >= min(SHED_FACTOR * np.log(2 / self.alpha), width.max())
        start, end = np.unravel_index(np.where(wide, squares, np.inf).argmin(), wide.shape)
        sides = Tails(low=float(np.nextafter(places[start], np.inf))), Tails(high=places[end])
        return sides if 1 - below[start] >= below[end] else sides[::-1]


def follow_branches(
    data: Matrix, alpha: float, sigma: float, max_steps: int | None = None
) -> list[Candidate]:
    """The end of every branch, heaviest first. One that fell under αn/2 rows stops as MAJORITY."""
    waiting, ends = [Branch((), np.ones(len(data)))], []
    while waiting:
        branch, rows, rule = waiting.pop(), Rows(data), SplitRule(alpha, sigma)
        rows.reweigh(branch.weights)
        steps_left = None if max_steps is None else max_steps - len(branch.steps)
        trace = run_filter(rows, rule, max_steps=steps_left, min_share=alpha / 2)
        steps = branch.steps + trace.steps
        reach = sigma * np.sqrt(steps[-1].probe.bound)
        ends.append(Candidate(steps, trace.stop, rows.total, reach))
        for probe, cut, weights in rule.forks:
            if weights.sum() >= alpha / 2 * len(data):
                at = next(index for index, step in enumerate(steps) if step.probe is probe)
                waiting.append(Branch((*steps[:at], replace(steps[at], cut=cut)), weights))
    return sorted(ends, key=lambda end: -end.weight)


def likely_sigmas(data: Matrix, alpha: float) -> list[float]:
    """Guesses of σ, the most common first. One is about right, whichever share α is good.

    A good row's distance to its αn/2-th neighbour is about σ√(2d). Those distances fill a share
    α of all rows' distances, so quantiles α apart cannot step over them.
    """
    some = data[subsample(len(data))]
    neighbour = int(np.clip(alpha * len(some) / 2, 1, len(some) - 1))
    reaches = np.partition(cdist(some, some), neighbour)[:, neighbour] / np.sqrt(2 * data.shape[1])
    guesses = np.quantile(reaches, np.arange(alpha / 2, 1, alpha), method="nearest")
    # A point mass has no spread: any σ well under the others' finds it.
    smallest = reaches[reaches > 0].min() if reaches.any() else np.ptp(some, axis=0).max() / 100
    votes: Counter[float] = Counter()
    for guess in np.maximum(guesses, smallest or 1.0)[::-1]:
        votes[next((each for each in votes if each <= SCALE_STEP * guess), float(guess))] += 1
    return sorted(votes, key=lambda sigma: (-votes[sigma], sigma))


def list_candidates(
    data: Matrix, alpha: float, sigma: float | None = None, max_steps: int | None = None
) -> list[Candidate]:
    """Distinct candidates, the best supported first; if none survives, the heaviest failure."""
    sigmas = [sigma] if sigma else likely_sigmas(data, alpha)
    ends = [end for each in sigmas for end in follow_branches(data, alpha, each, max_steps)]
    listed: list[Candidate] = []
    for end in ends:
        if end.stop is not Stop.MAJORITY and not any(_alike(end, each) for each in listed):
            listed.append(end)
    return listed or ends[:1]


def _alike(first: Candidate, second: Candidate) -> bool:
    return bool(np.linalg.norm(first.location - second.location) < min(first.reach, second.reach))
