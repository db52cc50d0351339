"""Lets a rule for covariance σ²I run on columns that are measured in different units."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from robustviz.classical.medians import in_units
from robustviz.classical.units import column_units
from robustviz.records import Matrix, Score, Step, Trace, Vector


@dataclass(frozen=True)
class Rescaled:
    """A score of the columns divided by their units."""

    score: Score
    units: Vector

    @property
    def label(self) -> str:
        return self.score.label

    def __call__(self, data: Matrix) -> Vector:
        return self.score(in_units(data, self.units))


def in_column_units(run: Callable[[Matrix], Trace], data: Matrix) -> Trace:
    """Run on the columns over their MADs if those plainly differ, and otherwise as they are."""
    units = column_units(data)
    return run(data) if units is None else restated(run(in_units(data, units)), units)


def restated(trace: Trace, units: Vector) -> Trace:
    """The trace of a run on data / units, as one that replays on the data."""
    return replace(trace, steps=tuple(_restated(step, units) for step in trace.steps))


def _restated(step: Step, units: Vector) -> Step:
    probe, direction = step.probe, step.probe.direction
    if direction is not None:
        direction = direction * units / units.max()
        direction /= np.linalg.norm(direction)
    score, estimate = Rescaled(probe.score, units), probe.estimate * units
    return replace(step, probe=replace(probe, score=score, estimate=estimate, direction=direction))
