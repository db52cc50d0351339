"""The five tables of Zhu's talk: each cell's trial, and the figure on the slide."""

import math
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from robustviz.contamination import Scenario
from robustviz.studies.compare.summary import Summary, repeated, summarise
from robustviz.studies.compare.trials import Measure, Outcomes, Trial

TABLES = tomllib.loads(Path(__file__).with_name("published.toml").read_text(encoding="utf-8"))
PUBLISHED_REPEATS = 10
# The truth lies this far from the origin, unless the estimator is told that it is there.
OFFSET = 10.0
# A quick run divides the rows and the columns by these, and keeps the outliers' distance.
QUICK_ROWS, QUICK_COLUMNS = 25, 10
# Two means differ if their logarithms are more than this many standard errors apart. On the plain
# scale one wild repeat would let any mean agree.
STANDARD_ERRORS = 2


class Published(NamedTuple):
    mean: float
    sd: float

    @property
    def text(self) -> str:
        return f"{self.mean:.4f} ({self.sd:.4f})"


@dataclass(frozen=True)
class Cell:
    table: str
    row: int
    """From 1, as on the slide."""
    column: str
    trial: Trial
    measure: Measure
    published: Published | None

    @property
    def row_label(self) -> str:
        return TABLES[self.table]["rows"][self.row - 1]["label"]

    def quick(self) -> "Cell":
        full = self.trial.scenario
        small = replace(full, n=full.n // QUICK_ROWS, d=full.d // QUICK_COLUMNS)
        return replace(self, trial=replace(self.trial, scenario=small))

    def verdict(self, ours: Summary) -> str:
        """Whether our error "agrees" with the slide's, or is "lower" or "higher"."""
        if self.published is None or not ours.errors:
            return ""
        mean, sd = self.published
        # A single repeat has no deviation of its own, so it borrows the slide's.
        our_share = sd / mean if ours.sd is None else ours.sd / ours.mean
        variance = (sd / mean) ** 2 / PUBLISHED_REPEATS + our_share**2 / len(ours.errors)
        if abs(math.log(ours.mean / mean)) <= STANDARD_ERRORS * math.sqrt(variance):
            return "agrees"
        return "lower" if ours.mean < mean else "higher"


def cells_of(table: str, recipe: str = "fast") -> Iterator[Cell]:
    """Every cell, row by row. The recipe "published" has only the cells of the slide's GANs."""
    layout = TABLES[table]
    for number, row in enumerate(layout["rows"], start=1):
        scenario = _scenario(**layout["scenario"] | row.get("scenario", {}))
        figures = dict(enumerate(row["published"]))
        for place, column in enumerate(layout["columns"]):
            if recipe == "fast" or "as_published" in column:
                trial = _trial(scenario, row, column, recipe)
                published = Published(*figures[place]) if figures.get(place) else None
                measure = column.get("measure", "location")
                yield Cell(table, number, column["label"], trial, measure, published)


def summaries_of(table: str, recipe: str, outcomes: Outcomes) -> dict[Cell, Summary]:
    """Each cell over as many seeds as there are outcomes for."""
    repeats = 1 + max((trial.scenario.seed for trial in outcomes), default=0)
    return {
        cell: summarise(repeated(cell.trial, repeats), outcomes, cell.measure)
        for cell in cells_of(table, recipe)
    }


def trials_of(cells: Iterable[Cell], repeats: int) -> list[Trial]:
    """Each trial once, seed by seed, so that a run cut short has some of every cell."""
    by_scenario: dict[Scenario, dict[Trial, None]] = {}
    for seed_by_seed in zip(*(repeated(cell.trial, repeats) for cell in cells), strict=True):
        for trial in seed_by_seed:
            by_scenario.setdefault(trial.scenario, {})[trial] = None
    return [trial for trials in by_scenario.values() for trial in trials]


def _scenario(shift: float, variance: float = 1, **settings: Any) -> Scenario:
    """The slides shift along the diagonal. Any direction is the same problem if Σ = I."""
    return replace(
        Scenario(model="huber", eps=0.2, outliers="shift", seed=0),
        **settings,
        distance=round(shift * math.sqrt(settings["d"]), 6),
        spread=round(math.sqrt(variance), 6),
        direction="diagonal" if "scatter" in settings else "random",
        offset=OFFSET,
    )


def _trial(scenario: Scenario, row: dict[str, Any], column: dict[str, Any], recipe: str) -> Trial:
    parameters = dict(column.get("parameters", {}))
    if column.get("layered"):
        parameters["hidden"] = row["layers"]
    if recipe == "published":
        # Its learning rates are meant for the slides' unit scale.
        parameters |= {"recipe": recipe, "sigma": 1.0}
        parameters |= column["as_published"] | row.get("as_published", {})
    if "hidden" in parameters:
        parameters["hidden"] = tuple(parameters["hidden"])
    if parameters.get("assume_centered"):
        scenario = replace(scenario, offset=0.0)
    return Trial.of(scenario, column["estimator"], **parameters)
