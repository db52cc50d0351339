"""Ways to poison a training set. An attacker sees the clean rows, but never the test rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone

from robustviz.filtering.principal import principal_axes
from robustviz.filtering.quota import highest
from robustviz.records import Mask, Matrix, Vector
from robustviz.studies.poisoning.tasks import Task

CLASS_ATTACKS = {
    "cluster": "A cluster of ordinary norm",
    "flips": "Flip the surest labels",
    "random": "Flip labels at random",
}
# The cluster's angles from the boundary, in degrees, of which the attacker takes the most harmful.
CLUSTER_ANGLES = (20, 40, 60)
CLUSTER_SPREAD = 0.1  # its radius, as a share of an ordinary row's norm


@dataclass(frozen=True, eq=False)
class Poisoned:
    features: Matrix
    target: Vector
    is_poison: Mask


def poison(task: Task, learner: Any, attack: str, eps: float, size: float, seed: int) -> Poisoned:
    """The training set with ⌊ε n⌋ rows added or relabelled. `size` is for the attack "cancel"."""
    rng, count = np.random.default_rng(seed), int(eps * len(task.target) + 1e-9)
    if count == 0:
        return _with_rows(task, task.features[:0], 0)
    if attack == "cancel":
        return _with_rows(task, cancelling(task.features, task.target, count, size, rng), -size)
    clean = clone(learner).fit(task.features, task.target)
    if attack == "cluster":
        return _turning_cluster(task, clean, count, rng)
    margins = clean.decision_function(task.features) * _larger_class(task)
    flipped = highest(margins if attack == "flips" else rng.random(len(margins)), count)
    return Poisoned(task.features, np.where(flipped, -task.target, task.target), flipped)


def cancelling(
    features: Matrix, target: Vector, count: int, size: float, rng: np.random.Generator
) -> Matrix:
    """The SEVER paper's rows. With the target −`size` they cancel the gradient at w = 0."""
    pull, d = features.T @ target / count, features.shape[1]
    return rng.normal(pull, np.linalg.norm(pull) / (10 * np.sqrt(d)), (count, d)) / size


def _turning_cluster(task: Task, clean: Any, count: int, rng: np.random.Generator) -> Poisoned:
    """Rows of median norm, far along the boundary and on the wrong side of it for their label."""
    centre, d, label = task.features.mean(axis=0), task.features.shape[1], _larger_class(task)
    centred = task.features - centre
    wrong_side = -label * clean.coef_[0] / (np.linalg.norm(clean.coef_) or 1)
    along = principal_axes(centred - np.outer(centred @ wrong_side, wrong_side), 1)[1][:, 0]
    norm = np.median(np.linalg.norm(centred, axis=1))
    cloud = rng.normal(0, CLUSTER_SPREAD / np.sqrt(d), (count, d))

    def placed(angle: float) -> Poisoned:
        offset = np.cos(angle) * along + np.sin(angle) * wrong_side
        return _with_rows(task, centre + norm * (offset + cloud), label)

    def accuracy(rows: Poisoned) -> float:
        return clone(clean).fit(rows.features, rows.target).score(task.features, task.target)

    return min(map(placed, np.radians(CLUSTER_ANGLES)), key=accuracy)


def _larger_class(task: Task) -> float:
    return 1.0 if task.target.mean() >= 0 else -1.0


def _with_rows(task: Task, rows: Matrix, label: float) -> Poisoned:
    target = np.r_[task.target, np.full(len(rows), label)]
    return Poisoned(
        np.vstack([task.features, rows]), target, np.arange(len(target)) >= len(task.target)
    )
