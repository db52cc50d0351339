"""Repeats of one trial, summed up."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from statistics import fmean, stdev
from typing import Any

from robustviz.studies.compare.trials import ORACLE, Measure, Outcome, Outcomes, Trial


@dataclass(frozen=True)
class Summary:
    """The repeats that have ended. `mean`, `sd` and `seconds` are of those that gave an error."""

    errors: tuple[float, ...]
    times: tuple[float, ...]
    notes: tuple[str, ...]
    """One for each repeat that gave no error."""

    @property
    def mean(self) -> float:
        return fmean(self.errors)

    @property
    def sd(self) -> float | None:
        return stdev(self.errors) if len(self.errors) > 1 else None

    @property
    def text(self) -> str:
        """As the talk's tables print a cell."""
        return f"{self.mean:.4f}" + ("" if self.sd is None else f" ({self.sd:.4f})")

    @property
    def seconds(self) -> float:
        return fmean(self.times)


def repeated(trial: Trial, repeats: int) -> list[Trial]:
    """The trial with its own seed and the following ones."""
    seeds = ((trial.scenario.seed + repeat) % 2**32 for repeat in range(repeats))
    return [replace(trial, scenario=replace(trial.scenario, seed=seed)) for seed in seeds]


def summarise(trials: Iterable[Trial], outcomes: Outcomes, measure: Measure) -> Summary:
    errors, times, notes = [], [], []
    for outcome in filter(None, map(outcomes.get, trials)):
        if (error := outcome.error(measure)) is None:
            notes.append(outcome.note)
        else:
            errors.append(error)
            times.append(outcome.seconds or 0.0)
    return Summary(tuple(errors), tuple(times), tuple(notes))


def above_oracle(outcomes: Outcomes, measure: Measure) -> Outcomes:
    """Each error less the oracle's on the same sample, where both are known."""
    excesses = {}
    for trial, outcome in outcomes.items():
        oracle = outcomes.get(Trial(trial.scenario, ORACLE), Outcome())
        error, floor = outcome.error(measure), oracle.error(measure)
        if error is not None and floor is not None:
            excess: dict[str, Any] = {measure: error - floor}
            excesses[trial] = replace(outcome, **excess)
    return excesses


def figure_text(value: float) -> str:
    """Three significant digits, with no exponent for the sizes that errors have."""
    return f"{value:,.0f}" if 100 <= value < 1e7 else f"{value:#.3g}"
