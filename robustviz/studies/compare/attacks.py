"""Every estimator against every attack, and the search for one estimator's worst attack."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from robustviz.contamination import Scenario
from robustviz.contamination.adversaries import ATTACKS
from robustviz.contamination.huber import OUTLIERS
from robustviz.estimators.catalogue import CATALOGUE
from robustviz.studies.compare.summary import Summary, repeated, summarise
from robustviz.studies.compare.trials import ORACLE, Measure, Outcomes, Trial, check_choice, gives

# Outliers this near overlap the clean rows, and those this far overwhelm a mean.
NEAR, FAR = 2.0, 1000.0
# How many kinds of attack each later round of the search follows, and its step in distance.
ROUNDS = ((3, 1.5), (2, 1.2), (1, 1.1))
SPREADS, CLUSTERS = (0.1, 0.5, 1.0, 3.0), (2, 3, 10)
FRESH_SEEDS = 3


def is_placed(attack: Scenario) -> bool:
    """Whether the attack takes its distance from the scenario."""
    return "distance" in attack.source.uses


def every_attack(scenario: Scenario) -> list[Scenario]:
    huber = [replace(scenario, model="huber", outliers=name) for name in OUTLIERS]
    return huber + [replace(scenario, model="strong", attack=name) for name in ATTACKS]


@dataclass(frozen=True)
class AttackMatrix:
    """The estimators of a location, or those of a matrix, against each kind of attack."""

    scenario: Scenario
    repeats: int = 2
    measure: Measure = "location"

    def __post_init__(self) -> None:
        check_choice((), self.measure, self.repeats)

    @property
    def contenders(self) -> list[str]:
        of_matrix = self.measure != "location"
        return [*(name for name in CATALOGUE if gives(name, "operator") == of_matrix), ORACLE]

    @cached_property
    def attacks(self) -> dict[str, Scenario]:
        shift = replace(self.scenario, model="huber", outliers="shift")
        near, far = replace(shift, distance=NEAR), replace(shift, distance=FAR)
        kinds = {each.source.label: each for each in every_attack(self.scenario)}
        return {f"Shifted by {NEAR:g}": near, f"Shifted by {FAR:,g}": far} | kinds

    def trials(self, outcomes: Outcomes) -> list[Trial]:
        by_seed = (each[seed] for seed in range(self.repeats) for each in self._repeats.values())
        return list(dict.fromkeys(by_seed))

    def cell(self, estimator: str, attack: str, outcomes: Outcomes) -> Summary:
        return summarise(self._repeats[attack, estimator], outcomes, self.measure)

    @cached_property
    def _repeats(self) -> dict[tuple[str, str], list[Trial]]:
        return {
            (attack, name): repeated(Trial.of(scenario, name), self.repeats)
            for attack, scenario in self.attacks.items()
            for name in self.contenders
        }


@dataclass(frozen=True)
class AttackSearch:
    """Tries every kind of attack, climbs from the worst few, and checks the winner on new seeds.

    The largest of many noisy errors overstates its attack, so the new seeds give the figure.
    """

    scenario: Scenario
    """Its ε, size and clean law stay; the search chooses the rest."""
    estimator: str
    measure: Measure = "location"

    def __post_init__(self) -> None:
        check_choice([self.estimator], self.measure, 1)

    def trials(self, outcomes: Outcomes) -> list[Trial]:
        tried, finished = self._search(outcomes)
        found = self._errors(tried, outcomes)
        if not (finished and found):
            return tried
        worst = next(iter(found))
        return tried + _on_fresh_seeds(worst, self.estimator) + _on_fresh_seeds(worst, ORACLE)

    def errors(self, outcomes: Outcomes) -> dict[Scenario, float]:
        """The attacks tried so far, worst first."""
        return self._errors(self._search(outcomes)[0], outcomes)

    def checked(self, attack: Scenario, estimator: str, outcomes: Outcomes) -> Summary:
        return summarise(_on_fresh_seeds(attack, estimator), outcomes, self.measure)

    def _search(self, outcomes: Outcomes) -> tuple[list[Trial], bool]:
        """The trials up to the first round that has not ended, and whether all rounds have."""
        tried = self._opening
        for followed, step in ROUNDS:
            if not all(trial in outcomes for trial in tried):
                break
            kinds = list(worst_of_each_kind(self._errors(tried, outcomes)))
            # An attack that has a distance has more to gain from tuning than one that has none.
            leaders = kinds[:1] + [each for each in kinds if is_placed(each)][:followed]
            near = (each for leader in leaders for each in _neighbours(leader, step))
            tried = list(dict.fromkeys([*tried, *(Trial.of(s, self.estimator) for s in near)]))
        return tried, all(trial in outcomes for trial in tried)

    @cached_property
    def _opening(self) -> list[Trial]:
        # At √d the bad rows are as far out as the clean ones.
        distances = sorted({1.0, 2.0, 3.0, round(math.sqrt(self.scenario.d), 1), 30.0, FAR})
        return [
            Trial.of(replace(attack, distance=distance), self.estimator)
            for attack in every_attack(self.scenario)
            for distance in (distances if is_placed(attack) else [attack.distance])
        ]

    def _errors(self, trials: list[Trial], outcomes: Outcomes) -> dict[Scenario, float]:
        ended = ((t.scenario, outcomes[t].error(self.measure)) for t in trials if t in outcomes)
        scored = [(attack, error) for attack, error in ended if error is not None]
        return dict(sorted(scored, key=lambda pair: -pair[1]))


def worst_of_each_kind(errors: dict[Scenario, float]) -> dict[Scenario, float]:
    """Of attacks that come worst first, the first of each kind."""
    firsts: dict[str, Scenario] = {}
    for attack in errors:
        firsts.setdefault(attack.source.label, attack)
    return {attack: errors[attack] for attack in firsts.values()}


def _neighbours(attack: Scenario, step: float) -> Iterator[Scenario]:
    uses = attack.source.uses
    if is_placed(attack):
        for factor in (1 / step, step):
            yield replace(attack, distance=min(round(attack.distance * factor, 2), FAR))
    if "spread" in uses:
        yield from (replace(attack, spread=spread) for spread in SPREADS)
    if "clusters" in uses:
        yield from (replace(attack, clusters=clusters) for clusters in CLUSTERS)
    if "direction" in uses:
        yield from (replace(attack, direction=direction) for direction in ("random", "diagonal"))


def _on_fresh_seeds(attack: Scenario, estimator: str) -> list[Trial]:
    return repeated(Trial.of(attack, estimator), 1 + FRESH_SEEDS)[1:]
