"""Why depth does not scale: the exact search is too long, and a random one misses."""

from dataclasses import dataclass, replace
from math import comb
from time import perf_counter

import numpy as np

from robustviz.classical.depth import deepest_point
from robustviz.classical.frame import unit_rows
from robustviz.contamination import Scenario
from robustviz.estimators.catalogue import make_estimator
from robustviz.metrics import location_error
from robustviz.moments import column_medians
from robustviz.records import Indices, Matrix

DIMENSIONS = (2, 5, 10, 30, 100)
EXACT_DIMENSIONS = tuple(range(2, 13))
RANDOM_DIRECTIONS = 500
# Half-spaces timed at each dimension: more steadies the time, and keeps the viewer waiting.
TIMED_HALF_SPACES = 400


@dataclass(frozen=True)
class ExactSearch:
    """The half-spaces that decide one point's depth, and the seconds that all would take."""

    half_spaces: int
    seconds: float


def side_counts(offsets: Matrix, through: Indices) -> Indices:
    """For each set of d − 1 rows, the fewer of the other rows on a side of its plane through 0.

    The least of these over all sets is the depth of 0, for rows in general position.
    """
    normals = np.linalg.qr(offsets[through].mT, "complete").Q[..., -1]
    heights = normals @ offsets.T
    np.put_along_axis(heights, through, 0, axis=1)
    return np.minimum(np.count_nonzero(heights > 0, axis=1), np.count_nonzero(heights < 0, axis=1))


def exact_searches(scenario: Scenario) -> dict[int, ExactSearch]:
    """At each dimension, time some of the half-spaces and multiply up to all of them."""
    rng, searches = np.random.default_rng(scenario.seed), {}
    for d in EXACT_DIMENSIONS:
        rows, count = replace(scenario, d=d).sample().data, comb(scenario.n, d - 1)
        through = rng.integers(scenario.n, size=(TIMED_HALF_SPACES, d - 1))
        began = perf_counter()
        side_counts(rows - rows.mean(axis=0), through)
        searches[d] = ExactSearch(count, (perf_counter() - began) / TIMED_HALF_SPACES * count)
    return searches


def search_errors(scenario: Scenario) -> dict[str, list[float]]:
    """Each method's error at each of DIMENSIONS."""
    errors: dict[str, list[float]] = {}
    for d in DIMENSIONS:
        sample = replace(scenario, d=d).sample()
        rng, start = np.random.default_rng(scenario.seed), column_medians(sample.data)
        directions = unit_rows(rng.standard_normal((RANDOM_DIRECTIONS, d)))
        estimates = {
            "random": start + deepest_point(sample.data - start, directions),
            **{
                name: make_estimator(name, random_state=scenario.seed).fit(sample.data).location_
                for name in ("tukey-median", "filter")
            },
            "oracle": sample.clean.mean(axis=0),
        }
        for name, estimate in estimates.items():
            errors.setdefault(name, []).append(location_error(estimate, sample.location))
    return errors
