"""One poisoning experiment: a task, a learner, an attack and its strength."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from robustviz.estimators.sever.rounds import weights_of
from robustviz.records import Vector
from robustviz.studies.poisoning.attacks import Poisoned, poison
from robustviz.studies.poisoning.defences import DEFENCES, Defended, defend
from robustviz.studies.poisoning.tasks import Task

# With no poison, the defences still expect this much, so that their cost on clean data shows.
WARY_EPS = 0.05
SWEEP = (0.0, 0.02, 0.05, 0.1, 0.15, 0.2)


@dataclass(frozen=True)
class Trial:
    task: Task
    learner_name: str
    attack: str
    eps: float
    size: float = 3.0
    seed: int = 0

    @property
    def learner(self) -> Any:
        return self.task.learner(self.learner_name)

    @property
    def told_eps(self) -> float:
        return self.eps or WARY_EPS

    def poisoned(self) -> Poisoned:
        return poison(self.task, self.learner, self.attack, self.eps, self.size, self.seed)

    def clean_weights(self) -> Vector:
        return weights_of(self.learner.fit(self.task.features, self.task.target))

    def defended(self, defence: str, rows: Poisoned) -> Defended:
        return defend(defence, self.learner, rows, self.told_eps)

    def sweep(self) -> Iterator[dict[str, float]]:
        """Every defence's test error, at each ε of SWEEP in turn."""
        for trial in (replace(self, eps=eps) for eps in SWEEP):
            rows = trial.poisoned()
            yield {name: self.task.error(trial.defended(name, rows).weights) for name in DEFENCES}
