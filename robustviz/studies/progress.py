"""A filter's progress, judged by the truth that it could not see."""

from dataclasses import dataclass

import numpy as np

from robustviz.metrics import location_error
from robustviz.moments import Rows
from robustviz.records import Sample, Trace, Vector


@dataclass(frozen=True)
class Progress:
    """One entry a step, before its cut."""

    errors: Vector
    bounds: Vector
    """The fundamental lemma's bound on the error of the kept rows' mean."""
    oracle: float
    """The error of the clean rows' mean."""


def judge(trace: Trace, sample: Sample) -> Progress:
    """The error and the lemma's bound at every step.

    The slide hides the lemma's constants. With them: if two distributions share all but δ of
    their mass, their means are within √(δ/(1 − δ)) (√λ₁ + √λ₂), with λ their top eigenvalues.
    Here they are the kept rows and the clean sample, and δ is ε unless the cuts have raised it.
    """
    clean, rows = Rows(sample.clean), Rows(sample.data)
    clean_sd, oracle = _top_sd(clean), location_error(clean.mean, sample.location)
    errors, bounds = [], []
    for step, _, weights, _ in trace.replay(sample.data):
        rows.reweigh(weights)
        shared = np.minimum(weights[~sample.is_outlier] / rows.total, 1 / clean.total).sum()
        delta = np.clip(1 - shared, sample.is_outlier.mean(), 1 - 1e-9)
        bounds.append(oracle + np.sqrt(delta / (1 - delta)) * (_top_sd(rows) + clean_sd))
        errors.append(location_error(step.probe.estimate, sample.location))
    return Progress(np.array(errors), np.array(bounds), oracle)


def _top_sd(rows: Rows) -> float:
    return float(np.sqrt(max(np.linalg.eigvalsh(rows.covariance)[-1], 0)))
