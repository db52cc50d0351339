"""The first talk's point in one run: as d grows, only the filter stays near the truth."""

from dataclasses import dataclass

from robustviz.contamination import Scenario
from robustviz.filtering.tuned import filter_mean
from robustviz.records import Sample, Vector
from robustviz.studies.hiding import Hiding, look

DIMENSIONS = (2, 5, 10, 20, 50, 100, 200)
ROWS = 4000


@dataclass(frozen=True)
class Glimpse:
    sample: Sample
    hiding: Hiding
    filtered: Vector


def glimpse(d: int) -> Glimpse:
    sample = Scenario(n=ROWS, d=d, direction="diagonal").sample()
    return Glimpse(sample, look(sample), filter_mean(sample.data).estimate)
