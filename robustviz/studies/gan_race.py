"""A match in progress: its games advance in step, and are judged by the truth they cannot see."""

import threading
import time
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from robustviz.gan.history import DivergedError, Estimate, Snapshot
from robustviz.moments import subsample
from robustviz.records import Matrix, Vector
from robustviz.studies.gan_match import Contender, Match, Stage

JUDGED_ROWS = 2000
# Above two dimensions the heat map averages over this many generated rows' other coordinates.
# A plain slice would pass through the centre, where in high dimensions no row ever lies.
LIFTS = 6
# A frame plays this share of the steps so far: the moves are early, and the averaging is late.
PACE = 1 / 8


@dataclass(frozen=True)
class Standing:
    """One contender so far."""

    label: str
    start: Estimate
    estimate: Estimate
    steps: Vector
    errors: Vector
    path: Matrix
    objectives: Vector
    failure: str
    """Why it stopped early, if it did."""


@dataclass(frozen=True)
class CloseUp:
    """The inside of one game. Forecasts are the discriminator's probability that a row is real."""

    snapshot: Snapshot
    heat: Matrix
    clean_forecasts: Vector
    outlier_forecasts: Vector


@dataclass(frozen=True)
class Position:
    length: int
    """The steps of the longest game."""
    standings: tuple[Standing, ...]
    watched: int
    close_up: CloseUp | None


class Lane:
    """One contender's trainer, and its record."""

    def __init__(self, match: Match, contender: Contender, stage: Stage) -> None:
        self.label, self.failure, self._stage = contender.label, "", stage
        self.trainer = match.estimator(contender).trainer(stage.sample.data)
        self._marks: list[tuple[int, float, Vector, float]] = []
        self._start = self._latest = self.trainer.estimate()
        self.mark()

    @property
    def done(self) -> bool:
        return self.trainer.done or bool(self.failure)

    def step(self) -> None:
        try:
            self.trainer.advance(0 if self.failure else 1)
        except DivergedError as error:
            self.failure = str(error)

    def mark(self) -> None:
        if self.failure or (self._marks and self._marks[-1][0] == self.trainer.step):
            return
        self._latest, trainer = self.trainer.estimate(), self.trainer
        error = self._stage.error(self._latest)
        self._marks.append((trainer.step, error, self._latest.location, trainer.objective))

    def standing(self) -> Standing:
        steps, errors, path, objectives = map(np.array, zip(*self._marks, strict=True))
        return Standing(
            self.label, self._start, self._latest, steps, errors, path, objectives, self.failure
        )


class Race:
    """Safe to share between threads: a visitor's reruns can overlap."""

    def __init__(self, match: Match, stage: Stage) -> None:
        self._stage, self.step = stage, 0
        self._lanes = [Lane(match, contender, stage) for contender in match.contenders]
        self.length = max(lane.trainer.schedule.steps for lane in self._lanes)
        self._lock = threading.Lock()

    @property
    def done(self) -> bool:
        return all(lane.done for lane in self._lanes)

    @property
    def stride(self) -> int:
        """The steps to the next frame."""
        return max(2, int(PACE * self.step))

    @property
    def progress(self) -> str:
        """Where the race stands, in words."""
        if self.done:
            return f"Finished at step {self.step}"
        warm_up = min(lane.trainer.schedule.warm_up for lane in self._lanes)
        phase = ": the generator waits" if 0 < self.step <= warm_up else ""
        return f"Step {self.step} of {self.length}{phase}"

    def advance(self, steps: int, seconds: float = np.inf) -> None:
        """Play `steps` steps, or as many as `seconds` allow, but at least one."""
        with self._lock:
            deadline, last = time.monotonic() + seconds, self.step + steps
            while self.step < last and not self.done:
                for lane in self._lanes:
                    lane.step()
                self.step += 1
                if time.monotonic() > deadline:
                    break
            for lane in self._lanes:
                lane.mark()

    def position(self, watched: int, across: Vector, up: Vector) -> Position:
        """Every standing, and the `watched` game's heat map on a grid of the stage's plane."""
        with self._lock:
            lane = self._lanes[watched]
            close_up = None if lane.failure else self._close_up(lane, across, up)
            standings = tuple(each.standing() for each in self._lanes)
            return Position(self.length, standings, watched, close_up)

    def _close_up(self, lane: Lane, across: Vector, up: Vector) -> CloseUp:
        sample, plane, snapshot = self._stage.sample, self._stage.plane, lane.trainer.snapshot()
        grid = np.stack(np.meshgrid(across, up), axis=-1).reshape(-1, 2) @ plane.T
        fakes = snapshot.fakes[subsample(len(snapshot.fakes), LIFTS if len(plane) > 2 else 1)]
        lifts = fakes - fakes @ plane @ plane.T
        heat = np.mean([expit(lane.trainer.judge(grid + lift)) for lift in lifts], axis=0)
        judged = subsample(len(sample.data), JUDGED_ROWS)
        forecasts, bad = expit(lane.trainer.judge(sample.data[judged])), sample.is_outlier[judged]
        return CloseUp(snapshot, heat.reshape(len(up), -1), forecasts[~bad], forecasts[bad])
