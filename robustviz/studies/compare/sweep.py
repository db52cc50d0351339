"""Errors as one quantity of a scenario varies, and the rates that theory gives for them."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from robustviz.contamination import Scenario
from robustviz.studies.compare.summary import Summary, repeated, summarise
from robustviz.studies.compare.trials import ORACLE, Measure, Outcomes, Trial, check_choice, gives


class Quantity(NamedTuple):
    title: str
    symbol: str
    logarithmic: bool
    values: Callable[[Scenario], list[float]]


def _dimensions(scenario: Scenario) -> list[float]:
    shares = [0.05] * (scenario.d >= 100) + [0.2, 0.4, 0.6, 0.8, 1]
    return sorted({min(max(round(share * scenario.d), 2), scenario.d) for share in shares})


def _sizes(scenario: Scenario) -> list[float]:
    fewest = min(2 * scenario.d + 10, scenario.n)
    return sorted({max(round(scenario.n * s), fewest) for s in (0.01, 0.025, 0.1, 0.25, 0.5, 1)})


QUANTITIES = {
    "d": Quantity("Dimension, d, with n in step", "d", False, _dimensions),
    "eps": Quantity(
        "Share of bad rows, ε", "ε", True, lambda _: [0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4]
    ),
    "n": Quantity("Rows, n", "n", True, _sizes),
    "distance": Quantity(
        "Distance of the bad rows", "distance", True, lambda _: [0.5, 1, 1.5, 2, 3, 5, 10, 30]
    ),
    "dof": Quantity(
        "Degrees of freedom, ν (fewer make heavier tails)",
        "ν",
        True,
        lambda _: [1, 2, 4, 8, 16, 32],
    ),
}


class Rate(NamedTuple):
    """An error bound from the talks, with its hidden constant taken as 1."""

    label: str
    holds_for: str
    at: Callable[[Scenario], float]


def _log_inverse(eps: float) -> float:
    return -math.log(eps) if eps else 0.0


RATES = {
    "minimax": Rate(
        "√(d/n) ∨ ε",
        "the best possible; depth and the GANs",
        lambda s: max(math.sqrt(s.d / s.n), s.eps),
    ),
    "median": Rate(
        "√(d/n) ∨ ε√d",
        "the coordinate and geometric medians",
        lambda s: math.sqrt(s.d) * max(s.n**-0.5, s.eps),
    ),
    "bounded": Rate("√ε", "a filter, with a bounded covariance", lambda s: math.sqrt(s.eps)),
    "moments": Rate(
        "ε^(1−1/t), t = 4", "a filter, with bounded t-th moments", lambda s: s.eps ** (3 / 4)
    ),
    "gaussian": Rate(
        "ε√log(1/ε)",
        "a filter, on a Gaussian of known covariance",
        lambda s: s.eps * math.sqrt(_log_inverse(s.eps)),
    ),
    "covariance": Rate(
        "ε log(1/ε)",
        "a filter, on a Gaussian of unknown covariance",
        lambda s: s.eps * _log_inverse(s.eps),
    ),
}


@dataclass(frozen=True)
class Sweep:
    """The oracle is always added. Sweeps of d and of n end at the scenario's own value."""

    scenario: Scenario
    vary: str
    """A key of QUANTITIES. With d, the rows grow in step."""
    estimators: tuple[str, ...]
    repeats: int = 3
    measure: Measure = "location"
    values: tuple[float, ...] = ()
    """Up to eight are chosen if none is given."""

    def __post_init__(self) -> None:
        if self.vary not in QUANTITIES:
            raise ValueError(f"vary must be one of {', '.join(QUANTITIES)}: got {self.vary!r}")
        check_choice(self.estimators, self.measure, self.repeats)

    @cached_property
    def points(self) -> list[float]:
        return list(self.values) or QUANTITIES[self.vary].values(self.scenario)

    @property
    def contenders(self) -> list[str]:
        """The estimators that give what is measured, and the oracle."""
        return [name for name in (*self.estimators, ORACLE) if gives(name, self.measure)]

    def at(self, value: float) -> Scenario:
        base = self.scenario
        match self.vary:
            case "d":
                return replace(base, d=round(value), n=max(round(base.n * value / base.d), 2))
            case "n":
                return replace(base, n=round(value))
            case "eps":
                return replace(base, eps=float(value))
            case "distance":
                return replace(base, distance=float(value))
        return replace(base, law="t", dof=float(value))

    def trials(self, outcomes: Outcomes) -> list[Trial]:
        """Seed by seed, so that every curve is whole before any band is."""
        return [each[repeat] for repeat in range(self.repeats) for each in self._repeats.values()]

    def curve(self, estimator: str, outcomes: Outcomes) -> dict[float, Summary]:
        return {
            value: summarise(self._repeats[value, estimator], outcomes, self.measure)
            for value in self.points
        }

    @cached_property
    def _repeats(self) -> dict[tuple[float, str], list[Trial]]:
        return {
            (value, name): repeated(Trial.of(self.at(value), name), self.repeats)
            for value in self.points
            for name in self.contenders
        }
