"""A rule that is told how many rows to remove, and asks someone else which look worst."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from robustviz.filtering.far import largest
from robustviz.moments import Rows
from robustviz.records import Algorithm, Indices, Mask, Probe, Vector


@dataclass(frozen=True)
class Listed:
    """Scores that depend on more than a row's cells, such as its label, and so are stored."""

    values: Vector
    label: str

    def __call__(self, data: Any) -> Vector:
        return self.values


@dataclass(frozen=True)
class Chosen:
    """Removes the marked ones of the rows that are still kept."""

    marked: Mask
    thresholds: tuple[float, ...]

    def survival(self, scores: Vector) -> Vector:
        return (~self.marked).astype(float)


def highest(scores: Vector, count: int) -> Mask:
    """The rows with the `count` highest scores."""
    marked = np.zeros(len(scores), bool)
    marked[np.argsort(-scores, kind="stable")[:count]] = True
    return marked


def worst_rows(scores: Vector, count: int, groups: Indices, allowance: Indices) -> Mask:
    """The `count` highest positive scores, with at most `allowance[g]` of them from group g."""
    order = np.argsort(-scores, kind="stable")
    eligible = scores[order] > 0
    for group, allowed in enumerate(allowance):
        eligible[np.flatnonzero(groups[order] == group)[allowed:]] = False
    marked = np.zeros(len(scores), bool)
    marked[order[eligible][:count]] = True
    return marked


def minority(groups: Indices) -> Indices:
    """The most rows that each group can lose, if its good rows are the majority."""
    return (np.bincount(groups) - 1) // 2


class QuotaRule:
    """Removes the `quota` highest scores at each step, but never half of any group.

    `look` takes the mask of kept rows, and gives the current estimate and every row's score.
    """

    def __init__(
        self,
        algorithm: Algorithm,
        look: Callable[[Mask], tuple[Vector, Listed]],
        quota: int,
        groups: Indices,
    ) -> None:
        self.algorithm, self.look, self.quota, self.groups = algorithm, look, quota, groups

    def probe(self, rows: Rows) -> Probe:
        estimate, score = self.look(rows.kept)
        return Probe(score, estimate, largest(score.values[rows.kept]), 0.0, "Largest scores")

    def cut(self, rows: Rows, probe: Probe) -> Chosen | None:
        scores, allowance = rows.scores(probe.score)[rows.kept], minority(self.groups)
        allowance -= np.bincount(self.groups[~rows.kept], minlength=len(allowance))
        marked = worst_rows(scores, self.quota, self.groups[rows.kept], allowance)
        return Chosen(marked, (float(scores[marked].min()),)) if marked.any() else None
