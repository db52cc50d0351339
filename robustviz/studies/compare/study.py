"""A comparison is a study: it names its trials, and is read from whichever of them have ended."""

from typing import Protocol

from robustviz.studies.compare.trials import Outcome, Outcomes, Trial, run_trials


class Study(Protocol):
    def trials(self, outcomes: Outcomes) -> list[Trial]:
        """The trials that it needs. A search adds more as it learns from the earlier ones."""


def missing(study: Study, outcomes: Outcomes) -> list[Trial]:
    return [trial for trial in study.trials(outcomes) if trial not in outcomes]


def run_study(study: Study, known: Outcomes | None = None) -> dict[Trial, Outcome]:
    """The outcome of every trial, with no new fit for those that are `known`."""
    outcomes = dict(known or {})
    while trials := missing(study, outcomes):
        outcomes.update(run_trials(trials))
    return {trial: outcomes[trial] for trial in study.trials(outcomes)}
