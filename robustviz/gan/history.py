"""What a game leaves behind, as plain arrays."""

from dataclasses import dataclass

import numpy as np

from robustviz.records import Matrix, Vector


class DivergedError(ValueError):
    """Plain networks can overflow on very distant rows."""

    def __init__(self, step: int) -> None:
        super().__init__(
            f"The game diverged at step {step}. The fast recipe's own discriminator bounds the "
            "pull of distant rows."
        )


@dataclass(frozen=True)
class Estimate:
    location: Vector
    scatter: Matrix


@dataclass(frozen=True)
class History:
    """A run at about fifty checkpoints."""

    start: Estimate
    shape: str
    """Which shape was fitted: "spherical", "diagonal" or "full"."""
    steps: Vector
    locations: Matrix
    objectives: Vector
    """The discriminator's lower bound on the divergence, on that step's batch."""

    @classmethod
    def at_rest(cls, start: Estimate) -> "History":
        """The history of a game that was over before its first step."""
        return cls(start, "spherical", np.zeros(1), start.location[None], np.zeros(1))


@dataclass(frozen=True)
class Snapshot:
    """The game between two steps, in the data's own coordinates."""

    step: int
    estimate: Estimate
    fakes: Matrix
    """Generated rows. Their noise is the same in every snapshot, so they move smoothly."""
    fake_logits: Vector
    pulls: Matrix
    """For each generated row, the way in which the discriminator draws it."""
