"""The frozen values that travel between the parts of the package."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float64]
Matrix = NDArray[np.float64]
Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]

NEVER_REMOVED = -1


@dataclass(frozen=True)
class Sample:
    """Contaminated rows, with the truth that no estimator may see."""

    data: Matrix
    is_outlier: Mask
    deleted: Matrix
    """Clean rows that an adversary took out; Huber's model has none."""
    location: Vector
    scatter: Matrix
    dof: float
    """Degrees of freedom of the clean Student law; infinite for a Gaussian."""

    @property
    def clean(self) -> Matrix:
        """Every row that the clean law gave, deleted ones included."""
        return np.vstack([self.data[~self.is_outlier], self.deleted])


class Score(Protocol):
    """Gives each row a number along a suspicious direction."""

    @property
    def label(self) -> str:
        """The name of an axis that shows these numbers."""

    def __call__(self, data: Any) -> Vector: ...


class Cut(Protocol):
    """Decides from their scores what becomes of the rows that are still kept."""

    @property
    def thresholds(self) -> tuple[float, ...]:
        """The scores at which the decision changes."""

    def survival(self, scores: Vector) -> Vector:
        """The factor on each row's weight: 1 keeps it whole, 0 removes it."""


@dataclass(frozen=True)
class Probe:
    """What a rule saw when it looked at the kept rows."""

    score: Score
    estimate: Vector
    spectrum: Vector
    """How suspicious the worst few directions are, largest first; usually eigenvalues."""
    bound: float
    """The filter stops when nothing in the spectrum exceeds this."""
    measure: str = "Eigenvalue / σ²"
    """What the spectrum holds."""
    direction: Vector | None = None
    """The suspicious direction in the data's coordinates, if it is a single one."""

    @property
    def certified(self) -> bool:
        return bool(self.spectrum[0] <= self.bound)


@dataclass(frozen=True)
class Algorithm:
    """A rule in three lines of prose, for the replay."""

    probe: str
    stop: str
    cut: str


@dataclass(frozen=True)
class Step:
    """One turn of the loop. The last step of a run has no cut."""

    algorithm: Algorithm
    probe: Probe
    cut: Cut | None
    edges: Vector
    counts: Vector
    """The histogram of the kept rows' scores before the cut, by weight."""


class Stop(StrEnum):
    """Why a filter stopped."""

    CERTIFIED = "certified"
    NOTHING_TO_CUT = "nothing to cut"
    MAJORITY = "majority"
    STEP_LIMIT = "step limit"


@dataclass(frozen=True)
class Trace:
    """The whole history of a filter, from which any step is replayed without refitting."""

    steps: tuple[Step, ...]
    removed_at: NDArray[np.int32]
    """For each row the step that took the last of its weight, or NEVER_REMOVED."""
    stop: Stop

    @property
    def estimate(self) -> Vector:
        return self.steps[-1].probe.estimate

    @property
    def kept(self) -> Mask:
        return self.removed_at == NEVER_REMOVED

    def replay(self, data: Any) -> Iterator[tuple[Step, Vector, Vector, Vector]]:
        """Each step with every row's score, and its weight before and after the cut."""
        before = np.ones(len(self.removed_at))
        for step in self.steps:
            scores = step.probe.score(data)
            after = apply_cut(step.cut, scores, before) if step.cut else before
            yield step, scores, before, after
            before = after


def apply_cut(cut: Cut, scores: Vector, weights: Vector) -> Vector:
    """The weights of all rows after a cut of those that are still kept."""
    kept, after = weights > 0, weights.copy()
    after[kept] *= cut.survival(scores[kept])
    return after
