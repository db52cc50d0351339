"""The filter: probe for a suspicious direction, cut along it, repeat."""

from typing import Protocol

import numpy as np

from robustviz.moments import Rows
from robustviz.records import (
    NEVER_REMOVED,
    Algorithm,
    Cut,
    Probe,
    Step,
    Stop,
    Trace,
    Vector,
    apply_cut,
)

HISTOGRAM_BINS = 60


class Rule(Protocol):
    """What makes one filter differ from another."""

    @property
    def algorithm(self) -> Algorithm: ...

    def probe(self, rows: Rows) -> Probe:
        """Find the most suspicious direction, or certify that there is none."""

    def cut(self, rows: Rows, probe: Probe) -> Cut | None:
        """Choose what to remove along the probe's direction; None if nothing stands out."""


def run_filter(
    rows: Rows, *rules: Rule, max_steps: int | None = None, min_share: float = 0.5
) -> Trace:
    """Run each rule in turn until it has no more to cut, lowering the weights of `rows`.

    No cut may leave less than `min_share` of the weight: by assumption the good rows are the
    majority, so a certificate bought with more than half of the rows would mean nothing.
    """
    steps: list[Step] = []
    removed_at = np.full(len(rows.weights), NEVER_REMOVED, np.int32)
    for rule in rules:
        while True:
            probe = rule.probe(rows)
            if probe.certified:
                stop = Stop.CERTIFIED
                break
            if len(steps) == max_steps:
                stop = Stop.STEP_LIMIT
                break
            cut = rule.cut(rows, probe)
            weights = apply_cut(cut, rows.scores(probe.score), rows.weights) if cut else None
            if weights is None or weights.sum() >= rows.total:
                stop = Stop.NOTHING_TO_CUT
                break
            if weights.sum() < min_share * len(weights):
                stop = Stop.MAJORITY
                break
            removed_at[rows.kept & (weights == 0)] = len(steps)
            steps.append(_step(rule, rows, probe, cut))
            rows.reweigh(weights)
    return Trace((*steps, _step(rule, rows, probe, None)), removed_at, stop)


def _step(rule: Rule, rows: Rows, probe: Probe, cut: Cut | None) -> Step:
    kept = rows.kept
    edges, counts = _histogram(rows.scores(probe.score)[kept], rows.weights[kept])
    return Step(rule.algorithm, probe, cut, edges, counts)


def _histogram(scores: Vector, weights: Vector) -> tuple[Vector, Vector]:
    """Equal bins over all the scores; `np.histogram` refuses scores that differ by rounding."""
    low, high = scores.min(), scores.max()
    width = (high - low) / HISTOGRAM_BINS or 1 / HISTOGRAM_BINS
    bins = np.minimum(((scores - low) / width).astype(np.intp), HISTOGRAM_BINS - 1)
    counts = np.bincount(bins, weights, HISTOGRAM_BINS).astype(float)
    return low + width * np.arange(HISTOGRAM_BINS + 1), counts
