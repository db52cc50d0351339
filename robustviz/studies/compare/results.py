"""Outcomes as CSV, a line a fit: the page's download, the stored results and a run's own record."""

import csv
import hashlib
import io
import json
import platform
from collections.abc import Mapping
from dataclasses import astuple, dataclass, fields
from functools import cache
from pathlib import Path
from typing import Any

from robustviz.contamination import Scenario
from robustviz.studies.compare.trials import MEASURES, Outcome, Trial

STORED = Path(__file__).with_name("stored")


class ResultsError(ValueError):
    """A file is not a file of results. The message names the cause, on one line."""


@dataclass(frozen=True)
class Origin:
    """What made an outcome."""

    command: str
    hardware: str
    code: str
    """A digest of the package's source."""

    @classmethod
    def here(cls, command: str) -> "Origin":
        return cls(command, _processor(), _source_digest())


Results = Mapping[Trial, tuple[Outcome, Origin]]

_NUMBERS = [*(f"{measure}_error" for measure in MEASURES), "cpu_seconds"]
_ORIGIN = [field.name for field in fields(Origin)]
_SCENARIO: dict[str, Any] = {field.name: field.type for field in fields(Scenario)}
COLUMNS = ["estimator", "parameters", *_NUMBERS, "note", *_SCENARIO, *_ORIGIN]


def to_csv(results: Results) -> str:
    text = io.StringIO()
    lines = csv.writer(text, lineterminator="\n")
    lines.writerow(COLUMNS)
    for trial, (outcome, origin) in results.items():
        *numbers, note = astuple(outcome)
        lines.writerow(
            [
                trial.estimator,
                json.dumps(dict(trial.parameters)),
                *("" if number is None else f"{number:.6g}" for number in numbers),
                note,
                *vars(trial.scenario).values(),
                *astuple(origin),
            ]
        )
    return text.getvalue()


def read_results(path: Path) -> dict[Trial, tuple[Outcome, Origin]]:
    """The results in a file; none if there is no such file."""
    try:
        with path.open(encoding="utf-8", newline="") as file:
            lines = csv.DictReader(file, strict=True)
            columns = COLUMNS if lines.fieldnames is None else lines.fieldnames  # an empty file
            if not set(_NUMBERS) <= set(columns) <= set(COLUMNS):
                raise ValueError("it has other columns")
            return dict(map(_parsed, lines))
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise ResultsError(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, KeyError, TypeError, AttributeError, csv.Error) as error:
        raise ResultsError(f"{path} holds something other than results: {error}.") from error


@cache
def stored(name: str) -> Results:
    """The results that come with the package: "tables" or "presets"."""
    return read_results(STORED / f"{name}.csv")


def outcomes_of(results: Results) -> dict[Trial, Outcome]:
    return {trial: outcome for trial, (outcome, _) in results.items()}


def _parsed(line: dict[str, str]) -> tuple[Trial, tuple[Outcome, Origin]]:
    if None in line or None in line.values():
        raise ValueError("a line is too short or too long")
    given = {name: kind(line[name]) for name, kind in _SCENARIO.items() if name in line}
    parameters = tuple(
        (name, tuple(value) if isinstance(value, list) else value)
        for name, value in json.loads(line["parameters"]).items()
    )
    location, operator, whitened, seconds = (float(line[n]) if line[n] else None for n in _NUMBERS)
    outcome = Outcome(location, operator, whitened, seconds, line["note"])
    origin = Origin(*(line[name] for name in _ORIGIN))
    return Trial(Scenario(**given), line["estimator"], parameters), (outcome, origin)


@cache
def _processor() -> str:
    """Linux names the processor only in /proc."""
    about = Path("/proc/cpuinfo")
    lines = about.read_text().splitlines() if about.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.processor() or platform.machine())


@cache
def _source_digest() -> str:
    sources = sorted(Path(__file__).parents[2].rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:8]
