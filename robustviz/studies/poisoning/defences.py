"""SEVER and the baselines of its paper, which run the same rounds with another score."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from robustviz.estimators.sever import Sever
from robustviz.estimators.sever.gradients import Gradients, losses_and_slopes
from robustviz.estimators.sever.rounds import ROUNDS, Problem, Scorer, run_rounds, weights_of
from robustviz.filtering.quota import highest
from robustviz.records import Mask, Trace, Vector
from robustviz.studies.poisoning.attacks import Poisoned

RANSAC_TRIALS = 20
RANSAC_ROWS_PER_COLUMN, RANSAC_MIN_ROWS = 2, 20


def _distance(gradients: Gradients, losses: Vector, kept: Mask) -> Vector:
    return _centred_gradient(replace(gradients, slopes=np.ones(len(kept))), losses, kept)


def _centred_gradient(gradients: Gradients, losses: Vector, kept: Mask) -> Vector:
    mean = gradients.of(kept).mean
    return (gradients.squared_norms - 2 * gradients.along(mean) + mean @ mean).clip(0)


SCORERS: dict[str, Scorer] = {
    "l2": _distance,
    "loss": lambda gradients, losses, kept: losses,
    "gradient": lambda gradients, losses, kept: gradients.squared_norms,
    "centred": _centred_gradient,
}
DEFENCES = {
    "sever": "SEVER",
    "l2": "Distance from the mean (l2)",
    "loss": "Loss",
    "gradient": "Gradient norm",
    "centred": "Centred gradient norm",
    "ransac": "RANSAC",
    "none": "No defence",
}


@dataclass(frozen=True)
class Defended:
    weights: Vector
    kept: Mask
    trace: Trace | None = None
    """The rounds, if the defence has any."""


def defend(name: str, learner: Any, rows: Poisoned, eps: float) -> Defended:
    """Fit the learner under a defence that is told `eps`, but not which rows are poison."""
    problem = Problem(learner, rows.features, rows.target)
    if name == "sever":
        sever = Sever(learner, eps).fit(rows.features, rows.target)
        return Defended(weights_of(sever), sever.support_, sever.trace_)
    if name in SCORERS:
        trace = run_rounds(problem, eps, ROUNDS, SCORERS[name])[0]
        return Defended(trace.estimate, trace.kept, trace)
    kept = _best_subset(problem, eps) if name == "ransac" else np.ones(len(rows.target), bool)
    return Defended(weights_of(problem.fit(kept)), kept)


def _best_subset(problem: Problem, eps: float) -> Mask:
    """The random subset whose fit has the least loss on all but the worst ε of the rows.

    The paper lets RANSAC choose by the test error; no defence here sees the test rows.
    """
    (n, d), rng = problem.features.shape, np.random.default_rng(0)
    size = min(max(RANSAC_ROWS_PER_COLUMN * d, RANSAC_MIN_ROWS), n // 2)
    classes = [np.flatnonzero(problem.groups == group) for group in np.unique(problem.groups)]

    def subset() -> Mask:
        chosen = highest(rng.random(n), size)
        chosen[[rng.choice(members) for members in classes]] = True  # a classifier needs them all
        return chosen

    def trimmed_loss(chosen: Mask) -> float:
        losses = losses_and_slopes(problem.fit(chosen), problem.features, problem.target)[0]
        return np.sort(losses)[: n - int(eps * n)].sum()

    return min((subset() for _ in range(RANSAC_TRIALS)), key=trimmed_loss)
