"""The list-decodable multi-filter as a scikit-learn estimator."""

from numbers import Real

import numpy as np

from robustviz.classical.medians import in_units
from robustviz.classical.units import minority_units
from robustviz.estimators.base import Entry, Seed, checked_sigma, too_wide
from robustviz.estimators.filters import Filter
from robustviz.filtering.candidates import list_candidates
from robustviz.filtering.units import restated
from robustviz.moments import Rows
from robustviz.records import Trace

# The multi-filter may follow 4/α² branches, with an eigendecomposition at every step of each.
MIN_GOOD_SHARE, MAX_COLUMNS = 0.01, 1000


class ListFilter(Filter):
    """`locations_`, a short list with one near the mean of any good share `alpha` of the rows.

    `location_`, `support_` and `trace_` belong to the first, the best supported candidate.
    """

    def __init__(
        self,
        alpha: float = 0.25,
        sigma: float | None = None,
        max_steps: int | None = None,
        random_state: Seed = None,
    ) -> None:
        self.alpha, self.sigma = alpha, sigma
        self.max_steps, self.random_state = max_steps, random_state

    def declines(self, n: int, d: int) -> str | None:
        return too_wide(d, MAX_COLUMNS, "its many branches")

    def _filter(self, rows: Rows) -> Trace:
        if not (isinstance(self.alpha, Real) and MIN_GOOD_SHARE <= self.alpha <= 1):
            raise ValueError(
                f"alpha, the share of good rows, must be from {MIN_GOOD_SHARE} to 1: "
                f"got {self.alpha!r}"
            )
        sigma = checked_sigma(self.sigma)
        units = np.array([sigma]) if sigma else minority_units(rows.data, self.alpha)
        scaled = in_units(rows.data, units)
        listed = list_candidates(scaled, self.alpha, 1.0 if sigma else None, self.max_steps)
        self.locations_ = units * np.array([candidate.location for candidate in listed])
        return restated(listed[0].trace(scaled), units)


ENTRIES = (
    Entry(
        name="filter-list",
        label="List-decodable multi-filter",
        estimator=ListFilter,
        estimates="list",
        assumes="A share α of good rows, perhaps a minority, with covariance at most σ²I.",
        guarantee="One of O(1/α²) candidates is within O(σ log(1/α)/√α) of the mean.",
        cost="O(nd²) a step, in up to 4/α² branches",
        reference="Diakonikolas, Kane and Kongsgaard 2020",
        departures="Its constants are smaller than the proof needs. Merges near candidates. "
        "Without σ, it runs at each scale that a share α of the rows suggests, and "
        "scales columns whose spreads plainly differ.",
        needs=("alpha",),
        replays=True,
    ),
)
