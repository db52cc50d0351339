"""Robust gradient descent: what it costs beside SEVER, and its use against lying clients."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from time import thread_time

import numpy as np
from scipy.special import ndtri

from robustviz.estimators.descent import descend, filter_vectors, filtered_mean, row_gradients
from robustviz.filtering.principal import principal_axes
from robustviz.records import Mask, Matrix, Vector
from robustviz.studies.poisoning.attacks import Poisoned
from robustviz.studies.poisoning.tasks import Task

STEPS, NEAR = 60, 0.02
CLIENTS = 50
LIES = {
    "reverse": "The gradient, reversed",
    "nudge": "A nudge in every column",
    "noise": "Loud noise",
}
LOUDNESS = 15  # of the first and last lie; enough for a tenth of the clients to outvote the rest
AGGREGATORS = {"mean": "Mean", "median": "Coordinate median", "filter": "Filter"}


def _steps(task: Task, gradient: Callable[[Vector], Vector]) -> Iterator[Vector]:
    """Descent from 0. The rate is 1/L, for the curvature L of the clean loss.

    That is a favour to gradient descent, which would otherwise have to search for a rate.
    """
    curvature = max(principal_axes(task.features, 1)[0][0], 1) / (4 if task.classifies else 1)
    start = np.zeros(1 + task.features.shape[1])
    return islice(descend(gradient, start, 1 / curvature), STEPS + 1)


def robust_descent(task: Task, rows: Poisoned, eps: float) -> Iterator[tuple[float, float]]:
    """The processor seconds so far and the test error, at the start and after each step."""

    def gradient(weights: Vector) -> Vector:
        gradients = row_gradients(weights, rows.features, rows.target, task.classifies)
        return filtered_mean(gradients, eps)

    steps, seconds = _steps(task, gradient), 0.0
    began = thread_time()
    for weights in steps:
        seconds += thread_time() - began
        yield seconds, task.error(weights)
        began = thread_time()


def settled_step(errors: Vector) -> int:
    """The first step that comes near the last one's error. Only hindsight can stop so early."""
    return int(np.argmax(errors <= (1 + NEAR) * errors[-1]))


@dataclass(frozen=True)
class Federation:
    """Clients share out the clean rows and send their mean gradients; a share `eps` of them lie."""

    task: Task
    eps: float
    lie: str
    seed: int = 0

    @property
    def liars(self) -> Mask:
        clients = min(CLIENTS, len(self.task.target))
        return np.arange(clients) < round(self.eps * clients)

    def messages(self, weights: Vector, rng: np.random.Generator) -> Matrix:
        task, liars = self.task, self.liars
        gradients = row_gradients(weights, task.features, task.target, task.classifies)
        sent = np.array(
            [gradients[client :: len(liars)].mean(axis=0) for client in range(len(liars))]
        )
        mean, spread = sent[~liars].mean(axis=0), sent[~liars].std(axis=0)
        if self.lie == "reverse":
            sent[liars] = -LOUDNESS * mean
        elif self.lie == "nudge":  # in each coordinate, as far as the farthest honest client
            sent[liars] = mean + ndtri(1 - 1 / len(liars)) * spread
        else:
            sent[liars] = rng.normal(0, LOUDNESS * spread, sent[liars].shape)
        return sent

    def errors(self, aggregator: str, told_eps: float) -> Vector:
        """The test error after each round, if the server combines the messages in this way."""
        rng = np.random.default_rng(self.seed)

        def gradient(weights: Vector) -> Vector:
            sent = self.messages(weights, rng)
            if aggregator == "filter":
                return filtered_mean(sent, told_eps)
            return sent.mean(axis=0) if aggregator == "mean" else np.median(sent, axis=0)

        steps = _steps(self.task, gradient)
        return np.array([self.task.error(weights) for weights in steps])

    def first_round(self, told_eps: float) -> tuple[Matrix, Mask]:
        """The first messages on their top two components, and those that the filter keeps."""
        start = np.zeros(1 + self.task.features.shape[1])
        sent = self.messages(start, np.random.default_rng(self.seed))
        places = (sent - np.median(sent, axis=0)) @ principal_axes(sent, 2)[1]
        return places, filter_vectors(sent, told_eps).kept
