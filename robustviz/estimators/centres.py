"""The mean, the medians and dimension halving as scikit-learn estimators."""

from sklearn.utils import check_random_state

from robustviz.classical.depth import tukey_median
from robustviz.classical.frame import round_frame
from robustviz.classical.halving import halving_location
from robustviz.classical.medians import geometric_median, in_units
from robustviz.classical.units import column_units
from robustviz.estimators.base import Entry, Estimator, Seed, too_few_rows, too_wide
from robustviz.moments import column_medians
from robustviz.records import Matrix

# Past this a fit would take minutes.
MAX_TUKEY_COLUMNS = 500


class Location(Estimator):
    """After `fit`: `location_`."""

    def __init__(self, random_state: Seed = None) -> None:
        self.random_state = random_state


class Mean(Location):
    """The sample mean."""

    def _fit(self, data: Matrix) -> None:
        self.location_ = data.mean(axis=0)


class CoordinateMedian(Location):
    """The median of each column."""

    def _fit(self, data: Matrix) -> None:
        self.location_ = column_medians(data)


class GeometricMedian(Location):
    """The point with the least sum of distances to the rows."""

    def _fit(self, data: Matrix) -> None:
        self.location_ = geometric_median(data)


class DimensionHalving(Location):
    """The agnostic mean of Lai, Rao and Vempala."""

    def declines(self, n: int, d: int) -> str | None:
        return too_wide(d)

    def _fit(self, data: Matrix) -> None:
        if (units := column_units(data)) is None:
            self.location_ = halving_location(data)
        else:
            self.location_ = units * halving_location(in_units(data, units))


class TukeyMedian(Location):
    """The deepest point. `exact_` is false beyond two dimensions, where it is approximate."""

    def declines(self, n: int, d: int) -> str | None:
        return too_few_rows(n, d) or too_wide(d, MAX_TUKEY_COLUMNS, "its search for directions")

    def _fit(self, data: Matrix) -> None:
        frame = round_frame(data)
        self.exact_ = len(frame.axes) <= 2
        median = tukey_median(frame.rows, check_random_state(self.random_state))
        self.location_ = frame.location(median)


ENTRIES = (
    Entry(
        name="mean",
        label="Sample mean",
        estimator=Mean,
        estimates="location",
        assumes="No bad rows.",
        guarantee="Error √(d/n) on clean rows. One bad row can move it anywhere.",
        cost="O(nd)",
        reference="Classical",
        robust=False,
    ),
    Entry(
        name="coordinate-median",
        label="Coordinate median",
        estimator=CoordinateMedian,
        estimates="location",
        assumes="Symmetric columns.",
        guarantee="Error O(√(d/n) + ε√d). Breakdown point 1/2.",
        cost="O(nd)",
        reference="Classical",
    ),
    Entry(
        name="geometric-median",
        label="Geometric median",
        estimator=GeometricMedian,
        estimates="location",
        assumes="Good rows symmetric about their centre, in one unit for all columns.",
        guarantee="Error O(√(d/n) + ε√d). Breakdown point 1/2.",
        cost="O(nd) an iteration",
        reference="Weiszfeld 1937; Vardi and Zhang 2000",
    ),
    Entry(
        name="tukey-median",
        label="Tukey median (approximate above 2-D)",
        estimator=TukeyMedian,
        estimates="location",
        assumes="Elliptical good rows.",
        guarantee="The exact median has error O(√(d/n) + ε), the best possible, and breakdown "
        "point 1/3 on symmetric laws. The approximation has no guarantee.",
        cost="O(n log n) a cut in 2-D; O(nd² + nd log n + d³) above. The exact problem is NP-hard",
        reference="Tukey 1975; Chen, Gao and Ren 2018",
        departures="Exact in one and two dimensions. Above, the depth is taken over several "
        "hundred directions or more, some random and some aimed at clusters.",
    ),
    Entry(
        name="dimension-halving",
        label="Dimension halving",
        estimator=DimensionHalving,
        estimates="location",
        assumes="Good rows from N(μ, σ²I).",
        guarantee="Error O(σε√log d).",
        cost="O(nd² + d³)",
        reference="Lai, Rao and Vempala 2016",
        departures="Damps by the median squared distance, and uses the same rows at every level. "
        "Scales columns whose spreads plainly differ.",
    ),
)
