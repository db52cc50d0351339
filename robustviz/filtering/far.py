"""The opening rule of the tuned filters: set aside rows too far away to need a direction."""

import numpy as np

from robustviz.filtering.bell import tail_weight
from robustviz.filtering.cuts import Tails
from robustviz.filtering.scores import Distance
from robustviz.moments import MAD_TO_SD, Rows, column_medians, subsample
from robustviz.records import Algorithm, Probe, Vector

SPECTRUM_SIZE = 12


def largest(values: Vector) -> Vector:
    """The few largest values, largest first: what a probe records of a spectrum."""
    return np.sort(values)[: -SPECTRUM_SIZE - 1 : -1]


class FarRowsRule:
    """Removes rows far from the coordinate median, before they can wreck the sums.

    `leniency` multiplies the distance that Gaussian rows would not exceed.
    """

    algorithm = Algorithm(
        probe="Measure each row's distance from the coordinate median",
        stop="If none is beyond the reach of good rows, go on",
        cut="Otherwise remove those that are",
    )

    def __init__(self, rows: Rows, leniency: float = 1.0) -> None:
        n, d = rows.data.shape
        deviations = np.abs(rows.data[subsample(n)] - rows.origin)
        spread = MAD_TO_SD * column_medians(deviations)
        spread = np.where(spread > 0, spread, np.inf)  # a column of ties gives no unit
        self.distance = Distance(rows.origin, 1 / spread, "Distance from the coordinate median")
        radii = rows.scores(self.distance)[subsample(n, 5000)]
        # Bad rows are a minority, so the lower half of the radii belongs mostly to good ones.
        quartile, median = np.quantile(radii, [0.25, 0.5])
        sd = max((median - quartile) * MAD_TO_SD, np.sqrt(0.5))
        sd *= 1 + 3 / np.sqrt(n)  # few rows give a rough scale
        self.limit = float(leniency * (median + 2 * sd * np.sqrt(np.log(n))))
        self.tail = tail_weight(radii, d)

    def probe(self, rows: Rows) -> Probe:
        distances = largest(rows.scores(self.distance)[rows.kept])
        estimate = rows.origin if distances[0] <= self.limit else rows.mean
        return Probe(self.distance, estimate, distances, self.limit, "Largest distances")

    def cut(self, rows: Rows, probe: Probe) -> Tails:
        return Tails(high=self.limit)
