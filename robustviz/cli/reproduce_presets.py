"""Remake the results stored for /compare: python -m robustviz.cli.reproduce_presets [ESTIMATOR…]

With names, only those estimators are fitted again, along with whatever is missing.
"""

import sys

from threadpoolctl import threadpool_limits

from robustviz.cli.output import write_whole
from robustviz.studies.compare.presets import stored_studies
from robustviz.studies.compare.results import STORED, Origin, outcomes_of, stored, to_csv
from robustviz.studies.compare.study import run_study
from robustviz.studies.compare.trials import Outcome, Trial


def main(estimators: list[str]) -> None:
    origin = Origin.here("python -m robustviz.cli.reproduce_presets")
    kept = {
        trial: result
        for trial, result in stored("presets").items()
        if estimators and trial.estimator not in estimators
    }
    known = outcomes_of(kept)
    results: dict[Trial, tuple[Outcome, Origin]] = {}
    for study in stored_studies():
        outcomes = run_study(study, known)
        known |= outcomes
        results |= {trial: kept.get(trial, (each, origin)) for trial, each in outcomes.items()}
        print(f"{len(results)} fits", file=sys.stderr)
    write_whole({STORED / "presets.csv": [to_csv(results).encode()]})


if __name__ == "__main__":
    with threadpool_limits(1):
        main(sys.argv[1:])
